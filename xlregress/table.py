"""The values that a worksheet holds."""

import math
import zlib
from collections.abc import Sequence
from enum import Enum

import numpy as np
from numpy.typing import NDArray

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
LONGEST_TEXT = 255  # Longer text in an array turns a VBA function's whole result into #VALUE!.


class ExcelError(Enum):
    """An error cell. The value is its number in VBA's CVErr."""

    NULL = 2000
    DIV0 = 2007
    VALUE = 2015
    REF = 2023
    NAME = 2029
    NUM = 2036
    NA = 2042
    GETTING_DATA = 2043
    SPILL = 2045
    CONNECT = 2046
    BLOCKED = 2047
    UNKNOWN = 2048
    FIELD = 2049
    CALC = 2050
    BUSY = 2051

    def __str__(self) -> str:
        irregular = {"DIV0": "#DIV/0!", "NAME": "#NAME?", "NA": "#N/A", "GETTING_DATA": "#GETTING_DATA"}
        return irregular.get(self.name, f"#{self.name}!")

    @property
    def scode(self) -> int:
        """The signed 32-bit code under which the error crosses COM."""
        return (0x800A0000 | self.value) - 2**32


# In a result, "" is an empty cell and a float is finite.
Cell = float | str | bool | ExcelError
Table = Sequence[Sequence[Cell]]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def fitting_a_cell(text: str) -> str:
    """Text that is too long for a result is cut, and ends in a checksum that keeps it apart from others."""
    # Excel counts in UTF-16, where 𠮷 is two.
    if 2 * len(text) <= LONGEST_TEXT or len(units := text.encode("utf-16-le", "replace")) <= 2 * LONGEST_TEXT:
        return text
    return units[: 2 * (LONGEST_TEXT - 9)].decode("utf-16-le", "ignore") + f"…{zlib.crc32(units):08x}"


def number_cell(value: float) -> Cell:
    """A figure as a cell: #N/A where it is undefined."""
    return float(value) if math.isfinite(value) else ExcelError.NA


def number_rows(values: Floats) -> list[list[Cell]]:
    """A matrix as rows of cells: #N/A where a value is undefined."""
    rows: list[list[Cell]] = values.tolist()
    for row, column in np.argwhere(~np.isfinite(values)).tolist():
        rows[row][column] = ExcelError.NA
    return rows


def padded(rows: Table) -> Table:
    """The rows, filled with empty cells to one width."""
    widths = set(map(len, rows))
    if len(widths) == 1:
        return rows
    blank: list[Cell] = [""] * max(widths)
    filled = [blank.copy() for _ in rows]
    for target, row in zip(filled, rows, strict=True):
        target[: len(row)] = row
    return filled


def transposed(rows: Table) -> Table:
    return [list(column) for column in zip(*rows, strict=True)]
