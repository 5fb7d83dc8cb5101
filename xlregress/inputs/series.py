"""A series and its order as values in time, oldest first, with no hole that would change the lags unnoticed."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import doubts, notes
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.body import Body
from xlregress.inputs.calendars import Calendar, decoded
from xlregress.inputs.column import Column
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.dates import utc_offset
from xlregress.inputs.grid import Grid, runs
from xlregress.inputs.head import DATE, SLIP, kind_of
from xlregress.inputs.layout import Layout, as_column, side_by_side
from xlregress.inputs.ordering import direction_named, direction_of, find_order
from xlregress.inputs.periods import as_periods
from xlregress.inputs.spacing import Spacing, find_spacing
from xlregress.inputs.table_options import ReadOptions, SeriesOptions, TableOptions
from xlregress.inputs.times import Order, typed_as_dates
from xlregress.inputs.values import not_a_vector
from xlregress.table import SHEET_ROWS, Floats, Indices

_CYCLE_ENDS = (12, 23, 24, 28, 29, 30, 31, 52, 53, 365, 366)


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: Floats  # Oldest first. NaN for a hole, where holes are asked for.
    stamps: Floats | None  # Each value's date or period, as the user writes them.
    calendar: Calendar
    notes: tuple[str, ...]
    column: Column  # The cells that were read, under the header.
    places: Indices  # Each value's place in `column`; -1 for a hole.
    layout: Layout
    body: Body
    ahead_places: Indices  # Of the rows that follow the last value in time,
    ahead_stamps: Floats  # and their stamps, where the series has any.

    @staticmethod
    def align(series: Grid, order: Grid | None, options: SeriesOptions, holes: bool = False) -> "Series":
        """`order` is a range of dates or periods, a cell that says "newest_first" or "oldest_first", or None."""
        direction = direction_of(order)
        if order is None or direction:
            body = Body(as_column(series), 0, options)
            return _read(body, body.read_y(), Order(None, direction), options, holes)
        y, dates = side_by_side(series, order)
        grid = (as_periods(dates, 0, True) if dates.width == 1 else dates).joined(y)
        body = Body(replace(grid, given=(as_column(series).given[0], grid.width)), dates.width, options)
        values = body.read_y()
        found = (
            Order(body.grid.part(columns=[0])) if dates.width == 1 else find_order(body, body.rows[~np.isnan(values)])
        )
        if not found.dates:
            raise not_a_vector(order.name, order.numbers.shape)
        return _read(body, values, found, options, holes)

    @staticmethod
    def from_table(
        table: Grid, y: str | int, order: str | None, options: SeriesOptions, holes: bool = False
    ) -> "Series":
        """`order` is a column's name, "newest_first" or "oldest_first". With None, the table is searched for dates."""
        body = Body.in_table(table, y, options)
        values = body.read_y()
        return _read(body, values, _order_in(body, values, order), options, holes)

    @staticmethod
    def by(
        table: Grid, y: str | int, by: str, order: str | None, options: SeriesOptions, holes: bool = False
    ) -> "dict[str, Series | UserError]":
        """One for each level of the column `by`, or the reason why there is none."""
        body = Body.in_table(table, y, options)
        values, (places, levels) = body.read_y(), body.column(body.find(by, "--by")).levels()
        shared = Order()

        def read(at: int) -> Series:
            nonlocal shared
            part, own = copy(body), values[places == at]
            part.rows = body.rows[places == at]
            if np.isnan(own).all():
                where = body.grid.where_rows(part.rows)
                raise UserError(
                    f"{where}: there is no value to forecast from.", f"{where}: 予測のもとになる値がありません。"
                )
            # A column of dates is sought once. Dates from parts, such as a year and a month, are each series' own.
            if not (shared.dates and shared.dates.filled[part.rows[~np.isnan(own)]].all()):
                shared = _order_in(part, own, order)
            return _read(part, own, shared, options, holes)

        return dict(zip(levels, progress.each(range(len(levels)), partial(_or_error, read)), strict=True))

    def drivers(self, known_x: Grid | None, options: SeriesOptions) -> tuple[Blueprint, Floats]:
        """A row of x for each value, with NaN for gaps. Without `known_x`, the options name columns of the series' table."""
        grid, target, read = self.body.grid, self.body.target, options.to(TableOptions, gaps="fill", time="none")
        data = Dataset.align(self.cells, known_x, read) if known_x else Dataset.from_table(grid, target, read)
        x = np.full((grid.height + 1, data.x.shape[1]), np.nan)
        x[data.rows - grid.first_row] = data.x
        return data.blueprint, x[np.where(self.places < 0, -1, self.places + self.layout.body.start)]

    @property
    def cells(self) -> Grid:
        """The series' column, as long as it was selected."""
        grid = self.body.grid
        return replace(grid.part(columns=[self.body.target]), given=(grid.given[0], 1))

    def where(self, at: int) -> str:
        """The cell of a value, for a message."""
        return self.column.where(int(self.places[at]))

    def check_positive(self, advice_en: str = "", advice_ja: str = "") -> None:
        for at in np.flatnonzero(self.values <= 0)[:1].tolist():
            raise UserError(
                f"{self.where(at)}: {self.values[at]:g} has no logarithm. Correct the cell{advice_en}.",
                f"{self.where(at)}: {self.values[at]:g} の対数はとれません。値を直してください。{advice_ja}",
            )


def _or_error(read: Callable[..., Series], *arguments: object) -> Series | UserError:
    try:
        return read(*arguments)
    except UserError as error:
        return error


def _order_in(body: Body, values: Floats, order: str | None) -> Order:
    found = find_order(body, body.rows[~np.isnan(values)]) if order is None else Order(None, direction_named(order))
    if order is not None and not found.direction:
        if (at := body.find(order, "order")) == body.target:
            raise UserError(
                f"order: {notes.listed([body.y_name])} is the series itself. Name the column of dates.",
                f"order: {notes.listed([body.y_name])}は系列そのものです。日付の列を指定してください。",
            )
        found = Order(as_periods(body.grid, at, True))
    return found


def _read(body: Body, values: Floats, order: Order, options: SeriesOptions, holes: bool) -> Series:
    """`values` are for the body's rows."""
    layout, dates, has_value = body.layout, order.dates, ~np.isnan(values)
    top = layout.body.start
    column = replace(body.column(body.target), rows=layout.body)
    by_place, places = np.full(layout.height - top, np.nan), body.rows[has_value] - top
    by_place[places] = values[has_value]
    blanks = body.rows[~has_value]
    is_inside = (blanks > places[0] + top) & (blanks < places[-1] + top)
    blanks = blanks[
        body.grid.part(columns=[body.target]).filled[blanks, 0] | (dates.filled[blanks, 0] if dates else is_inside)
    ]
    found = [
        notes.rows_used(len(places), len(places) + len(blanks) + body.summaries),
        *[order.note] * bool(order.note),
        *body.notes,
    ]
    if len(blanks):
        found.append(notes.rows_left_out(blanks + body.grid.first_row, say("no value", "値がない")))

    stamps, later, calendar, may_close = None, np.empty(0), Calendar(), options.gaps == "skip"
    if dates is None:
        step = -1 if order.direction == "newest_first" else 1
        steps = np.diff(np.flatnonzero(has_value))
        if (steps > 1).any() and not (may_close or holes):
            raise _blank(column.where(int(body.rows[np.flatnonzero(has_value)[:-1][steps > 1][0] + 1] - top)))
        found += [_closed(int((steps > 1).sum()))] * bool(may_close and (steps > 1).any())
        places, steps = places[::step], steps[::step]
        ahead = _rows_after(body.rows - top, places, step)
    else:
        header = "" if layout.header is None else dates.label(layout.header, 0)
        dated = Column(dates, 0, layout.body, header, options.missing)
        stamps, places = _in_time(dated, places, top, options)
        steps, ahead = np.ones(len(places) - 1), body.rows[~has_value] - top
        later = dated.usable_numbers()[ahead] if len(ahead) else stamps[:0]
        if np.isnan(later).all():  # Dates that were put together from parts stand only beside values.
            ahead, later = _rows_after(body.rows - top, places, -1 if places[-1] < places[0] else 1), later[:0]
        else:
            ahead, later = (each[np.argsort(later)][np.sort(later) > stamps[-1]] for each in (ahead, later))
        if len(stamps) > 1:
            spacing = find_spacing(stamps, typed_as_dates(dates, 0, int(places[0]) + top) or dates.origin(0).is_dated)
            steps = np.maximum(spacing.steps, 1)
            if not (may_close or (holes and steps.sum() < min(20 * len(steps), SHEET_ROWS))):
                _check_unbroken(spacing, stamps, places, column, dated)
            calendar = Calendar() if np.isnan(spacing.steps).any() else spacing.calendar
            found += _calendar_notes(spacing, stamps, may_close)
    if holes and not may_close and (steps > 1).any():
        ticks = np.append(0, steps.cumsum()).astype(np.intp)
        known, places = places, np.full(ticks[-1] + 1, -1)
        places[ticks] = known
        if stamps is not None:
            known_stamps, stamps = stamps, calendar.stamps(np.arange(-ticks[-1], 1)).astype(float)
            stamps[ticks] = known_stamps
    values = np.where(places < 0, np.nan, by_place[places])
    return Series(body.y_name, values, stamps, calendar, tuple(found), column, places, layout, body, ahead, later)


def _rows_after(rows: Indices, places: Indices, step: int) -> Indices:
    """Those beyond the last place, down the table or, with a step of -1, up it."""
    return rows[::step][step * rows[::step] > (step * places).max()]


def _in_time(dated: Column, places: Indices, top: int, options: ReadOptions) -> tuple[Floats, Indices]:
    """The stamps of the rows that have a value, ascending, and those rows' places."""
    # A remark under the table stands in no row with a value, so only those rows must hold dates.
    with_value = replace(dated, rows=places + top)
    with_value.check_formulas()
    kinds, usable = np.array([*map(kind_of, with_value.texts)])[with_value.slots], with_value.usable_numbers()
    is_blank = with_value.gaps(among_numbers=True)
    # Official statistics give years above their months.
    is_year = (np.abs(usable - 2000) < 100) & (kinds != DATE) & np.any((kinds == DATE) & (usable > 10_000))
    is_undated = is_blank | (np.isnan(usable) & (kinds >= SLIP)) | is_year
    for at in np.flatnonzero(is_undated)[:1].tolist():
        where, shown = with_value.where(at), with_value.shown(at)
        skip = "skip_rows=" + "|".join(runs(places[is_undated] + top + dated.grid.first_row)[:9])
        en = "there is no date for the value beside it" if is_blank[at] else f'"{shown}" is not a date like the others'
        ja = "値に対応する日付がありません" if is_blank[at] else f"「{shown}」は、ほかと同じ形の日付として読めません"
        if is_undated.all():
            raise UserError(
                f'{where}: "{shown}" is not a date with a year. Write it as 2024-01-05, or give the '
                "order as oldest_first or newest_first.",
                f"{where}: 「{shown}」は年を含む日付として読めません。2024-01-05 のように書くか、"
                "order を oldest_first か newest_first にしてください。",
            )
        raise UserError(
            f"{where}: {en}. Enter the date, or add the option {skip}",
            f"{where}: {ja}。日付を入れるか、オプション {skip} を加えてください。",
        )
    if not options.as_is:
        doubts.check_swapped_dates(with_value)
    stamps = with_value.numbers()
    if with_value.has_text:  # Across a change of the clocks, every time is given as the latest one is.
        offsets = np.array([*map(utc_offset, with_value.texts)])[with_value.slots]
        stamps = stamps - (offsets - offsets[np.argmax(stamps)])
    order = np.argsort(stamps, kind="stable")
    stamps, places = stamps[order], places[order]
    for at in np.flatnonzero(np.diff(stamps) <= 1e-14 * np.abs(stamps[1:]))[:1].tolist():
        first, again = places[at : at + 2].tolist()
        coding, _ = decoded(stamps, typed_as_dates(dated.grid, 0, again + top))
        date, other = Calendar(coding=coding).label(stamps[at]), first + top + dated.grid.first_row
        en, ja = ("column", "列") if dated.grid.across else ("row", "行")
        may_be_many = getattr(options, "by", None) == ""
        raise UserError(
            f"{dated.where(again)}: {date} is repeated from {en} {other}. Keep one value for each date."
            + " For many series, name their column with --by or the option by=." * may_be_many,
            f"{dated.where(again)}: {date} は {other} {ja}目と重複しています。日付ごとに値を 1 つにしてください。"
            + "系列が複数あるなら、区別する列を --by かオプション by= で指定します。" * may_be_many,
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


def _calendar_notes(spacing: Spacing, stamps: Floats, may_close: bool) -> list[str]:
    calendar = spacing.calendar
    first, last = calendar.period(stamps[0]), calendar.period(stamps[-1])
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
    return found + [_closed(len(spacing.breaks))] * bool(may_close and len(spacing.breaks))
