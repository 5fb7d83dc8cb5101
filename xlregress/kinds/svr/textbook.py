"""The textbook SVR: one width for all columns, and settings that are given or searched for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress import progress
from xlregress.core import svr as core
from xlregress.core.learning import Process, error_quantile
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.options import Options
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import SETTINGS, SearchOptions, SvrOptions, TuneOptions, check_row_count
from xlregress.kinds.svr.scaling import Scaling
from xlregress.kinds.svr.tuning import tune
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Learner, Refitting, root_mean_square
from xlregress.models.validation import cross_validate
from xlregress.table import Floats

# With more rows, tuning takes under a point off an interval's coverage.
_RETUNED_ROWS = 200


@dataclass(frozen=True, eq=False)
class TextbookSvr(SvrModel):
    @property
    def intercept(self) -> float:
        """In the units of y, or of its logarithm. For the linear kernel, the value where every column is 0."""
        if self.options.kernel == "linear":
            origin = [[-1.0 if predictor.levels else 0.0 for predictor in self.blueprint.predictors]]
            return float(self.centre(np.array(origin))[0])
        return self.solution.intercept * self.scaling.y_unit + self.scaling.y_centre

    @property
    def doubts(self) -> list[str]:
        constant = say(
            "The model is a constant, because every y lies within epsilon of it. If y varies, lower epsilon.",
            "すべての y が epsilon の幅に収まるため、モデルは定数です。y に差があるなら epsilon を小さくしてください。",
        )
        return super().doubts + [constant] * (not self.solution.dual.any())

    @property
    def fitted(self) -> Floats:
        return self.scaling.decode_y(self.solution.fitted)

    @property
    def process(self) -> Process:
        """C is about the noise's deviation over the noise ratio."""
        residuals = self.scaling.encode_y(self.data.y) - self.solution.fitted
        scatter, zeros = root_mean_square(residuals) or 1e-6, np.zeros(self.support_vectors[0].shape[1])
        deviation = np.sqrt(scatter * self.settings.cost) * self.scaling.y_unit
        return Process(self.settings.kernel, float(deviation), scatter / self.settings.cost, zeros, zeros)

    def encode(self, x: Floats) -> Floats:
        return self.scaling.encode(x)

    def centre(self, x: Floats) -> Floats:
        return self.kernel_sums(self.encode(x)) * self.scaling.y_unit + self.scaling.y_centre

    def half_widths(self, x: Floats, level: float) -> Floats:
        return np.full(len(x), self.half_width(level))

    def half_width(self, level: float) -> float:
        """The same for every row: a quantile of the out-of-fold errors."""
        return max(error_quantile(errors, level) for errors in self._out_of_fold_errors)

    def refit(self, data: Dataset) -> "TextbookSvr":
        return fit(data, self.options)

    def refitting(self, folds: FoldOptions, search: Options) -> Refitting:
        if (asked := search.to(SearchOptions)).retune:
            return retuning(self.options.searching(folds, asked))
        caution = say(
            "If C, epsilon or sigma were chosen on these rows, this is not a test score: MODEL_CV with retune=yes gives one.",
            "C、epsilon、sigma をこのデータで選んだ場合、これはテストの成績ではありません。MODEL_CV の retune=yes で求められます。",
        )
        return Refitting(
            super().refitting(folds, search).learn, say("SVR, settings as given", "SVR（設定は固定）"), caution
        )

    @cached_property
    def _out_of_fold_errors(self) -> list[Floats]:
        """At these settings. Where they were tuned on few rows, and so flatter them, also with each fold's own."""
        found = [self._errors_of(self.refit, self.options)]
        if self.options.retune and len(self.data.y) <= _RETUNED_ROWS:
            # The work grows with the square of the folds.
            left_open = self.options.to(TuneOptions, C=(), epsilon=(), gamma=(), folds=min(self.options.folds, 5))
            with suppress(UserError):  # A fold may have too few rows or groups to tune on.
                found.append(self._errors_of(tuning(left_open), left_open))
        return found

    def _errors_of(self, learn: Learner, folds: FoldOptions) -> Floats:
        found = cross_validate(learn, self.data, folds)
        return np.sort(np.abs(self.response.apply(self.data.y) - self.response.apply(found.predicted))[found.tested])


def fit(data: Dataset, options: SvrOptions) -> TextbookSvr:
    check_row_count(len(data.y))
    for key in SETTINGS:
        if len(getattr(options, key)) > 1:
            raise UserError(
                f"options lists several values of {key}, but a fit takes one. Choose among them with SVR_TUNE.",
                f"options の {key} に複数の値がありますが、当てはめに使えるのは 1 つです。SVR_TUNE で選んでください。",
            )
    scaling = Scaling.learn(data, options)
    # Folds then use this gamma too, also where one of them finds a column constant.
    options = replace(options, sigma=(), gamma=options.gammas or (scaling.default_gamma,))
    settings = options.settings(scaling.default_gamma)
    solution = core.solve(scaling.encode(data.x), scaling.encode_y(data.y), settings)
    return TextbookSvr(data.blueprint, options, data, scaling, settings, solution)


def retuning(options: TuneOptions) -> Refitting:
    return Refitting(tuning(options), say("SVR, tuned in each fold", "SVR（分割ごとに調整）"))


def tuning(options: TuneOptions) -> Callable[[Dataset], SvrModel]:
    """Fits after choosing the settings that the options leave open."""

    def learn(data: Dataset) -> SvrModel:
        with progress.stage(0, 0.9):
            tuned = tune(data, options)
        with progress.stage(0.9, 1):
            return fit(data, tuned)

    return learn
