"""The start for large problems: SMO in float32 on a working set of the free rows and some violators.

Each round optimises the working set alone, then brings every residual up to date from kernel values that are
computed on the way and not kept. Work is counted in SMO's own unit, one kernel value passed over (about 0.5 ns), and
never in time, so that the result does not depend on the machine or its load.
"""

import math

import numpy as np

from xlregress import progress
from xlregress.core.svr import finish
from xlregress.core.svr.gram import NEGLIGIBLE, EvaluatedGram
from xlregress.core.svr.kernels import Array
from xlregress.core.svr.problem import Problem, level
from xlregress.table import Floats, Mask

# The float32 matrix takes 1 GB for the largest working set, and 1.6 GB for the largest whole problem.
MOST_ROWS = 16_000
MOST_WHOLE_ROWS = 20_000
# With so few rows, or values so dear, computing each kernel value once is quicker than working sets.
FEW_ROWS = 2500
DEAR_VALUE = 3
ENTERING = 600
ENTERING_SHARE = 0.08
# Each round cuts the violation by this factor, or by its square once all the rows have settled on their bounds.
REDUCTION = 0.2
GROWTH = 1.5  # A round is expected to cost this many times the one before.
# From a larger violation, more rows change places in the finish than can be foreseen.
FAR = 0.3


class Smo:
    def __init__(self, problem: Problem, gram: EvaluatedGram, spent: float = 0.0) -> None:
        """`spent` is work that counts against its budgets from the start."""
        self._problem, self._gram = problem, gram
        count = len(problem.y)
        self.dual, self._residual = np.zeros(count), problem.y.copy()
        self._entering = max(ENTERING, ENTERING_SHARE * count)
        self._whole = count <= (MOST_WHOLE_ROWS if gram.rough.cost >= DEAR_VALUE else FEW_ROWS)
        self._covered = np.zeros(count, bool)
        self._matrix: Array
        # Every round takes the same memory, which is touched only as far as it is used. 64 is room for padding.
        self._space = np.empty(((count if self._whole else min(count, MOST_ROWS)) + 64) ** 2, np.float32)
        # What float32 has left uncertain in the residuals.
        self._error = 0.0
        self._pair_work, self._share = spent, 0.0
        self._rounds_left = 300 + count // 20

    def advance(self, budget: float) -> Floats | None:
        """Weights for the finish, or None if SMO's steps so far have used up the budget, or get nowhere."""
        problem = self._problem
        work = 0.0
        previous = refreshed = math.inf
        was_free = problem.free(self.dual)
        while self._rounds_left and self._pair_work < budget:
            self._rounds_left -= 1
            with progress.stage(self._share, self._share):
                gain, loss = problem.slopes(self.dual, self._residual)
                if (violation := gain.max() - loss.min()) < self._trusted():
                    self._residual, self._error = problem.residual(self.dual).copy(), 0.0
                    gain, loss = problem.slopes(self.dual, self._residual)
                    if (violation := gain.max() - loss.min()) > refreshed / 2:
                        return self.stop(None)  # float32 is too coarse for weights this large.
                    refreshed = violation
                free, middle = problem.free(self.dual), level(self.dual, gain, loss)
                outside = np.count_nonzero(((gain > middle) | (loss < middle)) & ~free)
                changes = float(outside + np.count_nonzero(free != was_free) * min(1, violation / previous))
                if violation <= 0.7 * finish.TOLERANCE or _finish_is_cheaper(free, changes, work, violation, previous):
                    if self._error < NEGLIGIBLE:
                        problem.remember(self.dual, self._residual)
                    return self.stop(self.dual)
                rise, fall = gain - middle, middle - loss
                self._cover(np.ones(len(free), bool) if self._whole else _wanted(free, rise, fall, self._entering))
                reduction = REDUCTION**2 if self._whole and changes <= 2 else REDUCTION
                goal = max(reduction * violation, min(self._trusted(), violation) / 2, finish.TOLERANCE / 2)
                work = GROWTH * self._round(goal, budget - self._pair_work)
                was_free, previous = free, violation
                self._share = max(self._share, min(1.0, 1 / (1 + 2 * violation**0.5)))
        return None

    def _trusted(self) -> float:
        """The violation below which the residuals are computed afresh in float64.

        Where their error is slight, waiting longer leaves a correction so small that float32 is enough for it.
        """
        return self._error * (0.05 if self._error < 1e-4 else 1)

    def stop(self, result: Floats | None) -> Floats | None:
        """Ends SMO for good, and frees its memory."""
        self._rounds_left = 0
        self._space = self._matrix = np.empty(0, np.float32)
        return result

    def _cover(self, wanted: Mask) -> None:
        if (wanted > self._covered).any():
            self._covered, rows = wanted, np.flatnonzero(wanted)
            self._matrix = self._gram.rough.block(rows, rows, self._space)

    def _round(self, goal: float, budget: float) -> float:
        """Optimises the covered rows, and returns the work done."""
        problem, rows, count = self._problem, np.flatnonzero(self._covered), len(self.dual)
        weights, residual = self.dual[rows], self._residual[rows]
        bounds = problem.bounds[rows]
        _, work = self._gram.engine.optimise(self._matrix, residual, weights, bounds, problem.epsilon, goal, budget)
        self._pair_work += work
        change = np.zeros(count)
        change[rows] = weights - self.dual[rows]
        self.dual[rows] = weights
        self._error = math.hypot(self._error, self._gram.roughness * problem.noise(change))
        if len(rows) == count:
            self._residual = residual
        else:
            self._residual -= self._gram.rough.times(change)
            work += self._gram.rough.cost * (len(rows) + count) * np.count_nonzero(change[rows])
        return work + 3e5 + 50 * count


def _finish_is_cheaper(free: Mask, changes: float, work: float, violation: float, previous: float) -> bool:
    """Whether to hand over now, given a round's work and the rows expected still to meet or leave a bound.

    Where most rows are free and K is well conditioned, SMO reaches the tolerance before a factorisation would.
    """
    rows = int(np.count_nonzero(free))
    if not work or violation > FAR or rows > finish.MOST_ROWS or changes > 20 + rows / 2:
        return False
    pinning = changes * finish.pin_work(rows)
    rounds_left = math.log(violation / finish.TOLERANCE) / math.log(max(previous / violation, 3))
    return pinning < work and finish.factor_work(rows) + pinning < work * rounds_left


def _wanted(free: Mask, rise: Floats, fall: Floats, entering: float) -> Mask:
    """The free rows, unless they are too many, and some of those that gain by rising or by falling.

    The worst violators tend to be neighbours, which a few steps satisfy all at once. So most are spread over the rest.
    """
    wanted, count = free.copy(), int(np.count_nonzero(free))
    each = min(int(max(entering, count / 2)), MOST_ROWS - count) // 2
    if count > MOST_ROWS - ENTERING:
        wanted[:], each = False, MOST_ROWS // 2
    for urge in (rise, fall):
        rows = np.flatnonzero((urge >= 0) & ~wanted)
        if len(rows) > each:
            merit, spread = urge[rows], each * 3 // 4
            merit[np.arange(spread) * len(rows) // spread] = np.inf
            rows = rows[np.argpartition(merit, -each)[-each:]]
        wanted[rows] = True
    return wanted
