"""The transform of y: the scale on which a model of rows is fitted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlregress.inputs.dataset import Dataset
from xlregress.table import Floats


class Response(NamedTuple):
    apply: Callable[[Floats], Floats]
    undo: Callable[[Floats], Floats]
    undo_formula: str  # Native, around {}.
    check: Callable[[Dataset], object]  # Names a cell that has no transform.

    def of(self, data: Dataset) -> Floats:
        self.check(data)
        return self.apply(data.y)


PLAIN = Response(np.asarray, np.asarray, "{}", lambda _: None)
RESPONSES = {"none": PLAIN, "log": Response(np.log, np.exp, "EXP({})", lambda data: data.transformed_y("log"))}
