"""The article's sheet. The expected figures were verified apart from this code, by their KKT conditions."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

from tests.support import column, first_column, reason
from xlregress import udfs
from xlregress.sample_data import CROPS
from xlregress.table import ExcelError, transposed

X = [row[:3] for row in CROPS]
Y = [[row[3] for row in CROPS]]
K = rbf_kernel(X, gamma=1 / 8).tolist()
DUAL = [-38.6949355780, 40, -40, 7.1277594863, 25.1640000580, -40, -40, 40, -6.5795429316, 40, -27.0172810347, 40]
A = [[part for value in DUAL for part in (max(value, 0.0), max(-value, 0.0))]]
B = 55.7584801759
PREDICTIONS = [51.1, 51.1, 50.9, 50.9, 50.9, 50.9, 60.7056395799, 60.7056395799, 61.1, 61.1, 60.1, 60.1]


def test_the_kernel():
    assert udfs.Func1(column([0.0, 0.0, 1.0]), [[1.0, 0.0, 0.0]], 2) == pytest.approx(math.exp(-0.25))
    assert udfs.Func1(1.0, 3.0, "2") == pytest.approx(math.exp(-0.5))
    assert_allclose(udfs.SVR_KERNEL(X, 2), K, rtol=1e-14)
    assert_allclose(udfs.SVR_KERNEL(transposed(X), 2, "samples=across"), K, rtol=1e-14)


def test_the_optimum_has_exact_bounds():
    [a] = udfs.SVR_DUAL(K, Y, 40, 0.1)
    assert_allclose(a, A[0], atol=1e-9)
    assert (a.count(0), a.count(40)) == (12, 7)
    assert (
        udfs.Func2([a], K, Y, 0.1)
        == udfs.Func2(column(a), K, transposed(Y), 0.1)
        == pytest.approx(462.2953447313, abs=1e-9)
    )


def test_every_free_row_gives_the_same_intercept():
    for row, function in {0: udfs.Funcb2m, 3: udfs.Funcb, 4: udfs.Funcb, 8: udfs.Funcb2m, 10: udfs.Funcb2m}.items():
        assert function(A, column(K[row]), Y[0][row], 0.1) == pytest.approx(B, abs=1e-8)
    assert udfs.SVR_INTERCEPT(A, K, Y, 40, 0.1) == pytest.approx(B, abs=1e-8)


def test_the_predictions_step_by_step_and_in_one_formula():
    assert_allclose([udfs.Funcf(A, column(k), B) for k in K], PREDICTIONS, atol=1e-8)
    result = udfs.SVR_PREDICT(transposed(Y), X, None, "C=40; epsilon=0.1; sigma=2; scale=no")
    assert_allclose(first_column(result), PREDICTIONS, atol=1e-9)


def test_the_intercept_without_a_free_row():
    # With a = (C, 0) for the high row and (0, C) for the low one, symmetry puts b midway.
    gram, y = np.eye(2).tolist(), [[10.0, 2.0]]
    a = udfs.SVR_DUAL(gram, y, 1, 0.1)
    assert a == [[1, 0, 0, 1]]
    assert udfs.SVR_INTERCEPT(a, gram, y, 1, 0.1) == pytest.approx(6)


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("Func1", ([[1.0, 2.0]], [[1.0]], 2), "x_j has 1 values"),
        ("Func1", ([[1.0, None, 2.0]], [[1.0, 0.0, 2.0]], 2), "x_i, row 1, column 2"),
        ("Func1", (1.0, 1.0, 0), "sigma is 0"),
        ("Func2", (A, K[1:], Y, 0.1), "K is 11 x 12"),
        ("Funcf", ([A[0][1:]], [K[0]], B), "needs 24"),
        ("Funcb", (A, [K[0]], "#DIV/0!", 0.1), "#DIV/0!"),
        ("SVR_INTERCEPT", (A, K, Y, 10, 0.1), "outside 0 to C"),
    ],
)
def test_a_number_function_returns_the_error_alone_and_about_has_the_reason(name, arguments, said):
    assert isinstance(getattr(udfs, name)(*arguments), ExcelError)
    assert said in next(text for label, text in udfs.XLREGRESS_ABOUT() if label == name)


def test_a_table_function_gives_its_reason_beside_the_error():
    assert "epsilon is -1" in reason(udfs.SVR_DUAL(K, Y, 40, -1))
