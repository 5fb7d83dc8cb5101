"""Each kind's button, on any table. The report arrives as new sheets, and no cell of the user's changes."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from xlregress import progress
from xlregress.addin import orders
from xlregress.addin.buttons.selection import read_table, table_at
from xlregress.addin.buttons.workbooks import add_report, xlsx_bytes
from xlregress.addin.conversations import Orders, in_background
from xlregress.addin.orders import Book, Place
from xlregress.errors import Doubt, UserError
from xlregress.host import calling_from, say
from xlregress.inputs.body import Body, runs_across
from xlregress.inputs.grid import Grid
from xlregress.inputs.head import find_head
from xlregress.inputs.options import read_options
from xlregress.inputs.ordering import find_order
from xlregress.inputs.table_options import ReadOptions
from xlregress.kinds.record import Kind
from xlregress.reports.analysis import Analysis, Request
from xlregress.reports.sheet import Sheet

Sheets = Callable[[Analysis, Collection[str]], list[Sheet]]  # Under names that are not among those given.


def fit(kind: Kind, selection: Place, typed_options: str, instead: Orders[Sheets] | None = None) -> Orders[str]:
    """`instead` asks its questions once y is known, and gives sheets in place of the report. They may call the add-in."""
    options = read_options(typed_options, kind.options)
    table = yield from table_at(selection, least_columns=1 if kind.takes_order else 2)
    book = yield from orders.describe(table.book)
    with calling_from(options.language, book.date1904):
        grid, hidden = yield from read_table(table)
        header = find_head(grid, options).header
        row, column = yield from _ask_y(table._replace(columns=grid.width), header or 0, selection, typed_options)
        y = grid.label(row, column) if 0 <= row < grid.height and runs_across(grid, row, column) else column
        first_row = table.row if header is None else table.row + header + 1
        left_out = yield from _rows_left_out([row for row in hidden if row >= first_row])
        sheets = (yield from instead) if instead else _report
        order = None
        while True:
            options = replace(options, skip_rows=tuple(sorted({*options.skip_rows, *left_out})))
            try:
                if kind.takes_order and not order:
                    order = yield from _series_order(grid, y, options)
                request = Request(grid, y, options, order)
                xlsx = yield from in_background(partial(_written, kind, request, sheets, book))
                break
            except Doubt as doubt:
                typed_options += "; " + (yield from _settled(doubt))
                options = read_options(typed_options, kind.options)
    return (yield from add_report(xlsx, table.book, bound=instead is not None))


def _report(analysis: Analysis, taken_names: Collection[str]) -> list[Sheet]:
    return analysis.sheets(taken_names)


def _written(kind: Kind, request: Request, sheets: Sheets, book: Book) -> bytes:
    with progress.stage(0, 0.9):
        made = sheets(kind.analyse(request), book.sheet_names)
    with progress.stage(0.9, 1, say("Writing the report", "レポートを作成中")):
        return xlsx_bytes(made)


def _rows_left_out(hidden: list[int]) -> Orders[list[int]]:
    question = say(
        f"Rows that are hidden or filtered out: {len(hidden):,}. Use only the rows that show?\n\n"
        "Choose No to use every row.",
        f"非表示またはフィルターで隠れた行が {len(hidden):,} 行あります。表示されている行だけを使いますか。\n\n"
        "すべての行を使うには [いいえ] を選んでください。",
    )
    return hidden if hidden and (yield from orders.ask_yes(question)) else []


def _settled(doubt: Doubt) -> Orders[str]:
    """The options that the user's answer stands for. They are shown, for use in formulas."""
    yes, no = (f"{answer.label} ({answer.options})" for answer in (doubt.yes, doubt.no))
    question = doubt.question + say(f"\n\nYes: {yes}\nNo: {no}", f"\n\nはい: {yes}\nいいえ: {no}")
    return (doubt.yes if (yield from orders.ask_yes(question)) else doubt.no).options


def _ask_y(table: Place, header: int, selection: Place, typed_options: str) -> Orders[tuple[int, int]]:
    """The place of a cell of y in the table. The suggestion is the selected column, or for a selected block the last."""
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
    return picked.row - table.row, picked.column - table.column


def _series_order(grid: Grid, y: str | int, options: ReadOptions) -> Orders[str | None]:
    """None where the values show the order. Else the user's word."""
    body = Body.in_table(grid, y, options)
    has_y = ~np.isnan(body.read_y())
    with suppress(UserError):  # The rows fall, but do not show how.
        if any(find_order(body, body.rows[has_y])[:2]):
            return None
    question = say(
        "The table has no single column of dates. Is the oldest value at the top?\n\nChoose No if the newest is.",
        "日付の列を 1 つに特定できません。いちばん上が最も古い値ですか。\n\n最も新しい値なら [いいえ] を選んでください。",
    )
    return "oldest_first" if (yield from orders.ask_yes(question)) else "newest_first"
