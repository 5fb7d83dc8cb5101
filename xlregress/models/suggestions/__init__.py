"""The cases that best serve a goal, or that are best to try next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.grid import shortened
from xlregress.inputs.options import option, whole, yes_or_no
from xlregress.inputs.table_options import ReadOptions
from xlregress.models.coefficients import limit_labels
from xlregress.models.derived import derived_columns, worked_out
from xlregress.models.options import LevelOptions
from xlregress.models.predictions import RowModel
from xlregress.models.suggestions.judging import FAR, Goal, Judge, Property, read_goal, shortfall
from xlregress.models.suggestions.limits import Limit, Rule, check_not_limited, quoted, read_limits
from xlregress.models.suggestions.patterns import patterns
from xlregress.models.suggestions.search import Search
from xlregress.models.suggestions.space import open_space
from xlregress.models.suggestions.support import Support, relevance
from xlregress.table import Cell, Floats, Table, number_rows

__all__ = ["Goal", "SuggestOptions", "best_cases", "case_cells", "patterns", "read_goal", "suggest"]

MOST_COLUMNS = 200
_TARGET_RELEVANCE = 0.4
_MOST_STARTS, _RANDOM_STARTS = 2000, 1000


@dataclass(frozen=True, kw_only=True)
class SuggestOptions(ReadOptions, LevelOptions):
    count: int = option(5, whole(1, 50), "how many suggestions", "提案の数")
    explore: bool = option(
        False,
        yes_or_no,
        "whether to propose experiments, by what each may gain",
        "次の実験として、改善の見込みが大きい順に提案するか",
    )


def suggest(
    model: RowModel,
    x: Floats,
    goal: Goal,
    limits: Sequence[str],
    options: SuggestOptions,
    other: RowModel | None = None,
) -> Table:
    """A header, then each suggestion's columns, prediction and limits. `x` holds the known rows."""
    with progress.stage(0, 0.5):
        cases, nearest, is_far = best_cases(model, x, goal, limits, options, other)
    with progress.stage(0.5, 1):
        centre, margin = model.centre(cases), model.margin(cases, "prediction", options.level)
    # A search favours the cases where the model errs on the good side, and all the more the further it went.
    margin = np.hypot(margin, np.fmin(np.abs(centre - model.centre(nearest)) / 2, margin))
    results = number_rows(model.response.undo(np.column_stack([centre, centre - margin, centre + margin])))
    predictors, name = model.blueprint.predictors, model.blueprint.y_name
    header = [*(each.name for each in predictors), say(f"Predicted {name}", f"予測値: {name}")]
    remark = say("Far from the known rows: test it first.", "既知の行から離れています。まず実験で確かめてください。")
    rows = zip(case_cells(predictors, cases), results, strict=True)
    return [
        [*header, *limit_labels(options.level), *[""] * is_far],
        *([*case, *result, *[remark] * is_far] for case, result in rows),
    ]


class Found(NamedTuple):
    cases: Floats  # The best first.
    nearest: Floats  # The known row nearest to each.
    is_far: bool  # Whether the limits left only cases without support.


def best_cases(
    model: RowModel,
    x: Floats,
    goal: Goal,
    limits: Sequence[str],
    options: SuggestOptions,
    other: RowModel | None = None,
) -> Found:
    predictors = model.blueprint.predictors
    if len(predictors) > MOST_COLUMNS:
        raise FitError(
            f"The model has {len(predictors):,} columns, and suggestions take at most {MOST_COLUMNS}. Fit it on those that you can set.",
            f"モデルの列が {len(predictors):,} 個あり、提案できる上限の {MOST_COLUMNS} 個を超えています。設定できる列だけでモデルを作ってください。",
        )
    x, random = np.unique(x + 0.0, axis=0), np.random.RandomState(options.seed)
    properties, on_columns, on_predictions = _sorted_limits(limits, model, other)
    derived = derived_columns(predictors, x)
    check_not_limited(derived, [*on_columns, *on_predictions], predictors)
    filled = np.where(np.isnan(x), np.nanquantile(x, 0.5, axis=0, method="lower"), x)
    space, starts = open_space(predictors, x, on_columns, _starting_rows(filled, random), random)
    support = Support(predictors, filled, relevance(model, filled, random))
    usual_doubt = float(np.median(np.nan_to_num(model.uncertainty(starts[-_RANDOM_STARTS // 4 :]))))
    judge = Judge(properties, on_predictions, goal, options.explore, support, usual_doubt, derived)
    # A target can be met in several ways, and then a column of little effect is a real choice too.
    weights = np.maximum(relevance(model, starts, random), _TARGET_RELEVANCE * isinstance(goal, float))
    for each in reversed(derived):
        weights[list(each.sources)] = np.maximum(weights[list(each.sources)], weights[each.column])
        weights[each.column] = 0
    search = Search(space, judge, np.unique(starts, axis=0), weights, random)
    cases, marks = search.choose(options.count, faults_may_grow=options.explore)
    cases = worked_out(derived, cases)
    if marks[0, 0] > 0:
        raise _out_of_reach(on_predictions, properties, cases[:1])
    if not options.explore:
        cases = cases[np.argsort(shortfall(goal, model.predict(cases)), kind="stable")]
    return Found(cases, support.nearest(cases), bool(marks[0, 1] >= FAR))


def case_cells(predictors: Sequence[Predictor], x: Floats) -> list[list[Cell]]:
    """Rows as a user would type them: with the levels' names, and a blank for a gap."""
    rows: list[list[Cell]] = (x + 0.0).tolist()  # Not -0.
    for at, each in enumerate(predictors):
        if each.levels or np.isnan(x[:, at]).any():
            for row, value in zip(rows, x[:, at].tolist(), strict=True):
                row[at] = "" if value != value else each.levels[int(value)] if each.levels else value
    return rows


def _sorted_limits(
    texts: Sequence[str], model: RowModel, other: RowModel | None
) -> tuple[list[Property], list[Limit], list[Rule]]:
    """The models that matter, the limits on columns alone, and those on predictions."""
    searched, models = model.blueprint, [model, other] if other else [model]
    width = len(searched.predictors)
    on_columns: list[Limit] = []
    on_predictions = []
    for limit in read_limits(texts, searched.predictors, [each.blueprint.y_name for each in models]):
        if isinstance(limit, Rule) and limit.weights[width:].any():
            on_predictions.append(limit)
        else:
            on_columns.append(limit._replace(weights=limit.weights[:width]) if isinstance(limit, Rule) else limit)
    properties = [Property.of(model, searched)]
    if other and (naming := [rule for rule in on_predictions if rule.weights[-1]]):
        properties.append(Property.of(other, searched))
        on_columns += properties[-1].known_levels(quoted(naming))
    on_predictions = [rule._replace(weights=rule.weights[: width + len(properties)]) for rule in on_predictions]
    return properties, on_columns, on_predictions


def _starting_rows(x: Floats, random: np.random.RandomState) -> Floats:
    """Known rows, and then rows drawn evenly from their ranges."""
    even = random.uniform(x.min(axis=0), x.max(axis=0), (_RANDOM_STARTS, x.shape[1]))
    return np.concatenate([x[random.permutation(len(x))[:_MOST_STARTS]], even])


def _out_of_reach(rules: Sequence[Rule], properties: Sequence[Property], nearest: Floats) -> FitError:
    if not rules:
        return FitError(
            "The model predicts no finite value within the limits. Check known_x and limits.",
            "条件の範囲では、有限の予測値が得られません。known_x と limits を確認してください。",
        )
    limited = (each for at, each in enumerate(properties, nearest.shape[1]) if any(rule.weights[at] for rule in rules))
    found = ", ".join(
        f"{shortened(each.model.blueprint.y_name)} {each.model.predict(each.rows(nearest))[0]:.4g}" for each in limited
    )
    return FitError(
        f'limits: "{quoted(rules)}" cannot be met. The nearest that the ranges and other limits allow is {found}. Loosen the limits.',
        f"limits: 「{quoted(rules)}」は満たせません。列の範囲とほかの条件のもとで、最も近い予測値は {found} です。条件をゆるめてください。",
    )
