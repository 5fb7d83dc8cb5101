"""Which seasons a series is given, and what they are called."""

import numpy as np

from xlregress.core import forecast as core
from xlregress.host import say
from xlregress.inputs.calendars import SECONDS, Calendar
from xlregress.table import Cell, Floats

_YEAR = 365.25  # In days.


def periods_for(values: Floats, x: Floats, calendar: Calendar, stated: tuple[float, ...] | None) -> tuple[float, ...]:
    """Those stated, or the calendar's, as far as the values span them. Where the calendar has none, the values' own."""
    if stated is not None:
        return tuple(period for period in stated if period < len(values))
    if periods := _of_calendar(calendar):
        return core.seen_periods(periods, values)
    return core.find_periods(values, x)


def _of_calendar(calendar: Calendar) -> list[float]:
    """The steps in a day, a week or a year."""
    every, lengths = calendar.every, []
    if calendar.is_monthly:
        lengths = [12 / every]
    elif calendar.unit == "day":
        lengths = [7 / every, _YEAR / every]
    elif calendar.unit == "working_day":
        days = len(calendar.week.split())
        lengths = [days, days * _YEAR / 7]
    elif calendar.unit == "second" and every >= 60:
        lengths = [SECONDS / every, 7 * SECONDS / every]
    elif calendar.unit == "number" and 1000 < calendar.last < 3000 and np.isclose(1 / every, [4, 12], 0.01).any():
        lengths = [round(1 / every)]  # Decimal years.
    return [round(float(length), 2) for length in lengths if 2 <= length <= core.LONGEST_PERIOD]


def season_cell(periods: tuple[float, ...]) -> Cell:
    """As the option takes it."""
    return "|".join(f"{period:g}" for period in periods) if periods[1:] else (*periods, 1.0)[0]


def season_name(period: float) -> str:
    return say(f"Season of {period:g}", f"季節性（周期 {period:g}）")
