"""Sandwich covariances, found on the orthonormal columns Q = Z W, where the bread is the identity."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from xlregress.core.ols.factor import householder
from xlregress.core.ols.solver import Fit
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

# A row whose leverage is this near 1 is fitted exactly whatever its y, so its residual says nothing.
FULL_LEVERAGE = 1 - 1e-10


class Sandwich(NamedTuple):
    root: Floats  # Triangular, in scaled units. The covariance of Q'y is root' root.
    standard_errors: Floats
    full_rows: int  # Those of leverage 1.


def hac_lags(rows: int) -> int:
    """Newey and West's rule."""
    return int(4 * (rows / 100) ** (2 / 9))


def sandwich(fit: Fit, kind: str, clusters: Indices | None = None) -> Sandwich:
    """HC1, HC3, HAC, or by `clusters`, which number two or more from 0. The fit must have residuals.

    For HAC, `clusters` are the rows' periods, in place of their order. Those of one period are summed (Driscoll-Kraay).
    HC3 is 0 / 0 for a row of leverage 1, which is given the pooled variance.
    """
    rows, factor = len(fit.scaled_y), fit.scaled_factor
    full = np.zeros(rows, bool)

    def scores() -> Iterator[Floats]:
        for part, block in fit.design.blocks():
            q, residuals = block @ fit.inverse, fit.scaled_residuals[part]
            leverages = np.einsum("ij,ij->i", q, q)
            full[part] = leverages > FULL_LEVERAGE
            if kind == "HC3":
                residuals = np.divide(residuals, 1 - leverages, np.full(len(q), fit.scaled_sd), where=~full[part])
            yield q * residuals[:, None]

    with single_blas_thread():
        if clusters is not None and kind == "HAC":
            root = householder(_windows(_cluster_sums(fit, clusters), hac_lags(clusters.max() + 1), fit.rank), fit.rank)
        elif clusters is not None:
            count = clusters.max() + 1
            root = householder(_cluster_sums(fit, clusters), fit.rank)
            root *= np.sqrt(count / (count - 1) * (rows - 1) / fit.degrees_of_freedom)
        else:
            root = householder(_windows(scores(), hac_lags(rows), fit.rank) if kind == "HAC" else scores(), fit.rank)
    if kind == "HC1":
        root *= np.sqrt(rows / fit.degrees_of_freedom)
    errors, sizes = np.linalg.norm(factor @ root.T, axis=1), np.linalg.norm(factor, axis=1)
    # Where every row that bears on a coefficient has no residual, only rounding is left.
    errors[errors < 1e-13 * fit.scaled_sd * sizes] = 0.0
    return Sandwich(root, fit.in_units(errors), int(full.sum()))


def _cluster_sums(fit: Fit, clusters: Indices) -> Iterator[Floats]:
    """The rows are visited cluster by cluster, so only the last sum of a block can be unfinished."""
    last, unfinished = 0, np.zeros((1, fit.rank))
    for rows, block in fit.design.blocks_in(np.argsort(clusters, kind="stable")):
        own = np.append(last, clusters[rows])
        scores = np.concatenate([unfinished, block * fit.scaled_residuals[rows, None]])
        sums = np.add.reduceat(scores, np.flatnonzero(np.diff(own, prepend=-1)))
        last, unfinished = own[-1], sums[-1:]
        if len(sums) > 1:
            yield sums[:-1] @ fit.inverse
    yield unfinished @ fit.inverse


def _windows(scores: Iterator[Floats], lags: int, width: int) -> Iterator[Floats]:
    """Sums over every window of lags + 1 rows. Rows k apart share lags + 1 - k windows: Bartlett's weights."""
    recent = np.zeros((lags, width))
    for block in chain(scores, [recent] * bool(lags)):
        joined = np.concatenate([recent, block])
        yield sum(joined[lag : lag + len(block)] for lag in range(lags + 1)) / np.sqrt(lags + 1)
        recent = joined[len(block) :]
