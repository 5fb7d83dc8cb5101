"""Finds the rows that measure the same thing again: their x is equal, or far closer than to any other row."""

import numpy as np

from xlregress.table import Floats, Indices, Mask

_FEWEST_GROUPS = 5
_LARGEST_GROUP = 20  # Of near-replicates. Equal rows may be any number.
_USUAL_GROUP = 10  # Where few combinations are possible, more rows in each are a population.
_APART = 3  # A row's replicates are at least this many times closer than its next neighbour.
_CHANCE = 0.04  # In one or two columns it takes more, so that only this share of independent rows would pass.
_LEAST_SHARE = 0.1
_AGREEMENT = 0.5  # Replicates that matter differ in y by less than this share of what neighbours do, in squares.
_PROBES, _DIMENSIONS = 500, 12


def find_replicates(x: Floats, is_category: Mask, y: Floats) -> Indices | None:
    """Each row's group, or None where no rows belong together."""
    random = np.random.RandomState(0)
    points = _embedded(x, is_category, random)
    firsts, equal = _distinct(points @ random.uniform(1, 2, points.shape[1]))
    if len(firsts) < _FEWEST_GROUPS:
        return None
    apart = max(_APART, _CHANCE ** (-1 / (int(np.count_nonzero(~is_category)) or 1)))
    near = _near(points[firsts], y[firsts], apart, random)
    if near is not None and not any(_are_levels(near, column[firsts]) for column in x.T[is_category]):
        return near[equal]
    if len(firsts) == len(y):
        return None
    # Coarse columns make equal rows by chance, and then do so in any order.
    shuffled = sum(random.permutation(_distinct(column)[1]) * random.uniform(1, 2) for column in x.T)
    if 2 * (len(y) - len(np.unique(shuffled))) < len(y) - len(firsts):
        return equal
    # New rows can then lie between the known ones only if some number takes several values.
    is_graded = any(len(np.unique(column)) > 2 for column in x.T[~is_category])
    if not is_graded or len(y) > _USUAL_GROUP * len(firsts):
        return None
    from scipy.spatial import KDTree

    probes = random.permutation(np.flatnonzero(firsts[equal] != np.arange(len(y))))[:_PROBES]
    neighbours = KDTree(points[firsts]).query(points[probes], [2])[1][:, 0]
    return equal if _agree(y[probes], y[firsts[equal[probes]]], y[firsts[neighbours]]) else None


def _embedded(x: Floats, is_category: Mask, random: np.random.RandomState) -> Floats:
    """Points in few dimensions, about as far apart as the standardised rows, in which levels differ by √2."""
    is_narrow = x.shape[1] <= _DIMENSIONS and not is_category.any()
    points = np.zeros((len(x), x.shape[1] if is_narrow else _DIMENSIONS), order="F")
    for at, column in enumerate(x.T):
        if is_category[at]:
            places = _distinct(column)[1]
            points += random.normal(0, _DIMENSIONS**-0.5, (places.max() + 1, _DIMENSIONS))[places]
        elif reach := np.ptp(column):
            shares = (column - column.min()) / reach
            direction = np.eye(x.shape[1])[at] if is_narrow else random.normal(0, _DIMENSIONS**-0.5, _DIMENSIONS)
            points += np.outer(direction / shares.std(), shares).T
    return points


def _distinct(keys: Floats) -> tuple[Indices, Indices]:
    """The first row of each value, and each row's value by its number."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, places


def _near(points: Floats, y: Floats, apart: float, random: np.random.RandomState) -> Indices | None:
    """Groups of distinct points."""
    most = min(_LARGEST_GROUP, len(y) // _FEWEST_GROUPS)
    if most < 2:
        return None
    from scipy.spatial import KDTree

    tree, probes = KDTree(points, balanced_tree=False), random.permutation(len(y))[:_PROBES]
    distances, neighbours = tree.query(points[probes], list(range(2, most + 2)))
    jumps = distances[:, 1:] / np.maximum(distances[:, :-1], 1e-9)
    grouped = np.flatnonzero(jumps.max(axis=1) >= apart)
    last = jumps[grouped].argmax(axis=1)
    if len(grouped) < _LEAST_SHARE * len(probes) + 3 * np.sqrt(2 * _CHANCE * len(probes)):
        return None
    if not _agree(y[probes[grouped]], y[neighbours[grouped, last]], y[neighbours[grouped, last + 1]]):
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    inner, outer = np.median(distances[grouped, last]), np.median(distances[grouped, last + 1])
    reach = min(2 * inner, np.sqrt(inner * outer))
    linked = tree.query(points, most, distance_upper_bound=reach)[1]
    rows, places = np.nonzero(linked < len(y))
    links = coo_array((np.ones(len(rows)), (rows, linked[rows, places])), (len(y), len(y)))
    groups = connected_components(links, directed=False)[1]
    # A chain of close rows is a dense region, and no sample.
    is_chain = np.bincount(groups)[groups] > 2 * most
    firsts, groups = _distinct(np.where(is_chain, -1.0 - np.arange(len(y)), groups))
    return groups if _FEWEST_GROUPS <= len(firsts) < len(y) else None


def _are_levels(groups: Indices, levels: Floats) -> bool:
    """Whether most groups are all the rows of a level, which a category explains without any replicates."""
    sizes, places = np.bincount(groups)[groups], _distinct(levels)[1]
    return bool(np.mean((2 * sizes > np.bincount(places)[places])[sizes > 1]) > 0.5)


def _agree(y: Floats, of_replicates: Floats, of_neighbours: Floats) -> bool:
    unit = np.ptp(y) or 1.0
    return bool(np.square((y - of_replicates) / unit).sum() < _AGREEMENT * np.square((y - of_neighbours) / unit).sum())
