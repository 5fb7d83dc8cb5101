"""One run of a command that fits a table."""

import json
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import click
import numpy as np

from xlregress import progress
from xlregress.cli.outputs import check_report_path
from xlregress.cli.printing import progress_bar, summary_text, table_text
from xlregress.errors import UserError
from xlregress.files.contents import contents_as_fitted, contents_to_fit
from xlregress.files.tables import read_table
from xlregress.host import calling_from, say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid, read_grid
from xlregress.inputs.options import read_each, stated_language
from xlregress.inputs.ordering import direction_named
from xlregress.inputs.values import read_whole
from xlregress.kinds.record import Kind
from xlregress.models.forecasts import MAX_STEPS
from xlregress.models.model_table import read_model
from xlregress.models.options import PredictOptions
from xlregress.models.suggestions import Goal, SuggestOptions, read_goal, suggest
from xlregress.reports.analysis import Analysis, Request
from xlregress.reports.listing import listing_sheet, result_columns
from xlregress.reports.regression import Regression
from xlregress.table import ExcelError, Table


@dataclass(frozen=True)
class Job:
    kind: Kind
    file: Path
    y: str
    options: str
    sheet: str | None
    address: str | None
    encoding: str | None
    out: Path | None
    as_json: bool
    force: bool
    predict: Path | None = None
    suggest: str | None = None
    limits: str = ""
    order: str | None = None
    steps: int | None = None
    by: str | None = None

    def run(self) -> None:
        with calling_from(stated_language(self.options)), np.errstate(all="ignore"):
            with progress_bar():
                text = self._work()
            click.echo(text)

    def _work(self) -> str:
        goal, has_rows = self._goal(), bool(self.predict) and not self.kind.takes_order
        classes = [self.kind.options, *[PredictOptions] * has_rows, *[SuggestOptions] * (goal is not None)]
        options, *more = read_each(self.options, classes)
        options = replace(options, by=self.by) if self.by else options
        steps = None if self.steps is None else read_whole(self.steps, "--steps", 1, MAX_STEPS)
        if self.out:
            check_report_path(self.out, self.force, [self.file, self.predict or self.file])
        codes = partial(contents_to_fit, y=self.y, options=options)
        table = read_table(
            self.file,
            self.y,
            self.sheet,
            self.address,
            self.encoding,
            needs_several=self._needs_several,
            contents=codes,
        )
        ahead = None
        if self.predict and not has_rows:
            ahead = read_table(self.predict, self.y, encoding=self.encoding, needs_several=False, contents=codes)
        analysis = self.kind.analyse(Request(table, self.y, options, self.order, steps, ahead))
        with progress.stage(0, 0, say("Predicting", "予測中")):
            read = cache(self._rows_to_predict)
            predicted = analysis.predicted(read, more[0]) if has_rows else []
        suggested: Table = []
        if goal is not None and isinstance(analysis, Regression):
            with progress.stage(0, 0, say("Searching", "探索中")):
                suggested = suggest(analysis.model, analysis.data.x, goal, [self.limits], more[-1])
        lines = [_as_json(analysis, predicted, suggested)] if self.as_json else [summary_text(analysis.summary)]
        if not self.as_json:
            lines += [table_text(predicted)] if predicted else []
            lines += [f"{self._wish}\n{table_text(suggested)}"] if suggested else []
        if self.out:
            from xlregress.files.xlsx_writer import write_workbook

            listing = analysis.predictions_sheets(read, predicted) if predicted else []
            if suggested and isinstance(analysis, Regression):
                name = say("Suggestions", "提案")
                listing.append(
                    listing_sheet(name, result_columns(suggested, inputs=len(analysis.data.x.T)), name, [self._wish])
                )
            write_workbook(analysis.sheets() + listing, self.out, replace=self.force)
            if not self.as_json:
                lines.append(say(f"The report is in {self.out}.", f"レポートを {self.out} に保存しました。"))
        return "\n\n".join(lines)

    def _goal(self) -> Goal | None:
        if self.suggest is None and self.limits:
            raise UserError(
                "--limits needs a goal. Add --suggest with max, min or a number.",
                "--limits には目標が必要です。--suggest に max、min、または数値を指定してください。",
            )
        return None if self.suggest is None else read_goal(self.suggest, "--suggest")

    @property
    def _wish(self) -> str:
        within = say(f", within {self.limits}", f"、条件: {self.limits}") * bool(self.limits)
        return say(f"Suggestions for the goal {self.suggest}{within}", f"提案（目標: {self.suggest}{within}）")

    @property
    def _needs_several(self) -> bool:
        """A regression has an x. A series may stand alone, unless the command speaks of another column."""
        names_another = bool(self.by or self.predict or (self.order and not direction_named(self.order)))
        return not self.kind.takes_order or self.y == "2" or names_another

    def _rows_to_predict(self, data: Dataset) -> Grid:
        assert self.predict
        first, *others = data.blueprint.predictors
        as_fitted = partial(contents_as_fitted, data=data)
        return read_table(
            self.predict,
            first.name,
            encoding=self.encoding,
            needs_several=bool(others),
            contents=as_fitted,
        )


def _as_json(analysis: Analysis, predicted: Table, suggested: Table) -> str:
    found: dict[str, object] = {}
    if analysis.model_table:  # Many series have none.
        saved = read_model(read_grid(analysis.model_table, "model"))
        found = {key: value for key, value in saved.items.items() if not isinstance(value, Grid)}
        found["notes"] = [note for [note] in saved.block("notes").cells()]
    found |= analysis.json_fields()
    if predicted:
        # The reason beside a row that has no prediction is not a figure.
        width = sum(map(bool, predicted[0]))
        found["predictions"] = [row[1] if width == 2 else row[1:width] for row in predicted[1:]]
    if suggested:
        width = sum(map(bool, suggested[0])) - 3
        found["suggestions"] = [
            {"inputs": dict(zip(suggested[0][:width], row, strict=False))}
            | dict(zip(("prediction", "lower", "upper", "note"), row[width:], strict=False))
            for row in suggested[1:]
        ]
    return json.dumps(_plain(found))


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, ExcelError):
        return None
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
