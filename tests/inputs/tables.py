"""Small tables, and ways to look at their fits."""

import numpy as np

from tests.support import column, first_column
from xlregress.udfs import MODEL_INFO

X = [[1.0, 7.0], [2.0, 3.0], [3.0, 9.0], [4.0, 1.0], [5.0, 5.0], [6.0, 8.0], [7.0, 2.0], [8.0, 6.0]]
Y = column([5.0 + 2 * a - b for a, b in X])
ODD_Y = [3.0, 5.0, 8.0, 11.0, 9.0, 20.0]
LABELLED = [[name, x] for name, x in zip("ABCDEF", [1.0, 2.0, 3.0, 5.0, 4.0, 9.0], strict=True)]


def estimates(model):
    return [row[1] for row in MODEL_INFO(model, "coefficients")[1:]]


def notes(model):
    return " ".join(first_column(MODEL_INFO(model, "notes")))


def beside(table, values):
    return [[*row, value] for row, value in zip(table, values, strict=True)]


def innocent_table(random):
    """Rows with y last, and how many are samples: small counts, sorted columns, outliers at either end."""
    count = int(random.choice([5, 6, 8, 10, 12, 20, 50]))
    draws = [
        lambda: random.poisson(random.choice([1, 3, 10]), count),
        lambda: random.integers(1, 6, count),
        lambda: random.integers(0, random.choice([100, 3000, 60_000]), count),
        lambda: random.normal(50, 10, count).round(random.integers(3)),
        lambda: np.ceil(random.pareto(1.0, count)),
        lambda: np.arange(count) * random.integers(1, 4) + random.choice([0, 1, 2, 2001]),
    ]
    columns = [draws[random.integers(len(draws))]().astype(float) for _ in range(random.integers(2, 6))]
    if random.random() < 0.4:
        columns = [
            np.sort(values)[:: random.choice([1, -1])] if random.random() < 0.7 else values for values in columns
        ]
    if random.random() < 0.5:
        end = random.choice([0, -1])
        for values in columns[-random.integers(1, len(columns) + 1) :]:
            values[end] = np.round((values.max() + 1) * random.uniform(2, 12))
    rows = np.column_stack(columns).tolist()
    if random.random() < 0.5:
        names = [f"site {at}" for at in range(count)] if random.random() < 0.5 else random.choice(list("pq"), count)
        rows = [[str(name), *row] for name, row in zip(names, rows, strict=True)]
    return [list("abcdef"[: len(rows[0])])] * (random.random() < 0.6) + rows, count
