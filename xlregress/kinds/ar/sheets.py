"""A forecast and its backtest value by value, and the charts that are drawn from them."""

import math

import numpy as np

from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.kinds.ar.backtesting import Backtest
from xlregress.kinds.ar.diagnostics import Correlogram, correlogram
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.kinds.ar.model import Forecast
from xlregress.reports.figures import round_axis, series_format, stamp_format
from xlregress.reports.first_sheet import UNPLACED
from xlregress.reports.page import Page, width_for
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Axis, Block, Chart, Series, Sheet, Style
from xlregress.table import Cell, Floats, Table, number_rows

_FEWEST_SHOWN, _MOST_SHOWN = 72, 500
_WIDTH = 17
_LABELS = 7
_CORRELATIONS = 8  # Their first column.


def _forecast_rows(forecast: Forecast, stamps: Floats, values: Floats) -> Table:
    """The stamp, the actual value, the forecast, its limits, and the base and height of the band between them.

    The band runs along the actual values with no height, because Excel draws an area down to 0 at an empty cell.
    """
    rows: list[list[Cell]] = [
        [stamp, value, "", "", "", value, 0.0] for stamp, value in zip(stamps.tolist(), values.tolist(), strict=True)
    ]
    ahead = np.column_stack([forecast.stamps, forecast.values, forecast.lower, forecast.upper]).tolist()
    return rows + [[stamp, "", value, lower, upper, lower, upper - lower] for stamp, value, lower, upper in ahead]


def forecast_chart(cells: Area, level: float, x: Axis, y: Axis) -> Chart:
    """Of cells that are laid out as `_forecast_rows` has them."""
    stamps, actual, forecast, _, _, base, height = (
        cells._replace(left=column, right=column) for column in range(cells.left, cells.right + 1)
    )
    share = f"{100 * level:g}%"
    series = [
        Series("", stamps, base, "base"),
        Series(say(f"{share} limits", f"{share} 予測区間"), stamps, height, "band"),
        Series(say("Actual", "実測値"), stamps, actual, "line"),
        Series(say("Forecast", "予測値"), stamps, forecast, "accent line"),
    ]
    x = x._replace(step=math.ceil((cells.bottom - cells.top + 1) / _LABELS))
    return Chart("line", say("Forecast", "予測"), UNPLACED, series, x, y, legend=True)


def forecast_header(forecast_table: Table) -> list[Cell]:
    stamp, *ahead = forecast_table[0]
    return [stamp, say("Actual", "実測値"), *ahead, say("Band: base", "帯の下端"), say("Band: height", "帯の高さ")]


def forecast_sheet(name: str, analysis: Autoregression) -> tuple[Sheet, Chart, list[Chart]]:
    """The sheet, the chart of the forecast, and those of the autocorrelations."""
    forecast, series = analysis.forecast, analysis.model.series
    drawn = min(len(forecast.values), _MOST_SHOWN)
    values = series.values[-min(max(4 * drawn, _FEWEST_SHOWN), _MOST_SHOWN) :]
    stamps = np.arange(1.0 - len(values), 1)
    if series.stamps is not None and forecast.calendar.unit != "step":
        stamps = series.stamps[-len(values) :]
    page = Page(name, [*[_WIDTH] * 7, 4, *[12] * 5], 5)
    page.title(say("Forecast", "予測"))
    page.paragraph(
        say(
            f"The last {len(values):,} values, then the forecast. The columns on the right serve the charts.",
            f"直近の {len(values):,} 個の値と、その先の予測です。右側の列はグラフ用です。",
        ),
        NOTE,
    )
    page.header(forecast_header(forecast.table()), NUMBER_HEADER)
    top, dates, shown = page.row, stamp_format(forecast.calendar), series_format(series.values)
    styles = [Style(number_format=dates), *[Style(number_format=shown)] * 4, Style("note", shown)]
    page.rows(_forecast_rows(forecast, stamps, values), *styles)
    y = round_axis(shortened(series.name), values, forecast.lower[:drawn], forecast.upper[:drawn])
    cells = Area(top, 0, top + len(values) + drawn - 1, 6, name)
    chart = forecast_chart(cells, forecast.level, Axis(forecast.calendar.heading, dates), y)
    if drawn < len(forecast.values):
        chart = chart._replace(title=say(f"Forecast: the first {drawn} steps", f"予測（先頭の {drawn} 期）"))
    correlations = _correlations(page, top, correlogram(analysis.model))
    return page.sheet(frozen_rows=top, printed_columns=5), chart, correlations


def _correlations(page: Page, top: int, found: Correlogram) -> list[Chart]:
    bound, lag = np.full(len(found.lags), found.bound), say("Lag", "ラグ")
    header = [lag, "ACF", "PACF", say("Upper", "上限"), say("Lower", "下限")]
    rows = number_rows(np.column_stack([found.lags, found.acf, found.pacf, bound, -bound]))
    page.blocks.append(Block(top - 1, _CORRELATIONS, [header], [NUMBER_HEADER]))
    page.blocks.append(Block(top, _CORRELATIONS, rows, [NOTE, Style("note", "0.000")]))
    lags, acf, pacf, upper, lower = (
        Area(top, column, top + len(rows) - 1, column, page.name) for column in range(_CORRELATIONS, _CORRELATIONS + 5)
    )
    guides = [Series("", lags, upper, "guide"), Series("", lags, lower, "guide")]
    x = Axis(lag, "0", step=math.ceil(len(rows) / 12))
    y = round_axis(say("Correlation", "相関係数"), np.nan_to_num(found.acf), np.nan_to_num(found.pacf), bound, -bound)
    titles = {
        say("Autocorrelation (ACF)", "自己相関（ACF）"): acf,
        say("Partial autocorrelation (PACF)", "偏自己相関（PACF）"): pacf,
    }
    return [
        Chart("column", title, UNPLACED, [Series("", lags, bars, "bars"), *guides], x, y)
        for title, bars in titles.items()
    ]


def backtest_sheet(name: str, model: FittedAr, backtest: Backtest) -> Sheet:
    header, *rows = backtest.rows()
    page = Page(name, [width_for([each], _WIDTH) for each in header])
    page.title(say("Backtest", "過去のデータでの検証"))
    page.paragraph(backtest.verdict, NOTE)
    page.header(header, NUMBER_HEADER)
    top, shown = page.row, Style(number_format=series_format(model.series.values))
    page.rows(rows, Style(number_format=stamp_format(backtest.calendar)), *[shown] * 4, Style())
    return page.sheet(frozen_rows=top)
