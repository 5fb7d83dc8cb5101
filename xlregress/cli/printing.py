"""Results and progress as text for a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unicodedata import east_asian_width

import click

from xlregress import progress
from xlregress.reports.summary import Summary
from xlregress.table import Cell, Table, padded, transposed

_QUIET_SECONDS = 0.5
_STEPS = 1000


def summary_text(summary: Summary) -> str:
    parts = [
        "\n".join([summary.title, summary.description, summary.headline, *(f"! {line}" for line in summary.warnings)])
    ]
    parts += ["\n".join(summary.directions)] * bool(summary.directions)
    for exhibit in summary.exhibits:
        parts.append("\n".join(filter(None, [exhibit.title, table_text(_by_decimals(exhibit.rows)), exhibit.note])))
    return "\n\n".join([*parts, "\n".join(summary.notes)])


def _by_decimals(rows: Table) -> Table:
    """With each column's numbers as text whose decimal points line up."""
    columns = []
    for column in zip(*padded(rows), strict=True):
        tails = {cell: len(_shown(cell).lstrip("-0123456789")) for cell in column if isinstance(cell, float)}
        longest = max(tails.values(), default=0)
        columns.append(
            [_shown(cell) + " " * (longest - tails[cell]) if isinstance(cell, float) else cell for cell in column]
        )
    return transposed(columns)


def table_text(rows: Table) -> str:
    """Names to the left and the rest to the right."""
    texts = [list(map(_shown, row)) for row in padded(rows)]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    lines = []
    for name, *values in texts:
        cells = (" " * (width - _width(value)) + value for value, width in zip(values, widths[1:], strict=True))
        lines.append("  ".join(["", name + " " * (widths[0] - _width(name)), *cells]).rstrip())
    return "\n".join(lines)


def _shown(cell: Cell) -> str:
    if not isinstance(cell, float):
        # A header must not be able to send the terminal a command.
        return "".join(character if character.isprintable() else " " for character in str(cell))
    return f"{cell:.0f}" if 1e6 <= abs(cell) < 1e15 else f"{cell:.6g}"


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Appears on a terminal's standard error once the work proves long."""
    started, bar = time.monotonic(), None

    def show(share: float, label: str) -> None:
        nonlocal bar
        if bar is None and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
            bar = stack.enter_context(click.progressbar(length=_STEPS, label=label, file=sys.stderr, show_eta=False))
        if bar is not None:
            bar.label = label or bar.label
            bar.update(int(share * _STEPS) - bar.pos)

    with ExitStack() as stack, progress.watch(show):
        yield
        if bar is not None:
            show(1.0, "")
