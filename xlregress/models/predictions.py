"""What every model can do, and what those that predict rows have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.blueprint import Blueprint, NewRows
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.options import Options
from xlregress.models.coefficients import limit_labels
from xlregress.models.options import FoldOptions, PredictOptions, RowOptions
from xlregress.models.response import RESPONSES, Response
from xlregress.table import Floats, Mask, Table, number_rows


class Model(Protocol):
    def answer(self, new_x: Grid, headers: str, options: PredictOptions) -> Table:
        """What MODEL_PREDICT gives."""


Learner = Callable[[Dataset], "RowModel"]


class Refitting(NamedTuple):
    """How validation fits a model again in each fold, and what its score is then worth."""

    learn: Learner
    label: str
    caution: str = ""


class RowModel(ABC):
    """`x` has a column for each predictor of the blueprint, and gaps only where the predictor allows them."""

    blueprint: Blueprint
    options: RowOptions

    @property
    def response(self) -> Response:
        return RESPONSES[self.options.transform]

    @abstractmethod
    def centre(self, x: Floats) -> Floats:
        """The prediction on the scale of the response."""

    @abstractmethod
    def margin(self, x: Floats, interval: str, level: float) -> Floats:
        """From the centre to each limit, on that scale."""

    @abstractmethod
    def uncertainty(self, x: Floats) -> Floats:
        """The standard deviation of the centre's own error, without the noise of a measurement."""

    @abstractmethod
    def in_domain(self, x: Floats) -> Mask: ...

    @abstractmethod
    def refit(self, data: Dataset) -> "RowModel":
        """The same kind of model with the same settings, learned from these rows alone."""

    def predict(self, x: Floats) -> Floats:
        return self.response.undo(self.centre(x))

    def limits(self, x: Floats, interval: str, level: float) -> tuple[Floats, Floats]:
        margin, centre = self.margin(x, interval, level), self.centre(x)
        return self.response.undo(centre - margin), self.response.undo(centre + margin)

    def answer(self, new_x: Grid, headers: str, options: PredictOptions) -> Table:
        model = self.narrowed()
        return predictions(model, model.blueprint.read(new_x, headers), options)

    def narrowed(self) -> "RowModel":
        """The model on only the columns that it uses, so that a row to predict needs no others."""
        return self

    def centres_without(self, x: Floats, sets: Sequence[Sequence[int]]) -> Floats | None:
        """A row for each set of predictors: the centres of a fit without it, if a refitted model can tell them at once."""
        return None

    def undefined(self, x: Floats) -> dict[int, tuple[int, str]]:
        """The rows that predict NaN, as with the logarithm of 0: for each, the predictor at fault and why."""
        return {}

    def residual_columns(self, data: Dataset) -> dict[str, Floats]:
        """What else MODEL_RESIDUALS says of each row, by header."""
        return {}

    def refitting(self, folds: FoldOptions, search: Options) -> Refitting:
        """`search` says how a kind that has settings should choose them again."""
        if search.given - {"retune", "language"}:
            raise UserError(
                "options: settings and search= apply only to an SVR with retune=yes. Add that, or remove them.",
                "options: 設定値と search= は、SVR で retune=yes のときだけ使えます。retune=yes を加えるか、削除してください。",
            )
        return Refitting(self.refit, say("This model", "このモデル"))


class Scores(NamedTuple):
    r2: float  # NaN where y is constant.
    rmse: float
    mae: float

    @staticmethod
    def of(actual: Floats, predicted: Floats) -> "Scores":
        errors = actual - predicted
        rmse = root_mean_square(errors)
        spread = root_mean_square(actual - actual.mean()) if actual.min() < actual.max() else np.nan
        return Scores(1 - np.square(rmse / spread), rmse, float(np.abs(errors).mean()))

    @staticmethod
    def labels() -> list[str]:
        return ["R²", "RMSE", "MAE"]


def root_mean_square(values: Floats) -> float:
    """Safe from underflow and overflow, whatever the units."""
    largest = np.abs(values).max()
    return float(largest * np.sqrt(np.square(values / largest).mean())) if largest else 0.0


def predictions(model: RowModel, new: NewRows, options: PredictOptions) -> Table:
    """Prediction, lower, upper and in domain, as the options ask, with #N/A for a row that cannot be predicted."""
    undefined = {row: why for row, (_, why) in model.undefined(new.x).items()}
    if undefined:
        new = new._replace(usable=new.usable & ~np.isin(np.arange(len(new.x)), list(undefined)))
    x = new.x[new.usable]
    y_name = model.blueprint.y_name
    columns = {say(f"Predicted {y_name}", f"予測値: {y_name}"): model.predict(x)}
    if options.interval != "none":
        columns |= zip(limit_labels(options.level), model.limits(x, options.interval, options.level), strict=True)
    if options.domain:
        columns[say("In domain", "適用範囲内")] = model.in_domain(x).astype(float)
    values = np.full((len(new.x), len(columns)), np.nan)
    values[new.usable] = np.column_stack(list(columns.values()))
    rows = number_rows(values)
    if options.domain:
        for row in np.flatnonzero(new.usable).tolist():
            rows[row][-1] = rows[row][-1] == 1
    return new._replace(reasons=new.reasons | undefined).line_up(list(columns), rows)
