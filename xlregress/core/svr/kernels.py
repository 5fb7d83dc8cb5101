"""The kernels, as scikit-learn defines them."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from xlregress.table import Floats

# Sums run over this many terms at a time, which keeps their rounding error small.
SUM_BLOCK = 64
LOWEST_POWER = -300.0  # As good as 0, and its square is not subnormal, which some processors are slow with.
# 2 ** x between -1/2 and 1/2 to within 2e-16, from Chebyshev interpolation. The highest power comes first.
POWER_SERIES = (
    4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07, 1.321544258792169e-06,
    1.525273382983612e-05, 0.0001540353044173605, 0.0013333558146416936, 0.009618129107606888,
    0.0555041086648216, 0.24022650695910097, 0.6931471805599453, 1.0,
)  # fmt: skip


@dataclass(frozen=True)
class Kernel:
    """rbf: exp(-gamma ‖a - b‖²). linear: a·b. poly: (gamma a·b + coef0) ** degree.

    matern, of smoothness 3/2: (1 + r) exp(-r), with r² = 6 gamma ‖a - b‖². As for rbf, gamma is 1 / 2σ².
    """

    kind: Literal["rbf", "matern", "linear", "poly"]
    gamma: float
    degree: int = 3
    coef0: float = 0.0

    @property
    def form(self) -> tuple[float, float, int]:
        """(scale, offset, degree) of (scale a·b + offset) ** degree. Degree 0 stands for 2 ** (scale ‖a - b‖²)."""
        if self.kind == "rbf":
            return -self.gamma / math.log(2), 0.0, 0
        if self.kind == "matern":  # Degree -1, with r = ln 2 √(-scale ‖a - b‖²).
            return -6 * self.gamma / math.log(2) ** 2, 0.0, -1
        return (1.0, 0.0, 1) if self.kind == "linear" else (float(self.gamma), float(self.coef0), int(self.degree))


@dataclass(frozen=True)
class Settings:
    kernel: Kernel
    cost: float
    epsilon: float


def squared_distances(a: Floats, b: Floats) -> Floats:
    """From differences, which lose nothing on timestamps as ‖a‖² + ‖b‖² - 2a·b does."""
    result = np.empty((len(a), len(b)))
    step, columns = max(1, 2**15 // max(1, b.size)), np.ascontiguousarray(b.T)
    for start in range(0, len(a), step):
        differences = a[start : start + step, :, None] - columns
        np.einsum("ikj,ikj->ij", differences, differences, out=result[start : start + step])
    return result


def kernel_matrix(kernel: Kernel, a: Floats, b: Floats) -> Floats:
    """The kernel of each row of `a` with each row of `b`. A value that overflows is left infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        if kernel.kind == "rbf":
            values = squared_distances(a, b)
            values *= -kernel.gamma
            return np.exp(values, out=values)
        if kernel.kind == "matern":
            r = np.sqrt(np.minimum(6 * kernel.gamma * squared_distances(a, b), 1e6))
            return (1 + r) * np.exp(-r)
        scale, offset, degree = kernel.form
        return reduce(np.multiply, [scale * (a @ b.T) + offset] * degree)  # Many times quicker than a power.


def kernel_diagonal(kernel: Kernel, x: Floats) -> Floats:
    scale, offset, degree = kernel.form
    with np.errstate(over="ignore", invalid="ignore"):
        return (scale * np.einsum("ij,ij->i", x, x) + offset) ** max(degree, 0)


def feature_count(kernel: Kernel, columns: int) -> float:
    _, offset, degree = kernel.form
    return math.comb(columns + (offset > 0) + degree - 1, degree) if degree > 0 else math.inf


def kernel_features(kernel: Kernel, x: Floats) -> Floats:
    """Φ with K = ΦΦ', for a linear or polynomial kernel: the terms of the multinomial theorem."""
    scale, offset, degree = kernel.form
    if (scale, offset, degree) == (1, 0, 1):
        return x
    factors = np.vstack([math.sqrt(scale) * x.T, np.full((int(offset > 0), len(x)), math.sqrt(offset))])
    terms = list(combinations_with_replacement(range(len(factors)), degree))
    features = np.empty((len(terms), len(x)))
    for feature, term in zip(features, terms, strict=True):
        orderings = math.factorial(degree) // math.prod(map(math.factorial, Counter(term).values()))
        feature[:] = math.sqrt(orderings) * factors[list(term)].prod(axis=0)
    return features.T


def power_of_two(x: Floats) -> Floats:
    """2 ** x for x up to 0, from sums and products alone, so that the compiled loops can match it bit for bit."""
    x = np.maximum(x, LOWEST_POWER)
    whole = np.rint(x)
    x -= whole
    power = np.full(x.shape, POWER_SERIES[0])
    for coefficient in POWER_SERIES[1:]:
        power *= x
        power += coefficient
    return np.ldexp(power, whole.astype(np.int32))
