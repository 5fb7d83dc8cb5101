"""From predictors to the terms of a regression: powers of numbers, and indicators of levels."""

import re
from collections.abc import Sequence

from xlregress.core import ols as core
from xlregress.errors import FitError, UserError
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.grid import shortened
from xlregress.inputs.layout import MAX_COLUMNS
from xlregress.inputs.levels import find_levels, level_key
from xlregress.inputs.text import nearest
from xlregress.kinds.ols.options import OlsOptions
from xlregress.models.terms import Level, Number, Terms, column_terms


def terms_for(
    predictors: tuple[Predictor, ...], fills: dict[int, float], options: OlsOptions
) -> tuple[Terms, list[core.Term]]:
    """The terms, and the powers of them that get a coefficient, without the intercept."""
    bases = base_levels(predictors, options)
    terms = [term for term in column_terms(predictors) if term not in bases]
    powers = [
        core.Term(at, power + 1)
        for at, term in enumerate(terms)
        for power in range(options.degree if isinstance(term, Number) else 1)
    ]
    if len(powers) > MAX_COLUMNS:
        raise FitError(
            f"options: degree={options.degree} makes {len(powers):,} terms, past the limit of {MAX_COLUMNS:,}. "
            "Lower it, or choose fewer columns with columns=.",
            f"options: degree={options.degree} では項が {len(powers):,} 個になり、上限の {MAX_COLUMNS:,} 個を超えます。"
            "次数を下げるか、columns= で列を絞ってください。",
        )
    return Terms(predictors, terms, fills), powers


def base_levels(predictors: Sequence[Predictor], options: OlsOptions) -> list[Level]:
    """The level of each category that gets no term. Without an intercept, the first category has none."""
    chosen: dict[int, int] = {}
    for wanted in options.base:
        column, level = _find_level(predictors, wanted)
        if chosen.setdefault(column, level) != level:
            name = shortened(predictors[column].name)
            raise UserError(
                f'options, base: "{name}" is given two base levels. Keep one.',
                f"options, base: 「{name}」の基準の水準が 2 つあります。1 つにしてください。",
            )
    categories = [column for column, predictor in enumerate(predictors) if predictor.levels]
    # A single level keeps its term, which is then marked as constant.
    return [
        Level(column, chosen.get(column, 0))
        for column in categories[not options.intercept :]
        if len(predictors[column].levels) > 1
    ]


def power_label(power: core.Term, terms: Terms) -> str:
    if not power.power:
        return say("Intercept", "切片")
    return terms.terms[power.column].label(terms.predictors) + f"^{power.power}" * (power.power > 1)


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
