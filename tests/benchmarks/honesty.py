"""The headline R² where there is nothing to predict."""

import numpy as np

from tests.benchmarks.timing import heading, row
from tests.reports.tables import analysed

SEEDS = range(100, 130)


def walks(random, rows):
    return random.normal(size=(rows, 4)).cumsum(axis=0)


def replicates(random, rows):
    table = np.repeat(random.normal(size=(rows // 3, 5)), 3, axis=0)
    return random.permutation(table + random.normal(size=table.shape) * [0.02, 0.02, 0.02, 0.02, 0.1])


def honesty():
    heading("Headline R²: median, and the share of tables at 0.2 or more", "Table", "Rows", "SVR", "OLS")
    for make in (walks, replicates):
        for rows in (30, 60, 240):
            tables = [make(np.random.default_rng(seed), rows).tolist() for seed in SEEDS]
            tables = [[[f"c{at}" for at in range(len(table[0]))], *table] for table in tables]
            scores = [
                np.array([analysed(kind, table).validation.scores.r2 for table in tables]) for kind in ("svr", "ols")
            ]
            row(make.__name__, rows, *(f"{np.median(each):.2f}, {np.mean(each >= 0.2):.0%}" for each in scores))
