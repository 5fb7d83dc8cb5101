"""What a column does: the average prediction over known rows, with the column set to one value after another."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from xlregress import progress
from xlregress.inputs.blueprint import Predictor
from xlregress.models.derived import Derived, worked_out
from xlregress.models.predictions import RowModel
from xlregress.table import Floats

POINTS, PAIR_POINTS = 21, 11
_BATCH_ROWS = 10_000


def values_to_try(predictor: Predictor, values: Floats, points: int) -> Floats:
    """Every level; every value if there are few; else values of the data that split its rows evenly."""
    if predictor.levels:
        return np.arange(float(len(predictor.levels)))
    values = values[~np.isnan(values)]
    if len(distinct := np.unique(values)) <= points:
        return distinct
    chosen = np.unique(np.quantile(values, np.linspace(0, 1, points), method="nearest"))
    # Where most rows share one value, such as 0, the others would get no point.
    return chosen if 2 * len(chosen) > points else np.quantile(distinct, np.linspace(0, 1, points), method="nearest")


def averages(
    model: RowModel,
    x: Floats,
    columns: Sequence[int],
    values: Sequence[Floats],
    derived: Sequence[Derived],
    making_room: Sequence[int] = (),
) -> Floats:
    """With an axis for each of the columns. Those `making_room` change in proportion, so that the sum stays.

    A square or a ratio that the user worked out follows the columns that it comes from.
    """
    following = [each for each in derived if each.column not in columns]
    settings = np.array(list(product(*values)))
    together = max(_BATCH_ROWS // len(x), 1)

    def average(start: int) -> Floats:
        some = settings[start : start + together]
        rows = np.tile(x, (len(some), 1))
        change = np.repeat(some, len(x), axis=0).sum(axis=1) - rows[:, columns].sum(axis=1)
        rows[:, columns] = np.repeat(some, len(x), axis=0)
        if making_room:
            # The mean keeps a row that is all one part from dividing by 0.
            parts = rows[:, making_room] + 1e-9 * x[:, making_room].mean(axis=0)
            rows[:, making_room] -= change[:, None] * parts / parts.sum(axis=1, keepdims=True)
        return (
            model.predict(np.where(np.isnan(rows), rows, worked_out(following, rows)) if following else rows)
            .reshape(len(some), -1)
            .mean(axis=1)
        )

    found = progress.each(range(0, len(settings), together), average)
    return np.concatenate(found).reshape([len(each) for each in values])
