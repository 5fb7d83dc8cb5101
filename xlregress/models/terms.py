"""From columns to terms: the one stage that fits, predictions and native formulas all go through."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.dataset import Dataset
from xlregress.table import Floats

_NO_LEVEL = -1.0
Values = TypeVar("Values")


class Inputs(NamedTuple, Generic[Values]):
    """The predictors as they were typed, and with their gaps filled: as arrays, or as the addresses of a row's cells."""

    typed: Values
    filled: Values


class Term(Protocol):
    def label(self, predictors: Sequence[Predictor]) -> str: ...

    def values(self, x: Inputs[Floats]) -> Floats: ...

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        """The same as `values`, safe as an operand. A category's filled cell counts its levels from 1."""


@dataclass(frozen=True)
class Number:
    column: int

    def label(self, predictors: Sequence[Predictor]) -> str:
        return predictors[self.column].name

    def values(self, x: Inputs[Floats]) -> Floats:
        return x.filled[:, self.column]

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        return cells.filled[self.column]


@dataclass(frozen=True)
class Level:
    """1 where a category has this level, and 0 elsewhere."""

    column: int
    level: int

    def label(self, predictors: Sequence[Predictor]) -> str:
        return f"{predictors[self.column].name}:{predictors[self.column].levels[self.level][:100]}"

    def values(self, x: Inputs[Floats]) -> Floats:
        return (x.filled[:, self.column] == self.level).astype(float)

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        return f"IF({cells.filled[self.column]}={self.level + 1},1,0)"


@dataclass(frozen=True)
class Gap:
    """1 where a cell was blank. A gap often says something of y, which its fill would hide."""

    column: int

    def label(self, predictors: Sequence[Predictor]) -> str:
        return predictors[self.column].name + say(" (gap)", "（欠損）")

    def values(self, x: Inputs[Floats]) -> Floats:
        return np.isnan(x.typed[:, self.column]).astype(float)

    def formula(self, cells: Inputs[Sequence[str]]) -> str:
        return f'IF(TRIM({cells.typed[self.column]})="",1,0)'


def column_terms(predictors: Sequence[Predictor]) -> list[Number | Level | Gap]:
    """Each column as it stands: its number or all its levels, and a mark for its gaps."""
    terms: list[Number | Level | Gap] = []
    for column, predictor in enumerate(predictors):
        terms += [Level(column, level) for level in range(len(predictor.levels))] or [Number(column)]
        terms += [Gap(column)] * predictor.gaps
    return terms


def learn_fills(data: Dataset) -> dict[int, float]:
    """What stands in for a gap, by column: the median of these rows, or no level at all."""
    fills = {}
    for column, predictor in enumerate(data.blueprint.predictors):
        if predictor.gaps:
            known = data.x[~np.isnan(data.x[:, column]), column]
            fills[column] = _NO_LEVEL if predictor.levels else float(np.median(known)) if len(known) else 0.0
    return fills


def with_fills(x: Floats, fills: dict[int, float]) -> Floats:
    if not fills:
        return x
    return np.where(np.isnan(x), [fills.get(column, np.nan) for column in range(x.shape[1])], x)


@dataclass(frozen=True, eq=False)
class Terms:
    predictors: tuple[Predictor, ...]
    terms: Sequence[Term]
    fills: dict[int, float]

    @property
    def labels(self) -> list[str]:
        return [term.label(self.predictors) for term in self.terms]

    def filled(self, x: Floats) -> Floats:
        return with_fills(x, self.fills)

    def filled_column(self, x: Floats, column: int) -> Floats:
        values = x[:, column]
        return np.where(np.isnan(values), self.fills[column], values) if column in self.fills else values

    def values(self, x: Floats) -> Floats:
        """A column for each term. It may be x itself, so callers must not change it."""
        if self._are_the_columns:
            return x
        inputs, values = Inputs(x, self.filled(x)), np.empty((len(x), len(self.terms)), order="F")
        for at, term in enumerate(self.terms):
            values[:, at] = term.values(inputs)
        return values

    def lazily(self, x: Floats) -> "TermMatrix":
        return TermMatrix(self, x)

    @cached_property
    def _are_the_columns(self) -> bool:
        return not self.fills and list(self.terms) == list(map(Number, range(len(self.predictors))))


@dataclass(frozen=True, eq=False)
class TermMatrix:
    """`Terms.values`, worked out only as `[rows]` or `[:, term]` asks: many levels of many rows would not fit in memory."""

    terms: Terms
    x: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.x), len(self.terms.terms)

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, where: Any) -> Floats:
        if isinstance(where, tuple):
            return self.terms.terms[where[1]].values(Inputs(self.x, cast(Floats, _Filled(self.terms, self.x))))
        return self.terms.values(self.x[where])


@dataclass(frozen=True, eq=False)
class _Filled:
    """`Terms.filled` as a term reads it, by `[:, column]`, without a copy of all of x."""

    terms: Terms
    x: Floats

    def __getitem__(self, where: tuple[slice, int]) -> Floats:
        return self.terms.filled_column(self.x, where[1])
