"""Fits an autoregression to a series, choosing its order where the options ask."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.core import ar as core
from xlregress.errors import FitError
from xlregress.inputs.series import Series
from xlregress.kinds.ar.model import ArModel, Sample
from xlregress.kinds.ar.options import ArOptions
from xlregress.table import Floats

MAX_LAGGED_VALUES = 100_000_000  # Lags times values, which bounds the time of a fit.


@dataclass(frozen=True, eq=False)
class FittedAr(ArModel):
    """A model with the series that it was fitted to."""

    series: Series
    options: ArOptions
    modelled: Floats  # The transformed series.
    estimate: core.Estimate
    scores: Floats | None  # With lags=auto: the criterion for each order from 0, less the lowest.

    @cached_property
    def largest_root(self) -> float:
        return core.largest_root(self.slopes)

    @cached_property
    def unit_root(self) -> core.UnitRoot:
        return core.unit_root_test(self.modelled)


def fit(series: Series, options: ArOptions) -> FittedAr:
    check(series, options)
    modelled = core.TRANSFORMS[options.transform].modelled(series.values)
    estimate, scores = estimated(modelled, options)
    coefficients = np.nan_to_num(estimate.coefficients)
    return FittedAr(
        series.name,
        options.transform,
        float(coefficients[0]),
        coefficients[1:],
        estimate.noise_sd,
        series.values[-len(coefficients) :],
        series.calendar,
        options.level,
        Sample(float(modelled.mean()), len(estimate.residuals)) if options.limits == "estimated" else None,
        series,
        options,
        modelled,
        estimate,
        scores,
    )


def estimated(modelled: Floats, options: ArOptions) -> tuple[core.Estimate, Floats | None]:
    """The estimate, and the orders' scores if its order was chosen."""
    if options.lags != "auto":
        return core.estimate(modelled, options.lags, options.method), None
    scores = core.order_scores(modelled, most_lags(len(modelled), options), options.method, options.criterion)
    return core.estimate(modelled, int(scores.argmin()), options.method), scores


def most_lags(count: int, options: ArOptions) -> int:
    """The highest order that is fitted or tried on this many values."""
    if options.lags != "auto":
        return options.lags
    usual = min(int(10 * math.log10(count)), count // 4)
    return usual if options.max_lags is None else options.max_lags


def fewest_values(options: ArOptions) -> int:
    """In the series' own units: enough to leave least squares one degree of freedom."""
    return 2 * _asked(options)[1] + 2 + core.TRANSFORMS[options.transform].differences


def check(series: Series, options: ArOptions) -> None:
    key, lags = _asked(options)
    name, count, needed = series.column.grid.name, len(series.values), fewest_values(options)
    if count < needed:
        allowed = lags - (needed - count + 1) // 2
        en, ja = (f", or use {key}={allowed}", f"{key}={allowed} にするか、") if allowed >= 0 else ("", "")
        asked = f"{key}={lags}" if lags else f"lags={options.lags}"
        raise FitError(
            f"{name} has {count:,} {'value' if count == 1 else 'values'}, but {asked} needs at least {needed:,}. Add values{en}.",
            f"{name} の値は {count:,} 個ですが、{asked} には {needed:,} 個以上必要です。{ja}値を増やしてください。",
        )
    if count * lags > MAX_LAGGED_VALUES:
        raise FitError(
            f"options: {key} is {lags}, past the limit of {MAX_LAGGED_VALUES // count} for {count:,} values. "
            "Use fewer lags, or the later values only.",
            f"options: {key} が {lags} で、値が {count:,} 個のときの上限 {MAX_LAGGED_VALUES // count} を超えています。"
            "ラグを減らすか、新しい値だけを使ってください。",
        )
    if core.TRANSFORMS[options.transform].logs:
        series.check_positive(
            f", or remove transform={options.transform}", f"または transform={options.transform} を外してください。"
        )


def _asked(options: ArOptions) -> tuple[str, int]:
    return ("max_lags", options.max_lags or 0) if options.lags == "auto" else ("lags", options.lags)
