"""Splitting rows for cross-validation, so that those held out are as new as the rows that the user will meet next."""

from typing import Literal, NamedTuple

import numpy as np

from xlregress.core import dependence
from xlregress.errors import UserError
from xlregress.host import Words
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.notes import listed
from xlregress.inputs.text import folded
from xlregress.models.options import FoldOptions
from xlregress.models.terms import learn_fills, with_fills
from xlregress.table import Floats, Indices, Mask

_FEWEST_ROWS = 4
_FEWEST_DATES = 6
_IN_ORDER = 0.8  # Of the steps from date to date.
_NOTABLE = 0.05  # The share of rows that repeat another. Fewer still stay together, but change no score.


class Fold(NamedTuple):
    train: Mask
    test: Mask


class Scheme(NamedTuple):
    name: Literal["random", "grouped", "forward"]
    reason: Words
    groups: Floats | None = None
    times: Floats | None = None


def scheme_for(data: Dataset, options: FoldOptions) -> Scheme:
    """What the options say comes first, then a column of dates, then what the values show."""
    may_be_timed = folded(options.time) != "none"
    times = data.times if may_be_timed else None
    if times is not None and options.time:
        name = listed([options.time])
        return Scheme("forward", Words(f"{name} orders the rows in time", f"{name}が行の時間順を示す"), times=times)
    if data.groups is not None:
        name = listed([options.groups])
        reason = Words(f"rows with the same {name} belong together", f"{name}が同じ行はひとまとまりである")
        return Scheme("grouped", reason, data.groups)
    predictors = data.blueprint.predictors
    x = with_fills(data.x, learn_fills(data))
    is_category = np.array([bool(each.levels) for each in predictors])
    if times is not None and _dates_matter(times, x[:, ~is_category], data.y):
        return Scheme("forward", Words("the rows have dates", "行に日付がある"), times=times)
    groups = dependence.find_replicates(x, is_category, data.y)
    # Replicates that stand together would look like a slow drift.
    is_first = np.ones(len(x), bool) if groups is None else np.append(True, np.diff(groups) != 0)
    firsts = slice(None) if is_first.all() else is_first
    if may_be_timed and (times := dependence.find_times(x[firsts], is_category, data.y[firsts])) is not None:
        reason = Words(
            "each row is much like the one before, as in a log", "記録データのように、各行が直前の行とよく似ている"
        )
        return Scheme("forward", reason, times=times[is_first.cumsum() - 1])
    if groups is not None and (repeats := len(x) - groups.max() - 1) > _NOTABLE * len(x):
        reason = Words(
            f"{repeats:,} rows repeat the predictors of another, exactly or nearly",
            f"{repeats:,} 行の説明変数がほかの行と同じか、ほぼ同じである",
        )
        return Scheme("grouped", reason, groups.astype(float))
    reason = Words(
        "no time order or replicates would flatter them", "成績を実際より良く見せる時間順や繰り返し測定がない"
    )
    return Scheme("random", reason, None if groups is None else groups.astype(float))


def _dates_matter(times: Floats, numbers: Floats, y: Floats) -> bool:
    """Dates of birth in a list of people do not: they are in no order, and y carries nothing from one to the next."""
    if len(np.unique(times)) < _FEWEST_DATES:
        return False
    steps = np.sign(np.diff(times))
    if abs(steps.sum()) >= (2 * _IN_ORDER - 1) * np.abs(steps).sum():
        return True
    order = np.argsort(times, kind="stable")
    return dependence.y_persists(numbers[order], y[order])


def folds_for(data: Dataset, options: FoldOptions, scheme: Scheme) -> list[Fold]:
    if len(data.y) < _FEWEST_ROWS:
        raise UserError(
            f"Cross-validation needs at least {_FEWEST_ROWS} complete rows, but there are {len(data.y)}. Add rows.",
            f"交差検証には欠損のない行が {_FEWEST_ROWS} 行以上必要ですが、{len(data.y)} 行しかありません。行を増やしてください。",
        )
    if scheme.times is not None:
        return _forward(scheme.times, options.folds)
    # RandomState's stream is frozen, so a seed gives the same folds in every release of numpy.
    random = np.random.RandomState(options.seed)
    groups, count = scheme.groups, options.folds
    fold_of = random.permutation(len(data.y)) % count if groups is None else _whole_groups(groups, count, random)
    return [Fold(fold_of != fold, fold_of == fold) for fold in range(fold_of.max() + 1)]


def _whole_groups(groups: Floats, folds: int, random: np.random.RandomState) -> Indices:
    """There are no more folds than groups."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise UserError(
            "options, groups: all rows are in one group, so none can be held out. Choose another column.",
            "options, groups: すべての行が同じグループなので、検証用に分けられません。別の列を指定してください。",
        )
    # The largest groups go first, each to the emptiest fold.
    shuffled = random.permutation(len(sizes))
    loads, fold_of_group = np.zeros(folds), np.empty(len(sizes), np.intp)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
        fold_of_group[group] = fold = loads.argmin()
        loads[fold] += sizes[group]
    return fold_of_group[group_of]


def _forward(times: Floats, folds: int) -> list[Fold]:
    """The later half in blocks, each predicted from all that came before it. Rows of one time stay together."""
    ordered = np.sort(times)
    starts = np.unique(ordered[np.linspace(len(times) // 2, len(times), folds, endpoint=False).astype(np.intp)])
    starts = starts[starts > ordered[0]] if starts[-1] > ordered[0] else np.unique(ordered)[1:2]
    if not len(starts):
        raise UserError(
            "options, time: all rows have the same time, so none comes later. Choose another column, or time=none.",
            "options, time: すべての行が同じ時点なので、後の行がありません。別の列か time=none を指定してください。",
        )
    stops = [*starts[1:], np.inf]
    return [Fold(times < start, (times >= start) & (times < stop)) for start, stop in zip(starts, stops, strict=True)]
