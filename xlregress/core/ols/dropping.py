"""A fit without some of its terms, from the fit with them."""

import numpy as np
from scipy.linalg import null_space

from xlregress.core.ols.solver import Fit
from xlregress.core.ols.statistics import constant_in
from xlregress.table import Floats, Indices, Mask

_ROUNDING = 1e-7


def spare_directions(fit: Fit) -> Floats:
    """Combinations of all the terms that no dropping takes away: those that vanish, and a constant that they span."""
    spare = list(fit.relations.values())
    if not fit.design.basis.intercept and (constant := constant_in(fit)) is not None:
        spare.append(np.zeros(len(fit.design.basis.terms)))
        spare[-1][fit.design.kept] = constant
    directions = np.reshape(spare, (len(spare), len(fit.design.basis.terms)))
    directions = directions / np.abs(directions).max(axis=1, keepdims=True)
    return directions * (np.abs(directions) > _ROUNDING)


def coordinates_without(coordinates: Floats, inverse: Floats, kept: Indices, spare: Floats, dropped: Mask) -> Floats:
    """The nearest coordinates, as the sum of squares measures it, that have no more of the dropped terms than is spare."""
    rows = np.flatnonzero(dropped[kept])
    conditions = np.eye(len(rows))
    if spare[:, dropped].any():
        conditions = null_space(spare[:, dropped], _ROUNDING).T[:, np.isin(np.flatnonzero(dropped), kept)]
    if not conditions.size:
        return coordinates
    return coordinates - inverse @ np.linalg.lstsq(conditions @ inverse[rows], conditions @ coordinates[rows])[0]
