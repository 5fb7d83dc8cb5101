"""Suggestions: whether their limits hold, how few experiments the loop needs, and how long they take.

Seeds below 1000 were used in development. The published figures are from those above.
"""

import time
import warnings
from functools import cache

import numpy as np
from scipy.special import ndtr

from xlregress import udfs
from xlregress.functions.model import row_model
from xlregress.inputs.grid import read_grid
from xlregress.models.suggestions import SuggestOptions, best_cases

FIRST_SEED = 1000


def _cells(x, y):
    return [["y"], *y[:, None].tolist()], [[f"x{at}" for at in range(1, x.shape[1] + 1)], *x.tolist()]


def _suggested(x, y, fit=udfs.SVR_FIT, fit_options=None):
    known_y, known_x = _cells(x, y)
    _, *rows = udfs.MODEL_SUGGEST(fit(known_y, known_x, fit_options), known_x, "max", None)
    return np.array([row[: x.shape[1] + 3] for row in rows])


def _peak(x):
    return 10 * np.exp(-4 * np.square(x - [0.7, 0.3, 0.6, 0.5]).sum(axis=1))


def _friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def _blend(x):
    return x @ [6, 3, 0, 2, 1] + 25 * x[:, 0] * x[:, 1] - 15 * x[:, 0] * x[:, 3] + 60 * x[:, :3].prod(axis=1)


def _ridge(x):
    """Rises along the rows, and falls away where there are none."""
    return 4 * x[:, 0] + 3 * x[:, 1] - 2 * x[:, 2] - 0.5 * x[:, 3] - 8 * x.var(axis=1)


def _quadratic(x):
    return -8 * np.square(x - 0.65).sum(axis=1) + 3 * x[:, 0]


def _uniform(rows, columns):
    return lambda random: random.uniform(size=(rows, columns))


def _correlated(random):
    return random.normal(size=(150, 1)) * 0.5 + random.normal(size=(150, 6)) * 0.2


# The truth, its rows, the noise, and the fit.
KNOWN = {
    "a peak, 60 x 4": (_peak, _uniform(60, 4), 0.5),
    "Friedman's first, 200 x 10": (_friedman, _uniform(200, 10), 1.0),
    "a mixture, 80 x 5": (_blend, lambda random: random.dirichlet([1.5] * 5, 80), 0.3),
    "correlated columns, 150 x 6": (_ridge, _correlated, 0.5),
    "mostly noise, 30 x 5": (lambda x: x[:, 0], _uniform(30, 5), 1.0),
    "a quadratic by OLS, 40 x 3": (_quadratic, _uniform(40, 3), 0.5, udfs.OLS_FIT, "degree=2"),
    "a peak by a straight line, 60 x 4": (_peak, _uniform(60, 4), 0.5, udfs.OLS_FIT, None),
}


def suggested_limits(seeds=range(FIRST_SEED, FIRST_SEED + 30)):
    """The 95% limits are for a new measurement, so that share is the one to compare with 95%."""
    print("| Problem | Truth inside | A new measurement inside | Prediction less truth | Truth less the best row's |")
    print("|---|---|---|---|---|")
    for name, (truth, draw, noise, *fit) in KNOWN.items():
        found = []
        for seed in seeds:
            random = np.random.RandomState(seed)
            x = draw(random)
            y = truth(x) + random.normal(0, noise, len(x))
            rows = _suggested(x, y, *fit)
            true, (predicted, low, high) = truth(rows[:, :-3]), rows[:, -3:].T
            measured = ndtr((high - true) / noise) - ndtr((low - true) / noise)
            gain = true[0] - truth(x)[y.argmax()]
            inside = (low <= true) & (true <= high)
            found.append([inside.mean(), measured.mean(), (predicted - true).mean() / noise, gain / noise])
        inside, measured, bias, gain = np.mean(found, axis=0)
        print(f"| {name} | {inside:.0%} | {measured:.0%} | {bias:+.1f} noise sd | {gain:+.1f} noise sd |", flush=True)


def _branin(x):
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    return -((b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10)


def _camel(x):
    a, b = 4 * x[:, 0] - 2, 2 * x[:, 1] - 1
    return -((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2)


def _hartmann(widths, centres):
    return lambda x: np.exp(-(widths * np.square(x[:, None] - np.array(centres) / 1e4)).sum(axis=2)) @ [1, 1.2, 3, 3.2]


def _ackley(x):
    z = 5 * x - 2
    return 20 * np.exp(-0.2 * np.sqrt(np.square(z).mean(axis=1))) + np.exp(np.cos(2 * np.pi * z).mean(axis=1))


STANDARD = {
    "Branin": (_branin, 2),
    "Six-hump camel": (_camel, 2),
    "Hartmann 3": (
        _hartmann(
            [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
            [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]],
        ),
        3,
    ),
    "Ackley 4": (_ackley, 4),
    "Hartmann 6": (
        _hartmann(
            [
                [10, 3, 17, 3.5, 1.7, 8],
                [0.05, 10, 17, 0.1, 8, 14],
                [3, 3.5, 1.7, 10, 17, 8],
                [17, 8, 0.05, 10, 0.1, 14],
            ],
            [
                [1312, 1696, 5569, 124, 8283, 5886],
                [2329, 4135, 8307, 3736, 1004, 9991],
                [2348, 1451, 3522, 2883, 3047, 6650],
                [4047, 8828, 8732, 5743, 1091, 381],
            ],
        ),
        6,
    ),
}
START, MOST, TOP_SHARE, NOISE = 10, 60, 0.01, 0.05


@cache
def _target_and_noise(name):
    truth, width = STANDARD[name]
    values = truth(np.random.RandomState(0).uniform(size=(200_000, width)))
    return np.quantile(values, 1 - TOP_SHARE), NOISE * values.std()


def ours(x, y, _, count=1):
    """MODEL_SUGGEST without the limits of its predictions, which would take most of the time."""
    model = row_model(read_grid(udfs.SVR_FIT(*_cells(x, y)), "model"))
    return best_cases(model, x, "max", (), SuggestOptions(explore=True, count=count)).cases


def ours_by_fives(x, y, random):
    return ours(x, y, random, 5)


def at_random(x, _, random):
    return random.uniform(size=(1, x.shape[1]))


def gaussian_process(x, y, random):
    """Matérn 5/2 with a width for each column and fitted noise. Expected improvement, over 5,000 points and then locally."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    kernel = ConstantKernel(1, (0.01, 1000)) * Matern([0.5] * x.shape[1], (0.03, 30), 2.5) + WhiteKernel(
        0.01, (1e-6, 1)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=1, random_state=random).fit(
            x, y
        )
    best, noise = model.predict(x).max(), model.kernel_.k2.noise_level * y.var()

    def improvement(points):
        mean, sd = model.predict(points, return_std=True)
        sd = np.sqrt(np.maximum(sd**2 - noise, 1e-12))
        z = (mean - best) / sd
        return sd * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))

    points = random.uniform(size=(5000, x.shape[1]))
    for step in (0.1, 0.03, 0.01):
        top = points[np.argsort(-improvement(points))[:10]]
        points = np.vstack([top, np.clip(np.repeat(top, 50, axis=0) + random.normal(0, step, (500, x.shape[1])), 0, 1)])
    return points[[improvement(points).argmax()]]


def experiments_needed(name, propose, seed, most=MOST):
    """With the first ten, until one's true value is in the top 1% of the space. A start that has one is drawn again."""
    (truth, width), (target, noise), random = STANDARD[name], _target_and_noise(name), np.random.RandomState(seed)
    while True:
        x = np.column_stack([random.permutation(np.linspace(0, 1, START)) for _ in range(width)])
        if truth(x).max() < target:
            break
    y = truth(x) + random.normal(0, noise, START)
    while truth(x).max() < target and len(x) < most:
        new = propose(x, y, random)
        x, y = np.vstack([x, new]), np.append(y, truth(new) + random.normal(0, noise, len(new)))
    return len(x) if truth(x).max() >= target else np.inf


def exploring(seeds=range(FIRST_SEED, FIRST_SEED + 20), methods=(ours, ours_by_fives, gaussian_process)):
    print(
        f"Experiments in all: median, mean with a miss counted as {MOST}, and misses. Noise is {NOISE:.0%} of the spread."
    )
    print("| Function | Random search |", " | ".join(method.__name__.replace("_", " ") for method in methods), "|")
    print("|---" * (2 + len(methods)) + "|")
    for name in STANDARD:
        chance = [experiments_needed(name, at_random, seed, 5000) for seed in range(200)]
        cells = [
            f"{np.median(chance):g}, {np.mean(np.minimum(chance, MOST)):.1f}, {np.mean(np.array(chance) > MOST):.0%}"
        ]
        for method in methods:
            needed = np.array([experiments_needed(name, method, seed) for seed in seeds])
            cells.append(f"{np.median(needed):g}, {np.minimum(needed, MOST).mean():.1f}, {np.mean(needed > MOST):.0%}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def suggesting():
    """Seconds, with the model already fitted. The first call also works out the model's limits."""
    print("| Rows x columns | Fit | First MODEL_SUGGEST | With other limits | MODEL_EFFECT |\n|---|---|---|---|---|")
    _suggested(*(lambda x: (x, _friedman(x)))(np.random.RandomState(0).uniform(size=(400, 5))))
    for fit, rows in (
        (udfs.SVR_FIT, 100),
        (udfs.SVR_FIT, 1000),
        (udfs.SVR_FIT, 10_000),
        (udfs.OLS_FIT, 1000),
        (udfs.OLS_FIT, 10_000),
    ):
        random = np.random.RandomState(FIRST_SEED)
        x = random.uniform(size=(rows, 10))
        known_y, known_x = _cells(x, _friedman(x) + random.normal(size=rows))
        model, times = fit(known_y, known_x), []
        for function, *arguments in (
            (udfs.MODEL_SUGGEST, "max"),
            (udfs.MODEL_SUGGEST, "max", "x1<=0.5; x2+x3=1"),
            (udfs.MODEL_EFFECT, "x1"),
        ):
            start = time.perf_counter()
            assert len(function(model, known_x, *arguments)) > 5
            times.append(f"{time.perf_counter() - start:.2f}")
        print(f"| {rows:,} x 10 | {model[0][1]} |", " | ".join(times), "|", flush=True)
