"""What a report's first sheet says, as data. The command line prints the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from xlregress.host import say
from xlregress.models.model_table import Block, Figure
from xlregress.reports.figures import P_VALUE, size_format
from xlregress.table import Table

_MOST_COEFFICIENTS = 30


@dataclass(frozen=True)
class Exhibit:
    """A small table. Its first row is the header, and its first column names the rows."""

    title: str
    rows: Table
    note: str = ""
    formats: Mapping[int, str] = field(default_factory=dict)  # Excel's number formats, for the columns that need one.


@dataclass(frozen=True)
class Summary:
    title: str
    description: str  # What was fitted, and on how many rows.
    headline: str  # How well it predicts.
    warnings: list[str]
    comparison: Exhibit | None  # None where the model could not be tested.
    matters: Exhibit | None  # The most important columns; for a series, the forecast.
    coefficients: Exhibit | None
    figures: Exhibit | None
    notes: list[str]
    directions: Sequence[str] = ()  # Which way each leading column goes.
    statistics: Sequence[Exhibit] = ()  # Of the fit, for a kind whose users read them first.

    @property
    def exhibits(self) -> list[Exhibit]:
        every = (self.comparison, *self.statistics, self.matters, self.coefficients, self.figures)
        return [each for each in every if each]


def coefficients_exhibit(block: Block) -> Exhibit:
    header, *rows = block.rows
    note = say(
        f"These are the first {_MOST_COEFFICIENTS} of {len(rows):,}. The model table has them all.",
        f"{len(rows):,} 個のうち、先頭の {_MOST_COEFFICIENTS} 個です。すべての係数はモデルの表にあります。",
    )
    shown = [header, *rows[:_MOST_COEFFICIENTS]]
    # One format lines the decimals up. No coefficient needs more of them than its standard error has.
    finest = min((row[2] for row in shown if isinstance(row[2], float) and row[2]), default=0.0)
    amounts = size_format((row[column] for row in shown for column in (1, 2, 5, 6)), finest)
    formats = dict.fromkeys((1, 2, 5, 6), amounts) | {3: "0.00", 4: P_VALUE}
    return Exhibit(say("Coefficients", "係数"), shown, note * (len(rows) > _MOST_COEFFICIENTS), formats)


def chosen(figures: Iterable[Figure], *keys: str) -> Table:
    """Some of a model table's figures, as rows for `figures_exhibit`."""
    return [[figure.label, figure.cell] for figure in figures if figure.key in keys]


def figures_exhibit(rows: Table) -> Exhibit:
    return Exhibit(say("The model", "モデルの概要"), [[say("Figure", "項目"), say("Value", "値")], *rows])
