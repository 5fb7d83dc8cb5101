"""How well a model predicts rows that it has not seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.models.folds import Fold, Scheme, folds_for, scheme_for
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Learner, RowModel, Scores, root_mean_square
from xlregress.table import Floats, Mask


@dataclass(frozen=True, eq=False)
class Validation:
    data: Dataset
    scheme: Scheme
    folds: list[Fold]
    models: list[RowModel]  # One for each fold, from its training rows alone.

    @cached_property
    def tested(self) -> Mask:
        """Forward in time, the earlier half of the rows only trains."""
        return np.logical_or.reduce([fold.test for fold in self.folds])

    @cached_property
    def predicted(self) -> Floats:
        """For each row, by the model that did not see it. NaN where it is not tested."""
        return self._by_row(
            [model.predict(self.data.x[fold.test]) for fold, model in zip(self.folds, self.models, strict=True)]
        )

    @cached_property
    def scores(self) -> Scores:
        return self._scores(self.predicted)

    @cached_property
    def mean_scores(self) -> Scores:
        """Of predicting the training rows' mean."""
        return self._scores(self._by_row([self.data.y[fold.train].mean() for fold in self.folds]))

    @cached_property
    def _no_change(self) -> Floats | None:
        """The last y before each fold, where that is a better guess than the tested rows' own mean."""
        if (times := self.scheme.times) is None:
            return None
        y = self.data.y
        last = self._by_row([y[times == times[fold.train].max()].mean() for fold in self.folds])
        return last if Scores.of(y[self.tested], last[self.tested]).r2 > 0 else None

    @property
    def no_change_scores(self) -> Scores | None:
        return None if self._no_change is None else self._scores(self._no_change)

    @property
    def description(self) -> str:
        """Which validation this is, and why."""
        count, why = len(self.folds), self.scheme.reason
        if self.scheme.name == "random":
            return say(
                f"{count} random folds, as {why}: each row is predicted by a model fitted without it.",
                f"{why}ため、無作為に {count} 分割し、各行を、その行を使わずに作ったモデルで予測しました。",
            )
        if self.scheme.name == "grouped":
            return say(
                f"{count} grouped folds, as {why}: each row is predicted by a model fitted without its whole group.",
                f"{why}ため、グループ単位で {count} 分割し、各行を、そのグループを使わずに作ったモデルで予測しました。",
            )
        rows = np.count_nonzero(self.tested)
        return say(
            f"Forward in time, as {why}: the last {rows:,} rows are predicted in {count} blocks, each from earlier rows only. "
            "For independent rows, add time=none.",
            f"{why}ため、時間に沿って検証しました。最後の {rows:,} 行を {count} 区間に分け、それより前の行だけから予測しています。"
            "行が独立なら time=none を指定してください。",
        )

    def scores_of(self, rival: Learner) -> Scores:
        """Of another model on the same folds. NaN where it cannot be fitted, as with more columns than rows."""
        try:
            return _fit_each(rival, self.data, self.scheme, self.folds).scores
        except UserError:
            return Scores(np.nan, np.nan, np.nan)

    def shuffled_scores(self, learn: Learner, shuffles: int, seed: int) -> list[Scores]:
        """On the same folds with y in random orders: what the learner achieves by chance."""
        data, random = self.data, np.random.RandomState(seed)

        def score(_: int) -> Scores:
            order = random.permutation(len(data.y))
            weights = None if data.weights is None else data.weights[order]
            return _fit_each(learn, replace(data, y=data.y[order], weights=weights), self.scheme, self.folds).scores

        return progress.each(range(shuffles), score)

    def _by_row(self, of_folds: list[Floats]) -> Floats:
        values = np.full(len(self.data.y), np.nan)
        for fold, each in zip(self.folds, of_folds, strict=True):
            values[fold.test] = each
        return values

    def _scores(self, predicted: Floats) -> Scores:
        """Any model that follows a drifting level would seem to explain it, so R² counts only the gain on "no change"."""
        y = self.data.y[self.tested]
        scores = Scores.of(y, predicted[self.tested])
        if self._no_change is None:
            return scores
        naive = root_mean_square(y - self._no_change[self.tested]) or np.nan
        return scores._replace(r2=1 - np.square(scores.rmse / naive))


def cross_validate(learn: Learner, data: Dataset, options: FoldOptions) -> Validation:
    """Learns a model for each fold."""
    scheme = scheme_for(data, options)
    return _fit_each(learn, data, scheme, folds_for(data, options, scheme))


def _fit_each(learn: Learner, data: Dataset, scheme: Scheme, folds: list[Fold]) -> Validation:
    # Folds within a fold then go forward too.
    timed = replace(data, times=scheme.times)
    try:
        return Validation(data, scheme, folds, progress.each(folds, lambda fold: learn(timed.take(fold.train))))
    except UserError as error:
        raise type(error)(f"In a cross-validation fold: {error}", f"交差検証の分割で: {error}") from error
