"""Which rows and columns of known_y and known_x are used, with an account of all that is left out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import notes
from xlregress.inputs.blueprint import Blueprint, Predictor
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.column import Column, plain_columns
from xlregress.inputs.grid import Grid, check_cell_count, shortened
from xlregress.inputs.layout import (
    Layout,
    check_column_count,
    column_names,
    find_column,
    is_row_of_years,
    word_at,
)
from xlregress.inputs.ordering import are_typed_dates
from xlregress.inputs.table_options import TableOptions
from xlregress.inputs.text import folded, is_gap, share_a_unit
from xlregress.inputs.totals import total_rows
from xlregress.table import Floats, Indices, Mask

_MANY_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Source:
    y: Grid
    x: Grid
    layout: Layout


@dataclass(frozen=True, eq=False)
class Samples:
    blueprint: Blueprint
    x: Floats  # A column for each predictor: its number, or the place of its level.
    y: Floats
    rows: Indices  # The number of each row used, as messages count them.
    weights: Floats | None = None
    groups: Floats | None = None
    notes: tuple[str, ...] = ()
    times: Floats | None = None  # Each row's time, where the table tells it.


class Reader:
    """Reads a source step by step, and notes each row and column that a step leaves out."""

    def __init__(self, source: Source, options: TableOptions, blueprint: Blueprint | None) -> None:
        self.source, self.options, self.blueprint = source, options, blueprint
        self.x, self.header = source.x, source.layout.header
        check_column_count(self.x.name, self.x.width)
        self.names = column_names(self.x, self.header)
        self.y_name = (self.header is not None and source.y.label(self.header, 0)[:100]) or "y"
        self.rows = np.arange(source.layout.height)[source.layout.body]
        self.notes: list[str] = []
        self.plain: set[Predictor] = set()  # Those whose cells are taken as they stand.

    def read(self) -> Samples:
        y = self._read_y()
        offered = len(self.rows)
        y = self._rows_with_y(y)
        weights_at, groups_at = (
            self._find(key)[0] if getattr(self.options, key) else None for key in ("weights", "groups")
        )
        read = self._replay(groups_at) if self.blueprint else self._learn({weights_at, groups_at})
        gaps = {each.name: np.isnan(values) for each, values in read.items() if each not in self.plain}
        weights = groups = None
        if weights_at is not None:
            weights = self._read_weights(weights_at)
            gaps[self.names[weights_at]] = ~(weights > 0)
        if groups_at is not None:
            self._column(groups_at).check_formulas()
            groups = self._column(groups_at).levels()[0]
            gaps[self.names[groups_at]] = np.isnan(groups)
        complete = self._complete_rows(gaps)

        read = dict(self._with_levels_in_use(predictor, values[complete]) for predictor, values in read.items())
        rows = self.rows[complete] + self.x.first_row
        encoded = sum(len(predictor.levels) or 1 for predictor in read)
        check_column_count(self.x.name, encoded)
        check_cell_count(self.x.name, len(rows), encoded)
        named, across = self.header is not None, self.source.layout.across
        blueprint = Blueprint(
            self.y_name, tuple(read), self.x.width, named, across, self.options.missing, self.x.has_decimal_comma
        )
        used = notes.rows_used(len(rows), offered - self.empty_rows)
        weights, groups = (None if values is None else values[complete] for values in (weights, groups))
        is_whole = isinstance(complete, slice) and len(self.plain) == self.x.width
        x = self._numbers if is_whole else np.array(list(read.values())).T
        return Samples(blueprint, x, y[complete], rows, weights, groups, (used, *self.notes))

    def _read_y(self) -> Floats:
        y, header = self.source.y, self.header
        column = Column(y, 0, self.source.layout.body, "" if header is None else self.y_name, self.options.missing)
        if header is not None and not any(word_at(self.x, header, index) for index in range(self.x.width)):
            self.notes.append(notes.header_row(header + y.first_row))
        return column.numbers()

    def _rows_with_y(self, y: Floats) -> Floats:
        has_y = ~np.isnan(y)
        without = self.rows[~has_y]
        if len(without):
            for index in self._candidates(set()):
                self._column(index, without).check_formulas()
            without = without[self.x.filled[without].any(axis=1) | self.source.y.filled[without, 0]]
        self.empty_rows = int(np.count_nonzero(~has_y)) - len(without)
        self._note_rows(without, say(f'no value of "{self.y_name}"', f"「{self.y_name}」の値がない"))
        self.rows, y = self.rows[has_y], y[has_y]
        if not len(y):
            raise UserError(
                f"{self.source.y.name} holds no numbers. Select the column of values to predict.",
                f"{self.source.y.name} に数値がありません。予測したい値の列を選んでください。",
            )
        if self.header is not None and is_row_of_years(self.source.y, self.x, self.rows[0]):
            self._note_rows(self.rows[:1], str(notes.YEARS))
            self.rows, y = self.rows[1:], y[1:]
        totals = total_rows(self.x, y, self.rows)
        self._note_rows(self.rows[totals], str(notes.TOTAL))
        self.rows = self.rows[~totals]
        return y[~totals]

    def _find(self, key: str) -> list[int]:
        try:
            return named_columns(self.names, self.options, key)
        except UserError as error:
            if self.header is not None:
                raise
            raise UserError(
                f"{key}= names a column that cannot be found, as {self.x.name} has no header. Include the header row.",
                f"{self.x.name} に見出しがないため、{key}= の列が見つかりません。見出しの行を含めてください。",
            ) from error

    def _column(self, index: int, rows: Indices | None = None) -> Column:
        span = _span(self.rows if rows is None else rows)
        header = "" if self.header is None else self.names[index]
        return Column(
            self.x, index, span, header, self.options.missing, bool(self.blueprint and self.blueprint.decimal_comma)
        )

    @cached_property
    def _numbers(self) -> Floats:
        """Of the rows that have a y. Always column by column, so that sums round alike however the table is laid out."""
        return np.asfortranarray(self.x.numbers[_span(self.rows)])

    def _candidates(self, taken: set[int | None]) -> list[int]:
        if self.blueprint:
            return [index for index in self.blueprint.locate(self.x, self.header) if index < self.x.width]
        chosen = set(self._find("columns") or range(self.x.width)) - set(self._find("ignore")) - taken
        return sorted(chosen)

    def _learn(self, taken: set[int | None]) -> dict[Predictor, Floats]:
        candidates, as_levels = self._candidates(taken), self._find("categories")
        left_out = {notes.BY_OPTIONS: sorted(set(range(self.x.width)) - {*candidates, *taken})}
        read, is_plain = {}, plain_columns(self._numbers, self.options.missing).tolist()
        for index in candidates:
            if is_plain[index] and index not in as_levels and not self._are_row_numbers(index, self._numbers[:, index]):
                read[predictor := Predictor(self.names[index], index)] = self._numbers[:, index]
                self.plain.add(predictor)
                continue
            column = self._column(index)
            column.check_formulas()
            is_words = index not in as_levels and column.holds_words()
            values, levels = column.levels() if is_words or index in as_levels else (column.numbers(), ())
            count = int(np.count_nonzero(~np.isnan(values)))
            are_labels = is_words and _are_labels(len(levels), count)
            if is_words and (are_labels or len(levels) > _MANY_LEVELS) and share_a_unit(levels):
                column.numbers()  # These are measurements, and this names the first: "12 m" is neither label nor level.
            if not count:
                left_out.setdefault(notes.EMPTY, []).append(index)
            elif are_labels or self._are_row_numbers(index, values):
                left_out.setdefault(notes.LABELS, []).append(index)
            else:
                read[self._predictor(column, values, levels)] = values
        reasons = [
            notes.columns_left_out([self.names[i] for i in which], why) for why, which in left_out.items() if which
        ]
        if not read:
            raise no_predictor(self.x.name, reasons)
        self.notes += reasons
        return read

    def _predictor(self, column: Column, values: Floats, levels: tuple[str, ...]) -> Predictor:
        """With a note where its text was read in a way that the writer may not have meant."""
        name = self.names[column.index]
        if not levels and are_typed_dates(self.x, column.index, self.rows[~np.isnan(values)]):
            ends = map(Calendar(coding="serial").label, (np.nanmin(values), np.nanmax(values)))
            self.notes.append(notes.as_dates(name, *ends))
            return Predictor(name, column.index, dates=column.date_habit())
        self.notes += [notes.gap_as_level(name, level) for level in levels if is_gap(folded(level))]
        if levels and (spellings := column.merged_by_case()):
            self.notes.append(notes.one_level(name, spellings))
        return Predictor(name, column.index, levels)

    def _are_row_numbers(self, index: int, values: Floats) -> bool:
        """R and pandas save their row numbers as a first column with no header."""
        if index or self.header is None or self.x.width == 1 or self.x.filled[self.header, 0]:
            return False
        return bool(np.all(values == np.round(values))) and len(np.unique(values)) == len(values)

    def _replay(self, groups_at: int | None) -> dict[Predictor, Floats]:
        assert self.blueprint
        indices = self.blueprint.locate(self.x, self.header)
        self.x = self.x.extended(0, max(indices) + 1)
        self.names = column_names(self.x, self.header)
        read = {}
        for predictor, index in zip(self.blueprint.predictors, indices, strict=True):
            if index != groups_at:
                column = replace(self._column(index), dates=predictor.dates)
                column.check_formulas()
                read[predictor] = column.places_among(predictor.levels) if predictor.levels else column.numbers()
        if not read:
            raise no_predictor(self.x.name, [])
        return read

    def _read_weights(self, index: int) -> Floats:
        column = self._column(index)
        weights = column.numbers()
        for at in np.flatnonzero(weights < 0)[:1].tolist():
            raise UserError(
                f"{column.where(at)}: the weight {weights[at]:g} is negative. Enter 0 or more.",
                f"{column.where(at)}: 重み {weights[at]:g} が負です。0 以上の数を入れてください。",
            )
        return weights

    def _complete_rows(self, gaps: dict[str, Mask]) -> Mask | slice:
        gaps = {name: mask for name, mask in gaps.items() if mask.any()}
        if not gaps:
            return slice(None)
        incomplete = np.any(list(gaps.values()), axis=0)
        if 2 * incomplete.sum() > len(incomplete):
            raise _too_many_gaps(self.x.name, gaps, incomplete, can_ignore=not self.blueprint)
        names = notes.listed(list(gaps))
        self._note_rows(self.rows[incomplete], say(f"no usable value in {names}", f"{names}に使える値がない"))
        return ~incomplete

    def _with_levels_in_use(self, predictor: Predictor, values: Floats) -> tuple[Predictor, Floats]:
        """A level that only stood in dropped rows was not learned."""
        if self.blueprint or not predictor.levels:
            return predictor, values
        used, places = np.unique(values, return_inverse=True)
        return predictor._replace(levels=tuple(predictor.levels[int(at)] for at in used)), places.astype(float)

    def _note_rows(self, rows: Indices, why: str) -> None:
        if len(rows):
            self.notes.append(notes.rows_left_out(rows + self.x.first_row, why))


def _span(rows: Indices) -> slice | Indices:
    """A slice where that is the same, since it selects without a copy."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows


def named_columns(names: list[str], options: TableOptions, key: str) -> list[int]:
    wanted = getattr(options, key)
    return [
        find_column(names, name, f"options, {key}")
        for name in (wanted if isinstance(wanted, tuple) else [wanted])
        if name
    ]


def _are_labels(distinct: int, count: int) -> bool:
    return distinct > 1 and (distinct > 0.85 * count or distinct > max(count / 2, _MANY_LEVELS))


def _too_many_gaps(name: str, gaps: dict[str, Mask], incomplete: Mask, can_ignore: bool) -> UserError:
    remaining = sorted(gaps, key=lambda column: gaps[column].sum())
    worst = []
    while remaining and 2 * np.any([gaps[column] for column in remaining], axis=0).sum() > len(incomplete):
        worst.append(remaining.pop())
    names = "|".join(map(shortened, worst[:4])) + "|…" * (len(worst) > 4)
    en, ja = (
        f"Fill them, or add the option ignore={names}",
        f"値を埋めるか、オプション ignore={names} を加えてください",
    )
    if not can_ignore:
        en, ja = f"Fill them, or correct the levels, in {names}", f"{names} の値を埋めるか、水準を直してください"
    return UserError(
        f"{name}: gaps would drop {incomplete.sum():,} of the {len(incomplete):,} rows that have a y. {en}.",
        f"{name}: 欠損のため、y のある {len(incomplete):,} 行のうち {incomplete.sum():,} 行が除かれてしまいます。{ja}。",
    )


def no_predictor(name: str, reasons: list[str]) -> UserError:
    return UserError(
        f"{name} has no column to predict from. Add one with numbers or categories. {' '.join(reasons)}".strip(),
        f"{name} に説明変数に使える列がありません。数値かカテゴリの列を加えてください。{''.join(reasons)}",
    )
