"""Fits the automatic forecast to a series and its drivers, and says what it found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress import progress
from xlregress.core import forecast as core
from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.grid import shortened
from xlregress.inputs.notes import listed
from xlregress.inputs.series import Series
from xlregress.kinds.series.drivers import Drivers, without_dates
from xlregress.kinds.series.model import SeriesModel
from xlregress.kinds.series.options import ForecastOptions
from xlregress.kinds.series.seasons import periods_for
from xlregress.models.forecasts import past_stamps
from xlregress.table import Floats, Indices

FEWEST_VALUES = 2
_FEW_VALUES = 8
_CLEAR_GAIN = 2.5  # In log likelihood.


@dataclass(frozen=True, eq=False)
class FittedSeries(SeriesModel):
    """A model with the series that it was fitted to."""

    series: Series
    options: ForecastOptions
    x: Floats  # The drivers' terms at each of the series' steps.
    wild: Indices

    @cached_property
    def seasons(self) -> tuple[float, ...]:
        """Those stated, or those that clearly show. The model keeps a calendar's others too, shrunk to next to nothing."""
        periods = self.core.periods
        if self.options.season is not None:
            return periods
        return tuple(period for at, period in enumerate(periods) if self.core.season_gain(at) > _CLEAR_GAIN)

    @cached_property
    def components(self) -> core.Components:
        """At the latest steps, as many as a window holds."""
        x = self.x[-core.WINDOW :]
        return self.core.components(np.arange(1 - len(x), 1), x)

    def notes(self) -> list[str]:
        found, values = list(self.series.notes), self.series.values
        if holes := np.count_nonzero(np.isnan(values)):
            found.append(
                say(
                    f"Holes taken as unknown values, which do not shift the season: {holes:,}.",
                    f"欠落 {holes:,} 期は不明な値として扱いました。季節の位置はずれません。",
                )
            )
        if undriven := np.count_nonzero(np.isnan(self.x).any(axis=1) & ~np.isnan(values)):
            found.append(
                say(
                    f"Values not used, because a driver is blank there: {undriven:,}.",
                    f"要因が空欄のため使わなかった値: {undriven:,} 個。",
                )
            )
        if events := self.drivers and [each.name for each in self.drivers.blueprint.predictors if each.gaps]:
            found.append(
                say(
                    f"A blank counts as none in {listed(events)}.",
                    f"{listed(events)}では、空欄を「なし」とみなしました。",
                )
            )
        if (used := len(self.core.values)) + len(self.wild) < len(values) - holes - undriven:
            span = 1 - self.core.times[0]
            found.append(
                say(
                    f"The model reads {used:,} values, from the last {span:,} steps.",
                    f"モデルは、直近 {span:,} 期のうち {used:,} 個の値を使います。",
                )
            )
        return found

    def warnings(self) -> list[str]:
        found, (calendar, stamps) = [], past_stamps(self.series)
        for at in self.wild.tolist():
            where, value = self.series.where(at), f"{self.series.values[at]:.12g}"
            when = "" if self.series.stamps is None else calendar.period(stamps[at])
            found.append(
                say(
                    f"{where}: {value}{f' ({when})' * bool(when)} is far from the rest of the series, and was left out. "
                    "If such values will come again, add the option wild=keep.",
                    f"{where}: {value}{f'（{when}）' * bool(when)}は系列のほかの値から大きく外れるため除きました。"
                    "今後も起こる値なら、オプション wild=keep を加えてください。",
                )
            )
        if not np.ptp(self.core.values):
            found.append(
                say("The values are constant, so the limits have no width.", "値が一定のため、区間の幅は 0 です。")
            )
        elif len(self.core.values) < _FEW_VALUES:
            found.append(
                say(
                    "The series is very short, so the forecast rests mostly on how series usually behave.",
                    "系列がとても短いため、予測は主に、系列の一般的な動き方に基づいています。",
                )
            )
        labels = self.drivers.terms.labels if self.drivers else []
        if still := [label for label, spread in zip(labels, np.ptp(self.core.x, axis=0), strict=True) if not spread]:
            found.append(
                say(
                    f"No effect can be learned for {listed(still)}, which never varied.",
                    f"{listed(still)}は変化していないため、効果を推定できません。",
                )
            )
        return found


def fit(series: Series, options: ForecastOptions, known: tuple[Blueprint, Floats] | None = None) -> FittedSeries:
    """`known` is what `Series.drivers` gives."""
    values, name = series.values, shortened(series.name)
    known = known and without_dates(series, *known)
    drivers = known and Drivers.learn(series, *known)
    x = drivers.encoded(known[1]) if drivers and known else np.empty((len(values), 0))
    if (count := len(core.usable(values, x))) < FEWEST_VALUES:
        en, ja = (" with all its drivers", "要因がそろった") if drivers else ("", "")
        raise FitError(
            f'"{name}" has {count} {"value" if count == 1 else "values"}{en}, but a forecast needs at least {FEWEST_VALUES}. Add values.',
            f"「{name}」の{ja}値は {count} 個ですが、予測には {FEWEST_VALUES} 個以上必要です。値を増やしてください。",
        )
    if (longest := max(options.season or (), default=0)) >= len(values):
        raise FitError(
            f'options: season is {longest:g}, but "{name}" spans only {len(values):,} steps. Add values, or remove season.',
            f"options: season が {longest:g} ですが、「{name}」は {len(values):,} 期しかありません。値を増やすか、season を削除してください。",
        )
    model, wild, _ = fit_before(len(values), series, x, options)
    return FittedSeries(model, series.calendar, drivers, series, options, x, wild)


def fit_before(end: int, series: Series, x: Floats, options: ForecastOptions) -> core.Fit:
    """Everything, the seasons too, comes from the values before `end`."""
    values, x = series.values[:end], x[:end]
    with progress.stage(0, 0.3):
        periods = periods_for(values, x, series.calendar, options.season)
    with progress.stage(0.3, 1):
        return core.fit(values, periods, x, options.wild == "keep")
