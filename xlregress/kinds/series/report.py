"""An automatic forecast's report, from a table."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.column import Column
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.head import find_head
from xlregress.inputs.layout import column_names
from xlregress.inputs.levels import level_key
from xlregress.inputs.ordering import direction_named
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.times import time_columns
from xlregress.kinds.series import saved
from xlregress.kinds.series.backtesting import Backtest, backtest
from xlregress.kinds.series.drivers import rows_ahead
from xlregress.kinds.series.fitting import FittedSeries, fit
from xlregress.kinds.series.long_report import LongReport, Outcome
from xlregress.kinds.series.model import check_steps
from xlregress.kinds.series.seasons import season_cell
from xlregress.kinds.series.several import each_alone
from xlregress.kinds.series.sheets import backtest_sheet, components_sheet
from xlregress.kinds.series.summary import summarise
from xlregress.models.forecasts import Forecast
from xlregress.reports.analysis import REPORT_STEPS, Analysis, Request, fitting, free_names, writing
from xlregress.reports.first_sheet import series_sheet
from xlregress.reports.forecasts import FORECAST_WIDTHS, backtested, lay_forecast
from xlregress.reports.model_sheet import model_sheet, usage_note
from xlregress.reports.page import Page
from xlregress.reports.sheet import Sheet
from xlregress.reports.summary import Summary
from xlregress.table import Indices, Table


def analyse(request: Request) -> Analysis:
    table, y, options, order = request.table, request.y, request.options, request.order
    check_steps(request.steps or 1)
    with fitting():
        if not (by := options.by):
            series = Series.from_table(table, y, order, options, holes=True)
            return SeriesReport(table.name, *_forecast(request, series))
        with progress.stage(0, 0.4):
            every = Series.by(table, y, by, order, options, holes=True)
        if not every:
            raise UserError(
                f'{table.name}: no row has both a value and a "{shortened(by)}". Name the column that tells the series apart.',
                f"{table.name}: 値と「{shortened(by)}」の両方がある行がありません。系列を区別する列を指定してください。",
            )
        levels = {series: level for level, series in every.items()}

        def outcome(series: Series) -> Outcome:
            model, forecast = _forecast(request, series, (by, levels[series]))
            return Outcome(forecast, season_cell(model.seasons), model.warnings(), model.notes(), series.name)

        with progress.stage(0.4, 1):
            return LongReport(table.name, by, dict(zip(every, each_alone(list(every.values()), outcome), strict=True)))


def _forecast(request: Request, series: Series, only: tuple[str, str] = ("", "")) -> tuple[FittedSeries, Forecast]:
    options, steps = request.options, request.steps or request.options.steps
    names = options.columns or _with_future_values(request, series, only[0])
    model = fit(series, options, series.drivers(None, replace(options, columns=names)) if names else None)
    if not model.drivers:
        return model, model.forecast(steps or REPORT_STEPS, options.level)
    drivers, file = model.drivers, request.ahead
    ahead = drivers.read(file, series.calendar, only=only) if file else rows_ahead(series, drivers.blueprint)
    return model, model.forecast(steps or len(ahead), options.level, ahead)


def _with_future_values(request: Request, series: Series, by: str) -> tuple[str, ...]:
    """The table's columns that --predict has too, or else those that go on after the series' last value."""
    body, ahead = series.body, request.ahead
    if ahead:
        keys = set(map(level_key, column_names(ahead, find_head(ahead, ReadOptions()).rows)))
        found = {index for index, name in enumerate(body.names) if level_key(name) in keys}
    else:
        # One row more may only be that of another series, which is a step further on.
        rows = series.ahead_places + series.layout.body.start
        found = set(np.flatnonzero(body.grid.filled[rows].any(axis=0)).tolist()) if len(rows) > 1 else set()
    # A column with no past, such as an earlier forecast, or one of remarks that never repeat, is no driver.
    past = series.places[series.places >= 0] + series.layout.body.start
    found = {index for index in found if _can_drive(body.grid, index, past)}
    named = [name for name in (by, request.order) if name and not direction_named(name)]
    found -= {body.target, *body.named("ignore"), *(body.find(name, "") for name in named)}
    found -= set(time_columns(body, body.rows, by_values=True)) if found else set()
    if ahead and not found:
        raise UserError(
            f"{ahead.name} has no column of {request.table.name} that could be a driver. Give it the same headers.",
            f"{ahead.name} に、{request.table.name} の要因に当たる列がありません。同じ見出しを付けてください。",
        )
    return tuple(body.names[index] for index in sorted(found))


def _can_drive(grid: Grid, index: int, rows: Indices) -> bool:
    texts = grid.codes[rows, index][grid.codes[rows, index] > 0]
    is_numeric = not np.isnan(Column(grid, index, rows).usable_numbers()).all()
    return is_numeric or 0 < len(np.unique(texts)) <= max(len(texts) / 2, 1)


@dataclass(frozen=True, eq=False)
class SeriesReport(Analysis):
    source: str
    model: FittedSeries
    forecast: Forecast

    @cached_property
    def backtest(self) -> Backtest | UserError:
        return backtested(partial(backtest, self.model, len(self.forecast.values)))

    @cached_property
    def model_table(self) -> Table:
        return saved.write(self.model)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.source, self.model, self.forecast, self.backtest)

    def sheets(self, taken_names: Collection[str] = ()) -> list[Sheet]:
        names = [
            say("Summary", "概要"),
            say("Forecast", "予測値"),
            say("Components", "成分"),
            say("Backtest", "検証"),
            say("Model", "モデル"),
        ]
        first, forecast, components, backtest, model = free_names(names, taken_names)
        summary = self.summary
        with writing():
            page = Page(forecast, FORECAST_WIDTHS, 5)
            top, chart = lay_forecast(page, self.model.series, self.forecast, self.model.wild)
            parts, gallery = components_sheet(components, self.model)
            new_x = "new_x" if self.model.drivers else str(len(self.forecast.values))
            sheets = [
                series_sheet(first, summary, chart, gallery, [usage_note(model, self.model_table, new_x)]),
                page.sheet(frozen_rows=top, printed_columns=5),
                parts,
            ]
            if not isinstance(self.backtest, UserError):
                sheets.append(backtest_sheet(backtest, self.model, self.backtest))
            return [*sheets, model_sheet(model, self.model_table)]

    def json_fields(self) -> dict[str, Any]:
        effects = {"effects": saved.effects(self.model)[1:]} if self.model.drivers else {}
        return {"forecast": self.forecast.table()[1:], **effects}
