"""The forecasts of series that stand side by side, on the steps that follow the latest value of any."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from xlregress import progress
from xlregress.core.threads import single_blas_thread
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.body import Body
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.times import time_columns
from xlregress.models.coefficients import limit_labels
from xlregress.models.forecasts import Forecast, future_stamps
from xlregress.table import Cell, ExcelError, Floats, Table, fitting_a_cell, number_rows

Item = TypeVar("Item")
Result = TypeVar("Result")


def with_own_dates(series: Grid, order: Grid | None, options: ReadOptions) -> tuple[Grid, Grid | None]:
    """Without an order, dates at the left of the range are the order, and no series."""
    if order is not None or min(series.numbers.shape) < 2:
        return series, order
    body = Body(series, series.width - 1, options)
    dated = time_columns(body, body.rows, by_values=True) if len(body.rows) else {}
    count = next(index for index in range(series.width) if index not in dated)
    if not count:
        return series, None
    return _columns(series, slice(count, None)), _columns(series, slice(count))


def _columns(grid: Grid, which: slice) -> Grid:
    """As long as the range was selected, which tells whether another range has the same rows."""
    part = grid.part(columns=which)
    return replace(part, given=(grid.given[0], part.width))


def each_series(series: Grid, order: Grid | None) -> list[Grid]:
    """A column each; or a row each, where the dates run across."""
    if min(series.numbers.shape) == 1:
        return [series]
    is_across = order is not None and order.height == 1 < order.width
    down = series.turned() if is_across else series
    columns = [_columns(down, slice(at, at + 1)) for at in range(down.width)]
    return [column.turned() for column in columns] if is_across else columns


def latest(every: Sequence[Series]) -> Series:
    return max(every, key=_end)


def steps_behind(series: Series, leader: Series) -> int:
    if series is leader:
        return 0
    if series.calendar.unit == "step" or leader.stamps is None:
        return abs(_row(leader, -1) - _row(series, -1))
    due = series.calendar.stamps(np.arange(1, len(leader.values) + len(series.ahead_places) + 1))
    return int(np.count_nonzero(due <= leader.stamps[-1]))


def _end(series: Series) -> float:
    if series.stamps is not None:
        return series.stamps[-1]
    return _row(series, -1) * (-1 if _row(series, -1) < _row(series, 0) else 1)


def _row(series: Series, at: int) -> int:
    return int(series.places[at]) + series.layout.body.start


def each_alone(items: Sequence[Item | UserError], work: Callable[[Item], Result]) -> list[Result | UserError]:
    """One that fails does not stop the rest, unless all do."""

    def attempt(item: Item | UserError) -> Result | UserError:
        try:
            return item if isinstance(item, UserError) else work(item)
        except UserError as error:
            return error

    with single_blas_thread():  # Set once, as setting it costs as much as a small fit.
        results = progress.each(items, attempt)
    if len(errors := [result for result in results if isinstance(result, UserError)]) == len(results):
        raise errors[0]
    return results


def side_by_side(
    columns: Sequence[Grid],
    every: Sequence[Series | UserError],
    results: Sequence[Forecast | UserError],
    leader: Series,
) -> Table:
    """Each forecast starts after its own series' last value. One that failed has its reason in the first row."""
    behind, first = next(
        (steps_behind(series, leader), result)
        for series, result in zip(every, results, strict=True)
        if isinstance(series, Series) and isinstance(result, Forecast)
    )
    if len(results) == 1:
        return first.table()
    stamps = future_stamps(leader.calendar, len(first.values) - behind)
    rows: list[list[Cell]] = [[leader.calendar.heading], *([stamp] for stamp in stamps.tolist())]
    for number, (column, series, result) in enumerate(zip(columns, every, results, strict=True), 1):
        cells: Table
        if isinstance(result, UserError):
            error = ExcelError[result.code]
            cells = [[error, "" if at else fitting_a_cell(str(result)), ""] for at in range(len(stamps))]
        else:
            cells = number_rows(_at(stamps, result))
        has_name = isinstance(series, Series) and series.layout.header is not None
        name = series.name if isinstance(series, Series) and has_name else column.label(0, 0) * bool(column.codes[0, 0])
        name = shortened(name) or say(f"Series {number}", f"系列 {number}")
        header: list[Cell] = [f"{name}: {label}" for label in (say("Forecast", "予測値"), *limit_labels(first.level))]
        for row, more in zip(rows, [header, *cells], strict=True):
            row += more
    return rows


def _at(stamps: Floats, forecast: Forecast) -> Floats:
    """NaN at the dates that a series on another calendar does not have."""
    values = np.column_stack([forecast.values, forecast.lower, forecast.upper])
    if forecast.calendar.unit == "step":
        return values[-len(stamps) :]
    places = np.minimum(np.searchsorted(forecast.stamps, stamps - 1e-6), len(values) - 1)
    return np.where(np.abs(forecast.stamps[places] - stamps)[:, None] < 1e-6, values[places], np.nan)
