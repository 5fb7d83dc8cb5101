"""Which seasons a series is given, and what they are called."""

from xlregress.core import forecast as core
from xlregress.host import say
from xlregress.inputs.calendars import SECONDS, Calendar
from xlregress.table import Cell, Floats

_YEAR = 365.25  # In days.


def periods_for(values: Floats, x: Floats, calendar: Calendar, stated: tuple[float, ...] | None) -> tuple[float, ...]:
    """Those stated, or else the calendar's, once the values span more than a cycle. Without dates, the values' own."""
    every, last = calendar.every, calendar.last
    if calendar.unit == "number" and last - every * len(values) > 1500 and last < 2200:  # Years, maybe with decimals.
        calendar = Calendar("month", 12 / round(1 / every) if every < 1 else 12 * every)
    periods = _of_calendar(calendar) if stated is None else stated
    if stated is None and not periods and not calendar.is_monthly:
        return core.find_periods(values, x)
    return tuple(period for period in periods if period < len(values))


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
    return [round(float(length), 2) for length in lengths if 2 <= length <= core.LONGEST_PERIOD]


def season_cell(periods: tuple[float, ...]) -> Cell:
    """As the option takes it."""
    return "|".join(f"{period:g}" for period in periods) if periods[1:] else (*periods, 1.0)[0]


def season_name(period: float) -> str:
    return say(f"Season of {period:g}", f"季節性（周期 {period:g}）")
