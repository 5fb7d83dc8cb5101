"""A regression row by row."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.reports.figures import spread_format
from xlregress.reports.page import Page, width_for
from xlregress.reports.regression import Columns, Regression
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Sheet, Style
from xlregress.table import SHEET_ROWS, number_rows

_MOST_ROWS = SHEET_ROWS - 10
_WIDTH = 15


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

    page = Page(name, [9, *(width_for([each], _WIDTH) for each in list(columns)[1:])])
    page.title(say("Row by row", "行ごとの結果"))
    intro = say(
        f"Rows are numbered as in {analysis.source}. The residual is the actual value less the column before it. ",
        f"行番号は {analysis.source} のものです。残差は、実測値からその左の列を引いた値です。",
    )
    cut = say(f" Only the first {_MOST_ROWS:,} rows fit here.", f"先頭の {_MOST_ROWS:,} 行のみ載せています。")
    page.paragraph(intro + explained + cut * (len(data.y) > _MOST_ROWS), NOTE)
    page.header(list(columns), NUMBER_HEADER)
    top = page.row
    values = np.column_stack([values[:_MOST_ROWS] for values, _ in columns.values()])
    rows = number_rows(values)
    for untested in np.flatnonzero(np.isnan(predicted[:_MOST_ROWS])).tolist():
        rows[untested][2:4] = "", ""
    page.rows(rows, *(Style(number_format=each) for _, each in columns.values()))

    return page.sheet(frozen_rows=top)
