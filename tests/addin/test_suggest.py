"""The Suggest button, and the sheet that it adds."""

import numpy as np
import pytest

random = np.random.RandomState(0)
HEAT, TIME = random.randint(50, 101, (2, 30)).astype(float)
TABLE = [["heat", "time", "gain"], *np.column_stack([HEAT, TIME, HEAT + TIME / 2 + random.normal(0, 0.5, 30)]).tolist()]


@pytest.fixture
def excel(excel):
    excel.fill("A1", TABLE)
    excel.do('Range("C2").Select')
    return excel


def cell_beside(excel, label):
    return f"B{1 + [row[0] for row in excel.read('A1:A40')].index(label)}"


def suggestions(excel):
    return [row[1:] for row in excel.read("A1:F40") if isinstance(row[0], float)]


def test_the_button_adds_suggestions(excel):
    excel.answers = [None, "best", None]
    assert excel.press("Suggest") is None
    assert 'The goal is "best"' in excel.prompts[-1]
    assert [sheet.name for sheet in excel.book.sheets_][1:] == ["Suggest", "Suggest rows", "Suggest model"]
    excel.do('Worksheets("Suggest").Activate')
    assert len(found := suggestions(excel)) == 5 and found[0][3] > 90


def test_the_suggestions_follow_the_cells(excel):
    # The simulation drops array formulas from a sheet that it copies. This setting leaves the sheets where they opened.
    excel.book.rounds_to_display = True
    excel.answers = [None, "max"]
    assert "new workbook" in excel.press("Suggest")
    excel.fill(cell_beside(excel, "Limits"), [["heat<=70"], ["time=60"]])
    excel.fill(cell_beside(excel, "How many"), [[2.0]])
    [(predicted, lower, upper, *inputs), _] = suggestions(excel)
    assert inputs[0] <= 70 and inputs[1] == 60
    assert lower < inputs[0] + 30 < upper and lower < predicted < upper

    excel.fill(cell_beside(excel, "Limits"), [["heat>=500"]])
    assert not suggestions(excel)
    assert any('"heat>=500" cannot be met' in str(row[0]) for row in excel.read("A1:A40"))


def test_cancel_adds_nothing(excel):
    excel.answers = [None, False]
    assert excel.press("Suggest") is None
    assert len(excel.book.sheets_) == 1
