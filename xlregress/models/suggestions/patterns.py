"""What the rows show about columns that go together: constant sums, other exact relations, and parts of a whole."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.column import LARGEST_NUMBER
from xlregress.models.suggestions.limits import Rule
from xlregress.table import Floats

# A sum is constant if it varies by less than this share of what its parts do. Shares are often typed rounded.
_ROUNDING = 0.03
_EXACT = 1e-9
_TELLING_ROWS = 4  # A bound is believed if this many rows would pass it, were the columns independent.
_SPARE_ROWS = 3  # With fewer rows than this beyond its columns, a relation can hold by chance.


def patterns(predictors: Sequence[Predictor], x: Floats) -> list[Rule]:
    """Of distinct rows. A sum that is constant only to rounding has the range that the rows show."""
    x = x[~np.isnan(x).any(axis=1)]
    if len(x) < _SPARE_ROWS:
        return []
    varying = [at for at, each in enumerate(predictors) if not each.levels and np.ptp(x[:, at]) > 1 / LARGEST_NUMBER]
    found = []
    for part in _relations(x[:, varying]) if len(varying) > 1 else ():
        weights = np.zeros(len(predictors))
        weights[varying] = part * np.sign(part[part != 0][0])
        totals = x @ weights
        low, high = (float(f"{end:.12g}") + 0.0 for end in (totals.min(), totals.max()))
        if high - low <= _EXACT * (np.abs(x) @ np.abs(weights)).max():
            low = high = round(low, 9 - math.floor(math.log10((np.abs(x) @ np.abs(weights)).max()))) + 0.0
        rule = Rule("", weights, low, high)
        found.append(rule._replace(text=f"{_sum_text(predictors, weights)}={usual_total(rule):g}"))
    unbound = [at for at in varying if x[:, at].min() >= 0 and not any(rule.weights[at] for rule in found)]
    for whole in (1.0, 100.0):
        for run in _parts_of(whole, x, unbound):
            weights = np.isin(np.arange(len(predictors)), run).astype(float)
            found.append(Rule(f"{_sum_text(predictors, weights)}<={whole:g}", weights, -math.inf, whole))
    return found


def usual_total(rule: Rule) -> float:
    """The roundest number in a sum's range: 100 for 99.8 to 100.1."""
    middle = (rule.low + rule.high) / 2
    rounded = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18)))
    return next(each for each in rounded if rule.low <= each <= rule.high)


def _relations(x: Floats) -> Iterator[Floats]:
    """Weights under which every row has the same total."""
    from scipy.linalg import qr, solve_triangular

    centred = x - x.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0)
    factor, order = qr(centred / sizes, mode="r", pivoting=True)
    rank = int(np.count_nonzero(np.abs(np.diag(factor)) > 3 * _ROUNDING))
    if len(x) - rank < _SPARE_ROWS:
        yield from _adjacent_sums(centred, sizes)
        return
    inverse = solve_triangular(factor[:rank, :rank], np.eye(rank))
    for place in range(rank, x.shape[1]):
        slopes, rest = inverse @ factor[:rank, place], float(np.linalg.norm(factor[rank:, place]))
        errors = np.linalg.norm(inverse, axis=1) * max(rest / math.sqrt(len(x) - rank - 1), _EXACT)
        weights = np.zeros(x.shape[1])
        weights[order[:rank]], weights[order[place]] = np.where(np.abs(slopes) > 4 * errors, -slopes, 0), 1
        weights *= sizes[order[place]] / sizes
        signs = np.sign(weights)
        is_a_sum = np.count_nonzero(signs) > 1 and np.abs(weights - signs).max() < 0.3
        # Two columns that merely track each other also have a small difference, so only a sum may be rounded.
        allowed = _ROUNDING if signs.min() >= 0 else _EXACT
        if is_a_sum and np.linalg.norm(centred @ signs) <= allowed * np.linalg.norm(sizes * signs):
            yield signs
        elif rest <= _EXACT:
            yield np.array([float(f"{each:.12g}") for each in weights / np.abs(weights[weights != 0]).min()])


def _adjacent_sums(centred: Floats, sizes: Floats) -> Iterator[Floats]:
    """With about as many columns as rows, some relation always holds. Only neighbours' sums are believed."""
    running, free = np.cumsum(np.pad(centred, ((0, 0), (1, 0))), axis=1), 0
    for start, stop in combinations(range(len(sizes) + 1), 2):
        spread = np.linalg.norm(running[:, stop] - running[:, start])
        if start >= free and spread <= _ROUNDING / 10 * np.linalg.norm(sizes[start:stop]):
            yield np.isin(np.arange(len(sizes)), range(start, stop)).astype(float)
            free = stop


def _parts_of(whole: float, x: Floats, columns: Sequence[int]) -> Iterator[range]:
    """Neighbours that never add up to more than a whole: a mixture less one part, or one choice as columns of 0 and 1."""
    reached, random = 0, np.random.RandomState(0)
    for start in columns:
        stop, totals = start, np.zeros(len(x))
        while stop in columns and (totals := totals + x[:, stop]).max() <= whole * (1 + _EXACT):
            stop += 1
        if stop > max(reached, start + 1):
            parts = x[:, start:stop]
            shuffled = np.take_along_axis(parts, random.randint(len(x), size=(2000, stop - start)), axis=0)
            is_choice = whole == 1 and np.isin(parts, (0, 1)).all()
            if is_choice or len(x) * np.mean(shuffled.sum(axis=1) > whole) >= _TELLING_ROWS:
                reached = stop
                yield range(start, stop)


def _sum_text(predictors: Sequence[Predictor], weights: Floats) -> str:
    terms = [
        "+-"[weight < 0] + f"{abs(weight):g}*" * (abs(weight) != 1) + each.name
        for each, weight in zip(predictors, weights.tolist(), strict=True)
        if weight
    ]
    return "".join(terms).removeprefix("+")
