"""A fitted least-squares model, and what it can say about new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.core import ols as core
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.residuals import Influence, influence
from xlregress.kinds.ols.terms import power_label, terms_for
from xlregress.models.coefficients import t_quantile
from xlregress.models.predictions import Learner, RowModel
from xlregress.models.response import RESPONSES
from xlregress.models.terms import Terms, learn_fills
from xlregress.table import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Estimates:
    """All that a model table keeps of a fit. `Fitted` works out the same from the data, each part when it is needed."""

    basis: core.Basis
    kept: Indices  # The terms that are not redundant.
    coordinates: Floats  # The coefficients of their basis functions z.
    coefficients: Floats
    inverse: Floats  # Triangular. ‖z inverse‖² is the leverage of a row of weight 1.
    robust_root: Floats | None  # Triangular. ‖z inverse root'‖ is a fitted value's robust error, in residual_sd.
    residual_sd: float
    degrees_of_freedom: int
    largest_leverage: float


class Fitted:
    def __init__(self, data: Dataset, fit: core.Fit, se: str) -> None:
        self.data, self.fit, self._se = data, fit, se
        self.basis, self.kept = fit.design.basis, fit.design.kept
        self.coordinates = np.ldexp(fit.coordinates, fit.y_exponent)
        self.inverse = np.ldexp(fit.inverse, -fit.weight_exponent)
        self.residual_sd, self.degrees_of_freedom = fit.residual_sd, fit.degrees_of_freedom

    @property
    def coefficients(self) -> Floats:
        return self.fit.coefficients

    @cached_property
    def sandwich(self) -> core.Sandwich | None:
        return None if self._se == "classical" or self.fit.is_exact else core.sandwich(self.fit, self._se)

    @property
    def standard_errors(self) -> Floats:
        return (self.sandwich or self.fit).standard_errors

    @property
    def robust_root(self) -> Floats | None:
        return None if self.sandwich is None else self.sandwich.root / self.fit.scaled_sd

    @cached_property
    def largest_leverage(self) -> float:
        design = self.fit.design if self.data.weights is None else core.Design(self.basis, self.kept, self.fit.design.x)
        return float(design.squared_lengths(self.inverse).max())


@dataclass(frozen=True, eq=False)
class OlsModel(RowModel):
    blueprint: Blueprint
    options: OlsOptions
    terms: Terms
    estimates: Estimates | Fitted

    @property
    def fitted(self) -> Fitted:
        """Only a model from `fit` has its data."""
        assert isinstance(self.estimates, Fitted)
        return self.estimates

    @property
    def labels(self) -> list[str]:
        """Of the coefficients."""
        return [power_label(power, self.terms) for power in self.estimates.basis.terms]

    def centre(self, x: Floats) -> Floats:
        return self._design(x).times(self.estimates.coordinates)

    def leverage(self, x: Floats) -> Floats:
        """Of rows of weight 1."""
        return self._design(x).squared_lengths(self.estimates.inverse)

    def uncertainty(self, x: Floats) -> Floats:
        """The standard error of the fitted mean, on the scale of the response."""
        return self.estimates.residual_sd * np.sqrt(self._design(x).squared_lengths(self.error_factor))

    def margin(self, x: Floats, interval: str, level: float) -> Floats:
        variances = self._design(x).squared_lengths(self.error_factor) + (interval == "prediction")
        return t_quantile(self.estimates.degrees_of_freedom, level) * self.estimates.residual_sd * np.sqrt(variances)

    def in_domain(self, x: Floats) -> Mask:
        """Whether a row's leverage is no greater than the largest among the training rows."""
        return self.leverage(x) <= self.estimates.largest_leverage * (1 + 1e-6)

    def refit(self, data: Dataset) -> "OlsModel":
        return fit(data, self.options)

    def influence(self, data: Dataset) -> Influence:
        estimates, y = self.estimates, self.response.of(data)
        rank, freedom = len(estimates.kept), estimates.degrees_of_freedom
        return influence(
            y, self.centre(data.x), self.leverage(data.x), data.weights, estimates.residual_sd, rank, freedom
        )

    def residual_columns(self, data: Dataset) -> dict[str, Floats]:
        return self.influence(data).columns

    def _design(self, x: Floats) -> core.Design:
        return core.Design(self.estimates.basis, self.estimates.kept, self.terms.lazily(x))

    @cached_property
    def error_factor(self) -> Floats:
        """F, where ‖z F‖ is the standard error of the fitted value at z, in units of residual_sd."""
        inverse, root = self.estimates.inverse, self.estimates.robust_root
        return inverse if root is None else inverse @ root.T


def fit(data: Dataset, options: OlsOptions) -> OlsModel:
    """Weighted if the data has weights."""
    terms, powers = terms_for(data.blueprint.predictors, learn_fills(data), options)
    y = RESPONSES[options.transform].of(data)
    found = core.fit(terms.lazily(data.x), y, options.intercept, data.weights, powers)
    return OlsModel(data.blueprint, options, terms, Fitted(data, found, options.se))


def baseline(model: RowModel) -> Learner:
    """Plain least squares on the model's columns and response, which any model should beat."""
    return lambda data: fit(data, OlsOptions(transform=model.options.transform))
