"""A workbook's sheet as a grid, with what the workbook knows of it."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser

from xlregress.errors import UserError
from xlregress.files.contents import Area
from xlregress.inputs.grid import Grid, check_cell_count, read_grid
from xlregress.inputs.text import UNSAVED
from xlregress.inputs.workbook import with_workbook


def sheet_tops(path: Path) -> dict[str, list[Any]]:
    """The first cells that hold anything, for each sheet."""
    with _opened(path) as book:
        tops = {sheet.title: islice(_parser(sheet, data_only=True).parse(), 200) for sheet in book.worksheets}
        return {
            title: [cell["value"] for _, row in top for cell in row if cell["value"]] for title, top in tops.items()
        }


def read_sheet(path: Path, title: str, area: Area) -> Grid:
    with _opened(path) as book:
        sheet = book[title]
        rows: list[list[Any]] = []
        formulas: dict[int, list[int]] = {}
        dates, width = Counter[int](), 0
        for row, column, cell in _cells(parser := _parser(sheet, data_only=False), area):
            if row >= len(rows) or column >= width:
                check_cell_count(path.name, row + 1, width := max(width, column + 1))
                rows += ([] for _ in range(row + 1 - len(rows)))
            rows[row] += [None] * (column + 1 - len(rows[row]))
            rows[row][column] = None if cell["data_type"] == "f" else cell["value"]
            dates[column] += isinstance(cell["value"], date)
            if cell["data_type"] == "f":
                formulas.setdefault(column, []).append(row)
        for row, column, cell in _cells(_parser(sheet, data_only=True), area) if formulas else ():
            if row < len(rows) and column < len(rows[row]) and rows[row][column] is None:
                rows[row][column] = cell["value"] if cell["value"] is not None else ""
                dates[column] += isinstance(cell["value"], date)
        for column, places in formulas.items():
            # Programs that write formulas without calculating them save 0 for all of them.
            are_zeros = (
                book.calculation and book.calculation.fullCalcOnLoad and all(rows[row][column] == 0 for row in places)
            )
            for row in places:
                rows[row][column] = UNSAVED if are_zeros or rows[row][column] is None else rows[row][column]
        links = get_dependents(book._archive, get_rels_path(sheet._worksheet_path)) if parser.tables.tablePart else None
        tables = [
            fromstring(book._archive.read(links.get(part.id).target)) for part in parser.tables.tablePart if links
        ]
    totals = [range_boundaries(table.attrib["ref"]) for table in tables if table.get("totalsRowCount", "0") != "0"]
    is_filtered = hasattr(parser, "auto_filter") or any(
        table.find(".//{*}filterColumn") is not None for table in tables
    )
    hidden = [
        int(row) for row, marks in parser.row_dimensions.items() if is_filtered and marks.get("hidden") in ("1", "true")
    ]
    merged = [range_boundaries(each.ref) for each in getattr(parser.merged_cells, "mergeCell", ())]
    grid = read_grid(rows or [[]], path.name, area.top + 1)
    return with_workbook(
        grid,
        [
            (top - 1 - area.top, left - 1 - area.left, bottom - top + 1, right - left + 1)
            for left, top, right, bottom in merged
        ],
        [column for column, count in dates.items() if 2 * count > grid.filled[:, column : column + 1].sum()],
        # A table beside a longer one ends in a row that the other still uses.
        [row for *_, bottom in totals if (row := bottom - 1 - area.top) < grid.height and len(tables) == 1],
        [row - 1 - area.top for row in hidden],
    )


def _parser(sheet: Any, data_only: bool) -> Any:
    """openpyxl's own sheets either hold every cell as an object, or know nothing of merged cells and filters."""
    book = sheet.parent
    return WorkSheetParser(
        sheet._get_source(), sheet._shared_strings, data_only, book.epoch, book._date_formats, book._timedelta_formats
    )


def _cells(parser: Any, area: Area) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Those that hold anything. A formula whose result is empty text has the type "str"; one never calculated has none."""
    for number, cells in parser.parse():
        for cell in cells if area.top < number <= (area.bottom or number) else ():
            is_filled = cell["value"] is not None or (parser.data_only and cell["data_type"] == "str")
            if is_filled and area.left < cell["column"] <= (area.right or cell["column"]):
                yield number - 1 - area.top, cell["column"] - 1 - area.left, cell


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        # openpyxl warns of each feature that it would drop on saving, which we never do.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True)) as book,
        ):
            yield book
    except (BadZipFile, KeyError, ParseError, ValueError, EOFError) as error:
        raise UserError(
            f"{path.name} is not a readable .xlsx workbook. In Excel, save it as .xlsx or CSV, without a password.",
            f"{path.name} を .xlsx ブックとして読めません。Excel で、パスワードなしの .xlsx か CSV として保存してください。",
        ) from error
