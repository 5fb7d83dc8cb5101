import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.core.svr.problems import gram, smooth, with_levels
from xlregress.core.svr import Kernel, kernel_matrix, nearest_distance, predict

KERNELS = [Kernel("rbf", 0.3), Kernel("matern", 0.3), Kernel("linear", 5.0), Kernel("poly", 0.2, 3, 1.0)]


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_matrix(kernel):
    x, _ = smooth(300, 7)
    assert kernel_matrix(kernel, x[:20], x) == pytest.approx(gram(kernel, x[:20], x), rel=1e-13, abs=1e-14)


def test_the_rbf_matrix_is_exact_on_timestamps():
    x = 1.7e12 + np.array([[0.0], [1], [3]])
    matrix = kernel_matrix(Kernel("rbf", 1.0), x, x)
    assert (matrix == np.exp(-np.array([[0.0, 1, 9], [1, 0, 4], [9, 4, 0]]))).all()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("vectors", "columns"), [(1, 20), (63, 1), (64, 3), (333, 20), (1001, 2)])
def test_a_row_gets_the_same_alone_and_among_others(kernel, vectors, columns):
    (sources, weights), (x, _) = smooth(vectors, columns), smooth(37, columns, seed=1)
    expected = pytest.approx(gram(kernel, x, sources) @ weights + 2, rel=1e-12, abs=1e-12)
    assert predict(kernel, sources, weights, 2.0, np.asfortranarray(x)) == expected
    assert [predict(kernel, sources, weights, 2.0, row[None])[0] for row in x] == expected


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("vectors", [0, 50, 500])
def test_equal_rows_with_levels_get_equal_predictions(kernel, vectors):
    (sources, weights), x = (part[:vectors] for part in with_levels(500)), np.tile(with_levels(33, seed=1)[0], (3, 1))
    found = predict(kernel, sources, weights, 2.0, x)
    assert found == pytest.approx(gram(kernel, x, sources) @ weights + 2 if vectors else 2, rel=1e-12, abs=1e-12)
    # To rounding: BLAS may sum the last rows of a block in another order.
    assert found == pytest.approx(np.tile(found[:33], 3), rel=1e-13, abs=1e-13)


@pytest.mark.parametrize("vectors", [1, 400])
@pytest.mark.parametrize("kind", ["rbf", "matern"])
def test_a_radial_kernel_is_right_to_rounding_over_its_whole_range(kind, vectors):
    x, kernel = np.append(np.linspace(0, 30, 5000), 1e200)[:, None], Kernel(kind, 1.0)
    values = predict(kernel, np.zeros((vectors, 1)), np.eye(vectors)[0], 0.0, x)
    assert values == pytest.approx(gram(kernel, np.minimum(x, 99), np.zeros((1, 1)))[:, 0], rel=0, abs=5e-16)
    assert values[0] == 1


def test_predicting_takes_memory_in_proportion_to_the_rows():
    (sources, weights), (x, _) = smooth(500, 3), smooth(2_000_000, 3)
    predict(KERNELS[0], sources, weights, 0.0, x)
    tracemalloc.start()
    predict(KERNELS[0], sources, weights, 0.0, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * x.nbytes


@pytest.mark.parametrize(("rows", "columns"), [(3, 2), (129, 1), (3001, 3), (1700, 30)])
def test_nearest_distance(rows, columns):
    train, x = np.round(smooth(rows, columns)[0], 1) + 1e9, smooth(2600, columns, seed=1)[0] * 2 + 1e9
    assert nearest_distance(train, x, 5) == pytest.approx(np.sort(cdist(x, train))[:, :5].mean(axis=1))
    others = np.sort(cdist(train, train))[:, 1:6].mean(axis=1)
    assert nearest_distance(train, train, 5, exclude_self=True) == pytest.approx(others)
