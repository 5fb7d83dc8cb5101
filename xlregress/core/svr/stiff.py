"""For large problems on which SMO crawls: a large C, with a kernel matrix that is nearly singular."""

import numpy as np
import scipy

from xlregress import progress
from xlregress.core.svr.finish import LOOSEST_FLOOR, finish
from xlregress.core.svr.interior import dense_start, low_rank_start
from xlregress.core.svr.problem import ROUNDING, FeatureGram, Problem, StoredGram, level
from xlregress.table import Floats

EDGE_ROWS = 4000
# What features may leave of K's diagonal on average, times C. The violation that this causes is some tens of times as large.
NEAR = 3e-4


def is_out_of_reach(problem: Problem, rank: int) -> bool:
    """Whether the optimum's weights are provably so large that rounding them breaks the tolerance.

    No weights gain more than y'β, so any that gain much set a least size for the optimum's. What a fit of low rank
    leaves of y is such a direction: K barely resists it.
    """
    most_noise = LOOSEST_FLOOR / 4
    if problem.noise(problem.bounds) <= most_noise:
        return False
    with progress.stage(0.0, 0.0):
        features, _ = _partial_cholesky(problem, rank)
    basis = np.vstack([np.ones(len(features)), features.T]).T
    for start in range(0, basis.shape[1], 64):  # One QR factorisation of it all could not be stopped for seconds.
        progress.report(0.0)
        block, known = basis[:, start : start + 64], basis[:, :start]
        for _ in range(2):
            block[:] = scipy.linalg.qr(block - known @ (known.T @ block), mode="economic")[0]
    weights = problem.y - basis @ (problem.y @ basis)
    size = np.abs(weights)
    slope = weights @ problem.y - problem.epsilon * size.sum()
    if not slope > 0:
        return False
    full = np.min(problem.bounds / np.maximum(size, 1e-100))
    # The second term is more than rounding can have taken from the first.
    curvature = weights @ problem.gram.times(full * weights) / full + problem.noise(weights) * size.sum()
    length = min(full, slope / abs(curvature))
    gained = length * (slope - length * curvature / 2)
    return bool(ROUNDING * gained > most_noise * np.linalg.norm(problem.y / np.maximum(problem.reach, 1e-100)))


def start_if_low_rank(problem: Problem, rank: int) -> Floats | None:
    with progress.stage(0.0, 0.0):
        features, is_near = _partial_cholesky(problem, rank)
    if not is_near:
        return None
    problem.gram.rank = features.shape[1]
    return low_rank_start(_with_features(problem, features), features)


def edge_start(problem: Problem, rank: int) -> Floats | None:
    """A fit of low rank shows which rows lie near the edge of the tube. Those are then solved for exactly, in turns."""
    with progress.stage(0.0, 0.2):
        features, _ = _partial_cholesky(problem, rank)
        rough = _with_features(problem, features)
        dual = low_rank_start(rough, features)
    gain, loss = problem.slopes(dual, rough.residual(dual))
    del features, rough
    for done in range(12):
        middle, free = level(dual, gain, loss), problem.free(dual)
        urge = np.where(free, np.inf, np.maximum(gain - middle, middle - loss))
        if done and np.count_nonzero(urge[~free] > 1e-9) < 50:
            return dual
        rows = np.argsort(-urge, kind="stable")[:EDGE_ROWS]
        with progress.stage(1 - 0.8 ** (done + 1), 1 - 0.8 ** (done + 2)):
            dual[rows] = 0.0
            matrix = problem.gram.block(rows, rows)
            y, bounds = problem.residual(dual)[rows], problem.bounds[rows]
            part = Problem(StoredGram(matrix), y - np.median(y), bounds, problem.epsilon, -dual.sum())
            weights = finish(part, dense_start(part))
            if weights is None:
                break
            dual[rows] = weights
            gain, loss = problem.slopes(dual, problem.residual(dual))
    return None


def _with_features(problem: Problem, features: Floats) -> Problem:
    return Problem(FeatureGram(features), problem.y, problem.bounds, problem.epsilon)


def _partial_cholesky(problem: Problem, rank: int) -> tuple[Floats, bool]:
    """Features Φ with ΦΦ' near K, from the rows that are worst explained, and whether the finish can make up the rest."""
    count = len(problem.y)
    everything = np.arange(count)
    left = problem.gram.diagonal.copy()
    rounding = 3e-14 * left.max()
    features = np.empty((rank, count))
    found = 0
    while found < rank and left.max() > rounding:
        progress.report(0.0)
        # The very worst rows are often neighbours, so the candidates are spread over the worse ones.
        worse = np.flatnonzero(left > max(rounding, 1e-3 * left.max()))
        candidates = np.union1d(worse[:: 1 + len(worse) // 128], [left.argmax()])
        known = features[:found, candidates]
        block = problem.gram.block(candidates, candidates) - known.T @ known
        lower, order, taken, _ = scipy.linalg.lapack.dpstrf(block, tol=max(rounding, 1e-3 * left.max()), lower=True)
        taken = min(taken, rank - found)
        if taken and lower[0, 0] > 0:
            pivots = candidates[order[:taken] - 1]
            rest = problem.gram.block(pivots, everything) - features[:found, pivots].T @ features[:found]
            new = scipy.linalg.blas.dtrsm(1.0, lower[:taken, :taken], rest.T, side=1, lower=True, trans_a=True).T
            features[found : found + taken] = new
            left -= np.einsum("ij,ij->j", new, new)
            found += taken
        else:
            left[candidates] = 0.0
    is_near = left.max() <= rounding or left @ problem.bounds / count < NEAR
    return features[:found].T if found else np.zeros((count, 1)), bool(is_near)
