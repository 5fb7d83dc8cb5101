"""Where the header and the samples stand in a range, and which column a name means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.inputs.column import Column
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.levels import level_key
from xlregress.inputs.text import folded, is_quantity, is_word, nearest
from xlregress.inputs.values import not_a_vector
from xlregress.table import Cell, Table, transposed

MAX_COLUMNS = 2_000
HEAD_ROWS = 20  # How far down a header is looked for, under titles and empty rows.


@dataclass(frozen=True)
class Layout:
    """The shape of a range of samples, so that a result can line up with it."""

    height: int
    header: int | None
    across: bool

    @property
    def body(self) -> slice:
        return slice(0 if self.header is None else self.header + 1, self.height)

    def line_up(self, headers: Sequence[str], rows: Table) -> Table:
        """One row of results for each row of the body, under a header where the range has one."""
        if self.header is not None:
            blank: Sequence[Cell] = [""] * len(headers)
            rows = [*[blank] * self.header, list(headers), *rows]
        return transposed(rows) if self.across else rows


def as_column(grid: Grid) -> Grid:
    """A range of one row or one column, running down."""
    if min(grid.numbers.shape) > 1:
        raise not_a_vector(grid.name, grid.numbers.shape)
    return grid.turned() if grid.width > 1 or grid.given[0] == 1 < grid.given[1] else grid


def side_by_side(y: Grid, x: Grid) -> tuple[Grid, Grid]:
    """y as one column, and x with as many rows. The direction of y says how the samples run."""
    y = as_column(y)
    is_vector = 1 in x.given and max(x.given) == y.given[0] > 1
    if x.given[0] == 1 if is_vector else y.across:
        x = x.turned()
    if y.given[0] != x.given[0] and y.height != x.height:
        en, ja = ("columns", "列") if y.across else ("rows", "行")
        raise UserError(
            f"{y.name} has {y.height:,} {en}, but {x.name} has {x.height:,}. Select the same {en} for both, "
            "with or without the header.",
            f"{y.name} は {y.height:,} {ja}、{x.name} は {x.height:,} {ja}あります。見出しの有無も含めて、同じ{ja}を選んでください。",
        )
    y = without_footnote(y, x.height)
    height = max(y.height, x.height)
    return y.extended(height, 1), x.extended(height, 1)


def without_footnote(y: Grid, table_height: int | None = None) -> Grid:
    """Without the words under the table. Where no other column shows its end, an empty row must set them apart."""
    height = y.height
    while height > (table_height or 1) and (word_at(y, height - 1, 0) or y.cell(height - 1, 0) == ""):
        height -= 1
    return y.part(slice(0, height)) if height < y.height and (table_height or y.cell(height, 0) == "") else y


def find_header(y: Grid, x: Grid | None, headers: str, missing: Sequence[str] = ()) -> int | None:
    """The row that holds the names of y, which is numeric, and of the columns beside it."""
    if headers == "no":
        return None
    top = min(top_row(grid) for grid in (y, x) if grid)
    head = slice(top, top + HEAD_ROWS)
    has_y = y.part(head).filled[:, 0]
    counts = has_y + (x.part(head).filled.sum(axis=1) if x else 0)
    markers = {folded(marker) for marker in missing}
    named = [word_at(y, top + at, 0) and folded(y.label(top + at, 0)) not in markers for at in range(len(counts))]
    # Titles may stand above the header. They have fewer cells than it, or an empty row under them.
    above_data = next((at for at in range(len(counts)) if has_y[at] and not named[at]), len(counts))
    heads = counts[: max(above_data, 1)]
    row = top + int(np.argmax(heads + 0.5 * np.append(False, heads[:-1] == 0)))
    if headers == "yes":
        return row
    if named[row - top]:
        return row if _names_y(y, x, row) else None
    if not x or row + 1 == x.height:
        return None
    # y's own name may be blank, or a year. One word among numbers is more likely a slip.
    words, numbers = _over_numbers(x, row)
    signs = words + (np.isnan(y.numbers[row, 0]) or _is_year_heading(y, row, 0))
    return row if not numbers and signs >= 2 else None


def is_row_of_years(y: Grid, x: Grid, row: int) -> bool:
    """Whether a row under the names gives each column's year, as in official statistics."""
    if not _is_year_heading(y, row, 0):
        return False
    numeric = np.flatnonzero(~np.isnan(x.numbers[row])).tolist()
    return (
        bool(numeric)
        and all(_is_recent(x.numbers[row, at]) for at in numeric)
        and any(_is_year_heading(x, row, at) for at in numeric)
    )


def top_row(grid: Grid) -> int:
    """The first row that holds anything."""
    return 0 if grid.height and grid.cell(0, 0) != "" else int(np.argmax(grid.filled.any(axis=1)))


def word_at(grid: Grid, row: int, column: int) -> bool:
    return bool(grid.codes[row, column]) and is_word(grid.label(row, column))


def _names_y(y: Grid, x: Grid | None, row: int) -> bool:
    """Whether the word at the top of y is its name, and not a slip in the first row of data."""
    if x and _over_numbers(x, row)[0]:
        return True
    if is_quantity(folded(y.label(row, 0))):
        return False
    return not (x and any(code and code in x.codes[row + 1 :, index] for index, code in enumerate(x.codes[row])))


def _over_numbers(x: Grid, row: int) -> tuple[int, int]:
    """How many of the numeric columns have a name in this row, and how many have a value."""
    words = [word_at(x, row, index) and not _under(x, row, index).holds_words() for index in range(x.width)]
    years = sum(_is_year_heading(x, row, index) for index in range(x.width))
    return sum(words) + years, int(np.count_nonzero(~np.isnan(x.numbers[row]))) - years


def _is_year_heading(grid: Grid, row: int, index: int) -> bool:
    """Whether the cell is a year, over values of quite another size."""
    year = grid.numbers[row, index]
    if not (_is_recent(year) and year.is_integer()):
        return False
    sizes = np.abs(_under(grid, row, index).usable_numbers())
    return len(sizes) > 2 and bool(np.fmax.reduce(sizes) < year / 4 or np.fmin.reduce(sizes) > 4 * year)


def _is_recent(year: float) -> bool:
    return 1950 <= year <= 2050


def _under(grid: Grid, row: int, index: int) -> Column:
    return Column(grid, index, slice(row + 1, row + 1 + 5 * HEAD_ROWS))


def check_column_count(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FitError(
            f"{name} has {columns:,} columns, counting each level of a category, past the limit of {MAX_COLUMNS:,}. Use fewer.",
            f"{name} はカテゴリの水準も数えて {columns:,} 列あり、上限の {MAX_COLUMNS:,} 列を超えています。列を減らしてください。",
        )


def column_names(grid: Grid, header: int | None) -> list[str]:
    """A distinct name for each column: its header, or x1, x2, ..."""
    if header is None:
        return [f"x{index + 1}" for index in range(grid.width)]
    seen: Counter[str | float] = Counter()
    names = []
    for index in range(grid.width):
        name = base = grid.label(header, index)[:100] or f"x{index + 1}"
        while seen[key := level_key(name)]:
            seen[level_key(base)] += 1
            name = f"{base} ({seen[level_key(base)]})"
        seen[key] = 1
        names.append(name)
    return names


def find_column(names: Sequence[str], wanted: str, asked_by: str) -> int:
    """The column with this name or, failing that, this number."""
    keys = [level_key(name) for name in names]
    key = level_key(wanted)
    if key in keys:
        return keys.index(key)
    if isinstance(key, float) and key.is_integer() and 1 <= key <= len(names):
        return int(key) - 1
    hint = shortened(nearest(wanted, names))
    raise UserError(
        f'{asked_by}: there is no column "{shortened(wanted)}". Did you mean "{hint}"?',
        f"{asked_by}: 「{shortened(wanted)}」という列はありません。「{hint}」ではありませんか。",
    )


def table_names(table: Grid, headers: str = "auto", sought: str = "") -> tuple[int | None, list[str]]:
    """The header row and the column names of a whole table. `sought` is a column that the user has asked for."""
    header = None if headers == "no" else _table_header(table, headers == "yes", level_key(sought))
    return header, column_names(table, header)


def _table_header(table: Grid, is_certain: bool, sought: str | float) -> int | None:
    top = top_row(table)
    counts = table.part(slice(top, top + HEAD_ROWS)).filled.sum(axis=1)
    # A title has one cell or two, where a header may lack only the cell over the row names.
    wide = (top + np.flatnonzero(counts >= max(counts.max() - 1, min(counts.max(), 2)))).tolist()
    columns = range(table.width)
    if sought != "" and (isinstance(sought, str) or sought > table.width):  # Else it is a column's number.
        for row in wide:
            at = [index for index in columns if level_key(table.label(row, index)) == sought]
            if at and (row == wide[0] or not _under(table, row, at[0]).holds_words()):
                return row
    row = wide[0]
    for below in range(row + 1, top + len(counts)):
        if not all(word_at(table, below, index) or table.cell(below, index) == "" for index in columns):
            break
        row = below if counts[below - top] > counts[row - top] else row
    names, values = _over_numbers(table, row)
    has_word = any(word_at(table, row, index) and not _under(table, row, index).holds_words() for index in columns)
    return row if is_certain or has_word or (names > 1 and not values) else None
