import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.core.svr.problems import gram, smooth
from xlregress.core.svr import Kernel, kernel_matrix, nearest_distance, neighbours, predict, prediction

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
@pytest.mark.parametrize(("vectors", "columns"), [(0, 2), (1, 20), (63, 1), (64, 3), (333, 20)])
def test_a_row_alone_in_numpy_equals_the_row_among_others_in_numba(monkeypatch, kernel, vectors, columns):
    (sources, weights), (x, _) = smooth(vectors, columns), smooth(37, columns, seed=1)
    monkeypatch.setattr(prediction, "is_small", lambda _: False)
    together = predict(kernel, sources, weights, 2.0, np.asfortranarray(x))
    assert together == pytest.approx(gram(kernel, x, sources) @ weights + 2, rel=1e-12, abs=1e-12)
    monkeypatch.setattr(prediction, "is_small", lambda _: True)
    assert [predict(kernel, sources, weights, 2.0, row[None])[0] for row in x] == together.tolist()
    assert predict(kernel, sources, weights, 2.0, x).tolist() == together.tolist()


@pytest.mark.parametrize("small", [True, False])
def test_the_exponential_is_right_to_rounding_over_its_whole_range(monkeypatch, small):
    monkeypatch.setattr(prediction, "is_small", lambda _: small)
    x = np.append(np.linspace(0, 30, 5000), 1e200)[:, None]
    values = predict(Kernel("rbf", 1.0), np.zeros((1, 1)), np.ones(1), 0.0, x)
    assert values == pytest.approx(np.exp(-(np.minimum(x[:, 0], 99) ** 2)), rel=0, abs=4e-16)
    assert values[0] == 1


def test_predicting_takes_memory_in_proportion_to_the_rows():
    (sources, weights), (x, _) = smooth(500, 3), smooth(200_000, 3)
    predict(KERNELS[0], sources, weights, 0.0, x)
    tracemalloc.start()
    predict(KERNELS[0], sources, weights, 0.0, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * x.nbytes


@pytest.mark.parametrize("small", [True, False])
@pytest.mark.parametrize(("rows", "columns"), [(3, 2), (129, 1), (1500, 3), (700, 30)])
def test_nearest_distance(monkeypatch, small, rows, columns):
    monkeypatch.setattr(neighbours, "is_small", lambda _: small)
    train, x = np.round(smooth(rows, columns)[0], 1) + 1e9, smooth(150, columns, seed=1)[0] * 2 + 1e9
    assert nearest_distance(train, x, 5) == pytest.approx(np.sort(cdist(x, train))[:, :5].mean(axis=1))
    others = np.sort(cdist(train, train))[:, 1:6].mean(axis=1)
    assert nearest_distance(train, train, 5, exclude_self=True) == pytest.approx(others)
