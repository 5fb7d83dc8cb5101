"""Tables for the report tests, and a report in one call."""

import numpy as np

from xlregress.inputs.grid import read_grid
from xlregress.inputs.options import read_options
from xlregress.kinds import KINDS
from xlregress.reports.analysis import Request

# Each would be taken for a formula, a list, a wildcard or a date if it were not kept as text.
AWKWARD_LEVELS = ["=1+1", 'a,"b"', "a*", "a?c", "abc", "1/2 size", "東京"]
GIVEN = "C=10; epsilon=0.05; gamma=0.2"


def mixed_table(rows=80, seed=0):
    """A header, then a timestamp, a category, two numbers, a constant and a positive y."""
    random = np.random.RandomState(seed)
    stamp, width, depth = 1.7e9 + 1000 * random.rand(rows), random.randn(rows), 1e-3 * random.rand(rows)
    level = np.arange(rows) % len(AWKWARD_LEVELS)
    y = 50 + 3 * np.sin(width) + 2 * width**2 + level + 2000 * depth + (stamp - 1.7e9) / 500 + random.randn(rows) / 3
    body = zip(
        stamp.tolist(),
        [AWKWARD_LEVELS[at] for at in level],
        width.tolist(),
        depth.tolist(),
        [7.0] * rows,
        y.tolist(),
        strict=True,
    )
    return [["stamp", "{=1}", "=1+1", "https://example.com/a!B1", "same", "=SUM(A1)"], *map(list, body)]


def numeric_table(rows, columns, seed=0):
    random = np.random.RandomState(seed)
    x = random.randn(rows, columns)
    y = 20 + 3 * x[:, 0] + x[:, -1] ** 2 + random.randn(rows) / 2
    return [[*(f"x{at}" for at in range(columns)), "y"], *np.column_stack([x, y]).tolist()]


def analysed(kind, table, options="", **more):
    """The last column is y."""
    [found] = (each for each in KINDS if each.command == kind)
    return found.analyse(Request(read_grid(table, "table"), table[0][-1], read_options(options, found.options), **more))
