"""The boundary between a cell and Python."""

import math
from dataclasses import replace
from datetime import datetime

import pytest
from pyopenvba.interpreter._values import EMPTY

from tests.host.excel import plain
from tests.support import column, pasted
from xlregress.addin import server, sources
from xlregress.host import date_epoch
from xlregress.table import ExcelError
from xlregress.udfs import SVR_FIT


@pytest.fixture
def excel(excel):
    excel.fill("A1", [["x", "y"], *[[x, 2.0 * x] for x in range(1, 7)]])
    return excel


def sent(excel):
    return excel.dll.requests[-1][6:]


def test_a_number_comes_back_as_a_number(excel):
    assert excel.formula("=Func1(A2:B2, {2,4}, 2)") == pytest.approx(math.exp(-5 / 8), abs=1e-15)
    assert excel.libraries == ["64.dll"]
    assert excel.dll.starts == ["the command"]


def test_one_python_serves_every_workbook(excel):
    excel.formula("=Func1(1, 2, 3)")
    excel.model.add_workbook()
    excel.formula("=Func1(1, 2, 4)")
    assert len(excel.dll.starts) == 1


def test_a_failure_is_a_real_error_with_its_reason(excel):
    excel.range("A4").vba_set("Formula", "=1/0")
    [[error, reason]] = excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")
    assert error is ExcelError.VALUE
    assert "#DIV/0!" in reason
    assert excel.formula("=Func1(A4, 1, 1)") is ExcelError.VALUE


def test_an_error_among_results_keeps_its_place(excel):
    excel.fill("D1", [[1], [None], [3]])
    [[first], [second], [third]] = excel.formula("=SVR_PREDICT(B2:B7, A2:A7, D1:D3)")
    assert second is ExcelError.NA
    assert first < third


def test_reasons_follow_excels_language(excel):
    excel.language_id = 1041
    assert "空です" in excel.formula("=SVR_PREDICT(F1:F7, A1:A7)")[0][1]


def test_a_blank_cell_is_not_an_omitted_argument(excel):
    excel.formula("=SVR_PREDICT(B1:B7, A1:A7, F1, )")
    assert sent(excel)[2:] == ((None,), None)


def test_whole_columns_and_rows_are_sent_only_as_far_as_they_are_used(excel):
    assert excel.formula("=SVR_PREDICT(B:B, A1:A1048576)") == excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")
    assert len(excel.dll.requests[0][6]) == len(excel.dll.requests[0][7]) == 7
    excel.formula("=Func1(2:2, 3:3, 1)")
    assert len(sent(excel)[0][0]) < 100


def test_separate_ranges_are_refused_and_not_cut_to_the_first(excel):
    [[error, reason]] = excel.formula("=SVR_PREDICT(B1:B7, (A1:A7, B1:B7))")
    assert error is ExcelError.VALUE
    assert reason.startswith("known_x is made of separate ranges")
    assert excel.formula("=Func1((A2, B2), 1, 1)") is ExcelError.VALUE
    assert any("x_i is made of separate" in str(text) for _, text in excel.formula("=XLREGRESS_ABOUT()"))


def test_inputs_that_are_not_calculated_yet_are_not_taken_for_gaps(excel):
    excel.do('Application.Calculation = xlCalculationManual: Range("B4").Formula = "=A4*2"')
    excel.book.active_sheet.cell(4, 2).value = EMPTY
    for y in "B1:B7", "B4":
        result = excel.model.interpreter.run("SVR_PREDICT", [excel.range(y), excel.range("A1:A7")])
        assert plain(result) is ExcelError.NA
    assert excel.dll.requests == []


@pytest.mark.parametrize("change", [0.0, 1e-300, "0", "=NA()", False])
def test_a_large_range_is_sent_once_until_any_cell_changes(excel, change):
    excel.fill("D1", [[None], *[[float(row)] for row in range(600)]])
    formula = "=Func1(D1:D601, D1:D601, {})"
    excel.formula(formula.format(1))
    excel.formula(formula.format(2))
    assert sent(excel) == (None, None, 2)
    excel.fill("D1", [[change]])
    excel.formula(formula.format(2))
    assert len(sent(excel)[0]) == 601


def test_a_range_that_python_has_forgotten_is_sent_again(excel):
    excel.fill("D1", [[row / 1000, 0.0] for row in range(600)])
    expected = math.exp(-sum((row / 1000) ** 2 for row in range(600)) / 200)
    for forget in False, False, True, False:
        if forget:
            crowd_out_what_python_keeps()
        assert excel.formula("=Func1(D1:D600, E1:E600, 10)") == pytest.approx(expected, rel=1e-12)
    assert [request[6] is None for request in excel.dll.requests] == [False, True, True, False, True]


def crowd_out_what_python_keeps():
    cells = ((0.0,),) * 600
    for _ in range(20):
        server.formula(sources.build_stamp(), "en", ["Func1", False, False, None, 1, [""] * 3, cells, cells, 1.0])


LINEAR = "kernel=linear; epsilon=0; C=100"


def test_an_edit_to_a_pasted_model_is_seen_however_soon_it_comes(excel):
    excel.model.interpreter.clock = lambda: datetime(2024, 1, 5, 12)
    table = pasted(SVR_FIT(column(range(0, 120, 2)), column(range(60)), LINEAR))
    excel.fill("D1", [["#N/A" if cell == ExcelError.NA.scode else cell for cell in row] for row in table])
    address = excel.range("D1").vba_get("Resize", [len(table), len(table[0])]).vba_get("Address")
    for x in 1, 2:
        assert excel.formula(f"=MODEL_PREDICT({address}, {x})") == pytest.approx(2 * x)
    assert sent(excel)[0] is None
    excel.fill(f"E{len(table) - 5}", [[99.0]])
    assert "check value" in excel.formula(f"=MODEL_PREDICT({address}, 3)")[0][1]


def test_spilled_models_are_sent_once_each_until_they_are_fitted_again(excel):
    def predicted(x):
        return [excel.formula(f"=MODEL_PREDICT({model}, {x})") for model in ("D2#", "P2#")]

    excel.fill("D1", [[2.0]])
    for corner, slope in ("D2", "D1"), ("P2", 3):
        excel.range(corner).vba_set("Formula2", f'=SVR_FIT({slope}*SEQUENCE(60), SEQUENCE(60), "{LINEAR}")')
    assert predicted(1) == pytest.approx([2, 3])
    excel.dll.requests.clear()
    assert predicted(2) == pytest.approx([4, 6])
    assert [request[6] for request in excel.dll.requests] == [None, None]
    for slope in 2.000001, 5.0, 2.0:
        excel.fill("D1", [[slope]])
        assert predicted(10) == pytest.approx([10 * slope, 30], rel=1e-9)
    crowd_out_what_python_keeps()
    assert predicted(1) == pytest.approx([2, 3])


def test_the_calling_workbooks_date_system_is_used(excel, monkeypatch):
    def epoch(*_):
        return [[float(date_epoch().year)]]

    epoch.name, epoch.parameters = "SVR_FIT", {}
    monkeypatch.setitem(server.FUNCTIONS, "SVR_FIT", epoch)
    assert excel.formula("=SVR_FIT(1, 1)") == 1899
    excel.book.date1904 = True
    assert excel.formula("=SVR_FIT(1, 1)") == 1904


def test_the_function_wizard_previews_only_quick_work(excel):
    excel.toolbar_is_off = excel.dll.shows_dialog = True
    assert len(excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")) == 7
    [[error, reason]] = excel.formula("=SVR_PREDICT(SEQUENCE(2001), SEQUENCE(2001))")
    assert error is ExcelError.NA
    assert "press OK" in reason


def test_a_tuned_workbook_calculates_as_it_opens_and_beside_the_find_dialog(excel):
    excel.range("D1").vba_set("Formula2", "=SVR_PREDICT(B1:B7, A1:A7, 3, SVR_TUNE(B1:B7, A1:A7))")
    before = excel.read("D1")
    assert before == pytest.approx(6, abs=1)
    excel.reopen()
    assert any(request[2] for request in excel.dll.requests), "nothing was calculated with the toolbar off"
    assert excel.read("D1") == before
    excel.dll.shows_dialog = True
    assert excel.formula("=SVR_PREDICT(B1:B7, A1:A7, 3, SVR_TUNE(B1:B7, A1:A7))") == before


def test_no_function_can_return_text_that_would_spoil_its_result(excel, monkeypatch):
    texts = ["q" * 255, "q" * 256, "q" * 257, "𠮷" * 128]
    monkeypatch.setitem(server.FUNCTIONS, "OLS_FIT", replace(server.FUNCTIONS["OLS_FIT"], body=lambda *_: [texts]))
    [found] = excel.formula("=OLS_FIT(1, 1)")
    assert found[0] == texts[0]
    assert [text[:100] for text in found] == [text[:100] for text in texts]
    assert len(set(found)) == len(texts)


@pytest.mark.parametrize(
    "fit", ["OLS_FIT(C1:C13, A1:B13)", 'SVR_FIT(C1:C13, A1:B13, "kernel=linear; C=100; epsilon=0")']
)
def test_a_model_with_long_headers_and_levels_still_predicts(excel, fit):
    question, yes, no = "How  much? " * 30, "Well, " * 50 + "yes", "Well, " * 50 + "no"
    rows = [[x, [no, yes][x % 2], x + 10 * (x % 2)] for x in range(12)]
    excel.fill("A1", [["x" + question, "answer" + question, "y" + question], *rows])
    excel.fill("E1", [["answer" + question, "x" + question], [yes, 4], [no, 5]])
    _, [first], [second] = excel.formula(f"=MODEL_PREDICT({fit}, E1:F3)")
    assert [first, second] == pytest.approx([14, 5])


def test_a_dead_python_is_started_again_within_the_call(excel):
    excel.formula("=Func1(1, 1, 1)")
    excel.dll.deaths = 1
    assert excel.formula("=Func1(1, 1, 1)") == 1
    assert len(excel.dll.starts) == 2


def test_a_call_that_kills_python_twice_is_an_error_and_the_next_works(excel):
    excel.dll.deaths = 2
    [[error, reason]] = excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")
    assert (error, reason[:14]) == (ExcelError.VALUE, "Python stopped")
    assert excel.formula("=Func1(1, 1, 1)") == 1


def test_a_python_that_cannot_start_is_not_tried_for_every_cell(excel):
    excel.dll.can_start = False
    assert excel.formula("=Func1(1, 1, 1)") is ExcelError.VALUE
    assert "xlregress addin check" in excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")[0][1]
    assert "xlregress addin check" in excel.press("FitOls")
    assert len(excel.dll.starts) == 1


def test_an_addin_from_another_version_says_so(excel, monkeypatch):
    monkeypatch.setattr(sources, "build_stamp", lambda: "9.0.0+0")
    assert "Python has xlregress 9.0.0+0" in excel.formula("=SVR_PREDICT(B1:B7, A1:A7)")[0][1]
    assert "xlregress addin install" in excel.press("FitOls")


def test_only_declared_functions_can_be_named(excel):
    _, reason = excel.model.evaluate('XlrFormula("serve", True, Array("x"))')[0]
    assert reason == "xlregress has no function serve."
