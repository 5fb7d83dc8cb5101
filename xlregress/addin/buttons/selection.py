"""The table that the user has selected: where it is, and all that the workbook knows of it."""

from datetime import datetime

import numpy as np

from xlregress.addin import orders
from xlregress.addin.conversations import ExcelRefused, Orders
from xlregress.addin.orders import Place
from xlregress.errors import UserError
from xlregress.inputs.grid import Grid, check_cell_count, read_grid, shortened
from xlregress.inputs.workbook import with_workbook

_ROWS_FOR_FORMATS = 20


def table_at(selection: Place, least_columns: int) -> Orders[Place]:
    """A selected block is the table. A cell, a row or a column stands for the table around it."""
    if selection.areas > 1:
        raise UserError(
            "The selection is made of separate ranges. Select one block. To leave columns out, type ignore= and "
            "their names in the Options box.",
            "選択範囲が複数に分かれています。ひと続きの範囲を選択してください。"
            "使わない列は、オプション欄に ignore=列名 と書くと除けます。",
        )
    if min(selection.rows, selection.columns) > 1:
        return selection
    # A whole column starts in row 1, which may be above the table.
    filled = np.argwhere(read_grid((yield from orders.read(selection)), "").filled).tolist() or [[0, 0]]
    down, across = filled[len(filled) // 2]
    try:
        table = yield from orders.region(selection.cell(selection.row + down, selection.column + across))
    except ExcelRefused:
        raise UserError(
            "Excel cannot find the table around a cell on a protected sheet. Select the whole table.",
            "保護されたシートでは、セルから表の範囲を調べられません。表全体を選択してください。",
        ) from None
    if table.rows < 2 or table.columns < least_columns:
        raise _no_table(table)
    return table


def _no_table(place: Place) -> UserError:
    return UserError(
        f"There is no table at {place}. Select a cell in a table that has a row for each case and a column for "
        "each variable.",
        f"{place} に表がありません。1 行が 1 件、1 列が 1 変数の表の中のセルを選択してください。",
    )


def read_table(table: Place) -> Orders[tuple[Grid, list[int]]]:
    """The cells, and the sheet's numbers of the hidden rows among them."""
    name = f"{shortened(table.sheet)}!{table}"
    check_cell_count(name, table.rows, table.columns)
    grid = read_grid((yield from orders.read(table)), name, table.row)
    if grid.height < 2:
        raise _no_table(table)
    table = table._replace(rows=grid.height, columns=grid.width)
    layout = yield from orders.layout(table)
    merged = [(area.row - table.row, area.column - table.column, area.rows, area.columns) for area in layout.merged]
    totals = [row - table.row for row in layout.totals_rows]
    return with_workbook(grid, merged, (yield from _dated_columns(table)), totals), layout.hidden_rows


def _dated_columns(table: Place) -> Orders[list[int]]:
    """Those whose numbers are formatted as dates, in some rows from the middle on."""
    above = table.rows // 2
    sample = table._replace(row=table.row + above, rows=min(table.rows - above, _ROWS_FOR_FORMATS))
    try:
        rows = yield from orders.read(sample, typed=True)
    except ExcelRefused:  # A number that is formatted as a date, and is too large for one.
        return []
    return [
        index
        for index, cells in enumerate(zip(*rows, strict=True))
        if any(isinstance(cell, datetime) for cell in cells) and float not in map(type, cells)
    ]
