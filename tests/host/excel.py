"""A simulated Excel: a built add-in's own VBA, run by pyOpenVBA's interpreter on its model of Excel.

`dll` answers the calls into xlwings' DLL: wine.Caller for the real one, or a stand-in with the same requests.
"""

import math
import re

from pyopenvba import ExcelFile
from pyopenvba._a1 import Area
from pyopenvba.apps.excel import ExcelApplication, Range, SheetView
from pyopenvba.apps.excel._engine_book import ERROR_NUMBERS, scalar
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.formula._calc import registry, values
from pyopenvba.interpreter._objects import VBAObject
from pyopenvba.interpreter._runtime import Slot
from pyopenvba.interpreter._values import EMPTY, MISSING, NULL, VBAArray, VBADate, VBAErrorValue, VBAInt

from tests.host import missing_members
from tests.host.missing_members import Record
from xlregress.table import ExcelError

ARGUMENT_MISSING = -2147352572
QUESTION, WARNING, INFORMATION = 35, 48, 64
CANCEL, YES, NO = 2, 6, 7


def to_wire(value):
    """A VBA value in the form that caller.py describes."""
    match value:
        case VBAArray():
            return "array", value.bounds, list(map(to_wire, value.items))
        case VBAErrorValue():
            return "error", ExcelError(value.number).scode
        case VBADate():
            return "date", value.serial
        case VBAInt():
            return int(value)
        case bool() | float() | int() | str():
            return value
    return {id(EMPTY): None, id(NULL): ("null",), id(MISSING): ("error", ARGUMENT_MISSING)}[id(value)]


def from_wire(value, dll):
    match value:
        case ("array", bounds, items):
            return VBAArray(bounds, items=[from_wire(item, dll) for item in items])
        case ("error", code):
            return VBAErrorValue(code & 0xFFFF)
        case ("object", address):
            return ComObject(dll, address)
        case ("null",):
            return NULL
        case int() if not isinstance(value, bool):
            return VBAInt(value, "Long")
    return EMPTY if value is None else value


def plain(value):
    """A VBA value as xlregress.udfs would give it: rows, and an ExcelError for an error."""
    if isinstance(value, VBAArray):
        height = value.bounds[0][1] - value.bounds[0][0] + 1 if value.dimensions == 2 else 1
        return [list(map(plain, value.items[row::height])) for row in range(height)]
    if isinstance(value, VBAErrorValue):
        return ExcelError(value.number)
    return None if value is EMPTY else value


class ComObject(VBAObject):
    def __init__(self, dll, address):
        self.dll, self.address = dll, address

    def vba_get(self, name, args=(), named=None):
        status, answer, _ = self.dll.ask("invoke", self.address, name, list(map(to_wire, args)))
        if status:
            raise VBARuntimeError(status, answer or "Automation error")
        return from_wire(answer, self.dll)

    def vba_value(self):
        value = self.vba_get(None)
        self.dll.ask("release", self.address)
        return value


class Excel:
    """Starts with the add-in loaded and one empty workbook. Its attributes stand for the user and the settings."""

    def __init__(self, addin, dll):
        self.dll = dll
        self.language_id = 1033
        self.has_spills = True
        self.in_protected_view = False
        self.toolbar_is_off = False  # In the Function Wizard, and while a workbook opens.
        # A button. For InputBox a value, an address, None for the suggestion, False for Cancel, or a function for one.
        self.answers = []
        self.while_waiting = lambda: None
        self.prompts, self.messages, self.statuses, self.timers, self.libraries = [], [], [], [], []
        self.wizard_help = {}
        self.caller = VBAErrorValue(ExcelError.REF.value)

        self.model = ExcelApplication.open(addin, with_vba=False)
        self.application = self.model.application
        self.application.simulation = self
        self.application.cancel_key = missing_members.XL_INTERRUPT
        self.addin = self.application._this_workbook = self.model.workbook
        self.application.workbooks_.remove(self.addin)  # Workbooks does not list an add-in.
        self._intercept_declares()
        for name, source in ExcelFile(addin).vba_modules().items():
            if name != "Sheet1":
                self.add_module(name, source)
        self.model.add_workbook()

    def add_module(self, name, source):
        source = re.sub(r"(?m)^Attribute \w+\.VB_.*$|WithEvents ", "", source)  # The interpreter knows neither.
        self.model.add_module(source, name=name, kind="document" if name == "ThisWorkbook" else "standard")
        if name == "XlrFunctions":
            self.functions = re.findall(r"Public Function (\w+)", source)
            for function in self.functions:
                registry.function(function.upper(), registry.R, minimum=0, maximum=9)(_cell_function(function))

    @property
    def book(self):
        return self.model.workbook

    @property
    def sheet(self):
        return SheetView(self.book.active_sheet)

    def range(self, address):
        return self.application.vba_get("Range", [address])

    def read(self, address):
        return plain(self.range(address).vba_get("Value2"))

    def all_values(self):
        sheets = (sheet.vba_get("UsedRange").vba_get("Value2") for sheet in self.book.sheets_)
        return [plain(cell) for cells in sheets for cell in getattr(cells, "items", [cells])]

    def holds(self, number):
        """Whether any cell of the active workbook has this number, to ten digits."""
        return any(isinstance(cell, float) and math.isclose(cell, number, rel_tol=1e-9) for cell in self.all_values())

    def fill(self, corner, rows):
        cells = [EMPTY if cell is None else cell for column in zip(*rows, strict=True) for cell in column]
        block = self.range(corner).vba_get("Resize", [len(rows), len(rows[0])])
        block.vba_set("Value2", VBAArray([(1, len(rows)), (1, len(rows[0]))], items=cells))

    def formula(self, text):
        """What a formula gives on the active sheet, well clear of its contents."""
        anchor = self.range("BA1")
        anchor.vba_set("Formula2", text)
        spilled = anchor.vba_get("SpillingToRange") if anchor.vba_get("HasSpill") else anchor
        result = plain(spilled.vba_get("Value2"))
        anchor.vba_get("Clear")
        return result

    def do(self, statement):
        """Runs a line of VBA, as a user would do it by hand."""
        self.model.add_module(f"Sub ByHand()\n{statement}\nEnd Sub", name="User")
        self.model.run("User.ByHand")

    def press(self, button):
        """What the button told the user at the end, or None."""
        self.messages.clear()
        self.model.run("XlrOnButton", Record(ID=button))
        assert self.application.vba_get("StatusBar") is False
        return self.messages[-1][0] if self.messages else None

    def saved(self, book):
        """The rows of each sheet that Ctrl+S would write. A text format takes the active sheet alone."""
        sheets = [book.active_sheet] if book.name.endswith((".csv", ".txt")) else book.sheets_
        return [SheetView(sheet).rows() for sheet in sheets]

    def type_options(self, text):
        self.model.run("XlrOnOptions", Record(ID="FitOptions"), text)

    def ask_ribbon(self, callback, control):
        """What a callback such as getLabel answers through its last argument."""
        answer = Slot(EMPTY, "Variant")
        self.model.interpreter.run(callback, [control, answer])
        return answer.get()

    def open(self, path, links=(), has_macros=False):
        book = self.model.open_workbook(path)
        book.links, book.has_macros = list(links), has_macros
        missing_members.unbind(book)
        self.model.run("ThisWorkbook.App_WorkbookOpen", book)
        while self.timers:
            self.model.run(self.timers.pop().split("!")[1])
        return book

    def reopen(self):
        """As if Excel had saved the active workbook, and calculated it while opening it."""
        self.toolbar_is_off = True
        self.book.calculator.rebuild()
        self.all_values()
        self.toolbar_is_off = False

    def _intercept_declares(self):
        interpreter = self.model.interpreter
        interpreted = interpreter._call_name

        def call(callee, args, frame, **context):
            name = callee.name.lower()
            declared = frame and frame.module.declares.get(name)
            if not declared and name not in ("strptr", "doevents"):
                return interpreted(callee, args, frame, **context)
            given = [interpreter.evaluate(arg.value, frame) for arg in args[name == "xlpydllactivateauto" :]]
            match name:
                case "xlpydllactivateauto":
                    status, outcome = self.dll.ask("activate", declared.library, given[0], int(given[1]))
                    frame.locals[args[0].value.name.lower()].set(from_wire(outcome, self.dll))
                    return status
                case "loadlibrarya":
                    self.libraries.append(given[0])
                    return int(bool(self.dll.ask("load", given[0])))
                case "messageboxw":
                    if given[3] == QUESTION:
                        self.prompts.append(given[1])
                        return self.answers.pop(0)
                    self.messages.append((given[1], int(given[3])))
                case "getcurrentprocessid":
                    return VBAInt(self.dll.ask("process_id"), "Long")
                case "strptr":
                    return given[0]
                case "sleep":
                    missing_members.sleep(self, given[0])
                case "doevents":
                    self.while_waiting()
            return EMPTY

        interpreter._call_name = call


def _cell_function(name):
    """Lets the model's calculation engine call a VBA function, as Excel does."""

    def call(context, *arguments):
        book = context.book.calculator.book
        excel, sheet = book.application.simulation, book.sheet_named(context.sheet)
        if (context.sheet, context.row, context.column) in getattr(book, "unbound", ()):
            return values.NAME
        given = [_as_vba(argument, book) for argument in arguments]
        for argument in given:
            if isinstance(argument, Range) and argument.first.rows < 100_000:
                argument.vba_get("Value2")  # Its formulas are calculated first, outside this call.
        outer, excel.caller = excel.caller, Range(sheet, [Area(*[context.row, context.column] * 2, sheet.name)])
        try:
            result = excel.model.interpreter.run(name, given, module="XlrFunctions")
        finally:
            excel.caller = outer
        if not isinstance(result, VBAArray):
            return scalar(result)
        if any(isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * 255 for cell in result.items):
            return scalar(VBAErrorValue(ExcelError.VALUE.value))
        height = len(plain(result))
        return values.Array([list(map(scalar, result.items[row::height])) for row in range(height)])

    return call


def _as_vba(value, book):
    match value:
        case values.Reference(areas=areas):
            blocks = [Area(area.top, area.left, area.bottom, area.right, area.sheet) for area in areas]
            return Range(book.sheet_named(areas[0].sheet), blocks)
        case values.Array():
            bounds = [(1, value.height), (1, value.width)][value.height == 1 :]  # One row comes as a flat array.
            items = [_as_vba(cell, book) for column in zip(*value.rows, strict=True) for cell in column]
            return VBAArray(bounds, items=items)
        case values.CellError():
            return VBAErrorValue(ERROR_NUMBERS[value.code])
    return MISSING if isinstance(value, values.Empty) else value
