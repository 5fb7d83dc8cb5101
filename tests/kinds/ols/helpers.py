"""Cells for the least-squares tests, and an oracle in rational arithmetic."""

from fractions import Fraction

import numpy as np

from tests.support import column, pasted
from xlregress import udfs
from xlregress.table import ExcelError


def fit(y, x, options=None):
    """OLS_FIT's table, which must hold no error but #N/A and no number that is not finite."""
    table = udfs.OLS_FIT(column(np.asarray(y).tolist()), x.tolist() if isinstance(x, np.ndarray) else x, options)
    assert table[0][1] == "OLS", table[0]
    assert all(np.isfinite(cell) for row in table for cell in row if isinstance(cell, float))
    return table


def numbers(rows):
    return np.array([[np.nan if cell in (ExcelError.NA, "") else cell for cell in row] for row in rows], dtype=float)


def figure(model, item):
    return numbers(udfs.MODEL_INFO(model, item))[0, 0]


def block(model, item):
    """Without its header and labels."""
    return numbers(row[1:] for row in udfs.MODEL_INFO(model, item)[1:])


def terms(model):
    return [row[0] for row in udfs.MODEL_INFO(model, "coefficients")[1:]]


def notes(model):
    return " ".join(row[0] for row in udfs.MODEL_INFO(model, "notes"))


def predicted(model, x, options=None):
    """From the table as it comes back from a sheet."""
    return numbers(udfs.MODEL_PREDICT(pasted(model), np.asarray(x).tolist(), options))


def digits(found, right):
    """The fewest correct digits; where the right value is 0, of the absolute error."""
    right = np.asarray(right, dtype=float)
    return -np.log10(max(np.max(np.abs(found - right) / np.where(right == 0, 1, np.abs(right))), 1e-15))


def exact_powers(x, degree=1, intercept=True):
    rows = [[Fraction(value) ** (power + 1) for value in row for power in range(degree)] for row in x.tolist()]
    return np.array([[Fraction(1)] * intercept + row for row in rows])


class Exact:
    """The normal equations, solved without rounding."""

    def __init__(self, design, y, weights=None):
        y = np.array([Fraction(value) for value in y.tolist()])
        weights = np.array([Fraction(value) for value in ([1] * len(y) if weights is None else weights.tolist())])
        size = design.shape[1]
        work = np.hstack([design.T * weights @ design, np.eye(size, dtype=int).astype(object)])
        for at in range(size):
            pivot = work[at] / work[at, at]
            work = work - np.outer(work[:, at], pivot)
            work[at] = pivot
        self.inverse = work[:, size:]
        self.solution = self.inverse @ (design.T @ (weights * y))
        self.variance = weights @ (y - design @ self.solution) ** 2 / (len(y) - size)
        self.coefficients = self.solution.astype(float)
        self.errors = np.sqrt((self.variance * np.diag(self.inverse)).astype(float))

    def predict(self, design):
        """Fitted values and their standard errors."""
        variances = self.variance * (design @ self.inverse * design).sum(axis=1)
        return (design @ self.solution).astype(float), np.sqrt(variances.astype(float))
