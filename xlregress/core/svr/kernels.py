"""The kernels, as scikit-learn defines them."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import NDArray

from xlregress.table import Floats

Array = NDArray[Any]
# A `Kernel.shape`, and what it is applied to: this multiple of ‖a - b‖², or with 0, a·b.
Form = tuple[int, float]
RBF, MATERN = 0, -1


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
    def is_radial(self) -> bool:
        return self.shape <= 0

    @property
    def shape(self) -> int:
        """Which function the kernel is of scale ‖a - b‖², or which power of scale a·b + offset."""
        return {"rbf": RBF, "matern": MATERN, "linear": 1, "poly": int(self.degree)}[self.kind]

    @property
    def scale(self) -> float:
        return {"linear": 1.0, "matern": 6.0 * self.gamma}.get(self.kind, float(self.gamma))

    @property
    def offset(self) -> float:
        return float(self.coef0) if self.kind == "poly" else 0.0


@dataclass(frozen=True)
class Settings:
    kernel: Kernel
    cost: float
    epsilon: float


def squared_distances(a: Array, b: Array) -> Floats:
    """From differences, which lose nothing on timestamps as ‖a‖² + ‖b‖² - 2a·b does."""
    return scipy.spatial.distance.cdist(a, b, "sqeuclidean")


def kernel_values(form: Form, a: Array, b: Array, offset: float = 0.0) -> Array:
    shape, scale = form
    with np.errstate(over="ignore", invalid="ignore"):
        values = scale * squared_distances(a, b) if scale else a @ b.T
        if shape > 0:
            return reduce(np.multiply, [values + offset] * shape)  # Many times quicker than a power.
        # As good as 0, and clear of subnormal numbers, which are many times slower.
        most = 35.0 if values.dtype == np.float32 else np.inf
        if shape == RBF:
            return np.exp(np.negative(np.minimum(values, most, out=values), out=values), out=values)
        r = np.sqrt(np.clip(values, 0, min(most**2, 1e6), out=values), out=values)
        return (1 + r) * np.exp(-r)


def kernel_matrix(kernel: Kernel, a: Floats, b: Floats) -> Floats:
    """The kernel of each row of `a` with each row of `b`. A value that overflows is left infinite."""
    if kernel.is_radial:
        return kernel_values((kernel.shape, kernel.scale), a, b)
    with np.errstate(over="ignore"):
        return kernel_values((kernel.shape, 0.0), kernel.scale * a, b, kernel.offset)


def kernel_diagonal(kernel: Kernel, x: Floats) -> Floats:
    if kernel.is_radial:
        return np.ones(len(x))
    with np.errstate(over="ignore", invalid="ignore"):
        return (kernel.scale * np.einsum("ij,ij->i", x, x) + kernel.offset) ** kernel.shape


def feature_count(kernel: Kernel, columns: int) -> float:
    return math.inf if kernel.is_radial else math.comb(columns + (kernel.offset > 0) + kernel.shape - 1, kernel.shape)
