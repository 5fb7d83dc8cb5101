"""Fits that are just good enough to rank settings: SMO alone, on one float32 kernel matrix for every C and epsilon."""

import math

import numpy as np

from xlregress.core.svr.engines import engine_for
from xlregress.core.svr.gram import EvaluatedGram
from xlregress.core.svr.kernels import Kernel, Settings
from xlregress.core.svr.problem import ROUNDING, level, slopes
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
        self._engine = engine_for(large=True)
        gram = EvaluatedGram(self._engine, kernel, np.vstack([x, test_x]), np.inf)
        # The variance that float32 adds to a residual, for each squared weight.
        self._error = (gram.roughness * ROUNDING * gram.diagonal[: len(y)]) ** 2
        rows, test_rows = np.arange(len(y)), np.arange(len(test_y)) + len(y)
        self._matrix = gram.rough.block(rows, rows)
        self._across = gram.rough.block(rows, test_rows)[:, : len(test_y)]

    def fit(self, settings: Settings, near: Floats, budget: float) -> tuple[Floats, Floats] | float:
        """The weights and the test predictions. Where the budget runs out or float32 is too coarse, the work lost."""
        cost, epsilon = settings.cost / self._unit, settings.epsilon / self._unit
        matrix, dual, bounds = self._matrix, near / self._unit, np.full(len(near), cost)
        dual = np.where(np.abs(dual) > cost * (1 - 1e-12), np.copysign(cost, dual), dual)
        residual = self._y - (dual.astype(np.float32) @ matrix)[: len(dual)]
        share = TOLERANCE * min(1.0, len(dual) / FEW_ROWS)
        tolerance = share * 0.6
        spent = 0.0
        while True:
            left, work = self._engine.optimise(matrix, residual, dual, bounds, epsilon, tolerance, budget - spent)
            spent += work
            if not (left <= tolerance and self._error @ dual**2 <= tolerance**2):
                return min(spent, budget)
            middle = level(dual, *slopes(dual, residual, cost, epsilon))
            predicted = (dual.astype(np.float32) @ self._across).astype(float) + middle
            rmse = float(np.linalg.norm(predicted - self._test_y)) / math.sqrt(max(1, len(predicted)))
            wanted = max(share * rmse, 1e-5)
            if not tolerance > 1.5 * wanted:
                return dual * self._unit, predicted * self._unit + self._centre
            tolerance = wanted
