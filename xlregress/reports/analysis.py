"""A table, fitted and tested: what the ribbon and the command line report on.

Only the fit is done at once. The tests are worked out when they are first asked for. Progress runs from 0 to 1 over
both, so the fit and the report belong in one stage.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from itertools import count
from typing import Any, NamedTuple

from xlregress import progress
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.text import folded
from xlregress.models.options import PredictOptions
from xlregress.reports.sheet import Sheet
from xlregress.reports.summary import Summary
from xlregress.table import Table

# The share of the whole that is done after each step.
FITTED, TESTED, RANKED = 0.18, 0.8, 0.85
REPORT_STEPS = 12


class Request(NamedTuple):
    table: Grid
    y: str | int  # A name as the user typed it, or the index of a column.
    options: Any  # Of the class that the kind names.
    order: str | None = None
    steps: int | None = None
    ahead: Grid | None = None  # The future values of a series' drivers.


class Analysis(ABC):
    @property
    @abstractmethod
    def model_table(self) -> Table: ...

    @property
    @abstractmethod
    def summary(self) -> Summary: ...

    @abstractmethod
    def sheets(self, taken_names: Collection[str] = ()) -> list[Sheet]:
        """The report, under names that are not among `taken_names`."""

    def json_fields(self) -> dict[str, Any]:
        """What `--json` adds to the model table's figures: cells, or lists of them."""
        return {}

    def predicted(self, read: Callable[[Dataset], Grid], options: PredictOptions) -> Table:
        """For a kind that takes `--predict`. `read` gives that file, read as the data set's was."""
        return []

    def predictions_sheets(self, read: Callable[[Dataset], Grid], predicted: Table) -> list[Sheet]:
        """What `predicted` gave, for the report."""
        return []


def fitting() -> AbstractContextManager[None]:
    return progress.stage(0, FITTED, say("Fitting", "当てはめ中"))


def writing() -> AbstractContextManager[None]:
    return progress.stage(RANKED, 1, say("Writing the report", "レポートを作成中"))


def free_names(names: Sequence[str], taken: Collection[str]) -> list[str]:
    """All with the same number after them, so that a report's sheets can be told from an earlier one's."""
    unusable = set(map(folded, taken))
    numbered = ([name if number == 1 else f"{name} {number}" for name in names] for number in count(1))
    return next(each for each in numbered if unusable.isdisjoint(map(folded, each)))
