"""Sets of correlated columns, against scipy's clustering."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from xlregress.core.overlap import correlated_sets


@pytest.mark.parametrize("seed", range(8))
def test_sets_are_those_of_average_linkage(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(25, 4))[:, random.integers(0, 4, 24)] + random.normal(size=(25, 24)) * random.random(24)
    distances = 1 - np.abs(np.corrcoef(x.T))[np.triu_indices(24, 1)]
    labels = fcluster(linkage(distances, "average"), 0.2, "distance")
    assert correlated_sets(x).columns == sorted(np.flatnonzero(labels == each).tolist() for each in set(labels))
