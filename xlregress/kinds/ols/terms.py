"""From the entries of a right-hand side to the terms that get a coefficient."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from xlregress.core import ols as core
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.grid import shortened
from xlregress.inputs.layout import MAX_COLUMNS
from xlregress.inputs.levels import find_levels, level_key
from xlregress.inputs.text import nearest, number_label
from xlregress.kinds.ols.entries import GAP, Entry, Factor, Product
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.syntax import too_many_terms
from xlregress.models.terms import Gap, Level, Number, Term, Terms
from xlregress.table import Floats


@dataclass(frozen=True, eq=False)
class RightSide:
    entries: Sequence[Entry]
    terms: Terms
    powers: list[core.Term]  # Of the terms: one for each coefficient but the intercept.
    owners: list[int]  # The entry of each.
    bases: list[Level]  # The levels that others are compared with.
    constant: int | None  # The entry whose levels stand in for a missing intercept.

    @staticmethod
    def of(
        entries: Sequence[Entry], predictors: tuple[Predictor, ...], fills: dict[int, float], options: OlsOptions
    ) -> "RightSide":
        """A category loses its base level where the rest of its entry is in the model too, and so holds that level."""
        chosen = _chosen_bases(predictors, options)
        present = set(map(frozenset, entries))
        terms: list[Term] = []
        powers: list[core.Term] = []
        owners: list[int] = []
        bases: dict[Level, None] = {}
        constant = None
        for at, entry in enumerate(entries):
            if powers and _is_next_power(entry, entries[at - 1], powers[-1].power):
                powers.append(powers[-1]._replace(power=powers[-1].power + 1))
            else:
                choices = [_terms_of(factor, predictors) for factor in entry]
                for factor, levels in zip(entry, choices, strict=True):
                    rest = frozenset(entry) - {factor}
                    if isinstance(levels[0], Level) and not rest and not options.intercept and constant is None:
                        constant = at
                    elif len(levels) > 1 and (not rest or rest in present):  # A lone level is marked as constant.
                        levels.remove(base := Level(factor.column, chosen.get(factor.column, 0)))
                        bases[base] = None
                if (count := len(terms) + math.prod(map(len, choices))) > MAX_COLUMNS:
                    raise too_many_terms(count)
                powers += map(core.Term, range(len(terms), count))
                terms += (Product(parts) if parts[1:] else parts[0] for parts in product(*choices))
            owners += [at] * (len(powers) - len(owners))
        if len(powers) > MAX_COLUMNS:
            raise too_many_terms(len(powers))
        return RightSide(entries, Terms(predictors, terms, fills), powers, owners, list(bases), constant)

    def label(self, power: core.Term) -> str:
        if not power.power:
            return say("Intercept", "切片")
        return self.terms.terms[power.column].label(self.terms.predictors) + f"^{power.power}" * (power.power > 1)

    @cached_property
    def columns(self) -> list[int]:
        """The predictors that have a part in it."""
        return sorted({factor.column for entry in self.entries for factor in entry})

    @cached_property
    def limited(self) -> list[Factor]:
        """The factors that some numbers give no value."""
        return list(dict.fromkeys(factor for entry in self.entries for factor in entry if factor.has_domain))

    def undefined(self, x: Floats) -> dict[int, tuple[int, str]]:
        """As `RowModel.undefined`. A gap is judged by its fill."""
        found = {}
        for factor in reversed(self.limited):
            values, predictors = self.terms.filled_column(x, factor.column), self.terms.predictors
            label = shortened(factor.label(predictors))
            for row in np.flatnonzero(np.isnan(factor.of(values)) & ~np.isnan(values)).tolist():
                value = number_label(values[row])
                found[row] = (
                    factor.column,
                    say(f"{label} has no value at {value}.", f"{value} では {label} を計算できません。"),
                )
        return found

    def on_its_columns(self) -> "RightSide":
        """For an x that has only `columns`."""
        places = {column: at for at, column in enumerate(self.columns)}

        def moved(term: Any) -> Any:
            if isinstance(term, Product):
                return Product(tuple(map(moved, term.parts)))
            return replace(term, column=places[term.column])

        predictors, terms, fills = self.terms.predictors, self.terms.terms, self.terms.fills
        kept_fills = {at: fills[column] for column, at in places.items() if column in fills}
        narrow = Terms(tuple(predictors[column] for column in places), list(map(moved, terms)), kept_fills)
        entries = [tuple(map(moved, entry)) for entry in self.entries]
        return replace(self, entries=entries, terms=narrow, bases=list(map(moved, self.bases)))


def _is_next_power(entry: Entry, previous: Entry, power: int) -> bool:
    """Powers that follow one another from 1 are fitted as orthogonal polynomials."""
    is_single = len(entry) == len(previous) == 1
    return is_single and entry[0].power - 1 == previous[0].power == power and entry[0].base == previous[0].base


def _terms_of(factor: Factor, predictors: Sequence[Predictor]) -> list[Term]:
    column = factor.column
    if factor.function == GAP:
        return [Gap(column)]
    levels: list[Term] = [Level(column, level) for level in range(len(predictors[column].levels))]
    return levels or [Number(column) if factor == Factor(column) else factor]


def _chosen_bases(predictors: Sequence[Predictor], options: OlsOptions) -> dict[int, int]:
    chosen: dict[int, int] = {}
    for wanted in options.base:
        column, level = _find_level(predictors, wanted)
        if chosen.setdefault(column, level) != level:
            name = shortened(predictors[column].name)
            raise UserError(
                f'options, base: "{name}" is given two base levels. Keep one.',
                f"options, base: 「{name}」の基準の水準が 2 つあります。1 つにしてください。",
            )
    return chosen


def _find_level(predictors: Sequence[Predictor], wanted: str) -> tuple[int, int]:
    """`column:level`, where either may hold colons, or a level alone that only one column has."""
    splits = [(wanted[: colon.start()], wanted[colon.end() :]) for colon in re.finditer("[:：]", wanted)]
    for name, level in [*splits, ("", wanted)]:
        found = [
            (column, int(place))
            for column, predictor in enumerate(predictors)
            if not name or level_key(name) in (level_key(predictor.name), predictor.position + 1)
            for place in find_levels([level], [level_key(level)], predictor.levels)
            if place >= 0
        ]
        if len(found) == 1:
            return found[0]
    shown = shortened(wanted)
    known = [f"{predictor.name}:{level}" for predictor in predictors for level in predictor.levels]
    if not known:
        raise UserError(
            f'options, base: "{shown}" needs a category, but every predictor is numeric. Add categories=, or remove base=.',
            f"options, base: 「{shown}」にはカテゴリの列が必要ですが、説明変数はすべて数値です。categories= を加えるか、base= を外してください。",
        )
    hint = shortened(nearest(wanted, known))
    raise UserError(
        f'options, base: "{shown}" does not name one level of a category. Did you mean "{hint}"?',
        f"options, base: 「{shown}」に当たるカテゴリの水準を特定できません。「{hint}」ではありませんか。",
    )
