"""The report on a long table, which holds many series one under another."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.models.forecasts import Forecast
from xlregress.reports.analysis import Analysis, free_names
from xlregress.reports.figures import series_format, stamp_format
from xlregress.reports.first_sheet import series_sheet
from xlregress.reports.forecasts import listing_page
from xlregress.reports.sheet import Sheet, Style
from xlregress.reports.summary import Exhibit, Summary
from xlregress.table import Cell, Table

_MOST_LISTED = 120


class Outcome(NamedTuple):
    """All that is kept of a series, whose model may be large."""

    forecast: Forecast
    season: Cell
    warnings: list[str]
    notes: list[str]
    name: str


@dataclass(frozen=True, eq=False)
class LongReport(Analysis):
    source: str
    by: str
    outcomes: dict[str, Outcome | UserError]  # At least one is not an error.

    @cached_property
    def _done(self) -> dict[str, Outcome]:
        return {level: each for level, each in self.outcomes.items() if isinstance(each, Outcome)}

    @property
    def model_table(self) -> Table:
        return []

    @cached_property
    def summary(self) -> Summary:
        done, first = self._done, next(iter(self._done.values()))
        name, by, count = shortened(first.name), shortened(self.by), len(self.outcomes)
        warnings = [
            f"{shortened(level)}: {warning}"
            for level, each in sorted(self.outcomes.items(), key=lambda item: item[0] in done)
            for warning in (each.warnings if isinstance(each, Outcome) else [str(each)])
        ]
        rows: list[list[Cell]] = [
            [level, each.forecast.calendar.period(float(stamp)), *rest]  # type: ignore[arg-type]
            for level, each in done.items()
            for stamp, *rest in each.forecast.table()[1:]
        ]
        note = say(
            f"These are the first {_MOST_LISTED} of {len(rows):,} rows. The report's Forecast sheet and --json have them all.",
            f"{len(rows):,} 行のうち、先頭の {_MOST_LISTED} 行です。すべての行は、レポートの予測値シートと --json にあります。",
        )
        header = [self.by, *first.forecast.table()[0]]
        seasons: Table = [
            [self.by, say("Season (1: none)", "季節の周期（1 はなし）")],
            *([level, each.season] for level, each in done.items()),
        ]
        return Summary(
            say(f"Forecasting {name}", f"「{name}」の予測"),
            say(
                f"An automatic forecast for each {by} of {self.source}.",
                f"{self.source} の「{by}」ごとの自動予測です。",
            ),
            say(
                f"Series forecast: {len(done):,} of {count:,}.",
                f"{count:,} 系列のうち {len(done):,} 系列を予測しました。",
            ),
            warnings,
            None,
            Exhibit(say("Forecast", "予測"), [header, *rows[:_MOST_LISTED]], note * (len(rows) > _MOST_LISTED)),
            None,
            Exhibit(say("Seasons", "季節性"), seasons),
            [note for note in first.notes if all(note in each.notes for each in done.values())],
        )

    def sheets(self, taken_names: Collection[str] = ()) -> list[Sheet]:
        first, name = free_names([say("Summary", "概要"), say("Forecast", "予測値")], taken_names)
        header = [self.by, *next(iter(self._done.values())).forecast.table()[0]]
        page = listing_page(name, say("Forecast", "予測"), "", header)
        top = page.row
        for level, (forecast, *_) in self._done.items():
            numbers = series_format(np.concatenate([forecast.lower, forecast.upper]))
            styles = (
                Style(align="right"),
                Style(number_format=stamp_format(forecast.calendar)),
                Style(number_format=numbers),
            )
            page.rows([[level, *row] for row in forecast.table()[1:]], *styles)
        return [series_sheet(first, self.summary, None, None, []), page.sheet(frozen_rows=top)]

    def json_fields(self) -> dict[str, Any]:
        return {
            "kind": "SERIES",
            "forecast": [[level, *row] for level, each in self._done.items() for row in each.forecast.table()[1:]],
            "series": {
                level: {"season": each.season, "notes": each.notes + each.warnings}
                if isinstance(each, Outcome)
                else {"error": str(each)}
                for level, each in self.outcomes.items()
            },
        }
