"""The Cholesky factor of the kernel matrix of some rows, with the work shared between threads."""

import numpy as np
import scipy

from xlregress import progress
from xlregress.core.svr.problem import ROUNDING, Problem
from xlregress.core.threads import share
from xlregress.table import Floats, Indices

BAND = 256


class Factor:
    """LL' = K + a ridge at the level of rounding, so that duplicate rows and kernels of low rank have a factor too.

    The ridge only damps steps, and does not move the optimum: along a flat direction the step is so long that it
    ends at a bound, and elsewhere the next step takes up what this one left.

    L is kept as bands of rows, each a rectangle and a triangle. That halves its memory, and lets it grow.
    """

    def __init__(self, problem: Problem, rows: Indices, diagonal: Floats | None = None) -> None:
        """`diagonal` is added to K's."""
        self._problem = problem
        self._added = 1e-13 / problem.bounds if diagonal is None else diagonal
        self._ridge = 4 * ROUNDING * len(rows) ** 0.5
        self._bands: list[tuple[slice, Floats, Floats]] = []
        self.rows = rows[:0]
        self.extend(rows)

    def extend(self, rows: Indices) -> None:
        done = len(self.rows)
        self.rows = np.concatenate([self.rows, rows])
        while done < len(self.rows):
            band = slice(done, min(done + BAND, len(self.rows)))
            progress.report(0.0)
            done = band.stop
            if not self._add_band(band):
                self._ridge *= 10
                self._bands, done = [], 0

    def _add_band(self, band: slice) -> bool:
        problem, rows = self._problem, self.rows[band]
        block = problem.gram.block(rows, self.rows[: band.stop])
        rectangle, corner = block[:, : band.start], block[:, band.start :].copy()
        corner.flat[:: len(rows) + 1] += self._ridge * problem.gram.diagonal[rows] + self._added[rows]
        if band.start:
            self.forward_rows(rectangle)
            corner -= sum(share(np.array_split(rectangle, 1 + (band.start > BAND), axis=1), lambda half: half @ half.T))
        triangle, failed = scipy.linalg.lapack.dpotrf(corner.T, lower=True, overwrite_a=True, clean=False)
        self._bands.append((band, rectangle, triangle))
        return not failed

    def forward_rows(self, vectors: Floats) -> Floats:
        """Replaces each row v with L⁻¹v."""
        large = len(vectors) >= 32 and vectors.size * vectors.shape[1] > 1e7
        share(np.array_split(vectors, 1 + large), self._forward_part)
        return vectors

    def _forward_part(self, vectors: Floats) -> None:
        first = vectors.any(axis=0).argmax()
        for band, rectangle, triangle in self._bands:
            if band.stop > first:
                progress.report(0.0)
                rest = vectors[:, band] - vectors[:, first : band.start] @ rectangle[:, first:].T
                vectors[:, band] = scipy.linalg.blas.dtrsm(1.0, triangle, rest.T, lower=True, overwrite_b=True).T

    def forward(self, vector: Floats) -> Floats:
        """L⁻¹v."""
        result = vector.copy()
        first = (vector != 0).argmax()
        for band, rectangle, triangle in self._bands:
            if band.stop > first:
                rest = result[band] - rectangle[:, first:] @ result[first : band.start]
                result[band] = scipy.linalg.blas.dtrsv(triangle, rest, lower=True)
        return result

    def backward(self, vector: Floats) -> Floats:
        """L'⁻¹v."""
        result = vector.copy()
        for band, rectangle, triangle in reversed(self._bands):
            result[band] = scipy.linalg.blas.dtrsv(triangle, result[band], lower=True, trans=True)
            result[: band.start] -= result[band] @ rectangle
        return result
