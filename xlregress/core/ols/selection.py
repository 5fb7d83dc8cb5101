"""Choosing among candidates, each a set of terms that enter together, by AIC or BIC.

All the work is on the Gram matrix of the basis and y. Eliminating a column from it leaves that of the residuals, so
its last entry is the unexplained share of y. A model's score, share * exp(penalty * rank / rows), ranks as the
criterion does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlregress.core.ols.basis import INTERCEPT, Matrix, Term, exponent_of, survey
from xlregress.core.ols.design import Design
from xlregress.table import Floats, Indices

# Shares of a sum of squares. Below them, a Gram matrix holds mostly rounding.
DEPENDENT, EXACT = 1e-11, 1e-12
BETTER = 1 - 1e-10  # A tie goes to the model that was found first.


class Subset(NamedTuple):
    members: frozenset[int]
    unexplained: float
    rank: int  # Without the terms that every model has.
    score: float


@dataclass(frozen=True, eq=False)
class Contest:
    gram: Floats  # y is last. The terms that every model has are eliminated.
    columns: list[Indices]  # Of each candidate.
    parts: Sequence[frozenset[int]]  # The candidates that each one needs, with those that they need.
    charges: Floats  # The factor on the score for each rank. Infinite where the rows are too few for it.
    may_be_empty: bool

    @staticmethod
    def of(
        x: Matrix,
        y: Floats,
        intercept: bool,
        weights: Floats | None,
        terms: Sequence[Term],
        owners: Sequence[int],
        parts: Sequence[frozenset[int]],
        penalty: float,
    ) -> "Contest":
        """`owners` has each term's candidate, or -1 for a term that every model has."""
        roots = None if weights is None else np.sqrt(weights / weights.max())
        found = survey(x, [INTERCEPT] * intercept + list(terms), roots)
        design = Design(found.basis, found.usable, x, roots)
        y = y * 2.0 ** -exponent_of(y)
        y = design.weighted(y - np.average(y, weights=weights) * intercept)
        joined = (np.column_stack([block, y[rows]]) for rows, block in design.blocks())
        gram = np.asarray(sum(block.T @ block for block in joined))
        owner = np.array([-1] * intercept + list(owners))[found.usable]
        order = np.append(np.argsort(owner >= 0, kind="stable"), len(owner))
        lengths = np.sqrt(np.diag(gram))
        lengths[lengths == 0] = 1.0
        gram = (gram / lengths / lengths[:, None])[np.ix_(order, order)]
        gram, rank = eliminated(gram, int(np.count_nonzero(owner < 0)))
        owner, fixed = owner[owner >= 0], int(rank)
        # Near as many coefficients as rows, any y is fitted exactly, which both criteria would reward without end.
        ranks = np.arange(len(owner) + 1)
        most = len(owner) if fixed + len(owner) < len(y) - 1 else max(len(y) // 2 - fixed, 1 - bool(fixed))
        charges = np.where(ranks <= most, np.exp(np.minimum(ranks, most) * penalty / len(y)), np.inf)
        return Contest(gram, [np.flatnonzero(owner == at) for at in range(len(parts))], parts, charges, bool(fixed))

    def scores(self, unexplained: Floats | float, rank: Indices | int) -> Floats:
        return np.maximum(unexplained, EXACT) * self.charges[rank]

    @cached_property
    def is_capped(self) -> bool:
        return bool(np.isinf(self.charges[-1]))


def eliminated(grams: Floats, count: int) -> tuple[Floats, Indices]:
    """Without the first `count` columns, and how many of them were independent. Later axes hold several matrices."""
    rank = np.zeros(grams.shape[2:], np.intp)
    for _ in range(count):
        is_new = grams[0, 0] > DEPENDENT
        row = grams[0, 1:]
        change = row[:, None] * (row * (is_new / np.maximum(grams[0, 0], DEPENDENT)))
        grams = np.subtract(grams[1:, 1:], change, out=change)
        rank += is_new
    return grams, rank


class Leaders:
    """The best subset so far of each size."""

    def __init__(self, candidates: int) -> None:
        self.scores = np.full(candidates + 1, np.inf)
        self.subsets: dict[int, Subset] = {}

    def offer(self, subset: Subset) -> None:
        if subset.score < BETTER * self.scores[size := len(subset.members)]:
            self.scores[size], self.subsets[size] = subset.score, subset

    @property
    def best(self) -> Subset:
        """The smallest of those that tie."""
        return self.subsets[int(np.argmax(BETTER * self.scores <= self.scores.min()))]
