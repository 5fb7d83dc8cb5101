"""A model's own error at a row, without the noise: the deviation of a Gaussian process that has seen the training rows."""

from dataclasses import dataclass

import numpy as np

from xlregress import progress
from xlregress.core import svr
from xlregress.core.learning.likelihood import similarity
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

_MOST_CANDIDATES = 1200
_ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Process:
    """Its covariance is deviation² × (kernel + 1 + Σ slope_variance a b + (Σ bend_scale a b)²), and its noise's is deviation² × noise."""

    kernel: svr.Kernel
    deviation: float
    noise: float
    slope_variances: Floats
    bend_scales: Floats

    def covariance(self, a: Floats, b: Floats) -> Floats:
        if self.kernel.is_radial:
            scale = np.sqrt(2 * self.kernel.gamma)
            values = similarity(a * scale, b * scale, self.kernel.kind)[0]
        else:
            values = svr.kernel_matrix(self.kernel, a, b)
        if self.bend_scales.any():
            values += (a @ (b * self.bend_scales).T) ** 2
        return values + 1 + a @ (b * self.slope_variances).T

    def variances(self, z: Floats) -> Floats:
        return (
            svr.kernel_diagonal(self.kernel, z) + 1 + (z * z) @ self.slope_variances + ((z * z) @ self.bend_scales) ** 2
        )

    def given(self, z: Floats, most: int) -> "Uncertainty":
        """At most `most` landmarks stand for the rows, each with as little noise as the rows nearest to it would leave."""
        from scipy.linalg import solve_triangular

        with single_blas_thread():
            candidates = z[:: -(-len(z) // _MOST_CANDIDATES)]
            landmarks, counts = z, np.ones(len(z))
            if len(z) > most:
                landmarks = candidates[self._spread_out(candidates, most)]
                distances = self.variances(landmarks) - 2 * self.covariance(candidates, landmarks)
                counts = np.bincount(distances.argmin(axis=1), minlength=len(landmarks)) * len(z) / len(candidates)
            covariance = self.covariance(landmarks, landmarks)
            noises = self.noise / np.maximum(counts, 1.0) + 1e-13 * np.trace(covariance)
            factor = np.linalg.cholesky(covariance + np.diag(noises))
            return Uncertainty(self, landmarks, solve_triangular(factor, np.eye(len(factor)), lower=True))

    def _spread_out(self, z: Floats, count: int) -> Indices:
        """Each next row is the one that those before it say least about."""
        left, factor, chosen = self.variances(z), np.zeros((count, len(z))), np.zeros(count, np.intp)
        floor = self.noise * count / len(z) + 1e-10 * left.max()
        covariance = self.covariance(z, z)
        for done in range(count):
            # Rounded, so that rows which tie are chosen alike from a model table that was pasted.
            chosen[done] = row = left.astype(np.float32).argmax()
            factor[done] = (covariance[row] - factor[:done, row] @ factor[:done]) / np.sqrt(max(left[row], 0.0) + floor)
            left -= factor[done] ** 2
            left[row] = -np.inf
        return chosen


@dataclass(frozen=True, eq=False)
class Uncertainty:
    process: Process
    landmarks: Floats
    whitener: Floats  # The inverse of the Cholesky factor of their covariance.

    def at(self, z: Floats) -> Floats:
        left = self.process.variances(z)
        with single_blas_thread():
            for start in range(0, len(z), _ROWS_AT_ONCE):
                progress.report(start / len(z))
                rows = slice(start, start + _ROWS_AT_ONCE)
                left[rows] -= np.square(self.process.covariance(z[rows], self.landmarks) @ self.whitener.T).sum(axis=1)
        return self.process.deviation * np.sqrt(np.maximum(left, 0.0))
