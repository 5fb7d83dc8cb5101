"""A kernel matrix whose values are computed when they are needed."""

import math
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from xlregress.core.svr.kernels import Array, Kernel, kernel_diagonal
from xlregress.core.svr.problem import ROUNDING
from xlregress.table import Floats, Indices

# An error in a residual that is a small part of the tolerance.
NEGLIGIBLE = 5e-11


class EvaluatedGram:
    """`exact` values are in float64, and `rough` ones in float32, whose errors are `roughness` times as large.

    The squared distance ‖a‖² + ‖b‖² - 2a·b is one product of two longer rows, which is quicker than differences, and
    can skip the zeros that levels leave. But its error grows with the norms, and with the `largest` weight.
    """

    def __init__(self, engine: ModuleType, kernel: Kernel, x: Floats, largest: float) -> None:
        self.engine, self._kernel, self._x = engine, kernel, x
        self.diagonal = kernel_diagonal(kernel, x)
        self.rank = len(x)
        self.roughness = 2.0**29
        self._rough_by_products = self._exact_by_products = True
        if kernel.is_radial:
            # A middle value rather than the mean, so that a column that mostly holds one value is mostly 0.
            sample = np.sort(x[:: 1 + len(x) // 200], axis=0)
            self._centre = sample[len(sample) // 2]
        self._scaled, self._norms = self._in_kernel_units(x)
        if kernel.is_radial:
            norms = self._norms
            self.roughness *= 1 + math.sqrt(norms.mean())
            self._rough_by_products = norms.max() < 1000 and norms.mean() < 30
            self._exact_by_products = self._rough_by_products and ROUNDING * largest * np.linalg.norm(norms) < 3e-11

    def _in_kernel_units(self, x: Floats) -> tuple[Floats, Floats]:
        """Rows for which the kernel's scale is 1, and their squared norms."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = x - self._centre if self._kernel.is_radial else x.copy()
            scaled *= math.sqrt(self._kernel.scale)
            if self._kernel.is_radial:
                np.clip(scaled, -1e15, 1e15, out=scaled)
            return scaled, np.einsum("ij,ij->i", scaled, scaled)

    def _products(self, scaled: Floats, norms: Floats, dtype: type) -> Any:
        """The values with other rows, which are in the kernel's units."""
        kernel = self._kernel
        if kernel.is_radial:
            sources = _beside(self._scaled, -2.0, self._norms, 1.0, dtype)
            return self.engine.Values((kernel.shape, 0.0), sources, _beside(scaled, 1.0, 1.0, norms, dtype))
        sources = _beside(self._scaled, 1.0, kernel.offset, 0.0, dtype)
        return self.engine.Values((kernel.shape, 0.0), sources, _beside(scaled, 1.0, 1.0, 0.0, dtype))

    def exact_with(self, x: Floats) -> Any:
        if not self._exact_by_products:
            return self.engine.Values((self._kernel.shape, self._kernel.scale), self._x, x)
        scaled, norms = (self._scaled, self._norms) if x is self._x else self._in_kernel_units(x)
        return self._products(scaled, norms, np.float64)

    @cached_property
    def exact(self) -> Any:
        return self.exact_with(self._x)

    @cached_property
    def rough(self) -> Any:
        if self._rough_by_products:
            return self._products(self._scaled, self._norms, np.float32)
        scaled = self._scaled.astype(np.float32)
        return self.engine.Values((self._kernel.shape, 1.0), scaled, scaled)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return self.exact.block(rows, columns)[:, : len(columns)]

    def times(self, weights: Floats) -> Floats:
        """A last small correction needs no float64: its error is far below the tolerance."""
        small = self.roughness * ROUNDING * np.linalg.norm(weights) * self.diagonal.max() < NEGLIGIBLE
        return (self.rough if small else self.exact).times(weights)


def _beside(x: Floats, factor: float, first: Floats | float, second: Floats | float, dtype: type) -> Array:
    """A multiple of x, and two more columns."""
    result: Array = np.empty((len(x), x.shape[1] + 2), dtype)
    with np.errstate(over="ignore"):
        np.multiply(x, factor, out=result[:, :-2], casting="same_kind")
        result[:, -2], result[:, -1] = first, second
    return result
