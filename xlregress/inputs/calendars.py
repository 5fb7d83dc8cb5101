"""The calendar that a series keeps, and how it goes on.

A stamp is what the user has beside a value: a date serial, a code such as 202401, or a plain number. Dates are held as
days since 30 December 1899, whatever the workbook's date system, so a saved calendar means the same everywhere.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlregress.host import date_epoch, say
from xlregress.inputs.dates import day_offset
from xlregress.inputs.text import number_label
from xlregress.table import Floats, Indices

Dates = NDArray[np.datetime64]
DAY, MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")

LAST_DAY = 2_958_465  # 31 December 9999, where Excel's calendar ends.
SECONDS = 86_400
_LATEST_SERIAL = 110_000  # About the year 2200. A larger number is more likely a count or a code.
_DAY_ZERO = datetime(1899, 12, 30)
_EVERY_DAY = "Mon Tue Wed Thu Fri Sat Sun"
_DAY_NAMES_JA = dict(zip(_EVERY_DAY.split(), "月火水木金土日", strict=True))
WEEKDAYS = "Mon Tue Wed Thu Fri"
_CLOCK = (3600, "hour", "時間"), (60, "minute", "分")
# A code is the year, then the period: what the year is multiplied by, and the months in a period.
_PERIOD_CODES = {"yyyymm": (100, 1), "yyyyq": (10, 3)}


@dataclass(frozen=True)
class Calendar:
    """The default is that of an undated series, whose future is steps 1, 2, ..."""

    # step, number, second, day, working_day, month, month_end, first_working_day or last_working_day
    unit: str = "step"
    every: float = 1.0  # Units from one value to the next; months for the last four.
    last: float = 0.0  # Where the last value is due: a day, unless the coding is "plain".
    coding: str = "plain"  # How stamps are written: plain, serial, yyyymmdd, yyyymm, yyyyww, yyyy.mm or yyyyq.
    day: int = 1  # Of the month, for the unit "month".
    week: str = WEEKDAYS  # The working days.

    def stamps(self, steps: Indices) -> Floats:
        """The stamps this many steps after the last value. Infinite past the end of Excel's calendar."""
        if self.coding == "plain":
            return self.last + steps * self.every
        days = self._days(steps)
        return np.where(days < LAST_DAY + 1, _encoded(days, self.coding), np.inf)

    def label(self, stamp: float) -> str:
        """A stamp for a message."""
        if self.coding == "yyyy.mm":
            return f"{stamp:.2f}"
        if self.coding != "serial" or not -693_000 < stamp < LAST_DAY - 1462:
            return number_label(stamp)
        moment = date_epoch() + timedelta(seconds=round(stamp * SECONDS))
        if self.unit == "second":
            return moment.isoformat(" ", "seconds" if self.every % 60 or moment.second else "minutes")
        return moment.isoformat(" ").removesuffix(" 00:00:00")

    def period(self, stamp: float) -> str:
        """As `label`, but a month has no day."""
        return self.label(stamp)[: 7 if self.coding == "serial" and self.is_monthly else None]

    @property
    def is_monthly(self) -> bool:
        """Whether `every` counts months."""
        return self.unit in ("month", "month_end", "first_working_day", "last_working_day")

    @property
    def heading(self) -> str:
        """The name of a column of stamps."""
        if self.unit == "step":
            return say("Step", "期先")
        return say("Date", "日付") if self.coding in ("serial", "yyyymmdd") else say("Period", "期")

    @property
    def description(self) -> str:
        every = f"{self.every:.6g}"
        if self.unit == "step":
            return say("no calendar", "暦なし")
        if self.unit == "number":
            return say(f"periods in steps of {every}", f"{every} 刻みの期")
        if self.unit == "second":
            size, en, ja = next((each for each in _CLOCK if self.every % each[0] == 0), (1, "second", "秒"))
            count = f"{self.every / size:.6g}"
            return say(f"every {en}" if count == "1" else f"every {count} {en}s", f"{count} {ja}ごと")
        if self.unit == "working_day":
            days = self.week.split()
            return say(
                f"working days ({', '.join(days)})", f"営業日（{''.join(map(_DAY_NAMES_JA.__getitem__, days))}）"
            )
        if self.unit == "day":
            named = {"1": say("daily", "日次"), "7": say("weekly", "週次")}
            return named.get(every, say(f"every {every} days", f"{every} 日ごと"))
        named = {"1": say("monthly", "月次"), "3": say("quarterly", "四半期"), "12": say("yearly", "年次")}
        return (
            named.get(every, say(f"every {every} months", f"{every} か月ごと"))
            + {
                "month": "",
                "month_end": say(", at the month's end", "（月末）"),
                "first_working_day": say(", on the first working day", "（月初の営業日）"),
                "last_working_day": say(", on the last working day", "（月末の営業日）"),
            }[self.unit]
        )

    def _days(self, steps: Indices) -> Floats:
        if self.unit == "second":
            return np.round(self.last * SECONDS + steps * self.every, 3) / SECONDS
        if self.unit == "day":
            return self.last + steps * self.every
        last = as_dates(np.array(self.last))
        if self.unit == "working_day":
            dates = np.busday_offset(last, steps, roll="backward", weekmask=self.week)
        else:
            dates = self._in_months(last.astype("M8[M]") + steps * round(self.every) * MONTH)
        return as_days(dates) + self.last % 1

    def _in_months(self, months: Dates) -> Dates:
        first, end = months.astype("M8[D]"), month_ends(months)
        if self.unit == "first_working_day":
            return np.busday_offset(first, 0, roll="forward")
        if self.unit == "last_working_day":
            return np.busday_offset(end, 0, roll="backward")
        return end if self.unit == "month_end" else np.minimum(first + (self.day - 1) * DAY, end)


def as_dates(days: Floats) -> Dates:
    return np.datetime64(_DAY_ZERO, "D") + np.floor(days).astype(np.int64) * DAY


def as_days(dates: Dates) -> Floats:
    return (dates.astype("M8[D]") - np.datetime64(_DAY_ZERO, "D")).astype(float)


def month_ends(months: Dates) -> Dates:
    return (months + MONTH).astype("M8[D]") - DAY


def week_of(working: NDArray[np.bool_]) -> str:
    """The names of the days that are marked, from Monday."""
    return " ".join(name for name, is_working in zip(_EVERY_DAY.split(), working, strict=True) if is_working)


def decoded(stamps: Floats, typed_as_dates: bool) -> tuple[str, Floats]:
    """How ascending stamps are written, and the days that they stand for; plain numbers stand for themselves."""
    first, last = stamps[0], stamps[-1]
    if typed_as_dates and max(-first, last) <= LAST_DAY:
        return "serial", stamps + day_offset()
    if np.all(stamps % 1 == 0):
        if first > 1000_00_00 and last < 9999_99_99:
            month, day = np.divmod(stamps, 100)
            months = _months(month, "yyyymm")
            if months is not None and np.all((day >= 1) & (as_days(months) + day - 1 <= as_days(month_ends(months)))):
                return "yyyymmdd", as_days(months) + day - 1
        for coding, (scale, _) in _PERIOD_CODES.items():
            # As serials, quarters' codes are days of the 1950s, so it takes a turn of the year to tell.
            is_likely = first > 1000 * scale and last < 3000 * scale and (scale > 10 or _turn_a_year(stamps))
            if is_likely and (months := _months(stamps, coding)) is not None:
                return coding, as_days(months)
        if first > 1900_00 and last < 2200_00:
            year, week = np.divmod(stamps.astype(np.int64), 100)
            fourth = as_days((year - 1970).astype("M8[Y]")) + 3  # ISO's first week holds 4 January.
            mondays = fourth - (fourth - 2) % 7 + 7 * (week - 1)
            if np.array_equal(_encoded(mondays, "yyyyww"), stamps):
                return "yyyyww", mondays
    elif first > 1000 and last < 3000:
        codes = np.round(100 * stamps)
        if np.allclose(codes, 100 * stamps, rtol=1e-14) and (months := _months(codes, "yyyymm")) is not None:
            return "yyyy.mm", as_days(months)
    # Years and counts start low, as do only the serials of the years to 1908. Those are told by their monthly gaps.
    is_monthly = len(stamps) > 12 and np.ptp(gaps := np.diff(stamps)) > 0 and 28 <= np.median(gaps) <= 31
    if last < _LATEST_SERIAL and ((first > 3000 and last > 10_000) or (first > 0 and is_monthly)):
        # Excel counts a 29 February 1900 that never was.
        return "serial", stamps + (day_offset() or (stamps < 60))
    return "plain", stamps


def _turn_a_year(codes: Floats) -> bool:
    gaps = np.diff(codes)
    return bool((gaps == 7).any() and (gaps == 1).any())


def _months(codes: Floats, coding: str) -> Dates | None:
    scale, length = _PERIOD_CODES[coding]
    year, period = np.divmod(codes.astype(np.int64), scale)
    if period.min() < 1 or period.max() * length > 12:
        return None
    return ((year - 1970) * 12 + (period - 1) * length).astype("M8[M]")


def _encoded(days: Floats, coding: str) -> NDArray[Any]:
    if coding == "serial":
        return days - day_offset()
    if coding == "yyyy.mm":
        return _encoded(days, "yyyymm") / 100
    if coding == "yyyyww":
        years = as_dates(days + 3).astype("M8[Y]")  # A week belongs to the year of its Thursday.
        return (years.astype(np.int64) + 1970) * 100 + (days + 3 - as_days(years)) // 7 + 1
    months = as_dates(days).astype("M8[M]")
    year, month = np.divmod(months.astype(np.int64) + 1970 * 12, 12)
    if coding == "yyyymmdd":
        return year * 10_000 + (month + 1) * 100 + days - as_days(months) + 1
    scale, length = _PERIOD_CODES[coding]
    return year * scale + month // length + 1
