"""The entries that the options ask for on a data set."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.layout import MAX_COLUMNS
from xlregress.inputs.notes import listed
from xlregress.kinds.ols.entries import GAP, Entry, Factor, in_order
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.syntax import Syntax, too_many_terms
from xlregress.models.mixture import find_mixture


def column_entries(predictors: Sequence[Predictor], degree: int) -> list[Entry]:
    """Without terms=."""
    entries: list[Entry] = []
    for column, predictor in enumerate(predictors):
        entries += [(Factor(column, power=power + 1.0),) for power in range(1 if predictor.levels else degree)]
        entries += [(Factor(column, GAP),)] * predictor.gaps
    return entries


def candidates_for(data: Dataset, options: OlsOptions) -> list[Entry]:
    predictors = data.blueprint.predictors
    if not options.terms:
        return column_entries(predictors, options.degree)
    assert data.source
    # The other columns can be named too, so that a message can say why they are not predictors.
    used = [predictor.name for predictor in predictors]
    names = [*used, *(name for name in data.source.names if name not in used)]
    syntax, entries = Syntax(names, "options, terms"), []
    for item in options.terms:
        entries += _quadratic(data) if syntax.is_quadratic(item) else syntax.read(item)
    for factor in (factor for entry in entries for factor in entry):
        _check(factor, names, data)
    marks = [(Factor(column, GAP),) for column, predictor in enumerate(predictors) if predictor.gaps]
    return in_order(entries + marks)


def _quadratic(data: Dataset) -> list[Entry]:
    """Without the squares that other terms give: of a column of two values, and of a mixture's components."""
    predictors = data.blueprint.predictors
    if (count := len(predictors) * (len(predictors) + 1) // 2) > MAX_COLUMNS:
        raise too_many_terms(count)
    mixture, factors = find_mixture(data), list(map(Factor, range(len(predictors))))
    squares = [
        (Factor(column, power=2.0),)
        for column, values in enumerate(data.x.T)
        if not predictors[column].levels
        and not (mixture and column in mixture.columns)
        and ((values > np.nanmin(values)) & (values < np.nanmax(values))).any()
    ]
    return [*((factor,) for factor in factors), *squares, *combinations(factors, 2)]


def _check(factor: Factor, names: Sequence[str], data: Dataset) -> None:
    predictors, name = data.blueprint.predictors, listed([names[factor.column]])
    if factor.column >= len(predictors):
        why = (
            say(
                "is the column to predict. For its logarithm, use transform=log.",
                "は目的変数です。対数をとるには transform=log を使います。",
            )
            if names[factor.column] == data.blueprint.y_name
            else say(
                "is ignored, empty, or a label that differs in nearly every row. Remove the term, or use categories=.",
                "は除外されているか、空か、ほぼ行ごとに異なるラベルです。項を外すか、categories= を指定してください。",
            )
        )
        message = f"options, terms: {name}{say(' ', '')}{why}"
        raise UserError(message, message)
    if predictors[factor.column].levels and factor != Factor(factor.column):
        raise UserError(
            f"options, terms: {name} is a category, which has no logarithm, root or power. Use its name alone.",
            f"options, terms: {name}はカテゴリなので、対数、平方根、べき乗はとれません。名前だけを書いてください。",
        )
