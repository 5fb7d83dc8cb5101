"""The augmented Dickey-Fuller test that a series is a random walk, against its returning to a mean."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from xlregress.core.ar.correlation import Centred
from xlregress.core.ar.factor import cholesky, householder
from xlregress.core.ar.order import MOST_INFLATION_TO_SCORE, order_scores
from xlregress.table import Floats

_MOST_LAGS = 40
# MacKinnon (1994): for a regression with an intercept, the normal quantile of p is a polynomial in the statistic. One
# holds up to _JOIN and the other from there, within _RANGE.
_LOW, _HIGH = (0.038269, 1.4412, 2.1659), (-0.010368, -0.12745, 0.93202, 1.7339)
_JOIN, _RANGE = -1.61, (-18.83, 2.74)


class UnitRoot(NamedTuple):
    """NaN where the series is too short, or is fitted exactly."""

    statistic: float
    p: float
    lags: float  # Of the changes.


def unit_root_test(values: Floats) -> UnitRoot:
    """BIC chooses the lags, up to Schwert's limit."""
    count = len(values)
    most = min(math.ceil(12 * (count / 100) ** 0.25), _MOST_LAGS, count // 2 - 2, count // 4)
    deviations = Centred.of(values).deviations
    if most < 0 or not deviations.any():
        return UnitRoot(np.nan, np.nan, np.nan)
    # The regression of a change on the last value and k changes is an autoregression of order k + 1.
    order = int(order_scores(values, most + 1, "ols", "bic")[1:].argmin()) + 1
    [upper] = cholesky(deviations, order, [count], MOST_INFLATION_TO_SCORE)
    upper = householder(deviations, order) if upper is None else upper
    if np.abs(upper.diagonal()).min() < 1e-9:
        return UnitRoot(np.nan, np.nan, np.nan)
    of_sum = lapack.dtrtri(upper[:-1, :-1])[0][1:].sum(axis=0)
    error = np.linalg.norm(of_sum) * abs(upper[-1, -1]) / math.sqrt(count - 2 * order - 1)
    statistic = float((of_sum @ upper[:-1, -1] - 1) / error)
    quantile = np.polyval(_LOW if statistic <= _JOIN else _HIGH, np.clip(statistic, *_RANGE))
    return UnitRoot(statistic, math.erfc(-quantile / math.sqrt(2)) / 2, float(order - 1))
