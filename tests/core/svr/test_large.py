"""The paths that only large problems take."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from tests.core.svr.problems import assert_optimal, smooth, with_levels
from xlregress import progress
from xlregress.core.svr import Kernel, Settings, solve
from xlregress.errors import FitError

SETTINGS = Settings(Kernel("rbf", 0.2), 10.0, 0.1)


def test_more_free_rows_than_any_dense_block_holds():
    (x, y), settings = smooth(16_500, 10), Settings(Kernel("rbf", 8.0), 100.0, 0.0)
    solution = solve(x, y, settings)
    assert np.count_nonzero(np.abs(solution.dual) % settings.cost) > 16_000
    assert_optimal(x, y, settings, solution)


@pytest.mark.parametrize(("rows", "columns", "gamma"), [(900, 3, 0.2), (3000, 2, 0.2), (1000, 4, 0.02)])
def test_stiff_problems_of_high_and_low_rank(rows, columns, gamma):
    (x, y), settings = smooth(rows, columns), Settings(Kernel("rbf", gamma), 1e5, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


@pytest.mark.parametrize(("kernel", "columns"), [(Kernel("poly", 1e6), 8), (Kernel("linear", 1), 3)])
def test_a_hopeless_fit_fails_early(kernel, columns):
    """The interior point on all rows would report thousands of times."""
    reports = []
    with pytest.raises(FitError, match="Scale the data"), progress.watch(lambda share, _: reports.append(share)):
        solve(*smooth(3000, columns), Settings(kernel, 1e12, 0.1))
    assert len(reports) < 500


@pytest.mark.parametrize("kernel", [Kernel("rbf", 0.2), Kernel("matern", 0.05), Kernel("poly", 0.2, 2, 1.0)])
@pytest.mark.parametrize("standardise", [False, True])
def test_columns_of_levels(kernel, standardise):
    x, y = with_levels(2700)
    x, settings = (x - x.mean(axis=0)) / x.std(axis=0) / 4 if standardise else x, Settings(kernel, 3.0, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


@pytest.mark.parametrize("kernel", [Kernel("rbf", 0.002), Kernel("poly", 0.01, 2, 1.0), Kernel("linear", 1)])
@pytest.mark.parametrize(("columns", "far"), [(70, 0), (70, 1000), (400, 0)])
def test_wide_rows(kernel, columns, far):
    """A row that is far out rules out the RBF kernel's quicker form."""
    x, y = smooth(701, columns)
    x[0, 0] += far * (kernel.kind == "rbf")
    settings = Settings(kernel, 3.0, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


def test_an_exact_line_puts_every_row_on_the_edge():
    x, _ = smooth(30_000, 4)
    y = x @ [1.0, 2, 3, 4] + 5
    assert solve(x, y, Settings(Kernel("linear", 1), 1.0, 0.0)).fitted == pytest.approx(y, abs=1e-8)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="The cores cannot be chosen here.")
def test_the_result_depends_on_no_thread():
    problem, cores = (*smooth(3000, 6), SETTINGS), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        alone = solve(*problem).dual
    finally:
        os.sched_setaffinity(0, cores)
    assert (solve(*problem).dual == alone).all()


def test_progress_rises_and_comes_from_the_calling_thread():
    reports = []
    with progress.watch(lambda share, _: reports.append((share, threading.current_thread()))):
        solve(*smooth(3000, 6), SETTINGS)
    shares, senders = zip(*reports, strict=True)
    assert set(senders) == {threading.current_thread()}
    assert len(set(shares)) > 3
    assert list(shares) == sorted(shares)
    assert shares[-1] <= 1


@pytest.mark.parametrize("reports", [3, 30, 100])
def test_a_long_fit_can_be_stopped(reports):
    left = iter(range(reports, -1, -1))

    def stop(*_):
        if not next(left, 0):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watch(stop):
        solve(*smooth(8000, 4), Settings(Kernel("rbf", 0.25), 1e7, 0.1))


def test_compile_kernels_leaves_nothing_to_compile():
    script = """
import numpy as np
from numba.core import event
from xlregress.core import svr
svr.compile_kernels()
x = np.asfortranarray(np.sin(np.arange(9000.0) ** 2).reshape(-1, 3))
x.flags.writeable = False
with event.install_recorder("numba:compiler_lock") as compiling:
    for kernel in (svr.Kernel("rbf", 1), svr.Kernel("matern", 1e4), svr.Kernel("poly", 1)):
        svr.predict(kernel, x, svr.solve(x, x[:, 0], svr.Settings(kernel, 1, 0)).dual, 0, x)
        svr.tune([svr.Fold(x[:99], x[:99, 0], x[99:], x[99:, 0], 1)], kernel, (1,), (0,), (1,), "grid")
    svr.nearest_distance(x, x, 3)
assert not compiling.buffer
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_kernels_work_on_any_processor_and_where_no_cache_can_be_written():
    """numba is left only the place for code that is in a zip file."""
    script = """
import numpy as np
from xlregress.core import svr
x = np.arange(400.0)[:, None]
assert np.allclose(svr.predict(svr.Kernel("rbf", 1e3), x, x[:, 0], 0, x), x[:, 0])
"""
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "ZipCacheLocator", "NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)


@pytest.mark.parametrize("noise", [0.0, 0.04])
@pytest.mark.parametrize("columns", [4, 80])
def test_a_line_with_almost_every_row_in_the_tube(noise, columns):
    x, _ = smooth(4000, columns)
    x[:, 1], x[:, 2] = x[:, 0], 0.0
    y = x @ np.cos(np.arange(columns)) + np.random.default_rng(0).normal(0, noise, 4000)
    settings = Settings(Kernel("linear", 1), 1.0, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))
