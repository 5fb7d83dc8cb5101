"""What only a whole column of dates can settle: its order of day and month, its century, and dates that pass for others."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from xlregress.host import date_epoch
from xlregress.inputs.dates import FIRST_SHORT_YEAR, date_readings, serial

# Excel puts the years 30 to 49 in either century, as Windows is set.
_EARLIEST_SHORT_YEAR = 1930
# Kept as a number, October 2020 is 10.202.
_DOTTED_MONTH = re.compile(r"(0?[1-9]|1[0-2])\.(19\d{0,2}|20\d{0,2}|2)")
_MOST_AROUND = 30  # Cells of a column that are titles, its header and gaps.


class DateHabit(NamedTuple):
    """How a fit's column wrote its dates as text, which settles those in the rows to predict."""

    order: str = ""  # Such as "dmy".
    first_year: int = 0  # Of the hundred that two digits stand for.

    @staticmethod
    def of(texts: Iterable[str], earliest: float, latest: float) -> "DateHabit":
        dates = (text for text in texts if re.match(r"\d\d?[-/.] ?\d\d?[-/.]", text))
        allowed = {frozenset(found) for found in map(date_readings, dates) if found}
        agreed = frozenset.intersection(*allowed) if allowed else ()
        start = math.ceil(date_epoch().year + 1 + (earliest + latest) / 2 / 365.25 - 50.5)
        return DateHabit("".join(agreed) * (len(agreed) == 1), min(max(start, _EARLIEST_SHORT_YEAR), FIRST_SHORT_YEAR))


def settled_years(dates: dict[str, float], first_year: int) -> dict[str, float]:
    """The serials of a column's dates that have years of two digits, where they change. NaN where they are in doubt."""
    moments = {text: date_epoch() + timedelta(days) for text, days in dates.items()}
    if _are_days(moments):
        return dict.fromkeys(dates, math.nan)
    doubtful = {text: moment for text, moment in moments.items() if moment.year >= _EARLIEST_SHORT_YEAR + 100}
    if doubtful and not (first_year := first_year or _first_year({moment.year for moment in moments.values()})):
        return dict.fromkeys(doubtful, math.nan)
    earlier = {text: moment for text, moment in doubtful.items() if moment.year >= first_year + 100}
    return {text: serial(moment.replace(year=moment.year - 100)) for text, moment in earlier.items()}


def _first_year(years: set[int]) -> int:
    """Of the hundred years in a ring, a column leaves one long stretch empty, and starts after it. 0 if it does not."""
    first, turn = min(years), _EARLIEST_SHORT_YEAR + 100
    *others, (longest, start) = sorted((b - a, b) for a, b in pairwise([max(years) - 100, *sorted(years)]))
    if first >= turn or longest <= 2 * others[-1][0] or first < start < turn:
        return 0
    return FIRST_SHORT_YEAR if start == first else start - 100


def _are_days(moments: dict[str, datetime]) -> bool:
    """Whether texts such as Jan-05 keep no calendar as months, and lie closer together as the days of one year."""
    if not all(re.fullmatch(r"[a-z]+\W+([0-2]\d|3[01])", text) for text in moments):
        return False
    months = sorted({12 * moment.year + moment.month for moment in moments.values()})
    days = [30.5 * moment.month + moment.year % 100 for moment in moments.values()]
    is_uneven = len({b - a for a, b in pairwise(months)}) > 1
    is_one_month = len({moment.month for moment in moments.values()}) == 1
    return is_uneven and not is_one_month and max(days) - min(days) < months[-1] - months[0]


def coded_periods(column: Iterable[str]) -> dict[str, str]:
    """If a column holds fiscal years such as 2009-10, or e-Stat's months such as 2024000101, each as 2009 or 2024-01."""
    periods, others = {}, 0
    for text in column:
        if (parts := re.fullmatch(r"(\d{4})[-/–](\d\d)", text)) and int(parts[2]) == (int(parts[1]) + 1) % 100:
            periods[text] = parts[1]
        elif parts := re.fullmatch(r"((?:19|20)\d\d)00(0[1-9]|1[0-2])(0[1-9]|1[0-2])", text):
            periods[text] = f"{parts[1]}-{parts[2]}"
        elif (others := others + 1) > _MOST_AROUND or re.fullmatch(r"[\d./-]+", text):
            return {}
    return periods if len(periods) > 2 else {}


def dotted_months(column: Iterable[str], are_likely: bool = False) -> dict[str, str]:
    """If a column holds months such as 01.2024, each as 2024-01. They look like numbers, so the whole column decides.

    A leading zero tells. Without one, the months must follow one another, and pass the turn of a year unless months
    `are_likely` here.
    """
    months: dict[str, tuple[int, int]] = {}
    matches = numbers = 0
    for count, text in enumerate(column, 1):
        if parts := _DOTTED_MONTH.fullmatch(text.strip()):
            months[text] = int(parts[2].ljust(4, "0")), int(parts[1])
            matches += 1
        elif count > 2 * matches + _MOST_AROUND:
            return {}
        else:
            numbers += bool(re.fullmatch(r" *-?[\d.,]+ *", text))
    in_full = [text.strip() for text in months if len(text.strip().partition(".")[2]) == 4]
    if not any(text.startswith("0") for text in in_full):
        gaps = [12 * (b[0] - a[0]) + b[1] - a[1] for a, b in pairwise(sorted(set(months.values())))]
        follow = len(gaps) > 1 and 4 * sum(gap <= 6 for gap in gaps) >= 3 * len(gaps)
        if not (in_full and follow and (are_likely or len({year for year, _ in months.values()}) > 1)):
            return {}
    return {text: f"{year}-{month:02}" for text, (year, month) in months.items() if matches > numbers}
