"""Autoregression on arrays of floats: z[t] = intercept + the sum over k of slope[k] z[t - k] + noise."""

from xlregress.core.ar.correlation import autocorrelations, ljung_box, partial_autocorrelations
from xlregress.core.ar.estimation import Estimate, estimate
from xlregress.core.ar.expanding import expanding_least_squares
from xlregress.core.ar.limits import error_spread
from xlregress.core.ar.order import order_scores
from xlregress.core.ar.process import lagged, largest_root, project
from xlregress.core.ar.transforms import TRANSFORMS, Transform
from xlregress.core.ar.unit_root import UnitRoot, unit_root_test

__all__ = [
    "TRANSFORMS",
    "Estimate",
    "Transform",
    "UnitRoot",
    "autocorrelations",
    "error_spread",
    "estimate",
    "expanding_least_squares",
    "lagged",
    "largest_root",
    "ljung_box",
    "order_scores",
    "partial_autocorrelations",
    "project",
    "unit_root_test",
]
