"""What a workbook knows of a table that its values do not show."""

from collections.abc import Iterable
from dataclasses import replace

from xlregress.inputs.grid import Grid


def with_workbook(
    grid: Grid, merged: Iterable[tuple[int, int, int, int]] = (), dated: Iterable[int] = (), totals: Iterable[int] = ()
) -> Grid:
    """Everything counts from 0 at the grid's corner.

    `merged` holds the top, left, height and width of merged areas, `dated` the columns that are formatted as dates,
    and `totals` the totals rows of Excel tables.
    """
    areas = [area for area in merged if min(area[:2]) >= 0 and area[0] < grid.height and area[1] < grid.width]
    if areas:
        grid = replace(grid, numbers=grid.numbers.copy("F"), codes=grid.codes.copy("F"))
    for top, left, height, width in areas:
        # A value holds for every row that it spans. Across, only a number does: a title would pass for a header.
        span = slice(top, top + height), slice(left, left + (1 if grid.codes[top, left] else width))
        grid.numbers[span], grid.codes[span] = grid.numbers[top, left], grid.codes[top, left]
    return replace(grid, dated=frozenset(dated), totals=frozenset(row + grid.first_row for row in totals))
