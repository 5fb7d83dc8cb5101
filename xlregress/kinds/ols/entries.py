"""The entries of a right-hand side: products of columns, their logarithms and their powers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.text import number_label
from xlregress.models.terms import Gap, Inputs, Term
from xlregress.table import Floats

# Each with its native name.
FUNCTIONS = {"log": (np.log, "LN"), "log10": (np.log10, "LOG10"), "sqrt": (np.sqrt, "SQRT")}
GAP = "gap"  # In place of a function: the mark of a column's gaps.


@dataclass(frozen=True)
class Factor:
    """function(column + shift) ^ power, or a category. Its values are NaN outside its domain."""

    column: int
    function: str = ""
    shift: float = 0.0
    power: float = 1.0

    @property
    def base(self) -> "Factor":
        return replace(self, power=1.0)

    @property
    def is_polynomial(self) -> bool:
        """In its base."""
        return self.power >= 1 and self.power.is_integer()

    @property
    def has_domain(self) -> bool:
        return self.function in FUNCTIONS or not self.is_polynomial

    def label(self, predictors: Sequence[Predictor]) -> str:
        if self.function == GAP:
            return Gap(self.column).label(predictors)
        name = predictors[self.column].name + f"{self.shift:+.15g}" * bool(self.shift)
        name = f"{self.function}({name})" if self.function or self.shift else name
        return name + f"^{number_label(self.power)}" * (self.power != 1)

    def values(self, x: Inputs[Floats]) -> Floats:
        return self.of(x.filled[:, self.column])

    def of(self, column: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = column + self.shift
            if self.function:
                values = _finite(FUNCTIONS[self.function][0](values))
            return _finite(values**self.power)

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        return self.around(cells.filled[self.column])

    def around(self, cell: str) -> str:
        """The native formula, which is an error outside the domain."""
        text = f"({cell}{f'{self.shift:+.17G}' * bool(self.shift)})"
        text = FUNCTIONS[self.function][1] + text if self.function else text
        # Excel would give (-32)^0.2 as -2.
        text, power = (text, self.power) if self.power.is_integer() else (f"SQRT({text})", 2 * self.power)
        return text if power == 1 else f"({text}^({power:.17G}))"


@dataclass(frozen=True)
class Product:
    parts: tuple[Term, ...]

    def label(self, predictors: Sequence[Predictor]) -> str:
        return ":".join(part.label(predictors) for part in self.parts)

    def values(self, x: Inputs[Floats]) -> Floats:
        values = self.parts[0].values(x)
        for part in self.parts[1:]:
            values = values * part.values(x)
        return _finite(values)

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        return f"({'*'.join(part.formula(cells) for part in self.parts)})"


def _finite(values: Floats) -> Floats:
    """An infinite term would give a prediction of 0 under transform=log."""
    values[np.isinf(values)] = np.nan
    return values


# With a category in it, an entry has a coefficient for each level.
Entry = tuple[Factor, ...]


def entry_label(entry: Entry, predictors: Sequence[Predictor]) -> str:
    return ":".join(factor.label(predictors) for factor in entry)


def multiplied(first: Entry, second: Entry) -> Entry:
    powers: dict[Factor, float] = {}
    for factor in first + second:
        powers[factor.base] = powers.get(factor.base, 0.0) + factor.power
    return tuple(replace(base, power=power) for base, power in powers.items() if power)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Each once, after its parts: single columns, with a column's powers together, and then ever longer products."""
    distinct: dict[frozenset[Factor], Entry] = {}
    places: dict[frozenset[Factor], int] = {}
    for entry in entries:
        distinct.setdefault(frozenset(entry), entry)
        places.setdefault(_bases(entry), len(places))

    def key(entry: Entry) -> tuple[int, int, bool, float]:
        is_odd = not all(factor.is_polynomial for factor in entry)
        return len(entry), places[_bases(entry)], is_odd, sum(abs(factor.power) for factor in entry)

    return sorted(distinct.values(), key=key)


def parts_of(entries: Sequence[Entry]) -> list[frozenset[int]]:
    """For each entry, the places of the others that it holds: a and b for a:b, and x for x^2."""
    holders: dict[Factor, set[int]] = {}
    for at, entry in enumerate(entries):
        for factor in entry:
            holders.setdefault(factor.base, set()).add(at)
    parts: list[set[int]] = [set() for _ in entries]
    for at, entry in enumerate(entries):
        for whole in set.intersection(*(holders[factor.base] for factor in entry)) - {at}:
            if all(any(_divides(factor, other) for other in entries[whole]) for factor in entry):
                parts[whole].add(at)
    return list(map(frozenset, parts))


def _divides(factor: Factor, other: Factor) -> bool:
    if factor.is_polynomial and other.is_polynomial:
        return factor.base == other.base and factor.power <= other.power
    return factor == other


def _bases(entry: Entry) -> frozenset[Factor]:
    return frozenset(factor.base for factor in entry)
