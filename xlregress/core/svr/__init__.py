"""Epsilon support vector regression. docs/methods/svr-solver.md describes the method."""

import numpy as np

from xlregress.core.svr.engines import check_practical, engine_for
from xlregress.core.svr.folds import Fold
from xlregress.core.svr.gram import EvaluatedGram
from xlregress.core.svr.kernels import Kernel, Settings, kernel_diagonal, kernel_matrix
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
    "check_practical",
    "compile_kernels",
    "intercept",
    "kernel_diagonal",
    "kernel_matrix",
    "nearest_distance",
    "predict",
    "solve",
    "solve_gram",
    "tune",
]


def compile_kernels() -> None:
    """Compiles every numba kernel into the cache, by running each on a small problem. Without numba, does no harm."""
    x, y, rows = np.eye(3), np.arange(3.0), np.arange(3)
    engine = engine_for(large=True)
    gram = EvaluatedGram(engine, Kernel("rbf", 1.0), x, 1.0)
    for values in (gram.exact, gram.rough):
        values.times(y)
        block = values.block(rows, rows)
    engine.optimise(block, y, np.zeros(3), np.ones(3), 0.1, 0.1, 1e6)
    engine.nearest_squares(x, x, 1)
