"""Sequential minimal optimisation on a stored float32 kernel matrix: runs of steps, between which residuals are renewed."""

import math

import numpy as np

from xlregress import progress
from xlregress.core.svr.compiled.lanes import compiled
from xlregress.core.svr.compiled.steps import extremes, take_steps
from xlregress.core.svr.kernels import Array
from xlregress.table import Floats

WORK_BETWEEN_REPORTS = 4e8


def optimise(
    matrix: Array, residual: Floats, dual: Floats, bounds: Floats, epsilon: float, tolerance: float, budget: float
) -> tuple[float, float]:
    count, epsilon, work = len(dual), float(epsilon), 0.0
    patience = count / 2 + 100
    while True:
        progress.report(0.0)
        best, least = extremes(residual, dual, bounds, epsilon)
        if not best - least > tolerance or work >= budget:
            return best - least, work
        before = dual.copy()
        most = int(min(min(budget - work, WORK_BETWEEN_REPORTS) / count, patience)) + 100
        steps = take_steps(matrix, residual, dual, bounds, epsilon, 0.9 * tolerance, most)
        if not steps:
            return best - least, math.inf  # Stuck, after an overflow: no budget would be enough.
        work += (steps + 10.0) * (count + 200) + 0.5 * count * _subtract_product(matrix, dual - before, residual)
        patience *= 1.5


@compiled
def _subtract_product(matrix: Array, weights: Floats, result: Floats) -> int:
    """result -= weights @ matrix, in float64. Returns how many weights are not 0."""
    for row in range(len(weights)):
        weight, source = weights[row], matrix[row]
        if weight != 0:
            for column in range(len(result)):
                result[column] -= weight * source[column]
    return int(np.count_nonzero(weights))
