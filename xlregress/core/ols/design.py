"""The weighted design matrix Z, a block of rows at a time, so that it need not stand whole in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress import progress
from xlregress.core.ols.basis import Basis, Matrix
from xlregress.core.ols.twofold import Twofold
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

_KEPT_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Design:
    basis: Basis
    kept: Indices  # The terms that have a column.
    x: Matrix
    root_weights: Floats | None = None

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Callers must not change them."""
        for rows in self._rows():
            yield rows, self._block(rows) if self._whole is None else self._whole[rows]

    def blocks_in(self, order: Indices) -> Iterator[tuple[Indices, Floats]]:
        for rows in self._rows():
            yield order[rows], self._block(order[rows]) if self._whole is None else self._whole[order[rows]]

    def precise_blocks(self) -> Iterator[tuple[slice, Twofold]]:
        for rows in self._rows():
            block = self.basis.precisely_at(self.x[rows])[:, self._columns]
            yield rows, block if self.root_weights is None else block * Twofold.of(self.root_weights[rows, None])

    def weighted(self, values: Floats) -> Floats:
        return values if self.root_weights is None else values * self.root_weights

    def times(self, coordinates: Floats) -> Floats:
        with single_blas_thread():
            return np.concatenate([np.empty(0), *(block @ coordinates for _, block in self.blocks())])

    def squared_lengths(self, matrix: Floats) -> Floats:
        """Of the rows of Z times the matrix."""
        products = (block @ matrix for _, block in self.blocks())
        with single_blas_thread():
            return np.concatenate([np.empty(0), *(np.einsum("ij,ij->i", product, product) for product in products)])

    def _block(self, rows: slice | Indices) -> Floats:
        block = self.basis.at(self.x[rows])[:, self._columns]
        return block if self.root_weights is None else block * self.root_weights[rows, None]

    @cached_property
    def _whole(self) -> Floats | None:
        """A fit and its statistics pass over Z five times, so it is kept where it is small enough."""
        if len(self.x) * len(self.kept) > _KEPT_CELLS:
            return None
        whole = np.empty((len(self.x), len(self.kept)), order="F")
        for rows in self._rows():
            whole[rows] = self._block(rows)
        return whole

    @property
    def _columns(self) -> Indices | slice:
        return slice(None) if len(self.kept) == len(self.basis.terms) else self.kept

    def _rows(self) -> Iterator[slice]:
        for rows in self.basis.blocks(len(self.x)):
            # The number of passes is not known beforehand, so this only lets the watcher stop the work.
            progress.report(0.0)
            yield rows
