"""Finds the table in a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlregress.errors import UserError
from xlregress.files.contents import Content
from xlregress.inputs.grid import Grid, read_grid, shortened
from xlregress.inputs.layout import HEAD_ROWS, table_names, word_at
from xlregress.inputs.levels import level_key
from xlregress.inputs.notes import listed

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_ADDRESS = re.compile(r"\$?[A-Z]{1,3}(\$?[1-9]\d*)?:\$?[A-Z]{1,3}(\$?[1-9]\d*)?", re.IGNORECASE)


def read_table(
    path: Path,
    column: str,
    sheet: str | None = None,
    address: str | None = None,
    encoding: str | None = None,
    has_y: bool = True,
    needs_several: bool = True,
    contents: Callable[[Grid], Mapping[int, Content]] = lambda _: {},
) -> Grid:
    """The table of a CSV, TSV or xlsx file. Among several sheets, it is on the one that has `column`.

    Without a y, a row of words alone may be a row to predict, so nothing is dropped from the foot. `needs_several`
    says that a table of one column would not do, which can settle what the comma of a line such as 1,5 is. `contents`
    says what some of the table's columns hold, which a text file cannot show by itself.
    """

    def table_in(rows: list[list[Any]]) -> tuple[Grid, Sequence[int]]:
        """With the file's column for each of the table's."""
        grid, left = _at_address(rows, address, path.name) if address else (read_grid(rows, path.name), 0)
        if not grid.height:
            raise UserError(f"{path.name}: there are no cells to read.", f"{path.name}: 読み込むセルがありません。")
        return (grid, range(left, left + grid.width)) if address else _without_surroundings(grid, column, has_y)

    if path.suffix.lower() in _WORKBOOKS:
        from xlregress.files.xlsx_reader import read_sheet, sheet_tops

        return table_in(read_sheet(path, _chosen_sheet(sheet_tops(path, HEAD_ROWS), sheet, column, path.name)))[0]
    from xlregress.files.csv_reader import read_csv

    file = read_csv(path, encoding, column, needs_several)
    grid, columns = table_in(file.cells)
    if sum(file.reread(columns[index], content) for index, content in contents(grid).items() if index < len(columns)):
        grid, _ = table_in(file.cells)
    return replace(grid, from_decimal_commas=file.has_decimal_comma)


def _chosen_sheet(tops: dict[str, list[tuple[Any, ...]]], wanted: str | None, column: str, name: str) -> str:
    if wanted is not None:
        found = [title for title in tops if level_key(title) == level_key(wanted)]
        if not found:
            raise UserError(
                f'{name} has no sheet "{shortened(wanted)}". It has {listed(list(tops))}.',
                f"{name} に「{shortened(wanted)}」というシートはありません。あるのは{listed(list(tops))}です。",
            )
        return found[0]
    key = level_key(column)
    filled = [title for title, rows in tops.items() if rows] or list(tops)[:1]
    found = [
        title for title in filled if any(level_key(str(cell)) == key for row in tops[title] for cell in row)
    ] or filled
    if len(found) > 1:
        raise UserError(
            f"{name} has tables on the sheets {listed(found)}. Choose one with --sheet.",
            f"{name} はシート{listed(found)}に表があります。--sheet で 1 つ選んでください。",
        )
    return found[0]


def _at_address(rows: list[list[Any]], address: str, name: str) -> tuple[Grid, int]:
    """With the place of its first column."""
    from openpyxl.utils.cell import range_boundaries

    if not (parts := _ADDRESS.fullmatch(address)) or bool(parts[1]) != bool(parts[2]):
        raise UserError(
            f'--range: "{shortened(address)}" is not a range. Write it as C5:H40 or C:H.',
            f"--range: 「{shortened(address)}」は範囲ではありません。C5:H40 や C:H のように書いてください。",
        )
    left, top, right, bottom = range_boundaries(address)
    return read_grid([row[left - 1 : right] for row in rows[(top or 1) - 1 : bottom]], name, top or 1), (left or 1) - 1


def _without_surroundings(grid: Grid, column: str, has_y: bool) -> tuple[Grid, list[int]]:
    """Drops the titles above the table, the notes under it, and the margins and remarks beside it.

    Also gives the columns that are left.
    """
    header, _ = table_names(grid, sought=column)
    grid = grid.part(slice(header, None))
    bottom = grid.height
    while has_y and bottom > 1 and _is_note(grid, bottom - 1):
        bottom -= 1
    filled = grid.filled[:bottom]
    columns = np.flatnonzero(filled.any(axis=0))
    blocks = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    extents = [np.flatnonzero(filled[:, block].any(axis=1)) for block in blocks]
    least = min(3, max(map(len, extents)))
    tables = [(block, rows) for block, rows in zip(blocks, extents, strict=True) if len(rows) >= least]
    # An empty column inside one table is only a spacer, and both sides then span the same rows.
    if len({(rows[0], rows[-1]) for _, rows in tables}) > 1:
        raise UserError(
            f"{grid.name} holds several tables side by side. Choose one with --range, as in --range A1:D20.",
            f"{grid.name} には複数の表が横に並んでいます。--range A1:D20 のように 1 つ選んでください。",
        )
    kept = np.concatenate([block for block, _ in tables]).tolist()
    return grid.part(slice(0, bottom), kept), kept


def _is_note(grid: Grid, row: int) -> bool:
    """Whether a row at the foot is empty, or is prose: words alone, set apart or in one cell of a wider table."""
    cells = np.flatnonzero(grid.filled[row]).tolist()
    if not all(word_at(grid, row, column) for column in cells):
        return False
    set_apart = not grid.filled[max(row - 5, 0) : row].any(axis=1).all()
    return not cells or set_apart or len(cells) == 1 < grid.filled[0].sum()
