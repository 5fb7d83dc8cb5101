"""An SVR whose transforms, widths, kernel, C and epsilon are learned: kernel=auto."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from xlregress import progress
from xlregress.core import learning
from xlregress.core.learning import Curve, Links, Process, Spread, Uncertainty
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.options import Options
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import SearchOptions, SvrOptions, check_row_count
from xlregress.kinds.svr.scaling import Scaling
from xlregress.kinds.svr.textbook import retuning
from xlregress.models.folds import Scheme, scheme_for
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Refitting
from xlregress.models.response import RESPONSES, Response
from xlregress.models.terms import Gap, Level, Number, Terms, column_terms
from xlregress.models.validation import Validation, cross_validate
from xlregress.table import Floats

# The Predict sheet holds a square matrix of this size.
_LANDMARKS = 120

ColumnTerm = Number | Level | Gap


@dataclass(frozen=True, eq=False)
class LearnedSvr(SvrModel):
    used: list[ColumnTerm]
    form: learning.Form

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.blueprint.predictors, self.used, self.scaling.fills)

    @cached_property
    def response(self) -> Response:
        given, curve = RESPONSES[self.options.transform], self.form.curve
        return Response(
            lambda y: curve.apply(given.apply(y)),
            lambda scaled: given.undo(curve.undo(scaled)),
            given.undo_formula.format(_undo_formula(curve)),
            given.check,
        )

    @property
    def process(self) -> Process:
        return self.form.process

    @property
    def fitted(self) -> Floats:
        return self.response.undo(self.form.trend(self.encode(self.data.x)) + self.solution.fitted)

    def encode(self, x: Floats) -> Floats:
        return self.form.stretch.apply(self.terms.values(x))

    def centre(self, x: Floats) -> Floats:
        return self._at(self.form.stretch.reined(self.encode(x)))

    def half_widths(self, x: Floats, level: float) -> Floats:
        """Where the prediction stops following the trend, the limits reach on to where it leads."""
        encoded = self.encode(x)
        centres = self._at(reined := self.form.stretch.reined(encoded))
        deviations = self.spread.deviations(np.column_stack([encoded, centres]), self.remoteness.at(encoded))
        margins = self.spread.factor(level) * deviations
        far = (reined != encoded).any(axis=1)
        margins[far] += np.abs(self._at(encoded[far]) - centres[far])
        return margins

    def _at(self, encoded: Floats) -> Floats:
        return self.form.trend(encoded) + self.kernel_sums(encoded)

    def refit(self, data: Dataset) -> "LearnedSvr":
        return learn(data, self.options)

    def refitting(self, folds: FoldOptions, search: Options) -> Refitting:
        """Settings to search among ask for the textbook model, as they do of a fit."""
        asked = search.to(SearchOptions)
        if asked.retune and not (options := self.options.searching(folds, asked)).is_learned:
            return retuning(options)
        learn = self.refit if asked.retune else super().refitting(folds, search).learn
        return Refitting(learn, say("SVR, learned in each fold", "SVR（分割ごとに学習）"))

    @cached_property
    def validation(self) -> Validation:
        """Each fold learns everything again. A report shares these folds with the intervals."""
        return cross_validate(self.refit, self.data, self.options)

    @cached_property
    def remoteness(self) -> Uncertainty:
        """`uncertainty` from few enough landmarks for a sheet."""
        return self.process.given(self.encode(self.data.x), _LANDMARKS)

    @cached_property
    def spread(self) -> Spread:
        data, validation = self.data, self.validation
        centres, uncertainties = np.zeros((2, len(data.y)))
        for fold, model in zip(validation.folds, validation.models, strict=True):
            assert isinstance(model, LearnedSvr)
            x = data.x[fold.test]
            centre, own = model.centre(x), model.remoteness.at(model.encode(x))
            # From the fold's transform of y to this model's.
            at, above = (self.form.curve.apply(model.form.curve.undo(each)) for each in (centre, centre + own))
            centres[fold.test], uncertainties[fold.test] = at, above - at
        tested, links = np.flatnonzero(validation.tested), _links(validation.scheme)
        if links:
            tested = tested[np.argsort(links.places[tested], kind="stable")]
        clues = np.column_stack([self.encode(data.x[tested]), centres[tested]])
        errors = self.response.apply(data.y[tested]) - centres[tested]
        return Spread.learn(clues, uncertainties[tested], errors, validation.scheme.name != "random")


def learn(data: Dataset, options: SvrOptions) -> LearnedSvr:
    check_row_count(len(data.y))
    scaling, predictors = Scaling.learn(data, options), data.blueprint.predictors
    # Of two levels, one says all.
    varying: list[ColumnTerm] = [
        term
        for term in column_terms(predictors)
        if (isinstance(term, Gap) or scaling.units[term.column])
        and not (term == Level(term.column, 0) and len(predictors[term.column].levels) == 2)
    ]
    used = varying or [Gap(0)]  # A kernel needs a term. This one is always 0.
    owners = [(term.column, isinstance(term, Gap)) for term in used]
    columns = np.cumsum([0, *(one != other for one, other in pairwise(owners))])
    x, y = Terms(predictors, used, scaling.fills).values(data.x), RESPONSES[options.transform].of(data)
    with progress.stage(0.0, 0.05):
        links = _links(scheme_for(data, options))
    with progress.stage(0.05, 1.0):
        form, settings, solution = learning.learn(x, y, columns, links, options.learns_transform)
    return LearnedSvr(data.blueprint, options, data, scaling, settings, solution, used, form)


def _links(scheme: Scheme) -> Links | None:
    marks = scheme.groups if scheme.times is None else scheme.times
    return None if marks is None else Links(np.unique(marks, return_inverse=True)[1], scheme.times is not None)


def _undo_formula(curve: Curve) -> str:
    """`Curve.undo` around {0}."""
    bent = f"(({{0}})*{curve.unit!r}+{curve.centre!r})"
    if curve.power == 1:
        return f"{curve.low!r}+{curve.step!r}*{bent}"
    top, slope = curve.top
    within = f"MEDIAN(0,{bent},{top!r})"
    ratio = f"(1+{curve.power!r}*{within})^(1/{curve.power!r})" if curve.power else f"EXP({within})"
    return f"{curve.low!r}+{curve.step!r}*({ratio}-1+MIN({bent},0))+{slope!r}*MAX({bent}-{top!r},0)"
