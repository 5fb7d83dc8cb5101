"""How ranges stand beside each other and beside their results, and which column a name means."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.levels import level_key
from xlregress.inputs.text import folded, nearest
from xlregress.inputs.values import not_a_vector
from xlregress.table import Table, transposed

MAX_COLUMNS = 2_000
HEAD_ROWS = 1000  # How far down the body is looked for.


@dataclass(frozen=True)
class Layout:
    """The shape of a range of samples, so that a result can line up with it."""

    height: int
    header: int | None
    across: bool
    start: int = 0  # Of the body, where more than the header stands above it.

    @property
    def body(self) -> slice:
        return slice(max(self.start, 0 if self.header is None else self.header + 1), self.height)

    def line_up(self, headers: Sequence[str], rows: Table) -> Table:
        """One row of results for each row of the body, under a header where the range has one."""
        head = [list(headers) if row == self.header else [""] * len(headers) for row in range(self.body.start)]
        return transposed([*head, *rows]) if self.across else [*head, *rows]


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
    height = max(y.height, x.height)
    return y.extended(height, 1), x.extended(height, 1)


def check_column_count(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FitError(
            f"{name} has {columns:,} columns, counting each level of a category, past the limit of {MAX_COLUMNS:,}. Use fewer.",
            f"{name} はカテゴリの水準も数えて {columns:,} 列あり、上限の {MAX_COLUMNS:,} 列を超えています。列を減らしてください。",
        )


def column_names(grid: Grid, rows: Sequence[int]) -> list[str]:
    """A distinct name for each column: from the first of these rows that has one, or x1, x2, ..."""
    if not rows:
        return [f"x{index + 1}" for index in range(grid.width)]
    names = [next(filter(None, (grid.label(row, index) for row in rows)), "") for index in range(grid.width)]
    # Long names are cut, but must not then be told apart by their position alone.
    starts = Counter(name[:100] for name in set(names))
    names = [name[:100] if starts[name[:100]] == 1 else f"{name[:90]}…{crc32(name.encode()):x}" for name in names]
    seen: Counter[str | float] = Counter()
    for index in sorted(range(grid.width), key=lambda index: not grid.label(rows[0], index)):  # A real name wins.
        name = base = names[index] or f"x{index + 1}"
        while seen[key := level_key(name)]:
            seen[level_key(base)] += 1
            name = f"{base} ({seen[level_key(base)]})"
        seen[key], names[index] = 1, name
    return names


def cell_named(table: Grid, name: str) -> tuple[int, int] | None:
    """The row and column of the first cell with this name, unless that is only a title."""
    if not isinstance(key := level_key(name), str):  # A small number counts the columns, and a year can be a value too.
        rows, columns = np.nonzero(~np.isnan(table.numbers[:HEAD_ROWS]))
        found = np.flatnonzero((table.numbers[rows, columns] == key) & (rows == rows[:1].sum()) & (key > table.width))
        return (int(rows[0]), int(columns[found[0]])) if len(found) else None
    codes = table.codes[:HEAD_ROWS]
    same = [code for code in np.unique(codes).tolist() if code and key[:1] in folded(table.texts[code][:9])]
    cells = np.argwhere(np.isin(codes, [code for code in same if level_key(table.texts[code]) == key]))[:9].tolist()
    cells.sort(key=lambda cell: (cell[0], table.label(*cell) != name))  # Of IOD and iod, the one that was typed.
    widths = [len(table.filled_in(row)) for row, _ in cells]
    return next((tuple(cell) for cell, width in zip(cells, widths, strict=True) if 2 * width > max(widths)), None)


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
