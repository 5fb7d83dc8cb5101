"""Which columns a model needs: how much its test error grows when it has to do without them.

No model is learned again. Least squares can tell exactly what it would predict without a column. Any other model
predicts with the column unknown, by averaging over values that the other columns make likely.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core.overlap import correlated_sets, standardised, surprises
from xlregress.core.threads import single_blas_thread
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import RowModel, root_mean_square
from xlregress.models.terms import Gap, Terms, column_terms, learn_fills
from xlregress.models.validation import Validation
from xlregress.table import Floats, Indices

_KNOWN_ROWS = 5_000  # From which to learn what the columns tell of one another.
_EXACT_CELLS = 2_000_000
# Each set costs this many predictions. Each is a pass over all the columns, so a very wide table gets fewer.
_MOST_PREDICTIONS, _FEWEST_PREDICTIONS, _MOST_CELLS = 4_000, 400, 100_000_000
_FEWEST_DRAWS, _MOST_DRAWS = 4, 8
_NEIGHBOURS = 32
_BATCH_CELLS = 1_000_000
_WILD = 5  # In RMSEs.


class Importance(NamedTuple):
    name: str
    rmse_increase: float  # In the units of y, without all of its set.
    together: tuple[int, ...] = ()  # The places of the other predictors in its set.
    leads: bool = True  # One column stands for each set: that which follows y most closely.


def importance(validation: Validation, options: FoldOptions) -> list[Importance]:
    """For each predictor, in order. Columns that move together would hide one another, so they go as one set."""
    with single_blas_thread():
        trial = _Trial(validation, np.random.RandomState(options.seed))
        exact = trial.exactly()
    rows, predicted = exact or trial.by_draws()
    y, predictors = validation.data.y[rows], validation.data.blueprint.predictors
    found = {}
    for columns, without in zip(trial.sets, predicted, strict=True):
        rise = _rise(y - validation.predicted[rows], y - without)
        for column in columns:
            others = tuple(other for other in sorted(columns) if other != column)
            found[column] = Importance(predictors[column].name, rise, others, column == columns[0])
    return [found[column] for column in sorted(found)]


def _rise(before: Floats, after: Floats) -> float:
    """Both are cut off at the same size, as a few wild rows would else decide the whole ranking."""
    cap = _WILD * max(root_mean_square(before), root_mean_square(after))
    low, high = (root_mean_square(np.clip(errors, -cap, cap)) for errors in (before, after))
    return 0.0 if abs(high - low) <= 1e-9 * low else high - low


class _Trial:
    def __init__(self, validation: Validation, random: np.random.RandomState) -> None:
        self._validation, self._random, data = validation, random, validation.data
        predictors = data.blueprint.predictors
        self._terms = Terms(predictors, terms := column_terms(predictors), learn_fills(data))
        self._owners = np.array([term.column for term in terms])
        self._is_gap = np.array([isinstance(term, Gap) for term in terms])
        self._order = random.permutation(len(data.y))
        self._tested = self._order[validation.tested[self._order]]

        known = self._order[:_KNOWN_ROWS]
        numbers = [column for column, predictor in enumerate(predictors) if not predictor.levels]
        x = self._terms.filled(data.x[known])[:, numbers]
        closeness = np.abs(standardised(data.y[known, None])[:, 0] @ standardised(x))
        sets, self._has_bands = correlated_sets(x) if numbers else ([], False)
        # Each has its leading column first. A category is a set by itself.
        self.sets = [[numbers[at] for at in sorted(places, key=lambda at: -closeness[at])] for places in sets]
        self.sets += [[column] for column, predictor in enumerate(predictors) if predictor.levels]

    def exactly(self) -> tuple[Indices, Floats] | None:
        """Some tested rows, and their predictions without each set. None if the model cannot tell them."""
        validation, rows = self._validation, self._tested[: _EXACT_CELLS // len(self._terms.terms)]
        predicted = np.empty((len(self.sets), len(rows)))
        for fold, model in zip(validation.folds, validation.models, strict=True):
            progress.report(0.0)
            if (centres := model.centres_without(validation.data.x[rows[fold.test[rows]]], self.sets)) is None:
                return None
            predicted[:, fold.test[rows]] = model.response.undo(centres)
        return rows, predicted

    def by_draws(self) -> tuple[Indices, Floats]:
        validation, rows = self._validation, self._rows
        draws, predicted = list(map(self._draws, self.sets)), np.empty((len(self.sets), len(rows)))

        def predict(fold: int) -> None:
            model, tested = validation.models[fold], validation.folds[fold].test[rows]
            if tested.any():
                centres = self._averaged(model, validation.data.x[rows[tested]], [each[:, tested] for each in draws])
                predicted[:, tested] = model.response.undo(centres)

        progress.each(range(len(validation.folds)), predict)
        return rows, predicted

    def _averaged(self, model: RowModel, x: Floats, draws: list[Floats]) -> Floats:
        """By set and row. Several sets share a call, and a draw that changes nothing needs none."""
        centres = np.tile(model.centre(x), (len(draws), len(draws[0]), 1))
        step = max(_BATCH_CELLS // (centres[0].size * len(self._owners)), 1)
        for start in range(0, len(draws), step):
            progress.report(start / len(draws))
            batch, changes = [], []
            for columns, values in zip(self.sets[start : start + step], draws[start:], strict=False):
                changes.append(changed := ~np.isclose(values, x[:, columns], 0, 0, equal_nan=True).all(axis=2))
                batch.append(x[np.nonzero(changed)[1]])
                batch[-1][:, columns] = values[changed]
            if np.any(changes):
                centres[start : start + step][np.array(changes)] = model.centre(np.concatenate(batch))
        return centres.mean(axis=1)

    def _draws(self, columns: list[int]) -> Floats:
        """Likely values for each row, spread evenly from low to high: by draw, row and column."""
        count = int(np.clip(self._predictions // len(self._rows), _FEWEST_DRAWS, _MOST_DRAWS))
        shares = (np.arange(count)[:, None] + self._random.uniform(0.25, 0.75, len(self._rows))) / count
        terms = self._terms_of(columns)
        values, left = (each[:, terms] for each in self._values_and_surprises)
        expected, is_gap = values - left, self._is_gap[terms]
        if self._terms.predictors[columns[0]].levels:
            chances = np.maximum(expected, 1e-12).cumsum(axis=1)
            drawn = (chances / chances[:, -1:] < shares[..., None]).sum(axis=2)
            return np.where(is_gap[drawn], np.nan, drawn)[..., None]
        # Rows of a like expected value lend their surprises, as these are often skewed or grow with it.
        order, size = np.argsort(expected[:, 0]), min(_NEIGHBOURS, len(values))
        firsts = np.clip(np.argsort(order) - size // 2, 0, len(order) - size)
        near = order[firsts[:, None] + np.arange(size)]
        near = np.take_along_axis(near, np.argsort(left[near, 0], axis=1), axis=1)
        donors = near[np.arange(len(near)), (shares * size).astype(np.intp)]
        draws = np.clip(expected + left[donors], values.min(axis=0), values.max(axis=0))
        # A gap is as likely as the other columns make it. Its mark follows its column.
        for mark in np.flatnonzero(is_gap).tolist():
            draws[self._random.permutation(shares) < expected[:, mark], mark - 1] = np.nan
        return draws[..., ~is_gap]

    @cached_property
    def _predictions(self) -> int:
        cells = len(self.sets) * len(self._terms.terms)
        return min(max(_MOST_CELLS // cells, _FEWEST_PREDICTIONS), _MOST_PREDICTIONS)

    @cached_property
    def _rows(self) -> Indices:
        return self._tested[: self._predictions // _FEWEST_DRAWS]

    @cached_property
    def _values_and_surprises(self) -> tuple[Floats, Floats]:
        x, sets = self._validation.data.x, list(map(self._terms_of, self.sets))
        values = self._terms.values(x[self._rows])
        left = np.empty_like(values)
        with single_blas_thread():
            for train, test in self._validation.folds:
                progress.report(0.0)
                known = self._terms.values(x[self._order[train[self._order]][:_KNOWN_ROWS]])
                left[test[self._rows]] = surprises(known, values[test[self._rows]], sets, self._has_bands)
        return values, left

    def _terms_of(self, columns: list[int]) -> Indices:
        return np.concatenate([np.flatnonzero(self._owners == column) for column in columns])
