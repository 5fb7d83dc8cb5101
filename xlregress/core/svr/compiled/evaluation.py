"""Kernel values in bulk, in the precision of the arrays given.

The rows that a result is for are laid out in panels: as many rows as there are lanes, column by column. Each lane
works on one row, in an order that depends on no other row and on no thread.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from xlregress.core.svr.compiled.lanes import (
    BYTES,
    compiled,
    filled,
    fused_multiply_add,
    fused_power_of_two,
    greater_of,
    load,
    multiply_add,
    power_of_two,
    square_root,
    store,
)
from xlregress.core.svr.kernels import SUM_BLOCK
from xlregress.core.threads import share, turns
from xlregress.table import Floats, Indices

Array = NDArray[Any]
# `Kernel.form`, and whether to fuse, which is quicker but rounds unlike numpy. Fused, degree 0 stands for 2 ** a·b.
Form = tuple[float, float, int, bool]


def panels_of(x: Array) -> Array:
    width = BYTES // x.itemsize
    full, rest = divmod(len(x), width)
    panels = np.empty((full + (rest > 0), x.shape[1], width), x.dtype)
    panels[:full] = x[: full * width].reshape(full, width, x.shape[1]).transpose(0, 2, 1)
    panels[full:, :, :rest], panels[full:, :, rest:] = x[full * width :].T, 0.0
    return panels


def kernel_sums(form: Form, panels: Array, sources: Array, weights: Array) -> Floats:
    """Σ weight * kernel(source, row) for each row of the panels, and for their padding."""
    result = np.empty(panels.shape[::2], panels.dtype)
    share(
        turns(len(panels), result.size * len(sources) * (sources.shape[1] + 10)),
        lambda part: _sums(form, panels[part], sources, weights, result[part]),
    )
    return result.ravel()


def fill_block(form: Form, sources: Array, panels: Array, block: Array) -> None:
    """A row of the block for each source, and a column for each row of the panels, with or without their padding."""
    share(
        turns(len(sources), block.size * (sources.shape[1] + 10)),
        lambda part: _block(form, panels, sources[part], block[part]),
    )


@numba.njit(inline="always")
def squared_distances(panels: Array, panel: int, sources: Array, source: int) -> Any:
    _, columns, width = panels.shape
    total = filled(panels, 0.0)
    for column in range(columns):
        difference = load(panels, (panel * columns + column) * width) - sources[source, column]
        total = multiply_add(difference, difference, total)
    return total


@numba.njit(inline="always")
def _values(form: Form, panels: Array, panel: int, sources: Array, first: int, second: int) -> Any:
    """For two sources at once, which keeps the processor's pipelines full."""
    scale, degree, fused = form[0], form[2], form[3]
    if degree <= 0 and not fused:
        a, b = squared_distances(panels, panel, sources, first), squared_distances(panels, panel, sources, second)
        if degree:
            return _matern(a * scale), _matern(b * scale)
        return power_of_two(a * scale), power_of_two(b * scale)
    _, columns, width = panels.shape
    a = b = filled(panels, 0.0)
    if fused:
        for column in range(columns):
            x = load(panels, (panel * columns + column) * width)
            a, b = fused_multiply_add(x, sources[first, column], a), fused_multiply_add(x, sources[second, column], b)
    else:
        for column in range(columns):
            x = load(panels, (panel * columns + column) * width)
            a, b = multiply_add(x, sources[first, column], a), multiply_add(x, sources[second, column], b)
    if degree == 0:
        return fused_power_of_two(a), fused_power_of_two(b)
    return _polynomial(form, a), _polynomial(form, b)


@numba.njit(inline="always")
def _matern(power: Any) -> Any:
    root = square_root(0.0 - greater_of(power, -1e4))
    return (root * np.log(2) + 1.0) * power_of_two(0.0 - root)


@numba.njit(inline="always")
def _polynomial(form: Form, products: Any) -> Any:
    scale, offset, degree = form[:3]
    value = base = products * scale + offset
    for _ in range(degree - 1):
        value = value * base
    return value


@compiled
def from_products(form: Form, matrix: Floats, start: int, end: int, norms: Floats) -> None:
    """Turns a·b into kernel values, in rows `start` to `end` and up to column `end`. Rows are padded to whole lanes."""
    for row in range(start, end):
        for column in range(0, end, BYTES // 8):
            at = row * matrix.shape[1] + column
            products = load(matrix, at)
            if form[2] == 0:
                store(matrix, at, fused_power_of_two(products * 2.0 - norms[row] - load(norms, column)))
            else:
                store(matrix, at, _polynomial(form, products))


@compiled
def _sums(form: Form, panels: Array, sources: Array, weights: Array, result: Array) -> None:
    width = panels.shape[2]
    for panel in range(len(panels)):
        total = filled(panels, 0.0)
        for start in range(0, len(sources), SUM_BLOCK):
            end = min(start + SUM_BLOCK, len(sources))
            part = filled(panels, 0.0)
            for source in range(start, end, 2):
                a, b = _values(form, panels, panel, sources, source, min(source + 1, end - 1))
                part = multiply_add(a, weights[source], part)
                if source + 1 < end:
                    part = multiply_add(b, weights[source + 1], part)
            total = total + part
        store(result, panel * width, total)


@compiled
def _block(form: Form, panels: Array, sources: Array, block: Array) -> None:
    width, stride = panels.shape[2], block.shape[1]
    last = np.empty((2, width), block.dtype)
    for start in range(0, len(sources), 16):
        end = min(start + 16, len(sources))
        for panel in range(len(panels)):
            at = panel * width
            for first in range(start, end, 2):
                second = min(first + 1, end - 1)
                a, b = _values(form, panels, panel, sources, first, second)
                if at + width <= stride:
                    store(block, first * stride + at, a)
                    store(block, second * stride + at, b)
                else:
                    store(last, 0, a)
                    store(last, width, b)
                    for lane in range(stride - at):
                        block[first, at + lane], block[second, at + lane] = last[0, lane], last[1, lane]


@compiled
def gather(matrix: Array, rows: Indices, columns: Indices, block: Array) -> None:
    """Copies a block out of a matrix, and fills any padding with zeros."""
    for at, row in enumerate(rows):
        source, target = matrix[row], block[at]
        for column in range(len(columns)):
            target[column] = source[np.uintp(columns[column])]
        for column in range(len(columns), len(target)):
            target[column] = 0.0
