"""known_y and known_x as one data set: complete rows of numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs.blueprint import Blueprint, NewRows, Predictor
from xlregress.inputs.grid import Grid
from xlregress.inputs.layout import (
    Layout,
    column_names,
    find_column,
    find_header,
    side_by_side,
    table_names,
)
from xlregress.inputs.ordering import holds_dates
from xlregress.inputs.reader import Reader, Samples, Source, named_columns, no_predictor
from xlregress.inputs.table_options import TableOptions
from xlregress.table import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Dataset(Samples):
    # The ranges that were read, running down. A data set from a model table has none.
    source: Source | None = None

    @staticmethod
    def align(known_y: Grid, known_x: Grid, options: TableOptions, blueprint: Blueprint | None = None) -> "Dataset":
        """Reads the two ranges: afresh, or as the model with this blueprint read its own."""
        y, x = side_by_side(known_y, known_x)
        missing = options.missing + (blueprint.missing if blueprint else ())
        header = find_header(y, x, options.headers, missing)
        if header is None and blueprint and options.headers == "auto":
            header, _ = blueprint.row_of_names(x)
            # Beside a value of y, cells that equal names such as 1, 2, 3 are values too.
            if header is not None and not x.codes[header].any() and y.label(header, 0) not in ("", blueprint.y_name):
                header = None
        source = Source(y, x, Layout(y.height, header, y.across))
        return Dataset(**vars(Reader(source, replace(options, missing=missing), blueprint).read()), source=source)

    @staticmethod
    def from_table(table: Grid, y_name: str, options: TableOptions) -> "Dataset":
        """Reads one table that holds y among its columns."""
        header, names = table_names(table, options.headers, y_name)
        target = find_column(names, y_name, table.name)
        if table.width == 1:
            raise no_predictor(table.name, [])
        others = [index for index in range(table.width) if index != target]
        source = Source(table.part(columns=[target]), table.part(columns=others), Layout(table.height, header, False))
        # In a whole table, the options' column numbers count y too.
        in_x = dict(zip(others, column_names(source.x, header), strict=True))
        renamed: dict[str, Any] = {}
        for key in ("columns", "ignore", "categories", "weights", "groups"):
            found = tuple(in_x[index] for index in named_columns(names, options, key) if index != target)
            renamed[key] = "".join(found) if key in ("weights", "groups") else found
        return Dataset(**vars(Reader(source, replace(options, **renamed), None).read()), source=source)

    def take(self, which: Indices | Mask) -> "Dataset":
        """Some of the rows, as a fold needs them."""
        weights, groups, times = (None if of is None else of[which] for of in (self.weights, self.groups, self.times))
        return Dataset(self.blueprint, self.x[which], self.y[which], self.rows[which], weights, groups, times=times)

    def every_row(self) -> NewRows:
        """known_x as rows to predict, also those that have no y."""
        assert self.source
        return self.blueprint.read_at(self.source.x, self.source.layout)

    def spread(self, values: Floats) -> Floats:
        """Values for the rows used, placed among all the rows under the header, with NaN for the rest."""
        assert self.source
        body = self.source.layout.body
        spread = np.full((body.stop - body.start, *values.shape[1:]), np.nan)
        spread[self.rows - self.source.y.first_row - body.start] = values
        return spread

    def holds_dates(self, predictor: Predictor) -> bool:
        """Whether a numeric predictor's values are the serials of dates."""
        assert self.source
        x = self.source.x
        return holds_dates(x, predictor.position, self.rows - x.first_row, predictor.name)

    def transformed_y(self, transform: str) -> Floats:
        if transform != "log":
            return self.y
        if self.y.min() <= 0:
            at = int(np.argmax(self.y <= 0))
            y = self.source.y if self.source else None
            where = y.where(self.rows[at] - y.first_row, self.blueprint.y_name) if y else self.blueprint.y_name
            raise UserError(
                f"{where}: {self.y[at]:g} has no logarithm. Correct the cell, or remove transform=log.",
                f"{where}: {self.y[at]:g} の対数はとれません。値を直すか、transform=log を外してください。",
            )
        return np.log(self.y)
