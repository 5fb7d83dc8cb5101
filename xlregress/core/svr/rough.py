"""Fits that are just good enough to rank settings: SMO alone, on one float32 kernel matrix for every C and epsilon."""

import math

import numpy as np

from xlregress.core.svr.compiled.evaluation import Array
from xlregress.core.svr.compiled.gram import EvaluatedGram, padded
from xlregress.core.svr.compiled.lanes import compiled
from xlregress.core.svr.compiled.pairs import optimise, standing, subtract_product
from xlregress.core.svr.kernels import Kernel, Settings
from xlregress.core.svr.problem import ROUNDING
from xlregress.table import Floats

# The violation that is allowed, as a share of the error that the fit is ranked by.
TOLERANCE = 0.1
# With fewer rows than this the share is smaller: their errors average out less, and their steps cost little.
FEW_ROWS = 150


class RoughFits:
    def __init__(self, kernel: Kernel, x: Floats, y: Floats, test_x: Floats, test_y: Floats) -> None:
        centre = y.mean()
        self._unit = float(np.std(y - centre)) or 1.0
        self._centre, self._y, self._test_y = centre, (y - centre) / self._unit, (test_y - centre) / self._unit
        gram = EvaluatedGram(kernel, np.vstack([x, test_x]), np.inf)
        # The variance that float32 adds to a residual, for each squared weight.
        self._error = (gram.roughness * ROUNDING * gram.diagonal[: len(y)]) ** 2
        rows, test_rows = np.arange(len(y)), np.arange(len(test_y)) + len(y)
        self._matrix = np.empty((len(y), padded(len(y))), np.float32)
        self._across = np.empty((len(y), len(test_y)), np.float32)
        gram.rough.fill(rows, rows, self._matrix)
        gram.rough.fill(rows, test_rows, self._across)

    def fit(self, settings: Settings, near: Floats, budget: float) -> tuple[Floats, Floats] | float:
        """The weights and the test predictions. Where the budget runs out or float32 is too coarse, the work lost."""
        cost, epsilon = settings.cost / self._unit, settings.epsilon / self._unit
        dual, residual, bounds = _begin(self._matrix, self._y, near / self._unit, cost)
        share = TOLERANCE * min(1.0, len(dual) / FEW_ROWS)
        tolerance = share * 0.6
        spent = 0.0
        while True:
            left, work = optimise(self._matrix, residual, dual, bounds, epsilon, tolerance, budget - spent)
            spent += work
            if not (left <= tolerance and self._error @ dual**2 <= tolerance**2):
                return min(spent, budget)
            predicted, rmse = _test(self._across, self._test_y, dual, residual, bounds, epsilon)
            wanted = max(share * rmse, 1e-5)
            if not tolerance > 1.5 * wanted:
                return dual * self._unit, predicted * self._unit + self._centre
            tolerance = wanted


# These two are compiled because small fits would otherwise spend most of their time in numpy, holding the GIL.


@compiled
def _begin(matrix: Array, y: Floats, dual: Floats, cost: float) -> tuple[Floats, Floats, Floats]:
    for row in range(len(dual)):
        if abs(dual[row]) > cost * (1 - 1e-12):
            dual[row] = math.copysign(cost, dual[row])
    residual = y.copy()
    subtract_product(matrix, dual, residual)
    return dual, residual, np.full(len(y), cost)


@compiled
def _test(
    across: Array, test_y: Floats, dual: Floats, residual: Floats, bounds: Floats, epsilon: float
) -> tuple[Floats, float]:
    """Predictions and their RMSE."""
    predicted, squares = np.full(len(test_y), -standing(residual, dual, bounds, epsilon)[3]), 0.0
    subtract_product(across, dual, predicted)
    for row in range(len(test_y)):
        predicted[row] = -predicted[row]
        squares += (predicted[row] - test_y[row]) ** 2
    return predicted, math.sqrt(squares / max(1, len(test_y)))
