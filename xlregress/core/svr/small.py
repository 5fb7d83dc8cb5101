"""The starts for up to some hundreds of rows: the interior point until numba is loaded, and SMO from then on.

The result must not depend on which of them ran. So a start only says which rows are free and which are on a bound,
and the weights are solved for from that alone. Where that leaves a doubt, the interior point always decides.
"""

from collections.abc import Callable, Iterator

import numpy as np
import scipy

from xlregress.core.svr.finish import TOLERANCE, finish
from xlregress.core.svr.interior import dense_start, dense_work
from xlregress.core.svr.kernels import Kernel
from xlregress.core.svr.problem import Pose, Problem, Start, StoredGram, level
from xlregress.core.svr.repeatable import is_small, repeatable_matrix
from xlregress.table import Floats

# A row that is this far from changing its place has the same place in every solution within the tolerance.
MARGIN = 25 * TOLERANCE
SMO_TOLERANCE = 1e-4


def small_starts(kernel: Kernel, x: Floats, pose: Pose) -> Iterator[Start]:
    in_numpy = is_small(6e5 + len(x) ** 2 * (x.shape[1] + 25))
    gram = StoredGram(repeatable_matrix(kernel, x, in_numpy))

    # A problem remembers its last residual, so the finish gets one that no start has touched.
    def start(begin: Callable[[Problem, Floats], Floats | None]) -> Start:
        return pose(gram), lambda: begin(pose(gram), gram.matrix)

    if not in_numpy:
        yield start(_by_smo)
    yield start(_by_interior_point)


def _by_smo(problem: Problem, matrix: Floats) -> Floats | None:
    from xlregress.core.svr.compiled.gram import padded
    from xlregress.core.svr.compiled.pairs import optimise

    count = len(matrix)
    rough, dual = np.zeros((count, padded(count)), np.float32), np.zeros(count)
    with np.errstate(over="ignore"):
        # A constant changes nothing, as the weights sum to zero. It keeps float32 clear of slow subnormal numbers.
        np.add(matrix, 1e-15, out=rough[:, :count])
    budget = dense_work(count) / 6
    left, _ = optimise(rough, problem.y.copy(), dual, problem.bounds, problem.epsilon, SMO_TOLERANCE, budget)
    return _settled(problem, matrix, dual) if left < 100 * SMO_TOLERANCE else None


def _by_interior_point(problem: Problem, matrix: Floats) -> Floats:
    near = dense_start(problem, matrix)
    settled = _settled(problem, matrix, near)
    return near if settled is None else settled


def _settled(problem: Problem, matrix: Floats, near: Floats) -> Floats | None:
    dual = _from_places(problem, matrix, near)
    if dual is None and (finished := finish(problem, near)) is not None:
        return _from_places(problem, matrix, finished)
    return dual


def _from_places(problem: Problem, matrix: Floats, near: Floats) -> Floats | None:
    """The weights that put the free rows of `near` on the edge of the tube, if they are clearly the only optimum."""
    is_free = problem.free(near)
    free, dual = np.flatnonzero(is_free), np.where(is_free, 0.0, near) + 0.0
    if len(free):
        side, rows = np.sign(near[free]), matrix[free]
        pull = problem.y[free] - rows @ dual - problem.epsilon * side
        # The constant moves only the intercept, and lets one more row be free than K has rank.
        block = rows.take(free, axis=1) + problem.gram.diagonal[free].mean()
        lower, steps, failed = scipy.linalg.lapack.dposv(block.T, np.array([pull, np.ones(len(free))]).T, lower=True)
        if failed:
            return None
        to_edge, of_ones = steps.T
        dual[free] = to_edge - of_ones * ((to_edge.sum() + dual.sum()) / of_ones.sum())
        size = side * dual[free]
        if not np.minimum(size, problem.bounds[free] - size).min() * lower.diagonal().min() ** 2 > MARGIN:
            return None
    gain, loss = problem.slopes(dual, problem.y - matrix @ dual)
    middle = level(dual, gain, loss)
    return dual if (np.minimum(middle - gain, loss - middle) > MARGIN)[~is_free].all() else None
