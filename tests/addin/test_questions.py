"""What a Fit button learns from the workbook, and what it asks the user."""

import numpy as np
import pytest

from tests.host.excel import CANCEL, NO, YES

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=12).round(2)
Y = (50 + 3 * X + RANDOM.normal(size=12)).round(2)
NORTH = np.arange(12) % 3 > 0


def slope(rows=slice(None)):
    return np.polyfit(X[rows], Y[rows], 1)[0]


@pytest.fixture
def excel(excel):
    excel.fill("B3", [["x", "y"], *np.column_stack([X, Y]).tolist()])
    excel.do('Range("C4").Select')
    excel.answers = [None]
    return excel


@pytest.mark.parametrize(
    "hiding", ['Range("B3:D15").AutoFilter 3, "north"', "For i = 4 To 13 Step 3: Rows(i).Hidden = True: Next"]
)
@pytest.mark.parametrize(("answer", "rows"), [(YES, NORTH), (NO, slice(None))])
def test_hidden_rows_are_asked_about(excel, hiding, answer, rows):
    excel.fill("D3", [["site"], *(["north" if north else "south"] for north in NORTH)])
    excel.do(hiding)
    excel.type_options("columns=x")
    excel.answers += [answer]
    assert excel.press("FitOls") is None
    assert "hidden or filtered out: 4." in excel.prompts[1]
    assert excel.holds(slope(rows))


def test_cancel_at_a_question_changes_nothing(excel):
    excel.do("Rows(5).Hidden = True")
    excel.answers += [CANCEL]
    assert excel.press("FitOls") is None
    assert len(excel.book.sheets_) == 1


def test_a_hidden_header_is_still_the_header(excel):
    excel.do("Rows(3).Hidden = True")
    assert excel.press("FitOls") is None
    assert excel.holds(slope())


def test_a_merged_cell_holds_for_all_its_rows(excel):
    excel.fill("A3", [["site"], ["north"], *[[None]] * 5, ["south"]])
    excel.do('Range("A4:A9").Merge: Range("A10:A15").Merge')
    assert excel.press("FitOls") is None
    design = np.column_stack([X, np.arange(12) < 6, np.ones(12)])
    assert excel.holds(np.linalg.lstsq(design, Y)[0][0])


def test_a_tables_totals_row_is_no_sample_whatever_it_holds(excel):
    excel.do('ActiveSheet.ListObjects.Add(1, Range("B3:C15"), , 1).ShowTotals = True')
    excel.fill("B16", [["=MAX(B4:B15)", "=MIN(C4:C15)"]])
    excel.do('Range("B3:C16").Select')
    assert excel.press("FitOls") is None
    assert excel.holds(slope())


@pytest.mark.parametrize("is_sample", [True, False])
def test_a_doubtful_row_is_a_question_and_both_answers_give_a_report(excel, is_sample):
    last = [X.mean(), Y.sum()]
    excel.fill("B16", [last])
    excel.answers += [NO if is_sample else YES]
    assert excel.press("FitOls") is None
    assert "skip_rows=16" in excel.prompts[1]
    assert excel.holds(np.polyfit([*X, last[0]], [*Y, last[1]], 1)[0] if is_sample else slope())


def test_a_series_is_forecast_from_the_rows_that_a_filter_shows(excel):
    north = 100 + RANDOM.normal(size=30).cumsum()
    rows = [[45000.0 + day, *each] for day in range(30) for each in (["north", north[day]], ["south", 5.0 * day])]
    excel.fill("F1", [["date", "site", "sales"], *rows])
    excel.do('Range("F2:F61").NumberFormat = "yyyy-mm-dd": Range("F1:H61").AutoFilter 2, "north": Range("H2").Select')
    excel.answers += [YES]
    assert excel.press("FitAr") is None
    assert excel.holds(np.polyfit(north[:-1], north[1:], 1)[0])


def test_fit_svr_fills_gaps_by_itself_where_many_rows_have_them_and_says_so(excel):
    x = RANDOM.normal(size=(40, 2))
    rows = [[a, None if at % 4 == 0 else b, 3 * a + b] for at, (a, b) in enumerate(x.tolist())]
    excel.fill("F1", [["a", "b", "y"], *rows])
    excel.do('Range("H2").Select')
    assert excel.press("FitSvr") is None
    said = " ".join(cell for cell in excel.all_values() if isinstance(cell, str))
    assert "40 of 40 rows" in said
    assert "gaps=fill" in said
