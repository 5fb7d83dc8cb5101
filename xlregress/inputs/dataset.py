"""known_y and known_x as one data set: rows of numbers, with an account of all that is left out."""

from dataclasses import dataclass, replace

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import notes
from xlregress.inputs.blueprint import Blueprint, NewRows, Predictor
from xlregress.inputs.body import Body
from xlregress.inputs.grid import Grid, check_cell_count
from xlregress.inputs.layout import check_column_count, side_by_side
from xlregress.inputs.predictors import learn_predictors, no_predictor
from xlregress.inputs.table_options import TableOptions
from xlregress.inputs.times import holds_dates, row_times
from xlregress.inputs.workbook import filled_down
from xlregress.table import Floats, Indices, Mask

_LONGEST_ADVICE = 100  # A message must fit the 255 characters of a cell.


@dataclass(frozen=True, eq=False)
class Dataset:
    blueprint: Blueprint
    x: Floats  # A column for each predictor: its number, or the place of its level. NaN for a gap that is to be filled.
    y: Floats
    rows: Indices  # The number of each row used, as messages count them.
    weights: Floats | None = None
    groups: Floats | None = None
    notes: tuple[str, ...] = ()
    times: Floats | None = None  # Each row's time, where the table tells it.
    source: Body | None = None  # A data set from a model table has none.
    offered: int = 0  # The rows of the body that hold anything.

    @staticmethod
    def align(known_y: Grid, known_x: Grid, options: TableOptions, blueprint: Blueprint | None = None) -> "Dataset":
        """Reads the two ranges: afresh, or as the model with this blueprint read its own."""
        y, x = side_by_side(known_y, known_x)
        header = None
        if blueprint:
            decimal = options.decimal or "comma" * blueprint.decimal_comma
            options = replace(options, missing=options.missing + blueprint.missing, decimal=decimal)
            header, _ = blueprint.row_of_names(x, is_certain=True) if options.headers != "no" else (None, 0)
            # Beside a value of y, cells that equal names such as 1, 2, 3 are values too.
            if header is not None and not x.codes[header].any() and y.label(header, 0) not in ("", blueprint.y_name):
                header = None
        return _read(Body(replace(x.joined(y), given=x.given), x.width, options, header), options, blueprint)

    @staticmethod
    def from_table(table: Grid, y: str | int, options: TableOptions, may_fill: bool = False) -> "Dataset":
        """Reads one table that holds y among its columns.

        With `may_fill`, gaps are filled where skipping would lose over a tenth of the rows, unless the options say which.
        """
        return _read(Body.in_table(table, y, options), options, may_fill=may_fill)

    def take(self, which: Indices | Mask) -> "Dataset":
        """Some of the rows, as a fold needs them."""
        weights, groups, times = (None if of is None else of[which] for of in (self.weights, self.groups, self.times))
        return Dataset(self.blueprint, self.x[which], self.y[which], self.rows[which], weights, groups, times=times)

    def every_row(self) -> NewRows:
        """known_x as rows to predict, also those that have no y."""
        assert self.source
        indices = [self.column_of(predictor) for predictor in self.blueprint.predictors]
        return self.blueprint.read_at(self.source.grid, self.source.layout, indices)

    def spread(self, values: Floats) -> Floats:
        """Values for the rows used, placed among all the rows under the header, with NaN for the rest."""
        assert self.source
        body = self.source.layout.body
        spread = np.full((body.stop - body.start, *values.shape[1:]), np.nan)
        spread[self.rows - self.source.grid.first_row - body.start] = values
        return spread

    def holds_dates(self, predictor: Predictor) -> bool:
        """Whether a numeric predictor's values are the serials of dates."""
        assert self.source
        return holds_dates(self.source, self.column_of(predictor))

    def refuse(self, faults: dict[int, tuple[int, str]]) -> None:
        """Names the first cell that is outside a term's domain. For each such row, `faults` has the predictor and why."""
        if not faults:
            return
        column, why = faults[at := min(faults)]
        where = self._where(at, self.blueprint.predictors[column])
        if (count := len(faults)) > 1:
            why += say(f" {count:,} rows are like this.", f"同様の行が {count:,} 行あります。")
        raise UserError(
            f"{where}: {why} Correct the cell, or shift the term, as in log(x+1).",
            f"{where}: {why}値を直すか、log(x+1) のように項をずらしてください。",
        )

    def transformed_y(self, transform: str) -> Floats:
        if transform != "log":
            return self.y
        if self.y.min() <= 0:
            where = self._where(at := int(np.argmax(self.y <= 0)))
            raise UserError(
                f"{where}: {self.y[at]:g} has no logarithm. Correct the cell, or remove transform=log.",
                f"{where}: {self.y[at]:g} の対数はとれません。値を直すか、transform=log を外してください。",
            )
        return np.log(self.y)

    def column_of(self, predictor: Predictor) -> int:
        """In the source's grid."""
        assert self.source
        return predictor.position + (predictor.position >= self.source.target)

    def _where(self, at: int, predictor: Predictor | None = None) -> str:
        """The cell of a used row, in a predictor or else in y."""
        name = predictor.name if predictor else self.blueprint.y_name
        if not self.source:
            return name
        column = self.column_of(predictor) if predictor else self.source.target
        return self.source.grid.where(self.rows[at] - self.source.grid.first_row, column, name)


def _read(body: Body, options: TableOptions, fitted: Blueprint | None = None, may_fill: bool = False) -> Dataset:
    name = body.grid.origin(0).name
    check_column_count(name, body.grid.width - 1)
    if body.grid.width == 1:
        raise no_predictor(name, [])
    y = body.read_y()
    without = np.array([row for row in body.rows[np.isnan(y)].tolist() if body.grid.filled_in(row)], int)
    body.note_rows(without, say(f'no value of "{body.y_name}"', f"「{body.y_name}」の値がない"))
    body.rows, y = body.rows[~np.isnan(y)], y[~np.isnan(y)]
    offered = len(y) + len(without) + body.summaries

    weights_at, groups_at = body.named("weights"), body.named("groups")
    time_at = body.named("time") if options.time.casefold() != "none" else []
    if fitted:
        if down := [index for index, each in enumerate(body.names) if each in fitted.fill_down]:
            body.grid = filled_down(body.grid, down, np.union1d(body.rows, without))
        read, lost = _replayed(body, fitted)
    else:
        read = learn_predictors(body, {*weights_at, *groups_at})
        for predictor in read if len(without) else ():
            body.column(predictor.position + (predictor.position >= body.target), without).check_formulas()
        lost = {body.names.index(each.name): gaps for each, values in read.items() if (gaps := np.isnan(values)).any()}
        incomplete = int(np.any(list(lost.values()), axis=0).sum())
        if incomplete and (options.gaps == "fill" or (may_fill and not options.gaps and 10 * incomplete > len(y))):
            body.notes.append(notes.gaps_filled([body.names[index] for index in lost], incomplete, not options.gaps))
            lost = {}
    weights = _weights(body, *weights_at) if weights_at else None
    for index in groups_at:
        body.column(index).check_formulas()
    groups = body.column(groups_at[0]).levels()[0] if groups_at else None
    times = None if options.time.casefold() == "none" else row_times(body, *time_at)
    for columns, of in ((weights_at, weights), (groups_at, groups), (time_at, times)):
        lost |= {index: np.isnan(of) for index in columns if of is not None}
    kept = _complete_rows(body, {index: gaps for index, gaps in lost.items() if gaps.any()}, can_ignore=not fitted)

    rows = body.rows[kept] + body.grid.first_row
    x = np.empty((len(rows), len(read)), order="F")  # Always so, that sums round alike however the table is laid out.
    predictors = []
    for at, (predictor, values) in enumerate(read.items()):
        x[:, at] = values[kept]
        predictors.append(predictor if fitted else _as_used(predictor, x[:, at]))
    encoded = sum(len(predictor.levels) or 1 for predictor in predictors)
    check_column_count(name, encoded)
    check_cell_count(name, len(rows), encoded)
    grid = body.grid
    comma = body.decimal == "comma" or (body.decimal != "point" and grid.decimal != "open" and grid.has_decimal_comma)
    named = body.head.header is not None
    filled = tuple(body.names[index] for index in body.named("fill_down"))
    blueprint = Blueprint(
        body.y_name, tuple(predictors), grid.width - 1, named, grid.across, options.missing, comma, filled
    )
    weights, groups, times = (None if values is None else values[kept] for values in (weights, groups, times))
    said = (notes.rows_used(len(rows), offered), *body.notes)
    return Dataset(blueprint, x, y[kept], rows, weights, groups, said, times, body, offered)


def _replayed(body: Body, fitted: Blueprint) -> tuple[dict[Predictor, Floats], dict[int, Mask]]:
    """A model's predictors, and the rows that each of their columns loses."""
    read, lost = {}, {}
    for predictor, index in zip(fitted.predictors, fitted.locate(body.grid, body.head.header), strict=True):
        if index >= body.target:  # The range's last columns are empty.
            raise no_predictor(body.grid.origin(0).name, [])
        column = replace(body.column(index), dates=predictor.dates)
        column.check_formulas()
        read[predictor] = column.places_among(predictor.levels) if predictor.levels else column.numbers()
        lost[index] = np.isnan(read[predictor])
        if predictor.gaps:
            lost[index] &= ~column.gaps(among_numbers=not predictor.levels)
    return read, lost


def _weights(body: Body, index: int) -> Floats:
    """NaN for a row that counts for nothing."""
    weights = (column := body.column(index)).numbers()
    for at in np.flatnonzero(weights < 0)[:1].tolist():
        raise UserError(
            f"{column.where(at)}: the weight {weights[at]:g} is negative. Enter 0 or more.",
            f"{column.where(at)}: 重み {weights[at]:g} が負です。0 以上の数を入れてください。",
        )
    return np.where(weights > 0, weights, np.nan)


def _as_used(predictor: Predictor, values: Floats) -> Predictor:
    """A level that only stood in dropped rows was not learned, and `values` are renumbered without it."""
    has_value = ~np.isnan(values)
    if predictor.levels:
        used, values[has_value] = np.unique(values[has_value], return_inverse=True)
        predictor = predictor._replace(levels=tuple(predictor.levels[int(at)] for at in used))
    return predictor if has_value.all() else predictor._replace(gaps=True)


def _complete_rows(body: Body, lost: dict[int, Mask], can_ignore: bool) -> Mask | slice:
    if not lost:
        return slice(None)
    incomplete = np.any(list(lost.values()), axis=0)
    count, names = (
        int(incomplete.sum()),
        notes.listed([body.names[index] for index in lost][:4]) + "…" * (len(lost) > 4),
    )
    if 2 * count <= len(incomplete):
        body.note_rows(body.rows[incomplete], say(f"no usable value in {names}", f"{names}に使える値がない"))
        return ~incomplete
    remaining, worst = sorted(lost, key=lambda index: lost[index].sum()), []
    while remaining and 2 * np.any([lost[index] for index in remaining], axis=0).sum() > len(incomplete):
        worst.append(remaining.pop())
    ignore = "|".join(body.column(index).option_name for index in worst)
    ignore = ignore if len(ignore) <= _LONGEST_ADVICE else "|".join(str(index + 1) for index in sorted(worst))
    ignore = f"ignore={ignore}" * (len(ignore) <= 1.4 * _LONGEST_ADVICE or not body.grid.is_joined)
    en = f"Add the option gaps=fill to keep them{', or ' * bool(ignore)}{ignore}"
    ja = f"行を残すならオプション gaps=fill を{f'、列を除くなら {ignore} を' * bool(ignore)}加えてください。"
    if not can_ignore:
        en, ja = f"Fill them, or correct the levels, in {names}.", f"{names}の値を埋めるか、水準を直してください。"
    name = body.grid.origin(0).name
    raise UserError(
        f"{name}: gaps would drop {count:,} of the {len(incomplete):,} rows that have a y. {en}",
        f"{name}: 欠損のため、y のある {len(incomplete):,} 行のうち {count:,} 行が除かれてしまいます。{ja}",
    )
