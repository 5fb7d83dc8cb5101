"""An autoregression as far as forecasting needs it, which is also all that is read back from a model table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlregress.core import ar as core
from xlregress.errors import FitError, UserError
from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.values import read_scalar, read_whole
from xlregress.models.coefficients import limit_labels
from xlregress.models.options import PredictOptions
from xlregress.table import Floats, Table

MAX_STEPS = 100_000


class Forecast(NamedTuple):
    calendar: Calendar
    level: float
    stamps: Floats  # Steps, periods, or date serials where the calendar's coding is "serial".
    values: Floats  # In the series' units, as are the limits.
    lower: Floats
    upper: Floats

    def table(self) -> Table:
        header = [self.calendar.heading, say("Forecast", "予測値"), *limit_labels(self.level)]
        return [header, *np.column_stack([self.stamps, self.values, self.lower, self.upper]).tolist()]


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

    @property
    def lags(self) -> int:
        return len(self.slopes)

    def forecast(self, steps: int, level: float | None = None) -> Forecast:
        """Under a logarithm, the forecast is the median."""
        steps, level = read_steps(steps, "steps"), level or self.level
        stamps = self.calendar.stamps(np.arange(1, steps + 1))
        if past := np.count_nonzero(np.isinf(stamps)):
            raise FitError(
                f"The dates pass the year 9999, where Excel's calendar ends, at step {steps - past + 1:,}. Use fewer steps.",
                f"{steps - past + 1:,} 期先の日付が Excel の上限の 9999 年を超えます。期数を減らしてください。",
            )
        transform = core.TRANSFORMS[self.transform]
        with np.errstate(all="ignore"):
            path, weights = core.project(transform.apply(self.recent), self.intercept, self.slopes, steps)
            if transform.differences:
                # A shock to one change stays in every later level, so the weights add up before they are squared.
                path, weights = np.cumsum(path), np.cumsum(weights)
            margin = normal_quantile(level) * self.noise_sd * np.hypot.accumulate(weights) if self.noise_sd else 0.0
            columns = transform.undo(np.array([path, path - margin, path + margin]), self.recent[-1])
        for step in np.flatnonzero(~(np.abs(columns) < 1e307).all(axis=0))[:1].tolist():
            raise FitError(
                f"At step {step + 1:,} the forecast or its limit is too large for a cell, as the model grows without "
                "bound. Use fewer steps, or another transform.",
                f"モデルが発散するため、{step + 1:,} 期先で予測値か区間がセルに入らない大きさになります。"
                "期数を減らすか、transform を変えてください。",
            )
        return Forecast(self.calendar, level, stamps, *columns)

    def answer(self, new_x: Grid, headers: str, options: PredictOptions) -> Table:
        if new_x.numbers.size != 1:
            raise UserError(
                "new_x: for an AR model, this is the number of steps to forecast. Enter one number, such as 12.",
                "new_x: AR モデルでは予測する期数です。12 のように数値を 1 つ入れてください。",
            )
        if options.domain or options.interval == "confidence":
            option = "domain=yes" if options.domain else "interval=confidence"
            raise UserError(
                f"options: {option} does not apply to an AR model, which always gives prediction limits. Remove it.",
                f"options: {option} は AR モデルでは使えません（予測区間は常に返します）。削除してください。",
            )
        return self.forecast(read_steps(new_x.cell(0, 0), new_x.name), options.level).table()


def read_steps(cells: object, name: str) -> int:
    if "=" in (text := str(read_scalar(cells, name))):
        raise UserError(
            f'{name} is "{shortened(text)}", which belongs in options, the last argument. Enter the number of steps here.',
            f"{name} が「{shortened(text)}」ですが、これは最後の引数 options に書くものです。ここには予測する期数を入れてください。",
        )
    return read_whole(cells, name, 1, MAX_STEPS)


def normal_quantile(level: float) -> float:
    """How many standard deviations reach from the middle of an interval to its end."""
    from scipy.special import ndtri

    return float(-ndtri((1 - level) / 2))
