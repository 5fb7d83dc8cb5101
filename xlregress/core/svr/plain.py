"""The hot loops in numpy: for small work, and wherever numba cannot load."""

import math

import numpy as np

from xlregress import progress
from xlregress.core.svr.kernels import Array, Form, kernel_values, squared_distances
from xlregress.core.svr.problem import slopes
from xlregress.core.threads import share
from xlregress.table import Floats, Indices

CELLS_AT_ONCE = 2**18


def _parts(rows: int, cells_in_each: int) -> list[slice]:
    step = max(1, CELLS_AT_ONCE // max(1, cells_in_each))
    return [slice(start, start + step) for start in range(0, rows, step)]


class Values:
    """The kernel of sources with targets, in their precision. `cost` is what a value takes, in the unit of `smo`."""

    def __init__(self, form: Form, sources: Array, targets: Array) -> None:
        self._form, self._sources, self._targets = form, sources, targets
        self.cost = 4 + sources.shape[1] * (0.5 if form[1] else 0.02)

    def times(self, weights: Floats) -> Floats:
        """For each target, the weighted sum over the sources."""
        used = weights != 0
        sources, weights = self._sources[used], weights[used].astype(self._sources.dtype)

        def sums(part: slice) -> Floats:
            # Not by BLAS, which would round equal rows differently.
            return np.einsum("ij,j->i", kernel_values(self._form, self._targets[part], sources), weights)

        return np.concatenate(share(_parts(len(self._targets), len(sources)), sums))

    def block(self, rows: Indices, columns: Indices, space: Array | None = None) -> Array:
        """A row for each of some sources, and a column for each of some targets. It may take the space given."""
        targets = self._targets[columns]
        block: Array = np.ndarray((len(rows), len(columns)), targets.dtype, space)

        def fill(part: slice) -> None:
            block[part] = kernel_values(self._form, self._sources[rows[part]], targets)

        share(_parts(len(rows), len(columns)), fill)
        return block


def optimise(
    matrix: Array, residual: Floats, dual: Floats, bounds: Floats, epsilon: float, tolerance: float, budget: float
) -> tuple[float, float]:
    """SMO's steps, which improve `dual` and `residual` in place, up to the tolerance or just past the budget.

    Returns the violation that is left, and the work done.
    """
    halves = matrix.diagonal() * np.float32(0.5000005) + np.float32(1e-12)
    to_gain, to_loss = slopes(dual, np.zeros(len(dual)), bounds, epsilon)
    work = 0.0
    with np.errstate(all="ignore"):
        while True:
            progress.report(0.0)
            gain = residual + to_gain
            up = gain.argmax()
            slope = np.maximum(gain[up] - residual - to_loss, 0)
            left = slope.max()
            if left <= tolerance or work >= budget:
                return left, work
            if not math.isfinite(left):
                return left, math.inf  # After an overflow, no budget would be enough.
            curvature = np.maximum(halves + halves[up] - matrix[up], halves[up] * 1e-6)
            down = (slope * slope / curvature).argmax()
            # A weight keeps its side of zero.
            high, low = (bounds[up] if dual[up] >= 0 else 0.0), (-bounds[down] if dual[down] <= 0 else 0.0)
            length = min(0.625 * slope[down] / curvature[down], high - dual[up], dual[down] - low)
            dual[up] = high if length == high - dual[up] else dual[up] + length
            dual[down] = low if length == dual[down] - low else dual[down] - length
            residual -= length * (matrix[up] - matrix[down])
            for row in (up, down):
                weight, bound = dual[row], bounds[row]
                to_gain[row] = -math.inf if weight >= bound else -epsilon if weight >= 0 else epsilon
                to_loss[row] = math.inf if weight <= -bound else epsilon if weight <= 0 else -epsilon
            work += 25_000 + 8 * len(dual)


def nearest_squares(train: Floats, x: Floats, count: int) -> Floats:
    """The squared distances from each row of x to its nearest training rows."""

    def nearest(part: slice) -> Floats:
        return np.sort(np.partition(squared_distances(x[part], train), count - 1)[:, :count])

    return np.concatenate(share(_parts(len(x), len(train)), nearest))
