import math
import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVR

from tests.core.svr.problems import assert_optimal, gram, hard_problem, smooth
from tests.support import pasted, reference
from xlregress.core.svr import Kernel, Settings, intercept, solve, solve_gram
from xlregress.errors import FitError, UserError
from xlregress.sample_data import CROPS

CROP_X, CROP_Y = np.array(CROPS)[:, :3], np.array(CROPS)[:, 3]
ARTICLE = Settings(Kernel("rbf", 1 / 8), 40.0, 0.1)
ARTICLE_DUAL = np.array(
    [-38.694935578, 40, -40, 7.1277594863, 25.164000058, -40, -40, 40, -6.5795429316, 40, -27.0172810347, 40]
)
ARTICLE_INTERCEPT = 55.7584801759
RBF = Kernel("rbf", 0.5)


def test_the_articles_crops():
    solution = solve(CROP_X, CROP_Y, ARTICLE)
    assert solution.dual == pytest.approx(ARTICLE_DUAL, abs=1e-9)
    assert np.flatnonzero(np.abs(solution.dual) != 40).tolist() == [0, 3, 4, 8, 10]
    assert solution.objective == pytest.approx(462.2953447313, abs=1e-9)
    assert solution.intercept == pytest.approx(ARTICLE_INTERCEPT, abs=1e-9)


def test_verified_optima():
    for case in reference("svr_optima").values():
        y = np.array(case["y"])
        solution = solve(np.array(case["X"]), y, Settings(Kernel("rbf", case["gamma"]), case["C"], case["epsilon"]))
        assert solution.objective == pytest.approx(case["dual_objective"], rel=1e-10)
        assert solution.intercept == pytest.approx(case["b"], abs=1e-8 * y.std())
        assert solution.fitted == pytest.approx(case["fitted"], abs=1e-9 * y.std())


@pytest.mark.parametrize(("seeds", "fewest", "most"), [(400, 1, 300), (40, 500, 1000), (8, 1600, 2500)])
def test_hard_problems_end_at_the_optimum(seeds, fewest, most):
    for seed in range(1000, 1000 + seeds):
        x, y, settings = hard_problem(seed, fewest, most)
        assert_optimal(x, y, settings, solve(x, y, settings))


@pytest.mark.parametrize("rows", [15, 200, 700])
@pytest.mark.parametrize("kernel", [RBF, Kernel("linear", 7.0), Kernel("poly", 0.3, 2, 1.0)])
def test_agrees_with_libsvm(kernel, rows):
    x, y = smooth(rows, 3)
    peer = SVR(kernel=kernel.kind, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0, C=0.5, tol=1e-7)
    assert solve(x, y, Settings(kernel, 0.5, 0.1)).fitted == pytest.approx(peer.fit(x, y).predict(x), abs=1e-4)


@pytest.mark.parametrize("rows", [2, 10, 60, 600])
def test_with_no_free_row_the_intercept_is_libsvms_midpoint(rows):
    x, y = smooth(rows, 2)
    solution = solve(x, y, Settings(RBF, 1e-6, 0.0))
    assert set(solution.dual) == {-1e-6, 1e-6}
    peer = SVR(gamma=0.5, C=1e-6, epsilon=0.0, tol=1e-9).fit(x, y)
    assert solution.intercept == pytest.approx(peer.intercept_[0], abs=1e-9)


@pytest.mark.parametrize(("y", "epsilon", "constant"), [([3.0], 0, 3), ([0.1] * 3, 0, 0.1), ([1.0, 2, 5], 2, 3)])
def test_a_tube_that_holds_every_row_gives_a_constant(y, epsilon, constant):
    solution = solve(CROP_X[: len(y)], np.array(y), Settings(RBF, 1.0, epsilon))
    assert not solution.dual.any()
    assert set(solution.fitted) == {solution.intercept} == {constant}


@pytest.mark.parametrize("rows", [12, 100, 700])
@pytest.mark.parametrize(("unit", "offset"), [(1e-8, 0), (1e8, 0), (1e-150, 0), (1, 2.0**30)])
def test_units_do_not_matter(rows, unit, offset):
    x, y = smooth(rows, 3)
    y = np.round(y * 1024) / 1024
    plain = solve(x, y, Settings(RBF, 3.0, 0.1))
    other = solve(x, y * unit + offset, Settings(RBF, 3.0 * unit, 0.1 * unit))
    assert other.dual / unit == pytest.approx(plain.dual, abs=1e-6)


@pytest.mark.parametrize("rows", [50, 800])
def test_timestamps(rows):
    seconds = np.arange(rows)[:, None] * 60.0
    y, settings = np.sin(seconds[:, 0] / 300), Settings(Kernel("rbf", 1e-5), 10.0, 0.01)
    assert_optimal(seconds, y, settings, solve(seconds + 1.7e9, y, settings))


@pytest.mark.parametrize(("seed", "fewest", "most"), [(20845, 100, 1500), (22426, 100, 1500), (10932, 500, 2500)])
def test_epsilon_zero_with_many_rows_next_to_the_fit(seed, fewest, most):
    x, y, settings = hard_problem(seed, fewest, most)
    assert settings.epsilon == 0
    assert_optimal(x, y, settings, solve(x, y, settings))


@pytest.mark.parametrize(("rows", "columns"), [(15, 2), (200, 3), (900, 70), (3000, 3)])
def test_the_matern_kernel(rows, columns):
    (x, y), settings = smooth(rows, columns), Settings(Kernel("matern", 0.2 / columns), 30.0, 0.15)
    assert_optimal(x, y, settings, solve(x, y, settings))


def test_huge_cost():
    x, y = smooth(100, 1)
    settings = Settings(RBF, 1e6, 0.1)
    assert_optimal(x, y, settings, solve(x, y, settings))


@pytest.mark.parametrize(
    ("rows", "scale", "settings"),
    [
        (100, 1, Settings(RBF, 1e14, 0.1)),
        (600, 1, Settings(RBF, 1e14, 0.1)),
        (10, 1, Settings(RBF, 1e300, 0.1)),
        (6, 1e7, Settings(Kernel("linear", 1), 1.0, 0.1)),
        (300, 1e7, Settings(Kernel("linear", 1), 1.0, 0.1)),
        (10, 1e3, Settings(Kernel("poly", 1, 200), 1.0, 0.1)),
    ],
)
def test_an_answer_that_rounding_would_spoil_is_refused(rows, scale, settings):
    x, y = smooth(rows, 1)
    with pytest.raises(FitError, match="lower C"):
        solve(x * scale, y, settings)


def test_a_kernel_that_overflows_float32_is_refused():
    x, y = smooth(600, 8)
    with pytest.raises(FitError, match="Scale the data"):
        solve(x * 1e7, y, Settings(Kernel("poly", 1 / 8), 1.0, 0.1))


def test_identical_rows_get_identical_weights():
    x, y = (np.concatenate([part] * 3) for part in smooth(40, 2))
    settings = Settings(RBF, 0.1, 0.1)
    solution = solve(x, y, settings)
    assert_optimal(x, y, settings, solution)
    assert (solution.dual.reshape(3, 40) == solution.dual[:40]).all()


def test_a_singular_kernel_matrix_from_a_sheet():
    matrix = np.array(pasted(gram(ARTICLE.kernel, CROP_X, CROP_X).tolist()))
    assert solve_gram(matrix, CROP_Y, 40.0, 0.1).dual == pytest.approx(ARTICLE_DUAL, abs=1e-8)


@pytest.mark.parametrize(
    ("matrix", "message"), [([[1, 0.5], [0.4, 1]], "row 1, column 2 is 0.5"), ([[1, 2], [2, 1]], "semi-definite")]
)
def test_a_matrix_that_is_no_kernel_is_refused(matrix, message):
    with pytest.raises(UserError, match=message):
        solve_gram(np.array(matrix, float), np.array([1.0, 2.0]), 1.0, 0.1)


@pytest.mark.parametrize("slip", [0, 1e-13, 1e-6, -1e-6])
def test_the_intercept_from_weights_that_solver_left_near_their_bounds(slip):
    dual = ARTICLE_DUAL - slip * np.sign(ARTICLE_DUAL)
    residual = CROP_Y - gram(ARTICLE.kernel, CROP_X, CROP_X) @ dual
    assert intercept(dual, residual, 40.0, 0.1) == pytest.approx(ARTICLE_INTERCEPT, abs=1e-9 + 10 * abs(slip))


def test_the_intercept_with_no_free_row():
    # The first row allows up to 4 - 0.5, the second from -3 + 0.5, and the third from 0.5 to 1.5.
    assert intercept(np.array([2 - 1e-6, -2, 1e-7]), np.array([4.0, -3, 1]), 2.0, 0.5) == 1
    assert math.isfinite(intercept(np.array([2.0, 2]), np.array([4.0, -3]), 2.0, 0.5))


@pytest.mark.parametrize("rows", [200, 700])
def test_a_fit_does_not_depend_on_what_ran_before(rows):
    script = f"""
import numpy as np
from xlregress.core import svr
x, settings = np.sin(np.arange(2.0 * {rows}) ** 2).reshape(-1, 2), svr.Settings(svr.Kernel("rbf", 0.5), 10, 0.1)
def answer():
    dual = svr.solve(x, x[:, 0] ** 2, settings).dual
    return dual.tobytes(), svr.predict(settings.kernel, x, dual, 0, x).tobytes()
first = answer()
svr.compile_kernels()
assert all(answer() == first for _ in range(20))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_small_work_loads_no_numba():
    script = """
import sys, numpy as np
from xlregress.core import svr
assert not {"numba", "scipy.optimize", "scipy.linalg"} & set(sys.modules)
x, kernel = np.sin(np.arange(600.0) ** 2).reshape(300, 2), svr.Kernel("rbf", 0.5)
svr.predict(kernel, x, svr.solve(x, x[:, 0], svr.Settings(kernel, 1, 0.1)).dual, 0, x)
svr.nearest_distance(x, x, 5)
assert not {"numba", "scipy.optimize"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
