"""Epsilon support vector regression. docs/svr-solver.md describes the method."""

import numpy as np

from xlregress.core.compiler import numba_failure
from xlregress.core.svr.folds import Fold
from xlregress.core.svr.kernels import Kernel, Settings, kernel_matrix
from xlregress.core.svr.neighbours import nearest_distance
from xlregress.core.svr.prediction import predict
from xlregress.core.svr.problem import intercept
from xlregress.core.svr.search import Tuned, tune
from xlregress.core.svr.solver import Solution, solve, solve_gram

__all__ = [
    "Fold",
    "Kernel",
    "Settings",
    "Solution",
    "Tuned",
    "compile_kernels",
    "intercept",
    "kernel_matrix",
    "nearest_distance",
    "predict",
    "solve",
    "solve_gram",
    "tune",
]


def compile_kernels() -> None:
    """Compiles every numba kernel into the cache, by running each on a small problem."""
    if numba_failure():
        return
    from xlregress.core.svr.compiled.gram import EvaluatedGram
    from xlregress.core.svr.compiled.nearest import nearest_squares
    from xlregress.core.svr.compiled.pairs import standing
    from xlregress.core.svr.rough import RoughFits

    x, y, kernel = np.eye(3), np.arange(3.0), Kernel("rbf", 1.0)
    rows = np.arange(3)
    for store in (False, True):
        gram = EvaluatedGram(kernel, x, 1.0, store)
        gram.block(rows, rows)
        gram.times(y)
        gram.rough.fill(rows, rows, np.empty((3, 3), np.float32))
        gram.rough.times(y)
    RoughFits(kernel, x, y, x, y).fit(Settings(kernel, 1.0, 0.1), np.zeros(3), 1e6)
    standing(y, y, y, 0.1)
    nearest_squares(x, x, 1)
