"""Each kind's button, on any table. The report arrives as new sheets, and no cell of the user's changes."""

from datetime import datetime

import numpy as np

from xlregress import progress
from xlregress.addin import orders
from xlregress.addin.buttons.workbooks import add_report, xlsx_bytes
from xlregress.addin.conversations import ExcelRefused, Orders, in_background
from xlregress.addin.orders import Place
from xlregress.errors import UserError
from xlregress.host import calling_from, say
from xlregress.inputs.grid import Grid, check_cell_count, read_grid, shortened
from xlregress.inputs.layout import table_names
from xlregress.inputs.options import read_options
from xlregress.inputs.ordering import find_order
from xlregress.inputs.table_options import ReadOptions
from xlregress.kinds.record import Kind
from xlregress.reports.analysis import Request


def fit(kind: Kind, selection: Place, typed_options: str) -> Orders[str]:
    options = read_options(typed_options, kind.options)
    table = yield from _table_at(selection, least_columns=1 if kind.takes_order else 2)
    name = f"{shortened(table.sheet)}!{table}"
    check_cell_count(name, table.rows, table.columns)
    date1904, taken_names, *_ = yield from orders.describe(table.book)
    with calling_from(options.language, date1904):
        grid = read_grid((yield from orders.read(table)), name, table.row, remember=False)
        if grid.height < 2:
            raise _no_table(table)
        header, names = table_names(grid, options.headers)
        y = yield from _ask_y(table._replace(columns=grid.width), header or 0, selection, typed_options)
        order = (yield from _series_order(table, grid, y, options)) if kind.takes_order else None

        def report() -> bytes:
            with progress.stage(0, 0.9):
                sheets = kind.analyse(Request(grid, names[y], options, order)).sheets(taken_names)
            with progress.stage(0.9, 1, say("Writing the report", "レポートを作成中")):
                return xlsx_bytes(sheets)

        xlsx = yield from in_background(report)
    return (yield from add_report(xlsx, table.book))


def _table_at(selection: Place, least_columns: int) -> Orders[Place]:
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
    filled = np.argwhere(read_grid((yield from orders.read(selection)), "", remember=False).filled).tolist() or [[0, 0]]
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


def _ask_y(table: Place, header: int, selection: Place, typed_options: str) -> Orders[int]:
    """The index of y's column. The suggestion is the selected column, or for a selected block the last."""
    last = table.column + table.columns - 1
    suggested = selection.column if selection.columns == 1 and selection.column <= last else last
    prompt = say(
        f"The table is {table}. Click a cell in the column to predict.",
        f"表の範囲は {table} です。予測したい列のセルをクリックしてください。",
    )
    if typed_options.strip():
        prompt += say("\nOptions: ", "\nオプション: ") + typed_options
    picked = yield from orders.ask_cell(prompt, table.cell(table.row + header, suggested))
    if picked[:2] != table[:2] or picked.columns * picked.areas > 1 or not table.column <= picked.column <= last:
        raise UserError(
            f"{picked} is not in one column of the table at {table}. Press the button again, and click one cell.",
            f"{picked} は、表 {table} の 1 つの列ではありません。もう一度ボタンを押し、セルを 1 つクリックしてください。",
        )
    return picked.column - table.column


def _series_order(table: Place, grid: Grid, y: int, options: ReadOptions) -> Orders[str | None]:
    """None where the values show the order. Else the one column that is formatted as dates, or the user's word."""
    header, names = table_names(grid, options.headers)
    dates, direction, _ = find_order(grid, header, names, y, options.missing)
    if dates or direction:
        return None
    middle = table._replace(row=table.row + grid.height // 2, rows=1, columns=grid.width)
    [cells] = yield from orders.read(middle, typed=True)
    dated = [names[index] for index, cell in enumerate(cells) if index != y and isinstance(cell, datetime)]
    if len(dated) == 1:
        return dated[0]
    question = say(
        "The table has no single column of dates. Is the oldest value at the top?\n\nChoose No if the newest is.",
        "日付の列を 1 つに特定できません。いちばん上が最も古い値ですか。\n\n最も新しい値なら [いいえ] を選んでください。",
    )
    return "oldest_first" if (yield from orders.ask_yes(question)) else "newest_first"
