"""A forecast in a report: its sentence, its table, its sheet and its chart."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.series import Series as TimeSeries
from xlregress.models.forecasts import Forecast
from xlregress.reports.analysis import FITTED, TESTED
from xlregress.reports.figures import in_words, round_axis, series_format, stamp_format
from xlregress.reports.first_sheet import UNPLACED
from xlregress.reports.page import Page, width_for
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Axis, Chart, Series, Style
from xlregress.reports.summary import Exhibit
from xlregress.table import Cell, Floats, Indices, Table

Result = TypeVar("Result")

FORECAST_WIDTHS = (17,) * 7
_FEWEST_SHOWN, _MOST_SHOWN = 72, 500
_MOST_LISTED = 24
_NONE = np.empty(0, np.intp)


def forecast_headline(forecast: Forecast) -> str:
    ends = [float(column[-1]) for column in (forecast.values, forecast.lower, forecast.upper)]
    value, lower, upper = (in_words(end, detail=min(ends[2] - ends[1], abs(ends[0]))) for end in ends)
    when, share = forecast.calendar.period(forecast.stamps[-1]), f"{100 * forecast.level:g}%"
    en, ja = (f"step {when}", f"{when} 期先") if forecast.calendar.unit == "step" else (when, f"{when} ")
    return say(
        f"The forecast for {en} is {value}, with {share} limits of {lower} and {upper}.",
        f"{ja}の予測値は {value} で、{share} 予測区間は {lower} から {upper} です。",
    )


def backtested(work: Callable[[], Result]) -> Result | UserError:
    """A backtest as its stage of the report, or why there is none."""
    with progress.stage(FITTED, TESTED, say("Backtesting", "過去のデータで検証中")):
        try:
            return work()
        except UserError as error:
            return error


def untested(error: UserError) -> str:
    return say(f"The forecasts could not be tested. {error}", f"予測を検証できませんでした。{error}")


def forecast_exhibit(forecast: Forecast, values: Floats) -> Exhibit:
    """Dates are text here, so that the table reads the same when printed."""
    header, *rows = forecast.table()
    stamps = forecast.stamps[:_MOST_LISTED].tolist()
    shown = [[forecast.calendar.period(stamp), *row[1:]] for stamp, row in zip(stamps, rows, strict=False)]
    note = say(
        f"These are the first {_MOST_LISTED} of {len(rows):,} steps.",
        f"{len(rows):,} 期のうち、先頭の {_MOST_LISTED} 期です。",
    )
    formats = dict.fromkeys((1, 2, 3), series_format(values))
    return Exhibit(say("Forecast", "予測"), [header, *shown], note * (len(rows) > _MOST_LISTED), formats)


def lay_forecast(page: Page, series: TimeSeries, forecast: Forecast, wild: Indices = _NONE) -> tuple[int, Chart]:
    """Fills a page's first columns. Returns the first row of values, and their chart, which wild ones may run off."""
    drawn = min(len(forecast.values), _MOST_SHOWN)
    shown = slice(-min(max(4 * drawn, _FEWEST_SHOWN), _MOST_SHOWN), None)
    values, tame = series.values[shown], np.delete(series.values, wild)[shown]
    is_dated = series.stamps is not None and forecast.calendar.unit != "step"
    stamps = series.stamps[shown] if series.stamps is not None and is_dated else np.arange(1.0 - len(values), 1)
    page.title(say("Forecast", "予測"))
    page.paragraph(
        say(
            f"The last {len(values):,} values, then the forecast. The columns on the right serve the charts.",
            f"直近の {len(values):,} 個の値と、その先の予測です。右側の列はグラフ用です。",
        ),
        NOTE,
    )
    page.header(forecast_header(forecast.table()), NUMBER_HEADER)
    top, dates, numbers = page.row, stamp_format(forecast.calendar), series_format(series.values)
    styles = [Style(number_format=dates), *[Style(number_format=numbers)] * 4, Style("note", numbers)]
    page.rows(_forecast_rows(forecast, stamps, values), *styles)
    y = round_axis(shortened(series.name), tame, forecast.lower[:drawn], forecast.upper[:drawn])
    cells = Area(top, 0, top + len(values) + drawn - 1, 6, page.name)
    chart = forecast_chart(cells, forecast.level, Axis(forecast.calendar.heading, dates), y)
    if drawn < len(forecast.values):
        chart = chart._replace(title=say(f"Forecast: the first {drawn} steps", f"予測（先頭の {drawn} 期）"))
    return top, chart


def listing_page(name: str, title: str, note: str, header: Sequence[Cell]) -> Page:
    """Ready for its rows."""
    page = Page(name, [width_for([each], FORECAST_WIDTHS[0]) for each in header])
    page.title(title)
    page.paragraph(note, NOTE)
    page.header(header, NUMBER_HEADER)
    return page


def with_blanks(values: Floats) -> list[list[Cell]]:
    """A hole is an empty cell, which a line leaves out."""
    return [["" if math.isnan(value) else value for value in row] for row in values.tolist()]


def spaced(x: Axis, cells: Area) -> Axis:
    """With as many labels as fit side by side, and where it can, each in the same month or hour."""
    step = math.ceil((cells.bottom - cells.top + 1) / (4 if ":" in x.number_format else 8))
    return x._replace(step=12 * math.ceil(step / 12) if step > 6 else step)


def _forecast_rows(forecast: Forecast, stamps: Floats, values: Floats) -> Table:
    """The stamp, the actual value, the forecast, its limits, and the base and height of the band between them.

    The band runs along the actual values with no height, because Excel draws an area down to 0 at an empty cell.
    """
    bases = np.where(np.isnan(values), values[-1], values)
    past = with_blanks(np.column_stack([stamps, values, bases]))
    rows: list[list[Cell]] = [[stamp, value, "", "", "", base, 0.0] for stamp, value, base in past]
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
    return Chart("line", say("Forecast", "予測"), UNPLACED, series, spaced(x, cells), y, legend=True)


def forecast_header(forecast_table: Table) -> list[Cell]:
    stamp, *ahead = forecast_table[0]
    return [stamp, say("Actual", "実測値"), *ahead, say("Band: base", "帯の下端"), say("Band: height", "帯の高さ")]
