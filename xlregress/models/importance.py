"""Which columns a model needs."""

from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import root_mean_square
from xlregress.models.validation import Validation

# Importance predicts this many rows for each column: a sample of a long table, or a short one several times over.
# Each column costs a pass over all of them, so a very wide table gets fewer.
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 4000, 100, 100_000_000
_MOST_REPEATS = 20


class Importance(NamedTuple):
    name: str
    rmse_increase: float  # In the units of y.


def importance(validation: Validation, options: FoldOptions) -> list[Importance]:
    """For each predictor, in order: how much the out-of-fold RMSE grows when its values are shuffled."""
    data, random = validation.data, np.random.RandomState(options.seed)
    tested, width = np.flatnonzero(validation.tested), data.x.shape[1]
    count = len(tested)
    wanted = min(max(_MOST_CELLS // width**2, _FEWEST_ROWS), _MOST_ROWS)
    repeats = min(max(wanted // count, 1), _MOST_REPEATS)
    rows = np.tile(random.permutation(tested)[:wanted], repeats)
    donors = np.concatenate([random.permutation(tested)[:wanted] for _ in range(repeats)])
    unshuffled = root_mean_square(data.y[rows] - validation.predicted[rows])

    def measure(column: int) -> Importance:
        x, errors = data.x[rows], data.y[rows]
        x[:, column] = data.x[donors, column]
        for (_, held_out), model in zip(validation.folds, validation.models, strict=True):
            errors[held_out[rows]] -= model.predict(x[held_out[rows]])
        return Importance(data.blueprint.predictors[column].name, root_mean_square(errors) - unshuffled)

    return progress.each(range(width), measure)
