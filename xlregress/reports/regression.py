"""The tests of a model that predicts rows, and what each kind of such a model tells its report."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.models.importance import Importance, importance
from xlregress.models.options import RowOptions
from xlregress.models.predictions import Learner, RowModel, Scores
from xlregress.models.validation import Validation, cross_validate
from xlregress.reports.analysis import FITTED, RANKED, TESTED, Analysis
from xlregress.reports.equations import Equation
from xlregress.reports.page import Page
from xlregress.reports.plots import Plot
from xlregress.reports.summary import Exhibit
from xlregress.table import Floats, Table

Columns = dict[str, tuple[Floats, str]]  # Values and their number format, by header.


class Account(NamedTuple):
    """A kind's part of the summary."""

    method: str
    label: str  # The model's name beside its rivals.
    figures: Table
    notes: list[str]
    doubts: list[str]
    statistics: Sequence[Exhibit] = ()
    testing: str = ""  # What else a fold learned without its rows.


@dataclass(frozen=True, eq=False)
class Regression(Analysis):
    source: str
    data: Dataset
    model: RowModel
    options: RowOptions  # As given, before any tuning.
    level: float
    learn: Learner  # All that led to the model, so that no score has seen its own rows.
    baseline: Learner | None  # Plain least squares, unless the model is that.

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def row_columns(self) -> tuple[Columns, str]:
        """More columns for the sheet of rows, and a sentence on them."""

    @abstractmethod
    def equation(self, constants: Page) -> Equation:
        """Writes the constants on the page."""

    def plots(self) -> list[Plot]:
        """Beside those of the errors."""
        return []

    def narrowed(self) -> Self:
        """For predicting: on only the columns that the model uses."""
        model, predictors = self.model.narrowed(), self.data.blueprint.predictors
        if model is self.model:
            return self
        x = self.data.x[:, list(map(predictors.index, model.blueprint.predictors))]
        return replace(self, model=model, data=replace(self.data, blueprint=model.blueprint, x=x))

    @cached_property
    def fitted(self) -> Floats:
        return self.model.predict(self.data.x)

    @cached_property
    def validation(self) -> Validation | UserError:
        """Or why there is none."""
        with progress.stage(FITTED, TESTED, say("Cross-validating", "交差検証中")):
            try:
                return self.cross_validated()
            except UserError as error:
                return error

    def cross_validated(self) -> Validation:
        return cross_validate(self.learn, self.data, self.options)

    @cached_property
    def baseline_scores(self) -> Scores | None:
        if self.baseline is None or isinstance(self.validation, UserError):
            return None
        return self.validation.scores_of(self.baseline)

    @cached_property
    def importance(self) -> list[Importance]:
        """The most important column first."""
        if isinstance(self.validation, UserError):
            return []
        with progress.stage(TESTED, RANKED, say("Ranking the columns", "重要度を計算中")):
            found = importance(self.validation, self.options)
        return sorted(found, key=lambda each: (-each.rmse_increase, not each.leads))
