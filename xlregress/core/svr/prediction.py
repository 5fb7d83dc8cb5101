"""Predictions from support vectors. A row's prediction is the same to the last bit, whichever rows come with it."""

import numpy as np

from xlregress.core.svr.kernels import SUM_BLOCK, Kernel
from xlregress.core.svr.repeatable import is_small, parts, values_in_numpy
from xlregress.core.threads import share, turns
from xlregress.table import Floats


def predict(kernel: Kernel, support_vectors: Floats, weights: Floats, intercept: float, x: Floats) -> Floats:
    """A polynomial that overflows gives a value that is not finite."""
    # numba would compile afresh for an array that is read-only or laid out differently.
    support_vectors, weights = (np.require(array, float, ["C", "W"]) for array in (support_vectors, weights))
    result = np.zeros(len(x))
    work = len(x) * len(weights) * (x.shape[1] + 10)
    with np.errstate(over="ignore", invalid="ignore"):
        if kernel.kind == "linear":
            slopes = np.einsum("i,ij->j", weights, support_vectors)
            for rows in parts(len(x), x.shape[1]):
                result[rows] = np.multiply(x[rows], slopes, order="C").sum(axis=1)
        elif work:
            (_sums_in_numpy if is_small(work) else _sums_in_numba)(kernel, support_vectors, weights, x, result)
    return result + intercept


def _sums_in_numba(kernel: Kernel, sources: Floats, weights: Floats, x: Floats, result: Floats) -> None:
    from xlregress.core.svr.compiled.evaluation import kernel_sums, panels_of

    def fill(rows: slice) -> None:
        part = np.asarray(x[rows], float)
        result[rows] = kernel_sums((*kernel.form, False), panels_of(part), sources, weights)[: len(part)]

    share(turns(len(x), len(x) * max(len(weights), 500) * (x.shape[1] + 10)), fill)


def _sums_in_numpy(kernel: Kernel, sources: Floats, weights: Floats, x: Floats, result: Floats) -> None:
    block = min(SUM_BLOCK, len(weights) + 1)
    columns = np.zeros((x.shape[1], -(-len(weights) // block) * block))
    columns[:, : len(weights)] = sources.T
    for rows in parts(len(x), columns.size):
        values = values_in_numpy(kernel, x[rows], columns)
        values[:, : len(weights)] *= weights
        values[:, len(weights) :] = 0.0
        result[rows] = values.reshape(len(values), -1, block).cumsum(axis=2)[:, :, -1].cumsum(axis=1)[:, -1]
