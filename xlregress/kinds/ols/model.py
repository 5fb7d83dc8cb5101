"""A fitted least-squares model, and what it can say about new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress.core import ols as core
from xlregress.core.ols.dropping import coordinates_without, spare_directions
from xlregress.errors import UserError
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.levels import level_key
from xlregress.kinds.ols.candidates import candidates_for
from xlregress.kinds.ols.entries import Entry
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.residuals import Influence, influence
from xlregress.kinds.ols.selection import Choice, choose
from xlregress.kinds.ols.terms import RightSide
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
    inverse: Floats  # Triangular. ‖z inverse‖² is the leverage of a row of weight 1.
    robust_root: Floats | None  # Triangular. ‖z inverse root'‖ is a fitted value's robust error, in residual_sd.
    residual_sd: float
    degrees_of_freedom: int
    test_freedom: int  # Of t and F. With clusters, their number less 1.
    largest_leverage: float
    to_terms: Floats | None  # From coordinates to coefficients, where the basis alone does not tell it.
    spare: Floats | None = None  # Only a fold's model has it, for `centres_without`.


class Fitted:
    def __init__(self, data: Dataset, fit: core.Fit, options: OlsOptions, choice: Choice | None) -> None:
        self.data, self.fit, self._se, self.choice = data, fit, options.se, choice
        self._times = data.times if options.time else None
        self.basis, self.kept = fit.design.basis, fit.design.kept
        self.coordinates = np.ldexp(fit.coordinates, fit.y_exponent)
        self.inverse = np.ldexp(fit.inverse, -fit.weight_exponent)
        self.residual_sd, self.degrees_of_freedom = fit.residual_sd, fit.degrees_of_freedom

    @cached_property
    def sandwich(self) -> core.Sandwich | None:
        if self._se == "classical" or self.fit.is_exact:
            return None
        return core.sandwich(self.fit, self._se, self.periods if self._se == "HAC" else self._clusters)

    @cached_property
    def periods(self) -> Indices | None:
        """Each row's place in time, where time= tells it."""
        return None if self._times is None else np.unique(self._times, return_inverse=True)[1]

    @cached_property
    def _clusters(self) -> Indices | None:
        if self._se != "cluster":
            return None
        assert self.data.groups is not None
        clusters = np.unique(self.data.groups, return_inverse=True)[1]
        if not clusters.any():
            raise UserError(
                "options, groups: all rows are in one group, and se=cluster needs many. Choose another column.",
                "options, groups: すべての行が同じグループです。se=cluster には多くのグループが必要なため、別の列を指定してください。",
            )
        return clusters

    @property
    def test_freedom(self) -> int:
        return self.degrees_of_freedom if self._clusters is None else int(self._clusters.max())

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
    candidates: Sequence[Entry]  # Before any selection.
    side: RightSide
    estimates: Estimates | Fitted

    @property
    def terms(self) -> Terms:
        return self.side.terms

    @property
    def fitted(self) -> Fitted:
        """Only a model from `fit` has its data."""
        assert isinstance(self.estimates, Fitted)
        return self.estimates

    @property
    def labels(self) -> list[str]:
        """Of the coefficients."""
        return list(map(self.side.label, self.estimates.basis.terms))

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
        return t_quantile(self.estimates.test_freedom, level) * self.estimates.residual_sd * np.sqrt(variances)

    def in_domain(self, x: Floats) -> Mask:
        """Whether a row's leverage is no greater than the largest among the training rows."""
        return self.leverage(x) <= self.estimates.largest_leverage * (1 + 1e-6)

    def refit(self, data: Dataset) -> "OlsModel":
        return _fit(data, self.options, self.carried_over(data), each_size=False).without_rows()

    def without_rows(self) -> "OlsModel":
        """For a fold, which only predicts: five copies of a long table would not fit in memory."""
        fitted, freedom = self.fitted, self.fitted.degrees_of_freedom
        kept = fitted.basis, fitted.kept, fitted.coordinates, fitted.inverse
        return replace(
            self, estimates=Estimates(*kept, None, np.nan, freedom, freedom, np.nan, None, spare_directions(fitted.fit))
        )

    def centres_without(self, x: Floats, sets: Sequence[Sequence[int]]) -> Floats:
        estimates, entries = self.estimates, self.side.entries
        assert isinstance(estimates, Estimates) and estimates.spare is not None
        holds = np.zeros((len(self.blueprint.predictors), len(estimates.basis.terms)), bool)
        for at, owner in enumerate(self.side.owners, self.options.intercept):
            holds[[factor.column for factor in entries[owner]], at] = True
        fit = estimates.coordinates, estimates.inverse, estimates.kept, estimates.spare
        coordinates = np.array([coordinates_without(*fit, holds[list(columns)].sum(axis=0) > 0) for columns in sets])
        return coordinates @ estimates.basis.at(self.terms.values(x))[:, estimates.kept].T

    def carried_over(self, data: Dataset) -> list[Entry]:
        """The candidates for other rows of the same columns. The levels of the groups say nothing of a new group."""
        groups, own = level_key(self.options.groups), self.blueprint.predictors
        usable = (
            each
            for each in enumerate(data.blueprint.predictors)
            if not each[1].levels or level_key(each[1].name) != groups
        )
        places = {predictor.name: at for at, predictor in usable}
        return [
            tuple(replace(factor, column=places[own[factor.column].name]) for factor in entry)
            for entry in self.candidates
            if all(own[factor.column].name in places for factor in entry)
        ]

    def undefined(self, x: Floats) -> dict[int, tuple[int, str]]:
        return self.side.undefined(x)

    def narrowed(self) -> "OlsModel":
        columns, predictors = self.side.columns, self.blueprint.predictors
        if len(columns) in (0, len(predictors)):
            return self
        side = self.side.on_its_columns()
        return replace(
            self,
            blueprint=replace(self.blueprint, predictors=side.terms.predictors),
            candidates=side.entries,
            side=side,
        )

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
    return _fit(data, options, candidates_for(data, options), each_size=True)


def _fit(data: Dataset, options: OlsOptions, candidates: Sequence[Entry], each_size: bool) -> OlsModel:
    predictors, fills = data.blueprint.predictors, learn_fills(data)
    side, y = RightSide.of(candidates, predictors, fills, options), RESPONSES[options.transform].of(data)
    data.refuse(side.undefined(data.x))
    if choice := None if options.select == "none" else choose(side, data, y, options, each_size):
        side = RightSide.of(choice.entries(choice.found.best.members), predictors, fills, options)
    found = core.fit(side.terms.lazily(data.x), y, options.intercept, data.weights, side.powers)
    return OlsModel(data.blueprint, options, candidates, side, Fitted(data, found, options, choice))


def baseline(model: RowModel) -> Learner:
    """Plain least squares on the model's columns and response, which any model should beat."""
    return lambda data: fit(data, OlsOptions(transform=model.options.transform)).without_rows()
