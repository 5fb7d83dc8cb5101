"""How far rows lie from the training data."""

import numpy as np

from xlregress.core.svr.engines import engine_between
from xlregress.table import Floats


def nearest_distance(train: Floats, x: Floats, neighbours: int, exclude_self: bool = False) -> Floats:
    """The mean distance from each row of x to its nearest training rows. With `exclude_self`, x is among them."""
    count = min(neighbours + exclude_self, len(train))
    if not x.size or count <= exclude_self:
        return np.zeros(len(x))
    engine = engine_between(len(train), len(x))
    squares = engine.nearest_squares(np.asarray(train, float), np.asarray(x, float), count)
    return np.sqrt(squares).sum(axis=1) / (count - exclude_self)
