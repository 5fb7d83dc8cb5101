"""The kinds of argument that several families of functions take."""

from typing import Annotated

from xlregress.host import Words
from xlregress.inputs.grid import Grid, as_rows, read_filled_grid, read_grid
from xlregress.inputs.layout import MAX_COLUMNS, check_column_count
from xlregress.inputs.options import Options, read_each, read_options
from xlregress.worksheet.declaration import Argument


def options_argument(example: str, *classes: type[Options]) -> Argument:
    """Gives the options of one class, or a tuple with those of each."""
    return Argument(
        lambda cells, _: read_each(cells, classes) if classes[1:] else read_options(cells, classes[0]),
        Words(
            f'Optional. Text such as "{example}", or a range of keys beside values.',
            f'省略可。"{example}" のような文字列、またはキーと値を並べた 2 列の範囲。',
        ),
        optional=True,
        options=classes,
    )


def read_optional_grid(cells: object, name: str) -> Grid | None:
    """None only where the argument is omitted: a blank cell that was pointed at arrives as a range."""
    return None if cells is None else read_grid(cells, name)


def read_predictors(cells: object, name: str) -> Grid:
    """A range that is too wide whichever way its samples run is refused before it is read."""
    rows = as_rows(cells)
    if len(rows) > MAX_COLUMNS:
        check_column_count(name, len(rows[0]))
    return read_filled_grid(rows, name)


KNOWN_Y_HELP = Words(
    "The values to predict: one column or row, with or without its header.",
    "目的変数。1 列または 1 行で、見出しを含めても構いません。",
)
KnownY = Annotated[Grid, Argument(read_filled_grid, KNOWN_Y_HELP)]
KnownX = Annotated[
    Grid,
    Argument(
        read_predictors,
        Words(
            "The predictors, for the same rows as known_y. Text columns are categories; rows with gaps are skipped.",
            "説明変数。known_y と同じ行を選びます。文字列の列はカテゴリになり、欠損のある行は除かれます。",
        ),
    ),
]
NewX = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            "Optional. The rows to predict; with headers, columns are matched by name. Omitted, it is known_x.",
            "省略可。予測する行。見出しがあれば列を名前で対応付けます。省略すると known_x を使います。",
        ),
        optional=True,
    ),
]
