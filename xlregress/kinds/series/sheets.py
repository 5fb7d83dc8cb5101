"""The trend and the season, and the backtest, value by value."""

import numpy as np

from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.kinds.series import saved
from xlregress.kinds.series.backtesting import Backtest
from xlregress.kinds.series.fitting import FittedSeries
from xlregress.models.forecasts import past_stamps
from xlregress.reports.figures import round_axis, series_format, stamp_format
from xlregress.reports.first_sheet import UNPLACED, Gallery
from xlregress.reports.forecasts import listing_page, spaced, with_blanks
from xlregress.reports.sheet import Area, Axis, Chart, Series, Sheet, Style
from xlregress.table import ExcelError

_CYCLES_DRAWN = 3
_ACTUAL, _TREND, _SEASONS = 1, 2, 3  # Their columns.


def components_sheet(name: str, model: FittedSeries) -> tuple[Sheet, Gallery]:
    (header, columns), (calendar, _) = saved.components(model), past_stamps(model.series)
    about = say(
        "Each actual value is the sum of the columns to its right.", "実測値は、その右側の列の合計に一致します。"
    )
    page = listing_page(name, say("Trend and season", "トレンドと季節性"), about, header)
    top, dates = page.row, stamp_format(calendar)
    page.rows(with_blanks(columns), Style(number_format=dates), Style(number_format=series_format(model.series.values)))
    tame = np.delete(model.series.values, model.wild)[-len(columns) :]

    def chart(column: int, count: int) -> Chart:
        stamps, actual, part = (Area(page.row - count, at, page.row - 1, at, name) for at in (0, _ACTUAL, column))
        x, values = spaced(Axis("", dates), stamps), columns[-count:, column]
        if column != _TREND:
            y = round_axis(say("Added to the trend", "トレンドとの差"), values)
            return Chart("line", header[column], UNPLACED, [Series("", stamps, part, "accent line")], x, y)
        lines = [Series(header[_ACTUAL], stamps, actual, "line"), Series(header[_TREND], stamps, part, "accent line")]
        return Chart(
            "line", header[_TREND], UNPLACED, lines, x, round_axis(shortened(model.series.name), tame, values), True
        )

    charts = [chart(_TREND, len(columns))] + [
        chart(_SEASONS + model.core.periods.index(period), min(round(_CYCLES_DRAWN * period), len(columns)))
        for period in model.seasons
    ]
    return page.sheet(frozen_rows=top), Gallery(
        say("Trend and season", "トレンドと季節性"), [[each] for each in charts], ""
    )


def backtest_sheet(name: str, model: FittedSeries, backtest: Backtest) -> Sheet:
    header, *rows = backtest.rows()
    page = listing_page(name, say("Backtest", "過去のデータでの検証"), backtest.method, header)
    top, errors = page.row, Style(number_format=series_format(model.series.values))
    shown = [["" if cell is ExcelError.NA else cell for cell in row] for row in rows]
    page.rows(shown, Style(), *[errors] * 3, Style(number_format="0%"))
    return page.sheet(frozen_rows=top)
