"""A regression row by row."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.reports.figures import spread_format
from xlregress.reports.listing import Listed, inputs, inputs_left_out, listing_sheet, row_names
from xlregress.reports.regression import Columns, Regression
from xlregress.reports.sheet import Sheet
from xlregress.table import SHEET_ROWS, number_rows

_MOST_ROWS = SHEET_ROWS - 10


def rows_sheet(name: str, analysis: Regression) -> Sheet:
    data, validation = analysis.data, analysis.validation
    fitted, y_format = analysis.fitted, spread_format(data.y)
    columns: Columns = {say("Row", "行"): (data.rows.astype(float), "0"), say("Actual", "実測値"): (data.y, y_format)}
    if isinstance(validation, UserError):
        predicted, predicted_name = fitted, say("Fitted", "当てはめ値")
    else:
        predicted, predicted_name = validation.predicted, say("Cross-validated prediction", "交差検証の予測値")
    columns[predicted_name] = predicted, y_format
    columns[say("Residual", "残差") if predicted is fitted else say("Cross-validated residual", "交差検証の残差")] = (
        data.y - predicted,
        y_format,
    )
    columns[say("Fitted", "当てはめ値")] = fitted, y_format
    more, explained = analysis.row_columns()
    columns |= more

    intro = say(
        f"Rows are numbered as in {analysis.source}. The residual is the actual value less the column before it. ",
        f"行番号は {analysis.source} のものです。残差は、実測値からその左の列を引いた値です。",
    )
    cut = say(f" Only the first {_MOST_ROWS:,} rows fit here.", f"先頭の {_MOST_ROWS:,} 行のみ載せています。")
    cells = number_rows(np.array([values[:_MOST_ROWS] for values, _ in columns.values()]))
    for untested in np.flatnonzero(np.isnan(predicted[:_MOST_ROWS])).tolist():
        cells[2][untested] = cells[3][untested] = ""
    number, *results = map(Listed, columns, cells, (shown for _, shown in columns.values()))

    assert data.source
    grid, places = data.source.grid, list(map(data.column_of, data.blueprint.predictors))
    rows = data.rows[:_MOST_ROWS] - grid.first_row
    first = [number, *row_names(grid, data.source.layout.header, rows, [*places, data.source.target]), *results]
    typed = inputs(data, grid, rows, places)
    note = intro + explained + cut * (len(data.y) > _MOST_ROWS) + inputs_left_out(data, typed)
    return listing_sheet(name, first + typed, say("Row by row", "行ごとの結果"), [note], printed=len(first))
