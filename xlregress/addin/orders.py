"""What Python can have Excel do. vba/XlrOrders.bas carries each order out."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_range

from xlregress.addin.background import Cancelled
from xlregress.addin.conversations import Orders

Cells = Sequence[Sequence[Any]]

_YES_NO_CANCEL, _YES, _NO = 35, 6, 7  # A message box with a question mark, and its answers.
_LONGEST_PROMPT = 255  # Past this, InputBox shows no dialog and answers with an error.


class Place(NamedTuple):
    """A range, counted from 1. Where it has several areas, this is the first."""

    book: str
    sheet: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    areas: int = 1

    def __str__(self) -> str:
        return xl_range(self.row - 1, self.column - 1, self.row + self.rows - 2, self.column + self.columns - 2)

    def cell(self, row: int, column: int) -> "Place":
        """A cell of the same sheet."""
        return Place(self.book, self.sheet, row, column)

    def overlaps(self, other: "Place") -> bool:
        return (
            self[:2] == other[:2]
            and -other.rows < other.row - self.row < self.rows
            and -other.columns < other.column - self.column < self.columns
        )


class CellState(NamedTuple):
    """The first three are None where the cells differ."""

    formulas: bool | None
    merged: bool | None
    locked: bool | None
    sheet_protected: bool
    sheet_filtered: bool


class Layout(NamedTuple):
    """What a sheet knows of a range beside its values. Rows have the sheet's numbers."""

    merged: list[Place]
    totals_rows: list[int]  # Of Excel tables.
    hidden_rows: list[int]  # By a filter or by hand.


class Book(NamedTuple):
    date1904: bool
    sheet_names: Sequence[str]
    file_format: int  # An XlFileFormat.
    rounds_to_display: bool  # "Set precision as displayed"


def ask_yes(question: str) -> Orders[bool]:
    button = yield "tell", question, _YES_NO_CANCEL
    if button not in (_YES, _NO):
        raise Cancelled
    return button == _YES


def ask_number(prompt: str) -> Orders[float]:
    answer = yield "ask number", prompt[:_LONGEST_PROMPT]
    if isinstance(answer, bool):
        raise Cancelled
    return float(answer)


def ask_text(prompt: str, suggestion: str = "") -> Orders[str]:
    answer = yield "ask text", prompt[:_LONGEST_PROMPT], suggestion
    if not isinstance(answer, str):
        raise Cancelled
    return answer


def ask_cell(prompt: str, suggestion: Place) -> Orders[Place]:
    answer = yield "ask cell", prompt[:_LONGEST_PROMPT], list(suggestion)
    if answer is None:
        raise Cancelled
    return Place(*answer)


def selection() -> Orders[Place | None]:
    """None without a worksheet in front: no workbook, a chart sheet, or Protected View."""
    answer = yield ("selection",)
    return answer and Place(*answer)


def locate(sheet: Place, reference: str) -> Orders[Place]:
    """Where an address or a name points, seen from a sheet."""
    return Place(*(yield "locate", list(sheet), reference))


def region(cell: Place) -> Orders[Place]:
    """The Excel table that holds the cell, without its totals; or else the block of filled cells around it."""
    return Place(*(yield "region", list(cell)))


def find(sheet: Place, text: str) -> Orders[dict[Place, str]]:
    """The first cells of a sheet whose formula or constant contains the text."""
    matches = yield "find", list(sheet), text
    return {sheet.cell(row, column): formula for row, column, formula in filter(None, matches)}


def read(place: Place, typed: bool = False) -> Orders[Cells]:
    """The values. `typed` tells dates from numbers, but rounds currency to four decimals."""
    values = yield "read typed" if typed else "read", list(place)
    return values if isinstance(values, tuple) else [[values]]


def inspect(place: Place) -> Orders[CellState]:
    return CellState(*(yield "inspect", list(place)))


def layout(place: Place) -> Orders[Layout]:
    addresses, totals, hidden = (text.split() for text in (yield "layout", list(place)))
    merged = []
    for address in dict.fromkeys(addresses):
        (top, left), (bottom, right) = map(xl_cell_to_rowcol, address.split(":"))
        merged.append(Place(place.book, place.sheet, top + 1, left + 1, bottom - top + 1, right - left + 1))
    return Layout(merged, list(map(int, totals)), list(map(int, hidden)))


def write(place: Place, numbers: list[list[float]]) -> Orders[None]:
    yield "write", list(place), numbers


def calculate() -> Orders[None]:
    """F9, for a workbook in manual calculation."""
    yield ("calculate",)


def describe(book: str) -> Orders[Book]:
    return Book(*(yield "describe", book))


def excel_version() -> Orders[str]:
    return (yield ("version",))


def open_copy(name: str, xlsx: bytes) -> Orders[str]:
    """Opens a new, unsaved workbook with this content, and gives the name that Excel chose."""
    with TemporaryDirectory(prefix="xlregress", ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"{name}.xlsx")
        path.write_bytes(xlsx)
        return (yield "open", str(path))


def bind(book: str) -> Orders[None]:
    """Enters each of the workbook's xlregress formulas again, which binds it to the add-in."""
    yield "bind", book


def move_sheets(source: str, target: str) -> Orders[None]:
    """Adds every sheet of one workbook to the end of another, and closes the first."""
    yield "move sheets", source, target
