"""Fit SVR on sheets that a reader might have built from the article."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from tests.host.common import ARTICLE_OPTIMUM
from tests.host.excel import INFORMATION, NO, WARNING, YES
from xlregress.addin.buttons.calls import calls
from xlregress.sample_data import CROPS

X, Y = np.array(CROPS)[:, :3], np.array(CROPS)[:, 3]


@pytest.fixture
def excel(excel):
    excel.fill("B2", [[0.0] * 24])
    excel.fill("B8", [Y.tolist()])
    excel.fill("B14", rbf_kernel(X, gamma=1 / 8).tolist())
    excel.fill("N8", [["sigma", 2.0], [None, None], ["epsilon", 0.1]])
    excel.fill("O13", [["=Func2(B2:Y2,B14:M25,B8:M8,O10)"]])
    return excel


def dual(excel, address="B2:Y2"):
    a = np.ravel(excel.read(address))
    return a[::2] - a[1::2]


def test_it_asks_for_c_and_writes_the_optimum(excel):
    excel.answers = [40.0]
    assert excel.press("FitSvr") == "Solved with C = 40. a and a* are in B2:Y2."
    assert excel.messages[0][1] == INFORMATION
    assert dual(excel) == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)
    assert excel.read("O13") == pytest.approx(462.2953447313, abs=1e-9)


@pytest.mark.parametrize(
    "naming",
    [
        {"N9": "Ｃ＝", "O9": 40.0},
        {"N9": "C (上限)", "O9": 40.0},
        {"T1": 40.0, "Q11": "=SVR_INTERCEPT($B$2:$Y$2,$B$14:$M$25,B8:M8,$T$1,O10)"},
        {"B30": "=SUM(SVR_DUAL(B14:M25,B8:M8,40,0.1))", "B31": "=SUM(SVR_DUAL(B14:C15,B8:C8,7,0.1))"},
    ],
)
def test_a_c_that_the_sheet_names_is_not_asked_for(excel, naming):
    for address, content in naming.items():
        excel.fill(address, [[content]])
    assert "C = 40" in excel.press("FitSvr")
    assert dual(excel) == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)


@pytest.mark.parametrize(
    "misleading",
    [
        {"A30": "C", "B30": 3.0},
        {"Q11": "=SVR_INTERCEPT(B2:Y2,B14:M25,B8:M8,5,O10)", "Q12": "=SVR_INTERCEPT(B2:Y2,B14:M25,B8:M8,6,O10)"},
        {"Q11": "=SVR_INTERCEPT(B2:Y2,B14:M25,B8:M8,2*O8,O10)"},
    ],
)
def test_c_is_never_guessed(excel, misleading):
    for address, content in misleading.items():
        excel.fill(address, [[content]])
    excel.answers = [False]
    assert excel.press("FitSvr") is None
    assert not dual(excel).any()


def test_any_size_downwards_with_names_and_other_sheets(excel):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(37, 2))
    y, kernel = np.sin(x[:, 0]) + x[:, 1], rbf_kernel(x, gamma=0.5)
    excel.do('Worksheets.Add.Name = "It\'s, K"')
    excel.fill("C3", kernel.tolist())
    excel.do('Worksheets.Add.Name = "2024": ActiveWorkbook.Names.Add "target", "=\'2024\'!$B$1:$B$37"')
    excel.fill("B1", y[:, None].tolist())
    excel.fill("D1", [["=-func2($A$1:$A$74, 'It''s, K'!$C$3:$AM$39, target, 0.05)"]])
    excel.answers = [3.0]
    assert "A1:A74" in excel.press("FitSvr")
    peer = SVR(kernel="precomputed", C=3, epsilon=0.05, tol=1e-10).fit(kernel, y)
    assert dual(excel, "A1:A74")[peer.support_] == pytest.approx(peer.dual_coef_[0], abs=1e-3)


def test_a_kernel_that_manual_calculation_left_stale_is_brought_up_to_date(excel):
    excel.fill("B14", [["=T1"]])
    excel.do('Application.Calculation = xlCalculationManual: Range("T1").Value = 1')
    excel.answers = [40.0]
    excel.press("FitSvr")
    assert excel.read("O13") == pytest.approx(462.2953447313, abs=1e-9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ActiveSheet.Protect", "protected sheet"),
        ('Range("D2").Formula = "=0"', "holds formulas"),
        ('Range("O13").Formula = "=Func2(B8:Y8,B14:M25,B8:M8,O10)"', "B8:Y8 overlaps K, y or epsilon"),
        ('Range("O13").Formula = "=Func2(B10:Y10,B14:M25,B8:M8,0.1)"', "B10:Y10 holds text"),
        ('Range("C8").Value = "tall"', 'is "tall". Enter a number'),
        ('Range("C8").ClearContents', "Nothing was written"),
        ('Range("C15").Formula = "=1/0"', "#DIV/0!"),
        ('Range("O10").Value = -1', "epsilon"),
        ('Range("O13").Formula = "=Func2(B2:W2,B14:M25,B8:M8,O10)"', "need 24 cells"),
        ('Range("O13").Formula = "=Func2(B2:Y2,B14:M25*1,B8:M8,O10)"', "not one block of cells"),
        ('Range("O13").Formula = "=Func2(B2:Y2,unknown,B8:M8,O10)"', "not one block of cells"),
        ('Range("O13").Formula = "=Func2(B2:Y2,B14:M25,B8:M8)"', "should read Func2"),
        ('Range("P13").Formula = "=Func2(B3:Y3,B14:M25,B8:M8,O10)"', "several Func2 formulas (O13, P13)"),
    ],
)
def test_it_writes_nothing_and_says_why(excel, change, cause):
    excel.do(change)
    excel.answers = [40.0]
    assert cause in excel.press("FitSvr")
    assert excel.messages[0][1] == WARNING
    assert not dual(excel).any()


def test_another_sheet_that_comes_to_the_front_is_not_read_instead(excel):
    sheet = excel.book.active_sheet

    def look_c_up_elsewhere():
        excel.do("Worksheets.Add")
        excel.fill("B8", [Y[::-1].tolist()])
        return 40.0

    excel.answers = [look_c_up_elsewhere]
    excel.press("FitSvr")
    sheet.Activate()
    assert dual(excel) == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)


def test_numbers_that_may_be_data_are_replaced_only_on_a_yes_and_a_solution_unasked(excel):
    data = [[float(at) for at in range(24)]]
    excel.fill("B2", data)
    excel.answers = [40.0, NO]
    assert excel.press("FitSvr") is None
    assert excel.read("B2:Y2") == data
    excel.answers = [5.0, YES, 40.0]
    excel.press("FitSvr")
    excel.press("FitSvr")
    assert dual(excel) == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)


def test_unlocked_cells_on_a_protected_sheet_are_written(excel):
    excel.do('Range("B2:Y2").Locked = False: ActiveSheet.Protect')
    excel.answers = [40.0]
    excel.press("FitSvr")
    assert dual(excel) == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)


def test_the_selected_formula_is_solved_among_several(excel):
    excel.do('Range("P13").Formula = "=Func2(B3:Y3,B14:M25,B8:M8,O10)": Range("P13").Select')
    excel.language_id, excel.answers = 1041, [40.0]
    assert "B3:Y3 に書き込みました" in excel.press("FitSvr")
    assert dual(excel, "B3:Y3") == pytest.approx(ARTICLE_OPTIMUM, abs=1e-8)
    assert not dual(excel).any()


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        (r"='C:\Users\O''Neil (2)\xlregress.xlam'!Func2(A1:B1,K,T[y],1E-2)", [["A1:B1", "K", "T[y]", "1E-2"]]),
        ("=xlregress.xlam!Func2(a, INDEX(k,{1,2}), y, e)*2", [["a", "INDEX(k,{1,2})", "y", "e"]]),
        ('=MyFunc2(A1)&"Func2(A1)"', []),
        ("Func2(a, K, y, epsilon) is the objective", []),
    ],
)
def test_calls_are_found_by_token(formula, arguments):
    assert [[operand.text for operand in call] for call in calls(formula, "Func2")] == arguments
