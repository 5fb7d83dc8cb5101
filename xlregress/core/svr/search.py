"""Choosing C, epsilon and gamma by cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from xlregress import progress
from xlregress.core.svr.engines import check_practical
from xlregress.core.svr.folds import Fold, Scorer, smoothest_first
from xlregress.core.svr.kernels import Kernel, Settings
from xlregress.errors import FitError

Values = tuple[float, ...]
# Places on the axes of C, epsilon and gamma.
Point = tuple[int, ...]

# The fast search explores on a sample of each fold, then adjusts on a larger one, with fewer folds if need be.
SAMPLE_ROWS = (1500, 8000)
ENOUGH_TEST_ROWS = 4000
# A move must lower the error by this share. So must each doubling of C, because a large C makes every fit slow.
WORTHWHILE = 0.001
# On the larger sample a move costs seconds, so one that gains less than this is the last.
ADJUSTING_GAIN = 0.007
# From this many training rows, a move is first tried on half of the folds. It may be behind there by this share,
# divided by the root of their test rows, which is about what luck does to the difference between neighbours.
SCREENED_ROWS = 1000
SCREENING_LUCK = 0.15
# A narrow RBF kernel rests on few neighbours, so its score is partly luck. Each doubling of gamma past twice its
# default must earn this share.
NARROWING = 0.01
# Error is lowest along a valley on which C rises as gamma falls.
MOVES = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (2, 0, -1), (-2, 0, 1))
TUBE_MOVES = ((0, 1, 0), (0, -1, 0))


@dataclass(frozen=True)
class Tuned:
    """`rmse` is what the settings were chosen on: for a fast search of many rows, it comes from a sample."""

    settings: Settings
    rmse: float


@dataclass(frozen=True)
class _Axis:
    """The values that the fast search may take, those that it starts from, and those of the full grid."""

    values: Values
    starts: Values
    grid: Values
    narrow_from: float = math.inf

    def given(self, values: Values) -> "_Axis":
        values = tuple(sorted(set(map(float, values))))
        return replace(self, values=values, grid=values) if values else self

    def starting_places(self) -> list[int]:
        def distance(value: float, start: float) -> float:
            return abs(math.log(value / start)) if value else 5.0

        return sorted({int(np.argmin([distance(value, start) for value in self.values])) for start in self.starts})


def tune(
    folds: Sequence[Fold],
    kernel: Kernel,
    costs: Values,
    epsilons: Values,
    gammas: Values,
    search: Literal["fast", "grid"],
) -> Tuned:
    """No value leaves a setting to the search, one fixes it, and several are the only ones that it may take."""
    if kernel.kind != "linear":
        check_practical(len(folds[0].train_y) + len(folds[0].test_y))
    defaults = _default_axes(folds[0], kernel, bool(costs))
    given = (costs, epsilons, gammas[:1] if kernel.kind == "linear" else gammas)
    axes = [axis.given(values) for axis, values in zip(defaults, given, strict=True)]
    if search == "grid":
        grid = [_settings(kernel, *values) for values in product(*(axis.grid for axis in axes))]
        grid.sort(key=smoothest_first)  # It decides a tie.
        tuned = min(map(Tuned, grid, Scorer(folds).rmse(grid)), key=lambda each: each.rmse)
    else:
        tuned = _fast_search(folds, kernel, axes)
    if math.isinf(tuned.rmse):
        raise FitError(
            "None of the settings that were tried could be fitted. Scale the data (scale=yes), or try a lower C.",
            "試したどの設定でも最適解に到達できませんでした。データを標準化する (scale=yes) か、C を小さくしてください。",
        )
    return tuned


def _settings(kernel: Kernel, cost: float, epsilon: float, gamma: float) -> Settings:
    return Settings(replace(kernel, gamma=gamma), cost, epsilon)


def _powers(unit: float, span: tuple[int, int], starts: Sequence[int], grid: tuple[int, int]) -> _Axis:
    exponents = (range(span[0], span[1] + 1), starts, range(grid[0], grid[1] + 1, 2))
    values, first, full = (tuple(unit * 2.0**exponent for exponent in each) for each in exponents)
    return _Axis(values, first, full)


def _near_power(value: float, base: int) -> float:
    return float(base) ** round(math.log(value, base)) if 1e-300 < value < 1e300 else 1.0


def _default_axes(fold: Fold, kernel: Kernel, costs_given: bool) -> tuple[_Axis, _Axis, _Axis]:
    """Ranges that follow the spread of x and y, in whole powers so that standardised data gets round numbers."""
    x = fold.train_x
    with np.errstate(over="ignore", invalid="ignore"):
        y_unit = _near_power(float(np.std(fold.train_y)), 2)
        squares = (x**2).mean(axis=0) if kernel.kind == "poly" else x.var(axis=0)
        x_unit = _near_power(kernel.gamma * float(squares.sum()), 4)

    def widths(*shares: float) -> Values:
        return tuple(float(f"{share * y_unit:.2g}") for share in shares)

    tubes = _Axis(
        widths(0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.7), widths(0.1), widths(0.01, 0.03, 0.1, 0.3)
    )
    if kernel.kind == "linear":
        return (
            _powers(y_unit / x_unit, (-12, 8), (-6, -3, 0), (-10, 6)),
            tubes,
            _powers(kernel.gamma, (0, 0), [0], (0, 0)),
        )
    gamma = kernel.gamma / x_unit
    if kernel.is_radial:
        # Fine structure leaves every wide kernel equally bad, with no slope to follow, so one start is narrow.
        gammas = _powers(gamma, (-12, 7), (-5, -3, -1, 1, 4), (-8, 4))
        return _powers(y_unit, (-5, 10), (0, 2, 4), (-2, 10)), tubes, replace(gammas, narrow_from=2 * gamma)
    costs = _powers(y_unit, (-10, 10), (-2, 0, 2), (-8, 8))
    # Without coef0, gamma only multiplies the kernel, which is what C does.
    if kernel.coef0 == 0 and not costs_given:
        return costs, tubes, _powers(gamma, (0, 0), [0], (0, 0))
    return costs, tubes, _powers(gamma, (-8, 3), (-4, -2, 0), (-6, 2))


def _fast_search(folds: Sequence[Fold], kernel: Kernel, axes: list[_Axis]) -> Tuned:
    rows = max(len(fold.train_y) for fold in folds)
    sizes = SAMPLE_ROWS if rows > 1.3 * SAMPLE_ROWS[0] else (rows,)
    starts = list(product(*(axis.starting_places() for axis in axes)))
    if math.prod(len(axis.values) for axis in axes) <= 16:
        starts = list(product(*(range(len(axis.values)) for axis in axes)))
    for done, size in enumerate(sizes):
        with progress.stage(done / len(sizes), (done + 1) / len(sizes)):
            walk = _Walk(Scorer(_sample(folds, size)), kernel, axes)
            best = walk.best_of(starts)
            if done:
                best = walk.descend(best, MOVES + TUBE_MOVES, 3, ADJUSTING_GAIN)
            else:
                best = walk.descend(best, [tuple(2 * step for step in move) for move in MOVES], 10)
                best = walk.descend(best, MOVES + TUBE_MOVES, 10)
            starts = [best]
    return Tuned(walk.settings(best), *walk.scorer.rmse([walk.settings(best)]))


def _sample(folds: Sequence[Fold], size: int) -> Sequence[Fold]:
    """At most `size` training rows of each fold, and only as many folds as give enough test rows."""
    rng = np.random.default_rng(0)
    sample: list[Fold] = []
    for fold in folds:
        train, test = (
            np.sort(rng.permutation(len(y))[:most]) for y, most in ((fold.train_y, size), (fold.test_y, 2000))
        )
        sample.append(Fold(fold.train_x[train], fold.train_y[train], fold.test_x[test], fold.test_y[test], fold.y_unit))
        if len(sample) % 2 == 0 and sum(len(fold.test_y) for fold in sample) >= ENOUGH_TEST_ROWS:
            break
    return sample


class _Walk:
    """A pattern search over the axes."""

    def __init__(self, scorer: Scorer, kernel: Kernel, axes: list[_Axis]) -> None:
        self.scorer, self._kernel, self._axes = scorer, kernel, axes
        self._batches = 0

    def settings(self, point: Point) -> Settings:
        return _settings(self._kernel, *(axis.values[place] for axis, place in zip(self._axes, point, strict=True)))

    def prices(self, points: list[Point], folds: int | None = None) -> list[float]:
        """The errors, raised for what makes a setting dear or doubtful."""
        candidates = list(map(self.settings, points))
        with progress.stage(1 - 0.85**self._batches, 1 - 0.85 ** (self._batches + 1)):
            errors = self.scorer.rmse(candidates, folds)
        self._batches += 1
        return [
            error
            * (1 + WORTHWHILE) ** math.log2(settings.cost)
            * (1 + NARROWING) ** math.log2(max(settings.kernel.gamma / self._axes[2].narrow_from, 1))
            for settings, error in zip(candidates, errors, strict=True)
        ]

    def best_of(self, points: list[Point]) -> Point:
        return points[int(np.argmin(self.prices(points)))]

    def descend(self, here: Point, moves: Sequence[Point], most_moves: int, least_gain: float = WORTHWHILE) -> Point:
        """Moves to the best neighbour, for as long as that gains enough."""
        last = [len(axis.values) - 1 for axis in self._axes]
        for _ in range(most_moves):
            points = self._hopeful(here, [tuple(np.clip(np.add(here, move), 0, last).tolist()) for move in moves])
            price, *prices = self.prices([here, *points])
            lowest = min(prices, default=price)
            if lowest < (1 - WORTHWHILE) * price:
                here = points[prices.index(lowest)]
            if not lowest < (1 - least_gain) * price:
                break
        return here

    def _hopeful(self, here: Point, points: list[Point]) -> list[Point]:
        """Where fits are dear, only those that keep up with `here` on half of the folds are tried on the rest."""
        folds = len(self.scorer.folds) // 2
        if len(self.scorer.folds[0].train_y) < SCREENED_ROWS:
            return points
        price, *prices = self.prices([here, *points], folds)
        most = price * (1 + SCREENING_LUCK / math.sqrt(self.scorer.test_rows(folds)))
        return [point for point, other in zip(points, prices, strict=True) if other <= most]
