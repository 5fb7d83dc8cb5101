"""A range as two arrays: its numbers, and codes for its text."""

import math
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from functools import cached_property
from itertools import chain, starmap
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from xlregress.errors import FitError, UserError
from xlregress.host import say
from xlregress.inputs.dates import serial
from xlregress.inputs.text import has_decimal_comma, number_label
from xlregress.table import SHEET_ROWS, Cell, ExcelError, Floats, Indices, Mask

MAX_CELLS = 50_000_000
_CHUNK_CELLS = 1024
_ROWS_BY_COLUMN = 100  # From here it pays to read a chunk with text column by column, as most columns have none.
_COM_ERRORS = range(ExcelError.NULL.scode, ExcelError.NULL.scode + 100)
_ERRORS_BY_TEXT = {str(error): error for error in ExcelError}

Rows = Sequence[Sequence[Any]]
Codes = NDArray[np.int32]


class Origin(NamedTuple):
    """Where a column came from, for messages."""

    name: str
    number: int
    is_dated: bool = False  # Whether a workbook formats it as dates.


@dataclass(frozen=True, eq=False)
class Grid:
    """A range without the empty rows and columns at its end. An error cell is held as its text."""

    name: str
    numbers: Floats  # NaN where the cell is not a number.
    codes: Codes  # The cell's place in `texts`; 0 where it is a number or blank.
    texts: tuple[str, ...]
    given: tuple[int, int]  # The shape before the empty end was dropped.
    first_row: int = 1  # How messages number the first row: a file's table may start further down.
    across: bool = False  # Whether the range has been turned, so that these rows are the user's columns.
    decimal: str = ""  # A text file's decimal mark: "point", "comma", or "open" where it may well be a comma.
    origins: tuple[Origin, ...] = ()  # Empty where the columns are those of the range.
    is_joined: bool = False  # Whether the last column is a range of its own.
    totals: frozenset[int] = frozenset()  # The numbers of the rows that a workbook knows as totals,
    hidden: frozenset[int] = frozenset()  # and of those that a filter hides.

    @property
    def height(self) -> int:
        return self.numbers.shape[0]

    @property
    def width(self) -> int:
        return self.numbers.shape[1]

    @cached_property
    def filled(self) -> Mask:
        return ~np.isnan(self.numbers) | (self.codes != 0)

    @cached_property
    def has_decimal_comma(self) -> bool:
        return self.decimal in ("comma", "open") or has_decimal_comma(self.texts)

    @cached_property
    def digest(self) -> tuple[object, ...]:
        """Equal for equal content, as a cache key."""
        content = xxhash.xxh3_128(self.numbers.ravel("F").data)
        if len(self.texts) > 1:
            content.update(self.codes.ravel("F").data)
            content.update(ascii(self.texts).encode())
        return content.digest(), self.numbers.shape, self.given, self.first_row, self.across

    def cell(self, row: int, column: int) -> Cell:
        if code := self.codes[row, column]:
            return _ERRORS_BY_TEXT.get(self.texts[code], self.texts[code])
        number = float(self.numbers[row, column])
        return "" if math.isnan(number) else number

    def cells(self) -> list[list[Cell]]:
        if not (others := np.isnan(self.numbers)).any():
            return self.numbers.tolist()
        cells = self.numbers.astype(object)
        cells[others] = np.array([_ERRORS_BY_TEXT.get(text, text) for text in self.texts], object)[self.codes[others]]
        return cells.tolist()

    def label(self, row: int, column: int) -> str:
        """The cell as a name: "" where it is blank."""
        cell = self.cell(row, column)
        return number_label(cell) if isinstance(cell, float) else " ".join(str(cell).split())

    def filled_in(self, row: int) -> list[int]:
        return np.flatnonzero(~np.isnan(self.numbers[row]) | (self.codes[row] != 0)).tolist()

    def origin(self, column: int) -> Origin:
        return self.origins[column] if column < len(self.origins) else Origin(self.name, column + 1)

    def where(self, row: int, column: int, header: str = "") -> str:
        """A cell's place for a message."""
        (name, number, _), row, header = self.origin(column), row + self.first_row, shortened(header)
        en, ja, nth = (f'"{header}"', f"「{header}」", "") if header else (str(number), f"{number} ", "目")
        if self.across:
            return say(f"{name}, column {row}, row {en}", f"{name} の {row} 列目、{ja}行{nth}")
        return say(f"{name}, row {row}, column {en}", f"{name} の {row} 行目、{ja}列{nth}")

    def where_rows(self, rows: Sequence[int] | Indices) -> str:
        shown = shortened(", ".join(runs(np.array(rows) + self.first_row)))
        en, ja = ("column", "列") if self.across else ("row", "行")
        return say(f"{self.name}, {en}{'s' * (len(rows) > 1)} {shown}", f"{self.name} の {shown} {ja}目")

    def turned(self) -> "Grid":
        numbers, codes = self.numbers.T, self.codes.T
        return Grid(self.name, numbers, codes, self.texts, self.given[::-1], 1, not self.across, self.decimal)

    def part(self, rows: slice = slice(None), columns: slice | Indices | list[int] = slice(None)) -> "Grid":
        numbers, codes = self.numbers[rows, columns], self.codes[rows, columns]
        origins = tuple(map(self.origin, np.arange(self.width)[columns].tolist()))
        first_row = self.first_row + (rows.start or 0)
        return replace(self, numbers=numbers, codes=codes, given=numbers.shape, first_row=first_row, origins=origins)

    def joined(self, y: "Grid") -> "Grid":
        """With y, which is as high, as its last column."""
        shape = self.height, self.width + 1
        numbers, codes = np.empty(shape, order="F"), np.zeros(shape, np.int32, "F")
        numbers[:, :-1], numbers[:, -1:] = self.numbers, y.numbers
        np.copyto(codes[:, :-1], self.codes, where=self.codes != 0)  # Untouched zeros cost no memory.
        np.copyto(codes[:, -1:], y.codes + len(self.texts), where=y.codes != 0)
        origins = (*map(self.origin, range(self.width)), y.origin(0))
        return replace(y, numbers=numbers, codes=codes, texts=self.texts + y.texts, origins=origins, is_joined=True)

    def extended(self, height: int, width: int) -> "Grid":
        """With blank cells added, up to at least this shape."""
        more = (0, max(height - self.height, 0)), (0, max(width - self.width, 0))
        if more == ((0, 0), (0, 0)):
            return self
        return replace(self, numbers=np.pad(self.numbers, more, constant_values=np.nan), codes=np.pad(self.codes, more))


def shortened(text: str) -> str:
    """Users' text, cut so that the message around it keeps its advice."""
    return text if len(text) <= 30 else text[:29] + "…"


def runs(rows: Indices) -> list[str]:
    """Ascending numbers, as 2 and 14-16."""
    ends = np.flatnonzero(np.diff(rows) > 1)
    firsts, lasts = rows[np.append(0, ends + 1)].tolist(), rows[np.append(ends, -1)].tolist()
    return [f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)]


def check_cell_count(name: str, rows: int, columns: int) -> None:
    if rows > SHEET_ROWS:
        raise FitError(
            f"{name} has more than the {SHEET_ROWS:,} rows of a sheet. Use a part of it.",
            f"{name} はシートの上限の {SHEET_ROWS:,} 行を超えています。一部だけを使ってください。",
        )
    if rows * columns > MAX_CELLS:
        raise FitError(
            f"{name} has {rows:,} rows and {columns:,} columns, past the limit of {MAX_CELLS:,} cells. "
            "Use fewer rows or columns.",
            f"{name} は {rows:,} 行 {columns:,} 列あり、上限の {MAX_CELLS:,} セルを超えています。行か列を減らしてください。",
        )


def read_grid(cells: object, name: str, first_row: int = 1) -> Grid:
    """Reads a scalar, a flat row or a sequence of rows."""
    return _read_rows(as_rows(cells), name, first_row)


def as_rows(cells: object) -> Rows:
    """A scalar or a flat row, as a sequence of rows."""
    if isinstance(cells, np.ndarray):
        cells = cells.tolist()
    if not isinstance(cells, list | tuple):
        return [[cells]]
    return cells if cells and isinstance(cells[0], list | tuple | np.ndarray) else [cells]


def _read_rows(rows: Rows, name: str, first_row: int) -> Grid:
    height, width = len(rows), len(rows[0]) or 1
    while height and isinstance(last := rows[height - 1], list | tuple) and last.count(None) == len(last):
        height -= 1
    check_cell_count(name, height, width)

    # Column by column in memory, as they will be read. Each chunk is turned while it is still in the cache.
    numbers, codes = np.empty((height, width), order="F"), np.zeros((height, width), np.int32, order="F")
    code_of = {"": 0}
    # Short chunks keep a header or a gap from slowing many rows; long ones cost fewer calls.
    step = max(_CHUNK_CELLS // width, min(height // 20, 512), 32)
    for start in range(0, height, step):
        span = slice(start, min(start + step, height))
        if (plain := _plain_numbers(rows[span], width)) is not None:
            numbers[span] = plain.reshape(-1, width)
        elif set(map(len, rows[span])) != {width}:
            # A range is never ragged, so no pass is spent on the lengths beforehand.
            check_cell_count(name, height, width := max(map(len, rows)))
            even = [[*row, *[None] * (width - len(row))] for row in rows[:height]]
            return replace(_read_rows(even, name, first_row), given=(len(rows), width))
        elif span.stop - start < _ROWS_BY_COLUMN:
            mixed = _read_mixed(list(chain.from_iterable(rows[span])), code_of)
            numbers[span], codes[span] = (part.reshape(-1, width) for part in mixed)
        else:
            for index, column in enumerate(zip(*rows[span], strict=True)):
                if (plain := _plain_numbers([column], len(column))) is not None:
                    numbers[span, index] = plain
                else:
                    numbers[span, index], codes[span, index] = _read_mixed(column, code_of)
    return trimmed(Grid(name, numbers, codes, tuple(code_of), (len(rows), width), first_row))


def _plain_numbers(rows: Rows, width: int) -> Floats | None:
    """None unless all are numbers. struct refuses None and text, which numpy would take; it is faster too."""
    try:
        numbers = np.frombuffer(b"".join(starmap(struct.Struct(f"{width}d").pack, rows)))
    except (struct.error, TypeError, ValueError):
        return None
    return numbers if numbers.min() > _COM_ERRORS.stop else None


def _read_mixed(cells: Sequence[Any], code_of: dict[str, int]) -> tuple[Floats, Codes]:
    nan = math.nan
    with suppress(KeyError, TypeError):  # Further down a column of levels, every text is known.
        return np.full(len(cells), nan), np.fromiter(map(code_of.__getitem__, cells), np.int32)
    numbers = np.array([cell if type(cell) is float else nan for cell in cells])
    places = np.flatnonzero(np.isnan(numbers))
    texts = [cells[place] for place in places.tolist()]
    if not set(map(type, texts)) <= {str, NoneType}:
        for at, cell in enumerate(texts):
            if cell is not None and type(cell) is not str:
                read = _number_or_text(cell)
                numbers[places[at]], texts[at] = (read, None) if isinstance(read, float) else (nan, read)
    known = {
        text: code_of.setdefault(text, len(code_of)) if text and text.strip() else 0 for text in dict.fromkeys(texts)
    }
    codes = np.zeros(len(cells), np.int32)
    codes[places] = np.fromiter(map(known.__getitem__, texts), np.int32)
    return numbers, codes


def _number_or_text(cell: object) -> float | str:
    if isinstance(cell, int) and cell in _COM_ERRORS:
        return str(next((error for error in ExcelError if error.scode == cell), ExcelError.UNKNOWN))
    if isinstance(cell, date | time | timedelta):
        return serial(cell)
    if hasattr(cell, "__float__") and not isinstance(cell, str):
        try:
            return float(cell)
        except OverflowError:
            return math.inf
    return str(cell)


def trimmed(grid: Grid) -> Grid:
    if grid.numbers.size and grid.cell(-1, -1) != "":
        return grid
    height, width = (int(np.flatnonzero(grid.filled.any(axis=axis)).max(initial=-1)) + 1 for axis in (1, 0))
    return replace(grid, numbers=grid.numbers[:height, :width], codes=grid.codes[:height, :width])


def read_filled_grid(cells: object, name: str) -> Grid:
    """Reads a range that must hold something."""
    grid = read_grid(cells, name)
    if not grid.height:
        raise UserError(
            f"{name} is empty. Select the cells that hold the values.",
            f"{name} が空です。値の入ったセルを選んでください。",
        )
    return grid
