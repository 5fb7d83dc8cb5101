"""Which columns a model needs: how much its test error grows when it has to do without them.

No model is learned again. Each fold's model predicts with the column unknown, by averaging over values that the other
columns make likely. For plain least squares on numbers that is exactly the fit without the column.
"""

from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core.overlap import correlated_sets, standardised, surprises
from xlregress.core.threads import single_blas_thread
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import root_mean_square
from xlregress.models.terms import Level, Number, Term, Terms, learn_fills
from xlregress.models.validation import Validation
from xlregress.table import Floats, Indices

_FEWEST_ROWS, _MOST_CELLS = (
    100,
    50_000_000,
)  # Each set costs a pass over all the columns, so wide tables get fewer rows.
_FEWEST_DRAWS, _MOST_DRAWS = 4, 8
_KNOWN_ROWS = 5_000  # From which to learn what the columns tell of one another.


class Importance(NamedTuple):
    name: str
    rmse_increase: float  # In the units of y, without all of its set.
    together: tuple[int, ...] = ()  # The places of the other predictors in its set.
    leads: bool = True  # One column stands for each set: that which follows y most closely.


def importance(validation: Validation, options: FoldOptions) -> list[Importance]:
    """For each predictor, in order. Columns that move together would hide one another, so they go as one set."""
    with single_blas_thread():
        trial = _Trial(validation, np.random.RandomState(options.seed))
    found = {}
    for columns, rise in zip(trial.sets, progress.each(trial.sets, trial.rise_without), strict=True):
        for column in columns:
            others = tuple(other for other in columns if other != column)
            name = validation.data.blueprint.predictors[column].name
            found[column] = Importance(name, rise, others, column == columns[0])
    return [found[column] for column in sorted(found)]


class _Trial:
    def __init__(self, validation: Validation, random: np.random.RandomState) -> None:
        self._validation, self._random, data = validation, random, validation.data
        predictors = data.blueprint.predictors
        each: list[list[Term]] = [
            [Level(column, level) for level in range(len(predictor.levels))] or [Number(column)]
            for column, predictor in enumerate(predictors)
        ]
        self._starts = np.cumsum([0, *map(len, each)])
        terms = Terms(predictors, [term for own in each for term in own], learn_fills(data))
        order = random.permutation(len(data.y))
        self.sets = self._sets(terms, order[:_KNOWN_ROWS])

        budget = min(_MOST_CELLS // (len(self.sets) * len(terms.terms)), validation.models[0].quick_predictions)
        self._rows = order[validation.tested[order]][: max(budget // _FEWEST_DRAWS, _FEWEST_ROWS)]
        self._draws = int(np.clip(budget // len(self._rows), _FEWEST_DRAWS, _MOST_DRAWS))
        self._folds = [fold.test[self._rows] for fold in validation.folds]
        self._values = terms.values(data.x[self._rows])
        self._surprises = np.empty_like(self._values)
        for fold, tested in zip(validation.folds, self._folds, strict=True):
            progress.report(0.0)
            known = order[fold.train[order]][:_KNOWN_ROWS]
            weights = None if data.weights is None else data.weights[known]
            sets = list(map(self._terms_of, self.sets))
            self._surprises[tested] = surprises(terms.values(data.x[known]), weights, self._values[tested], sets)

    def rise_without(self, columns: list[int]) -> float:
        data, rows = self._validation.data, self._rows
        is_category = bool(data.blueprint.predictors[columns[0]].levels)
        draws = self._levels(columns) if is_category else self._numbers(columns)
        predicted = np.empty(len(rows))
        for tested, model in zip(self._folds, self._validation.models, strict=True):
            if tested.any():
                x = np.tile(data.x[rows[tested]], (self._draws, 1))
                x[:, columns] = draws[:, tested].reshape(len(x), -1)
                centres = model.centre(x)
                if (is_undefined := np.isnan(centres)).any():  # As where a logarithm met a draw below 0.
                    ends = np.nanmin(data.x[:, columns], axis=0), np.nanmax(data.x[:, columns], axis=0)
                    x[:, columns] = np.clip(x[:, columns], *ends)
                    centres[is_undefined] = model.centre(x[is_undefined])
                predicted[tested] = model.response.undo(centres.reshape(self._draws, -1).mean(axis=0))
        y = data.y[rows]
        return root_mean_square(y - predicted) - root_mean_square(y - self._validation.predicted[rows])

    def _numbers(self, columns: list[int]) -> Floats:
        """The expected values, plus the surprises of other rows, from low to high. Their mean is the expected value."""
        terms = self._terms_of(columns)
        left = self._surprises[:, terms]
        donors = np.argsort(left[:, 0])[(self._quantiles() * len(left)).astype(np.intp)]
        return self._values[:, terms] - left + left[donors] - left[donors].mean(axis=0)

    def _levels(self, columns: list[int]) -> Floats:
        """Each about as often as it is likely."""
        terms = self._terms_of(columns)
        shares = np.maximum(self._values[:, terms] - self._surprises[:, terms], 1e-12).cumsum(axis=1)
        return (shares / shares[:, -1:] < self._quantiles()[..., None]).sum(axis=2, dtype=float)

    def _quantiles(self) -> Floats:
        """For each draw and row. A row's draws lie evenly, and in pairs about the middle."""
        offsets = self._random.uniform(0.25, 0.75, len(self._rows))
        lower = (np.arange(self._draws)[:, None] + offsets) / self._draws
        return np.where(np.arange(self._draws)[:, None] < self._draws / 2, lower, 1 - lower[::-1])

    def _terms_of(self, columns: list[int]) -> Indices:
        return np.concatenate([np.arange(self._starts[column], self._starts[column + 1]) for column in columns])

    def _sets(self, terms: Terms, rows: Indices) -> list[list[int]]:
        """Each with its leading column first. A category is a set by itself."""
        data = self._validation.data
        numbers = [column for column, predictor in enumerate(terms.predictors) if not predictor.levels]
        x = terms.filled(data.x[rows])[:, numbers]
        closeness = np.abs(standardised(data.y[rows, None])[:, 0] @ standardised(x))
        sets = [sorted(places, key=lambda at: -closeness[at]) for places in correlated_sets(x)] if numbers else []
        categories = [[column] for column, predictor in enumerate(terms.predictors) if predictor.levels]
        return [[numbers[at] for at in places] for places in sets] + categories
