"""A fit without some of its terms, from the fit with them."""

import numpy as np
from scipy.linalg import null_space

from xlregress.table import Floats, Indices, Mask


def coordinates_without(
    coordinates: Floats, inverse: Floats, kept: Indices, relations: dict[int, Floats], dropped: Mask
) -> Floats:
    """The nearest coordinates, as the sum of squares measures it, that have none of the dropped terms.

    Where terms are redundant, the others may take over from a dropped one, and only the rest of it has to go.
    """
    rows = np.flatnonzero(dropped[kept])
    conditions = np.eye(len(rows))
    if relations:
        spare = np.array([relation[dropped] / np.abs(relation).max() for relation in relations.values()])
        spare[np.abs(spare) < 1e-7] = 0.0
        conditions = null_space(spare, 1e-7).T[:, np.isin(np.flatnonzero(dropped), kept)] if spare.any() else conditions
    if not conditions.size:
        return coordinates
    return coordinates - inverse @ np.linalg.lstsq(conditions @ inverse[rows], conditions @ coordinates[rows])[0]
