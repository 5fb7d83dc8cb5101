"""Forecast limits that allow for the coefficients and the noise variance being estimates."""

import numpy as np

from xlregress.core.ar.process import largest_root, project
from xlregress.table import Floats


def error_spread(
    recent: Floats, intercept: float, slopes: Floats, noise_sd: float, mean: float, count: int, steps: int, summed: bool
) -> Floats:
    """The root mean square error of each forecast, or with `summed` of their running total.

    The model was fitted to `count` values, whose mean is `mean`. Estimates forget faster than their process, so errors
    are those of a process whose roots are larger by that bias, up to a random walk's.
    """
    lags, root = np.arange(1, len(slopes) + 1), largest_root(slopes)
    slower = slopes * (min(root + (1 + 4 * root) / count, 1.0) / root) ** lags if 1e-9 < root < 1 else slopes
    start, drift = recent - mean, intercept - mean * (1 - slopes.sum())
    path, _ = project(start, drift, slopes, steps)
    slower_path, weights = project(start, drift, slower, steps)
    # An error in the intercept acts at every step. One in the sum of the slopes acts on the distance from the mean.
    distances = np.concatenate([start[-1:], slower_path[:-1]]) if len(slopes) else np.zeros(steps)
    carried, _ = project(np.zeros(len(slopes)), distances, slower, steps)
    effects = np.array([slower_path - path, weights, np.cumsum(weights), carried])
    bias, of_noise, of_intercept, of_slopes = np.cumsum(effects, axis=1) if summed else effects
    slopes_variance = abs((1 - slopes.sum()) * (len(slopes) - (len(slopes) - 2 * lags) @ slopes)) / count
    slopes_variance += (4 * min(root, 1) / count) ** 2  # That of large samples vanishes at a random walk.
    noise_sd *= np.sqrt(count / max(count - len(slopes) - 1, 1))
    # Each further slope adds about 1 / count to the squared error.
    from_noise = noise_sd * np.sqrt(1 + len(slopes) / count) * np.hypot.accumulate(np.abs(of_noise))
    return np.hypot.reduce(
        np.abs([from_noise, bias, noise_sd * of_intercept / np.sqrt(count), np.sqrt(slopes_variance) * of_slopes])
    )
