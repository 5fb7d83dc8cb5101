"""The commands that fit a table in a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from xlregress.cli.job import Job
from xlregress.cli.outputs import force_option
from xlregress.kinds.record import Kind
from xlregress.reports.analysis import REPORT_STEPS

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SHARED = (
    click.argument("file", type=_FILE),
    click.option("--y", required=True, metavar="NAME", help="The column to predict: its header or its number."),
    click.option("--options", default="", metavar="TEXT", help='As in a formula: "ignore=id; language=ja".'),
    click.option("--sheet", metavar="NAME", help="The sheet, in a workbook with several tables."),
    click.option("--range", "address", metavar="C5:H40", help="The cells of the table."),
    click.option("--encoding", metavar="NAME", help="For text in none of UTF-8, UTF-16, Shift-JIS and Windows-1252."),
    click.option(
        "--out", type=click.Path(dir_okay=False, path_type=Path), metavar="REPORT.xlsx", help="Write a report."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the model's figures as one JSON object."),
    force_option,
)
_FLAGS = {
    "predict": click.option("--predict", type=_FILE, help="A table of rows to predict, or of future drivers."),
    "suggest": click.option(
        "--suggest", metavar="GOAL", help="Suggest the best inputs for max, min, or a number to come close to."
    ),
    "limits": click.option("--limits", default="", metavar="TEXT", help='For --suggest: "cement<=250; age=28".'),
    "order": click.option(
        "--order", metavar="COLUMN|newest_first", help="The dates. Omitted, a date column is looked for."
    ),
    "steps": click.option("--steps", type=int, help=f"How many steps to forecast. Omitted, {REPORT_STEPS}."),
    "by": click.option("--by", metavar="COLUMN", help="In a long table, the column that names each row's series."),
}


def fitting_command(kind: Kind) -> click.Command:
    def run(**arguments: Any) -> None:
        Job(kind, **arguments).run()

    command: Callable[..., None] = run
    for declare in reversed([*_SHARED, *(_FLAGS[flag] for flag in kind.flags)]):
        command = declare(command)
    return click.command(kind.command, help=kind.help)(command)
