"""The rows that are learned from, and what is believed of the parameters before they are seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.core.learning.stretch import Curve, bend, natural_step
from xlregress.table import Floats, Indices, Mask

# With more columns, neighbours share a width, which bounds the work of a step.
_MOST_WIDTHS = 120
_REACH_OF_Y = 1000.0  # Its curve ends this many times below its lowest value, and above its range.
_MOST_POWERS = 60
_FEW_ROWS = 60
_ROWS_FOR_A_POWER = 8
_MOST_SQUARED = 12
# The last five parameters. All but the first are logarithms, and variances are ratios to the kernel's.
Y_POWER, NOISE, QUADRATIC, SHARED, MEMORY = range(-5, 0)


class Links(NamedTuple):
    """Which rows share part of their noise: those at one place, and in time also those at places nearby."""

    places: Indices
    in_time: bool


class Prior(NamedTuple):
    mean: Floats
    precision: Floats
    lowest: Floats
    highest: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """The parameters are a log weight for each band, the log variance of its trend, the terms' powers, and five more."""

    x: Floats
    y: Floats
    columns: Indices  # Of each term, rising. The levels of a category have the same.
    links: Links | None
    bends_y: bool
    least_noise: float

    @cached_property
    def is_level(self) -> Mask:
        return np.bincount(self.columns)[self.columns] > 1

    @cached_property
    def bands(self) -> Indices:
        """Of each term: a band is a column, or a run of them."""
        count = self.columns[-1] + 1
        return self.columns * min(count, _MOST_WIDTHS) // count

    @property
    def band_count(self) -> int:
        return int(self.bands[-1]) + 1

    @cached_property
    def lows(self) -> Floats:
        return self.x.min(axis=0)

    @cached_property
    def steps(self) -> Floats:
        return np.array(
            [1.0 if is_level else natural_step(each) for each, is_level in zip(self.x.T, self.is_level, strict=True)]
        )

    @cached_property
    def rises(self) -> Floats:
        return (self.x - self.lows) / self.steps

    @cached_property
    def bent(self) -> Indices:
        """The terms whose power is learned. It would not change the shape of two values, or of a narrow range."""
        tops = self.rises.max(axis=0)
        found = np.flatnonzero((tops > 0.5) & ((self.rises > 0) & (self.rises < tops)).any(axis=0))
        return found if len(found) <= _MOST_POWERS else found[:0]

    @cached_property
    def distinct_rows(self) -> int:
        return len({row.tobytes() for row in self.x})

    @property
    def is_small(self) -> bool:
        """As a designed experiment is."""
        return self.distinct_rows <= _FEW_ROWS

    @property
    def is_quadratic(self) -> bool:
        """Whether the trend has squares and products too. With more rows, the kernel finds them by itself."""
        return self.is_small and self.x.shape[1] <= _MOST_SQUARED

    @property
    def powers(self) -> slice:
        return slice(2 * self.band_count, Y_POWER)

    def weights(self, parameters: Floats) -> Floats:
        return np.exp(parameters[self.bands])

    def trend_deviations(self, parameters: Floats) -> Floats:
        return np.exp(parameters[self.band_count + self.bands] / 2)

    def scales(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The centre and the unit of each bent term. A level's 0 and 1 are left as they are."""
        centres, units = (each.copy() for each in self._plain_scales)
        values = bend(self.rises[:, self.bent], parameters[self.powers])
        centres[self.bent], units[self.bent] = values.mean(axis=0), values.std(axis=0)
        return centres, units

    def standardised(self, parameters: Floats) -> Floats:
        values = self._plain.copy()
        values[:, self.bent] = self.bent_terms(parameters[self.powers])
        return values

    def bent_terms(self, powers: Floats) -> Floats:
        values = bend(self.rises[:, self.bent], powers)
        return (values - values.mean(axis=0)) / values.std(axis=0)

    def curve(self, power: float, trust: Floats) -> Curve:
        """Its unit makes the transform's slope the same on average at any power, so that likelihoods compare."""
        low, span = float(self.y.min()), float(np.ptp(self.y)) or 1.0
        high = low + _REACH_OF_Y * span
        step = low / _REACH_OF_Y if self._can_bend_y else span
        low = step if self._can_bend_y else low
        rises = (self.y - low) / step
        slope = np.exp((power - 1) * np.average(np.log1p(rises), weights=trust))
        deviation = np.sqrt(np.average((rises - np.average(rises, weights=trust)) ** 2, weights=trust))
        centre = np.average(bend(rises, power), weights=trust)
        return Curve(low, high, step, float(power), float(centre), float(slope * deviation) or 1.0)

    @cached_property
    def prior(self) -> Prior:
        """Widths are pulled together, and so are the trends' variances: few rows then give one width for all."""
        bands, log_columns = self.band_count, np.log(self.columns[-1] + 1)
        rises = self.rises[:, self.bent]
        # A column starts nearer its logarithm, the more that lessens its skew.
        powers = 1 - np.clip((_skew(rises) - np.abs(_skew(np.log1p(rises)))) / 2, 0.0, 1.0)
        keeps_powers = self.is_small and self.distinct_rows < _ROWS_FOR_A_POWER * (self.columns[-1] + 1)
        powers = quarters(powers) if keeps_powers else powers
        # Few rows can be fitted exactly in many ways, so they are held nearer to a line with noise.
        width, (trend, trend_apart), noise = (
            (0.5, (-1.0, 1.0), (-2.0, 3.0)) if self.is_small else (1.0, (-2.0, 1.5), (-3.0, 4.0))
        )
        unused = (0.0, 1.0, 0.0, 0.0)
        parts = [  # Mean, deviation, lowest and highest.
            *[(-1.0 - log_columns / 2, width, -12.0, 4.0)] * bands,
            *[(trend - log_columns, trend_apart, -25.0, 6.0)] * bands,
            *[(power, 0.5, *((power, power) if keeps_powers else (-1.0, 2.0))) for power in powers.tolist()],
            (1.0, 0.5, 0.0 if self._can_bend_y else 1.0, 1.0),
            (*noise, np.log(self.least_noise), 8.0),
            (-2.0 - 2 * log_columns, 3.0, -25.0, 10.0) if self.is_quadratic else unused,
            (-3.0, 4.0, -25.0, 8.0) if self.links else unused,
            (2.0, 2.0, -1.0, 12.0) if self.links and self.links.in_time else unused,
        ]
        mean, deviations, lowest, highest = np.array(parts).T
        covariance = np.diag(deviations**2)
        covariance[:bands, :bands] += 1.5**2
        covariance[bands : 2 * bands, bands : 2 * bands] += 2.0**2
        return Prior(mean, np.linalg.inv(covariance), lowest, highest)

    @cached_property
    def _can_bend_y(self) -> bool:
        return self.bends_y and bool(1e-60 * self.y.max() < self.y.min() < self.y.max() / 1.5)

    @cached_property
    def _plain_scales(self) -> tuple[Floats, Floats]:
        deviations = self.rises.std(axis=0)
        return self.rises.mean(axis=0) * ~self.is_level, np.where(self.is_level | (deviations == 0), 1.0, deviations)

    @cached_property
    def _plain(self) -> Floats:
        centres, units = self._plain_scales
        return (self.rises - centres) / units


def quarters(powers: Floats) -> Floats:
    """Such powers can be read, and 0 and 1 come out exactly."""
    return np.round(powers * 4) / 4 + 0.0


def _skew(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return (centred**3).mean(axis=0) / centred.std(axis=0) ** 3
