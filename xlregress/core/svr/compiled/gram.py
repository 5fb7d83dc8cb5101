"""The kernel matrix of a large problem. Its values are computed when they are needed, unless that is too dear."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from xlregress.core.svr.compiled.evaluation import (
    Array,
    Form,
    fill_block,
    from_products,
    gather,
    kernel_sums,
    panels_of,
)
from xlregress.core.svr.kernels import Kernel, kernel_diagonal
from xlregress.core.svr.problem import ROUNDING
from xlregress.core.threads import share, turns
from xlregress.table import Floats, Indices

# float32 is padded to whole lanes.
WIDTH = 32
BAND = 128
# With this many columns, copying a value across the diagonal is quicker than computing it.
MIRRORED_COLUMNS = 64
# An error in a residual that is a small part of the tolerance.
NEGLIGIBLE = 5e-11


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def _fill_symmetric(matrix: Array, fill_band: Callable[[int, int], None]) -> None:
    """`fill_band` gives a band of rows up to the diagonal, and the rest is their mirror image."""
    count = len(matrix)

    def fill(start: int) -> None:
        end = min(start + BAND, count)
        matrix[start:end, count:] = 0.0
        fill_band(start, end)
        matrix[:start, start:end] = matrix[start:end, :start].T

    share(range(0, count, BAND)[::-1], fill)


class _Operands:
    """Rows in one precision, as the sources and the targets of `evaluation`."""

    def __init__(self, form: Form, sources: Floats, targets: Floats, dtype: type) -> None:
        self._form = form
        with np.errstate(over="ignore"):
            self._sources: Array = sources.astype(dtype, copy=False)
            self._targets: Array = targets.astype(dtype, copy=False)

    @cached_property
    def _panels(self) -> Array:
        return panels_of(self._targets)

    def times(self, weights: Floats) -> Floats:
        rows = np.flatnonzero(weights != 0)
        sources = self._sources.take(rows, axis=0)
        sums = kernel_sums(self._form, self._panels, sources, weights[rows].astype(sources.dtype))
        return sums[: len(weights)]

    def fill(self, rows: Indices, columns: Indices, block: Array) -> None:
        sources, panels = self._sources.take(rows, axis=0), panels_of(self._targets.take(columns, axis=0))

        def fill_band(start: int, end: int) -> None:
            fill_block(self._form, sources[start:end], panels[: -(-end // panels.shape[2])], block[start:end])

        if rows is columns and sources.shape[1] >= MIRRORED_COLUMNS:
            _fill_symmetric(block, fill_band)
        else:
            fill_block(self._form, sources, panels, block)


class _Stored:
    """The same interface for a matrix that is computed once."""

    def __init__(self, form: Form, x: Floats, norms: Floats | None) -> None:
        """With the rows' squared norms, the values come from their products, at which BLAS is quickest."""
        self._matrix = matrix = np.empty((len(x), padded(len(x))))
        if norms is None:
            rows = np.arange(len(x))
            _Operands(form, x, x, np.float64).fill(rows, rows, matrix)
            return
        padded_norms = np.append(norms, np.zeros(WIDTH))

        def fill_band(start: int, end: int) -> None:
            np.matmul(x[start:end], x[:end].T, out=matrix[start:end, :end])
            from_products(form, matrix, start, end, padded_norms)

        _fill_symmetric(matrix, fill_band)

    def times(self, weights: Floats) -> Floats:
        matrix = self._matrix[:, : len(weights)]
        return np.concatenate(share(turns(len(weights), matrix.size), lambda part: matrix[part] @ weights))

    def fill(self, rows: Indices, columns: Indices, block: Array) -> None:
        share(turns(len(rows), 10 * block.size), lambda part: gather(self._matrix, rows[part], columns, block[part]))


class EvaluatedGram:
    """`exact` works in float64, and `rough` in float32, whose errors are `roughness` times as large."""

    def __init__(self, kernel: Kernel, x: Floats, cost: float, store: bool = False) -> None:
        self.diagonal = kernel_diagonal(kernel, x)
        self.rank, self.columns = x.shape
        self.roughness = 2.0**29
        self.exact: _Operands | _Stored
        self.rough: _Operands | _Stored
        form, scaled, norms = (*kernel.form, kernel.form[2] > 0), x, self.diagonal
        rough_by_products = exact_by_products = True
        if form[2] <= 0:
            scaled, norms = _in_kernel_units(kernel, x)
            self.roughness *= 1 + math.sqrt(norms.mean())
            # 2a·b - ‖a‖² - ‖b‖² is one product, and quicker than differences, but its error grows with the norms.
            rough_by_products = kernel.kind == "rbf" and norms.max() < 1000 and norms.mean() < 30
            exact_by_products = rough_by_products and ROUNDING * cost * float(np.linalg.norm(norms)) < 3e-11
        if store:
            self.exact = self.rough = _Stored(form, scaled, norms) if exact_by_products else _Stored(form, x, None)
            return
        exact = rough = (form, x, x)
        if form[2] <= 0:
            rough = _expanded(scaled, norms) if rough_by_products else ((-1.0, 0.0, form[2], False), scaled, scaled)
            exact = rough if exact_by_products else exact
        self.exact, self.rough = _Operands(*exact, np.float64), _Operands(*rough, np.float32)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        block = np.empty((len(rows), len(columns)))
        self.exact.fill(rows, columns, block)
        return block

    def times(self, weights: Floats) -> Floats:
        """A last small correction needs no float64: its error is far below the tolerance."""
        small = self.roughness * ROUNDING * np.linalg.norm(weights) * self.diagonal.max() < NEGLIGIBLE
        return (self.rough if small else self.exact).times(weights)


def _in_kernel_units(kernel: Kernel, x: Floats) -> tuple[Floats, Floats]:
    """Centred rows for which the RBF kernel is 2 ** -‖a - b‖², and their squared norms."""
    with np.errstate(over="ignore"):
        scaled = x - x.mean(axis=0)
        scaled *= math.sqrt(-kernel.form[0])
    np.clip(scaled, -1e15, 1e15, out=scaled)
    return scaled, np.einsum("ij,ij->i", scaled, scaled)


def _expanded(scaled: Floats, norms: Floats) -> tuple[Form, Floats, Floats]:
    """Sources and targets whose product is 2a·b - ‖a‖² - ‖b‖²."""
    ones = np.ones(len(scaled))
    return (1.0, 0.0, 0, True), np.column_stack([2 * scaled, -norms, ones]), np.column_stack([scaled, ones, -norms])
