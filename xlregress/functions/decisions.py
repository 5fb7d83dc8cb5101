"""From a model to a decision: what each column does, and what to try next."""

import re
from typing import Annotated

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.functions.model import Model, ToRead, row_model
from xlregress.host import Words, say
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.grid import Grid, read_grid, shortened
from xlregress.inputs.layout import find_column
from xlregress.inputs.levels import level_key
from xlregress.inputs.options import as_text
from xlregress.inputs.summaries import summary_rows
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.values import read_scalar
from xlregress.models import effects, suggestions
from xlregress.models.derived import derived_columns
from xlregress.models.suggestions import SuggestOptions
from xlregress.table import Cell, ExcelError, Floats, Table, number_rows
from xlregress.worksheet.arguments import options_argument, read_optional_grid, read_predictors
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, worksheet_function

_MOST_PAIRS = 2_500
_SUMMED_COLUMNS = 20


def _read_limits(cells: object, name: str) -> tuple[str, ...]:
    grid = read_grid(cells, name)
    filled = [grid.cell(row, column) for row, column in np.argwhere(grid.filled)[:1000].tolist()]
    for error in (cell for cell in filled if isinstance(cell, ExcelError)):
        raise UserError(
            f"{name} holds the error {error}. Repair the formula that gives it.",
            f"{name} にエラー {error} があります。元の数式を直してください。",
        )
    return tuple(map(as_text, filled))


Rows = Annotated[
    Grid,
    Argument(
        read_predictors,
        Words(
            "The rows that the model was fitted on. With headers, columns are matched by name.",
            "モデルの学習に使った行。見出しがあれば列を名前で対応付けます。",
        ),
    ),
]
Column = Annotated[
    str,
    Argument(
        lambda cells, name: as_text(read_scalar(cells, name)),
        Words(
            'The name or number of a column of known_x, or two as "a|b" for a two-way table.',
            'known_x の列の名前か番号。"a|b" のように 2 つ指定すると二元表になります。',
        ),
    ),
]
Goal = Annotated[
    suggestions.Goal,
    Argument(
        suggestions.read_goal,
        Words('"max", "min", or a number to come close to.', '"max"（最大）、"min"（最小）、または近づけたい数値。'),
    ),
]
Limits = Annotated[
    tuple[str, ...],
    Argument(
        _read_limits,
        Words(
            'Optional. Text such as "cement<=250; age=28; a+b+c=1; site=North", or a range of such cells.',
            '省略可。"セメント<=250; 材齢=28; a+b+c=1; 地区=北" のような文字列、またはそれを入れたセル範囲。',
        ),
        optional=True,
    ),
]
OtherModel = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            'Optional. The model of a second property, which limits can then name, as in "cost<=50".',
            '省略可。別の特性のモデル。その目的変数を "コスト<=50" のように limits に書けます。',
        ),
        optional=True,
    ),
]
ToSuggest = Annotated[SuggestOptions, options_argument("count=10; explore=yes", SuggestOptions)]


def _known_rows(blueprint: Blueprint, known_x: Grid, options: ReadOptions) -> Floats:
    new = blueprint.read(known_x, options.headers)
    numbers = known_x.first_row + new.layout.body.start + np.arange(len(new.x))
    kept = np.flatnonzero(new.usable & ~np.isin(numbers, options.skip_rows))
    numeric = [not each.levels for each in blueprint.predictors]
    if len(kept) and any(numeric) and not options.as_is:
        # A row of totals would stretch every range.
        grid = known_x if new.layout.across == known_x.across else known_x.turned()
        figures = new.x[kept][:, numeric][:, :_SUMMED_COLUMNS]
        kept = kept[~summary_rows(grid, kept + new.layout.body.start, figures, ())[0]]
    x = new.x[kept]
    if np.isnan(x).all(axis=0).any():
        raise UserError(
            "known_x has no row that the model can predict. Select the rows that it was fitted on.",
            "known_x に、モデルで予測できる行がありません。学習に使った行を選んでください。",
        )
    return x


def _places(blueprint: Blueprint, column: str) -> list[int]:
    """Among the predictors. A number counts the columns of the fit's known_x, also those that it left out."""
    names = [each.name for each in blueprint.predictors]
    wanted = [column] if level_key(column) in map(level_key, names) else re.split("[|｜]", column)
    by_number = {float(each.position + 1): each.name for each in blueprint.predictors}
    by_key = by_number | {level_key(name): name for name in names}
    places = []
    for each in wanted:
        if isinstance(key := level_key(each), float) and key not in by_key:
            raise UserError(
                f"column: the model uses no column {shortened(each)}. Give the name of one that it does.",
                f"column: モデルは列 {shortened(each)} を使っていません。使っている列の名前を指定してください。",
            )
        places.append(find_column(names, by_key.get(key, each), "column"))
    if len(set(places)) != len(places) or len(places) > 2:
        raise UserError(
            f'column is "{shortened(column)}". Name one column, or two different ones as "a|b".',
            f'column が「{shortened(column)}」です。列を 1 つか、"a|b" のように異なる 2 つを指定してください。',
        )
    return places


@remembered
def _effect(model: Grid, known_x: Grid, column: str, options: ReadOptions) -> Table:
    opened = row_model(model)
    places, x = _places(opened.blueprint, column), _known_rows(opened.blueprint, known_x, options)
    predictors = [opened.blueprint.predictors[at] for at in places]
    points = effects.PAIR_POINTS if places[1:] else effects.POINTS
    values = [effects.values_to_try(each, x[:, at], points) for each, at in zip(predictors, places, strict=True)]
    if (pairs := len(values[0]) * len(values[-1])) > _MOST_PAIRS and places[1:]:
        raise FitError(
            f"column: the table would have {pairs:,} cells, past the limit of {_MOST_PAIRS:,}. Take one column at a time.",
            f"column: 表が {pairs:,} セルになり、上限の {_MOST_PAIRS:,} セルを超えます。1 列ずつ指定してください。",
        )
    labels: list[list[Cell]] = [
        list(each.levels) or tried.tolist() for each, tried in zip(predictors, values, strict=True)
    ]
    derived = derived_columns(opened.blueprint.predictors, x)
    rows = number_rows(effects.averages(opened, x, places, values, derived).reshape(len(values[0]), -1))
    name = opened.blueprint.y_name
    across = labels[1] if places[1:] else [say(f"Average predicted {name}", f"予測値の平均: {name}")]
    corner = " | ".join(each.name for each in predictors)
    return [[corner, *across], *([label, *row] for label, row in zip(labels[0], rows, strict=True))]


@remembered
def _suggestions(
    model: Grid,
    known_x: Grid,
    goal: suggestions.Goal,
    limits: tuple[str, ...],
    options: SuggestOptions,
    other: Grid | None,
) -> Table:
    opened = row_model(model)
    x = _known_rows(opened.blueprint, known_x, options)
    return suggestions.suggest(opened, x, goal, limits, options, row_model(other) if other and other.height else None)


@worksheet_function(
    example="=MODEL_EFFECT(SVR_FIT(D1:D13, A1:C13), A1:C13, 3)",
    ja="列の値を変えると予測値がどう動くかを返します。その列を各値に置き換えた、known_x の全行の予測値の平均です。",
    slow_from=0,
)
def model_effect(model: Model, known_x: Rows, column: Column, options: ToRead) -> Table:
    """What a column does: for each of its values, the average prediction over known_x with the column set to it."""
    return _effect(model, known_x, column, options)


@worksheet_function(
    example='=MODEL_SUGGEST(SVR_FIT(D1:D13, A1:C13), A1:C13, "max", , "count=3")',
    ja="条件の範囲で目標に最も合う入力値を、予測値と予測区間とともに提案します。explore=yes では次の実験を提案します。",
    slow_from=0,
)
def model_suggest(
    model: Model, known_x: Rows, goal: Goal, limits: Limits, options: ToSuggest, other_model: OtherModel
) -> Table:
    """The inputs that best serve a goal within limits, with their predictions. explore=yes proposes experiments."""
    return _suggestions(model, known_x, goal, limits, options, other_model)
