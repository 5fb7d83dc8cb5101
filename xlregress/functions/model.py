"""Using a model table."""

from typing import Annotated

import numpy as np

from xlregress.errors import UserError
from xlregress.host import Words, say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid, read_filled_grid, read_grid, shortened
from xlregress.inputs.table_options import HeaderOptions, ReadOptions, TableOptions
from xlregress.inputs.text import folded, nearest
from xlregress.inputs.values import read_scalar
from xlregress.kinds import KINDS
from xlregress.kinds.record import Kind
from xlregress.models.model_table import read_model
from xlregress.models.options import PredictOptions
from xlregress.models.predictions import Model as AnyModel
from xlregress.models.predictions import RowModel, Scores
from xlregress.table import Table, number_cell, number_rows
from xlregress.worksheet.arguments import KnownX, KnownY, options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, worksheet_function

Model = Annotated[
    Grid,
    Argument(
        read_filled_grid,
        Words(
            "The whole table from SVR_FIT or another _FIT function, as a formula or pasted as values.",
            "SVR_FIT など _FIT で終わる関数が返した表の全体。値として貼り付けたものでも構いません。",
        ),
    ),
]
Rows = Annotated[
    Grid,
    Argument(
        read_grid,
        Words(
            "The rows to predict; with headers, columns are matched by name. For a series, a number of steps, or its future drivers.",
            "予測する行。見出しがあれば列を名前で対応付けます。時系列では予測する期数か、要因の将来の値。",
        ),
    ),
]
Item = Annotated[
    str,
    Argument(
        lambda cells, name: str(read_scalar(cells, name)),
        Words(
            'Optional. Such as "r2". Omitted, the items are listed.',
            '省略可。"r2" など。省略すると項目の一覧を返します。',
        ),
        optional=True,
    ),
]
ToPredict = Annotated[
    tuple[HeaderOptions, PredictOptions], options_argument("interval=prediction", HeaderOptions, PredictOptions)
]
ToRead = Annotated[ReadOptions, options_argument("skip_rows=14", ReadOptions)]

_saved = remembered(read_model)


@remembered
def _opened(model: Grid) -> AnyModel:
    return _kind(model).read(_saved(model))


def _kind(model: Grid) -> Kind:
    return next(kind for kind in KINDS if kind.name == _saved(model).kind)


def row_model(model: Grid) -> RowModel:
    """The SVR or OLS model in a table."""
    opened = _opened(model)
    if not isinstance(opened, RowModel):
        kind = _saved(model).kind
        raise UserError(
            f"model is from {kind}_FIT, but this function takes SVR and OLS models. To test it, use {kind}_BACKTEST.",
            f"model が {kind}_FIT のものですが、この関数は SVR と OLS のモデル用です。検証には {kind}_BACKTEST を使ってください。",
        )
    return opened


@worksheet_function(
    example="=MODEL_PREDICT(SVR_FIT(D1:D13, A1:C13), A15:C18)",
    ja="モデルの表を使って、new_x の各行の y を予測します。時系列では new_x 期先までを予測します。",
)
def model_predict(model: Model, new_x: Rows, options: ToPredict) -> Table:
    """Predicts y for each row of new_x from a model table. A series' model forecasts new_x steps."""
    return _opened(model).answer(new_x, options[0].headers, options[1])


@worksheet_function(
    example='=MODEL_INFO(SVR_FIT(D1:D13, A1:C13), "r2")', ja="モデルの表から値や表を 1 つ取り出します。"
)
def model_info(model: Model, item: Item) -> Table:
    """One figure or table of a model. Without item, the items there are."""
    items = {**_saved(model).items, **_kind(model).derived}
    if not item:
        return [[key] for key in items]
    key = next((key for key in items if key.casefold() == folded(item)), None)
    if key is None:
        raise UserError(
            f'item: this model has no "{shortened(item)}". Did you mean {nearest(item, items)}? Leave item out for the list.',
            f"item: このモデルに「{shortened(item)}」はありません。{nearest(item, items)} ではありませんか。item を省くと一覧が出ます。",
        )
    value = items[key]
    if callable(value):
        return value(_opened(model))
    if not isinstance(value, Grid):
        return [[value]]
    # The training rows stand beside a and a* in the same block.
    return (value.part(columns=slice(0, 3)) if key == "dual" else value).cells()


@worksheet_function(
    example="=MODEL_SCORE(SVR_FIT(D1:D13, A1:C13), D1:D13, A1:C13)",
    ja="指定した行でのモデルの R²、RMSE、MAE を返します。",
)
def model_score(model: Model, known_y: KnownY, known_x: KnownX, options: ToRead) -> Table:
    """R², RMSE and MAE of a model on these rows."""
    opened = row_model(model)
    data = Dataset.align(known_y, known_x, options.to(TableOptions), opened.blueprint)
    data.refuse(opened.undefined(data.x))
    scores = Scores.of(data.y, opened.predict(data.x))
    rows = [[label, number_cell(score)] for label, score in zip(scores.labels(), scores, strict=True)]
    return [*rows, [say("Observations", "観測数"), float(len(data.y))]]


@worksheet_function(
    example="=MODEL_RESIDUALS(OLS_FIT(D1:D13, A1:C13), D1:D13, A1:C13)",
    ja="各行の当てはめ値と残差を返します。OLS では、てこ比、スチューデント化残差、クックの距離も返します。",
)
def model_residuals(model: Model, known_y: KnownY, known_x: KnownX, options: ToRead) -> Table:
    """Fitted values and residuals for each row; for OLS also leverage, studentised residuals and Cook's distance."""
    opened = row_model(model)
    data = Dataset.align(known_y, known_x, options.to(TableOptions, weights=opened.options.weights), opened.blueprint)
    data.refuse(opened.undefined(data.x))
    fitted = opened.predict(data.x)
    columns = {say("Fitted", "当てはめ値"): fitted, say("Residual", "残差"): data.y - fitted}
    columns |= opened.residual_columns(data)
    assert data.source
    rows = number_rows(data.spread(np.column_stack(list(columns.values()))))
    return data.source.layout.line_up(list(columns), rows)
