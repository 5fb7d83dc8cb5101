"""Rows with their names and inputs beside the results, and a filter, so that they can be ranked where they stand."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.reports.figures import date_format, size_format
from xlregress.reports.page import PAGE_WIDTH, Page, width_for
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Sheet, Style
from xlregress.table import Cell, Indices, Table

_MOST_NAMES = 2
_MOST_INPUT_CELLS, _FEWEST_INPUTS = 500_000, 3  # More would take longer to write than the rest of a report.
_BUTTON = 2  # The room that a filter's button takes in a header.


class Listed(NamedTuple):
    header: str
    cells: Sequence[Cell]
    number_format: str = "General"


def result_columns(table: Table) -> list[Listed]:
    return [Listed(str(name), cells, size_format(cells)) for name, *cells in zip(*table, strict=True)]


def case_columns(data: Dataset, table: Table) -> list[Listed]:
    """Of a table that starts with the predictors."""
    columns = result_columns(table)
    for at, each in enumerate(data.blueprint.predictors):
        columns[at] = columns[at]._replace(number_format=input_format(data, each))
    return columns


def input_format(data: Dataset, predictor: Predictor) -> str:
    """An input shows every digit, as it is to be set."""
    return date_format() if not predictor.levels and data.holds_dates(predictor) else "General"


def row_names(grid: Grid, header: int | None, rows: Indices, used: Collection[int]) -> list[Listed]:
    """The first columns that the model does not use and that can name a row: those with text, or the leftmost."""
    naming = [at for at in range(grid.width) if at not in used and (grid.codes[rows, at].any() or not at)]
    return [
        Listed(
            (header is not None and grid.label(header, at)) or say("Name", "名前"),
            _cells(grid, rows, at),
            date_format() if grid.origin(at).is_dated else "General",
        )
        for at in naming[:_MOST_NAMES]
        if grid.filled[rows, at].any()
    ]


def inputs(data: Dataset, grid: Grid, rows: Indices, columns: Sequence[int]) -> list[Listed]:
    """The predictors' cells as they were typed. `columns` are their places in the grid."""
    shown = list(zip(data.blueprint.predictors, columns, strict=True))
    return [
        Listed(
            each.name,
            _cells(grid, rows, at),
            input_format(data, each),
        )
        for each, at in shown[: max(_MOST_INPUT_CELLS // max(len(rows), 1), _FEWEST_INPUTS)]
    ]


def inputs_left_out(data: Dataset, shown: Sequence[Listed]) -> str:
    count = len(data.blueprint.predictors)
    note = say(
        f" To keep the file small, only the first {len(shown):,} of the {count:,} inputs are listed.",
        f"ファイルが大きくなるため、{count:,} 個の説明変数のうち先頭の {len(shown):,} 個のみ載せています。",
    )
    return note * (len(shown) < count)


def _cells(grid: Grid, rows: Indices, at: int) -> list[Cell]:
    numbers = grid.numbers[rows, at]
    cells: list[Cell] = numbers.tolist()
    for place in np.flatnonzero(np.isnan(numbers)).tolist():
        cells[place] = grid.cell(rows[place], at)
    return cells


def listing_sheet(
    name: str, columns: Sequence[Listed], title: str = "", notes: Sequence[str] = (), printed: int = 0
) -> Sheet:
    """Without a title, the header is the first row. `printed` is the number of columns to print, or 0 for all."""
    widths = [
        max(width_for([each.header], 8, 20) + _BUTTON, width_for(each.cells[:200], 12 * (at > 0), 40))
        for at, each in enumerate(columns)
    ]
    page = Page(name, widths, min(int(np.searchsorted(np.cumsum(widths), 100)) + 1, printed or len(widths)))
    if title:
        page.title(title)
    for note in notes:
        page.paragraph(note, NOTE)
    # Centred, as a filter's button would cover the end of a header at the right.
    page.header([each.header for each in columns], *[NUMBER_HEADER._replace(align="center")] * 2)
    top = page.row
    # Text at the left would touch the number before it.
    is_centred = [
        not at or any(isinstance(cell, str) and cell for cell in each.cells[:20]) for at, each in enumerate(columns)
    ]
    styles = (
        Style("body", each.number_format, "center" if centred else None)
        for each, centred in zip(columns, is_centred, strict=True)
    )
    page.rows(list(zip(*(each.cells for each in columns), strict=True)), *styles)
    return page.sheet(
        frozen_rows=top,
        filtered=Area(top - 1, 0, page.row - 1, len(columns) - 1),
        landscape=sum(widths[: printed or None]) > 110,
        printed_columns=printed,
        page_width=PAGE_WIDTH,
    )
