"""The independent parts whose sum is a series, each as a covariance, and what is believed of their sizes beforehand.

The level is unknown, so a constant may be added to any covariance. A part that wanders then has one that depends on
the lag alone: minus half the variance of its change over that lag. The drift and the drivers are lines, of unknown slope.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.linalg import blas, lapack

from xlregress.table import Floats, Indices

# What is left after a step of a bend in the trend, of a short swing and of a slow one; and after a cycle, of a
# season's own variation.
_BEND, _SHORT_SWING, _SLOW_SWING, _SEASON_KEPT = 0.85, 0.78, 0.96, 0.93

# A part's log variance is normal. Its mean without a season, the change in that for each unit of log period, and its
# standard deviation. They were fitted to the M3 competition's series.
_UNSEASONAL = {
    "noise": (-0.3, 0.5, 2.7),
    "short_swing": (-2.6, 0.3, 2.4),
    "slow_swing": (-1.0, 0.0, 2.5),
    "level": (0.55, -0.85, 1.35),
    "bend": (-2.9, -1.2, 2.3),
}
_SEASONAL = {"smooth": (-0.1, -0.1, 3.0), "sharp": (-1.8, -0.3, 2.9), "moving": (-1.4, 0.0, 2.5)}
_DRIFT, _DRIVER = (-2.3, -1.0, 2.3), (0.0, 0.0, 3.0)
_LONGEST_FITTED = 12.0

TREND = slice(2, len(_UNSEASONAL))


def season(which: int) -> slice:
    """Where a season's parts are among the curves and the variances."""
    start = len(_UNSEASONAL) + which * len(_SEASONAL)
    return slice(start, start + len(_SEASONAL))


def prior(periods: Sequence[float], drivers: int) -> tuple[Floats, Floats]:
    """The mean and the precision of each log variance: the curves', then the drift's and the drivers'."""
    rows = [*_UNSEASONAL.values(), *[*_SEASONAL.values()] * len(periods), _DRIFT, *[_DRIVER] * drivers]
    start, change, spread = np.array(rows).T
    longest = max(periods, default=1.0)
    mean = start + change * np.log(min(longest, _LONGEST_FITTED))
    # The finer the steps, the less a trend moves in one.
    mean[[len(_UNSEASONAL) - 1, -1 - drivers]] -= np.log(max(longest / _LONGEST_FITTED, 1.0))
    return mean, spread**-2


def curves(periods: tuple[float, ...], lags: int) -> Floats:
    """Each part's covariance at lags 0, 1, ..., for a variance of 1."""
    return _curves(periods, 1 << max(int(lags), 255).bit_length())[:, :lags]


@lru_cache(maxsize=4)
def _curves(periods: tuple[float, ...], lags: int) -> Floats:
    lag = np.arange(float(lags))
    bend = _BEND * (1 - _BEND**lag) / (1 - _BEND) ** 2 - lag * (1 + _BEND) / (1 - _BEND) / 2
    rows = [lag == 0, _SHORT_SWING**lag, _SLOW_SWING**lag, -lag / 2, bend]
    for period in periods:
        cycles = lag / period
        smooth, sharp, moving = (_periodic(cycles, period, fall) for fall in (2.0, 0.0, 1.0))
        rows += [smooth, sharp, moving * _SEASON_KEPT**cycles]
    return np.array(rows)


def _periodic(cycles: Floats, period: float, fall: float) -> Floats:
    """Harmonic j has the variance 1 / j^fall. A period need not be whole, as that of a year in weeks is not."""
    phases = round(period)
    shape = np.fft.irfft(np.append(0.0, np.arange(1.0, phases // 2 + 1) ** -fall), phases)
    return np.interp(cycles % 1 * phases, np.arange(phases + 1), np.append(shape, shape[0]) / shape[0])


class Parts:
    """The parts at the steps that have a value."""

    def __init__(self, times: Indices, x: Floats, periods: tuple[float, ...]) -> None:
        self.times, self.periods = times, periods
        self.lags = np.abs(times[:, None] - times)
        self.curves = curves(periods, times[-1] - times[0] + 1)
        # A driver is measured in its usual change, which the prior sets beside the series' own.
        self.centres = x[0] + (x - x[0]).mean(axis=0)
        changes = np.hypot.reduce(np.diff(x, axis=0), axis=0, initial=0.0) / np.sqrt(len(x))
        self.units = np.where(changes > 0, changes, np.inf)
        self.lines = self.lines_at(times, x)

    def lines_at(self, times: Indices, x: Floats) -> Floats:
        return np.column_stack([times - (self.times[0] + self.times[-1]) / 2, (x - self.centres) / self.units])

    def factor(self, variances: Floats) -> tuple[Floats, float]:
        """The lower Cholesky factor of the values' covariance, and the constant in it that stands for the level."""
        curve, slopes = variances[: len(self.curves)] @ self.curves, variances[len(self.curves) :]
        constant = 100 * (curve[0] - curve.min())
        curve += constant
        lines = self.lines * np.sqrt(slopes)
        # A series with no noise at all would leave the matrix singular.
        curve[0] += 1e-12 * curve[0] + 1e-13 * np.vdot(lines, lines)
        matrix = blas.dsyrk(1.0, lines, 1.0, curve.take(self.lags).T, lower=True, overwrite_c=True)
        return lapack.dpotrf(matrix, lower=True, overwrite_a=True)[0], constant
