"""A forecast and its backtest value by value, and the charts that are drawn from them."""

import math

import numpy as np

from xlregress.host import say
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.kinds.ar.backtesting import Backtest
from xlregress.kinds.ar.diagnostics import Correlogram, correlogram
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.reports.figures import round_axis, series_format, stamp_format
from xlregress.reports.first_sheet import UNPLACED, Gallery
from xlregress.reports.forecasts import FORECAST_WIDTHS, lay_forecast, listing_page
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Axis, Block, Chart, Series, Sheet, Style
from xlregress.table import Floats, number_rows

_CORRELATIONS = 8  # Their first column.


def forecast_sheet(name: str, analysis: Autoregression) -> tuple[Sheet, Chart, Gallery]:
    """The sheet, the chart of the forecast, and those of the autocorrelations."""
    page = Page(name, [*FORECAST_WIDTHS, 4, *[12] * 5], 5)
    top, chart = lay_forecast(page, analysis.model.series, analysis.forecast)
    correlations = Gallery(
        say("How the values depend on earlier ones", "過去の値との関係"),
        [_correlations(page, top, correlogram(analysis.model))],
        say(
            "Of the series as modelled. A bar that passes the dashed lines is unlikely to be chance.",
            "モデル化した系列の値です。破線を超える棒は、偶然とは考えにくい相関を示します。",
        ),
    )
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


def backtest_sheet(name: str, model: FittedAr, backtest: Backtest, rivals: dict[str, Floats]) -> Sheet:
    errors = [
        [say(f'Error of "{each.lower()}"', f"「{each}」の誤差"), *(backtest.actual - rivals[each]).tolist()]
        for each in rivals
    ]
    header, *rows = ([*row, *more] for row, *more in zip(backtest.rows(), *errors, strict=True))
    page = listing_page(name, say("Backtest", "過去のデータでの検証"), backtest.verdict, header)
    top, shown = page.row, Style(number_format=series_format(model.series.values))
    page.rows(rows, Style(number_format=stamp_format(backtest.calendar)), *[shown] * 4, Style(), shown)
    return page.sheet(frozen_rows=top)
