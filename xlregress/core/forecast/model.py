"""A fitted model, and all that follows from it by conditioning a normal distribution on the values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import stdtrit

from xlregress import progress
from xlregress.core.forecast.parts import TREND, Parts, curves, season
from xlregress.core.forecast.scale import Scale
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

_BLOCK_STEPS = 500


class Components(NamedTuple):
    """In the series' units. With the remainder, they add up to its values."""

    trend: Floats
    seasons: Floats  # A row for each period.
    drivers: Floats  # All together, from their means.


class _Solution(NamedTuple):
    factor: Floats
    constant: float
    ones: Floats  # The factor's inverse times a column of ones.
    mean: float
    errors: Floats  # One step ahead, over their standard deviations as the variances give them.
    weights: Floats  # The precision times the values less the mean.
    variance: float  # Of the errors, by which all the variances are to be multiplied.


@dataclass(frozen=True, eq=False)
class Model:
    times: Indices  # Of the values used, ascending. Step 1 is the first to forecast.
    values: Floats
    x: Floats
    periods: tuple[float, ...]
    power: float
    variances: Floats
    floor: float  # 0 for a series that has never been negative, else minus infinity.

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.values, self.power)

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.times, self.x, self.periods)

    @cached_property
    def _solution(self) -> _Solution:
        scaled = self.scale.apply(self.values)
        with single_blas_thread():
            factor, constant = self._parts.factor(self.variances)
            ones, errors = lapack.dtrtrs(factor, np.array([np.ones(len(scaled)), scaled - scaled[0]]).T, True)[0].T
            mean = ones @ errors / (ones @ ones)
            errors = errors - mean * ones
            weights = lapack.dtrtrs(factor, errors, True, trans=1)[0]
        variance = errors @ errors / max(len(errors) - 1, 1)
        return _Solution(factor, constant, ones, scaled[0] + mean, errors, weights, variance)

    def forecast(self, steps: int, level: float, x: Floats | None = None) -> Floats:
        """Rows of medians, lower limits and upper limits. `x` holds the drivers at those steps."""
        solution, times = self._solution, np.arange(1, steps + 1)
        shapes = curves(self.periods, steps - self.times[0] + 1)
        curve, slopes = self.variances[: len(shapes)] @ shapes + solution.constant, self.variances[len(shapes) :]
        lines = self._parts.lines_at(times, np.empty((steps, 0)) if x is None else x)
        middle, variance = np.empty(steps), curve[0] + lines**2 @ slopes
        with single_blas_thread():
            for start in range(0, steps, _BLOCK_STEPS):
                progress.report(start / steps)
                block = slice(start, start + _BLOCK_STEPS)
                shared = curve[times[block, None] - self.times] + (lines[block] * slopes) @ self._parts.lines.T
                whitened = lapack.dtrtrs(solution.factor, shared.T, True)[0]
                middle[block] = solution.mean + solution.errors @ whitened
                of_level = (1 - solution.ones @ whitened) ** 2 / (solution.ones @ solution.ones)
                variance[block] += of_level - np.square(whitened).sum(axis=0)
        margin = self._quantile(level) * np.sqrt(np.maximum(variance, 0) * solution.variance) * self._caution(times)
        return self._unscaled(np.array([middle, middle - margin, middle + margin]))

    def _caution(self, steps: Indices) -> Floats:
        """The factor on the model's own margins, which are too narrow for real series. It was fitted to M3's.

        The variances are estimates, and a series does not keep to them: the less so, the further ahead for its length.
        """
        squares = np.square(self._solution.errors[1:])
        if not squares.any():
            return np.ones(len(steps))
        recency = 0.1 ** np.linspace(1, 0, len(squares))
        lately = recency @ squares / recency.sum() / squares.mean()
        return np.sqrt(lately * (1.15 + 4 * np.minimum(steps / (1 - self.times[0]), 1)))

    def _quantile(self, level: float) -> float:
        return float(-stdtrit(max(len(self.values) - 1, 1), (1 - level) / 2))

    def _unscaled(self, scaled: Floats) -> Floats:
        if not np.ptp(self.values):
            return np.full(scaled.shape, self.values[0])  # The scale would round it.
        return np.maximum(self.scale.undo(scaled), self.floor)

    def one_step(self) -> Floats:
        """The forecast of each value from those before it. That of the first is meaningless."""
        solution = self._solution
        scaled = self.scale.apply(self.values)
        # The mean, which every value has a say in, is put back.
        errors = solution.errors + (solution.mean - scaled[0]) * solution.ones
        return np.maximum(self.scale.undo(scaled - solution.factor.diagonal() * errors), self.floor)

    def components(self, times: Indices, x: Floats) -> Components:
        """At any steps, past or future. Under a power, each is what it adds to those before it."""
        sums = self._unscaled(np.cumsum(self._scaled_components(times, x), axis=0))
        added = np.diff(sums, axis=0)
        return Components(sums[0], added[:-1], added[-1])

    def _scaled_components(self, times: Indices, x: Floats) -> Floats:
        lags, weights = np.abs(times[:, None] - self.times), self._solution.weights
        shapes = curves(self.periods, lags.max() + 1)
        groups = [TREND, *map(season, range(len(self.periods)))]
        trend, *seasons = ((self.variances[group] @ shapes[group])[lags] @ weights for group in groups)
        lines = self._parts.lines_at(times, x) * self.variances[len(shapes) :] * (weights @ self._parts.lines)
        return np.array([self._solution.mean + trend + lines[:, 0], *seasons, lines[:, 1:].sum(axis=1)])

    def effects(self, level: float) -> Floats:
        """For each driver, what one unit more adds to the series, and the limits of that. NaN if it never varied.

        Under a power it is the average over the driver's range, at the latest level of the trend.
        """
        solution, parts = self._solution, self._parts
        lines, variances = parts.lines[:, 1:], self.variances[len(parts.curves) + 1 :]
        if not len(variances):
            return np.empty((0, 3))
        whitened = lapack.dtrtrs(solution.factor, lines, True)[0]
        whitened -= np.outer(solution.ones, solution.ones @ whitened) / (solution.ones @ solution.ones)
        left = np.maximum(variances - variances**2 * np.square(whitened).sum(axis=0), 0)
        margins = self._quantile(level) * np.sqrt(left * solution.variance)
        slopes = variances * (solution.weights @ lines) + np.outer([0, -1, 1], margins)
        trend = self._scaled_components(self.times[-1:], self.x[-1:])[0, 0]
        low, high = (self.scale.undo(trend + slopes * ends) for ends in (lines.min(axis=0), lines.max(axis=0)))
        ranges = np.ptp(self.x, axis=0)
        return ((high - low) / np.where(ranges > 0, ranges, np.nan)).T

    def season_gain(self, which: int) -> float:
        """The log of how much likelier the values are with this season than without it."""
        variances = self.variances.copy()
        variances[season(which)] = 0
        return self._likelihood - replace(self, variances=variances)._likelihood if self._solution.variance else 0.0

    @property
    def _likelihood(self) -> float:
        solution = self._solution
        determinant = np.log(solution.factor.diagonal()).sum() + np.log(solution.ones @ solution.ones) / 2
        return float(-determinant - (len(self.values) - 1) / 2 * np.log(solution.variance))
