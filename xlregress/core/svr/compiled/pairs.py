"""Sequential minimal optimisation on a stored float32 kernel matrix: rounds of steps on the rows that can move."""

import math

import numpy as np

from xlregress import progress
from xlregress.core.svr.compiled.lanes import WIDTH, compiled
from xlregress.core.svr.compiled.steps import extremes, offsets, take_steps
from xlregress.core.svr.kernels import Array
from xlregress.table import Floats, Indices

MOST_GATHERED = 5000
WORK_BETWEEN_REPORTS = 4e8


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def optimise(
    matrix: Array, residual: Floats, dual: Floats, bounds: Floats, epsilon: float, tolerance: float, budget: float
) -> tuple[float, float]:
    left, work = math.inf, 0.0
    while left > tolerance and work < budget:
        progress.report(0.0)
        allowed = float(min(budget - work, max(WORK_BETWEEN_REPORTS, 4 * matrix.size)))
        left, done = _optimise(matrix, residual, dual, bounds, float(epsilon), float(tolerance), allowed)
        work += done
    return left, work


@compiled
def _gather(matrix: Array, rows: Indices, block: Array) -> None:
    """Copies a block out of a matrix, and fills its padding with zeros."""
    for at, row in enumerate(rows):
        source, target = matrix[row], block[at]
        for column in range(len(rows)):
            target[column] = source[np.uintp(rows[column])]
        for column in range(len(rows), len(target)):
            target[column] = 0.0


@compiled
def _subtract_product(matrix: Array, weights: Floats, result: Floats) -> None:
    """result -= weights @ matrix."""
    for row in range(len(weights)):
        weight, source = weights[row], matrix[row]
        if weight != 0:
            for column in range(len(result)):
                result[column] -= weight * source[column]


@compiled
def _optimise(
    matrix: Array, residual: Floats, dual: Floats, bounds: Floats, epsilon: float, tolerance: float, budget: float
) -> tuple[float, float]:
    """Rows that can be in no violating pair sit out each round."""
    count = len(dual)
    work = 0.0
    patience = count // 2 + 100
    rows = np.empty(count, np.intp)
    while True:
        best, least = extremes(residual, dual, bounds, epsilon)
        if not best - least > tolerance or work > budget:
            return best - least, work
        active = 0
        for row in range(count):
            gain, loss = offsets(dual[row], bounds[row], epsilon)
            if residual[row] + gain > least or residual[row] + loss < best:
                rows[active] = row
                active += 1
        change = np.zeros(count)
        goal = max(0.9 * tolerance, 0.15 * (best - least))
        if active < min(0.6 * count, MOST_GATHERED) and work > 0:
            chosen = rows[:active]
            weights = dual[chosen]
            most = int(min(budget / active, 20 * active)) + 100
            block = np.empty((active, -(-active // WIDTH) * WIDTH), np.float32)
            _gather(matrix, chosen, block)
            steps = take_steps(block, residual[chosen], weights, bounds[chosen], epsilon, goal, most)
            for at in range(active):
                change[rows[at]] = weights[at] - dual[rows[at]]
                dual[rows[at]] = weights[at]
            work += (steps + 2.0 * active) * (active + 200)
        else:
            before = dual.copy()
            most = int(min(budget / count, patience)) + 100
            steps = take_steps(matrix, residual, dual, bounds, epsilon, 0.9 * tolerance, most)
            for row in range(count):
                change[row] = dual[row] - before[row]
            work += (steps + 10.0) * (count + 200)
            patience = min(patience + patience // 2, 10**9)
        if not steps:
            return best - least, math.inf  # Stuck, after an overflow: no budget would be enough.
        _subtract_product(matrix, change, residual)
        work += 0.5 * count * np.count_nonzero(change)
