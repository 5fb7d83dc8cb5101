"""What a fit explains, and tests of its assumptions. NaN stands for a figure that is undefined."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import null_space, solve_triangular

from xlregress.core.ols.basis import INTERCEPT, norm, survey
from xlregress.core.ols.design import Design
from xlregress.core.ols.factor import factorise, triangular_inverse
from xlregress.core.ols.solver import Fit, is_constant
from xlregress.core.ols.solver import fit as least_squares
from xlregress.table import Floats, Indices


class Test(NamedTuple):
    statistic: float = np.nan
    p: float = np.nan


class Anova(NamedTuple):
    centred: bool  # Whether the terms span a constant, so that sums of squares are about the mean.
    freedom: tuple[int, int]  # Of the regression and of the residuals.
    squares: tuple[float, float]
    r2: float
    adjusted_r2: float
    f: Test


def anova(fit: Fit, robust_root: Floats | None, test_freedom: int) -> Anova:
    """With the root of a robust covariance, F is Wald's."""
    from scipy.special import fdtrc

    y, residuals = fit.scaled_y, fit.scaled_residuals
    constant = constant_in(fit)
    if constant is not None:
        ones = fit.design.weighted(np.ones(len(y)))
        y = (y - ones * (ones @ y / (ones @ ones))) * (not is_constant(y / ones))
    used, left = fit.rank - (constant is not None), fit.degrees_of_freedom
    explained, unexplained = norm(y - residuals) ** 2 if used else 0.0, norm(residuals) ** 2
    total = (explained + unexplained) or np.nan
    adjusted = 1 - unexplained / total * (used + left) / left if left else np.nan
    f = np.nan
    if used and unexplained:
        f = explained / used / (unexplained / left) if robust_root is None else _wald(fit, robust_root, constant)
    with np.errstate(over="ignore"):
        squares = np.ldexp([explained, unexplained], 2 * (fit.y_exponent + fit.weight_exponent))
    squares[(squares < 1e-307) & [explained > 0, unexplained > 0]] = np.nan
    test = Test(f, fdtrc(used, test_freedom, f))
    return Anova(constant is not None, (used, left), (squares[0], squares[1]), explained / total, adjusted, test)


def constant_in(fit: Fit) -> Floats | None:
    """The coordinates of a column of ones, if the terms span one, as a constant column or all of a category do."""
    design = fit.design
    if design.basis.intercept:
        return np.eye(1, fit.rank)[0]
    ones = design.weighted(np.ones(len(design.x)))
    projection = sum(ones[rows] @ block for rows, block in design.blocks()) @ fit.inverse
    if norm(projection) < 0.9 * norm(ones) or not fit.degrees_of_freedom:
        return None
    weights = None if design.root_weights is None else np.square(design.root_weights)
    exact = least_squares(design.x, np.ones(len(ones)), False, weights, design.basis.terms).is_exact
    return fit.inverse @ projection if exact else None


def _wald(fit: Fit, root: Floats, constant: Floats | None) -> float:
    """The F of the hypothesis that the regression is only a constant, or 0 where it cannot be one."""
    effects = solve_triangular(fit.inverse, fit.coordinates)
    if fit.design.basis.intercept:
        effects, root = effects[1:], root[:, 1:]
    elif constant is not None:
        others = null_space(solve_triangular(fit.inverse, constant)[None])
        effects, root = effects @ others, root @ others
    return wald(effects / fit.scaled_sd, root / fit.scaled_sd)


def wald(effects: Floats, root: Floats) -> float:
    """The F of effects whose covariance is root' root, and would be the identity with classical errors."""
    _, sizes, directions = np.linalg.svd(root, full_matrices=False)
    if sizes[-1] < 1e-10:
        return np.nan
    return norm(directions @ effects / sizes) ** 2 / len(effects)


def information_criteria(fit: Fit) -> tuple[float, float]:
    """AIC and BIC from the whole normal likelihood. The variance is not counted as a parameter."""
    if fit.is_exact:
        return np.nan, np.nan
    rows, roots = len(fit.scaled_y), fit.design.root_weights
    log_sd = np.log(norm(fit.scaled_residuals) / np.sqrt(rows)) + fit.y_exponent * np.log(2)
    deviance = rows * (np.log(2 * np.pi) + 1 + 2 * log_sd) - (0 if roots is None else 2 * np.log(roots).sum())
    return deviance + 2 * fit.rank, deviance + np.log(rows) * fit.rank


def variance_inflation(fit: Fit) -> Floats:
    """For each term: 1 / (1 - R²) of its regression on the others, centred if there is an intercept."""
    first = int(fit.design.basis.intercept)
    factor = fit.scaled_factor[first:, first:]
    # The factor's inverse is the R of the centred terms, whose columns are as long as theirs.
    factor = factor / np.linalg.norm(factor, axis=1, keepdims=True)
    inflation = np.full(len(fit.design.basis.terms), np.nan)
    inflation[fit.design.kept[first:]] = np.square(triangular_inverse(factor)).sum(axis=0)
    return inflation


def durbin_watson(fit: Fit, periods: Indices | None) -> float:
    residuals = fit.scaled_residuals if periods is None else fit.scaled_residuals[np.argsort(periods, kind="stable")]
    return np.nan if fit.is_exact else (norm(np.diff(residuals)) / norm(residuals)) ** 2


def jarque_bera(fit: Fit) -> Test:
    if is_constant(fit.scaled_residuals):
        return Test()
    centred = fit.scaled_residuals - fit.scaled_residuals.mean()
    centred /= centred.std()
    squares = centred * centred
    skewness, kurtosis = np.mean(squares * centred), np.mean(squares * squares)
    statistic = len(centred) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return _chi_squared(statistic, 2)


def breusch_pagan(fit: Fit) -> Test:
    """Koenker's form: n R² of the squared weighted residuals on the terms and a constant."""
    squares = np.square(fit.scaled_residuals)
    if np.ptp(squares) <= 1e-10 * squares.max():
        return Test()
    squares -= squares.mean()
    design, inverse = fit.design, fit.inverse
    if design.root_weights is not None or not design.basis.intercept:
        found = survey(design.x, [INTERCEPT, *design.basis.terms[design.basis.intercept :]], None)
        factor = factorise(Design(found.basis, found.usable, design.x), found.magnitudes)
        design, inverse = factor.design, factor.repaired(factor.first)
    explained = sum(squares[rows] @ block for rows, block in design.blocks()) @ inverse
    if not 1 < len(explained) < len(squares):
        return Test()
    statistic = len(squares) * (norm(explained) / norm(squares)) ** 2
    return _chi_squared(statistic, len(explained) - 1)


def _chi_squared(statistic: float, freedom: int) -> Test:
    from scipy.special import chdtrc

    return Test(statistic, chdtrc(freedom, statistic))
