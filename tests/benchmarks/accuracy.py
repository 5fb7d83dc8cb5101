"""Test errors on real tables with no settings: `python -m tests.benchmarks.accuracy RELEASED [CACHE]`.

RELEASED is a checkout of 1d06a16, whose tuned SVR is one peer. CatBoost's defaults are the other. CACHE is a folder
that keeps the peers' predictions, which take about ten minutes.
"""

import os
import pickle
import subprocess
import sys

import numpy as np

from tests.benchmarks.accuracy_tables import categories_of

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
