"""What follows from an autoregression's coefficients: its predictions, their spread, and whether it settles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats


def lagged(values: Floats, lags: int) -> Floats:
    """A view with a row for each value after the first `lags`: that value, then lag 1, lag 2, ..."""
    return sliding_window_view(values, lags + 1)[:, ::-1]


def one_step(values: Floats, intercept: float, slopes: Floats) -> Floats:
    """The prediction of each value after the first len(slopes), from those before it."""
    return intercept + np.convolve(values, np.append(0.0, slopes), "valid")


def project(values: Floats, intercept: float | Floats, slopes: Floats, steps: int) -> tuple[Floats, Floats]:
    """The next values, and the weights psi: the effect of one unit of noise after 0, 1, ... steps.

    The intercept may differ from step to step.
    """
    lags = len(slopes)
    path, weights = np.zeros(lags + steps), np.zeros(lags + steps + 1)
    path[:lags], weights[lags] = values[len(values) - lags :], 1.0
    backwards = slopes[::-1].copy()
    path[lags:] = intercept
    for step in range(steps):
        path[lags + step] += path[step : lags + step] @ backwards
        weights[lags + step + 1] = weights[step + 1 : lags + step + 1] @ backwards
    return path[lags:], weights[lags:-1]


def largest_root(slopes: Floats) -> float:
    """The factor by which the slowest part of a shock changes at each step. Below 1, the process is stationary."""
    with single_blas_thread():
        return float(np.abs(np.roots(np.append(1.0, -slopes))).max(initial=0.0))
