"""An SVR with no settings on generated tables, where the truth is known: its edges, and its intervals' coverage."""

import itertools
import time

import numpy as np

from tests.benchmarks.timing import cells, heading, row, shown
from xlregress import udfs


def predicted(x, y, new_x, options=""):
    return np.array(udfs.SVR_PREDICT(cells(y), cells(x), cells(new_x), options), float)


def tuned(x, y, new_x):
    return predicted(x, y, new_x, udfs.SVR_TUNE(cells(y), cells(x), "kernel=rbf"))[:, 0]


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def composite(factors, centres, reach):
    """A central composite design."""
    corners, axes = itertools.product([-1, 1], repeat=factors), reach * np.eye(factors)
    return np.array([*corners, *axes, *-axes, *np.zeros((centres, factors))])


def quadratic_terms(x):
    pairs = itertools.combinations_with_replacement(x.T, 2)
    return np.column_stack([np.ones(len(x)), x, *(one * other for one, other in pairs)])


def designed():
    """Test RMSE, with the noise, on designs of 13 to 28 runs."""
    surfaces = {
        "A peak": lambda x, rng: np.exp(
            -((x - rng.uniform(-0.6, 0.6, x.shape[1])) ** 2) @ rng.uniform(0.1, 0.4, x.shape[1])
        ),
        "A yield that saturates": lambda x, rng: -np.expm1(-np.exp(x @ rng.normal(0, 0.5, x.shape[1]))),
        "A wave": lambda x, rng: np.sin(x @ rng.normal(0, 0.6, x.shape[1])) + 0.3 * x[:, 0] * x[:, 1],
        "Exactly a quadratic": lambda x, rng: (terms := quadratic_terms(x)) @ rng.normal(size=terms.shape[1]),
    }
    designs = [composite(2, 5, 1.414), composite(3, 1, 1), composite(3, 6, 1.682), composite(4, 4, 2)]
    heading("Designed experiments", "Surface", "RMSE over a quadratic's", "Over the tuned textbook SVR's")
    for name, surface in surfaces.items():
        ratios = []
        for seed, (x, noise, _) in enumerate(itertools.product(designs, (0.3, 1.5), range(4))):
            rng = np.random.default_rng(1000 + seed)
            new_x = rng.uniform(-1, 1, (300, x.shape[1]))
            truth = surface(np.vstack([x, new_x]), rng)
            truth = 50 + 10 * (truth - truth.mean()) / truth[: len(x)].std()
            y, new_y = np.split(truth + rng.normal(0, noise, len(truth)), [len(x)])
            fitted = quadratic_terms(new_x) @ np.linalg.lstsq(quadratic_terms(x), y)[0]
            known = 40 + 10 * x, y, 40 + 10 * new_x
            own = rmse(predicted(*known)[:, 0] - new_y)
            ratios.append([own / rmse(each - new_y) for each in (fitted, tuned(*known))])
        row(name, *(f"{each:.2f}" for each in np.exp(np.log(ratios).mean(axis=0))))


def edge_tables(rng):
    """Name, x, y, new x and the truth there."""
    x, new_x = rng.random((500, 8)), rng.random((1000, 8))
    y, truth = friedman(x) + rng.normal(size=500), friedman(new_x)
    yield "500 rows of Friedman's function", x, y, new_x, truth
    for factor in (3, 1000):
        yield (
            f"The same, with 5% of y {factor:,} times too large",
            x,
            y * np.where(np.arange(500) % 20, 1, factor),
            new_x,
            truth,
        )
    yield "The same, with no noise", x, friedman(x), new_x, truth
    yield "The same, with every row typed three times", np.tile(x, (3, 1)), np.tile(y, 3), new_x, truth

    amounts, peaks = (
        rng.gamma(4.0, size=(360, 8)),
        np.exp(-(((np.linspace(0, 1, 400) - rng.random((8, 1))) / 0.08) ** 2)),
    )
    amounts /= amounts.sum(axis=1, keepdims=True)
    spectra = amounts @ peaks + rng.normal(0, 0.002, (360, 400))
    scattered = spectra * rng.lognormal(0, 0.3, (360, 1)) + rng.normal(0, 0.3, (360, 1))
    for name, each in (("60 spectra of 400 columns", spectra), ("The same, with a baseline and a gain", scattered)):
        yield name, each[:60], 100 * amounts[:60, 0] + rng.normal(0, 0.3, 60), each[60:], 100 * amounts[60:, 0]

    x = rng.normal(size=(400, 300))
    truth = 3 * x[:, 7] + 2 * x[:, 100] - 2 * np.abs(x[:, 250])
    yield (
        "100 rows of 300 columns, of which 3 matter",
        x[:100],
        truth[:100] + rng.normal(size=100),
        x[100:],
        truth[100:],
    )

    levels, x = rng.permutation(2500) % 300, rng.random((2500, 5))
    levels[:300] = np.arange(300)
    truth = friedman(x) + rng.normal(0, 3, 300)[levels]
    x = np.column_stack([x.astype(object), [f"site {level}" for level in levels]])
    yield "1,500 rows with 300 levels", x[:1500], truth[:1500] + rng.normal(size=1500), x[1500:], truth[1500:]


def edges():
    designed()
    heading("Edges: RMSE from the truth", "Table", "No settings", "Tuned textbook SVR")
    for name, x, y, new_x, truth in edge_tables(np.random.default_rng(0)):
        row(name, *(f"{rmse(each - truth):.3g}" for each in (predicted(x, y, new_x)[:, 0], tuned(x, y, new_x))))


def longest():
    heading("100,000 rows of Friedman's function", "Noise", "Time", "RMSE from the truth")
    rng = np.random.default_rng(0)
    x, new_x = rng.random((100_000, 8)), rng.random((1000, 8))
    for noise in (1, 0):
        start = time.perf_counter()
        errors = predicted(x, friedman(x) + rng.normal(0, noise, len(x)), new_x)[:, 0] - friedman(new_x)
        row(noise, shown(time.perf_counter() - start), f"{rmse(errors):.3g}")


def noisy_tables(rng, rows):
    """Name, x, the truth and the noise's deviation."""
    x = rng.normal(size=(rows, 4))
    wave = 3 * np.sin(x[:, 0]) + x[:, 1] * x[:, 2]
    yield "Even noise", x, wave, np.full(rows, 0.5)
    yield "Little noise", x, wave, np.full(rows, 0.05)
    yield "Noise that grows with a column", x, wave, 0.5 * np.exp(0.6 * x[:, 0])
    yield "Noise from a column that has no effect", x, wave, 0.2 + 0.8 * np.abs(x[:, 3])
    yield "Noise in proportion to y", x, np.exp(3 + wave / 4), 0.15 * np.exp(3 + wave / 4)


def log_in_time(rng, rows, memory):
    """Two columns that drift, and errors that do."""
    from scipy.signal import lfilter

    slow = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(rows + 500, 3)), axis=0)[500:]
    x = np.column_stack([slow[:, :2], rng.normal(size=rows)])
    return x, 2 * np.sin(x[:, 0]) + x[:, 1] + x[:, 2] ** 2 / 2 + slow[:, 2] + rng.normal(0, 0.2, rows)


def intervals(repeats=8):
    columns = "Overall", "Worst fifth by noise", "By prediction", "By distance"
    heading("Coverage of the 95% limits", "Table", "Rows", *columns)
    for rows in (100, 500):
        found = {}
        for seed in range(repeats * (2 if rows == 100 else 1)):
            rng = np.random.default_rng(seed)
            for name, x, truth, noise in noisy_tables(rng, rows + 1000):
                y = truth + noise * rng.normal(size=len(x))
                middle, lower, upper = predicted(x[:rows], y[:rows], x[rows:], "interval=prediction").T
                held = (lower <= y[rows:]) & (y[rows:] <= upper)
                distances = np.linalg.norm(x[rows:, None] - x[:rows], axis=2).min(axis=1)
                fifths = [held[np.argsort(by)].reshape(5, -1).mean(axis=1) for by in (noise[rows:], middle, distances)]
                found.setdefault(name, []).append(fifths)
        for name, fifths in found.items():
            row(name, rows, *(f"{each:.3f}" for each in (np.mean(fifths), *np.mean(fifths, axis=0).min(axis=1))))
    for memory in (0.9, 0.99):
        held = []
        for seed in range(3 * repeats):
            x, y = log_in_time(np.random.default_rng(seed), 440, memory)
            _, lower, upper = predicted(x[:400], y[:400], x[400:], "interval=prediction").T
            held.append((lower <= y[400:]) & (y[400:] <= upper))
        row(f"The next 40 rows of a log, autocorrelation {memory}", 400, f"{np.mean(held):.3f}", "", "", "")
