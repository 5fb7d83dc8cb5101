"""Predictions from support vectors."""

import numpy as np

from xlregress import progress
from xlregress.core.svr.engines import FEW_ROWS, engine_between
from xlregress.core.svr.gram import EvaluatedGram
from xlregress.core.svr.kernels import Kernel, kernel_matrix
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats

CELLS_AT_ONCE = 2**20


def predict(kernel: Kernel, support_vectors: Floats, weights: Floats, intercept: float, x: Floats) -> Floats:
    """A polynomial that overflows gives a value that is not finite."""
    x, support_vectors = np.asarray(x, float), np.asarray(support_vectors, float)
    with np.errstate(over="ignore", invalid="ignore"):
        if kernel.kind == "linear":
            slopes = np.einsum("i,ij->j", weights, support_vectors)
            return np.einsum("ij,j->i", np.ascontiguousarray(x), slopes) + intercept
        if len(x) <= FEW_ROWS or not len(weights):
            return (kernel_matrix(kernel, x, support_vectors) * weights).sum(axis=1) + intercept
        engine = engine_between(len(weights), len(x))
        gram = EvaluatedGram(engine, kernel, support_vectors, np.abs(weights).max())
        parts = np.array_split(x, min(len(x), 1 + x.size // CELLS_AT_ONCE))
        with single_blas_thread():
            return np.concatenate(progress.each(parts, lambda part: gram.exact_with(part).times(weights))) + intercept
