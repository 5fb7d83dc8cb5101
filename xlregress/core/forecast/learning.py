"""The most probable variances of the parts, and the power, by Newton's method on the exact likelihood."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from xlregress import progress
from xlregress.core.forecast.parts import Parts, prior
from xlregress.core.forecast.scale import Scale, takes_powers
from xlregress.table import Floats

_POWERS = np.linspace(0.0, 1.0, 5)
# The weight of the likelihood in choosing the power, and the prior's lean toward 1. A trend alone is poor evidence,
# and a logarithm carries it far. A season or a driver that grows with the level is better.
_TREND_ALONE, _WITH_PATTERNS = (0.06, 1.5), (0.25, 0.5)
_STRAIGHT = 0.003
_MOST_STEPS = 12
_LONGEST_STEP = 3.0  # In a log variance. It is halved whenever a step overshoots.
_CLOSE_ENOUGH = 0.3  # Twice the gain in log likelihood that the next step promises.


class Learned(NamedTuple):
    variances: Floats  # Only their ratios matter.
    power: float
    evidence: float  # The log of the likelihood times the prior.
    precision: Floats  # The lower triangle of the inverse of the values' covariance.
    values: Floats  # On the model's scale, and centred.


def learn(parts: Parts, values: Floats) -> Learned:
    """The values must not all be equal."""
    freedom, drivers = len(values) - 1, parts.lines.shape[1] - 1
    powers, unit = _POWERS if takes_powers(values) else _POWERS[-1:], Scale.of(values, 1.0).unit
    scaled = np.array([Scale(power, unit).apply(values) for power in powers]).T
    scaled -= scaled.mean(axis=0)
    # A series that is all but a straight line on one scale, as typed examples are, needs no weighing.
    bumps = (np.diff(scaled, axis=0) / np.diff(parts.times)[:, None]).var(axis=0)
    if freedom > 2 and bumps.min() < _STRAIGHT * bumps.max():
        powers, scaled = powers[[bumps.argmin()]], scaled[:, [bumps.argmin()]]
    weight, lean = _WITH_PATTERNS if parts.periods or drivers else _TREND_ALONE
    mean, firmness = prior(parts.periods, drivers)
    slopes, logs, reach, before = _Slopes(parts), mean, _LONGEST_STEP, -np.inf
    for done in range(_MOST_STEPS):
        progress.report(done / _MOST_STEPS)
        variances = np.exp(logs)
        factor = parts.factor(variances)[0]
        # The level's own uncertainty is not the series'.
        determinant = np.log(factor.diagonal()[1:]).sum()
        precision = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
        solved = blas.dsymm(1.0, precision, scaled, lower=True)
        fits = lean * powers - weight * freedom / 2 * np.log(np.maximum((solved * scaled).sum(axis=0), 1e-300))
        shares = np.exp(fits - fits.max())
        shares /= shares.sum()
        blend, solved = scaled @ shares, solved @ shares
        squares = max(blend @ solved, 1e-300)
        evidence = -determinant - freedom / 2 * np.log(squares) - firmness @ (logs - mean) ** 2 / 2
        gradient, curvature = slopes.at(variances, precision, solved * np.sqrt(freedom / squares))
        gradient -= firmness * (logs - mean)
        step = np.linalg.solve(curvature + np.diag(firmness), gradient)
        reach, before = reach / 2 if evidence < before else reach, evidence
        logs = logs + np.clip(step, -reach, reach)
        if step @ gradient < _CLOSE_ENOUGH * (1 + freedom / 200):
            break
    return Learned(np.exp(logs), round(float(shares @ powers), 2), float(evidence), precision, blend)


class _Slopes:
    """The log likelihood's derivatives in the log variances, in time n² however many parts there are."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.places = parts, parts.times - parts.times[0]
        self.length = 2 << int(self.places[-1]).bit_length()
        self.spectra = 2 * np.fft.rfft(parts.curves, self.length).real - parts.curves[:, :1]

    def at(self, variances: Floats, precision: Floats, solved: Floats) -> tuple[Floats, Floats]:
        """The gradient, and the average information. `solved` is the precision times the values, at unit scale."""
        parts, lines = self.parts, self.parts.lines
        spread = np.zeros(self.length)
        spread[self.places] = solved
        curved = np.fft.irfft(self.spectra * np.fft.rfft(spread))[:, self.places]
        estimates = np.concatenate([curved, (lines * (solved @ lines)).T]) * variances[:, None]
        weighed = blas.dsymm(1.0, precision, np.concatenate([estimates, lines.T]).T, lower=True)
        by_lag = 2 * np.bincount(parts.lags.ravel(), precision.T.ravel())
        by_lag[0] /= 2
        # How many degrees of freedom each part takes, and how many it would if its variance were right.
        seen = np.maximum(estimates @ solved, 1e-12)
        traces = np.concatenate([parts.curves @ by_lag, (lines * weighed[:, len(variances) :]).sum(axis=0)])
        expected = np.maximum(variances * traces, 1e-12)
        information = estimates @ weighed[:, : len(variances)]
        # Far from the answer, Newton's step would be about 1. This makes it log(seen / expected), which is exact for
        # a part that stands alone.
        ratios = np.log(expected / seen) + 1e-9
        stretch = np.sqrt(np.expm1(ratios) / ratios)
        information = information * stretch[:, None] * stretch / 2 + np.diag(np.maximum(expected - seen, 0) / 4)
        # The likelihood is the same if all variances grow together.
        together = information.sum(axis=0)
        return (seen - expected) / 2, information - together[:, None] * together / together.sum()
