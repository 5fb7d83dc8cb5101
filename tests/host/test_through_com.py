"""The installed add-in's own VBA, through xlwings' real DLL and COM server, under Wine."""

import time
from contextlib import contextmanager
from itertools import count

import numpy as np
import openpyxl
import pytest
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter._values import VBAArray, VBAErrorValue
from sklearn.svm import SVR

from tests.host.common import ARTICLE_OPTIMUM, GENERATE_WRAPPERS
from tests.host.excel import Excel, from_wire, plain
from tests.host.missing_members import press_esc
from tests.samples.cells import tolerance_for
from tests.support import ROOT
from xlregress.addin.build import read_addin
from xlregress.addin.exposure import as_rows
from xlregress.functions import FUNCTIONS
from xlregress.functions.examples import evaluate, example_blocks
from xlregress.sample_data import CITIES, generated_prices
from xlregress.samples import FILE_NAMES
from xlregress.table import ExcelError


@pytest.fixture
def excel(installed, dll):
    return Excel(installed, dll)


@pytest.fixture
def server(installed, dll):
    """The COM object that the add-in holds, of the Python that these tests started."""
    launch, _ = read_addin(installed)
    return from_wire(dll.ask("activate", launch.dll64, launch.command, 1)[1], dll)


def close_to(rows):
    """The two systems have different BLAS libraries."""
    return [
        [pytest.approx(cell, rel=1e-7, abs=1e-8) if isinstance(cell, float) else cell for cell in row] for row in rows
    ]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_by_its_example(excel, name):
    for corner, rows in example_blocks().items():
        excel.fill(corner, rows)
    example = FUNCTIONS[name].example
    found, expected = excel.formula(example), as_rows(evaluate(example))
    assert not isinstance(expected[0][0], ExcelError), expected
    found = found if isinstance(found, list) else [[found]]
    if name == "XLREGRESS_ABOUT":
        assert (found[0], found[2][1]) == (expected[0], r"C:\venv\Scripts\python.exe")
    else:
        # A model's check value depends on the last digit of every figure.
        assert [row for row in found if "check" not in row] == close_to(row for row in expected if "check" not in row)


def test_errors_and_japanese_text_cross_both_ways(excel):
    excel.language_id = 1041
    excel.fill("A1", [["気温𠮷", "標高"], [1, 2], [2, "=1/0"], [4, 5], [5, 7]])
    [[error, reason]] = excel.formula("=OLS_PREDICT(A1:A5, B1:B5)")
    assert error is ExcelError.VALUE
    assert "「標高」" in reason
    assert "#DIV/0!" in reason
    excel.fill("B3", [["=NA()"]])
    [[header], _, [gap], *_] = excel.formula("=OLS_PREDICT(A1:A5, B1:B5)")
    assert "気温𠮷" in header
    assert gap is ExcelError.NA


def test_a_dead_python_is_started_again(excel, server):
    excel.fill("A1", [[row / 1000] for row in range(600)])
    assert excel.formula("=Func1(A1:A600, A1:A600, 1)") == 1
    with pytest.raises(VBARuntimeError):
        server.vba_get("Exec", ["import os; os._exit(1)"])
    assert excel.formula("=Func1(A1:A600, A1:A600, 2)") == 1


def test_the_stock_addins_wrappers_give_real_errors(excel, server, windows):
    """xlwings' own generated VBA and call_udf. Arguments are arrays, because a Range would need Excel to answer."""
    wrappers = windows.python("-c", GENERATE_WRAPPERS.format(first="xlregress.udfs"))
    # The workbook and the calling cell would be COM objects of Excel's too.
    wrappers = wrappers.replace(", ThisWorkbook, Application.Caller", "")
    module = excel.model.add_module(f'#Const App = "Microsoft Excel"\nPublic XLPy\n{wrappers}', name="Stock")
    module.initialise()
    module.variables["xlpy"].set(server)

    def call(name, *arguments):
        return plain(excel.model.interpreter.run(name, list(arguments), module="Stock"))

    def column(*cells):
        return VBAArray([(1, len(cells)), (1, 1)], items=list(cells))

    gap, spill = VBAErrorValue(ExcelError.NA.value), VBAErrorValue(ExcelError.SPILL.value)
    y, x = column(2.0, 4.0, 6.0, 9.0), column(1.0, 2.0, 3.0, 4.0)
    assert call("Func1", 0.0, 2.0, 2.0) == pytest.approx(np.exp(-0.5))
    assert call("Func1", gap, 2.0, 2.0) is ExcelError.VALUE
    assert call("OLS_PREDICT", y, x) == close_to([[1.8], [4.1], [6.4], [8.7]])
    assert call("OLS_PREDICT", y, x, column(0.0, gap, 5.0)) == close_to([[-0.5], [ExcelError.NA], [11.0]])
    [[error, reason]] = call("OLS_PREDICT", y, column(1.0, spill, 3.0, 4.0))
    assert error is ExcelError.VALUE
    assert "#SPILL!" in reason


@pytest.mark.parametrize("name", FILE_NAMES)
def test_a_samples_formulas_give_its_saved_values(excel, name):
    path = ROOT / "workbooks" / name
    excel.open(path)
    compared = 0
    for saved in openpyxl.load_workbook(path, data_only=True):
        excel.book.sheet_named(saved.title).Activate()
        found = excel.read(f"A1:{saved.dimensions.partition(':')[2]}")
        # A model's check value also sums figures that are only rounding, and so differs between systems.
        rows = (row for row in saved.iter_rows() if "check" not in (cell.value for cell in row))
        for cell in (cell for row in rows for cell in row if cell.data_type == "n" and cell.value is not None):
            assert found[cell.row - 1][cell.column - 1] == pytest.approx(
                cell.value, rel=tolerance_for(name), abs=1e-8
            ), cell
            compared += 1
    assert compared
    assert excel.libraries, "no formula reached the DLL"


def test_fit_svr_on_the_articles_sample(excel):
    excel.open(ROOT / "workbooks" / "svr_article.xlsx")
    excel.fill("B2", [[0.0] * 24])
    assert excel.press("FitSvr") == "Solved with C = 40 (O9). a and a* are in B2:Y2."
    a = np.ravel(excel.read("B2:Y2"))
    assert a[::2] - a[1::2] == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)
    assert excel.read("O13") == pytest.approx(462.2953447313, abs=1e-9)
    assert excel.read("Q11") == pytest.approx(55.7584801759, abs=1e-9)


@pytest.mark.parametrize("button", ["FitSvr", "FitOls", "FitSeries", "FitAr"])
def test_a_fit_button_adds_its_report(excel, windows, button):
    cities = [["temperature", "latitude", "longitude", "altitude"], *(city[1:] for city in CITIES)]
    prices = [["price", "date"], *(row[::-1] for row in generated_prices(80))]
    excel.fill("A1", prices if button in ("FitSeries", "FitAr") else cities)
    excel.answers = [None]
    assert excel.press(button) is None
    assert len(excel.book.sheets_) > 2
    assert excel.holds(-1.1715406031) == (button == "FitOls")
    assert not list(windows.PREFIX.glob("drive_c/users/*/**/Temp/xlregress*"))


def test_fit_svr_on_an_opened_csv_leaves_the_file_as_it_would_be_saved(excel):
    excel.fill("A1", [["temperature", "latitude", "longitude", "altitude"], *(city[1:] for city in CITIES)])
    book, excel.answers = excel.book, [None]
    book.name = "cities.csv"
    before = excel.saved(book)
    assert "The report is in the new workbook" in excel.press("FitSvr")
    assert excel.saved(book) == before
    assert len(excel.book.sheets_) > 2


def test_esc_stops_a_long_fit_and_python_carries_on(excel):
    table = np.random.default_rng(0).normal(size=(2000, 4))
    excel.fill("A1", [["y", "a", "b", "c"], *table.tolist()])
    rounds = count()
    excel.answers, excel.while_waiting = [None], lambda: next(rounds) == 12 and press_esc(excel)
    assert excel.press("FitSvr") is None
    assert "Esc to stop" in excel.statuses[-1]
    assert len(excel.book.sheets_) == 1
    assert excel.formula("=Func1(1, 1, 1)") == 1


@contextmanager
def window(dll, class_name, visible=True):
    handle = dll.ask("window", class_name, visible)
    try:
        yield
    finally:
        dll.ask("close", handle)


def r2_of(model):
    assert len(model) > 1, model[0][1]
    return next(row[1] for row in model if row[2] == "r2")


@pytest.fixture
def slow_fit(excel, request):
    """A formula that takes seconds, and scikit-learn's R² for it. Each test has data of its own."""
    table = np.random.default_rng(len(request.node.name)).normal(size=(3000, 3))
    excel.fill("A1", table.tolist())
    assert excel.formula("=Func1(1, 1, 1)") == 1
    x, y = table[:, 1:], table[:, 0]
    return '=SVR_FIT(A1:A3000, B1:C3000, "C=10; epsilon=0.1; gamma=1; scale=no")', SVR(C=10, gamma=1).fit(x, y).score(
        x, y
    )


def test_esc_stops_a_formula_and_nothing_of_it_is_kept(excel, dll, slow_fit):
    formula, r2 = slow_fit
    with window(dll, "XLMAIN"):
        dll.ask("tap_esc", 0.05)
        [[error, reason]] = excel.formula(formula)
    assert (error, reason[:16]) == (ExcelError.VALUE, "Stopped with Esc")
    time.sleep(1)
    assert r2_of(excel.formula(formula)) == pytest.approx(r2, abs=1e-3)


def test_esc_in_another_program_stops_nothing(excel, dll, windows, slow_fit):
    formula, r2 = slow_fit
    other = windows.Caller()
    with window(other, "XLMAIN"):
        dll.ask("tap_esc", 0.05)
        assert r2_of(excel.formula(formula)) == pytest.approx(r2, abs=1e-3)
    other.close()


@pytest.mark.parametrize("visible", [True, False])
def test_only_a_dialog_on_screen_is_the_function_wizard(excel, dll, visible):
    excel.fill("A1", [[row, row**2] for row in range(12)])
    excel.toolbar_is_off = True
    with window(dll, "bosa_sdm_XL9", visible):
        assert (excel.formula("=SVR_TUNE(B1:B12, A1:A12)")[0][0] is ExcelError.NA) == visible


def test_the_guide_buttons(excel):
    assert excel.press("OpenHelp") is None
    assert excel.press("OpenSamples") is None
    assert len(excel.model.workbooks()) == 2 + len(FILE_NAMES)
    assert excel.press("SelfTest").startswith("All "), excel.sheet.rows()
