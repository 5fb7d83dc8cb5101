"""What the columns of a text file hold, where the options or a fit know more than the file shows.

The text 1.10 may be a number, or a code that differs from 1.1; and 11.2024 may be a number, or a month.
"""

from typing import Literal

import numpy as np

from xlregress.inputs.column import Column
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.layout import Layout, find_column, table_names
from xlregress.inputs.table_options import ReadOptions, TableOptions

Content = Literal["codes", "dates", "numbers"]


def contents_to_fit(table: Grid, y: str, options: ReadOptions) -> dict[int, Content]:
    asked = options.to(TableOptions)
    named = [(name, "categories") for name in asked.categories] + [(asked.groups, "groups")] * bool(asked.groups)
    header, names = table_names(table, options.headers, y)
    body = Layout(table.height, header, across=False).body
    # Digits in a column of words are levels too.
    mixed = np.flatnonzero(table.codes[body].any(axis=0) & ~np.isnan(table.numbers[body]).all(axis=0)).tolist()
    of_words = [index for index in mixed if Column(table, index, body, missing=options.missing).holds_words()]
    return dict.fromkeys([*of_words, *(find_column(names, name, f"options, {key}") for name, key in named)], "codes")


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
