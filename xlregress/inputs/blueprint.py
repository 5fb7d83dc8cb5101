"""What a fit learned about its columns, replayed on the rows to predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.column import Column, plain_columns
from xlregress.inputs.date_columns import DateHabit
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.head import WORD, find_head, kinds_at
from xlregress.inputs.layout import MAX_COLUMNS, Layout, column_names
from xlregress.inputs.levels import level_key
from xlregress.inputs.summaries import summary_rows
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.workbook import filled_down
from xlregress.table import Floats, Mask, Table

_PLAIN = ReadOptions()


class Predictor(NamedTuple):
    name: str
    position: int  # Among the columns of known_x.
    levels: tuple[str, ...] = ()  # Empty for a numeric column.
    dates: DateHabit | None = None  # For a column of dates in text.
    gaps: bool = False  # Whether the fit kept rows with a gap here, as gaps=fill asks.


class NewRows(NamedTuple):
    """A column for each predictor: its number, or the place of its level. NaN where a cell cannot be used."""

    x: Floats
    layout: Layout
    usable: Mask  # The rows that can be predicted. They have NaN only for a gap in a column whose gaps are filled.
    reasons: dict[int, str]  # For each row with a level that the fit did not see.

    def line_up(self, headers: Sequence[str], rows: Table) -> Table:
        """Results for these rows. Like any error, that of an unseen level has its reason beside it."""
        if self.reasons:
            headers, rows = [*headers, ""], [[*row, self.reasons.get(at, "")] for at, row in enumerate(rows)]
        return self.layout.line_up(headers, rows)


@dataclass(frozen=True)
class Blueprint:
    y_name: str
    predictors: tuple[Predictor, ...]
    width: int  # Of known_x, with the columns that were left out.
    named: bool  # Whether the names are the user's headers.
    across: bool
    missing: tuple[str, ...] = ()
    decimal_comma: bool = False
    fill_down: tuple[str, ...] = ()  # The names of the columns whose blank cells take the value above.

    def read(self, new_x: Grid, headers: str = "auto") -> NewRows:
        grid, other = (new_x.turned(), new_x) if self.across else (new_x, new_x.turned())
        if not new_x.height:
            return NewRows(np.full((1, len(self.predictors)), np.nan), Layout(1, None, False), np.zeros(1, bool), {})
        header, found = (None, 0) if headers == "no" else self.row_of_names(grid, is_certain=headers == "yes")
        if headers != "no" and found < len(self.predictors) > 1 and other.width <= MAX_COLUMNS:
            # Only names can show that samples run the other way: a shape that happens to fit is no proof.
            turned_header, found = self.row_of_names(other, is_certain=True)
            if found == len(self.predictors):
                grid, header = other, turned_header
        if header is None and headers != "no" and (headers == "yes" or len(grid.texts) > 1):
            top = int(np.argmax(grid.filled.any(axis=1)))
            header = top if headers == "yes" or (self._is_head(grid, top) and top + 1 < grid.height) else None
        start = 0 if header is None else header + 1
        while header is not None and start + 1 < grid.height and grid.width > 1 and self._is_head(grid, start):
            start += 1
        return self.read_at(grid, Layout(grid.height, header, grid.across, start), self.locate(grid, header))

    def known_rows(self, known_x: Grid, options: ReadOptions) -> Floats:
        """The usable rows of a range that comes without y, less those that are skipped or look like summaries."""
        x, layout, usable, _ = self.read(known_x, options.headers)
        grid = known_x.turned() if layout.across else known_x
        rows = np.arange(len(x)) + layout.body.start
        kept = np.flatnonzero(usable & ~np.isin(rows + grid.first_row, options.skip_rows))
        figures = x[kept][:, [not (each.levels or each.gaps) for each in self.predictors]]
        if figures.size and not options.as_is:
            kept = kept[~np.logical_or(*summary_rows(grid, rows[kept], figures[:, :12], ()))]
        return x[kept]

    def read_at(self, grid: Grid, layout: Layout, indices: list[int]) -> NewRows:
        """Reads these columns of a grid whose samples run down."""
        grid = grid.extended(0, max(indices) + 1)
        if down := [index for index, each in zip(indices, self.predictors, strict=True) if each.name in self.fill_down]:
            grid = filled_down(grid, down, np.arange(grid.height)[layout.body])
        x = grid.numbers[layout.body].T[indices].T
        usable, reasons = np.ones(len(x), bool), {}
        decimal = "comma" if self.decimal_comma and grid.decimal != "point" else grid.decimal
        for at, is_plain in enumerate(plain_columns(x, self.missing).tolist()):
            if (each := self.predictors[at]).levels or not is_plain:
                column = Column(grid, indices[at], layout.body, "", self.missing, decimal, each.dates)
                x[:, at] = column.places_among(each.levels) if each.levels else column.usable_numbers()
                if (unread := np.isnan(x[:, at])).any():
                    is_gap = column.gaps(among_numbers=not each.levels)
                    usable &= ~unread | (is_gap & each.gaps)
                    for row in np.flatnonzero(unread & ~is_gap).tolist() if each.levels else ():
                        name, level = shortened(each.name), column.shown(row)
                        reasons[row] = say(
                            f'"{name}" is "{level}", a level that the fit did not see.',
                            f"「{name}」の「{level}」は、学習データになかった水準です。",
                        )
        if any(each.gaps for each in self.predictors):
            usable &= ~np.isnan(x).all(axis=1)  # An empty row is no sample.
        return NewRows(x, layout, usable, reasons)

    def locate(self, grid: Grid, header: int | None) -> list[int]:
        """Each predictor's column in the grid: by name where it has a header, else by position."""
        if header is not None and (self.named or len(self.predictors) > 1):
            names = column_names(
                grid,
                find_head(grid, _PLAIN, header=header).rows if len(grid.filled_in(header)) < grid.width else [header],
            )
            index_of = {level_key(name): index for index, name in enumerate(names[: grid.width - grid.is_joined])}
            for name in (predictor.name for predictor in self.predictors if level_key(predictor.name) not in index_of):
                if not self.named:
                    raise UserError(
                        f"{grid.origin(0).name} has headers, but the fit had none, so its columns cannot be matched by name. "
                        "Include the headers in both ranges, or in neither.",
                        f"{grid.origin(0).name} には見出しがありますが、学習データにはなかったため、列を名前で対応付けられません。"
                        "見出しは両方の範囲に含めるか、両方から外してください。",
                    )
                raise UserError(
                    f'{grid.origin(0).name} has no column "{shortened(name)}", which the model needs. Add it, or correct its header.',
                    f"{grid.origin(0).name} に、モデルに必要な「{shortened(name)}」列がありません。列を加えるか、見出しを直してください。",
                )
            return [index_of[level_key(predictor.name)] for predictor in self.predictors]
        width, name = grid.width - grid.is_joined, grid.origin(0).name
        for given in (grid.given[1], width):
            if given == self.width:
                return [predictor.position for predictor in self.predictors]
            if given == len(self.predictors):
                return list(range(given))
        en, ja = ("rows", "行") if grid.across else ("columns", "列")
        raise UserError(
            f"{name} has {width:,} {en[:-1] if width == 1 else en}, but the model was fitted on {self.width:,}. "
            f"Select the same {en}, or include the headers in both ranges.",
            f"{name} は {width:,} {ja}ですが、モデルは {self.width:,} {ja}で作られています。"
            f"同じ{ja}を選ぶか、両方の範囲に見出しを含めてください。",
        )

    def row_of_names(self, grid: Grid, is_certain: bool = False) -> tuple[int | None, int]:
        """The row above the data that holds the most of the model's names, and how many it holds."""
        numeric = [name for name in self._names if isinstance(name, float)]
        if not self.named or not (numeric or len(grid.texts) > 1):
            return None, 0
        row, found = 0, set[str | float]()
        for at in range(min(grid.height, 100)):
            cells = grid.filled_in(at) if numeric else grid.codes[at].nonzero()[0].tolist()
            if len(names := self._names & {level_key(grid.label(at, index)) for index in cells}) > len(found):
                row, found = at, names
            is_sample = 2 * np.count_nonzero(~np.isnan(grid.numbers[at])) > (grid.width if not numeric else 0)
            if len(found) == len(self._names) or is_sample:
                break
        if not self._are_names(found, grid, row):
            return None, 0
        # Wavelengths and years seldom stand as values in the columns that they name, where 1, 2 and 3 often do.
        is_a_sample = grid.width in (self.width, len(self.predictors)) and not np.isnan(grid.numbers[row]).any()
        if is_certain or row or not is_a_sample or 2 * sum(name < 100 for name in numeric) <= len(self._names):
            return row, len(found)
        if grid.height == 1 or self.locate(grid, row) == self.locate(grid, None):
            return (row, len(found)) if grid.height > 1 else (None, 0)
        shown = shortened(", ".join(predictor.name for predictor in self.predictors))
        raise UserError(
            f"{grid.where(row, 0)}: these cells could be the model's headers in another order, or values. "
            f"Start the range with the headers {shown}, in that order.",
            f"{grid.where(row, 0)}: これらのセルは順序の違う見出しとも、値とも読めます。範囲の先頭に見出し {shown} をこの順で置いてください。",
        )

    def _are_names(self, found: set[str | float], grid: Grid, row: int) -> bool:
        """Whether these cells are a header, and not values that happen to equal a name."""
        if len(found) == len(self._names) > 1:
            return True
        if any(isinstance(name, str) for name in found - self._levels):
            if len(found) > 1 or np.isnan(grid.numbers[row]).all() or row + 1 == grid.height:
                return True
            # One name among numbers may be a row's label, with the next label under it.
            at = next(index for index in range(grid.width) if level_key(grid.label(row, index)) in found)
            return kinds_at(grid, np.array([row + 1]))[0, at] != WORD
        large = [name for name in found if isinstance(name, float) and name >= 100]
        return 2 * len(large) >= len(self._names) and row + 1 < grid.height

    def _is_head(self, grid: Grid, row: int) -> bool:
        """Whether a row holds only words, and none is a level, where the model needs numbers."""
        if not np.isnan(grid.numbers[row]).all() or all(predictor.levels for predictor in self.predictors):
            return False
        kinds = kinds_at(grid, np.array([row]), self.missing)[0, filled := grid.filled_in(row)]
        is_level = any(level_key(grid.label(row, index)) in self._levels for index in filled)
        return len(filled) >= min(grid.width, 2) and bool((kinds == WORD).all()) and not is_level

    @cached_property
    def _names(self) -> set[str | float]:
        return {level_key(predictor.name) for predictor in self.predictors}

    @cached_property
    def _levels(self) -> set[str | float]:
        return {level_key(level) for predictor in self.predictors for level in predictor.levels}
