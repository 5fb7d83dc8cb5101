"""How far each row lies from a model, and how much it moved the fit."""

from typing import NamedTuple

import numpy as np

from xlregress.core.ols import FULL_LEVERAGE
from xlregress.host import say
from xlregress.table import Floats


class Influence(NamedTuple):
    """On the scale of the fit: weighted, and of the logarithm under transform=log. NaN where undefined."""

    leverage: Floats
    studentised: Floats
    cooks_distance: Floats
    is_training: bool

    @property
    def columns(self) -> dict[str, Floats]:
        as_new = "" if self.is_training else say(" (as new rows)", "（新しい行として）")
        return {
            say("Leverage", "てこ比"): self.leverage,
            say("Studentised residual", "スチューデント化残差") + as_new: self.studentised,
            say("Cook's distance", "クックの距離"): self.cooks_distance,
        }


def influence(
    y: Floats, fitted: Floats, leverage: Floats, weights: Floats | None, sd: float, rank: int, freedom: int
) -> Influence:
    """A training row's residual has the variance s² (1 - leverage), and any other row's s² (1 + leverage)."""
    weights = np.ones(len(y)) if weights is None else weights
    leverage, scale = weights * leverage, np.sqrt(weights) / (sd or np.nan)
    standardised = scale * (y - fitted)
    tolerance = np.square(0.01 + 1e-13 * np.abs(scale * y).max())
    # The table does not keep the rows, but only they, in any order, would give these two sums.
    is_training = (
        len(y) == rank + freedom
        and abs(leverage.sum() - rank) < 1e-4
        and not abs(standardised @ standardised - freedom) > tolerance * freedom
    )
    if not is_training:
        return Influence(leverage, standardised / np.sqrt(1 + leverage), np.full(len(leverage), np.nan), False)
    free = np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)
    studentised = standardised / np.sqrt(free)
    return Influence(np.minimum(leverage, 1.0), studentised, np.square(studentised) * leverage / (rank * free), True)
