"""Drivers: columns such as a price or a promotion, known for the steps ahead, that move the series."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.column import Column
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.layout import column_names, side_by_side
from xlregress.inputs.levels import level_key
from xlregress.inputs.periods import as_periods
from xlregress.inputs.series import Series
from xlregress.kinds.series.options import MOST_STEPS
from xlregress.models.terms import Level, Number, Terms
from xlregress.table import Floats, Indices

_MOST_TERMS = 60


@dataclass(frozen=True, eq=False)
class Drivers:
    """A predictor with `gaps` marks events: its blank cells mean none. In any other, a blank is unknown."""

    blueprint: Blueprint
    runs_back: bool  # Whether the series' rows run from the newest to the oldest.

    @staticmethod
    def learn(series: Series, blueprint: Blueprint, x: Floats) -> "Drivers":
        x = x[~np.isnan(series.values)]
        predictors = tuple(
            each._replace(gaps=_marks_events(column, bool(each.levels)))
            for each, column in zip(blueprint.predictors, x.T, strict=True)
        )
        drivers = Drivers(replace(blueprint, predictors=predictors), bool(series.places[-1] < series.places[0]))
        if (count := len(drivers.terms.terms)) > _MOST_TERMS:
            raise FitError(
                f"The drivers have {count:,} columns and levels, past the limit of {_MOST_TERMS}. Name fewer with columns=.",
                f"要因の列と水準が {count:,} 個あり、上限の {_MOST_TERMS} 個を超えています。columns= で絞ってください。",
            )
        return drivers

    @cached_property
    def terms(self) -> Terms:
        """A level's effect is measured from the blank, or else from the first level."""
        predictors = self.blueprint.predictors
        terms: list[Level | Number] = []
        for column, each in enumerate(predictors):
            first = int(not each.gaps and len(each.levels) > 1)
            terms += [Level(column, level) for level in range(first, len(each.levels))] or [Number(column)]
        return Terms(
            predictors, terms, {at: -float(bool(each.levels)) for at, each in enumerate(predictors) if each.gaps}
        )

    def encoded(self, x: Floats) -> Floats:
        """A column for each term, with NaN throughout a row that has an unknown driver."""
        return np.where(np.isnan(self.terms.filled(x)).any(axis=1, keepdims=True), np.nan, self.terms.values(x))

    def read(self, new_x: Grid, calendar: Calendar, headers: str = "auto", only: tuple[str, str] = ("", "")) -> Floats:
        """A row for each step ahead: by its date if it has one, or else from the top.

        `only` names a column and a level. If new_x has that column, the other levels' rows are left out.
        """
        new = self.blueprint.read(new_x, headers)
        grid, header, body = new_x.turned() if new.layout.across else new_x, new.layout.header, new.layout.body
        rows, names = np.arange(len(new.x)), [] if header is None else column_names(grid, [header])
        if (key := level_key(only[0])) in (keys := list(map(level_key, names))):
            rows = rows[Column(grid, keys.index(key), body).places_among((only[1],)) == 0]
        x, used = new.x[rows], self.blueprint.locate(grid, header) if grid.height else []
        _refuse_unread(self.blueprint, grid, used, rows + body.start, x)
        for index in sorted(set(range(grid.width)) - set(used)):
            stamps = Column(as_periods(grid, index, True), 0, body).usable_numbers()[rows]
            if (dated := by_date(x, stamps, calendar)) is not None:
                return dated
        # A grid drops the blank cells at its end, but where a blank means none they are rows too.
        if all(each.gaps for each in self.blueprint.predictors) and grid.given[0] <= MOST_STEPS:
            x = np.pad(x, [(0, max(grid.given[0] - body.start - len(new.x), 0)), (0, 0)], constant_values=np.nan)
        if self.runs_back and not np.array_equal(x, x[::-1], equal_nan=True):
            raise UserError(
                f"{new_x.name} has no dates, and the series runs newest first, so its rows could run either way. "
                "Include their dates, or keep the future rows with the past ones.",
                f"{new_x.name} に日付がなく、系列は新しい順のため、行の向きが決まりません。"
                "日付の列を含めるか、将来の行を過去の行と同じ範囲に入れてください。",
            )
        return x

    def ahead(self, x: Floats, steps: int, calendar: Calendar) -> Floats:
        """The terms for these steps, from rows that start at step 1."""
        unknown = np.isnan(self.terms.filled(x[:steps]))
        if len(x) >= steps and not unknown.any():
            return self.terms.values(x[:steps])
        step, column = np.argwhere(unknown)[0].tolist() if unknown.any() else (len(x), 0)
        name, when = (
            shortened(self.blueprint.predictors[column].name),
            calendar.period(calendar.stamps(np.array([step + 1]))[0]),
        )
        en, ja = (f"step {when}", f"{when} 期先") if calendar.unit == "step" else (when, f"{when} ")
        raise UserError(
            f'The driver "{name}" has no value for {en}. Give each driver a value for every step'
            + (f", or forecast no more than {step:,}." if step else " ahead."),
            f"要因「{name}」に {ja}の値がありません。予測するすべての期について、要因の値を指定してください。"
            + f"{step:,} 期先までなら予測できます。" * bool(step),
        )


def without_dates(series: Series, blueprint: Blueprint, x: Floats) -> tuple[Blueprint, Floats] | None:
    """The series' own dates may be selected with its drivers, and then date the future rows. None if that is all."""
    known = ~np.isnan(series.values)
    kept = np.ones(x.shape[1], bool) if series.stamps is None else (x[known] != series.stamps[known, None]).any(axis=0)
    return (
        (replace(blueprint, predictors=tuple(compress(blueprint.predictors, kept))), x[:, kept]) if kept.any() else None
    )


def _marks_events(column: Floats, has_levels: bool) -> bool:
    """Whether the cells are mostly blank, or all alike but for blanks, and none is an outright 0."""
    typed = column[~np.isnan(column)]
    is_sparse = len(typed) < len(column) and (2 * len(typed) <= len(column) or not np.ptp(typed))
    return is_sparse and (has_levels or bool(typed.all()))


def rows_ahead(series: Series, blueprint: Blueprint, known_x: Grid | None = None) -> Floats:
    """The drivers in the rows that follow the series' last value, at their steps."""
    grid, places, indices = series.body.grid, series.ahead_places, [each.position for each in blueprint.predictors]
    if known_x is None:
        indices = [index + (index >= series.body.target) for index in indices]
    else:
        _, grid = side_by_side(series.cells, known_x)
        if (
            series.stamps is None and series.places[0] < series.places[-1]
        ):  # The series' own range ends with its values.
            places = np.arange(series.places[-1] + 1, grid.height - series.layout.body.start)
    x = blueprint.read_at(grid, replace(series.layout, height=grid.height), indices).x[places]
    _refuse_unread(blueprint, grid, indices, places + series.layout.body.start, x)
    dated = by_date(x, series.ahead_stamps, series.calendar) if len(series.ahead_stamps) else None
    return x if dated is None else dated


def _refuse_unread(blueprint: Blueprint, grid: Grid, indices: list[int], rows: Indices, x: Floats) -> None:
    """Where a blank means none, a cell that cannot be read must not pass for one."""
    for predictor, index, values in zip(blueprint.predictors, indices, x.T, strict=False):
        if index < grid.width and len(unread := rows[np.isnan(values)]):
            column = Column(grid, index, unread, predictor.name * blueprint.named, blueprint.missing)
            for at in np.flatnonzero(~column.gaps(among_numbers=not predictor.levels))[:1].tolist():
                en, ja = ("a level that the past has", "過去にある水準") if predictor.levels else ("a number", "数値")
                raise UserError(
                    f'{column.where(at)}: "{column.shown(at)}" is not {en}, so its effect is unknown. '
                    "Correct it, or leave the column out with ignore=.",
                    f"{column.where(at)}: 「{column.shown(at)}」は{ja}ではないため、効果が分かりません。セルを直すか、ignore= で列を除いてください。",
                )


def by_date(x: Floats, stamps: Floats, calendar: Calendar) -> Floats | None:
    """The rows at their steps ahead, without those that are past. None unless the stamps continue this calendar."""
    due = calendar.stamps(np.arange(2 * len(stamps) + 400))
    steps = np.minimum(np.searchsorted(due, stamps - 1e-6), len(due) - 1)
    is_ahead = stamps > due[0] + 1e-6
    steps, is_due = steps[is_ahead], np.abs(due[steps] - stamps)[is_ahead] < 1e-6
    if calendar.unit == "step" or not len(steps) or not is_due.all() or len(np.unique(steps)) < len(steps):
        return None
    placed = np.full((steps.max(), x.shape[1]), np.nan)
    placed[steps - 1] = x[is_ahead]
    return placed
