"""A regression row by row, and the two charts that are drawn from it."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.reports.figures import round_axis, spread_format
from xlregress.reports.first_sheet import UNPLACED
from xlregress.reports.page import Page, width_for
from xlregress.reports.regression import Columns, Regression
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Block, Chart, Series, Sheet, Style
from xlregress.table import SHEET_ROWS, Floats, number_rows

MOST_POINTS = 2_000
_MOST_ROWS = SHEET_ROWS - 10
_WIDTH = 15


def rows_sheet(name: str, analysis: Regression) -> tuple[Sheet, list[Chart], list[str]]:
    """The sheet, its charts, and what the first sheet should say of them."""
    data, validation = analysis.data, analysis.validation
    fitted, y_format = analysis.fitted, spread_format(data.y)
    columns: Columns = {say("Row", "行"): (data.rows.astype(float), "0"), say("Actual", "実測値"): (data.y, y_format)}
    if isinstance(validation, UserError):
        predicted, predicted_name = fitted, say("Fitted", "当てはめ値")
    else:
        predicted, predicted_name = validation.predicted, say("Cross-validated prediction", "交差検証の予測値")
    columns[predicted_name] = predicted, y_format
    columns[say("Residual", "残差")] = data.y - predicted, y_format
    columns[say("Fitted", "当てはめ値")] = fitted, y_format
    more, explained = analysis.row_columns()
    columns |= more

    page = Page(name, [9, *(width_for([each], _WIDTH) for each in list(columns)[1:]), 4, *[18] * 6], len(columns))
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
    page.rows(number_rows(values), *(Style(number_format=each) for _, each in columns.values()))

    charts, notes = _charts(page, top, len(columns) + 1, data.y, predicted, predicted_name, data.blueprint.y_name)
    return page.sheet(frozen_rows=top, printed_columns=len(columns)), charts, notes


def _charts(
    page: Page, top: int, left: int, actual: Floats, predicted: Floats, predicted_name: str, y_name: str
) -> tuple[list[Chart], list[str]]:
    """Writes the ends of the dashed lines, and for a long table a sample of the points, right of the rows."""
    count, notes = len(actual), []
    residual_name, actual_name = say("Residual", "残差"), say("Actual", "実測値")
    points = [Area(top, column, top + count - 1, column, page.name) for column in (1, 2, 3)]
    if count > MOST_POINTS:
        chosen = np.sort(np.random.RandomState(0).permutation(count)[:MOST_POINTS])
        actual, predicted = actual[chosen], predicted[chosen]
        names = [
            say(f"Sample: {name.lower()}", f"抽出: {name}") for name in (actual_name, predicted_name, residual_name)
        ]
        page.blocks.append(Block(top - 1, left + 2, [names], [NUMBER_HEADER]))
        page.blocks.append(
            Block(top, left + 2, number_rows(np.column_stack([actual, predicted, actual - predicted])), [NOTE])
        )
        points = [Area(top, left + column, top + MOST_POINTS - 1, left + column, page.name) for column in (2, 3, 4)]
        notes.append(
            say(
                f"The charts show a random {MOST_POINTS:,} of the {count:,} rows. The scores use all of them.",
                f"グラフには {count:,} 行から無作為に選んだ {MOST_POINTS:,} 行を示しています。精度の計算にはすべての行を使いました。",
            )
        )
    drawn = np.isfinite(predicted)
    errors = (actual - predicted)[drawn]
    axis = round_axis(predicted_name, actual, predicted[drawn])
    assert axis.low is not None and axis.high is not None
    page.blocks.append(
        Block(top - 1, left, [[say("Diagonal", "対角線"), say("Zero line", "ゼロの線")]], [NUMBER_HEADER])
    )
    page.blocks.append(Block(top, left, [[axis.low, 0.0], [axis.high, 0.0]], [NOTE]))
    ends, zeros = (Area(top, column, top + 1, column, page.name) for column in (left, left + 1))
    actuals, predictions, residuals = points
    name = shortened(y_name)
    return [
        Chart(
            "scatter",
            say("Actual against predicted", "実測値と予測値"),
            UNPLACED,
            [Series("", predictions, actuals, "points"), Series("", ends, ends, "guide")],
            axis,
            axis._replace(title=say(f"Actual {name}", f"実測値: {name}")),
        ),
        Chart(
            "scatter",
            say("Residuals", "残差"),
            UNPLACED,
            [Series("", predictions, residuals, "points"), Series("", ends, zeros, "guide")],
            axis,
            round_axis(say("Actual − predicted", "実測値 − 予測値"), errors, -errors),
        ),
    ], notes
