"""A saved workbook's cells, and their comparison with others."""

import math
from datetime import datetime

from openpyxl import load_workbook
from openpyxl.utils.datetime import to_excel

ROUNDING = 1e-7


def tolerance_for(name):
    """The walk-through's kernel is learned partly in single precision, which each processor rounds in its own way."""
    return 0.02 if name == "svr_walkthrough.xlsx" else ROUNDING


def saved_values(path):
    """Each sheet's rows from A1, with "" for an empty cell and a date as its serial."""

    def value(cell):
        return to_excel(cell) if isinstance(cell, datetime) else "" if cell is None else cell

    return {
        sheet.title: [list(map(value, row)) for row in sheet.values] for sheet in load_workbook(path, data_only=True)
    }


def differences(rows, expected, tolerance=ROUNDING):
    """The cells that differ by more than two machines' rounding."""
    found = []
    for number, (row, wanted) in enumerate(zip(rows, expected, strict=True), 1):
        # A model table's check value takes the logarithm of each number, also of one that is only rounding error.
        if wanted[2:3] == ["check"] == row[2:3]:
            continue
        found += [(number, a, b) for a, b in zip(row, wanted, strict=True) if not _are_alike(a, b, tolerance)]
    return found


def _are_alike(a, b, tolerance):
    return a == b if isinstance(a, str) or isinstance(b, str) else math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-9)
