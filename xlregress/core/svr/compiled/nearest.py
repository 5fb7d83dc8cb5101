"""Nearest rows by branch and bound: whole groups of training rows are ruled out by the box around them."""

import numba
import numpy as np

from xlregress.core.svr.compiled.evaluation import panels_of
from xlregress.core.svr.compiled.lanes import BYTES, compiled, filled, greater_of, largest, load, multiply_add, store
from xlregress.core.threads import share, turns
from xlregress.table import Floats, Indices

WIDTH = BYTES // 8
GROUP = 128  # A whole number of lanes.


def nearest_squares(train: Floats, x: Floats, count: int) -> Floats:
    ordered = np.ascontiguousarray(train[_grouped(train)])
    starts = np.arange(0, len(train), GROUP)
    boxes = (end.reduceat(ordered, starts) for end in (np.minimum, np.maximum))
    panels, lows, highs = (panels_of(each, *map(np.arange, each.shape)) for each in (ordered, *boxes))
    order = _grouped(x)
    result = np.empty((len(x), count))

    def fill(part: slice) -> None:
        best = np.full((len(order[part]), count), np.inf)
        _search(panels, len(train), lows, highs, np.ascontiguousarray(x[order[part]]), best)
        result[order[part]] = best

    share(turns(len(x), len(x) * train.size), fill)
    return result


def _grouped(x: Floats) -> Indices:
    """An order in which the rows of each group are near each other, from halving along the widest column."""
    groups, waiting = [], [np.arange(len(x))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= GROUP:
            groups.append(rows)
        else:
            column = x[rows[:: 1 + len(rows) // 64]].var(axis=0).argmax()
            half = -(-len(rows) // (2 * GROUP)) * GROUP
            rows = rows[np.argpartition(x[rows, column], half)]
            waiting += [rows[half:], rows[:half]]
    return np.concatenate(groups)


@numba.njit(inline="always")
def _visit(panels: Floats, rows: int, group: int, x: Floats, row: int, best: Floats, squares: Floats) -> None:
    """Keeps the row's best distances in rising order."""
    last = best.shape[1] - 1
    for start in range(group * GROUP, min((group + 1) * GROUP, rows), WIDTH):
        lanes = filled(panels, 0.0)
        for column in range(x.shape[1]):
            difference = load(panels, start * x.shape[1] + column * WIDTH) - x[row, column]
            lanes = multiply_add(difference, difference, lanes)
        if largest(best[row, last] - lanes) > 0:
            store(squares, 0, lanes)
            for lane in range(min(WIDTH, rows - start)):
                if squares[lane] < best[row, last]:
                    place = last
                    while place and best[row, place - 1] > squares[lane]:
                        best[row, place] = best[row, place - 1]
                        place -= 1
                    best[row, place] = squares[lane]


@compiled
def _search(panels: Floats, rows: int, lows: Floats, highs: Floats, x: Floats, best: Floats) -> None:
    groups, columns = -(-rows // GROUP), x.shape[1]
    batch = 32
    to_boxes, squares = np.empty((batch, len(lows) * WIDTH)), np.empty(WIDTH)
    for first in range(0, len(x), batch):
        count = min(batch, len(x) - first)
        for member in range(count):
            for panel in range(len(lows)):
                total = filled(x, 0.0)
                for column in range(columns):
                    at, value = (panel * columns + column) * WIDTH, x[first + member, column]
                    outside = greater_of(greater_of(load(lows, at) - value, value - load(highs, at)), 0.0)
                    total = multiply_add(outside, outside, total)
                store(to_boxes[member], panel * WIDTH, total)
        # Neighbouring rows take the groups together, nearest first, so that each is fetched from memory once.
        for group in np.argsort(to_boxes[count // 2, :groups]):
            for member in range(count):
                if to_boxes[member, group] < best[first + member, -1]:
                    _visit(panels, rows, group, x, first + member, best, squares)
