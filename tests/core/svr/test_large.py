"""The paths that only large problems take, reached here by lowering the limits that lead to them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core import caching
from sklearn.datasets import make_friedman1

from tests.benchmarks.datasets import standardised
from tests.core.svr.problems import assert_optimal, smooth
from xlregress import progress
from xlregress.core import threads
from xlregress.core.svr import Kernel, Settings, compile_kernels, finish, interior, rough, smo, solve, starts, stiff
from xlregress.core.svr.compiled import evaluation, lanes, nearest, pairs
from xlregress.core.svr.compiled.gram import EvaluatedGram
from xlregress.core.svr.interior import dense_start
from xlregress.core.svr.kernels import kernel_matrix
from xlregress.core.svr.problem import Problem, StoredGram
from xlregress.errors import FitError

SETTINGS = Settings(Kernel("rbf", 0.2), 10.0, 0.1)


def test_more_free_rows_than_any_dense_block_holds(monkeypatch):
    monkeypatch.setattr(finish, "MOST_ROWS", 300)
    monkeypatch.setattr(smo, "MOST_ROWS", 1100)
    monkeypatch.setattr(smo, "FEW_ROWS", 1000)
    x, y = smooth(1800, 12)
    solution = solve(x, y, SETTINGS)
    assert np.count_nonzero(np.abs(solution.dual) % SETTINGS.cost) > 1100
    assert_optimal(x, y, SETTINGS, solution)


def test_a_stiff_problem_of_high_rank(monkeypatch):
    monkeypatch.setattr(starts, "MOST_FEATURE_CELLS", 900 * 80)
    x, y = smooth(900, 3)
    settings = Settings(Kernel("rbf", 0.2), 1e5, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


def test_where_smo_has_stalled_features_that_are_only_near_will_do(monkeypatch):
    monkeypatch.delattr(starts, "banded_start")
    monkeypatch.delattr(smo, "optimise")
    x = np.random.default_rng(0).uniform(-1.7, 1.7, (1000, 4))
    y, settings = np.sin(x[:, 0] * x[:, 1]) + x[:, -1] ** 2 / 2, Settings(Kernel("rbf", 0.05), 1000.0, 0.003)
    assert_optimal(x, y, settings, solve(x, y, settings, spent=np.inf))


def test_the_interior_point_stops_once_rounding_has_taken_over(monkeypatch):
    """It gets there in 20 steps, and could wander for 60 more."""
    x, y = (standardised(part) for part in make_friedman1(2000, 5, random_state=1))
    problem = Problem(EvaluatedGram(Kernel("rbf", 0.05), x, 1024.0), y, np.full(len(y), 1024.0), 0.001)
    factorisations = []
    monkeypatch.setattr(interior, "share", lambda *work: factorisations.append(1) or threads.share(*work))
    with threads.single_blas_thread():
        assert finish.finish(problem, stiff.start_if_low_rank(problem, 700)) is not None
    assert len(factorisations) < 30


@pytest.mark.parametrize(("kernel", "columns"), [(Kernel("poly", 1e6), 8), (Kernel("linear", 1), 3)])
def test_a_hopeless_fit_fails_before_any_dense_factorisation(monkeypatch, kernel, columns):
    monkeypatch.delattr(starts, "banded_start")
    monkeypatch.delattr(starts, "dense_start")
    with pytest.raises(FitError, match="Scale the data"):
        solve(*smooth(3000, columns), Settings(kernel, 1e12, 0.1))


@pytest.mark.parametrize("seed", range(12))
def test_no_problem_that_can_be_solved_is_called_hopeless(seed):
    random = np.random.default_rng(seed)
    x, y = smooth(150, int(random.integers(1, 5)))
    kernel = Kernel(["rbf", "poly", "linear"][seed % 3], 10 ** random.uniform(-2, 1))
    for cost in 10.0 ** np.arange(5, 13):
        problem = Problem(StoredGram(kernel_matrix(kernel, x, x)), y - y.mean(), np.full(150, cost), 0.1)
        if stiff.is_out_of_reach(problem, 50):
            assert finish.finish(problem, dense_start(problem, problem.gram.matrix)) is None


def test_a_stiff_problem_too_large_for_the_dense_interior_point(monkeypatch):
    monkeypatch.setattr(starts, "MOST_BANDED_ROWS", 0)
    monkeypatch.setattr(starts, "MOST_FEATURE_CELLS", 1200 * 80)
    monkeypatch.setattr(stiff, "EDGE_ROWS", 600)
    x, y = smooth(1200, 3)
    settings = Settings(Kernel("rbf", 0.2), 1e4, 0.1)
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


def test_the_result_depends_on_no_thread(monkeypatch):
    x, y = smooth(3000, 6)
    results = []
    for count in (1, 5):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        with ThreadPoolExecutor(1) as other_thread:
            results.append(other_thread.submit(solve, x, y, SETTINGS).result().dual)
    assert results[0] == pytest.approx(results[1], abs=1e-10)


def test_progress_rises_and_comes_from_the_calling_thread():
    reports = []
    with progress.watch(lambda share, _: reports.append((share, threading.current_thread()))):
        solve(*smooth(3000, 6), SETTINGS)
    shares, senders = zip(*reports, strict=True)
    assert set(senders) == {threading.current_thread()}
    assert len(set(shares)) > 3
    assert list(shares) == sorted(shares)
    assert shares[-1] <= 1


def test_cancelling_stops_every_thread(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    running, both = set(), threading.Barrier(2, timeout=30)

    def endless(item):
        running.add(item)
        both.wait()
        try:
            while True:
                progress.report(0.5)
        finally:
            running.remove(item)

    def cancel(share, _):
        if len(running) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watch(cancel):
        threads.share([0, 1], endless)
    assert not running


def test_compile_kernels_leaves_nothing_to_compile():
    compile_kernels()
    kernels = (
        evaluation._sums,
        evaluation._block,
        pairs._optimise,
        rough._begin,
        rough._test,
        nearest._search,
        evaluation.from_products,
    )
    assert [len(kernel.signatures) for kernel in kernels] == [2, 2, 1, 1, 1, 1, 1]
    assert len(evaluation.gather.signatures) >= 2


def test_kernels_work_where_no_cache_can_be_written(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert lanes.compiled(lambda a: a + 1)(1) == 2


@pytest.mark.parametrize("noise", [0.0, 0.04])
@pytest.mark.parametrize("columns", [4, 80])
def test_a_line_with_almost_every_row_in_the_tube(noise, columns):
    x, _ = smooth(4000, columns)
    x[:, 1], x[:, 2] = x[:, 0], 0.0
    y = x @ np.cos(np.arange(columns)) + np.random.default_rng(0).normal(0, noise, 4000)
    settings = Settings(Kernel("linear", 1), 1.0, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))
