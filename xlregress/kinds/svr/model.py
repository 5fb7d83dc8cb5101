"""A fitted SVR, and what it can say about new rows."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress import progress
from xlregress.core import svr as core
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import notes
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.options import Options
from xlregress.kinds.svr.options import SETTINGS, SearchOptions, SvrOptions, TuneOptions, check_row_count
from xlregress.kinds.svr.scaling import Scaling
from xlregress.kinds.svr.tuning import tune
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Learner, Refitting, RowModel, root_mean_square
from xlregress.models.validation import cross_validate
from xlregress.table import Floats, Mask

# With more rows, tuning takes under a point off an interval's coverage.
_RETUNED_ROWS = 200
_NEIGHBOURS = 3
_DOMAIN_SHARE = 0.99


@dataclass(frozen=True, eq=False)
class SvrModel(RowModel):
    blueprint: Blueprint
    options: SvrOptions
    data: Dataset
    scaling: Scaling
    solution: core.Solution  # In scaled units.

    @cached_property
    def settings(self) -> core.Settings:
        return self.options.settings(self.scaling.default_gamma)

    @cached_property
    def support_vectors(self) -> tuple[Floats, Floats]:
        """The encoded rows whose weight a - a* is not 0, and those weights."""
        used = self.solution.dual != 0
        return self.scaling.encode(self.data.x[used]), self.solution.dual[used]

    @property
    def intercept(self) -> float:
        """In the units of y, or of its logarithm. For the linear kernel, the value where every column is 0."""
        scaled = self.solution.intercept
        if self.options.kernel == "linear":
            origin = [[-1.0 if predictor.levels else 0.0 for predictor in self.blueprint.predictors]]
            [scaled] = self._predict_scaled(np.array(origin))
        return scaled * self.scaling.y_unit + self.scaling.y_centre

    @property
    def doubts(self) -> list[str]:
        found = self.options.idle_notes()
        if constant := self.scaling.constant_columns:
            found.append(notes.columns_left_out(constant, notes.CONSTANT))
        if not self.solution.dual.any():
            found.append(
                say(
                    "The model is a constant, because every y lies within epsilon of it. If y varies, lower epsilon.",
                    "すべての y が epsilon の幅に収まるため、モデルは定数です。y に差があるなら epsilon を小さくしてください。",
                )
            )
        return found

    def centre(self, x: Floats) -> Floats:
        return self._predict_scaled(x) * self.scaling.y_unit + self.scaling.y_centre

    def margin(self, x: Floats, interval: str, level: float) -> Floats:
        if interval == "confidence":
            raise UserError(
                "options: SVR has no confidence interval. Use interval=prediction.",
                "options: SVR に信頼区間はありません。interval=prediction にしてください。",
            )
        return np.full(len(x), self.half_width(level))

    def half_width(self, level: float) -> float:
        """Of a prediction interval, on the scale of the response: a quantile of the out-of-fold errors."""
        return max(_error_quantile(errors, level) for errors in self._out_of_fold_errors)

    def in_domain(self, x: Floats) -> Mask:
        """Whether a row is as near to the training rows as 99% of them are to one another."""
        rows, neighbours, reach = self._domain
        return core.nearest_distance(rows, self.scaling.encode(x), neighbours) <= reach * (1 + 1e-9)

    def refit(self, data: Dataset) -> "SvrModel":
        return fit(data, self.options)

    def refitting(self, folds: FoldOptions, search: Options) -> Refitting:
        if (asked := search.to(SearchOptions)).retune:
            choices = {key: getattr(asked, key) for key in (*SETTINGS, "search")}
            options = self.options.to(TuneOptions, folds=folds.folds, seed=folds.seed, **choices)
            return Refitting(tuning(options), say("SVR, tuned in each fold", "SVR（分割ごとに調整）"))
        caution = say(
            "If C, epsilon or sigma were chosen on these rows, this is not a test score: MODEL_CV with retune=yes gives one.",
            "C、epsilon、sigma をこのデータで選んだ場合、これはテストの成績ではありません。MODEL_CV の retune=yes で求められます。",
        )
        return Refitting(
            super().refitting(folds, search).learn, say("SVR, settings as given", "SVR（設定は固定）"), caution
        )

    def _predict_scaled(self, x: Floats) -> Floats:
        rows, weights = self.support_vectors
        return core.predict(self.settings.kernel, rows, weights, self.solution.intercept, self.scaling.encode(x))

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

    @cached_property
    def _domain(self) -> tuple[Floats, int, float]:
        # Replicates would make every row its own neighbour, and shrink the domain to the rows themselves.
        rows = np.unique(self.scaling.encode(self.data.x), axis=0)
        if len(rows) == 1:
            return rows, 1, 0.0
        neighbours = min(_NEIGHBOURS, len(rows) - 1)
        distances = core.nearest_distance(rows, rows, neighbours, exclude_self=True)
        return rows, neighbours, float(np.quantile(distances, _DOMAIN_SHARE, method="higher"))


def _error_quantile(errors: Floats, level: float) -> float:
    """Of sizes in rising order. A new row's error is as likely to take any of the n + 1 ranks among them."""
    rank = math.ceil((len(errors) + 1) * level - 1e-9)
    if rank <= len(errors):
        return float(errors[max(rank, 1) - 1])
    # Too few rows for a rank that high: Student's t supplies the tail.
    from scipy.special import stdtrit

    return max(float(errors[-1]), stdtrit(len(errors) - 1, (1 + level) / 2) * root_mean_square(errors))


def fit(data: Dataset, options: SvrOptions) -> SvrModel:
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
    solution = core.solve(scaling.encode(data.x), scaling.encode_y(data.y), options.settings(scaling.default_gamma))
    return SvrModel(data.blueprint, options, data, scaling, solution)


def tuning(options: TuneOptions) -> Callable[[Dataset], SvrModel]:
    """Fits after choosing the settings that the options leave open."""

    def learn(data: Dataset) -> SvrModel:
        with progress.stage(0, 0.9):
            tuned = tune(data, options)
        with progress.stage(0.9, 1):
            return fit(data, tuned)

    return learn
