"""A Gaussian process's marginal likelihood, with its gradient and its average information.

The covariance is the kernel + a constant + a linear trend + noise, times a variance that is profiled out. Blocks of
rows count as independent, so the work grows with the rows and not with their cube.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core.learning.sample import MEMORY, NOISE, QUADRATIC, SHARED, Y_POWER, Sample
from xlregress.table import Floats, Indices

Shape = Literal["matern", "rbf"]

# With more noise than this, float32 is exact enough, and twice as quick.
_NOISE_FOR_FLOAT32 = 3e-4
_NUDGE = 1e-5


class Setting(NamedTuple):
    """What stays fixed while the parameters move."""

    shape: Shape
    blocks: list[Indices]
    trust: Floats  # Of each row, up to 1: its noise variance is divided by this.


@dataclass(frozen=True, eq=False)
class Point:
    setting: Setting
    parameters: Floats
    loss: float  # Minus the log posterior.
    gradient: Floats
    curvature: Floats
    variance: float  # The kernel's.
    errors: Floats  # Of each row, predicted from the others of its block.
    error_variances: Floats  # Were the row trusted, and as a ratio to the kernel's.


def similarity(a: Floats, b: Floats, shape: str) -> tuple[Floats, Floats]:
    """The kernel at width 1, and minus twice its slope in the squared distance. They may be one array."""
    ones_a, ones_b = np.ones(len(a), a.dtype), np.ones(len(b), b.dtype)
    scale = 3.0 if shape == "matern" else 0.5
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), ones_a])
    values = left @ (scale * np.column_stack([-2 * b, ones_b, np.einsum("ij,ij->i", b, b)])).T
    # The upper limit keeps products of kernel values clear of subnormal numbers, which are slow.
    np.clip(values, 0.0, 900.0 if shape == "matern" else 30.0, out=values)
    if shape == "rbf":
        np.exp(np.negative(values, out=values), out=values)
        return values, values
    np.sqrt(values, out=values)
    decay = np.negative(values)
    np.exp(decay, out=decay)
    values += 1
    values *= decay
    decay *= 3
    return values, decay


def shared_noise(sample: Sample, rows: Indices, parameters: Floats) -> tuple[Floats, Floats]:
    """Its covariance, and the slope of that in the logarithm of its memory."""
    assert sample.links
    places = sample.links.places[rows]
    if not sample.links.in_time:
        return np.exp(parameters[SHARED]) * (places[:, None] == places), np.zeros((len(rows), len(rows)))
    apart = np.minimum(np.abs(places[:, None] - places) / np.exp(parameters[MEMORY]), 30.0)
    covariance = np.exp(parameters[SHARED] - apart)
    return covariance, covariance * apart


def inverted(matrix: Floats) -> tuple[Floats, float]:
    """The inverse, and half the log determinant. The matrix is overwritten."""
    from scipy.linalg import get_lapack_funcs

    factorise, invert = get_lapack_funcs(("potrf", "potri"), (matrix,))
    factor, failure = factorise(matrix.T, lower=True, overwrite_a=True)
    if failure:
        raise np.linalg.LinAlgError
    half_log = float(np.log(factor.diagonal()).sum(dtype=float))
    lower, _ = invert(factor, lower=True, overwrite_c=True)
    inverse = lower + lower.T
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse, half_log


def evaluate(sample: Sample, setting: Setting, parameters: Floats) -> Point:
    """Raises LinAlgError where rounding leaves the covariance without a factor."""
    if not sample.is_small and np.exp(parameters[NOISE]) > _NOISE_FOR_FLOAT32 * max(
        1.0, np.exp(parameters[sample.band_count : sample.powers.start]).sum()
    ):
        try:
            return _evaluate(sample, setting, parameters, np.float32)
        except np.linalg.LinAlgError:
            pass
    return _evaluate(sample, setting, parameters, np.float64)


def _evaluate(sample: Sample, setting: Setting, parameters: Floats, precision: type) -> Point:
    count, noise = len(sample.y), np.exp(parameters[NOISE])
    terms = sample.standardised(parameters)
    term_slopes = (sample.bent_terms(parameters[sample.powers] + _NUDGE) - terms[:, sample.bent]) / _NUDGE
    y, nudged = (sample.curve(parameters[Y_POWER] + each, setting.trust).apply(sample.y) for each in (0.0, _NUDGE))
    by_row: Floats = np.column_stack([y, (nudged - y) / _NUDGE, noise / setting.trust]).astype(precision)

    half_log = misfit = 0.0
    traces, pulls = np.zeros((2, len(parameters)))
    information = np.zeros((len(parameters), len(parameters)))
    errors, error_variances = np.zeros((2, count))
    for rows in setting.blocks:
        progress.report(0.0)
        block = _Block(sample, parameters, rows, terms[rows].astype(precision), term_slopes[rows].astype(precision))
        targets, target_slopes, noises = by_row[rows].T
        inverse, block_log = inverted(block.covariance(setting.shape, noises))
        dual = inverse @ targets
        moves, block_traces = block.derivatives(inverse, dual, noises)
        moves[:, Y_POWER] = -2 * target_slopes
        half_log, misfit = half_log + block_log, misfit + float(dual @ targets)
        traces += block_traces
        pulls += dual @ moves
        information += moves.T @ (inverse @ moves)
        errors[rows] = dual / inverse.diagonal()
        own = np.maximum(1 / inverse.diagonal() - noises, 0.0)
        # Beside an outlier's noise, the difference would be all rounding.
        error_variances[rows] = noise + np.where(noises * np.finfo(precision).eps < 0.01 * noise, own, np.median(own))
    if not (misfit > 0 and np.isfinite(information).all()):
        raise np.linalg.LinAlgError

    variance, prior = misfit / count, sample.prior
    pull_back = prior.precision @ (parameters - prior.mean)
    return Point(
        setting,
        parameters,
        half_log + count / 2 * np.log(variance) + pull_back @ (parameters - prior.mean) / 2,
        (traces - pulls / variance) / 2 + pull_back,
        (information - np.outer(pulls, pulls) / misfit) / (2 * variance) + prior.precision,
        variance,
        errors,
        error_variances,
    )


class _Block:
    """Some rows' covariance K. Each derivative takes only products of a square matrix with the terms."""

    def __init__(self, sample: Sample, parameters: Floats, rows: Indices, terms: Floats, term_slopes: Floats) -> None:
        # Most levels of a large category are absent from a block.
        present = np.flatnonzero(~sample.is_level | terms.any(axis=0))
        weights, deviations = (
            each[present].astype(terms.dtype)
            for each in (sample.weights(parameters), sample.trend_deviations(parameters))
        )
        terms = terms[:, present]
        self.bent = np.searchsorted(present, sample.bent)
        self.in_band = (sample.bands[present, None] == np.arange(sample.band_count)).astype(terms.dtype)
        self.stretched, self.stretched_slopes = (terms - terms.mean(axis=0)) * weights, term_slopes * weights[self.bent]
        self.linear, self.linear_slopes = terms * deviations, term_slopes * deviations[self.bent]
        # The derivatives of K that are whole matrices, by parameter. All but the memory's are also parts of K.
        self.whole = {}
        if sample.links:
            self.whole = dict(zip((SHARED, MEMORY), shared_noise(sample, rows, parameters), strict=True))
        if sample.is_quadratic:
            products, variance = terms @ terms.T, np.exp(parameters[QUADRATIC])
            self.whole[QUADRATIC] = variance * products**2
            self.quadratic = 2 * variance * products, terms[:, self.bent], term_slopes
        self.whole = {place: each.astype(terms.dtype) for place, each in self.whole.items()}

    def covariance(self, shape: Shape, noises: Floats) -> Floats:
        kernel, self.decay = similarity(self.stretched, self.stretched, shape)
        with_constant = np.column_stack([self.linear, np.ones_like(noises)])
        covariance = with_constant @ with_constant.T.copy()
        covariance += kernel
        for place in sorted(self.whole.keys() - {MEMORY}):
            covariance += self.whole[place]
        covariance.flat[:: len(noises) + 1] += noises
        return covariance

    def derivatives(self, inverse: Floats, dual: Floats, noises: Floats) -> tuple[Floats, Floats]:
        """For each parameter, a column dK × dual, and the trace of K⁻¹ dK."""
        z, dz, f, df = self.stretched, self.stretched_slopes, self.linear, self.linear_slopes
        bent, in_band, decay, column = self.bent, self.in_band, self.decay, dual[:, None]
        squares, products = (z * z) @ in_band, z[:, bent] * dz
        near, near_z = decay @ column, decay @ (z * column)
        trend = dual @ f
        moves = [
            2 * (z * near_z) @ in_band - squares * near - decay @ (squares * column),
            (f * trend) @ in_band,
            z[:, bent] * (decay @ (dz * column)) + dz * near_z[:, bent] - products * near - decay @ (products * column)
            + df * trend[bent] + f[:, bent] * (dual @ df),
            np.zeros_like(dual),
            noises * dual,
            *(self.whole[at] @ dual if at in self.whole else np.zeros_like(dual) for at in range(QUADRATIC, 0)),
        ]  # fmt: skip
        decay *= inverse
        by_z, by_f = 2 * (decay @ z - decay.sum(axis=1)[:, None] * z), inverse @ f
        traces: list[Any] = [
            (by_z * z).sum(axis=0) @ in_band,
            (by_f * f).sum(axis=0) @ in_band,
            (by_z[:, bent] * dz + 2 * by_f[:, bent] * df).sum(axis=0),
            [0.0, noises @ inverse.diagonal()],
            [np.vdot(self.whole[at], inverse) if at in self.whole else 0.0 for at in range(QUADRATIC, 0)],
        ]
        if QUADRATIC in self.whole:  # The powers move this part too.
            outer, t, dt = self.quadratic
            moves[2] += dt * (outer @ (t * column)) + t * (outer @ (dt * column))
            traces[2] += 2 * (dt * ((outer * inverse) @ t)).sum(axis=0)
        return np.column_stack(moves), np.concatenate(traces)
