"""Splitting rows for cross-validation."""

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs.dataset import Dataset
from xlregress.models.options import FoldOptions
from xlregress.table import Mask

_FEWEST_ROWS = 4


def held_out_rows(data: Dataset, options: FoldOptions) -> list[Mask]:
    """The rows that each fold holds out. A group stays whole, and there are no more folds than groups."""
    if len(data.y) < _FEWEST_ROWS:
        raise UserError(
            f"Cross-validation needs at least {_FEWEST_ROWS} complete rows, but there are {len(data.y)}. Add rows.",
            f"交差検証には欠損のない行が {_FEWEST_ROWS} 行以上必要ですが、{len(data.y)} 行しかありません。行を増やしてください。",
        )
    # RandomState's stream is frozen, so a seed gives the same folds in every release of numpy.
    random = np.random.RandomState(options.seed)
    if data.groups is None:
        fold_of = random.permutation(len(data.y)) % options.folds
    else:
        _, group_of, sizes = np.unique(data.groups, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise UserError(
                "options, groups: all rows are in one group, so none can be held out. Choose another column.",
                "options, groups: すべての行が同じグループなので、検証用に分けられません。別の列を指定してください。",
            )
        # The largest groups go first, each to the emptiest fold.
        shuffled = random.permutation(len(sizes))
        loads, fold_of_group = np.zeros(options.folds), np.empty(len(sizes), np.intp)
        for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
            fold_of_group[group] = fold = loads.argmin()
            loads[fold] += sizes[group]
        fold_of = fold_of_group[group_of]
    return [fold_of == fold for fold in range(fold_of.max() + 1)]
