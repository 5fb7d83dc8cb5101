"""Forecasts over the whole horizon from earlier values only, beside "no change" and "the same as last season"."""

from dataclasses import dataclass

import numpy as np

from xlregress.core import forecast as core
from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.series import Series
from xlregress.kinds.series.fitting import FittedSeries, fit_before
from xlregress.kinds.series.options import ForecastOptions
from xlregress.kinds.series.seasons import periods_for
from xlregress.models.predictions import root_mean_square
from xlregress.table import Floats, Table, number_cell, number_rows

_FEWEST_VALUES = 6


def method_names() -> list[str]:
    return [
        say("Automatic forecast", "自動予測"),
        say("No change", "変化なし"),
        say("Same as last season", "前の周期と同じ"),
    ]


@dataclass(frozen=True, eq=False)
class Backtest:
    """Arrays have a row for each start and a column for each step ahead, with NaN where there is nothing to test."""

    errors: Floats  # Three such arrays, as `method_names` has them. The last is all NaN without a season.
    held: Floats  # 1 where the value lay within the limits.
    level: float
    period: float  # That of "the same as last season".
    has_drivers: bool
    has_wild: bool

    @property
    def steps(self) -> int:
        return self.held.shape[1]

    @property
    def mae(self) -> Floats:
        return _mean(np.abs(self.errors), (1, 2))

    @property
    def rmse(self) -> list[float]:
        return [root_mean_square(errors[~np.isnan(self.held)]) for errors in self.errors]

    @property
    def coverage(self) -> float:
        return float(_mean(self.held, (0, 1)))

    @property
    def coverage_label(self) -> str:
        return say(f"Within the {100 * self.level:g}% limits", f"{100 * self.level:g}% 区間内")

    @property
    def verdict(self) -> str:
        best = 1 + int(np.nanargmin(self.mae[1:]))
        own, naive, name = self.mae[0], self.mae[best], method_names()[best].lower()
        if not own < 0.995 * naive:
            return say(
                f'On past values it did no better than "{name}".',
                f"過去のデータでは、「{name}」とする予測より良くありませんでした。",
            )
        gain = f"{100 * (1 - own / naive):.0f}%"
        return say(
            f'On past values its errors were {gain} smaller than those of "{name}".',
            f"過去のデータでは、誤差は「{name}」とする予測より {gain} 小さくなりました。",
        )

    @property
    def method(self) -> str:
        starts = len(self.held)
        return (
            say(
                f"Steps 1 to {self.steps:,} were forecast from {starts} earlier {'point' if starts == 1 else 'points'}, "
                "each time from the values before it only.",
                f"過去の {starts} 時点から、それより前の値だけを使って 1～{self.steps:,} 期先を予測しました。",
            )
            + say(" The drivers were taken as known.", "要因の値は既知としました。") * self.has_drivers
            + say(" Wild values are not scored.", "異常値は誤差に含めません。") * self.has_wild
            + say(f" Last season is {self.period:.0f} steps back.", f"前の周期は {self.period:.0f} 期前です。")
            * (self.period > 1)
        )

    def table(self) -> Table:
        """The summary, then each step."""
        return [
            [self.verdict],
            [say(f"1 to {self.steps:,} steps ahead", f"1～{self.steps:,} 期先予測"), *method_names()],
            ["RMSE", *map(number_cell, self.rmse)],
            ["MAE", *map(number_cell, self.mae)],
            [self.coverage_label, self.coverage],
            [say("Forecasts tested", "検証した予測の数"), float(np.count_nonzero(~np.isnan(self.held)))],
            [say("Starting points", "予測の起点の数"), float(len(self.held))],
            [],
            *self.rows(),
        ]

    def rows(self) -> Table:
        """Each step ahead, under a header."""
        header = [say("Step", "期先"), *(f"MAE: {name}" for name in method_names()), self.coverage_label]
        columns = [np.arange(1, self.steps + 1), *_mean(np.abs(self.errors), (1,)), _mean(self.held, (0,))]
        return [header, *number_rows(np.column_stack(columns))]


def _mean(values: Floats, axes: tuple[int, ...]) -> Floats:
    counts = np.count_nonzero(~np.isnan(values), axis=axes)
    return np.nansum(values, axis=axes) / np.where(counts, counts, np.nan)


def backtest(model: FittedSeries, steps: int) -> Backtest:
    series, values, level = model.series, model.series.values, model.options.level
    if (count := len(core.usable(values, model.x))) < _FEWEST_VALUES:
        name = shortened(series.name)
        raise FitError(
            f'"{name}" has {count} values, but a backtest needs at least {_FEWEST_VALUES}. Add values.',
            f"「{name}」の値は {count} 個ですが、検証には {_FEWEST_VALUES} 個以上必要です。値を増やしてください。",
        )
    trials = core.trials(
        values, model.x, steps, level, lambda end: fit_before(end, series, model.x, model.options).model
    )
    places, forecasts, lower, upper = map(np.array, zip(*trials, strict=True))
    # One wild value would outweigh all the other errors.
    tame = values.copy()
    tame[model.wild] = np.nan
    actual = np.where(np.isnan(forecasts), np.nan, tame[places])

    def repeated(period: float) -> Floats:
        return np.array([core.last_season(tame, row[0], row, period) for row in places])

    period, last_season = _best_season(actual, {period: repeated(period) for period in model.core.periods})
    held = np.where(np.isnan(actual), np.nan, (lower <= actual) & (actual <= upper))
    return Backtest(
        actual - np.array([forecasts, repeated(1), last_season]),
        held,
        level,
        period,
        bool(model.drivers),
        bool(len(model.wild)),
    )


def _best_season(actual: Floats, forecasts: dict[float, Floats]) -> tuple[float, Floats]:
    """Of two seasons, the one that is harder to beat."""
    none = 1.0, np.full(actual.shape, np.nan)
    return min(forecasts.items(), key=lambda each: np.nansum(np.abs(actual - each[1])), default=none)


def one_step_rivals(series: Series, first: int) -> dict[str, Floats]:
    """For another model's backtest: the automatic forecast and last season's value, for the values from `first` on."""
    values, x, options = series.values, np.empty((len(series.values), 0)), ForecastOptions()
    automatic, _, name = method_names()
    found = {automatic: core.one_step(values, first, lambda end: fit_before(end, series, x, options).model)}
    lags = [round(period) for period in periods_for(values, x, series.calendar, None) if period < first]
    period, last_season = _best_season(values[first:], {lag: values[first - lag : -lag] for lag in lags})
    return found | ({name: last_season} if period > 1 else {})
