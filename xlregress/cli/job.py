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
from xlregress.cli.suggesting import Suggested, goal_of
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
from xlregress.models.suggestions import SuggestOptions
from xlregress.reports.analysis import Analysis, Request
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
        goal, has_rows = goal_of(self.suggest, self.limits), bool(self.predict) and not self.kind.takes_order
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
        suggested = None if goal is None else Suggested.by(analysis, goal, self.limits, more[-1])
        lines = [_as_json(analysis, predicted, suggested)] if self.as_json else [summary_text(analysis.summary)]
        if not self.as_json:
            lines += [table_text(predicted)] if predicted else []
            lines += [suggested.text()] if suggested else []
        if self.out:
            from xlregress.files.xlsx_writer import write_workbook

            listing = analysis.predictions_sheets(read, predicted) if predicted else []
            listing += [suggested.sheet()] if suggested else []
            write_workbook(analysis.sheets() + listing, self.out, replace=self.force)
            if not self.as_json:
                lines.append(say(f"The report is in {self.out}.", f"レポートを {self.out} に保存しました。"))
        return "\n\n".join(lines)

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


def _as_json(analysis: Analysis, predicted: Table, suggested: Suggested | None) -> str:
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
        found["suggestions"] = suggested.json()
    return json.dumps(_plain(found))


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, ExcelError):
        return None
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
