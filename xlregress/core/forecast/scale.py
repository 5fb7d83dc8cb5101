"""The scale on which a series is modelled: a power of its values, from their logarithm (0) to themselves (1)."""

from typing import NamedTuple

import numpy as np

from xlregress.table import Floats

_WIDEST_RANGE = 100.0  # In natural logarithms. Squares of a wider one would overflow.


class Scale(NamedTuple):
    """Box and Cox's transform, about the geometric mean, at which the likelihoods of all powers can be compared."""

    power: float
    unit: float

    @staticmethod
    def of(values: Floats, power: float) -> "Scale":
        return Scale(power, float(np.exp(np.log(values).mean()) if takes_powers(values) else np.abs(values).max() or 1))

    def apply(self, values: Floats) -> Floats:
        if self.power == 1:
            return values / self.unit - 1
        logs = np.log(np.maximum(values / self.unit, np.exp(-_WIDEST_RANGE)))
        return np.expm1(self.power * logs) / self.power if self.power else logs

    def undo(self, applied: Floats) -> Floats:
        with np.errstate(over="ignore", divide="ignore"):
            if self.power == 1:
                return self.unit * (applied + 1)
            logs = np.log1p(np.maximum(self.power * applied, -1)) / self.power if self.power else applied
            return self.unit * np.exp(logs)


def takes_powers(values: Floats) -> bool:
    lowest = values.min()
    return bool(lowest > 0 and np.log(values.max()) - np.log(lowest) < _WIDEST_RANGE)
