"""How well a model predicts rows that it has not seen."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.inputs.dataset import Dataset
from xlregress.models.folds import held_out_rows
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Learner, RowModel, Scores, root_mean_square
from xlregress.table import Floats, Mask

# Importance predicts this many rows for each column: a sample of a long table, or a short one several times over.
# Each column costs a pass over all of them, so a very wide table gets fewer.
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 4000, 100, 100_000_000
_MOST_REPEATS = 20


@dataclass(frozen=True, eq=False)
class Validation:
    data: Dataset
    folds: list[Mask]  # The rows that each fold holds out.
    models: list[RowModel]  # Each fitted without its fold's rows.

    @cached_property
    def predicted(self) -> Floats:
        """For each row, by the model that did not see it."""
        predicted = np.empty(len(self.data.y))
        for held_out, model in zip(self.folds, self.models, strict=True):
            predicted[held_out] = model.predict(self.data.x[held_out])
        return predicted

    @cached_property
    def scores(self) -> Scores:
        return Scores.of(self.data.y, self.predicted)

    def scores_of(self, rival: Learner) -> Scores:
        """Of another model on the same folds. NaN where it cannot be fitted, as with more columns than rows."""
        try:
            return _fit_each(rival, self.data, self.folds).scores
        except UserError:
            return Scores(np.nan, np.nan, np.nan)

    @cached_property
    def mean_scores(self) -> Scores:
        """Of predicting the training rows' mean."""
        means = sum(held_out * self.data.y[~held_out].mean() for held_out in self.folds)
        return Scores.of(self.data.y, np.asarray(means))


def cross_validate(learn: Learner, data: Dataset, options: FoldOptions) -> Validation:
    """Learns a model without each fold."""
    return _fit_each(learn, data, held_out_rows(data, options))


def _fit_each(learn: Learner, data: Dataset, folds: list[Mask]) -> Validation:
    try:
        return Validation(data, folds, progress.each(folds, lambda held_out: learn(data.take(~held_out))))
    except UserError as error:
        raise type(error)(f"In a cross-validation fold: {error}", f"交差検証の分割で: {error}") from error


class Importance(NamedTuple):
    name: str
    rmse_increase: float  # In the units of y.


def importance(validation: Validation, options: FoldOptions) -> list[Importance]:
    """For each predictor, in order: how much the out-of-fold RMSE grows when its values are shuffled."""
    data, random = validation.data, np.random.RandomState(options.seed)
    count, width = data.x.shape
    wanted = min(max(_MOST_CELLS // width**2, _FEWEST_ROWS), _MOST_ROWS)
    repeats = min(max(wanted // count, 1), _MOST_REPEATS)
    rows = np.tile(random.permutation(count)[:wanted], repeats)
    donors = np.concatenate([random.permutation(count)[:wanted] for _ in range(repeats)])
    unshuffled = root_mean_square(data.y[rows] - validation.predicted[rows])

    def measure(column: int) -> Importance:
        x, errors = data.x[rows], data.y[rows]
        x[:, column] = data.x[donors, column]
        for held_out, model in zip(validation.folds, validation.models, strict=True):
            errors[held_out[rows]] -= model.predict(x[held_out[rows]])
        return Importance(data.blueprint.predictors[column].name, root_mean_square(errors) - unshuffled)

    return progress.each(range(width), measure)


def shuffled_scores(learn: Learner, data: Dataset, options: FoldOptions, shuffles: int) -> list[Scores]:
    """Cross-validated scores with y in random orders: what these settings achieve by chance."""
    random = np.random.RandomState(options.seed)

    def score(_: int) -> Scores:
        order = random.permutation(len(data.y))
        weights = None if data.weights is None else data.weights[order]
        return cross_validate(learn, replace(data, y=data.y[order], weights=weights), options).scores

    return progress.each(range(shuffles), score)
