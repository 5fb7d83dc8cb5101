"""Periods as people write them, such as 2024年度, FY2024, 令和6年, 2024M04, 2024年3月期, 2024-25 and 01.2024."""

import math
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np

from xlregress.host import date_epoch
from xlregress.inputs.date_columns import coded_periods, dotted_months
from xlregress.inputs.dates import date_readings
from xlregress.inputs.grid import Grid
from xlregress.inputs.text import folded
from xlregress.table import Indices

_PERIOD = re.compile(
    r"(fy ?(?=\d{4}))?(?P<number>\d{4}|\d\d?(?=月))(年度?|月)?|(?P<era>(令和|平成|昭和|[rhs]) ?(\d\d?|元))年度?"
    r"|(?P<of>\d{4})(m|年)((?P<month>\d\d?)(月[期末分度])?|第(?P<quarter>[1-4])四半期)"
)
_MONTHS = ["jan", "feb", "m[aä]r", "apr", "ma[yi]", "jun", "jul", "aug", "sep", "o[ck]t", "nov", "de[cz]"]
_SHAPES = {
    "month": rf"m\d\d|\d\d?月|({'|'.join(_MONTHS)})(\.|[a-z]*(ary|ar|ber|ch|il|ust)|[eiytz])?",
    "quarter": r"q\d|\dq|第\d四半期",
    "time": r"\d\d?:\d\d\S*( ?[ap]m)?",
}


def as_periods(table: Grid, index: int, are_likely: bool, rows: Indices | None = None) -> Grid:
    """One column, with its periods rewritten as cells are read: in all its rows, or at least in these."""
    column = table.part(columns=[index])
    rows = np.flatnonzero(column.filled) if rows is None else rows[column.filled[rows, 0]]
    found = dotted_months((column.label(row, 0) for row in map(int, rows)), are_likely)
    found = found or coded_periods(column.label(row, 0) for row in map(int, rows))
    texts = list(column.texts)
    for code in np.unique(column.codes[rows]).tolist():
        texts[code] = _period_text(texts[code])
    code_of = {label: code for code, label in enumerate(found, len(texts))}
    for row in rows.tolist() if found else ():
        if code := code_of.get(column.label(row, 0)):
            column.numbers[row], column.codes[row] = np.nan, code
    return replace(column, texts=(*texts, *found.values()))


def part_number(text: str) -> float:
    """Of folded text for a part of a year or of a day, such as Jan, Q1, M01, 4月 or 第2四半期."""
    if digits := re.fullmatch(r"[^\d:]{0,8}(\d\d?)[^\d:]{0,12}", text):
        return float(digits[1])
    return next((float(number) for number, name in enumerate(_MONTHS, 1) if re.match(name, text)), math.nan)


def part_shown(text: str) -> str:
    """Which part of a date folded text is, whatever its column is called."""
    return next((part for part, shape in _SHAPES.items() if re.fullmatch(shape, text)), "")


def numbers_in(text: str) -> list[float]:
    """Of folded text, with a year first. The name of a month counts as its number."""
    numbers = sorted(map(float, re.findall(r"[0-9]{1,4}", text)), key=lambda number: number < 1900)
    return numbers + [part_number(word) for word in re.findall("[a-zä]+", text) if part_shown(word) == "month"]


def _period_text(text: str) -> str:
    if not (match := _PERIOD.fullmatch(folded(text))):
        return text
    if match["era"]:
        days = [*date_readings(f"{match['era']}年1月").values()]
        return str((date_epoch() + timedelta(days[0])).year) if days else text
    if match["of"]:
        return f"{match['of']}q{match['quarter']}" if match["quarter"] else f"{match['of']}-{match['month']}"
    return match["number"]
