"""Files that a command writes."""

import signal
import sys
from pathlib import Path

import click

from xlregress.errors import UserError
from xlregress.files.saving import FileExists

force_option = click.option("--force", is_flag=True, help="Replace files that exist.")


def check_replaceable(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise FileExists(path)


def end_on_signals() -> None:
    """By default these end the process at once, which would leave an unfinished file behind."""
    for name in {"SIGTERM", "SIGHUP", "SIGBREAK"} & set(dir(signal)):
        if signal.getsignal(number := getattr(signal, name)) == signal.SIG_DFL:  # nohup's choice stays.
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def check_report_path(path: Path, force: bool, inputs: list[Path]) -> None:
    """Asked before the fit, so that long work does not end in a refusal."""
    if path.exists() and any(map(path.samefile, inputs)):
        raise UserError(
            f"--out: {path} is the data itself, which the report would replace. Give another name.",
            f"--out: {path} はデータのファイルで、レポートで上書きされてしまいます。別の名前にしてください。",
        )
    if path.suffix.lower() != ".xlsx" or not path.parent.is_dir():
        raise UserError(
            f"--out: {path} must end in .xlsx, and be in a folder that exists.",
            f"--out: {path} は、存在するフォルダーの中の .xlsx ファイルにしてください。",
        )
    check_replaceable(path, force)
