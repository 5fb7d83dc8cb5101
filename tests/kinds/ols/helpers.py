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


class Staff:
    """Seeded columns, as arrays and as the cells of known_y and known_x."""

    def __init__(self, rows=120, seed=0):
        random = np.random.default_rng(seed)
        self.income, self.age = random.lognormal(3, 0.5, rows), random.uniform(20, 60, rows)
        self.school, self.firm = random.integers(8, 20, rows).astype(float), random.integers(0, 15, rows)
        self.male, self.site = random.integers(0, 2, rows), random.integers(0, 3, rows)
        self.weight, self.ones = random.uniform(0.5, 2, rows), np.ones(rows)
        self.sites = (self.site[:, None] == np.arange(3)).astype(float)
        noise = random.normal(size=15)[self.firm] + random.normal(size=rows)
        self.y = 20 + np.log(self.income) - (self.age - 45) ** 2 / 100 + self.school * self.male / 5 + self.site + noise
        self.known_y = [["wage"], *column(self.y.tolist())]
        texts = (
            np.array(["F", "M"])[self.male],
            np.array(["E", "N", "S"])[self.site],
            np.char.add("f", self.firm.astype(str)),
        )
        columns = (each.tolist() for each in (self.income, self.age, self.school, *texts, self.weight))
        self.known_x = [["income", "age", "school", "sex", "site", "firm", "w"], *map(list, zip(*columns, strict=True))]

    def fit(self, options):
        return udfs.OLS_FIT(self.known_y, self.known_x, options)
