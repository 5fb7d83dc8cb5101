"""Which starts to try for a problem, the quickest first. The next is tried only if one leads nowhere."""

from collections.abc import Iterator
from functools import partial

from xlregress.core.svr.engines import SMALL_ROWS, check_practical, engine_for
from xlregress.core.svr.gram import EvaluatedGram
from xlregress.core.svr.interior import dense_start, dense_work, low_rank_start, low_rank_work
from xlregress.core.svr.kernels import Kernel, feature_count, kernel_matrix
from xlregress.core.svr.problem import FeatureGram, Pose, Start, StoredGram
from xlregress.core.svr.slsqp import slsqp_start
from xlregress.core.svr.smo import Smo
from xlregress.core.svr.stiff import EDGE_ROWS, edge_start, is_out_of_reach, start_if_low_rank
from xlregress.table import Floats

SLSQP_ROWS = 20
MOST_DENSE_ROWS = 10_000
MOST_FEATURES = 2000
MOST_FEATURE_CELLS = 40_000_000


def has_few_features(kernel: Kernel, rows: int, columns: int) -> bool:
    return kernel.kind == "linear" and rows > 100 and 0 < columns <= min(rows / 2, MOST_FEATURES)


def starts_for_matrix(matrix: Floats, pose: Pose) -> Iterator[Start]:
    problem = pose(StoredGram(matrix))
    if len(matrix) <= SLSQP_ROWS:
        yield problem, partial(slsqp_start, problem, matrix)
    yield problem, partial(dense_start, problem)


def starts_for_rows(kernel: Kernel, x: Floats, pose: Pose, cost: float, spent: float) -> Iterator[Start]:
    if has_few_features(kernel, *x.shape):
        problem = pose(FeatureGram(x))
        yield problem, partial(low_rank_start, problem, x)
        if len(x) <= MOST_DENSE_ROWS / 2 and not is_out_of_reach(problem, x.shape[1]):
            yield problem, partial(dense_start, problem)
    elif len(x) > SMALL_ROWS:
        yield from _large_starts(kernel, x, pose, cost, spent)
    else:
        problem = pose(StoredGram(kernel_matrix(kernel, x, x)))
        yield problem, partial(dense_start, problem)


def _large_starts(kernel: Kernel, x: Floats, pose: Pose, cost: float, spent: float) -> Iterator[Start]:
    """SMO may spend as much as each alternative would cost, before that alternative is tried."""
    count = len(x)
    check_practical(count)
    gram = EvaluatedGram(engine_for(large=True), kernel, x, cost)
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
    if count <= MOST_DENSE_ROWS:
        yield problem, partial(smo.advance, dense_work(count) / 3)
        smo.stop(None)
        yield problem, partial(dense_start, problem)
        return
    yield problem, partial(smo.advance, low_rank_work(count, largest) + 2 * dense_work(EDGE_ROWS))
    if problem.free(smo.dual).sum() > EDGE_ROWS:
        yield problem, partial(smo.advance, 3e11 + 100.0 * count**2)
    smo.stop(None)
    yield problem, partial(edge_start, problem, largest)
