"""An autoregression as far as forecasting needs it, which is also all that is read back from a model table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlregress.core import ar as core
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.grid import Grid
from xlregress.models.coefficients import t_quantile
from xlregress.models.forecasts import Forecast, check_size, future_stamps, level_to_predict, steps_to_predict
from xlregress.models.options import PredictOptions
from xlregress.table import Floats, Table


class Sample(NamedTuple):
    """What the coefficients were estimated from, as far as their errors depend on it."""

    mean: float  # Of the transformed series.
    size: int  # The values fitted.


@dataclass(frozen=True, eq=False)
class ArModel:
    """z[t] = intercept + the sum over k of slopes[k - 1] z[t - k] + noise, where z is the transformed series."""

    name: str
    transform: str  # none, log, diff or logreturn.
    intercept: float
    slopes: Floats  # Lag 1 first. 0 for a redundant lag.
    noise_sd: float
    recent: Floats  # The last lags + 1 values in the series' own units, oldest first.
    calendar: Calendar
    level: float
    sample: Sample | None  # None for limits that take the coefficients as known.

    @property
    def lags(self) -> int:
        return len(self.slopes)

    def forecast(self, steps: int, level: float | None = None) -> Forecast:
        """Under a logarithm, the forecast is the median."""
        level, stamps = level or self.level, future_stamps(self.calendar, steps)
        transform = core.TRANSFORMS[self.transform]
        with np.errstate(all="ignore"):
            recent, is_summed = transform.apply(self.recent), transform.differences
            path, weights = core.project(recent, self.intercept, self.slopes, steps)
            if is_summed:
                # A shock to one change stays in every later level, so the weights add up before they are squared.
                path, weights = np.cumsum(path), np.cumsum(weights)
            if not self.noise_sd:
                margin = np.zeros(steps)
            elif self.sample:
                spread = core.error_spread(
                    recent, self.intercept, self.slopes, self.noise_sd, *self.sample, steps, is_summed
                )
                margin = t_quantile(self.sample.size - self.lags - 1, level) * spread
            else:
                margin = normal_quantile(level) * self.noise_sd * np.hypot.accumulate(weights)
            columns = transform.undo(np.array([path, path - margin, path + margin]), self.recent[-1])
        check_size(columns, ", or another transform", "transform を変えるか、")
        return Forecast(self.calendar, level, stamps, *columns)

    def answer(self, new_x: Grid, headers: str, options: PredictOptions) -> Table:
        return self.forecast(steps_to_predict(new_x), level_to_predict(options)).table()


def normal_quantile(level: float) -> float:
    """How many standard deviations reach from the middle of an interval to its end."""
    from scipy.special import ndtri

    return float(-ndtri((1 - level) / 2))
