"""Test errors on real tables with no settings: `python -m tests.benchmarks.accuracy RELEASED [CACHE]`.

RELEASED is a checkout of 1d06a16, whose tuned SVR is one peer. CatBoost's defaults are the other. CACHE is a folder
that keeps the peers' predictions, which take about ten minutes.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.accuracy_tables import DEVELOPMENT, HELD_OUT, categories_of
from tests.benchmarks.timing import afresh, heading, row, seconds, shown, summary
from xlregress import udfs

LEVEL = 0.95
_RELEASED = """
import pickle, sys
from xlregress import udfs
results = []
for y, x, new_x in pickle.load(sys.stdin.buffer):
    options = [*udfs.SVR_TUNE(y, x), ["interval", "prediction"]]
    results.append(udfs.SVR_PREDICT(y, x, new_x, options)[1:])
pickle.dump(results, sys.stdout.buffer)
"""


def ranges(x, y, new_x):
    """known_y, known_x and new_x as Excel sends them, with headers."""
    known, new = ((tuple(each), *map(tuple, each.to_numpy(object).tolist())) for each in (x, new_x))
    return (("y",), *((value,) for value in y.tolist())), known, new


def released(splits, checkout):
    """For every test row: the prediction and its limits."""
    sent = pickle.dumps([ranges(x, y, new_x) for x, y, new_x, _ in splits])
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", _RELEASED]
    done = subprocess.run(command, input=sent, stdout=subprocess.PIPE, cwd=checkout, env=environment, check=True)
    return np.concatenate(pickle.loads(done.stdout)).astype(float)


def catboost(x, y, new_x):
    from catboost import CatBoostRegressor

    model = CatBoostRegressor(verbose=False, allow_writing_files=False)
    return model.fit(x, y, cat_features=categories_of(x)).predict(new_x)


def peers(source, checkout, cache):
    """Columns: the released prediction, lower and upper, then CatBoost's prediction."""
    path = cache / f"{source.name.replace('/', '-')}.npy"
    if not path.exists():
        splits = list(source.splits())
        boosted = np.concatenate([catboost(*split[:3]) for split in splits])
        np.save(path, np.column_stack([released(splits, checkout), boosted]))
    return np.load(path)


def ours(x, y, new_x, options="interval=prediction"):
    return np.array(udfs.SVR_PREDICT(*ranges(x, y, new_x), options)[1:], float)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def geometric_mean(values):
    return np.exp(np.mean(np.log(values), axis=0))


def is_held(limits, y):
    return (limits[:, 1] <= y) & (y <= limits[:, 2])


def interval_score(limits, y):
    """Gneiting and Raftery's: the width, and 2 / (1 - level) times each miss."""
    misses = np.maximum(limits[:, 1] - y, 0) + np.maximum(y - limits[:, 2], 0)
    return np.mean(limits[:, 2] - limits[:, 1] + 2 / (1 - LEVEL) * misses)


def compare(title, sources, checkout, cache):
    columns = "RMSE over 1d06a16's tuned", "Over CatBoost's", "Interval score over 1d06a16's", "Coverage"
    heading(title, "Table", *columns, "1d06a16's coverage")
    found = []
    for source in sources:
        splits, others = list(source.splits()), peers(source, checkout, cache)
        y, own = np.concatenate([each[3] for each in splits]), np.concatenate([ours(*each[:3]) for each in splits])
        ratios = [rmse(own[:, 0] - y) / rmse(others[:, at] - y) for at in (0, 3)]
        ratios.append(interval_score(own, y) / interval_score(others, y))
        found.append([*ratios, is_held(own, y).mean(), is_held(others, y).mean()])
        row(source.name, *(f"{each:.3f}" for each in found[-1]))
    row("Geometric mean", *(f"{each:.3f}" for each in geometric_mean(found)))
    row("Worst", *(f"{each:.3f}" for each in (*np.max(found, axis=0)[:3], *np.min(found, axis=0)[3:])))


def few_rows(sources, checkout, cache):
    """Four samples of each size from each table, without the categories that they could not cover."""
    heading("Few rows of the same tables", "Rows", "RMSE over 1d06a16's tuned", "Worst table", "Coverage", "1d06a16's")
    for count in (12, 20, 30):
        ratios, held = [], []
        for source in sources:
            x, y = source.load()
            x = x.drop(columns=categories_of(x))
            starts = range(0, 4 * count, count)
            trains = [np.isin(np.arange(len(y)), np.arange(start, start + count) % len(y)) for start in starts]
            splits = [(x[train], y[train], x[~train][:200], y[~train][:200]) for train in trains]
            path = cache / f"{source.name.replace('/', '-')}-{count}.npy"
            if not path.exists():
                np.save(path, released(splits, checkout))
            y, own = np.concatenate([each[3] for each in splits]), np.concatenate([ours(*each[:3]) for each in splits])
            ratios.append(rmse(own[:, 0] - y) / rmse(np.load(path)[:, 0] - y))
            held.append([is_held(each, y).mean() for each in (own, np.load(path))])
        row(count, *(f"{each:.3f}" for each in (geometric_mean(ratios), max(ratios), *np.mean(held, axis=0))))


def learning():
    """A fit with no settings and its predictions, from cells to cells, beside CatBoost's defaults on all cores."""
    heading("A fit with no settings", "Table", "Rows", "Columns", "Ours", "CatBoost", "Ratio")
    tables = {source.name.split("/")[1]: source for source in HELD_OUT}
    small = {"possum": 100, "penguins": 250, "chem_proc_yield": 140, "CPS1985": 500, "Produc": 750, "babies": 1100}
    small |= {"gapminder": 1200, "hotel_rates": 1200, "NOxEmissions": 1200}
    for sizes in (small, {"Chicago": 5000, "txhousing": 7000, "NOxEmissions": 8000, "hotel_rates": 15_000}):
        ratios = []
        for name, count in sizes.items():
            x, y = tables[name].load(count)
            own = seconds(afresh(udfs.SVR_PREDICT, *ranges(x, y, x[:100])), budget=1)
            other = seconds(partial(catboost, x, y, x[:100]), budget=1)
            ratios.append(other / own)
            row(name, len(y), x.shape[1], shown(own), shown(other), f"{ratios[-1]:.1f}")
        row("Geometric mean", "", "", "", "", summary(ratios))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as spare:
        checkout, cache = Path(sys.argv[1]).resolve(), Path(sys.argv[2] if len(sys.argv) > 2 else spare)
        compare("Development tables", DEVELOPMENT, checkout, cache)
        compare("Held-out tables", HELD_OUT, checkout, cache)
        few_rows(HELD_OUT, checkout, cache)
