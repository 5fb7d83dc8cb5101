"""Well-conditioned stand-ins for the terms of a regression.

In place of x, x², ... stand polynomials that are nearly orthogonal on the training rows (Forsythe's recurrence):

    p[0] = 1,    p[k] = (x - centre[k]) / 2^exponent[k] * p[k-1] - carry[k] * p[k-2]

The first k of them span what the first k powers span. At degree 1 that is only centring and scaling. The constants
have 15 digits, so that a saved model has exactly the same basis.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from xlregress.core.ols.twofold import Twofold
from xlregress.table import Floats, Indices

# A column counts as a combination of others if it differs from one by less than this share of the values involved:
# a few times what rounding them to a sheet's 15 digits can leave.
REDUNDANT = 2e-14

_MOST_GROWTH = 200.0  # Of rounding errors in the recurrence, in plain doubles.
_BLOCK_CELLS = 40_000  # A block and its temporaries stay in the cache.


class Matrix(Protocol):
    """An array, or anything that gives `[rows]` and `[:, column]` as one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, where: Any, /) -> Floats: ...


class Term(NamedTuple):
    """A power of a column of x. A column's powers follow one another."""

    column: int
    power: int = 1


INTERCEPT = Term(0, 0)


@dataclass(frozen=True, eq=False)
class Basis:
    terms: tuple[Term, ...]  # The intercept, if any, is first.
    centres: Floats
    exponents: Indices
    carries: Floats
    is_delicate: bool  # Whether the recurrence needs double-double, as it does far out in a long tail.

    @property
    def intercept(self) -> bool:
        return self.terms[0] == INTERCEPT

    @cached_property
    def ranges(self) -> Indices:
        """For `as_powers`, where the data are not at hand: each term's x is about 2 to this power."""
        firsts = [at - max(term.power - 1, 0) for at, term in enumerate(self.terms)]
        return np.maximum(self.exponents, np.where(self.centres, np.frexp(self.centres)[1], self.exponents))[firsts]

    @property
    def term_exponents(self) -> Indices:
        return self.ranges * np.array([term.power for term in self.terms], np.intp)

    def skips_a_power(self, kept: Indices) -> bool:
        """Whether a power is kept without a lower one, whose part in it only the fit could hand to other terms."""
        return not np.isin([at - 1 for at in kept.tolist() if self.terms[at].power > 1], kept).all()

    def blocks(self, rows: int) -> list[slice]:
        step = max(_BLOCK_CELLS // len(self.terms), 1024)
        return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]

    def at(self, x: Floats) -> Floats:
        """A column for each term."""
        if self.is_delicate:
            return self.precisely_at(x).high
        values = self._sources(x)
        values -= self.centres
        values *= self._scales
        for power, at in self._higher_powers:
            values[:, at] *= values[:, at - 1]
            values[:, at] -= self.carries[at] * (values[:, at - 2] if power > 2 else 1.0)
        return values

    def precisely_at(self, x: Floats) -> Twofold:
        values = Twofold.sum_of(self._sources(x), -self.centres).scaled(self._scales)
        for power, at in self._higher_powers:
            carried = Twofold.of(self.carries[at])
            values[:, at] = values[:, at] * values[:, at - 1] - (values[:, at - 2] * carried if power > 2 else carried)
        return values

    def as_powers(self, ranges: Indices) -> Twofold:
        """Column j holds basis function j's coefficients on the terms, whose x is divided by 2^ranges."""
        slopes, offsets = np.ldexp(1.0, ranges - self.exponents), -self.centres * self._scales
        matrix = Twofold.of(np.diag(slopes))
        matrix.high[0] += offsets * self.intercept
        for power, at in self._higher_powers:
            # For each column of x, the rows of its powers from 0 up. Without an intercept, row 0 gains nothing.
            rows = at + np.arange(-power, 1)[:, None]
            rows[0] = 0
            previous, before = matrix[rows, at - 1], matrix[rows, at - 2 if power > 2 else 0]
            if not self.intercept:
                previous[0] = before[0] = Twofold.of(0.0)
            raised = previous[np.arange(-1, power)].scaled(slopes[at])
            found = raised + previous * Twofold.of(offsets[at]) - before * Twofold.of(self.carries[at])
            matrix[rows[1 - self.intercept :], at] = found[1 - self.intercept :]
        return matrix

    def _sources(self, x: Floats) -> Floats:
        values = x.T[self._columns].T if x.shape[1] else np.ones((len(x), 1))
        values[:, : self.intercept] = 1.0
        return values

    @cached_property
    def _columns(self) -> Indices:
        return np.array([term.column for term in self.terms])

    @cached_property
    def _scales(self) -> Floats:
        return np.ldexp(1.0, -self.exponents)

    @cached_property
    def _higher_powers(self) -> list[tuple[int, Indices]]:
        powers = np.array([term.power for term in self.terms])
        return [(power, np.flatnonzero(powers == power)) for power in range(2, powers.max() + 1)]


class Survey(NamedTuple):
    """What learning a basis finds out about each term."""

    basis: Basis
    ranges: Indices  # The column's values lie within ±2^range.
    magnitudes: Floats  # The norm of x p'(x): how far a relative change in x moves the basis column.
    usable: Indices  # The terms that are left without those that are constant, or powers of too few distinct values.


def survey(x: Matrix, terms: Sequence[Term], root_weights: Floats | None) -> Survey:
    count, intercept = len(terms), terms[0] == INTERCEPT
    ones = np.ones(len(x)) if root_weights is None else root_weights
    whole = norm(ones)
    centres, carries, magnitudes = np.zeros(count), np.zeros(count), np.full(count, whole)
    exponents, ranges = np.zeros(count, np.intp), np.zeros(count, np.intp)
    usable, is_delicate = [0] * intercept, False
    for column, group in itertools.groupby(range(intercept, count), lambda at: terms[at].column):
        values = x[:, column]
        reach = exponent_of(values)
        steps = _recurrence(values, reach, ones, whole, root_weights is not None, intercept)
        for at, step in zip(group, steps, strict=False):
            centres[at], exponents[at], carries[at], magnitudes[at], growth = step
            ranges[at] = reach
            is_delicate |= growth > _MOST_GROWTH
            usable.append(at)
    basis = Basis(tuple(terms), centres, exponents, carries, is_delicate)
    return Survey(basis, ranges, magnitudes, np.array(usable, np.intp))


def _recurrence(
    values: Floats, reach: int, ones: Floats, whole: float, is_weighted: bool, intercept: bool
) -> Iterator[tuple[float, int, float, float, float]]:
    """Centre, exponent, carry, magnitude and growth of each power in turn, while it stands clear of x's rounding."""

    def times(a: Floats, b: Floats) -> Floats:
        return a if b is ones and not is_weighted else a * b

    values, length = values * 2.0**-reach, whole
    # The last two polynomials and their derivatives, weighted.
    previous, before = ones, ones
    previous_slope = before_slope = np.zeros(1)
    for power in itertools.count(1):
        centre = carry = 0.0
        # Without an intercept, no constant may enter the basis.
        if power + intercept > 1:
            centre = _fifteen_digits(math.ldexp(times(values, previous) @ previous / length**2, reach))
        centred = values - math.ldexp(centre, -reach)
        raised, slope, growth = times(centred, previous), previous, 0.0
        if power + intercept > 2:
            carry = float(raised @ before / (before @ before))
            raised -= carry * before
        if power > 1:
            slope = previous + centred * previous_slope - carry * before_slope
            growth = norm(centred * slope)
        size, magnitude = norm(raised), norm(times(values, slope))
        shift = math.frexp(size / whole)[1]
        if size <= REDUNDANT * max(magnitude, growth) or reach + shift < -1000:
            return
        scale = 2.0**-shift
        yield centre, reach + shift, _fifteen_digits(carry * scale), magnitude * scale, growth / size
        before, previous, before_slope, previous_slope = previous, raised * scale, previous_slope, slope * scale
        length = size * scale


def exponent_of(values: Floats) -> int:
    """Dividing by 2 to this power is exact, and brings the values near 1, where squares cannot overflow or vanish."""
    return min(max(math.frexp(max(values.max(), -values.min()))[1], -960), 1023)


def norm(values: Floats) -> float:
    # Not by BLAS, whose threads take longer to wake than this takes.
    return math.sqrt(np.einsum("i,i", values, values))


def _fifteen_digits(value: float) -> float:
    return float(f"{value:.15g}")
