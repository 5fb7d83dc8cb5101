"""How large a row's error is likely to be, learned from out-of-fold errors."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats

_MOST_CLUES = 40
_FEWEST = 8.0  # Independent errors that any folds count as.
_RATE = 0.35
_STEPS = 25
_FREEDOM = 6.0  # Of Student's t, which keeps an outlier from shaping the limits.
_INFORMATION = _FREEDOM / (2 * _FREEDOM + 6)  # Of one error, on the logarithm of its variance.


@dataclass(frozen=True, eq=False)
class Spread:
    """A row's variance is exp(base + Σ (linear × s + absolute × |s|)) + own × uncertainty², with s = tanh((clue - centre) × rate)."""

    centres: Floats
    rates: Floats
    linear: Floats
    absolute: Floats
    base: float
    own: float
    sizes: Floats  # The errors over their deviations, rising.
    worth: float  # Of each, as a share of an independent error.

    @staticmethod
    def learn(clues: Floats, uncertainties: Floats, errors: Floats, are_linked: bool) -> "Spread":
        """`clues` has a column for all that the noise may depend on. Errors that are linked come in their order."""
        worth = _worth(errors) if are_linked else 1.0
        centres, deviations = clues.mean(axis=0), clues.std(axis=0)
        rates = np.divide(_RATE, deviations, out=np.zeros(len(centres)), where=deviations > 1e-150)
        squashed, ranks = np.tanh((clues - centres) * rates), np.abs(errors).argsort(kind="stable").argsort()
        chosen = np.argsort(-np.abs((ranks - ranks.mean()) @ squashed), kind="stable")[:_MOST_CLUES]
        features = np.column_stack([squashed[:, chosen], np.abs(squashed[:, chosen])])
        means, unit = features.mean(axis=0), max(float(np.quantile(np.abs(errors), 0.7)), 1e-12)
        with single_blas_thread():
            weights, sizes = _fit(features - means, (uncertainties / unit) ** 2, errors / unit, worth)
        slopes = np.zeros((2, len(centres)))
        slopes[:, chosen] = weights[2:].reshape(2, -1)
        base = weights[1] - means @ weights[2:] + 2 * math.log(unit)
        return Spread(centres, rates, slopes[0], slopes[1], float(base), math.exp(weights[0]), np.sort(sizes), worth)

    def factor(self, level: float) -> float:
        """From a deviation to a limit. It is larger where the errors amount to few, as those of a slow drift do."""
        from scipy.special import stdtrit

        counts = np.maximum([len(self.sizes) * self.worth, len(self.sizes)], _FEWEST)
        few, all_counted = stdtrit(counts, (1 + level) / 2)
        return error_quantile(self.sizes, level) * float(few / all_counted if all_counted else 1.0)

    def deviations(self, clues: Floats, uncertainties: Floats) -> Floats:
        squashed = np.tanh((clues - self.centres) * self.rates)
        noises = np.exp(self.base + (self.linear * squashed + self.absolute * np.abs(squashed)).sum(axis=1))
        return np.sqrt(noises + self.own * uncertainties**2)


def _worth(errors: Floats) -> float:
    """1 over the sum of the errors' squared autocorrelations, as far as they are clear."""
    reach = np.quantile(np.abs(errors), 0.98)
    products = np.fft.irfft(np.abs(np.fft.rfft(np.clip(errors, -reach, reach), 2 * len(errors))) ** 2)[: len(errors)]
    correlations = products[1:] / (products[0] or 1.0)
    return float(1 / (1 + 2 * np.square(correlations[np.logical_and.accumulate(correlations > 0.1)]).sum()))


def _fit(features: Floats, own: Floats, errors: Floats, worth: float) -> tuple[Floats, Floats]:
    """Fisher scoring of the log of own's factor, a constant, and the features' weights. Also each error's size.

    A weight's prior is narrow until the errors speak for it, so that a table with even noise gets even limits.
    """
    features = np.column_stack([np.ones(len(errors)), features])
    weights = np.zeros(features.shape[1] + 1)
    prior_variances = np.r_[1.0, 4.0, np.full(len(weights) - 2, 1.0)]
    for _ in range(_STEPS):
        noises = np.exp(features @ weights[1:])
        variances = noises + np.exp(weights[0]) * own
        shares = noises / variances
        slopes = np.column_stack([1 - shares, features * shares[:, None]])
        scores = ((_FREEDOM + 1) * errors**2 / (_FREEDOM * variances + errors**2) - 1) / 2
        covariance = np.linalg.inv(worth * _INFORMATION * slopes.T @ slopes + np.diag(1 / prior_variances))
        step = covariance @ (worth * scores @ slopes - weights / prior_variances)
        weights += step / max(1.0, np.abs(step).max())
        weights[1] = max(weights[1], -30.0)
        prior_variances[2:] = (weights**2 + covariance.diagonal())[2:] / 1.5 + 0.04
    # What each variance would be had its own error not been seen.
    reach = ((slopes @ covariance) * slopes).sum(axis=1)
    unseen = variances * np.exp(-np.clip(reach * scores / np.maximum(1 - _INFORMATION * reach, 0.2), -3.0, 3.0))
    return weights, np.abs(errors) / np.sqrt(unseen)


def error_quantile(sizes: Floats, level: float) -> float:
    """Of sizes in rising order. A new row's error is as likely to take any of the n + 1 ranks among them."""
    rank = math.ceil((len(sizes) + 1) * level - 1e-9)
    if rank <= len(sizes):
        return float(sizes[max(rank, 1) - 1])
    # Too few rows for a rank that high: Student's t supplies the tail.
    from scipy.special import stdtrit

    typical = math.hypot(*sizes.tolist()) / math.sqrt(len(sizes))
    return max(float(sizes[-1]), stdtrit(max(len(sizes) - 1, 1), (1 + level) / 2) * typical)
