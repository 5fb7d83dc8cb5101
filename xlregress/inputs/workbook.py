"""What a workbook knows of a table that its values do not show."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from xlregress.inputs.grid import Grid
from xlregress.table import Indices


def with_workbook(
    grid: Grid,
    merged: Iterable[tuple[int, int, int, int]] = (),
    dated: Collection[int] = (),
    totals: Iterable[int] = (),
    hidden: Iterable[int] = (),
) -> Grid:
    """Everything counts from 0 at the grid's corner.

    `merged` holds the top, left, height and width of merged areas, `dated` the columns that are formatted as dates,
    `totals` the totals rows of Excel tables, and `hidden` the rows that a filter hides.
    """
    areas = [area for area in merged if min(area[:2]) >= 0 and area[0] < grid.height and area[1] < grid.width]
    if areas:
        grid = replace(grid, numbers=grid.numbers.copy("F"), codes=grid.codes.copy("F"))
    for top, left, height, width in areas:
        # A value holds for every row that it spans. Across, only a number does: a title would pass for a header.
        span = slice(top, top + height), slice(left, left + (1 if grid.codes[top, left] else width))
        grid.numbers[span], grid.codes[span] = grid.numbers[top, left], grid.codes[top, left]
    origins = tuple(grid.origin(index)._replace(is_dated=index in dated) for index in range(grid.width))
    totals, hidden = (frozenset(row + grid.first_row for row in rows) for rows in (totals, hidden))
    return replace(grid, origins=origins, totals=totals, hidden=hidden)


def filled_down(grid: Grid, columns: list[int], rows: Indices) -> Grid:
    """With each blank cell of these columns taking the value above it, as if they were merged. Empty rows stay so."""
    rows = rows[grid.filled[rows].any(axis=1)]
    filled = replace(grid, numbers=grid.numbers.copy("F"), codes=grid.codes.copy("F"))
    for index in columns:
        source = rows[np.maximum.accumulate(grid.filled[rows, index] * np.arange(len(rows)))]
        filled.numbers[rows, index], filled.codes[rows, index] = grid.numbers[source, index], grid.codes[source, index]
    return filled
