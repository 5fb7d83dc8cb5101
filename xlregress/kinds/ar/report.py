"""An autoregression's report, put together from its sheets."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.series import Series
from xlregress.kinds.ar import saved
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.kinds.ar.fitting import fit
from xlregress.kinds.ar.predict_sheet import series_predict_sheet
from xlregress.kinds.ar.sheets import backtest_sheet, forecast_sheet
from xlregress.kinds.ar.summary import summarise
from xlregress.reports.analysis import REPORT_STEPS, Analysis, Request, fitting, free_names, writing
from xlregress.reports.first_sheet import series_sheet
from xlregress.reports.model_sheet import model_sheet, usage_note
from xlregress.reports.sheet import Sheet
from xlregress.reports.summary import Summary
from xlregress.table import Table


def analyse(request: Request) -> "ArReport":
    with fitting():
        model = fit(Series.from_table(request.table, request.y, request.order, request.options), request.options)
        return ArReport(request.table.name, model, model.forecast(request.steps or REPORT_STEPS))


class ArReport(Autoregression, Analysis):
    @cached_property
    def model_table(self) -> Table:
        return saved.write(self.model)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self)

    def sheets(self, taken_names: Collection[str] = ()) -> list[Sheet]:
        names = [
            say("Summary", "概要"),
            say("Predict", "予測"),
            say("Forecast", "予測値"),
            say("Backtest", "検証"),
            say("Model", "モデル"),
        ]
        first, predict, forecast, backtest, model = free_names(names, taken_names)
        summary = self.summary
        with writing():
            values, chart, correlations = forecast_sheet(forecast, self)
            notes = [usage_note(model, self.model_table, str(len(self.forecast.values)))]
            sheets = [
                series_sheet(first, summary, chart, correlations, notes),
                series_predict_sheet(predict, self),
                values,
            ]
            if not isinstance(self.backtest, UserError):
                sheets.append(backtest_sheet(backtest, self.model, self.backtest, self.rivals))
            return [*sheets, model_sheet(model, self.model_table)]

    def json_fields(self) -> dict[str, Any]:
        return {"forecast": self.forecast.table()[1:]}
