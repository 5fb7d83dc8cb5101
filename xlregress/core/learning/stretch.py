"""The transforms that are learned: of each term, and of y."""

from dataclasses import dataclass

import numpy as np

from xlregress.table import Floats, Mask

_FARTHEST = 1e30  # Its eighth power does not overflow.


def bend(rise: Floats, power: Floats | float) -> Floats:
    """Box and Cox's transform of 1 + rise. Below 0 it goes on as a straight line, so that every number has one."""
    above = np.log1p(np.maximum(rise, 0.0))
    curved = np.where(power == 0, above, np.expm1(above * power) / np.where(power == 0, 1.0, power))
    return np.where((rise > 0) & (power != 1), curved, rise)


def natural_step(values: Floats) -> float:
    """From the origin of a power to the lowest value. The origin is 0 where the values are positive."""
    low, span = values.min(), np.ptp(values)
    if not span:
        return 1.0
    step = low if low > 0 else np.median(values[values > 0]) / 4 if low == 0 else span / 4
    return float(np.clip(step, span * 1e-6, span * 1e6))


def rows_scaled(x: Floats, spectrum: Mask) -> Floats:
    """Each row's spectrum with mean 0 and deviation 1, which removes its baseline and its gain."""
    if not spectrum.any():
        return x
    x, part = x.copy(), x[:, spectrum]
    part -= part.mean(axis=1, keepdims=True)
    deviations = part.std(axis=1, keepdims=True)
    x[:, spectrum] = part / np.where(deviations > 0, deviations, 1.0)
    return x


@dataclass(frozen=True, eq=False)
class Stretch:
    """Each term becomes weight × (bend((x - low) / step, power) - centre) / unit: what the kernel sees."""

    spectrum: Mask  # The terms that are first scaled within each row.
    lows: Floats
    steps: Floats
    powers: Floats
    centres: Floats
    units: Floats
    weights: Floats  # 1 / width.
    floors: Floats
    ceilings: Floats

    def apply(self, x: Floats) -> Floats:
        values = np.subtract(rows_scaled(x, self.spectrum), self.lows, order="C")
        values /= self.steps
        bent = self.powers != 1
        values[:, bent] = bend(values[:, bent], self.powers[bent])
        values -= self.centres
        values *= self.weights / self.units
        return np.clip(values, -_FARTHEST, _FARTHEST, out=values)

    def reined(self, z: Floats) -> Floats:
        """Far outside the training range, a trend that was seen to hold says little, and is followed no further."""
        return np.clip(z, self.floors, self.ceilings)


@dataclass(frozen=True)
class Curve:
    """y becomes (bend((y - low) / step, power) - centre) / unit.

    Past `high` it goes on as a straight line too, so that undoing a logarithm cannot overflow.
    """

    low: float
    high: float
    step: float
    power: float
    centre: float = 0.0
    unit: float = 1.0

    @property
    def top(self) -> tuple[float, float]:
        """The bent value at `high`, and how fast y rises with it from there."""
        rise = (self.high - self.low) / self.step
        return float(bend(np.array(rise), self.power)), self.step * (1 + rise) ** (1 - self.power)

    def apply(self, y: Floats) -> Floats:
        bent = bend((np.minimum(y, self.high) - self.low) / self.step, self.power)
        return (bent + np.maximum(y - self.high, 0.0) / self.top[1] - self.centre) / self.unit

    def undo(self, scaled: Floats) -> Floats:
        bent, (top, slope) = scaled * self.unit + self.centre, self.top
        within = np.clip(bent, 0.0, top)
        rise = np.expm1(np.log1p(self.power * within) / self.power if self.power else within)
        return self.low + self.step * (rise + np.minimum(bent, 0.0)) + slope * np.maximum(bent - top, 0.0)
