"""Columns that the user worked out from others, such as a square or a ratio. They cannot be set freely."""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from xlregress.inputs.blueprint import Predictor
from xlregress.table import Floats

_FORMS: dict[str, Callable[..., Floats]] = {
    "{0}^2": np.square,
    "{0}^3": lambda a: a**3,
    "sqrt({0})": np.sqrt,
    "log({0})": np.log,
    "log10({0})": np.log10,
    "1/{0}": np.reciprocal,
    "{0}*{1}": np.multiply,
    "{0}/{1}": np.divide,
    "{0}/{1}^2": lambda a, b: a / b**2,
}
_FEWEST_ROWS, _SAMPLE, _MOST_COLUMNS = 6, 100, 50
# With fewer values, a product may be the generator of a fractional factorial design, and any curve is a line.
_FEWEST_VALUES = 3
_COARSEST = 0.02  # Of the column's range: the most that rounding may explain.


class Derived(NamedTuple):
    column: int
    form: str
    sources: tuple[int, ...]
    factor: float = 1.0  # A power of ten, as for a percentage.
    is_whole: bool = False

    def values(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = self.factor * _FORMS[self.form](*(x[:, at] for at in self.sources))
        return values.round() if self.is_whole else values

    def text(self, predictors: Sequence[Predictor]) -> str:
        formula = self.form.format(*(predictors[at].name for at in self.sources))
        return f"{predictors[self.column].name}={f'{self.factor:g}*' * (self.factor != 1)}{formula}"


def derived_columns(predictors: Sequence[Predictor], x: Floats) -> list[Derived]:
    """Of distinct rows, in an order in which they can be worked out."""
    x = x[~np.isnan(x).any(axis=1)]
    varying = [at for at, each in enumerate(predictors) if not each.levels and len(np.unique(x[:, at])) > 1]
    if len(x) < _FEWEST_ROWS or not 1 < len(varying) <= _MOST_COLUMNS:
        return []
    sample = x[:: len(x) // _SAMPLE + 1]
    forms = [Derived(-1, form, of) for form in _FORMS for of in permutations(varying, form.count("{"))]
    values = np.array([each.values(sample) for each in forms])
    is_open = np.isfinite(values).all(axis=1)
    found: list[Derived] = []
    # Of columns that give each other, the result is the one with the most digits, or else the last.
    order = sorted(varying, key=lambda at: (_step(x[:, at]), -at))
    with np.errstate(all="ignore"):
        sizes = np.abs(values).max(axis=1)
        for at in (at for at in order if len(np.unique(x[:, at])) >= _FEWEST_VALUES):
            is_apart = is_open & [at not in each.sources for each in forms]
            factors = 10 ** np.round(np.log10(np.abs(sample[:, at]).max() / sizes))
            misses = np.abs(values * factors[:, None] - sample[:, at]).max(axis=1)
            best = int(np.argmin(np.where(is_apart & np.isfinite(misses), misses, np.inf)))
            candidate = forms[best]._replace(column=at, factor=float(factors[best]))
            if is_apart[best] and np.abs(candidate.values(x) - x[:, at]).max() <= _rounding(x[:, at]):
                found.insert(0, candidate._replace(is_whole=_step(x[:, at]) == 1))
                is_open = is_apart
    return found


def _step(values: Floats) -> float:
    """What the values are rounded to, or 0."""
    return next((10.0**-places for places in range(10) if np.array_equal(np.round(values, places), values)), 0.0)


def _rounding(values: Floats) -> float:
    return float(min(0.51 * _step(values) + 1e-6 * np.abs(values).max(), _COARSEST * np.ptp(values)))


def worked_out(derived: Sequence[Derived], x: Floats) -> Floats:
    x = x.copy()
    for each in derived:
        x[:, each.column] = each.values(x)
    return x
