"""Finds the table in a file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlregress.errors import UserError
from xlregress.files.contents import Area, Content
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.head import find_head
from xlregress.inputs.layout import HEAD_ROWS, cell_named, find_column
from xlregress.inputs.levels import level_key
from xlregress.inputs.notes import listed
from xlregress.inputs.table_options import ReadOptions

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_ADDRESS = re.compile(r"\$?[A-Z]{1,3}(\$?[1-9]\d*)?:\$?[A-Z]{1,3}(\$?[1-9]\d*)?", re.IGNORECASE)


def read_table(
    path: Path,
    column: str,
    sheet: str | None = None,
    address: str | None = None,
    encoding: str | None = None,
    needs_several: bool = True,
    contents: Callable[[Grid], Mapping[int, Content]] = lambda _: {},
) -> Grid:
    """The table of a CSV, TSV or xlsx file. Among several sheets, it is on the one that has `column`.

    `needs_several` says that a table of one column would not do, which can settle what the comma of a line such as 1,5
    is. `contents` says what some of the table's columns hold, which a text file cannot show by itself.
    """
    area = _area(address) if address else Area()

    def table_in(grid: Grid) -> tuple[Grid, list[int]]:
        """With the grid's column for each of the table's."""
        if not grid.height:
            raise UserError(f"{path.name}: there are no cells to read.", f"{path.name}: 読み込むセルがありません。")
        columns = list(range(grid.width)) if address else _table_columns(grid, column)
        origins = tuple(grid.origin(index)._replace(number=number) for number, index in enumerate(columns, 1))
        return replace(grid if len(columns) == grid.width else grid.part(columns=columns), origins=origins), columns

    if path.suffix.lower() in _WORKBOOKS:
        from xlregress.files.xlsx_reader import read_sheet, sheet_tops

        return table_in(read_sheet(path, _chosen_sheet(sheet_tops(path), sheet, column, path.name), area))[0]
    from xlregress.files.csv_reader import TextFile

    file = TextFile(path, encoding, column, needs_several)
    top, columns = table_in(file.grid(area, {}, HEAD_ROWS))
    return table_in(file.grid(area, {columns[at]: each for at, each in contents(top).items() if at < len(columns)}))[0]


def _chosen_sheet(tops: dict[str, list[Any]], wanted: str | None, column: str, name: str) -> str:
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
    found = [title for title in filled if any(level_key(str(cell)) == key for cell in tops[title][:5000])]
    words = [cell for title in filled for cell in tops[title][:1000] if isinstance(cell, str)]
    if not found and len(filled) > 1 and words and isinstance(key, str):
        find_column(words, column, name)  # Says that no sheet has it, with the nearest name.
    found = found or filled
    if len(found) > 1:
        raise UserError(
            f"{name} has tables on the sheets {listed(found)}. Choose one with --sheet.",
            f"{name} はシート{listed(found)}に表があります。--sheet で 1 つ選んでください。",
        )
    return found[0]


def _area(address: str) -> Area:
    from openpyxl.utils.cell import range_boundaries

    if not (parts := _ADDRESS.fullmatch(address)) or bool(parts[1]) != bool(parts[2]):
        raise UserError(
            f'--range: "{shortened(address)}" is not a range. Write it as C5:H40 or C:H.',
            f"--range: 「{shortened(address)}」は範囲ではありません。C5:H40 や C:H のように書いてください。",
        )
    left, top, right, bottom = range_boundaries(address)
    return Area((left or 1) - 1, (top or 1) - 1, right, bottom)


def _table_columns(grid: Grid, column: str) -> list[int]:
    """Empty columns split a sheet into blocks. The table is the one that has `column`, and those that share its rows."""
    columns = np.flatnonzero(grid.filled.any(axis=0))
    blocks = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    if len(blocks) == 1:
        return columns.tolist()
    parts = [grid.part(columns=block) for block in blocks]
    named = {at: cell[0] for at, part in enumerate(parts) if (cell := cell_named(part, column))}
    # A heading with no numbers under it is a title, or a remark.
    sizes = [int(part.filled.sum()) for part in parts]
    named = {at: row for at, row in named.items() if sizes[at] > 2} or named
    main = max(named or range(len(parts)), key=sizes.__getitem__)
    head = find_head(parts[main], ReadOptions(), header=named.get(main))
    has_numbers = (~np.isnan(parts[main].numbers[head.start :])).any(axis=1)
    rows = head.start + np.flatnonzero(
        has_numbers if has_numbers.any() else parts[main].filled[head.start :].any(axis=1)
    )
    joined, rivals = [main], [at for at in named if at != main]
    for at, part in enumerate(parts):
        if at in named or at == main or not len(rows):
            continue
        fills = part.filled[rows].sum(axis=1) > 0
        is_headed = head.header is not None and part.filled[head.header].all()
        if not np.isnan(part.numbers[rows[-1] + 1 :]).all():
            rivals += [at] * (not named)
        elif fills.all() or (is_headed and fills[-1]):
            joined.append(at)
        elif (is_headed or not named) and fills.mean() > 0.7:
            rivals.append(at)
    if rivals:
        from openpyxl.utils.cell import get_column_letter as letter

        spans = ((blocks[at] + 1, np.flatnonzero(parts[at].filled.any(axis=1)) + 1) for at in sorted([main, *rivals]))
        ranges = ", ".join(f"{letter(across[0])}{down[0]}:{letter(across[-1])}{down[-1]}" for across, down in spans)
        raise UserError(
            f"{grid.name} holds several tables side by side. Choose one with --range: {ranges}.",
            f"{grid.name} には複数の表が横に並んでいます。--range で {ranges} から 1 つ選んでください。",
        )
    return np.concatenate([blocks[at] for at in sorted(joined)]).tolist()
