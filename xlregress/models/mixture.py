"""Columns that add up to the same total in every row, as the fractions of a recipe do."""

from typing import NamedTuple

import numpy as np

from xlregress.inputs.dataset import Dataset

_MOST_COLUMNS, _SAMPLE = 100, 1000
_ROUNDING = 0.0101  # Of the total: thirds are typed as 0.33.


class Mixture(NamedTuple):
    columns: list[int]
    total: float
    is_exact: bool


def find_mixture(data: Dataset) -> Mixture | None:
    """The sum is a direction in which the rows do not vary, with equal weights on its columns and none on others."""
    sample = data.x[:: max(len(data.y) // _SAMPLE, 1)]
    is_share = (sample.min(axis=0) >= 0) & (np.ptp(sample, axis=0) > 0)
    numbers = np.flatnonzero(is_share & [not each.levels for each in data.blueprint.predictors])
    if not 2 <= len(numbers) <= min(_MOST_COLUMNS, len(sample) - 1):
        return None
    sample = sample[:, numbers] - sample[:, numbers].mean(axis=0)
    sizes = np.abs(sample).max(axis=0)
    sample /= sizes
    weights = np.linalg.eigh(sample.T @ sample)[1][:, 0]
    is_in = np.abs(weights) > 0.03 * np.abs(weights).max()
    sums = sum(data.x[:, column] for column in numbers[is_in].tolist())
    total = float(np.median(sums))
    miss = np.abs(sums - total).max()
    if is_in.sum() < 2 or not miss <= min(_ROUNDING * total, 0.1 * sizes[is_in].min()):
        return None
    return Mixture(numbers[is_in].tolist(), total, bool(miss <= 1e-13 * total))
