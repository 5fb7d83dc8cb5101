"""Linear least squares on arrays of floats."""

from xlregress.core.ols.basis import INTERCEPT, Basis, Term
from xlregress.core.ols.design import Design
from xlregress.core.ols.robust import FULL_LEVERAGE, Sandwich, hac_lags, sandwich
from xlregress.core.ols.selection import Contest
from xlregress.core.ols.solver import Fit, fit, is_constant
from xlregress.core.ols.subsets import Selection, select

__all__ = [
    "FULL_LEVERAGE",
    "INTERCEPT",
    "Basis",
    "Contest",
    "Design",
    "Fit",
    "Sandwich",
    "Selection",
    "Term",
    "fit",
    "hac_lags",
    "is_constant",
    "sandwich",
    "select",
]
