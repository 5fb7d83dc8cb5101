"""A series and its order as values in time, oldest first, with no hole that would change the lags unnoticed."""

from dataclasses import dataclass, replace

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import notes
from xlregress.inputs.calendars import Calendar, decoded
from xlregress.inputs.column import Column
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.layout import (
    Layout,
    as_column,
    find_column,
    find_header,
    side_by_side,
    table_names,
    without_footnote,
    word_at,
)
from xlregress.inputs.ordering import direction_named, direction_of, find_order, typed_as_dates, with_periods_read
from xlregress.inputs.spacing import Spacing, find_spacing
from xlregress.inputs.table_options import SeriesOptions
from xlregress.inputs.text import is_quantity
from xlregress.inputs.totals import total_rows
from xlregress.inputs.values import not_a_vector
from xlregress.table import Floats, Indices

_CYCLE_ENDS = (12, 23, 24, 28, 29, 30, 31, 52, 53, 365, 366)


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: Floats  # Oldest first.
    stamps: Floats | None  # Each value's date or period, as the user writes them.
    calendar: Calendar
    notes: tuple[str, ...]
    column: Column  # The cells that were read, under the header.
    places: Indices  # Each value's place in `column`.
    layout: Layout

    @staticmethod
    def align(series: Grid, order: Grid | None, options: SeriesOptions) -> "Series":
        """`order` is a range of dates or periods, a cell that says "newest_first" or "oldest_first", or None."""
        direction = direction_of(order)
        if order is None or direction:
            y = without_footnote(as_column(series))
            return _read(y, None, find_header(y, None, options.headers, options.missing), direction, options)
        if min(order.numbers.shape) > 1:
            raise not_a_vector(order.name, order.numbers.shape)
        y, dates = side_by_side(series, with_periods_read(order))
        header = find_header(y, dates, options.headers, options.missing)
        if header is None and options.headers == "auto" and word_at(dates, 0, 0) and not is_quantity(dates.label(0, 0)):
            header = 0  # The series is named by a number, as a Japanese share is.
        return _read(y, dates, header, None, options, labels=dates)

    @staticmethod
    def from_table(table: Grid, y_name: str, order: str | None, options: SeriesOptions) -> "Series":
        """`order` is a column's name, "newest_first" or "oldest_first". With None, the table is searched for dates."""
        header, names = table_names(table, options.headers, y_name)
        target = find_column(names, y_name, table.name)
        dates, direction = None, direction_named(order or "")
        found: list[str] = []
        if order is None:
            dates, direction, *found = find_order(table, header, names, target, options.missing)
        elif not direction:
            if (at := find_column(names, order, "order")) == target:
                raise UserError(
                    f"order: {notes.listed([y_name])} is the series itself. Name the column of dates.",
                    f"order: {notes.listed([y_name])}は系列そのものです。日付の列を指定してください。",
                )
            dates = with_periods_read(table.part(columns=[at]))
        series = _read(table.part(columns=[target]), dates, header, direction, options, labels=table)
        name = series.name if header is None else names[target]
        return replace(series, name=name, notes=(series.notes[0], *found, *series.notes[1:]))

    def where(self, at: int) -> str:
        """The cell of a value, for a message."""
        return self.column.where(int(self.places[at]))

    def check_positive(self, advice_en: str = "", advice_ja: str = "") -> None:
        for at in np.flatnonzero(self.values <= 0)[:1].tolist():
            raise UserError(
                f"{self.where(at)}: {self.values[at]:g} has no logarithm. Correct the cell{advice_en}.",
                f"{self.where(at)}: {self.values[at]:g} の対数はとれません。値を直してください。{advice_ja}",
            )


def _read(
    y: Grid,
    dates: Grid | None,
    header: int | None,
    direction: str | None,
    options: SeriesOptions,
    labels: Grid | None = None,
) -> Series:
    """`y` and `dates` are single columns of one height. `labels` holds the cells that may mark a row as a total."""
    layout = Layout(y.height, header, y.across)
    name = "" if header is None else y.label(header, 0)[:100]
    column = Column(y, 0, layout.body, name, options.missing)
    values = column.numbers()
    places = np.flatnonzero(~np.isnan(values))
    if not len(places):
        raise UserError(
            f"{y.name} holds no numbers. Select the cells that hold the series.",
            f"{y.name} に数値がありません。系列の値が入ったセルを選んでください。",
        )
    top = layout.body.start
    is_total = total_rows(labels, values[places], places + top)
    totals, places = places[is_total] + top, places[~is_total]
    offered = y.filled[layout.body, 0] | (dates.filled[layout.body, 0] if dates else False)
    offered[places[0] : places[-1]] |= dates is None
    found = [notes.rows_used(len(places), int(offered.sum()))]
    if header is not None and not (dates and word_at(dates, header, 0)) and not (labels and labels.width > 1):
        found.append(notes.header_row(header + y.first_row))
    if len(totals):
        found.append(notes.rows_left_out(totals + y.first_row, str(notes.TOTAL)))
    if len(blanks := np.flatnonzero(offered & np.isnan(values))):
        found.append(notes.rows_left_out(blanks + top + y.first_row, say("no value", "値がない")))

    stamps, calendar = None, Calendar()
    if dates is None:
        holes = places[:-1][np.diff(places) > 1] + 1
        holes = holes[np.isnan(values[holes])]  # A subtotal leaves none.
        if len(holes) and options.gaps != "skip":
            raise _blank(column.where(int(holes[0])))
        found += [_closed(len(holes))] * bool(len(holes))
        places = places[::-1] if direction == "newest_first" else places
    else:
        dated = Column(dates, 0, layout.body, "" if header is None else dates.label(header, 0), options.missing)
        stamps, places = _in_time(dated, places, top)
        if len(stamps) > 1:
            spacing = find_spacing(stamps, typed_as_dates(dates, 0, int(places[0]) + top))
            if options.gaps != "skip":
                _check_unbroken(spacing, stamps, places, column, dated)
            calendar = Calendar() if np.isnan(spacing.steps).any() else spacing.calendar
            found += _calendar_notes(spacing, stamps)
    return Series(name or "y", values[places], stamps, calendar, tuple(found), column, places, layout)


def _in_time(dated: Column, places: Indices, top: int) -> tuple[Floats, Indices]:
    """The stamps of the rows that have a value, ascending, and those rows' places."""
    # A remark under the table stands in no row with a value, so only those rows must hold dates.
    with_value = replace(dated, rows=places + top)
    for at in np.flatnonzero(np.isnan(with_value.usable_numbers()))[:1].tolist():
        if word_at(dated.grid, row := int(places[at]) + top, 0):
            shown = shortened(dated.grid.label(row, 0))
            raise UserError(
                f'{with_value.where(at)}: "{shown}" is not a date with a year. Write it as 2024-01-05, or give the '
                "order as oldest_first or newest_first.",
                f"{with_value.where(at)}: 「{shown}」は年を含む日付として読めません。2024-01-05 のように書くか、"
                "order を oldest_first か newest_first にしてください。",
            )
    stamps = with_value.numbers()
    for place in places[np.isnan(stamps)][:1].tolist():
        raise UserError(
            f"{dated.where(place)}: there is no date for the value beside it. Enter the date, or clear the value.",
            f"{dated.where(place)}: 値に対応する日付がありません。日付を入れるか、値を消してください。",
        )
    order = np.argsort(stamps, kind="stable")
    stamps, places = stamps[order], places[order]
    for at in np.flatnonzero(np.diff(stamps) == 0)[:1].tolist():
        first, again = places[at : at + 2].tolist()
        coding, _ = decoded(stamps, typed_as_dates(dated.grid, 0, again + top))
        date, other = Calendar(coding=coding).label(stamps[at]), first + top + dated.grid.first_row
        en, ja = ("column", "列") if dated.grid.across else ("row", "行")
        raise UserError(
            f"{dated.where(again)}: {date} is repeated from {en} {other}. Keep one value for each date.",
            f"{dated.where(again)}: {date} は {other} {ja}目と重複しています。日付ごとに値を 1 つにしてください。",
        )
    falls = np.count_nonzero(np.diff(places) < 0)
    turns_once = len(places) > 3 and falls == (1 if places[-1] < places[0] else len(places) - 2)
    if turns_once and stamps[0] <= 1 and (stamps[-1] < 1 or stamps[-1] in _CYCLE_ENDS):
        raise UserError(
            f"{dated.where(int(places[0]))}: the months, weeks or hours start again here, so they cannot be sorted. "
            "Give full dates, or leave order out.",
            f"{dated.where(int(places[0]))}: 月、週、時刻がここで初めに戻るため、並べ替えられません。年を付けるか、order を省略してください。",
        )
    return stamps, places


def _check_unbroken(spacing: Spacing, stamps: Floats, places: Indices, column: Column, dated: Column) -> None:
    if not len(breaks := spacing.breaks):
        return
    calendar, off = spacing.calendar, np.flatnonzero(np.isnan(spacing.steps))
    at = int(off[0] if len(off) else breaks[0])
    where, before, after = dated.where(int(places[at + 1])), *map(calendar.label, stamps[at : at + 2].tolist())
    if len(off):
        raise UserError(
            f"{where}: {after} follows {before}, which does not fit the other dates ({calendar.description}). "
            "Correct it, or add the option gaps=skip to take the values as evenly spaced.",
            f"{where}: {before} の次が {after} で、ほかの日付の間隔（{calendar.description}）と合いません。"
            "日付を直すか、等間隔とみなすならオプション gaps=skip を加えてください。",
        )
    every_stamp = dated.usable_numbers()
    for place in np.flatnonzero((every_stamp > stamps[at]) & (every_stamp < stamps[at + 1]))[:1].tolist():
        if calendar.unit != "working_day":
            raise _blank(column.where(place), calendar.label(every_stamp[place]))
    due = calendar.label(spacing.due_after(at))
    raise UserError(
        f"{where}: {after} follows {before}, so {due} is missing. Add what is missing, or add the option gaps=skip "
        "to close the hole, which changes the lags.",
        f"{where}: {before} の次が {after} で、{due} が抜けています。抜けた値を補うか、ラグがずれても詰めてよければ"
        "オプション gaps=skip を加えてください。",
    )


def _blank(where: str, date: str = "") -> UserError:
    en, ja = (f" for {date}", f"{date} の") if date else ("", "")
    return UserError(
        f"{where}: there is no value{en}, which leaves a hole in the series. Fill it in, or add the option gaps=skip "
        "to close the hole, which changes the lags.",
        f"{where}: {ja}値がなく、系列が途切れています。値を入れるか、ラグがずれても詰めてよければオプション gaps=skip を加えてください。",
    )


def _closed(holes: int) -> str:
    return say(
        f"Holes closed, as gaps=skip asks: {holes:,}. The values on either side count as neighbours.",
        f"gaps=skip の指定により、欠落 {holes:,} か所を詰めました。前後の値を隣り合うものとして扱います。",
    )


def _calendar_notes(spacing: Spacing, stamps: Floats) -> list[str]:
    calendar = spacing.calendar
    first, last = calendar.label(stamps[0]), calendar.label(stamps[-1])
    if np.isnan(spacing.steps).any():
        return [
            say(
                f"From {first} to {last}, at uneven intervals, which gaps=skip takes as even. Forecasts have no dates.",
                f"{first} から {last} まで。間隔は不規則ですが、gaps=skip により等間隔とみなします。予測に日付は付きません。",
            )
        ]
    found = [
        say(f"From {first} to {last}, {calendar.description}.", f"{first} から {last} まで、{calendar.description}。")
    ]
    if spacing.days_off or spacing.holidays:
        found.append(
            say(
                f"Skipped, and not gaps: weekend or closed days ({spacing.days_off:,}) and holidays ({spacing.holidays:,}).",
                f"週末・定休日 {spacing.days_off:,} 日と休日 {spacing.holidays:,} 日は、欠落とせずに飛ばしました。",
            )
        )
    return found + [_closed(len(spacing.breaks))] * bool(len(spacing.breaks))
