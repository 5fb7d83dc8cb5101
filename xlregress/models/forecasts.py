"""What the models of a series have in common: a forecast on a calendar, and that calendar in a model table."""

from typing import NamedTuple

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.host import say
from xlregress.inputs.calendars import Calendar, decoded
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.series import Series
from xlregress.inputs.values import read_scalar, read_whole
from xlregress.models.coefficients import limit_labels
from xlregress.models.model_table import Figure, Figures, SavedModel
from xlregress.models.options import PredictOptions
from xlregress.table import Floats, Table

MAX_STEPS = 100_000


class Forecast(NamedTuple):
    calendar: Calendar
    level: float
    stamps: Floats  # Steps, periods, or date serials where the calendar's coding is "serial".
    values: Floats  # In the series' units, as are the limits.
    lower: Floats
    upper: Floats

    def table(self) -> Table:
        header = [self.calendar.heading, say("Forecast", "予測値"), *limit_labels(self.level)]
        return [header, *np.column_stack([self.stamps, self.values, self.lower, self.upper]).tolist()]


def read_steps(cells: object, name: str) -> int:
    if "=" in (text := str(read_scalar(cells, name))):
        raise UserError(
            f'{name} is "{shortened(text)}", which belongs in options. Enter the number of steps here.',
            f"{name} が「{shortened(text)}」ですが、これは引数 options に書くものです。ここには予測する期数を入れてください。",
        )
    return read_whole(cells, name, 1, MAX_STEPS)


def future_stamps(calendar: Calendar, steps: int) -> Floats:
    stamps = calendar.stamps(np.arange(1, steps + 1))
    if past := np.count_nonzero(np.isinf(stamps)):
        raise FitError(
            f"The dates pass the year 9999, where Excel's calendar ends, at step {steps - past + 1:,}. Use fewer steps.",
            f"{steps - past + 1:,} 期先の日付が Excel の上限の 9999 年を超えます。期数を減らしてください。",
        )
    return stamps


def past_stamps(series: Series) -> tuple[Calendar, Floats]:
    """Each value's stamp, and how it is written. An undated series counts its values from 1."""
    stamps = np.arange(1.0, len(series.values) + 1) if series.stamps is None else series.stamps
    if series.calendar.unit != "step":
        return series.calendar, stamps
    return Calendar("number", coding="plain" if series.stamps is None else decoded(stamps, False)[0]), stamps


def check_size(columns: Floats, advice_en: str = "", advice_ja: str = "") -> None:
    """Of a forecast and its limits, a row each."""
    for step in np.flatnonzero(~(np.abs(columns) < 1e307).all(axis=0))[:1].tolist():
        raise FitError(
            f"At step {step + 1:,} the forecast or its limit is too large for a cell, as the model grows without "
            f"bound. Use fewer steps{advice_en}.",
            f"モデルが発散するため、{step + 1:,} 期先で予測値か区間がセルに入らない大きさになります。"
            f"{advice_ja}期数を減らしてください。",
        )


def steps_to_predict(new_x: Grid) -> int:
    """MODEL_PREDICT's new_x, for a series without drivers."""
    if new_x.numbers.size != 1:
        raise UserError(
            "new_x: for this model, it is the number of steps to forecast. Enter one number, such as 12.",
            "new_x: このモデルでは予測する期数です。12 のように数値を 1 つ入れてください。",
        )
    return read_steps(new_x.cell(0, 0), new_x.name)


def level_to_predict(options: PredictOptions) -> float:
    if options.domain or options.interval == "confidence":
        option = "domain=yes" if options.domain else "interval=confidence"
        raise UserError(
            f"options: {option} does not apply to a forecast, which always has prediction limits. Remove it.",
            f"options: {option} は時系列の予測では使えません（予測区間は常に返します）。削除してください。",
        )
    return options.level


def calendar_section(calendar: Calendar) -> Figures:
    last = (
        say("Last period", "最後の期")
        if calendar.coding == "plain"
        else say("Last date (1900 serial)", "最終日（1900 年基準）")
    )
    figures = [
        Figure("calendar", say("Unit", "単位"), calendar.unit),
        Figure("calendar_every", say("Units in a step", "間隔"), calendar.every),
        Figure("calendar_last", last, calendar.last),
        Figure("calendar_coding", say("Written as", "表記"), calendar.coding),
    ]
    if calendar.unit == "month":
        figures.append(Figure("calendar_day", say("Day of the month", "日"), float(calendar.day)))
    if calendar.unit == "working_day":
        figures.append(Figure("calendar_week", say("Working days", "営業日の曜日"), calendar.week))
    return Figures(say("Calendar", "暦"), figures)


def read_calendar(saved: SavedModel) -> Calendar:
    items = saved.items
    return Calendar(
        str(items["calendar"]),
        saved.number("calendar_every"),
        saved.number("calendar_last"),
        str(items["calendar_coding"]),
        int(saved.number("calendar_day")) if "calendar_day" in items else Calendar.day,
        str(items.get("calendar_week", Calendar.week)),
    )
