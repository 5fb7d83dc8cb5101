"""A worksheet as data. Rows and columns count from 0, and a string is always text: only a `Formula` calculates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from xlregress.table import Cell, Table

Role = Literal["body", "title", "heading", "header", "strong", "note", "warning", "input", "result"]


class Style(NamedTuple):
    role: Role = "body"
    number_format: str = "General"
    align: Literal["left", "center", "right"] | None = None
    wrap: bool = False


BODY = Style()
TITLE = Style("title")
HEADING = Style("heading")
HEADER = Style("header", wrap=True)
NUMBER_HEADER = Style("header", align="right", wrap=True)
NOTE = Style("note")


class Formula(NamedTuple):
    """`text` starts with "=", as Excel saves it. `value` is what shows until the sheet is recalculated."""

    text: str
    value: Cell = ""


class ArrayFormula(NamedTuple):
    """A Ctrl+Shift+Enter formula, which every Excel has. It covers as many cells as `values` does."""

    text: str
    values: Table


Content = Cell | Formula | ArrayFormula


class Area(NamedTuple):
    """A rectangle of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int
    sheet: str = ""  # Empty for the sheet that refers to it.

    @staticmethod
    def of(cells: str, sheet: str = "") -> "Area":
        """From an address such as "B2:Y2"."""
        first, _, last = cells.partition(":")
        return Area(*at(first), *at(last or first), sheet)

    def __str__(self) -> str:
        """The absolute reference, for a formula."""
        first, last = f"${letters(self.left)}${self.top + 1}", f"${letters(self.right)}${self.bottom + 1}"
        quoted = self.sheet.replace("'", "''")
        return (f"'{quoted}'!" if quoted else "") + (first if first == last else f"{first}:{last}")


class Block(NamedTuple):
    """Rows of cells, from a top left corner. Where blocks overlap, the later one shows."""

    top: int
    left: int
    rows: Sequence[Sequence[Content]]
    styles: Sequence[Style] = (BODY,)  # One for each column. The last also serves the columns after it.


class DropDown(NamedTuple):
    """The choices stand in cells, because a typed list is limited to 255 characters and cannot hold a comma."""

    cells: Area
    choices: Area


class Series(NamedTuple):
    """A "base" is invisible, and carries the "band" that follows it, whose y is the band's height."""

    name: str
    x: Area
    y: Area
    mark: Literal["points", "accent points", "line", "accent line", "guide", "bars", "base", "band"]


class Axis(NamedTuple):
    title: str = ""
    number_format: str = "General"
    low: float | None = None
    high: float | None = None
    step: float | None = None  # On an axis of categories, the number of them from one label to the next.


class Chart(NamedTuple):
    """In a "scatter" chart x holds numbers. In the others it holds categories, which a "bar" chart lists downwards."""

    kind: Literal["scatter", "line", "column", "bar"]
    title: str
    cells: Area  # The cells that it covers.
    series: Sequence[Series]
    x: Axis
    y: Axis
    legend: bool = False  # It lists the series that have a name.


@dataclass(frozen=True)
class Sheet:
    name: str
    blocks: Sequence[Block]
    widths: Sequence[float] = ()  # In characters, from column A.
    heights: Mapping[int, float] = field(default_factory=dict)  # In points, by row.
    merged: Sequence[Area] = ()
    drop_downs: Sequence[DropDown] = ()
    charts: Sequence[Chart] = ()
    frozen_rows: int = 0  # They stay in view, and the last repeats on each printed page.
    gridlines: bool = False
    landscape: bool = False
    page_breaks: Sequence[int] = ()  # The rows that start a printed page.
    printed_columns: int = 0  # How many, from A. 0 prints all.
    printed_rows: int = 0
    page_width: float = 320  # In characters. A wider sheet is printed on several pages, and not smaller still.
    filtered: Area | None = None  # A table with its header, which gets the buttons to sort and filter.


def at(cell: str) -> tuple[int, int]:
    """The row and column of an address such as "B2"."""
    name = cell.rstrip("0123456789")
    return int(cell[len(name) :]) - 1, sum(
        (ord(letter) - 64) * 26**place for place, letter in enumerate(name[::-1])
    ) - 1


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def address(row: int, column: int) -> str:
    return f"{letters(column)}{row + 1}"
