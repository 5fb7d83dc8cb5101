"""Values that the rest of the series cannot account for."""

from itertools import takewhile

import numpy as np
from scipy.linalg import blas
from scipy.special import stdtrit

from xlregress.table import Floats

_CHANCE = 1e-7  # Real series have long tails, which belong in the limits.
_ALWAYS = 15.0  # So many standard deviations are wild, however few the values.
_MOST = 12
_LAST_VALUE = 2.0  # It may be the first of a new level, so it must stand out by this much more.


def wild_values(precision: Floats, values: Floats, telling: int) -> list[int]:
    """The places of wild values, given the lower triangle of the values' precision.

    As in Rosner's test, the worst are taken out one by one, so that two cannot hide each other. All are wild up to the
    last that stood out from those left. Only `telling` of the values tell how large an error is usual.
    """
    count = len(values)
    most = min((telling + 5) // 10, _MOST)
    if not np.ptp(values[:-1]):
        return []  # A rate that has just been changed.
    whole = blas.dsymv(1.0, precision, values, lower=True)
    solved, diagonal, squares = whole, precision.diagonal(), values @ whole
    removed, places, found = np.zeros((most, count)), [], 0
    for done, limit in enumerate(np.minimum(stdtrit(telling - 2 - np.arange(most), _CHANCE) ** 2, _ALWAYS**2)):
        gains = solved**2 / diagonal
        at = int(gains.argmax())
        if gains[at] <= 1e-9 * (values @ whole):
            break
        squares -= gains[at]
        places.append(at)
        if gains[at] * (telling - 2 - done) > limit * squares * (_LAST_VALUE**2 if at == count - 1 else 1):
            found = done + 1
        column = np.concatenate([precision[at, :at], precision[at:, at]]) - removed[:, at] @ removed
        removed[done] = column / np.sqrt(diagonal[at])
        solved = solved - column * solved[at] / diagonal[at]
        diagonal = np.maximum(diagonal - removed[done] ** 2, 1e-9 * diagonal)
        diagonal[at] = np.inf
    # Taken out one by one, all the values of a new level would seem wild.
    return sorted(takewhile(lambda at: not _is_a_step(precision, whole, at), places[:found]))


def _is_a_step(precision: Floats, solved: Floats, at: int) -> bool:
    """Whether a lasting change of level, just before or after a value, explains more than that value alone."""
    return any(
        solved[start:].sum() ** 2 / (2 * precision[start:, start:].sum() - precision.diagonal()[start:].sum())
        > solved[at] ** 2 / precision[at, at]
        for start in (at, at + 1)
        if 1 < start < len(solved) - 1
    )
