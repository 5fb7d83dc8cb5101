"""What columns know of one another: which move together, and what is left of some once the others are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.table import Floats, Indices

_TOGETHER = 0.8  # The average correlation within a set.
_SHORTEST_RUN, _SPECTRUM = 10, 30  # Of columns that each move with the next: one run, and all of them.
_BANDS = 20
_NO_RIDGE = 1e-9
# A spectrum's other bands would give any one back to the last digit, and so none would matter. With this ridge on
# the correlations they give only its broad shape.
_COARSE = 0.1


class Sets(NamedTuple):
    columns: list[list[int]]  # Every column is in one.
    has_bands: bool


def correlated_sets(x: Floats) -> Sets:
    """A spectrum, in which all the columns move together, is cut into bands."""
    z = standardised(x)
    correlations = z.T @ z / len(z)
    runs = np.split(np.arange(x.shape[1]), np.flatnonzero(np.diag(correlations, 1) < _TOGETHER) + 1)
    runs = [run for run in runs if len(run) >= _SHORTEST_RUN]
    bands = []
    if (total := sum(map(len, runs))) >= _SPECTRUM:
        width = max(total / _BANDS, 3)
        bands = [band.tolist() for run in runs for band in np.array_split(run, max(round(len(run) / width), 1))]
    rest = np.setdiff1d(np.arange(x.shape[1]), [column for band in bands for column in band])
    clusters = _clusters(correlations[np.ix_(rest, rest)], len(z))
    return Sets(sorted(bands + [rest[cluster].tolist() for cluster in clusters]), bool(bands))


def _clusters(correlations: Floats, rows: int) -> list[list[int]]:
    count, alike = len(correlations), np.abs(correlations)
    if rows > count + 5:
        # A total and its parts may be little correlated, but each tells the other exactly once the rest are known.
        precision = np.linalg.inv(correlations + _NO_RIDGE * np.eye(count))
        partial = precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
        alike = np.maximum(alike, partial**4)  # So that it takes 0.95.
    alike = np.maximum(alike, alike.T)
    np.fill_diagonal(alike, -np.inf)
    sets = {column: [column] for column in range(count)}
    # Average linkage. Two sets that are each other's nearest can be joined in any order.
    for start in range(count):
        while alike[start].max() >= _TOGETHER:
            one, other = start, int(alike[start].argmax())
            while alike[other].max() > alike[one, other]:
                one, other = other, int(alike[other].argmax())
            alike[one] = alike[:, one] = np.average(alike[[one, other]], 0, [len(sets[one]), len(sets[other])])
            alike[other] = alike[:, other] = -np.inf
            sets[one] = sorted(sets[one] + sets.pop(other))
    return list(sets.values())


def surprises(known: Floats, new: Floats, sets: Sequence[Indices], is_coarse: bool) -> Floats:
    """The new rows, less what least squares on the known rows predicts for each set from the columns outside it."""
    rows, count = known.shape
    z, units = standardised(known), _spreads(known)
    ridge = _COARSE if is_coarse else _NO_RIDGE if rows > 2 * count else count / rows
    precision = np.linalg.inv(z.T @ z / rows + ridge * np.eye(count))
    left = (new - known.mean(axis=0)) / units @ precision
    for columns in sets:
        left[:, columns] = np.linalg.solve(precision[np.ix_(columns, columns)], left[:, columns].T).T
    return left * units


def standardised(x: Floats) -> Floats:
    """A constant column becomes 0."""
    return (x - x.mean(axis=0)) / _spreads(x) * (np.ptp(x, axis=0) > 0)


def _spreads(x: Floats) -> Floats:
    """Safe from overflow. 1 for a constant column."""
    ranges = np.ptp(x, axis=0)
    return np.where(ranges > 0, ranges * (x / np.where(ranges > 0, ranges, 1.0)).std(axis=0), 1.0)
