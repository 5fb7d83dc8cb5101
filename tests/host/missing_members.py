"""The members of Excel that the add-in uses and pyOpenVBA's model lacks, written from Microsoft's reference.

They are our reading of Excel, so a test that passes through one shows that the VBA asks the right thing of it,
not that Excel does it.
"""

import time
from pathlib import PurePath

from pyopenvba.apps.excel._model import Application, Range, Sheets, Workbook, Workbooks, Worksheet
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._objects import MemberSpec, VBAObject
from pyopenvba.interpreter._values import EMPTY, MISSING, VBAArray

XL_A1, XL_AUTOMATIC, XL_INTERRUPT, XL_ERROR_HANDLER = 1, -4105, 1, 2
FILE_FORMATS = {"": 51, ".xlsx": 51, ".xlsm": 52, ".xlsb": 50, ".xls": 56, ".csv": 6, ".txt": -4158, ".ods": 60}


class Record(VBAObject):
    """An object with the given properties and methods."""

    def __init__(self, **members):
        self.members = {name.lower(): value for name, value in members.items()}

    def vba_get(self, name, args=(), named=None):
        member = self.members[name.lower()]
        return member(*args) if callable(member) else member


def provide(owner, name, getter, *parameters, setter=None):
    kind = "method" if parameters else "property"
    owner._vba_members[name.lower()] = MemberSpec(name, kind, getter, setter, parameters=parameters)
    return getter


def sleep(excel, milliseconds):
    excel.statuses.append(excel.application.vba_get("StatusBar"))
    time.sleep(milliseconds / 1000)


def press_esc(excel):
    if excel.application.cancel_key == XL_ERROR_HANDLER:
        raise VBARuntimeError(18, "User interrupt occurred")


def unbind(book):
    """The worse of the two things that Excel may do with a file it did not write: no add-in function is known
    until its formula is entered again."""
    book.unbound = {(sheet.name, *at) for sheet in book.sheets_ for at, cell in sheet.cells_.items() if cell.formula}
    book.calculator.rebuild()


def _binding(name):
    member = Range._vba_members[name.lower()]

    def check(cells):
        if name == "Formula2" and not cells.sheet.book.application.simulation.has_spills:
            raise VBARuntimeError(438, "Object doesn't support this property or method")

    def get(cells):
        check(cells)
        return member.getter(cells)

    def enter(cells, formula):
        check(cells)
        getattr(cells.sheet.book, "unbound", set()).discard((cells.sheet.name, cells.first.top, cells.first.left))
        # In a cell that is formatted as text, a formula that is entered stays text.
        member.setter(cells, "'" * (cells.vba_get("NumberFormat") == "@") + formula)

    provide(Range, name, get, setter=enter)


def _calculate_in_order(owner):
    """In manual mode the model calculates cells as it meets them. Excel returns to one whose inputs were not ready."""
    calculate = owner._vba_members["calculate"].getter

    def in_order(target):
        application = target.vba_get("Application")
        mode, application.calculation = application.calculation, XL_AUTOMATIC
        calculate(target)
        application.calculation = mode
        return EMPTY

    provide(owner, "Calculate", in_order)


def _input_box(application, prompt, _, default, kind):
    excel = application.simulation
    assert len(prompt) <= 255
    excel.prompts.append(prompt)
    answer = excel.answers.pop(0)
    answer = answer() if callable(answer) else answer
    answer = default if answer is None else answer
    return excel.range(answer) if kind == 8 and answer is not False else answer


def _macro_options(application, macro, description, _, arguments):
    if application.active_book is None:
        raise VBARuntimeError(1004, "Cannot edit a macro on a hidden workbook.")
    texts = [description, *([] if arguments is MISSING else arguments.items)]
    assert max(map(len, texts)) <= 255
    application.simulation.wizard_help[macro] = texts
    return EMPTY


def _standard_toolbar(application, _):
    return Record(Controls=lambda _: Record(Enabled=not application.simulation.toolbar_is_off))


def _add_workbook(workbooks, template):
    if template is MISSING:
        return Workbooks.Add(workbooks)
    book = workbooks.Open(str(workbooks.application.simulation.dll.local_path(template)))
    book.name, book.path = book.name.removesuffix(".xlsx") + str(len(workbooks.books)), ""
    unbind(book)
    return book


def _copy_sheets(sheets, _, after):
    target = after.book
    if target.vba_get("ProtectStructure"):
        raise VBARuntimeError(1004, "Workbook is protected and cannot be changed.")
    for sheet in sheets.book.sheets_:
        assert sheet.name.casefold() not in [other.name.casefold() for other in target.sheets_]
        target.add_sheet(sheet.name).cells_ = dict(sheet.cells_)
    target.calculator.rebuild()
    return EMPTY


def _file_format(book):
    return FILE_FORMATS[PurePath(book.name).suffix]


def _link_sources(book, _):
    links = getattr(book, "links", [])
    return VBAArray([(1, len(links))], items=list(links)) if links else EMPTY


def _change_link(book, old, new, _):
    if any(sheet.vba_get("ProtectContents") for sheet in book.sheets_):
        raise VBARuntimeError(1004, "Method 'ChangeLink' of object '_Workbook' failed")
    book.links[book.links.index(old)] = new
    return EMPTY


def _set_cancel_key(application, value):
    if application.simulation.in_protected_view:
        raise VBARuntimeError(1004, "Method 'EnableCancelKey' of object '_Application' failed")
    application.cancel_key = value


for _name in "Formula", "Formula2", "FormulaArray":
    _binding(_name)
_calculate_in_order(Application)
_calculate_in_order(Worksheet)
provide(Application, "Caller", lambda application: application.simulation.caller)
provide(Application, "CommandBars", _standard_toolbar, "Index")
provide(Application, "EnableCancelKey", lambda application: application.cancel_key, setter=_set_cancel_key)
provide(Application, "Hwnd", lambda _: 1)
provide(Application, "InputBox", _input_box, "Prompt", "Title", "Default", "Type")
provide(Application, "LanguageSettings", lambda app: Record(LanguageID=lambda _: app.simulation.language_id))
provide(Application, "MacroOptions", _macro_options, "Macro", "Description", "Category", "ArgumentDescriptions")
provide(Application, "OnTime", lambda app, _, macro: app.simulation.timers.append(macro), "EarliestTime", "Procedure")
provide(Application, "OperatingSystem", lambda _: "simulated")
provide(Application, "ReferenceStyle", lambda _: XL_A1)
provide(Workbooks, "Add", _add_workbook, "Template")
provide(Workbook, "ChangeLink", _change_link, "Name", "NewName", "Type")
provide(Workbook, "Date1904", lambda book: getattr(book, "date1904", False))
provide(Workbook, "FileFormat", _file_format)
provide(Workbook, "PrecisionAsDisplayed", lambda book: getattr(book, "rounds_to_display", False))
provide(Workbook, "HasVBProject", lambda book: getattr(book, "has_macros", False))
provide(Workbook, "LinkSources", _link_sources, "Type")
provide(Sheets, "Copy", _copy_sheets, "Before", "After")
