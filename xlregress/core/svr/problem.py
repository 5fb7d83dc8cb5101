"""The dual problem of epsilon-SVR, and its conditions for an optimum.

With the weights β = a - a*, the kernel matrix K and a bound C for each row:

    minimise  ½ β'Kβ - y'β + ε Σ|β|   subject to  Σβ = 0,  |β| ≤ C

With the residual r = y - Kβ, raising a weight gains r - ε (r + ε while the weight is negative), and lowering it
loses r + ε (r - ε while it is positive). The weights are optimal when no row gains more than another loses; any
intercept between the best gain and the least loss then satisfies the Karush-Kuhn-Tucker conditions.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from xlregress.table import Floats, Indices, Mask

ROUNDING = float(np.finfo(float).eps)


class Gram(Protocol):
    """A kernel matrix, which may be too large to store. `rank` columns give it, or nearly."""

    diagonal: Floats
    rank: int

    def block(self, rows: Indices, columns: Indices) -> Floats: ...

    def times(self, weights: Floats) -> Floats: ...


class StoredGram:
    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.diagonal = np.maximum(matrix.diagonal(), 0.0)
        self.rank = len(matrix)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self.matrix.take(rows, axis=0).take(columns, axis=1)

    def times(self, weights: Floats) -> Floats:
        return self.matrix @ weights


class FeatureGram:
    """K = ΦΦ', for a kernel with few features Φ."""

    def __init__(self, features: Floats) -> None:
        self.features = features
        self.diagonal = np.einsum("ij,ij->i", features, features)
        self.rank = features.shape[1]

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self.features[rows] @ self.features[columns].T

    def times(self, weights: Floats) -> Floats:
        return self.features @ (weights @ self.features)


class Problem:
    """In units in which y is centred and its standard deviation is near 1, so that tolerances are plain numbers."""

    def __init__(self, gram: Gram, y: Floats, bounds: Floats, epsilon: float, total: float = 0.0) -> None:
        """`total` is what the weights sum to, which is not zero when they are part of a larger problem."""
        self.total = total
        self.gram, self.y, self.bounds, self.epsilon = gram, y, bounds, epsilon
        lengths = np.sqrt(gram.diagonal)
        # The largest value that each row of K can hold.
        self.reach = lengths * lengths.max()
        self._dual, self._residual, self._drift = np.zeros(len(y)), y, 0.0

    def slopes(self, dual: Floats, residual: Floats) -> tuple[Floats, Floats]:
        return slopes(dual, residual, self.bounds, self.epsilon)

    def free(self, dual: Floats) -> Mask:
        return (dual != 0) & (np.abs(dual) < self.bounds)

    def noise(self, weights: Floats) -> float:
        """What rounding the weights and the kernel to float64 does to a residual."""
        return ROUNDING * float(np.linalg.norm(weights * self.reach))

    def residual(self, dual: Floats) -> Floats:
        """y - Kβ, updated from the last call for as long as that is as accurate as starting afresh."""
        change = dual - self._dual
        self._drift += self.noise(change)
        if self._drift > max(2 * self.noise(dual), 1e-11):
            change, self._residual, self._drift = dual, self.y, self.noise(dual)
        self.remember(dual, self._residual - self.gram.times(change) if change.any() else self._residual)
        return self._residual

    def remember(self, dual: Floats, residual: Floats) -> None:
        self._dual, self._residual = dual.copy(), residual


Pose = Callable[[Gram], Problem]
# A problem, and what finds weights for the finish to start from.
Start = tuple[Problem, Callable[[], Floats | None]]


def slopes(dual: Floats, residual: Floats, bounds: Floats | float, epsilon: float) -> tuple[Floats, Floats]:
    """What raising each weight gains, and what lowering it loses. A weight at a bound can move one way only."""
    gain = residual - np.where(dual >= 0, epsilon, -epsilon)
    loss = residual + np.where(dual <= 0, epsilon, -epsilon)
    gain[dual >= bounds] = -np.inf
    loss[dual <= -bounds] = np.inf
    return gain, loss


def level(dual: Floats, gain: Floats, loss: Floats) -> float:
    """The intercept. A free row lies on the edge of the tube, which fixes it; with none, it is LIBSVM's midpoint."""
    free = (dual != 0) & np.isfinite(gain + loss)
    if free.any():
        return float(gain[free].mean())
    ends = [end for end in (gain.max(), loss.min()) if np.isfinite(end)]
    return float(sum(ends) / len(ends))


def intercept(dual: Floats, residual: Floats, cost: float, epsilon: float) -> float:
    """The intercept for weights from a sheet, where `residual` is y - K @ dual.

    Excel's Solver leaves a weight within 1e-6 of its bound, on either side, and such a row is not on the edge.
    """
    size = np.abs(dual)

    def slack(scale: float) -> float:
        return min(2e-6 * max(1.0, scale), 1e-3 * scale)

    def estimate(weights: Floats) -> tuple[float, float]:
        gain, loss = slopes(weights, residual, cost, epsilon)
        free = (weights != 0) & (np.abs(weights) < cost)
        return gain.max() - loss.min(), float(np.median(gain[free])) if free.any() else level(weights, gain, loss)

    snapped = np.where(size >= cost - slack(cost), np.copysign(cost, dual), dual)
    snapped[size <= slack(size.max())] = 0.0
    violation, value = estimate(dual)
    # Weights that are optimal as they stand are taken at their word, however near a bound.
    return value if violation <= 1e-8 * np.ptp(residual) else estimate(snapped)[1]
