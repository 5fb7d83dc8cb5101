"""One run of `xlregress svr`, `ols` or `ar`."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import numpy as np

from xlregress import progress
from xlregress.cli.outputs import check_report_path
from xlregress.cli.printing import progress_bar, summary_text, table_text
from xlregress.files.contents import contents_as_fitted, contents_to_fit
from xlregress.files.tables import read_table
from xlregress.host import calling_from, say
from xlregress.inputs.grid import Grid
from xlregress.inputs.layout import Layout
from xlregress.inputs.options import PREDICT_KEYS, Options, read_options, stated_language
from xlregress.inputs.ordering import direction_named
from xlregress.inputs.values import read_whole
from xlregress.models.ar import MAX_STEPS
from xlregress.models.predictions import predictions
from xlregress.reports import build_report, summarise
from xlregress.reports.analysis import OPTION_KEYS, Analysis, Kind, Regression, analyse
from xlregress.reports.listing import listing_sheet
from xlregress.reports.summary import reopened
from xlregress.table import Cell, ExcelError, Table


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
    order: str | None = None
    steps: int = 1

    def run(self) -> None:
        with calling_from(stated_language(self.options)), np.errstate(all="ignore"):
            with progress_bar():
                text = self._work()
            click.echo(text)

    def _work(self) -> str:
        options = read_options(self.options, OPTION_KEYS[self.kind] + PREDICT_KEYS * bool(self.predict))
        steps = read_whole(self.steps, "--steps", 1, MAX_STEPS)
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
        analysis = analyse(self.kind, table, self.y, options, self.order, steps)
        with progress.stage(0, 0, say("Predicting", "予測中")):
            predicted = self._predicted(analysis, options)
        lines = [_as_json(analysis, predicted)] if self.as_json else [summary_text(summarise(analysis))]
        if predicted and not self.as_json:
            lines.append(table_text(predicted))
        if self.out:
            from xlregress.files.xlsx_writer import write_workbook

            listing = [listing_sheet(say("Predictions", "予測結果"), predicted)] if predicted else []
            write_workbook(build_report(analysis) + listing, self.out)
            if not self.as_json:
                lines.append(say(f"The report is in {self.out}.", f"レポートを {self.out} に保存しました。"))
        return "\n\n".join(lines)

    @property
    def _needs_several(self) -> bool:
        """A regression has an x. A series may stand alone, unless the command speaks of another column."""
        return self.kind != "ar" or self.y == "2" or bool(self.order and not direction_named(self.order))

    def _predicted(self, analysis: Analysis, options: Options) -> Table | None:
        """A header, then each row of the file to predict, by its number there."""
        if not (self.predict and isinstance(analysis, Regression)):
            return None
        blueprint = analysis.model.blueprint
        first, *others = blueprint.predictors
        as_fitted = partial(contents_as_fitted, data=analysis.data)
        new_x = read_table(
            self.predict,
            first.name,
            encoding=self.encoding,
            has_y=False,
            needs_several=bool(others),
            contents=as_fitted,
        )
        new = blueprint.read(new_x)
        layout = new.layout
        header, *rows = predictions(analysis.model, new._replace(layout=Layout(len(new.x) + 1, 0, False)), options)
        numbers = range(new_x.first_row + layout.body.start, new_x.first_row + layout.height)
        return [
            [say("Row", "行"), *header],
            *([float(number), *row] for number, row in zip(numbers, rows, strict=True)),
        ]


def _as_json(analysis: Analysis, predicted: Table | None) -> str:
    saved = reopened(analysis.model_table)
    found: dict[str, object] = {key: _plain(value) for key, value in saved.items.items() if not isinstance(value, Grid)}
    found["notes"] = [note for [note] in saved.block("notes").cells()]
    if not isinstance(analysis, Regression):
        found["forecast"] = [list(map(_plain, row)) for row in analysis.forecast.table()[1:]]
    elif predicted:
        found["predictions"] = [
            _plain(row[1]) if len(row) == 2 else list(map(_plain, row[1:])) for row in predicted[1:]
        ]
    return json.dumps(found)


def _plain(cell: Cell) -> object:
    if isinstance(cell, ExcelError):
        return None
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
