"""Tables that could be misread give the clean table's result on the ribbon, after a question where there is doubt."""

import numpy as np
import pytest

from tests.host.excel import NO, YES
from tests.inputs.cases import CASES, NEXT, opened
from xlregress.reports.sheet import address


def figures(excel):
    return np.array([cell for cell in excel.all_values() if type(cell) is float])


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_clean_result(excel, case):
    excel.fill("A1", [[f"'{cell}" if isinstance(cell, str) else cell for cell in row] for row in case.rows])
    excel.do(f'Range("A1:{address(len(case.rows) - 1, max(len(case.rows[0]) - 1, 1))}").Select')
    excel.type_options(case.options)
    excel.answers = [address(0, case.y)]
    excel.answers += [NO if case.advice == "decimal=comma" else YES] * bool(case.advice or not case.order.stop)
    assert excel.press("FitAr" if case.kind == "ar" else "FitOls") is None
    assert case.advice in excel.prompts[-1]
    assert np.abs(figures(excel) - case.expected).min() < (6e-5 if case.kind == "ar" else 6e-7)


def test_a_click_on_the_name_of_a_row_fits_the_years_that_run_across(excel):
    excel.fill("A1", opened("18"))
    excel.do('Range("A2").Select')
    excel.answers = ["A2"]
    assert excel.press("FitAr") is None
    assert np.abs(figures(excel) - NEXT).min() < 6e-5
