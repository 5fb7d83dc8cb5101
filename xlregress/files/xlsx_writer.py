"""Writes sheets as an xlsx file: XlsxWriter makes the frame, and the cells are streamed into it.

The same sheets always give the same bytes.
"""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from xlregress import progress
from xlregress.files.saving import saving
from xlregress.files.xlsx_cells import placed_blocks, rows_xml
from xlregress.files.xlsx_charts import CellsOf, make_chart
from xlregress.host import date_epoch
from xlregress.reports.sheet import BODY, Area, ArrayFormula, Block, Formula, Role, Sheet, Style
from xlregress.table import ExcelError

_NAVY = "#1F3864"
_LOOKS: dict[Role, dict[str, Any]] = {
    "body": {},
    "title": {"bold": True, "font_size": 16, "font_color": _NAVY},
    "heading": {"bold": True, "font_size": 12, "font_color": _NAVY},
    "header": {"bold": True, "bg_color": "#E9EEF6", "bottom": 1, "bottom_color": "#8EA3C7"},
    "strong": {"bold": True},
    "note": {"font_color": "#595959", "font_size": 10},
    "warning": {"font_color": "#9C4400"},
    "input": {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D2B8"},
    "result": {"bold": True, "bg_color": "#E8F2E3", "border": 1, "border_color": "#C3D6BA"},
}
_COLUMN_WIDTH, _ROW_HEIGHT = 8.43, 15.0
_A4 = 9
_ZIP64_CELLS = 10_000_000  # More might pass the 2 GB of a plain zip entry.
_SHEET_DATA = re.compile("<sheetData/>|<sheetData>.*</sheetData>")

Blocks = dict[str, list[Block]]  # By the sheet's name.


def write_workbook(sheets: Sequence[Sheet], path: Path | str, replace: bool = True) -> None:
    """A failure leaves any file at `path` as it was."""
    blocks = {sheet.name: placed_blocks(sheet) for sheet in sheets}
    frame, style_indices = _frame(sheets, blocks)
    # The default level nearly doubles the time, for a file that is a seventh smaller.
    with saving(Path(path), replace) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as target:
        _fill(ZipFile(frame), target, sheets, blocks, style_indices)


def _frame(sheets: Sequence[Sheet], blocks: Blocks) -> tuple[io.BytesIO, dict[Style, int]]:
    """The workbook without its cells, and the index under which it has each style."""
    frame = io.BytesIO()
    book = Workbook(frame, {"in_memory": True, "date_1904": date_epoch().year == 1904})
    book.set_properties({"author": "xlregress", "created": datetime(2000, 1, 1, tzinfo=UTC)})
    style_indices = {BODY: 0}
    for style in (style for placed in blocks.values() for block in placed for style in block.styles):
        if style not in style_indices:
            style_indices[style] = book.add_format(_look(style))._get_xf_index()
    for sheet in sheets:
        target = book.add_worksheet(sheet.name)
        _lay_out(target, sheet, blocks[sheet.name], book.add_format())
        _add_charts(book, target, sheet, partial(_cells_of, blocks, sheet.name))
    book.close()
    return frame, style_indices


def _look(style: Style) -> dict[str, Any]:
    look = _LOOKS[style.role] | {"num_format": style.number_format, "align": style.align, "text_wrap": style.wrap}
    if style.wrap and style.role != "header":
        look["valign"] = "top"
    return {key: value for key, value in look.items() if value}


def _fill(
    source: ZipFile, target: ZipFile, sheets: Sequence[Sheet], blocks: Blocks, style_indices: dict[Style, int]
) -> None:
    """Copies the frame's parts, and streams each sheet's rows into its own."""
    by_part = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(sheets, 1)}
    sizes = {name: 1 + sum(len(each.rows) * len(each.rows[0]) for each in placed) for name, placed in blocks.items()}
    done, total = 0, sum(sizes.values())
    for name in source.namelist():
        sheet = by_part.get(name)
        size = sizes[sheet.name] if sheet else 0
        with io.TextIOWrapper(target.open(name, "w", force_zip64=size > _ZIP64_CELLS), "utf-8", newline="") as part:
            before, *after = _SHEET_DATA.split(source.read(name).decode())
            part.write(before)
            if sheet:
                part.write("<sheetData>")
                with progress.stage(done / total, (done + size) / total):
                    part.writelines(rows_xml(sheet, blocks[sheet.name], style_indices))
                part.writelines(["</sheetData>", *after])
        done += size


def _lay_out(target: Any, sheet: Sheet, blocks: list[Block], plain: Any) -> None:
    for block in blocks:
        # These blanks are never saved. They tell XlsxWriter how far the cells reach.
        corner = block.top + len(block.rows) - 1, block.left + max(map(len, block.rows)) - 1
        if target.write_blank(block.top, block.left, None, plain) or target.write_blank(*corner, None, plain):
            raise ValueError(f"the cells of {sheet.name} do not fit on a sheet")
    for column, width in enumerate(sheet.widths):
        target.set_column(column, column, width)
    for row, height in sheet.heights.items():
        target.set_row(row, height)
    for area in sheet.merged:
        target.merge_range(*area[:4], "", plain)
    for cells, choices in sheet.drop_downs:
        target.data_validation(*cells[:4], {"validate": "list", "source": f"={choices}"})
    if sheet.filtered:
        target.autofilter(*sheet.filtered[:4])
    if sheet.frozen_rows:
        target.freeze_panes(sheet.frozen_rows, 0)
        target.repeat_rows(sheet.frozen_rows - 1)
    target.hide_gridlines(1 if sheet.gridlines else 2)
    target.set_paper(_A4)
    target.set_margins(0.55, 0.55, 0.6, 0.7)
    target.set_footer("&L&8&A&R&8&P / &N")
    target.set_h_pagebreaks(list(sheet.page_breaks))
    if sheet.landscape:
        target.set_landscape()
    if sheet.printed_columns:
        target.print_area(0, 0, sheet.printed_rows or target.dim_rowmax, sheet.printed_columns - 1)
    target.fit_to_pages(1 + int(sum(sheet.widths[: sheet.printed_columns or None]) // sheet.page_width), 0)


def _add_charts(book: Any, target: Any, sheet: Sheet, cells_of: CellsOf) -> None:
    for chart in sheet.charts:
        top, left, bottom, right, _ = chart.cells
        widths = [*sheet.widths, *[_COLUMN_WIDTH] * (right + 1)][left : right + 1]
        points = sum(sheet.heights.get(row, _ROW_HEIGHT) for row in range(top, bottom + 1))
        made = make_chart(book, chart, cells_of)
        # A character is 7 pixels, and a column has 5 more. The chart keeps clear of the next one.
        made.set_size({"width": sum(round(7 * width) + 5 for width in widths) - 6, "height": round(points * 4 / 3) - 6})
        target.insert_chart(top, left, made, {"description": " ".join(filter(str.isprintable, chart.title.split()))})


def _cells_of(blocks: Blocks, own_sheet: str, area: Area) -> tuple[list[Any], list[Any]]:
    """A chart saves the values that it shows, for viewers that do not read them from the cells."""
    name = area.sheet or own_sheet
    values: dict[tuple[int, int], Any] = {
        (row, column): None for row in range(area.top, area.bottom + 1) for column in range(area.left, area.right + 1)
    }
    for top, left, rows, _ in blocks[name]:
        for row in range(max(top, area.top), min(top + len(rows), area.bottom + 1)):
            for column in range(max(left, area.left), min(left + len(rows[row - top]), area.right + 1)):
                cell = rows[row - top][column - left]
                cell = cell.values[0][0] if isinstance(cell, ArrayFormula) else cell
                cell = cell.value if isinstance(cell, Formula) else cell
                if isinstance(cell, str):
                    cell = "".join(filter(str.isprintable, cell))
                values[row, column] = None if cell == "" or isinstance(cell, ExcelError) else cell
    return [name, *area[:4]], list(values.values())
