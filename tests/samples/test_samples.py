import re
import zipfile

import numpy as np
import pytest
from openpyxl import load_workbook

from tests.samples.cells import differences, saved_values, tolerance_for
from tests.samples.rebuild import FOLDERS
from xlregress.functions import FUNCTIONS
from xlregress.host import calling_from
from xlregress.samples import FILE_NAMES, write_samples

IN_EXCEL_2016 = {"ABS", "AND", "COUNT", "IF", "IFERROR", "INDEX", "MATCH", "MINVERSE", "MMULT", "SUM", "TRANSPOSE"}
IN_EXCEL_2016 |= {"ISERROR", "MAX", "MIN", "OR"}


def without_values(path):
    """Formulas, labels, styles and charts: each part of the file, less its calculated numbers."""
    with zipfile.ZipFile(path) as book:
        parts = (name for name in book.namelist() if re.match("xl/(worksheets|charts|styles|workbook)", name))
        return {name: re.sub(r"<(c:)?v>[^<]*</(c:)?v>", "", book.read(name).decode()) for name in parts}


def formulas(path):
    cells = (cell for sheet in load_workbook(path) for row in sheet.iter_rows() for cell in row)
    return [getattr(cell.value, "text", cell.value) for cell in cells if cell.data_type == "f"]


@pytest.mark.parametrize("language", FOLDERS)
def test_the_committed_workbooks_are_current(language, tmp_path):
    with calling_from(language, date1904=True):
        paths = write_samples(tmp_path / "new folder")
    assert sorted(FILE_NAMES) == sorted(path.name for path in FOLDERS[language].glob("*.xlsx"))
    for path in paths:
        committed, advice = FOLDERS[language] / path.name, f"{path.name}: run python -m tests.samples.rebuild"
        assert without_values(committed) == without_values(path), advice
        for old, new in zip(saved_values(committed).values(), saved_values(path).values(), strict=True):
            assert not differences(old, new, tolerance_for(path.name)), advice


@pytest.mark.parametrize("name", FILE_NAMES)
def test_formulas_suit_excel_2016(name):
    found = formulas(FOLDERS["en"] / name)
    called = {function for text in found for function in re.findall(r"(\w+)\(", text)}
    assert called & set(FUNCTIONS)
    assert called <= IN_EXCEL_2016 | set(FUNCTIONS)
    # The add-in enters each formula again, and VBA's FormulaArray takes no more than this.
    assert max(map(len, found)) <= 255


def values(name, sheet, cells):
    found = load_workbook(FOLDERS["en"] / name, data_only=True)[sheet][cells]
    return [cell.value for row in found for cell in row]


def test_the_article_sheet_has_the_article_s_cells():
    sheet = load_workbook(FOLDERS["en"] / "svr_article.xlsx")["SVR"]
    assert [sheet[cell].value for cell in ("N9", "O8", "O9", "O10")] == ["C", 2, 40, 0.1]
    assert sheet["C14"].value == "=Func1($B$9:$B$11,C$9:C$11,$O$8)"
    assert sheet["O13"].value == "=Func2(B2:Y2,B14:M25,B8:M8,O10)"
    assert sheet["Q11"].value == "=SVR_INTERCEPT(B2:Y2,B14:M25,B8:M8,O9,O10)"
    assert sheet["S13"].value == "=Funcf($B$2:$Y$2,B$14:B$25,$Q$11)"


def test_the_article_s_saved_values():
    name = "svr_article.xlsx"
    predictions = [51.1, 51.1, 50.9, 50.9, 50.9, 50.9, 60.7056395799, 60.7056395799, 61.1, 61.1, 60.1, 60.1]
    assert values(name, "SVR", "O13:O13") == pytest.approx([462.2953447313], abs=1e-9)
    assert values(name, "SVR", "P5:P9") == [1, 4, 5, 9, 11]
    assert values(name, "SVR", "Q5:Q9") + values(name, "SVR", "Q11:Q11") == pytest.approx([55.7584801759] * 6, abs=1e-9)
    assert values(name, "SVR", "S13:AD13") == pytest.approx(predictions, abs=1e-9)
    assert values(name, "SVR_PREDICT", "E5:E16") == pytest.approx(predictions, abs=1e-9)


def test_the_cities_saved_values():
    name, coefficients = "ols_cities.xlsx", [38.3246945784, -1.1715406031, 0.0230609467, -0.0098296218]
    assert values(name, "Cities", "H11:H14") == pytest.approx(coefficients, abs=1e-9)
    assert values(name, "Cities", "H18:H21") == pytest.approx(coefficients, abs=1e-8)
    kobe = [0.23015, -0.73983, 1.20012, 0.23015, -3.61318, 4.07348]
    assert values(name, "Cities", "H6:J7") == pytest.approx(kobe, abs=1e-5)


def test_the_prices_follow_the_lecture_s_layout():
    name = "ar_prices.xlsx"
    prices, dates = np.array(values(name, "Prices", "E2:E121")), values(name, "Prices", "D2:D121")
    assert dates == sorted(dates, reverse=True)
    returns = np.log(prices[:-1] / prices[1:])
    assert values(name, "Prices", "G2:G120") == pytest.approx(returns, abs=1e-14)
    centred = returns - returns.mean()
    covariance = (centred[1:] * centred[:-1]).mean()
    expected = [returns.mean(), returns.var(), covariance, covariance / returns.var()]
    assert values(name, "Prices", "H1:H4") == pytest.approx(expected, rel=1e-10)
    # The forecast is from the same model.
    slope, intercept = values(name, "Prices", "H4:H5")
    assert values(name, "Prices", "L3:L3") == pytest.approx([prices[0] * np.exp(intercept + slope * returns[0])])
