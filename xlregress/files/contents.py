"""Which cells of a file to read, and what its columns hold, where the options or a fit know more than the file shows.

The text 1.10 may be a number, or a code that differs from 1.1; and 11.2024 may be a number, or a month.
"""

from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs.column import Column
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.head import find_head
from xlregress.inputs.layout import cell_named, column_names, find_column
from xlregress.inputs.table_options import ReadOptions, TableOptions

Content = Literal["codes", "dates", "numbers"]


class Area(NamedTuple):
    """Counted from 0, with the ends outside. None is the end of the file."""

    left: int = 0
    top: int = 0
    right: int | None = None
    bottom: int | None = None

    @property
    def columns(self) -> slice:
        return slice(self.left, self.right)


def contents_to_fit(table: Grid, y: str, options: ReadOptions) -> dict[int, Content]:
    head = find_head(table, options, header=(cell_named(table, y) or [None])[0])
    body, asked = slice(head.start, None), options.to(TableOptions)
    # Digits in a column of words are levels too.
    mixed = np.flatnonzero(table.codes[body].any(axis=0) & ~np.isnan(table.numbers[body]).all(axis=0)).tolist()
    found = [index for index in mixed if Column(table, index, body, missing=options.missing).holds_words()]
    for name in filter(None, (*asked.categories, asked.groups, getattr(options, "by", ""))):
        with suppress(UserError):  # The fit says what is wrong.
            found.append(find_column(column_names(table, head.rows), name, ""))
    return dict.fromkeys(found, "codes")


def contents_as_fitted(new_x: Grid, data: Dataset) -> dict[int, Content]:
    """The rows to predict are read as the training rows were, however few they are."""
    blueprint = data.blueprint
    layout = blueprint.read(new_x).layout
    if layout.across:
        return {}
    return {
        index: "codes" if each.levels else "dates" if data.holds_dates(each) else "numbers"
        for index, each in zip(blueprint.locate(new_x, layout.header), blueprint.predictors, strict=True)
    }
