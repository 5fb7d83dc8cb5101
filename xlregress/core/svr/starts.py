"""Which starts to try for a problem, the quickest first. The next is tried only if one leads nowhere."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xlregress.core.svr.interior import banded_start, dense_start, dense_work, low_rank_start, low_rank_work
from xlregress.core.svr.kernels import Kernel, feature_count, kernel_features, kernel_matrix
from xlregress.core.svr.problem import FeatureGram, Pose, Problem, Start, StoredGram
from xlregress.core.svr.slsqp import slsqp_start
from xlregress.core.svr.small import small_starts
from xlregress.core.svr.stiff import EDGE_ROWS, edge_start, is_out_of_reach, start_if_low_rank
from xlregress.table import Floats

SLSQP_ROWS = 20
# Up to here the interior point takes less time than numba takes to load.
DENSE_ROWS = 500
MOST_DENSE_ROWS = 5000
MOST_BANDED_ROWS = 10_000
# With this many columns, reading a kernel value from memory is quicker than computing it again.
STORED_COLUMNS = 64
MOST_STORED_ROWS = 10_000
FEW_FEATURES = 50
MOST_FEATURES = 2000
MOST_FEATURE_CELLS = 40_000_000


def has_few_features(kernel: Kernel, rows: int, columns: int) -> bool:
    most = MOST_FEATURES if kernel.kind == "linear" else FEW_FEATURES
    return rows > 100 and 0 < feature_count(kernel, columns) <= min(rows / 2, most)


def starts_for_matrix(matrix: Floats, pose: Pose) -> Iterator[Start]:
    problem = pose(StoredGram(matrix))
    if len(matrix) <= SLSQP_ROWS:
        yield problem, partial(slsqp_start, problem, matrix)
    yield problem, partial(dense_start, problem, matrix)


def starts_for_rows(kernel: Kernel, x: Floats, pose: Pose, cost: float, spent: float) -> Iterator[Start]:
    if has_few_features(kernel, *x.shape):
        features = kernel_features(kernel, x)
        problem = pose(FeatureGram(features))
        if len(x) > DENSE_ROWS and _is_nearly_inside(problem, features):
            yield problem, partial(_brief_smo, problem, kernel, x, low_rank_work(*features.shape) / 4)
        yield problem, partial(low_rank_start, problem, features)
        if is_out_of_reach(problem, features.shape[1]):
            return
    elif len(x) > DENSE_ROWS:
        yield from _large_starts(kernel, x, pose, cost, spent)
        return
    elif len(x) > SLSQP_ROWS:
        yield from small_starts(kernel, x, pose)
        return
    if len(x) <= MOST_DENSE_ROWS:
        yield from starts_for_matrix(kernel_matrix(kernel, x, x), pose)


def _is_nearly_inside(problem: Problem, features: Floats) -> bool:
    """Whether least squares puts almost every row of a sample in the tube. SMO then has only a few rows to move."""
    sample = slice(None, None, max(1, len(features) // (100 + 20 * features.shape[1])))
    design, y = np.column_stack([features[sample], np.ones(len(problem.y))[sample]]), problem.y[sample]
    products = design.T @ design
    products.flat[:: len(products) + 1] = products.diagonal() * (1 + 1e-9) + 1e-100  # Columns may be redundant.
    errors = y - design @ np.linalg.solve(products, y @ design)
    return bool(np.mean(np.abs(errors) > problem.epsilon) < 0.1)


def _brief_smo(problem: Problem, kernel: Kernel, x: Floats, budget: float) -> Floats | None:
    from xlregress.core.svr.compiled.gram import EvaluatedGram
    from xlregress.core.svr.smo import Smo

    return Smo(problem, EvaluatedGram(kernel, x, problem.bounds.max()), few_will_move=True).advance(budget)


def _large_starts(kernel: Kernel, x: Floats, pose: Pose, cost: float, spent: float) -> Iterator[Start]:
    """SMO may spend as much as each alternative would cost, before that alternative is tried."""
    from xlregress.core.svr.compiled.gram import EvaluatedGram
    from xlregress.core.svr.smo import Smo

    count = len(x)
    gram = EvaluatedGram(kernel, x, cost, store=x.shape[1] >= STORED_COLUMNS and count <= MOST_STORED_ROWS)
    problem = pose(gram)
    smo = Smo(problem, gram, spent=spent)
    largest = min(1500, count // 3, MOST_FEATURE_CELLS // count)
    terms = feature_count(kernel, x.shape[1])
    for rank in sorted({int(min(rank, terms, largest)) for rank in (100, 300, 700, 1500)}):
        if gram.rank < count:  # A low rank was found, and led nowhere.
            break
        # SMO gets less time where the rank is sure to be enough.
        yield problem, partial(smo.advance, low_rank_work(count, rank) / (2 if rank == terms else 1))
        if is_out_of_reach(problem, min(2 * rank, largest)):
            return
        yield problem, partial(start_if_low_rank, problem, rank)
    if count <= MOST_BANDED_ROWS:
        yield problem, partial(smo.advance, dense_work(count) / 3)
        smo.stop(None)
        yield problem, partial(banded_start, problem)
        return
    yield problem, partial(smo.advance, low_rank_work(count, largest) + 2 * dense_work(EDGE_ROWS))
    if problem.free(smo.dual).sum() > EDGE_ROWS:
        yield problem, partial(smo.advance, 3e11 + 100.0 * count**2)
    smo.stop(None)
    yield problem, partial(edge_start, problem, largest)
