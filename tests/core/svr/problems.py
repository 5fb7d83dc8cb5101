"""Seeded problems that are meant to be hard, and a check of the optimum that shares no code with the solver."""

import math

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import Matern

from xlregress.core.svr import Kernel, Settings

EPS = np.finfo(float).eps


def gram(kernel, a, b):
    if kernel.kind == "rbf":
        return np.exp(-kernel.gamma * cdist(a, b, "sqeuclidean"))
    if kernel.kind == "matern":
        return Matern((2 * kernel.gamma) ** -0.5, nu=1.5)(a, b)
    return a @ b.T if kernel.kind == "linear" else (kernel.gamma * a @ b.T + kernel.coef0) ** kernel.degree


def assert_optimal(x, y, settings, solution):
    """The KKT conditions as textbooks give them, row by row, with the intercept that was returned."""
    dual, cost, epsilon = solution.dual, settings.cost, settings.epsilon
    used = dual != 0
    blocks = (gram(settings.kernel, part, x[used]) for part in np.array_split(x, 1 + len(x) // 100) if used.any())
    sums = [(block @ dual[used], np.abs(block) @ np.abs(dual[used])) for block in blocks]
    products, sizes = np.hstack(sums) if sums else np.zeros((2, len(x)))
    spread = np.std(y - y[0])
    floor = min(8 * EPS * sizes.max(), 4e-6 * spread)
    tolerance = 1e-9 * spread + floor + 4 * EPS * np.abs(y).max()
    fitted = products + solution.intercept
    error = y - fitted
    assert np.abs(dual).max() <= cost
    assert abs(math.fsum(dual)) <= 1e-14 * np.abs(dual).sum()
    assert np.abs(fitted - solution.fitted).max() <= tolerance
    assert (np.abs(error[dual == 0]) <= epsilon + tolerance).all()
    assert (np.sign(dual) * error >= epsilon - tolerance)[dual != 0].all()
    assert (np.sign(dual) * error <= epsilon + tolerance)[np.abs(dual) < cost].all()
    assert solution.kkt_violation * spread <= tolerance


def smooth(rows, columns, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return x, np.sin(2 * x[:, 0]) + x[:, -1] * x[:, 0] / 2 + noise * rng.normal(size=rows)


def with_levels(rows, seed=0):
    """Two numbers, a column that is mostly 0, and two categories as a column for each level."""
    rng = np.random.default_rng(seed)
    x, y = smooth(rows, 2, seed)
    levels = [np.eye(count)[rng.integers(count, size=rows)] for count in (3, 40)]
    x = np.column_stack([levels[0], x, rng.exponential(size=rows) * (rng.random(rows) < 0.2), levels[1]])
    return x, y + x @ np.cos(np.arange(x.shape[1])) / 2


def hard_problem(seed, fewest, most):
    """Ties, duplicates, outliers, exact fits, singular kernels and odd units, in every combination."""
    rng = np.random.default_rng(seed)
    rows = round(math.exp(rng.uniform(math.log(fewest), math.log(most))))
    columns = rng.choice([1, 1, 2, 3, 5, 10, 40])
    shape = (rows, columns)
    x = [
        rng.normal(size=shape),
        rng.uniform(-2, 2, size=shape),
        rng.integers(0, 2, size=shape) * 1.0,
        rng.integers(-2, 3, size=shape) * 1.0,
        rng.normal(size=shape)[rng.integers(0, rows // 3 + 1, size=rows)],
        rng.normal(size=shape)[rng.integers(0, rows // 3 + 1, size=rows)] + 1e-7 * rng.normal(size=shape),
        rng.normal(size=(rows, 1)) + 0.01 * rng.normal(size=shape),
        np.clip(rng.standard_t(2, size=shape), -20, 20) / 2,
    ][rng.integers(8)]
    line = x @ rng.normal(size=columns) / math.sqrt(columns)
    y = [line, np.sin(2 * line), line**2 / 2, np.sign(line), 0 * line][rng.integers(5)]
    y = y + rng.choice([0, 0.01, 0.3, 1]) * (rng.normal(size=rows) if rng.random() < 0.7 else rng.standard_t(2, rows))
    if rng.random() < 0.3:
        y = np.round(2 * y) / 2
    y = y / (y.std() or 1) if rng.random() < 0.5 else y
    kind = rng.choice(["rbf", "rbf", "matern", "linear", "poly"])
    is_radial = kind in ("rbf", "matern")
    gamma = 10 ** rng.uniform(*((-4, 2) if is_radial else (-1, 0))) / columns
    kernel = Kernel(str(kind), float(gamma), int(rng.integers(1, 4)), float(rng.choice([0, 1])))
    cost = rng.choice([0.01, 0.1, 1, 1, 10, 100, 1000] + ([1e4, 1e6] if is_radial else []))
    unit = rng.choice([1, 1, 1e-8, 1e8, 37.3])
    offset = rng.choice([0, 0, 5, 1e6])
    epsilon = rng.choice([0, 0, 0.01, 0.1, 0.1, 0.25, 0.5, 1])
    return x, (y + offset) * unit, Settings(kernel, float(cost * unit), float(epsilon * unit))
