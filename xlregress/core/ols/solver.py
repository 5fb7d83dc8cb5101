"""Least squares: minimise the sum of w (y - X b)², to the digits that the data holds.

The fit is found on a well-conditioned basis Z (basis.py), by correcting its coordinates g with W W' Z'(y - Z g)
(factor.py), and is then turned into coefficients of the terms. Double-double is used where plain doubles would lose
digits. Everything is divided by powers of two on the way in, so units do not matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.core.ols.basis import INTERCEPT, Matrix, Survey, Term, exponent_of, norm, survey
from xlregress.core.ols.design import Design
from xlregress.core.ols.factor import Factor, factorise
from xlregress.core.ols.twofold import Twofold
from xlregress.core.threads import single_blas_thread
from xlregress.errors import FitError
from xlregress.table import Floats

_ROUNDING = 2e-15  # Of numbers that went through a sheet's 15 digits.
_FEW_CELLS = 2_000  # Up to here double-double costs too little to do without.
_MOST_CANCELLATION = 200.0  # That plain doubles may suffer, and keep 13 digits.
_MOST_CORRECTIONS = 20


@dataclass(frozen=True, eq=False)
class Fit:
    """Arrays over terms have the intercept first, and NaN for a redundant term.

    The fields are in scaled units: y is divided by 2^y_exponent, and the roots of the weights by 2^weight_exponent.
    """

    design: Design
    inverse: Floats  # W.
    coordinates: Floats  # g.
    scaled_coefficients: Floats  # Of the terms that are kept.
    scaled_factor: Floats  # W in terms of those coefficients.
    scaled_y: Floats  # Weighted, and less its mean if there is an intercept.
    scaled_residuals: Floats  # Weighted. All 0 if the fit is exact to within the data's rounding.
    to_terms: Floats  # Triangular. It turns coordinates into those coefficients.
    relations: dict[int, Floats]  # For each redundant term, the combination of the basis that vanishes.
    term_exponents: Floats
    y_exponent: int
    weight_exponent: int

    @property
    def rank(self) -> int:
        return len(self.design.kept)

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.scaled_y) - self.rank

    @property
    def is_exact(self) -> bool:
        return not self.scaled_residuals.any()

    @cached_property
    def scaled_sd(self) -> float:
        freedom = self.degrees_of_freedom
        return norm(self.scaled_residuals) / np.sqrt(freedom) if freedom else np.nan

    @property
    def residual_sd(self) -> float:
        """For a row of weight 1. NaN without degrees of freedom."""
        return float(np.ldexp(self.scaled_sd, self.y_exponent + self.weight_exponent))

    @property
    def coefficients(self) -> Floats:
        return self.in_units(self.scaled_coefficients)

    @property
    def standard_errors(self) -> Floats:
        return self.in_units(self.scaled_sd * np.linalg.norm(self.scaled_factor, axis=1))

    @property
    def residuals(self) -> Floats:
        """y less the fitted value, unweighted."""
        roots = self.design.root_weights
        return np.ldexp(self.scaled_residuals if roots is None else self.scaled_residuals / roots, self.y_exponent)

    def in_units(self, scaled: Floats) -> Floats:
        """Figures in the units of the coefficients, for all the terms."""
        with np.errstate(over="ignore"):
            values = np.ldexp(scaled, self.y_exponent - self.term_exponents)
        if (np.isinf(values) | ((np.abs(values) < 1e-307) & (scaled != 0))).any():
            raise FitError(
                "A coefficient is too large or too small for a cell. Change the units of y or x, or lower degree.",
                "係数がセルに入らないほど大きいか小さくなります。y か x の単位を変えるか、degree を下げてください。",
            )
        every = np.full(len(self.design.basis.terms), np.nan)
        every[self.design.kept] = values
        return every


def fit(
    x: Matrix, y: Floats, intercept: bool = True, weights: Floats | None = None, terms: Sequence[Term] | None = None
) -> Fit:
    """Regresses y on `terms`, by default the columns of x, which may be none. Weights are positive."""
    terms = [INTERCEPT] * intercept + list(map(Term, range(x.shape[1])) if terms is None else terms)
    roots, weight_exponent = None, 0
    if weights is not None:
        weight_exponent = exponent_of(roots := np.sqrt(weights))
        roots *= 2.0**-weight_exponent
    with single_blas_thread():
        found = survey(x, terms, roots)
        _check_size(len(y), len(found.usable), intercept)
        factor = factorise(Design(found.basis, found.usable, x, roots), found.magnitudes)
        return _solve(found, factor, y, weight_exponent)


def _check_size(rows: int, columns: int, intercept: bool) -> None:
    if not columns:
        raise FitError(
            "Every predictor is 0 and there is no intercept, so there is nothing to fit. Remove intercept=no.",
            "説明変数がすべて 0 で切片もないため、当てはめるものがありません。intercept=no を外してください。",
        )
    if columns > rows:
        en, ja = (" with the intercept", "切片を含めて") if intercept else ("", "")
        raise FitError(
            f"There are {columns:,} coefficients{en}, but only {rows:,} {'row' if rows == 1 else 'rows'}. "
            "Add rows, or use fewer columns, levels or powers.",
            f"係数が{ja} {columns:,} 個あるのに、行は {rows:,} 行しかありません。行を増やすか、列、水準、次数を減らしてください。",
        )


class _Solution(NamedTuple):
    coordinates: Twofold
    residuals: Floats


def _solve(found: Survey, factor: Factor, y: Floats, weight_exponent: int) -> Fit:
    design, kept = factor.design, factor.design.kept
    inverse = factor.repaired(factor.first)
    to_terms = _to_terms(found, factor)
    in_terms = (to_terms @ Twofold.of(factor.first)).high if factor.is_ill_conditioned else to_terms.high @ factor.first
    term_factor = factor.repaired(in_terms)

    y_exponent = exponent_of(y)
    y = y * 2.0**-y_exponent
    offset = np.zeros(len(kept))
    if design.basis.intercept:
        if is_constant(y):
            y = np.full(len(y), y[0])
        offset[0] = y[0] + np.average(y - y[0], weights=design.weighted(design.weighted(np.ones(len(y)))))
    centred = design.weighted(y - offset[0])

    def coefficients_of(solution: _Solution) -> Floats:
        return (to_terms @ (solution.coordinates + Twofold.of(offset))).high

    solution = _plain(design, inverse, centred)
    # Rounding acts like noise of this size times 1e-16 in each row. It must be small beside the residuals, and
    # beside each coefficient or its standard error.
    spreads, sd = np.linalg.norm(term_factor, axis=1), norm(solution.residuals) / np.sqrt(len(y))
    noise = norm(solution.coordinates.high) + 3 * factor.condition * sd
    coefficients = coefficients_of(solution)
    if (
        len(y) * len(kept) <= _FEW_CELLS
        or factor.is_ill_conditioned
        or noise > _MOST_CANCELLATION * norm(solution.residuals)
        or (noise > _MOST_CANCELLATION * np.maximum(np.abs(coefficients) / spreads, sd)).any()
    ):
        solution = _refined(design, inverse, Twofold.sum_of(y, -offset[0]), solution.coordinates)
        coefficients = coefficients_of(solution)

    coordinates, residuals = (solution.coordinates + Twofold.of(offset)).high, solution.residuals
    rounding = _ROUNDING * (norm(design.weighted(y)) + norm(coordinates * found.magnitudes[kept]))
    if len(y) == len(kept) or norm(residuals) <= min(rounding, 1e-9 * norm(centred)):
        residuals = np.zeros(len(y))
        # Such a term changes no y, so its coefficient is rounding.
        coefficients[np.abs(coefficients) < 2.0**-52] = 0.0
    exponents = (found.ranges * [term.power for term in design.basis.terms])[kept]
    return Fit(
        design,
        inverse,
        coordinates,
        coefficients,
        term_factor,
        centred,
        residuals,
        to_terms.high,
        factor.relations,
        exponents,
        y_exponent,
        weight_exponent,
    )


def is_constant(values: Floats) -> bool:
    """To the 15 digits that a sheet shows."""
    low, high = values.min(), values.max()
    return bool(high - low <= _ROUNDING * max(high, -low))


def _plain(design: Design, inverse: Floats, y: Floats) -> _Solution:
    """The solution of the normal equations, and one correction, which is too small to matter to the residuals."""
    coordinates, residuals = np.zeros(len(inverse)), np.empty(len(y))
    for correcting in (False, True):
        gradient = np.zeros(len(inverse))
        for rows, block in design.blocks():
            residuals[rows] = y[rows] - block @ coordinates if correcting else y[rows]
            gradient += residuals[rows] @ block
        coordinates += inverse @ (gradient @ inverse)
    return _Solution(Twofold.of(coordinates), residuals)


def _refined(design: Design, inverse: Floats, y: Twofold, coordinates: Twofold) -> _Solution:
    """Corrects in double-double, until the corrections are negligible or are themselves rounding."""
    if design.root_weights is not None:
        y *= Twofold.of(design.root_weights)
    residuals, last = np.empty(len(y.high)), np.inf
    for _ in range(_MOST_CORRECTIONS):
        gradient = Twofold.of(np.zeros(len(inverse)))
        for rows, block in design.precise_blocks():
            left = y[rows] - block @ coordinates
            residuals[rows] = left.high
            gradient += left @ block
        step = gradient.high @ inverse
        coordinates += Twofold.of(inverse @ step)
        if not 1e-22 * norm(y.high) < norm(step) < last / 2:
            break
        last = norm(step)
    return _Solution(coordinates, residuals)


def _to_terms(found: Survey, factor: Factor) -> Twofold:
    """The matrix that turns coordinates into the coefficients of the terms that are kept."""
    matrix, kept = found.basis.as_powers(found.ranges), factor.design.kept
    # A basis polynomial holds all the lower powers. A redundant one hands its part to the terms that explain it.
    for term, relation in reversed(factor.relations.items()):
        if len(holders := kept[matrix.high[term, kept] != 0]):
            vanishing = matrix.high @ relation
            matrix.high[:, holders] -= np.outer(vanishing, matrix.high[term, holders] / vanishing[term])
    return matrix[np.ix_(kept, kept)]
