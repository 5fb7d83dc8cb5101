"""Kernel values in bulk, in the precision of the arrays given.

Targets are laid out in panels: as many rows as there are lanes, column by column. Each lane works on one target, in
an order that depends on no other and on no thread. A source keeps only the entries that are not 0 of its sparse
columns, so a category costs as much as one number, however many levels it has.
"""

from functools import cached_property
from typing import Any

import numba
import numpy as np

from xlregress.core.svr.compiled.lanes import (
    BYTES,
    compiled,
    compiled_bare,
    decay,
    filled,
    greater_of,
    lesser_of,
    load,
    multiply_add,
    square_root,
    store,
)
from xlregress.core.svr.kernels import MATERN, RBF, Array, Form
from xlregress.core.threads import share, turns
from xlregress.table import Floats, Indices, Mask

# Sums run over this many terms at a time, which keeps their rounding error small.
SUM_BLOCK = 64
# Each source's entries and their places in a panel, how many it has, and how many of them are in the dense columns, which lead.
Sources = tuple[Array, Array, Array, int]


class Values:
    def __init__(self, form: Form, sources: Array, targets: Array) -> None:
        self._form, self._targets = (int(form[0]), float(form[1])), np.require(targets, requirements=["C", "W"])
        dense = (sources[:: 1 + len(sources) // 200] != 0).mean(axis=0) > (-1 if form[1] else 0.5)
        self._order = np.argsort(~dense, kind="stable")
        self._sources = _packed(np.require(sources, requirements=["C", "W"]), self._order, dense)
        self._steps = float(self._sources[2].mean()) + 12
        self.cost = 0.03 * self._steps

    @cached_property
    def _panels(self) -> Array:
        return panels_of(self._targets, np.arange(len(self._targets)), self._order)

    def times(self, weights: Floats) -> Floats:
        rows, panels = np.flatnonzero(weights != 0), self._panels
        weights, result = weights.astype(panels.dtype), np.empty(panels.shape[::2], panels.dtype)
        share(
            turns(len(panels), result.size * len(rows) * self._steps),
            lambda part: _sums(self._form, panels[part], self._sources, rows, weights, result[part]),
        )
        return result.ravel()[: len(self._targets)]

    def block(self, rows: Indices, columns: Indices, space: Array | None = None) -> Array:
        """Its columns are padded to whole lanes."""
        panels = panels_of(self._targets, columns, self._order)
        shape = len(rows), panels.shape[0] * panels.shape[2]
        block: Array = np.ndarray(shape, panels.dtype, space)
        share(
            turns(len(rows), block.size * self._steps),
            lambda part: _block(self._form, panels, self._sources, rows[part], block[part]),
        )
        return block


@compiled
def panels_of(x: Array, rows: Indices, columns: Indices) -> Array:
    width = BYTES // x.itemsize
    count = -(-len(rows) // width)
    space = np.zeros((count * len(columns) + 1) * width, x.dtype)
    skip = -np.intp(space.ctypes.data) % 64 // x.itemsize  # So that no load spans two cache lines.
    panels = space[skip : skip - width].reshape(count, len(columns), width)
    for at, row in enumerate(rows):
        panel, lane, source = panels[at // width], np.uintp(at % width), x[row]
        for column in range(len(columns)):
            panel[column, lane] = source[np.uintp(columns[column])]
    return panels


@compiled
def _packed(x: Array, order: Indices, is_dense: Mask) -> Sources:
    counts, dense = np.empty(len(x), np.intp), is_dense.sum()
    for row in range(len(x)):
        count = 0
        for column in range(x.shape[1]):
            count += is_dense[column] | (x[row, column] != 0)
        counts[row] = count
    shape = len(x), counts.max() + 1
    entries, columns = np.zeros(shape, x.dtype), np.zeros(shape, np.uint32)
    for row in range(len(x)):
        at = np.uintp(0)
        for column in range(len(order)):
            entries[row, at], columns[row, at] = x[row, np.uintp(order[column])], column * (BYTES // x.itemsize)
            at += np.uintp((column < dense) | (entries[row, at] != 0))
    return entries, columns, counts, dense


@numba.njit(inline="always")
def _values(form: Form, panels: Array, panel: int, sources: Sources, first: Any, second: Any) -> Any:
    """For two sources at once, which keeps the processor's pipelines full."""
    (shape, scale), (entries, columns, counts, dense) = form, sources
    width = panels.shape[2]
    start = panel * panels.shape[1] * width
    a = b = filled(panels, 0.0)
    if scale:
        for at in range(dense):
            x = load(panels, start + at * width)
            one, other = x - entries[first, np.uintp(at)], x - entries[second, np.uintp(at)]
            a, b = multiply_add(one, one, a), multiply_add(other, other, b)
        a, b = a * scale, b * scale
    else:
        for at in range(dense):
            x = load(panels, start + at * width)
            a, b = multiply_add(x, entries[first, np.uintp(at)], a), multiply_add(x, entries[second, np.uintp(at)], b)
        for entry in range(np.uintp(dense), np.uintp(max(counts[first], counts[second]))):
            a = multiply_add(load(panels, start + columns[first, entry]), entries[first, entry], a)
            b = multiply_add(load(panels, start + columns[second, entry]), entries[second, entry], b)
    if shape == RBF:
        return decay(a), decay(b)
    if shape == MATERN:
        return _matern(a), _matern(b)
    base_a, base_b = a, b
    for _ in range(shape - 1):
        a, b = a * base_a, b * base_b
    return a, b


@numba.njit(inline="always")
def _matern(square: Any) -> Any:
    r = square_root(lesser_of(greater_of(square, 0.0), 1e4))
    value = decay(r)
    return multiply_add(value, r, value)


@compiled_bare
def _sums(form: Form, panels: Array, sources: Sources, rows: Indices, weights: Array, result: Array) -> None:
    width = panels.shape[2]
    for panel in range(len(panels)):
        total = filled(panels, 0.0)
        for start in range(0, len(rows), SUM_BLOCK):
            end = min(start + SUM_BLOCK, len(rows))
            part = filled(panels, 0.0)
            for at in range(start, end, 2):
                first, second = np.uintp(rows[at]), np.uintp(rows[min(at + 1, end - 1)])
                a, b = _values(form, panels, panel, sources, first, second)
                part = multiply_add(a, weights[first], part)
                if at + 1 < end:
                    part = multiply_add(b, weights[second], part)
            total = total + part
        store(result, panel * width, total)


@compiled_bare
def _block(form: Form, panels: Array, sources: Sources, rows: Indices, block: Array) -> None:
    width, stride = panels.shape[2], block.shape[1]
    for start in range(0, len(rows), 16):
        end = min(start + 16, len(rows))
        for panel in range(len(panels)):
            for first in range(start, end, 2):
                second = min(first + 1, end - 1)
                a, b = _values(form, panels, panel, sources, np.uintp(rows[first]), np.uintp(rows[second]))
                store(block, first * stride + panel * width, a)
                store(block, second * stride + panel * width, b)
