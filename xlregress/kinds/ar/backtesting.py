"""One-step forecasts of the last values, each from earlier values only, beside the forecast "no change"."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress import progress
from xlregress.core import ar as core
from xlregress.core.threads import single_blas_thread
from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.series import Series
from xlregress.kinds.ar.fitting import check, estimated, fewest_values, most_lags
from xlregress.kinds.ar.options import ArOptions
from xlregress.models.forecasts import past_stamps
from xlregress.models.predictions import Scores, root_mean_square
from xlregress.table import Floats, Table, number_cell

_MOST_TESTED = 1_000
_FEWEST_TESTED = 3
_MOST_FITS = 100
_WORK = 5e7  # For all the fits together, in values times lags.
_SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Backtest:
    """Arrays are over the values tested, in the series' units."""

    calendar: Calendar  # How the stamps are written.
    stamps: Floats  # Dates or periods; for an undated series, the place in time from 1.
    actual: Floats
    forecast: Floats
    no_change: Floats
    lags: Floats  # Of the model behind each forecast.
    refit_every: int

    @property
    def scores(self) -> tuple[Scores, Scores]:
        """Of the model, and of "no change"."""
        return Scores.of(self.actual, self.forecast), Scores.of(self.actual, self.no_change)

    @property
    def p(self) -> float:
        """Diebold and Mariano's test that the model's squared errors are lower: for one step, a paired t test."""
        from scipy.special import stdtr

        errors = np.array([self.actual - self.forecast, self.actual - self.no_change])
        # Forecasts that differ by rounding alone are the same forecast.
        if root_mean_square(errors[0] - errors[1]) <= 1e-14 * np.abs(self.actual).max():
            return np.nan
        model, no_change = np.square(errors / np.abs(errors).max())
        losses = model - no_change
        spread = losses.std(ddof=1) / math.sqrt(len(losses))
        return float(stdtr(len(losses) - 1, losses.mean() / spread) if spread else losses.mean() >= 0)

    @property
    def verdict(self) -> str:
        model, no_change = (scores.rmse for scores in self.scores)
        if np.isnan(self.p) or model >= no_change:
            return say(
                'The model is no better than "no change": repeating the last value forecasts at least as well.',
                "モデルは「変化なし」より良くありません。直前の値をそのまま使っても、同等以上に予測できます。",
            )
        gain = f"{100 * (1 - model / no_change):.3g}%"
        if self.p < _SIGNIFICANCE:
            return say(
                f'The model beats "no change": its RMSE is {gain} lower, which chance is unlikely to explain.',
                f"モデルは「変化なし」より優れています。RMSE が {gain} 小さく、偶然とは考えにくい差です。",
            )
        return say(
            f'The model is no better than "no change", as far as this test can tell: its RMSE is {gain} lower, which may be chance.',
            f"この検証では、モデルが「変化なし」より良いとは言えません。RMSE は {gain} 小さいものの、偶然の範囲です。",
        )

    def table(self) -> Table:
        """The summary, then each forecast."""
        model, no_change = self.scores
        return [
            [self.verdict],
            [say("One step ahead", "1 期先予測"), "AR", say("No change", "変化なし")],
            ["RMSE", model.rmse, no_change.rmse],
            ["MAE", model.mae, no_change.mae],
            [say("P-value (Diebold-Mariano, one-sided)", "P-値（Diebold-Mariano 検定、片側）"), number_cell(self.p)],
            [say("Values tested", "検証した値の数"), float(len(self.actual))],
            [say("Steps between fits", "推定し直す間隔"), float(self.refit_every)],
            [],
            *self.rows(),
        ]

    def rows(self) -> Table:
        """Each forecast, under a header."""
        columns = {
            self.calendar.heading: self.stamps,
            say("Actual", "実測値"): self.actual,
            say("Forecast", "予測値"): self.forecast,
            say("Error", "誤差"): self.actual - self.forecast,
            say('Error of "no change"', "「変化なし」の誤差"): self.actual - self.no_change,
            say("Lags", "ラグの数"): self.lags,
        }
        return [list(columns), *np.column_stack(list(columns.values())).tolist()]


def backtest(series: Series, options: ArOptions) -> Backtest:
    """Tests the last third. Which values are tested, and when the model is fitted again, depend on the length alone."""
    check(series, options)
    values, transform = series.values, core.TRANSFORMS[options.transform]
    count, fewest = len(values), fewest_values(options)
    tested = min(count // 3, _MOST_TESTED, count - fewest)
    if tested < _FEWEST_TESTED:
        name, needed = series.column.grid.name, max(fewest, 2 * _FEWEST_TESTED) + _FEWEST_TESTED
        raise FitError(
            f"{name} has {count:,} values, but a backtest with these lags needs at least {needed:,}. Add values, or use fewer lags.",
            f"{name} の値は {count:,} 個ですが、このラグの数で検証するには {needed:,} 個以上必要です。値を増やすか、ラグを減らしてください。",
        )
    first, lags = count - tested, most_lags(count, options)
    fits = min(max(int(_WORK / (count * (lags + 4) * (1 + lags / 50))), 1), _MOST_FITS)
    every = math.ceil(tested / fits)
    coefficients, lags_used = np.zeros((tested, lags + 1)), np.zeros(tested)
    for start, found in zip(range(0, tested, every), _refits(values, range(first, count, every), options), strict=True):
        coefficients[start : start + every, : len(found)], lags_used[start : start + every] = found, len(found) - 1
    earlier = core.lagged(transform.apply(values), lags)[-tested:, 1:]
    with np.errstate(over="ignore"):
        forecast = transform.undo(
            coefficients[:, 0] + (coefficients[:, 1:] * earlier).sum(axis=1), values[first - 1 : -1]
        )
    for at in np.flatnonzero(~(np.abs(forecast) < 1e300))[:1].tolist():
        raise FitError(
            f"{series.where(first + at)}: the forecast of this value is too large for a cell. Use fewer lags, or another transform.",
            f"{series.where(first + at)}: この値の予測がセルに入らない大きさになります。ラグを減らすか、transform を変えてください。",
        )
    calendar, stamps = past_stamps(series)
    return Backtest(calendar, stamps[first:], values[first:], forecast, values[first - 1 : -1], lags_used, every)


def _refits(values: Floats, starts: range, options: ArOptions) -> list[Floats]:
    """The coefficients that the values before each start give."""
    transform = core.TRANSFORMS[options.transform]
    shared: dict[int, Floats] = {}

    def coefficients(start: int) -> Floats:
        if (end := start - transform.differences) in shared:
            return shared[end]
        return np.nan_to_num(estimated(transform.modelled(values[:start]), options)[0].coefficients)

    with single_blas_thread():  # Set once, as setting it costs as much as a small fit.
        if options.method == "ols" and np.ptp(transform.modelled(values[: starts[0]])):
            lags = {end: most_lags(end, options) for end in (start - transform.differences for start in starts)}
            criterion = options.criterion if options.lags == "auto" else None
            shared = core.expanding_least_squares(transform.apply(values), lags, criterion)
        return progress.each(starts, coefficients)
