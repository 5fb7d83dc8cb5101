"""How much each column matters, and how far a case is from the known rows in the columns that do."""

from collections.abc import Sequence

import numpy as np

from xlregress.core.svr import nearest_distance
from xlregress.inputs.blueprint import Predictor
from xlregress.models.predictions import RowModel
from xlregress.table import Floats, Mask

_LEAST_WEIGHT = 0.3  # A column that had no effect among the rows may have one away from them.
_SHARE, _LEAST_REACH = 0.75, 0.08
_MOST_MEASURED = 1000


def relevance(model: RowModel, x: Floats, random: np.random.RandomState) -> Floats:
    """Up to 1 for each column, by how far it moves the prediction among these rows."""
    rows, donors = x[random.randint(len(x), size=(2, 40))]
    swapped = np.where(np.eye(x.shape[1], dtype=bool)[:, None], donors, rows)
    moves = np.abs(model.centre(np.concatenate(swapped)).reshape(len(swapped), -1) - model.centre(rows))
    moves = np.nan_to_num(moves).mean(axis=1)
    return np.sqrt(moves / moves.max()) if moves.max() > 0 else np.ones(len(moves))


class Support:
    """A search finds every hole in a model's domain, so a suggestion must also have a known row close by."""

    def __init__(self, predictors: Sequence[Predictor], x: Floats, weights: Floats) -> None:
        """`x` holds distinct rows without gaps."""
        self.predictors, self.low, self.weights = predictors, x.min(axis=0), np.maximum(weights, _LEAST_WEIGHT)
        self.span = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
        self.known, self.rows = x, self._placed(x)
        self._tried = {row.tobytes() for row in x}
        some = self.rows[:: len(x) // _MOST_MEASURED + 1]
        # A row's nearest is itself, at 0.
        apart = 2 * nearest_distance(self.rows, some, 2) if len(x) > 1 else np.zeros(1)
        self.reach = max(float(np.quantile(apart, _SHARE)) * (1 + 1e-6), _LEAST_REACH)

    def remoteness(self, x: Floats) -> Floats:
        """0 for a case that is as near to a known row as most of them are to one another; 1 up to twice that; and so on."""
        return np.floor(nearest_distance(self.rows, self._placed(x), 1) / self.reach)

    def is_known(self, x: Floats) -> Mask:
        return np.array([row.tobytes() in self._tried for row in x])

    def nearest(self, x: Floats) -> Floats:
        return self.known[[np.square(self.rows - row).sum(axis=1).argmin() for row in self._placed(x)]]

    def _placed(self, x: Floats) -> Floats:
        """A column's range, or a change of level, is as long as its weight."""
        scaled = (x - self.low) / self.span
        parts = [
            (x[:, [at]] == np.arange(len(each.levels))) / np.sqrt(2) if each.levels else scaled[:, [at]]
            for at, each in enumerate(self.predictors)
        ]
        return np.hstack([part * weight for part, weight in zip(parts, self.weights, strict=True)])
