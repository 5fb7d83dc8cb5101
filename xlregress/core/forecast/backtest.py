"""Forecasts of known values, each from a model that has seen earlier values only."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core.forecast.fitting import usable
from xlregress.core.forecast.model import Model
from xlregress.table import Floats, Indices

Fitter = Callable[[int], Model]  # Fits the values before a place.


class Trial(NamedTuple):
    places: Indices  # Of the values forecast, which follow the last one seen.
    forecast: Floats
    lower: Floats
    upper: Floats


def trials(values: Floats, x: Floats, steps: int, level: float, fit_before: Fitter) -> list[Trial]:
    """From starts in the later half of the values, over `steps` or a third of their span. Drivers are taken as known."""
    known = usable(values, x)
    middle, end = known[len(known) // 2], known[-1] + 1
    steps = min(steps, (end - known[0]) // 3, end - middle)
    count = _fits(len(known))
    starts = np.unique(np.linspace(max(middle, end - count * steps), end - steps, count).round().astype(int))

    def trial(start: int) -> Trial:
        places = np.arange(start, start + steps)
        return Trial(places, *fit_before(start).forecast(steps, level, x[places]))

    return progress.each(starts.tolist(), trial)


def one_step(values: Floats, first: int, fit_before: Fitter) -> Floats:
    """The forecasts of the values from `first` on, a step ahead, with a few fits. The series has no holes or drivers."""

    def forecasts(ends: tuple[int, int]) -> Floats:
        start, end = ends
        model = fit_before(start)
        times = np.concatenate([model.times, np.arange(1, end - start + 1)])
        longer = np.concatenate([model.values, values[start:end]])
        return replace(model, times=times, values=longer, x=np.empty((len(times), 0))).one_step()[start - end :]

    cuts = np.unique(np.linspace(first, len(values), _fits(len(values)) // 2 + 1).round().astype(int))
    return np.concatenate(progress.each(list(pairwise(cuts.tolist())), forecasts))


def last_season(values: Floats, start: int, places: Indices, period: float) -> Floats:
    """For each place, the latest value before `start` at the same phase. A period of 1 gives "no change"."""
    length = round(period)
    known = np.flatnonzero(~np.isnan(values[:start]))
    latest = np.full(length, known[-1])  # For a phase that has never been seen.
    phases, at = np.unique(known[::-1] % length, return_index=True)
    latest[phases] = known[::-1][at]
    return values[latest[places % length]]


def _fits(count: int) -> int:
    """Fewer where each takes longer."""
    return 20 if count <= 200 else 10 if count <= 500 else 4
