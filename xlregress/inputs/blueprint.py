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
from xlregress.inputs.layout import HEAD_ROWS, MAX_COLUMNS, Layout, column_names, top_row, word_at
from xlregress.inputs.levels import level_key
from xlregress.inputs.text import folded, is_quantity
from xlregress.table import Floats, Mask, Table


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

    def read(self, new_x: Grid, headers: str = "auto") -> NewRows:
        grid, other = (new_x.turned(), new_x) if self.across else (new_x, new_x.turned())
        if not new_x.height:
            return NewRows(np.full((1, len(self.predictors)), np.nan), Layout(1, None, False), np.zeros(1, bool), {})
        header, found = (None, 0) if headers == "no" else self.row_of_names(grid)
        if headers == "auto" and header is not None and self._could_be_values(grid, header):
            header = self._settled_header(grid, header)
        if headers != "no" and found < len(self.predictors) > 1 and other.width <= MAX_COLUMNS:
            # Only names can show that samples run the other way: a shape that happens to fit is no proof.
            turned_header, found = self.row_of_names(other)
            if found == len(self.predictors):
                grid, header = other, turned_header
        if header is None and (headers == "yes" or (headers == "auto" and self._starts_with_words(grid))):
            header = top_row(grid)
        return self.read_at(grid, Layout(grid.height, header, grid.across))

    def read_at(self, grid: Grid, layout: Layout) -> NewRows:
        """Reads a grid whose samples run down and whose header is known."""
        indices = self.locate(grid, layout.header)
        grid = grid.extended(0, max(indices) + 1)
        x = grid.numbers[layout.body].T[indices].T
        usable, reasons = np.ones(len(x), bool), {}
        for at, is_plain in enumerate(plain_columns(x, self.missing).tolist()):
            if (each := self.predictors[at]).levels or not is_plain:
                column = Column(grid, indices[at], layout.body, "", self.missing, self.decimal_comma, each.dates)
                x[:, at] = column.places_among(each.levels) if each.levels else column.usable_numbers()
                if (unread := np.isnan(x[:, at])).any():
                    is_gap = column.gaps(among_numbers=not each.levels)
                    usable &= ~unread | (is_gap & each.gaps)
                    for row in np.flatnonzero(unread & ~is_gap).tolist() if each.levels else ():
                        name, level = shortened(each.name), shortened(grid.label(layout.body.start + row, indices[at]))
                        reasons[row] = say(
                            f'"{name}" is "{level}", a level that the fit did not see.',
                            f"「{name}」の「{level}」は、学習データになかった水準です。",
                        )
        return NewRows(x, layout, usable, reasons)

    def locate(self, grid: Grid, header: int | None) -> list[int]:
        """Each predictor's column in the grid: by name where both have headers, else by position."""
        if self.named and header is not None:
            index_of = {level_key(name): index for index, name in enumerate(column_names(grid, header))}
            for name in (predictor.name for predictor in self.predictors if level_key(predictor.name) not in index_of):
                raise UserError(
                    f'{grid.name} has no column "{shortened(name)}", which the model needs. Add it, or correct its header.',
                    f"{grid.name} に、モデルに必要な「{shortened(name)}」列がありません。列を加えるか、見出しを直してください。",
                )
            return [index_of[level_key(predictor.name)] for predictor in self.predictors]
        for width in (grid.given[1], grid.width):
            if width == self.width:
                return [predictor.position for predictor in self.predictors]
            if width == len(self.predictors):
                return list(range(width))
        en, ja = ("rows", "行") if grid.across else ("columns", "列")
        raise UserError(
            f"{grid.name} has {grid.width:,} {en[:-1] if grid.width == 1 else en}, but the model was fitted on {self.width:,}. "
            f"Select the same {en}, or include the headers in both ranges.",
            f"{grid.name} は {grid.width:,} {ja}ですが、モデルは {self.width:,} {ja}で作られています。"
            f"同じ{ja}を選ぶか、両方の範囲に見出しを含めてください。",
        )

    def row_of_names(self, grid: Grid) -> tuple[int | None, int]:
        """The row above the data that holds the most of the model's names, and how many it holds."""
        has_numeric_names = any(isinstance(name, float) for name in self._names)
        best: tuple[int | None, int] = None, 0
        top = top_row(grid)
        for row in range(top, min(top + HEAD_ROWS, grid.height)) if self.named else ():
            cells = range(grid.width) if has_numeric_names else grid.codes[row].nonzero()[0].tolist()
            found = self._names & {level_key(grid.label(row, index)) for index in cells}
            is_sure = self._are_names(found, grid, row)
            if is_sure and len(found) > best[1]:
                best = row, len(found)
            if len(found) == len(self._names) or not np.isnan(grid.numbers[row]).all():
                break
        return best

    def _are_names(self, found: set[str | float], grid: Grid, row: int) -> bool:
        """Whether these cells are a header, and not values that happen to equal a name."""
        if len(found) == len(self._names) > 1:
            return True
        if any(isinstance(name, str) for name in found - self._levels):
            if len(found) > 1 or np.isnan(grid.numbers[row]).all() or row + 1 == grid.height:
                return True
            # One name among numbers may be a row's label, with the next label under it.
            at = next(index for index in range(grid.width) if level_key(grid.label(row, index)) in found)
            return not word_at(grid, row + 1, at)
        # Wavelengths and years seldom stand as values in the columns that they name, where 1, 2 and 3 often do.
        large = [name for name in found if isinstance(name, float) and name >= 100]
        return 2 * len(large) >= len(self._names) and row + 1 < grid.height

    def _could_be_values(self, grid: Grid, header: int) -> bool:
        """Whether a row of the model's names, such as 1, 2, 3, would also do as the first row to predict."""
        small = [name for name in self._names if isinstance(name, float) and name < 100]
        is_a_sample = grid.width in (self.width, len(self.predictors)) and not np.isnan(grid.numbers[header]).any()
        return 2 * len(small) > len(self._names) and header == top_row(grid) and is_a_sample

    def _settled_header(self, grid: Grid, header: int) -> int | None:
        """Such a row is a header only over other rows, and in the model's order, where it moves no column."""
        if header + 1 == grid.height:
            return None
        if self.locate(grid, header) == self.locate(grid, None):
            return header
        shown = shortened(", ".join(predictor.name for predictor in self.predictors))
        raise UserError(
            f"{grid.where(header, 0)}: these cells could be the model's headers in another order, or values. "
            f"Start the range with the headers {shown}, in that order.",
            f"{grid.where(header, 0)}: これらのセルは順序の違う見出しとも、値とも読めます。範囲の先頭に見出し {shown} をこの順で置いてください。",
        )

    @cached_property
    def _names(self) -> set[str | float]:
        return {level_key(predictor.name) for predictor in self.predictors}

    @cached_property
    def _levels(self) -> set[str | float]:
        return {level_key(level) for predictor in self.predictors for level in predictor.levels}

    def _starts_with_words(self, grid: Grid) -> bool:
        """Whether the first row is a header, though not with the model's names."""
        top = top_row(grid)
        labels = [folded(grid.label(top, index)) for index in range(grid.width) if word_at(grid, top, index)]
        words = [label for label in labels if level_key(label) not in self._levels and not is_quantity(label)]
        has_numbers = any(not predictor.levels for predictor in self.predictors)
        return has_numbers and grid.height > top + 1 and len(words) == grid.width
