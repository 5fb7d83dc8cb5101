"""A fit from end to end: put the problem in standard units, take the start that suits its size, and finish exactly."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from xlregress import progress
from xlregress.core.svr.finish import finish
from xlregress.core.svr.kernels import Settings, kernel_diagonal
from xlregress.core.svr.problem import Pose, Problem, Start, level
from xlregress.core.svr.starts import starts_for_matrix, starts_for_rows
from xlregress.core.threads import single_blas_thread
from xlregress.errors import FitError, UserError
from xlregress.table import Floats, Indices

LARGEST_KERNEL = 1e60


@dataclass(frozen=True)
class Solution:
    """`dual` is a - a*, `objective` is the dual's maximum, and `kkt_violation` is in standard deviations of y."""

    dual: Floats
    intercept: float
    objective: float
    kkt_violation: float
    fitted: Floats


def solve(x: Floats, y: Floats, settings: Settings, spent: float = 0.0) -> Solution:
    """`spent` is work that SMO has already done on this problem in vain, and is not given again."""
    kernel = settings.kernel
    if not kernel_diagonal(kernel, x).max() < LARGEST_KERNEL:
        raise _not_converged()
    kept, groups = _distinct(x, y)
    x = np.require(x if len(kept) == len(x) else x[kept], float, ["C", "W"])

    def starts(pose: Pose, unit: float) -> Iterator[Start]:
        return starts_for_rows(kernel, x, pose, settings.cost / unit, spent)

    return _solve(starts, y, kept, groups, settings.cost, settings.epsilon)


def solve_gram(gram: Floats, y: Floats, cost: float, epsilon: float) -> Solution:
    """The fit for a kernel matrix from a sheet, whose values may be rounded to 15 digits."""
    size = np.abs(gram).max()
    if not size < LARGEST_KERNEL:
        raise _not_converged()
    row, column = np.unravel_index(np.abs(gram - gram.T).argmax(), gram.shape)
    if abs(gram[row, column] - gram[column, row]) > 1e-12 * size:
        one, other = gram[row, column], gram[column, row]
        raise UserError(
            f"K is not symmetric: row {row + 1}, column {column + 1} is {one:.15g}, but row {column + 1}, column "
            f"{row + 1} is {other:.15g}. Check the formulas in K, or build it with SVR_KERNEL.",
            f"K が対称ではありません。{row + 1} 行 {column + 1} 列は {one:.15g}、{column + 1} 行 {row + 1} 列は "
            f"{other:.15g} です。K の数式を確認するか、SVR_KERNEL で作成してください。",
        )
    gram = (gram + gram.T) / 2
    try:
        with single_blas_thread():
            np.linalg.cholesky(gram + (2e-14 * len(y) * size + 1e-300) * np.eye(len(y)))
    except np.linalg.LinAlgError:
        raise UserError(
            "K is not a kernel matrix: it is not positive semi-definite. Check its formulas, do not round its values, "
            "or build it with SVR_KERNEL.",
            "K が半正定値ではないため、カーネル行列として使えません。数式を確認し、値は丸めずに使うか、"
            "SVR_KERNEL で作成してください。",
        ) from None
    rows = np.arange(len(y))
    return _solve(lambda pose, _: starts_for_matrix(gram, pose), y, rows, rows, cost, epsilon)


def _distinct(x: Floats, y: Floats) -> tuple[Indices, Indices]:
    """One row from each group of identical rows, and each row's group. A group is one row with a larger bound."""
    with np.errstate(over="ignore", invalid="ignore"):
        keys = np.einsum("ij,j->i", x, np.cos(np.arange(1, x.shape[1] + 1))) + y
        if np.diff(np.sort(keys)).all():  # Sorting values is many times quicker than sorting their places.
            return np.arange(len(y)), np.arange(len(y))
    order = np.argsort(keys, kind="stable")
    repeats = np.flatnonzero(y[order[1:]] == y[order[:-1]])
    starts = np.ones(len(y), bool)
    starts[repeats + 1] = (x[order[repeats + 1]] != x[order[repeats]]).any(axis=1)
    first = np.empty(len(y), np.intp)
    first[order] = order[starts][np.cumsum(starts) - 1]
    kept = first == np.arange(len(y))
    return np.flatnonzero(kept), (np.cumsum(kept) - 1)[first]


def _solve(
    starts: Callable[[Pose, float], Iterator[Start]],
    y: Floats,
    kept: Indices,
    groups: Indices,
    cost: float,
    epsilon: float,
) -> Solution:
    centre, radius = y.max() / 2 + y.min() / 2, y.max() / 2 - y.min() / 2
    if radius <= epsilon:
        return Solution(np.zeros(len(y)), float(centre), 0.0, 0.0, np.full(len(y), centre))
    spread = float(radius * np.std((y - centre) / radius))
    # A power of two, so that changing units rounds nothing.
    unit = 2.0 ** round(math.log2(spread))
    if not 1 / LARGEST_KERNEL < cost / unit < LARGEST_KERNEL:
        raise _not_converged()
    sizes = np.bincount(groups).astype(float)
    centre = np.partition(y, len(y) // 2)[len(y) // 2]
    pose = partial(Problem, y=(y[kept] - centre) / unit, bounds=sizes * (cost / unit), epsilon=epsilon / unit)
    with single_blas_thread():
        for problem, start in starts(pose, unit):
            with progress.stage(0.0, 0.7):
                near = start()
            with progress.stage(0.7, 1.0):
                dual = None if near is None else finish(problem, near)
            if dual is not None:
                break
        else:
            raise _not_converged()
        residual = problem.residual(dual)
    gain, loss = problem.slopes(dual, residual)
    middle = level(dual, gain, loss)
    objective = dual @ (problem.y + residual - 2 * middle) / 2 - problem.epsilon * np.abs(dual).sum()
    each = np.where(np.abs(dual) == problem.bounds, np.copysign(cost, dual), np.clip(dual * unit / sizes, -cost, cost))
    return Solution(
        each[groups],
        float(middle * unit + centre),
        float(objective) * unit * unit,
        max(0.0, float(gain.max() - loss.min())) * unit / spread,
        ((problem.y - residual + middle) * unit + centre)[groups],
    )


def _not_converged() -> FitError:
    return FitError(
        "The fit could not reach the optimum with these settings. Scale the data (scale=yes), or lower C.",
        "この設定では最適解に到達できませんでした。データを標準化する (scale=yes) か、C を小さくしてください。",
    )
