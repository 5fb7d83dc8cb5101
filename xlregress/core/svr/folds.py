"""Scoring settings on the folds of a cross-validation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from xlregress import progress
from xlregress.core.compiler import numba_failure
from xlregress.core.svr.interior import dense_work, low_rank_work
from xlregress.core.svr.kernels import Kernel, Settings
from xlregress.core.svr.prediction import predict
from xlregress.core.svr.rough import RoughFits
from xlregress.core.svr.solver import solve
from xlregress.core.svr.starts import has_few_features
from xlregress.core.threads import share, single_blas_thread
from xlregress.errors import FitError
from xlregress.table import Floats

MOST_STORED_ROWS = 10_000
# Past this, exact fits through the features are quicker than a kernel matrix.
MOST_LOW_RANK_ROWS = 4000
THREADED_ROWS = 100
MEMORY = 1.4e9
BYTES_PER_KERNEL_VALUE = 7


@dataclass(frozen=True)
class Fold:
    """Arrays scaled for this fold alone. Its errors times `y_unit` are in the units that all folds share."""

    train_x: Floats
    train_y: Floats
    test_x: Floats
    test_y: Floats
    y_unit: float


def _exact_fit(fold: Fold, settings: Settings, spent: float = 0.0) -> tuple[Floats, Floats]:
    solution = solve(fold.train_x, fold.train_y, settings, spent)
    used = solution.dual != 0
    vectors, weights = fold.train_x[used], solution.dual[used]
    return solution.dual, predict(settings.kernel, vectors, weights, solution.intercept, fold.test_x)


def _threads(folds: Sequence[Fold]) -> int:
    """Small fits hold the GIL, as do all without numba. Large ones need the memory and share their own work."""
    rows = max(len(fold.train_y) for fold in folds)
    if rows < THREADED_ROWS or numba_failure():
        return 1
    return max(1, int(MEMORY / (BYTES_PER_KERNEL_VALUE * rows**2)))


def smoothest_first(settings: Settings) -> tuple[float, float, float]:
    """An order for settings: the widest kernel, then the lowest C, then the widest tube."""
    return settings.kernel.gamma, settings.cost, -settings.epsilon


class Scorer:
    """The pooled out-of-fold error of settings. Each fit starts from the most similar one that was made before."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        self.folds = folds
        self._duals: list[dict[Settings, Floats]] = [{} for _ in folds]
        self._squares: list[dict[Settings, float]] = [{} for _ in folds]
        self._most_similar = cache(_most_similar)  # Every fold asks the same.

    def rmse(self, candidates: Sequence[Settings], folds: int | None = None) -> list[float]:
        """On the first `folds` folds, or on all. Infinite for settings that cannot be fitted."""
        ordered = sorted(set(candidates), key=smoothest_first)
        tasks = [
            (index, new)
            for path in (list(path) for _, path in groupby(ordered, lambda settings: settings.kernel))
            for index, known in enumerate(self._squares[:folds])
            if (new := [settings for settings in path if settings not in known])
        ]
        with single_blas_thread():
            results = share(tasks, lambda task: self._follow(*task), _threads(self.folds))
        for (index, path), (errors, duals) in zip(tasks, results, strict=True):
            self._duals[index] |= zip(path, duals, strict=True)
            self._squares[index] |= zip(path, errors, strict=True)
        rows = self.test_rows(folds)
        return [math.sqrt(sum(known[settings] for known in self._squares[:folds]) / rows) for settings in candidates]

    def test_rows(self, folds: int | None) -> int:
        return sum(len(fold.test_y) for fold in self.folds[:folds])

    def _follow(self, index: int, path: list[Settings]) -> tuple[list[float], list[Floats]]:
        """The squared errors and the weights of settings that share a kernel, on one fold."""
        fold, known = self.folds[index], self._duals[index]
        fit, rows = _fitter(fold, path[0].kernel), len(fold.train_y)
        every, duals = (*known, *path), [*known.values(), *[np.zeros(rows)] * len(path)]
        similar = self._most_similar(every, len(known))

        def squared_error(at: int) -> float:
            settings, before = every[at], similar[at]
            try:
                dual, predicted = fit(settings, duals[before] * (settings.cost / every[before].cost))
            except FitError:
                return math.inf
            if rows <= MOST_STORED_ROWS:
                duals[at] = dual
            errors = predicted - fold.test_y
            error = float(errors @ errors) * fold.y_unit * fold.y_unit
            return error if math.isfinite(error) else math.inf

        with np.errstate(over="ignore", invalid="ignore"):
            return progress.each(range(len(known), len(every)), squared_error), duals[len(known) :]


def _most_similar(every: tuple[Settings, ...], first: int) -> dict[int, int]:
    """For each place from `first` on, that of the most similar settings before it. With none, its own."""
    return {
        at: min(range(at), key=lambda before: _unlikeness(every[at], every[before]), default=at)
        for at in range(first, len(every))
    }


def _unlikeness(a: Settings, b: Settings) -> float:
    tubes = abs(a.epsilon - b.epsilon) / (a.epsilon + b.epsilon or 1)
    return abs(math.log(a.cost / b.cost)) + 2 * abs(math.log(a.kernel.gamma / b.kernel.gamma)) + 5 * tubes


def _fitter(fold: Fold, kernel: Kernel) -> Callable[[Settings, Floats], tuple[Floats, Floats]]:
    rows, columns = fold.train_x.shape
    is_low_rank = has_few_features(kernel, rows, columns)
    if rows > (MOST_LOW_RANK_ROWS if is_low_rank else MOST_STORED_ROWS):
        return lambda settings, _: _exact_fit(fold, settings)
    rough = RoughFits(kernel, fold.train_x, fold.train_y, fold.test_x, fold.test_y)
    # As much as an exact fit would give SMO before it turned to the interior point.
    budget = low_rank_work(rows, columns) / 2 if is_low_rank else dense_work(rows) / 3

    def fit(settings: Settings, near: Floats) -> tuple[Floats, Floats]:
        found = rough.fit(settings, near, budget)
        return found if isinstance(found, tuple) else _exact_fit(fold, settings, found)

    return fit
