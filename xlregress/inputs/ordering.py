"""What puts a series in order: a word, a range of dates, or a column that a table is searched for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.host import date_epoch, say
from xlregress.inputs.calendars import decoded
from xlregress.inputs.column import Column
from xlregress.inputs.date_columns import coded_periods, dotted_months
from xlregress.inputs.dates import date_readings
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.notes import listed
from xlregress.inputs.spacing import find_spacing
from xlregress.inputs.text import folded
from xlregress.table import Floats, Indices

_DIRECTIONS = {
    "newest_first": "newest_first",
    "新しい順": "newest_first",
    "oldest_first": "oldest_first",
    "古い順": "oldest_first",
}
_FULL_DATE_HEADER = re.compile(
    r"(?<![a-z])(date|datetime|timestamp|datum|yyyymm(dd)?|yearmonth|yearmon)s?(?![a-z])|日付|日時|年月|時点|(取引|営業|基準|観測)日"
)
_PERIOD_HEADER = re.compile(
    r"(fiscal |financial |calendar )?(year|fy|quarter|month|week|day|time|period|年|年度|西暦|月|週|日|期|四半期|時刻"
    r"|jahr|quartal|monat|woche|tag|zeit)( ?\(.*\))?"
)
_MONTH_HEADER, _DAY_HEADER = re.compile("month|monat|月"), re.compile("day|tag|日")
_PERIOD = re.compile(
    r"(fy ?(?=\d{4}))?(?P<number>\d{4}|\d\d?(?=月))(年度?|月)?|(?P<era>(令和|平成|昭和|[rhs]) ?(\d\d?|元))年度?"
    r"|(?P<of>\d{4})(m|年)((?P<month>\d\d?)(月[期末分度])?|第(?P<quarter>[1-4])四半期)"
)
_TYPED_ROWS = 1000  # Text is slow to read, and its first rows tell enough.
_RECENT_SERIALS = 18_264, 73_051  # 1950 to 2100.


def direction_named(text: str) -> str | None:
    return _DIRECTIONS.get(re.sub("[ -]", "_", folded(text)))


def direction_of(order: Grid | None) -> str | None:
    """The direction that an `order` argument names. None where it is omitted, or a range."""
    if order is None or order.numbers.size > 1:
        return None
    text = order.label(0, 0) if order.height else ""
    if direction := direction_named(text):
        return direction
    shown = shortened(text)
    if not text:
        en, ja = "order is blank.", "order が空です。"
    elif re.search("[=＝]", text):
        en = f'order is "{shown}", which belongs in options, the last argument.'
        ja = f"order が「{shown}」ですが、これは最後の引数 options に書くものです。"
    elif order.codes[0, 0]:
        en, ja = f'order is "{shown}".', f"order が「{shown}」です。"
    else:
        en = f"order is {shown}, but it is the order in time, not a number of lags (the option lags=) or of steps."
        ja = f"order が {shown} ですが、order は時間の並び順です。ラグの数（オプション lags=）や期数ではありません。"
    raise UserError(
        f'{en} Give the range of dates or "newest_first", or leave order out for oldest first.',
        f'{ja}日付の範囲か "newest_first" を指定するか、古い順なら order を省略してください。',
    )


def typed_as_dates(grid: Grid, index: int, row: int) -> bool:
    """Whether this cell is a date in text, whose serial is then never taken for a year or a count."""
    text = folded(grid.label(row, index))
    # 2024.01 is a number, and 9:30 has no day.
    return bool(grid.codes[row, index] and not re.fullmatch(r"\d+[.,]\d+|[\d:]+", text) and date_readings(text))


def holds_dates(table: Grid, index: int, rows: Indices, name: str) -> bool:
    """Whether a column's numbers are serials: it has dates in text, or recent serials under the name of a date."""
    values = table.numbers[rows, index]
    are_recent = _RECENT_SERIALS[0] <= values.min() and values.max() <= _RECENT_SERIALS[1]
    return are_typed_dates(table, index, rows) or bool(are_recent and _FULL_DATE_HEADER.search(folded(name)))


def are_typed_dates(table: Grid, index: int, rows: Indices) -> bool:
    return 2 * sum(typed_as_dates(table, index, row) for row in rows[:9].tolist()) > len(rows[:9])


def with_periods_read(table: Grid, names: Sequence[str] | None = None) -> Grid:
    """Periods such as 2024年度, FY2024, 令和6年, 4月, 2024M04, 2024年3月期, 2024-25 and 01.2024, rewritten as cells are read.

    Without the `names` of a table's columns, this is the one column or row that gives the order.
    """
    if names is None and table.width > 1:
        return with_periods_read(table.turned()).turned()
    for index in range(table.width):
        table = _with_months_read(table, index, names is None or _names_time(names[index]))
    return replace(table, texts=tuple(map(_period_text, table.texts)))


def _with_months_read(table: Grid, index: int, are_likely: bool) -> Grid:
    rows = np.flatnonzero(table.filled[:, index])

    def labels() -> Iterator[str]:
        return (table.label(row, index) for row in map(int, rows))

    if not (months := dotted_months(labels(), are_likely) or coded_periods(labels())):
        return table
    numbers, codes = table.numbers.copy(), table.codes.copy()
    code_of = {label: code for code, label in enumerate(months, len(table.texts))}
    for row in rows.tolist():
        if code := code_of.get(table.label(row, index)):
            numbers[row, index], codes[row, index] = np.nan, code
    return replace(table, numbers=numbers, codes=codes, texts=(*table.texts, *months.values()))


def _names_time(name: str) -> bool:
    return bool(_FULL_DATE_HEADER.search(folded(name)) or _PERIOD_HEADER.fullmatch(folded(name)))


def _period_text(text: str) -> str:
    if not (match := _PERIOD.fullmatch(folded(text))):
        return text
    if match["era"]:
        days = [*date_readings(f"{match['era']}年1月").values()]
        return str((date_epoch() + timedelta(days[0])).year) if days else text
    if match["of"]:
        return f"{match['of']}q{match['quarter']}" if match["quarter"] else f"{match['of']}-{match['month']}"
    return match["number"]


class FoundOrder(NamedTuple):
    dates: Grid | None  # One column, as high as the table.
    direction: str | None
    note: str


def find_order(
    table: Grid, header: int | None, names: Sequence[str], target: int, missing: tuple[str, ...]
) -> FoundOrder:
    """The table's one column of dates or, failing that, the direction of its rows."""
    body = np.arange(0 if header is None else header + 1, table.height)
    rows = body[~np.isnan(Column(table, target, body, missing=missing).usable_numbers())]
    table = with_periods_read(table, names)
    found = {
        index: stamps
        for index, name in enumerate(names)
        if index != target and len(rows) > 1 and (stamps := _as_stamps(table, index, rows, name)) is not None
    }
    # One date in two notations, as e-Stat gives a code beside its text, is one column.
    firsts = {stamps[:_TYPED_ROWS].tobytes() or index: index for index, stamps in reversed(found.items())}
    found = {index: found[index] for index in sorted(firsts.values())}
    # A year or a month beside the date repeats, and cannot order the rows. Full dates that repeat are an error.
    fine = [index for index, stamps in found.items() if _can_order(stamps)]
    dates = [index for index, stamps in found.items() if not len(stamps) or _coding(stamps) != "plain"]
    years = [index for index in found if index not in dates and _are_years(found[index])]
    months = [index for index in found if index not in dates and _MONTH_HEADER.fullmatch(folded(names[index]))]
    if not dates and len(years) == len(months) == 1 and years != months:
        days = [index for index in found if _DAY_HEADER.fullmatch(folded(names[index]))][:1]
        if joined := _from_parts(table, body, rows, names, [*years, *months, *days]):
            return joined
    for chosen in ([index for index in fine if index in dates], fine, dates):
        if len(chosen) == 1:
            return _ordered_by(table.part(columns=chosen), names, *chosen)

    trends = {index: _trend(stamps) for index, stamps in found.items()}
    falling = [index for index, trend in trends.items() if trend < 0]
    if falling and 1 not in trends.values():
        name = listed([names[falling[0]]])
        note = say(
            f"The rows are taken as newest first, because {name} falls from top to bottom.",
            f"{name}列が下へ向かって小さくなるため、行は新しい順とみなしました。",
        )
        return FoundOrder(None, "newest_first", note)
    note = say(
        "The table has no single column of dates, so its rows are taken as oldest first. If they are not, give the order.",
        "日付の列を 1 つに特定できないため、行は古い順とみなしました。違う場合は並び順（order）を指定してください。",
    )
    return FoundOrder(None, None, note)


def _from_parts(
    table: Grid, body: Indices, rows: Indices, names: Sequence[str], columns: list[int]
) -> FoundOrder | None:
    """The order from columns of the year, the month and perhaps the day."""
    year, month, *day = (Column(table, index, body).usable_numbers() for index in columns)
    used = rows - body[0]
    if not np.isin(month[used], range(1, 13)).all():
        return None

    def codes_from(first_month: int) -> Floats:
        codes = 100 * (year + (month < first_month)) + month
        return 100 * codes + day[0] if day else codes

    # A fiscal year runs on past December. The rows show where it starts; in Japan, that is April.
    usual = 4 if names[columns[0]] == "年度" else 1
    first_month = next((first for first in (usual, *range(1, 13)) if _are_sorted(codes_from(first)[used])), usual)
    codes = codes_from(first_month)
    if first_month not in (1, 4):  # Such years are named for their start by some and their end by others.
        direction = "newest_first" if codes[used[0]] > codes[used[-1]] else "oldest_first"
        return _ordered_by(table, names, *columns)._replace(dates=None, direction=direction)
    numbers = np.append(np.full(body[0], np.nan), codes)[:, None]
    return _ordered_by(replace(table.part(columns=columns[1:2]), numbers=numbers), names, *columns)


def _ordered_by(dates: Grid, names: Sequence[str], *columns: int) -> FoundOrder:
    shown = listed([names[index] for index in columns])
    return FoundOrder(dates, None, say(f"The rows are ordered by {shown}.", f"{shown}列の順に並べました。"))


def _as_stamps(table: Grid, index: int, rows: Indices, name: str) -> Floats | None:
    """The stamps of a column that tells the time. Empty for text dates that cannot be read, which must not pass."""
    is_typed, first = are_typed_dates(table, index, rows), table.numbers[rows[0], index]
    is_date, is_named = bool(_FULL_DATE_HEADER.search(folded(name))), _names_time(name)
    could_be = first > _RECENT_SERIALS[0] / 2 or (1900 < first < 2100 and 0 < first % 1 < 0.13)  # As 2024.01 is.
    if not (is_typed or is_named or could_be):
        return None
    values = Column(table, index, rows[:_TYPED_ROWS] if is_typed else rows).usable_numbers()
    if 2 * np.isnan(values).sum() > len(values):
        return values[:0] if is_typed or (is_date and table.codes[rows[0], index]) else None
    values = values[~np.isnan(values)]
    return values if is_typed or is_named or _are_plainly_dates(values) else None


def _coding(stamps: Floats) -> str:
    return decoded(np.unique(stamps), False)[0]


def _are_years(stamps: Floats) -> bool:
    return bool(stamps.min() > 1000 and stamps.max() < 3000 and not (stamps % 1).any())


def _are_sorted(stamps: Floats) -> bool:
    gaps = np.diff(stamps)
    return bool(np.all(gaps >= 0) or np.all(gaps <= 0))


def _trend(stamps: Floats) -> int:
    """1 if they rise, -1 if they fall, else 0. Dates may turn back now and then, as from 2024.9 to 2024.10."""
    gaps = np.diff(stamps)
    fewer, more = sorted([np.count_nonzero(gaps > 0), np.count_nonzero(gaps < 0)])
    is_clear = more > 4 * fewer and (not fewer or 1900 < stamps.min() <= stamps.max() < 2100)
    return int(np.sign(np.sign(gaps).sum())) * bool(is_clear)


def _can_order(stamps: Floats) -> bool:
    if not len(stamps):
        return True
    if 4 * len(np.unique(stamps)) <= 3 * len(stamps):
        return False
    # Other numbers out of order may be durations, or months that pass the turn of the year.
    return _coding(stamps) != "plain" or _are_years(stamps) or _are_sorted(stamps)


def _are_plainly_dates(values: Floats) -> bool:
    """Whether numbers under any header are recent dates that keep a calendar, as no price or count would."""
    stamps = np.unique(values)
    if len(stamps) < max(4 if _are_sorted(values) else 20, 0.9 * len(values)):
        return False
    spacing = find_spacing(stamps)
    calendar = spacing.calendar
    if calendar.coding == "serial":
        is_recent = _RECENT_SERIALS[0] <= stamps[-1] <= _RECENT_SERIALS[1]
        is_usual = calendar.every in {"day": (1, 7, 14), "second": (calendar.every,)}.get(calendar.unit, (1, 3, 6, 12))
        if not (is_recent and is_usual):
            return False
    return calendar.coding != "plain" and len(spacing.breaks) <= len(stamps) / 10
