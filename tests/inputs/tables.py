"""Small tables, and ways to look at their fits."""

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
