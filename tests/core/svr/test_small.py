import subprocess
import sys

import pytest

from tests.core.svr.problems import assert_optimal, hard_problem, smooth
from xlregress.core.svr import Kernel, Settings, small, solve


def test_a_fit_is_the_same_to_the_last_bit_with_and_without_numba(monkeypatch):
    def fit(seed, in_numpy):
        monkeypatch.setattr(small, "is_small", lambda _: in_numpy)
        solution = solve(*hard_problem(seed, 21, 500))
        return solution.dual.tobytes(), solution.fitted.tobytes(), solution.intercept, solution.kkt_violation

    for seed in range(3000, 3150):
        assert fit(seed, True) == fit(seed, False), seed


@pytest.mark.parametrize("kernel", [Kernel("rbf", 0.2), Kernel("poly", 0.2), Kernel("linear", 1.0)])
def test_with_numba_an_ordinary_fit_needs_no_interior_point(monkeypatch, kernel):
    monkeypatch.setattr(small, "is_small", lambda _: False)
    monkeypatch.delattr(small, "dense_start")
    (x, y), settings = smooth(90, 8), Settings(kernel, 1.0, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


def test_numba_is_loaded_once_small_fits_have_cost_as_much():
    script = """
import sys, numpy as np
from xlregress.core import svr
x, loaded = np.sin(np.arange(1500.0) ** 2).reshape(500, 3), []
for _ in range(20):
    svr.solve(x, x[:, 0], svr.Settings(svr.Kernel("rbf", 0.5), 1, 0.1))
    loaded.append("numba" in sys.modules)
assert not loaded[9] and loaded[-1]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
