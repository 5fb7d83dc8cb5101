"""Figures in sentences, in cells and on axes, with as many digits as their size calls for."""

import math
from collections.abc import Iterable

import numpy as np

from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.reports.sheet import Axis
from xlregress.table import Floats

P_VALUE = '[<0.0001]"<0.0001";0.0000'
_SCIENTIFIC = "0.000E+00"
_MOST_DECIMALS, _MOST_DIGITS = 8, 12


def _decimals(size: float, digits: int) -> int:
    """How many decimals give `size` this many digits."""
    return max(digits - 1 - math.floor(math.log10(size)), 0) if 0 < size < math.inf else 0


def _fixed(decimals: int, largest: float) -> str:
    is_too_long = decimals > _MOST_DECIMALS or not largest < 10 ** (_MOST_DIGITS - decimals)
    return _SCIENTIFIC if is_too_long else "#,##0" + ("." + "0" * decimals) * bool(decimals)


def in_words(value: float, digits: int = 3, detail: float = 0.0) -> str:
    """For a sentence. With `detail`, it is that size which gets the digits."""
    decimals = _decimals(detail or abs(value), digits)
    return f"{value:.{digits}g}" if _fixed(decimals, abs(value)) == _SCIENTIFIC else f"{value:,.{decimals}f}"


def size_format(values: Iterable[object], finest: object = 0.0) -> str:
    """Four digits of the largest number among the values and three of `finest`, and no decimals where all are whole."""
    sizes = [abs(value) for value in values if isinstance(value, float) and math.isfinite(value)]
    largest = max(sizes, default=0.0)
    decimals = max(_decimals(largest, 4), _decimals(finest, 3) if isinstance(finest, float) else 0)
    return _fixed(0 if all(size % 1 == 0 for size in sizes) else decimals, largest)


def spread_format(values: Floats, changes: Floats | None = None) -> str:
    """Three digits of the values' spread, or of their changes': 1,000,000.25 and 1,000,000.75 must not look alike."""
    largest = float(np.abs(values).max())
    lower, upper = np.quantile(values if changes is None else changes, [0.1, 0.9])
    spread = upper - lower if upper - lower > 1e-9 * np.ptp(values) else np.ptp(values)
    return _fixed(_decimals(float(spread or largest), 3), largest)


def series_format(values: Floats) -> str:
    values = values[~np.isnan(values)]
    return spread_format(values, np.diff(values))


def date_format() -> str:
    return say("yyyy-mm-dd", "yyyy/mm/dd")


def stamp_format(calendar: Calendar) -> str:
    if calendar.coding != "serial":
        return "General"
    if calendar.is_monthly:
        return say("yyyy-mm", "yyyy/mm")
    clock = " hh:mm" + ":ss" * bool(calendar.every % 60) if calendar.unit == "second" else ""
    return date_format() + clock


def round_axis(title: str, *values: Floats) -> Axis:
    """Round limits that hold all the values. Excel's own would often start at 0, and differ between x and y."""
    low, high = min(float(np.nanmin(each)) for each in values), max(float(np.nanmax(each)) for each in values)
    if high - low <= 1e-12 * max(abs(low), abs(high)):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    # Long labels need more room.
    steps = 7 if len(in_words(max(-low, high), 1, (high - low) / 7)) < 7 else 4
    power = math.floor(math.log10((high - low) / steps))
    multiple = next(each for each in (1, 2, 5, 10) if (high - low) / (each * 10.0**power) <= steps + 1e-9)
    first, last = math.floor(low / (multiple * 10.0**power)), math.ceil(high / (multiple * 10.0**power))
    low, high, step = (float(f"{count * multiple}e{power}") for count in (first, last, 1))
    return Axis(title, _fixed(_decimals(step, 1), max(-low, high)), low, high, step)


def date_axis(title: str, serials: Floats) -> Axis:
    """With few enough labels that they stay level."""
    start = math.floor(serials.min())
    axis = round_axis(title, serials - start)
    assert axis.low is not None and axis.high is not None and axis.step
    return Axis(title, date_format() if axis.step >= 1 else "m/d hh:mm", start + axis.low, start + axis.high, axis.step)
