"""What columns know of one another: which move together, and what is left of some once the others are known."""

from collections.abc import Sequence

import numpy as np

from xlregress.table import Floats, Indices

_TOGETHER = 0.8  # The average correlation within a set.
_BANDS, _FEWEST_IN_BAND = 10, 12
_RIDGES = 10.0 ** np.arange(-9, 2)


def correlated_sets(x: Floats) -> list[list[int]]:
    """Every column is in one. A spectrum, in which all move together, is cut into bands."""
    count = x.shape[1]
    z = standardised(x)
    alike = np.abs(correlations := z.T @ z / len(z))
    if len(z) > 2 * count:
        # A total and its parts may be little correlated, but each tells the other exactly once the rest are known.
        precision = np.linalg.inv(correlations + _RIDGES[0] * np.eye(count))
        sizes = np.sqrt(np.diag(precision))
        alike = np.maximum(alike, (precision / sizes / sizes[:, None]) ** 4)
    pairs = alike[np.triu_indices(count, 1)]
    sets = {column: [column] for column in range(count)}
    if (pairs >= _TOGETHER).any():
        from scipy.cluster.hierarchy import linkage

        largest = max(count / _BANDS, _FEWEST_IN_BAND)
        for at, (left, right, distance, size) in enumerate(
            linkage(np.maximum(1 - pairs, 0), "average").tolist(), count
        ):
            if distance <= 1 - _TOGETHER and size <= largest:
                sets[at] = sorted(sets.pop(int(left)) + sets.pop(int(right)))
    return sorted(sets.values())


def surprises(known: Floats, weights: Floats | None, new: Floats, sets: Sequence[Indices]) -> Floats:
    """The new rows, less what least squares on the known rows predicts for each set from the columns outside it."""
    shares = np.full(len(known), 1 / len(known)) if weights is None else weights / weights.sum()
    centre = shares @ known
    units = np.abs(known - centre).max(axis=0) * (np.ptp(known, axis=0) > 0)
    units[units == 0] = 1.0
    z = (known - centre) / units * np.sqrt(shares)[:, None]
    spreads = np.maximum(np.linalg.norm(z, axis=0), 1e-6)
    z, units = z / spreads, units * spreads
    new = (new - centre) / units
    precision = _precision(z, new)
    left = new @ precision
    for columns in sets:
        left[:, columns] = np.linalg.solve(precision[np.ix_(columns, columns)], left[:, columns].T).T
    return left * units


def _precision(z: Floats, new: Floats) -> Floats:
    """The inverse of the correlations. With few rows for the columns, it has the ridge that suits the new rows best."""
    identity = np.eye(z.shape[1])
    if len(z) > 2 * len(identity):
        return np.linalg.inv(z.T @ z + _RIDGES[0] * identity)
    _, sizes, directions = np.linalg.svd(z, full_matrices=False)
    along, squares = new @ directions.T, np.square(directions)

    def error(ridge: float) -> float:
        kept = sizes**2 / (sizes**2 + ridge)
        return float(np.square((new - (along * kept) @ directions) / (1 - kept @ squares)).sum())

    ridge = min(_RIDGES.tolist(), key=error)
    return identity - (directions.T * (sizes**2 / (sizes**2 + ridge))) @ directions


def standardised(x: Floats) -> Floats:
    z = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), np.inf)
    return z / np.maximum(z.std(axis=0), 1e-300)
