"""Fits the model to the values in its window, leaving out wild ones."""

from typing import NamedTuple

import numpy as np

from xlregress.core.forecast.learning import learn
from xlregress.core.forecast.model import Model
from xlregress.core.forecast.parts import Parts, prior
from xlregress.core.forecast.wild import wild_values
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

WINDOW = 1_200  # The most values used. Time grows with its cube, and memory with its square.
LONGEST_PERIOD = 25_000
_CYCLES = 4  # How far back the window reaches, at least, in the longest season.
_GOLDEN = (5**0.5 - 1) / 2


class Fit(NamedTuple):
    model: Model
    wild: Indices  # The places of the values that were left out.
    evidence: float  # Compares fits of the same values.


def fit(values: Floats, periods: tuple[float, ...] = (), x: Floats | None = None, keep_wild: bool = False) -> Fit:
    """A step counts as a hole if its value or any driver is NaN. At least one step must be whole."""
    x = np.empty((len(values), 0)) if x is None else x
    return fit_at(window(values, periods, x), values, periods, x, keep_wild)


def fit_at(places: Indices, values: Floats, periods: tuple[float, ...], x: Floats, keep_wild: bool) -> Fit:
    variances, power, evidence, wild = np.exp(prior(periods, x.shape[1])[0]), 1.0, 0.0, places[:0]
    with single_blas_thread():
        while np.ptp(values[places]):
            variances, power, evidence, precision, scaled = learn(Parts(places, x[places], periods), values[places])
            # Zeros show no scatter. Beside them, every sale of a slow seller would be wild.
            telling = int(np.count_nonzero(values[places]))
            if keep_wild or not (found := wild_values(precision, scaled, telling)):
                break
            wild, places, keep_wild = places[found], np.delete(places, found), True
    floor = -np.inf if (np.delete(values, wild) < 0).any() else 0.0
    return Fit(
        Model(places - len(values) + 1, values[places], x[places], periods, power, variances, floor), wild, evidence
    )


def usable(values: Floats, x: Floats) -> Indices:
    """The places that have a value and all its drivers."""
    return np.flatnonzero(~(np.isnan(values) | np.isnan(x).any(axis=1)))


def window(values: Floats, periods: tuple[float, ...], x: Floats, size: int = WINDOW) -> Indices:
    """The places of the latest values. Where those span too few cycles, the older half is spread further back."""
    places = usable(values, x)
    places = places[places > places[-1] - _CYCLES * LONGEST_PERIOD]
    reached = places[places > places[-1] - _CYCLES * max(periods, default=0)]
    if len(reached) <= size:
        return places[-size:]
    older, latest = np.split(reached, [-(size // 2)])
    # Multiples of the golden ratio fall evenly, and in step with no season.
    chosen = np.argsort(np.arange(len(older), 0, -1) * _GOLDEN % 1)[: size - len(latest)]
    return np.concatenate([older[np.sort(chosen)], latest])
