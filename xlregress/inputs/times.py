"""Which columns of a table tell the time, alone or as the parts of a date."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.inputs.body import Body
from xlregress.inputs.calendars import decoded
from xlregress.inputs.column import Column
from xlregress.inputs.dates import RECENT_SERIALS, date_readings, day_offset
from xlregress.inputs.grid import Grid
from xlregress.inputs.notes import listed
from xlregress.inputs.periods import as_periods, part_number, part_shown
from xlregress.inputs.spacing import find_spacing
from xlregress.inputs.text import folded
from xlregress.inputs.workbook import filled_down
from xlregress.table import Floats, Indices

_FULL_DATE_HEADER = re.compile(
    r"(?<![a-z])(date|datetime|timestamp|datum|yyyymm(dd)?|yearmonth|yearmon)s?(?![a-z])|日付|日時|年月|時点|(取引|営業|基準|観測)日"
)
_PARTS = {
    "year": "(fiscal |financial |calendar )?year|yr|fy|年|年度|西暦|jahr",
    "quarter": "quarter|qtr|四半期|quartal",
    "month": "month|mon?|月|monat",
    "week": "week|週|woche",
    "day": "day|日|tag",
    "time": "time|hour|時|時刻|時間|zeit|uhrzeit|period|期",
}
TYPED_ROWS = 1000  # Text is slow to read, and its first rows tell enough.


def typed_as_dates(grid: Grid, index: int, row: int) -> bool:
    """Whether this cell is a date in text, whose serial is then never taken for a year or a count."""
    text = folded(grid.label(row, index))
    # 2024.01 is a number, and 9:30 has no day.
    return bool(grid.codes[row, index] and not re.fullmatch(r"\d+[.,]\d+|[\d:]+", text) and date_readings(text))


def are_typed_dates(table: Grid, index: int, rows: Indices) -> bool:
    return 2 * sum(typed_as_dates(table, index, row) for row in rows[:9].tolist()) > len(rows[:9])


def holds_dates(body: Body, index: int) -> bool:
    """Whether a column's numbers are serials: by its format, its text, or recent serials under the name of a date."""
    value = body.grid.numbers[body.rows[0], index]
    if RECENT_SERIALS[0] <= value <= RECENT_SERIALS[1] and _FULL_DATE_HEADER.search(folded(body.names[index])):
        return True
    return body.grid.origin(index).is_dated or (np.isnan(value) and are_typed_dates(body.grid, index, body.rows))


def row_times(body: Body, index: int | None = None) -> Floats | None:
    """From this column, or else from the table's dates. A row with no date counts as the earliest."""
    if index is not None:
        return replace(body.column(index), grid=as_periods(body.grid, index, True), index=0).numbers()
    found = time_columns(body, body.rows, by_values=False)
    # A year or a month alone is a predictor like any other, unless it tells every row from the rest.
    found = {
        index: stamps
        for index, stamps in found.items()
        if len(stamps) and not re.search("birth|dob|生年", folded(body.names[index]))
        if coding_of(stamps) != "plain"
        or holds_dates(body, index)
        or part_named(body.names[index]) in ("year", "quarter", "month")
    }
    dates = joined_parts(body, body.rows, found).dates
    for index in sorted(found, key=lambda index: not are_sorted(found[index])):
        is_yearly = are_years(found[index]) and np.diff(np.sort(found[index])).all()
        if dates is None and (is_yearly or coding_of(found[index]) != "plain" or holds_dates(body, index)):
            dates = as_periods(body.grid, index, True)
    times = Column(dates, 0, body.rows, missing=body.options.missing).usable_numbers() if dates else np.zeros(1)
    earliest = np.fmin.reduce(times)
    return np.nan_to_num(times, nan=earliest) if earliest < np.fmax.reduce(times) else None


class Order(NamedTuple):
    dates: Grid | None = None  # One column, as high as the table.
    direction: str | None = None
    note: str = ""


@lru_cache(maxsize=4096)
def part_named(name: str) -> str:
    name = re.sub(r" ?\(.*\)", "", folded(name))
    return next((part for part, pattern in _PARTS.items() if re.fullmatch(pattern, name)), "")


def time_columns(body: Body, rows: Indices, by_values: bool) -> dict[int, Floats]:
    """The stamps of each column that tells the time. Empty for text dates that cannot be read, which must not pass."""
    grid, found = body.grid, {}
    for index, first in enumerate(grid.numbers[rows[0]].tolist()):
        name, is_text = body.names[index], bool(grid.codes[rows[0], index])
        is_date = grid.origin(index).is_dated or bool(body.head.rows and _FULL_DATE_HEADER.search(folded(name)))
        is_named = is_date or bool(body.head.rows and part_named(name))
        has_digits = np.isnan(first) and any(map(str.isdigit, grid.label(rows[len(rows) // 2], index)))
        if index == body.target or not (is_named or has_digits or (by_values and (first > 1000 or 0 < first < 13))):
            continue
        cells = as_periods(grid, index, is_named, rows[:TYPED_ROWS] if is_text else None)
        is_typed = are_typed_dates(cells, 0, rows)
        if not (is_typed or is_named or by_values):
            continue
        values = Column(cells, 0, rows[:TYPED_ROWS] if is_text else rows).usable_numbers()
        if 2 * np.isnan(values).sum() <= len(values) or (part_named(name) == "year" and not np.isnan(values[0])):
            if is_typed or is_named or _are_plainly_dates(values[~np.isnan(values)]):
                found[index] = values[~np.isnan(values)]
        elif is_typed or (is_date and is_text):
            found[index] = values[:0]
    return found


def joined_parts(body: Body, rows: Indices, found: dict[int, Floats]) -> Order:
    """The order from a year and its parts, or from a date and a time of day."""
    if not found:
        return Order()
    grid, others = body.grid, [index for index in range(body.grid.width) if index != body.target]
    column_of = {part_named(body.names[index]): index for index in reversed(others)}
    dates = [index for index, stamps in found.items() if len(stamps) and coding_of(stamps) in ("serial", "yyyymmdd")]
    shown = {part_shown(folded(grid.label(rows[0], index))): index for index in reversed(others)}
    column_of |= shown
    unit = next((part for part in ("month", "quarter", "week") if part in column_of), "none")
    parts = ["year", unit, *["day"] * (unit == "month" and "day" in column_of)]
    if dates:
        column_of["date"], parts = dates[0], ["date"]
    parts += ["time"] * (parts[-1] in ("date", "day") and "time" in column_of)
    if len(parts) < 2 or not all(part in column_of for part in parts):
        return Order()
    columns = [column_of[part] for part in parts]
    # The largest part may be written once for all its rows.
    first = filled_down(grid.part(columns=[columns[0], body.target]), [0], rows)
    value = {parts[0]: Column(as_periods(first, 0, True), 0, rows).usable_numbers()}
    for part, index in zip(parts[1:], columns[1:], strict=True):
        column = Column(grid, index, rows)
        value[part] = np.fmax(column.usable_numbers(), np.array([*map(part_number, column.texts)])[column.slots])
    most = {"month": 12, "quarter": 4, "week": 53, "day": 31, "time": 24}
    if not all(np.all((value[part] >= (part != "time")) & (value[part] <= most[part])) for part in parts[1:]):
        return Order()
    note = ordered_by(body, columns)
    stamps = value["date"] if dates else _codes(value, unit, 4 if body.names[columns[0]] == "年度" else 1)
    if stamps is None or not (dates or are_years(value["year"])):
        is_falling = value["year"][0] > value["year"][-1]
        return Order(None, "newest_first" if is_falling else "oldest_first", note) if stamps is None else Order()
    if "time" in value:
        stamps = decoded(np.unique(stamps), False)[1][np.searchsorted(np.unique(stamps), stamps)] - day_offset()
        stamps = stamps + value["time"] / (1 if "time" in shown or value["time"].max() < 1 else 24)
    numbers = np.full((grid.height, 1), np.nan)
    numbers[rows, 0] = stamps
    return Order(
        replace(grid.part(columns=columns[1:2]), numbers=numbers, codes=np.zeros_like(numbers, np.int32)), None, note
    )


def _codes(value: dict[str, Floats], unit: str, usual: int) -> Floats | None:
    """As 202401 or 20240105. A fiscal year runs on past December, and the rows show where it starts: in Japan, April.

    None for years that start elsewhere, as some name them for their start and others for their end.
    """
    if unit == "week":
        return 100 * value["year"] + value["week"]
    month = value["month"] if unit == "month" else 3 * value["quarter"] - 2

    def codes_from(first_month: int) -> Floats:
        codes = 100 * (value["year"] + (month < first_month)) + month
        return 100 * codes + value["day"] if "day" in value else codes

    usual = usual if unit == "month" else 1
    first_month = next((first for first in (usual, *range(1, 13)) if are_sorted(codes_from(first))), usual)
    return codes_from(first_month) if first_month in (1, 4) else None


def ordered_by(body: Body, columns: Sequence[int]) -> str:
    shown = listed([body.names[index] for index in columns])
    return say(f"The rows are ordered by {shown}.", f"{shown}列の順に並べました。")


def coding_of(stamps: Floats) -> str:
    return decoded(np.unique(stamps), False)[0]


def are_years(stamps: Floats) -> bool:
    return bool(stamps.min() > 1000 and stamps.max() < 3000 and not (stamps % 1).any())


def are_sorted(stamps: Floats) -> bool:
    gaps = np.diff(stamps)
    return bool(np.all(gaps >= 0) or np.all(gaps <= 0))


def _are_plainly_dates(values: Floats) -> bool:
    """Whether numbers under any header are recent dates that keep a calendar, as no price or count would."""
    stamps = np.unique(values)
    if len(stamps) < max(4 if are_sorted(values) else 20, 0.9 * len(values)):
        return False
    spacing = find_spacing(stamps)
    calendar = spacing.calendar
    if calendar.coding == "serial":
        is_recent = RECENT_SERIALS[0] <= stamps[-1] <= RECENT_SERIALS[1]
        is_usual = calendar.every in {"day": (1, 7, 14), "second": (calendar.every,)}.get(calendar.unit, (1, 3, 6, 12))
        if not (is_recent and is_usual):
            return False
    is_yearly = (
        are_years(stamps)
        and stamps[0] > 1800
        and stamps[-1] <= 2100
        and calendar.every in (1, 5, 10)
        and are_sorted(values)
    )
    return (is_yearly or calendar.coding != "plain") and len(spacing.breaks) <= len(stamps) / 10
