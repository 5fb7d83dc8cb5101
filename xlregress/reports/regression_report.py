"""The report of a model that predicts rows, put together from its sheets."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.layout import Layout
from xlregress.models.options import PredictOptions
from xlregress.models.predictions import predictions
from xlregress.reports.analysis import free_names, writing
from xlregress.reports.directions import Curve, direction, leading_curves
from xlregress.reports.effects_sheet import effects_sheet
from xlregress.reports.error_plots import error_plots
from xlregress.reports.first_sheet import regression_sheet
from xlregress.reports.listing import inputs, inputs_left_out, listing_sheet, result_columns, row_names
from xlregress.reports.model_sheet import model_sheet, usage_note
from xlregress.reports.plots import plots_sheet
from xlregress.reports.predict_sheet import predict_sheets
from xlregress.reports.regression import Regression
from xlregress.reports.regression_summary import summarise
from xlregress.reports.regression_warnings import USEFUL_R2
from xlregress.reports.rows_sheet import rows_sheet
from xlregress.reports.sheet import Sheet
from xlregress.reports.summary import Summary
from xlregress.table import Table, number_cell


class RegressionReport(Regression):
    @cached_property
    def summary(self) -> Summary:
        _ = self.importance
        with writing():
            is_useful = not isinstance(self.validation, UserError) and self.validation.scores.r2 > USEFUL_R2
            return replace(
                summarise(self),
                directions=[direction(self, each) for each in self.curves if is_useful and each.matters],
            )

    @cached_property
    def curves(self) -> list[Curve]:
        with progress.stage(0, 0.3):
            return leading_curves(self)

    def sheets(self, taken_names: Collection[str] = ()) -> list[Sheet]:
        names = [
            say("Summary", "概要"),
            say("Predict", "予測"),
            say("Effects", "効果"),
            say("Rows", "行ごと"),
            say("Model", "モデル"),
            say("Constants", "定数"),
            say("Points", "グラフ用"),
        ]
        first, predict, effects, rows, model, constants, points = free_names(names, taken_names)
        summary = self.summary
        with writing():
            plotted, charts, notes = plots_sheet(points, [*error_plots(self), *self.plots()])
            predicting, fixed = predict_sheets(predict, constants, self.narrowed())
            notes.append(usage_note(model, self.model_table, "new_x"))
            opening = regression_sheet(first, summary, charts, notes)
            charted = effects_sheet(effects, self, self.curves, summary.directions)
            others = [rows_sheet(rows, self), model_sheet(model, self.model_table), fixed, plotted]
            return [opening, predicting, *[charted] * bool(charted.charts), *others]

    def json_fields(self) -> dict[str, Any]:
        if isinstance(self.validation, UserError):
            return dict.fromkeys(("test_r2", "test_rmse", "validation"))
        r2, rmse, _ = map(number_cell, self.validation.scores)
        return {"test_r2": r2, "test_rmse": rmse, "validation": self.validation.scheme.name}

    def predicted(self, read: Callable[[Dataset], Grid], options: PredictOptions) -> Table:
        """A header, then each row of the file, by its number there."""
        narrow = self.narrowed()
        new_x = read(narrow.data)
        new = narrow.model.blueprint.read(new_x)
        header, *rows = predictions(narrow.model, new._replace(layout=Layout(len(new.x) + 1, 0, False)), options)
        numbers = range(new_x.first_row + new.layout.body.start, new_x.first_row + new.layout.height)
        return [
            [say("Row", "行"), *header],
            *([float(number), *row] for number, row in zip(numbers, rows, strict=True)),
        ]

    def predictions_sheets(self, read: Callable[[Dataset], Grid], predicted: Table) -> list[Sheet]:
        data = self.narrowed().data
        new_x, blueprint = read(data), data.blueprint
        layout = blueprint.read(new_x).layout
        grid = new_x if layout.across == new_x.across else new_x.turned()
        rows, places = np.arange(layout.body.start, layout.height), blueprint.locate(grid, layout.header)
        grid = grid.extended(0, max(places) + 1)
        number, *results = result_columns(predicted)
        typed = inputs(data, grid, rows, places)
        columns = [number, *row_names(grid, layout.header, rows, places), *results, *typed]
        return [listing_sheet(say("Predictions", "予測結果"), columns, notes=[inputs_left_out(data, typed).strip()])]
