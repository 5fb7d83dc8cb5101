"""A search among subsets that is quick, and not sure to find the best: forward selection, then exchanges."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core.ols.selection import DEPENDENT, Contest, Leaders, Subset, eliminated
from xlregress.table import Floats


class _Model(NamedTuple):
    members: tuple[int, ...]
    rows: Floats  # Of the Cholesky factor, across all the columns.
    left: Floats  # What the members leave of each column's sum of squares.


class Stepwise:
    def __init__(self, contest: Contest, leaders: Leaders) -> None:
        self._contest, self._leaders = contest, leaders
        self._empty = _Model((), np.empty((0, len(contest.gram))), np.diag(contest.gram))

    def forward(self, patience: int) -> tuple[int, ...]:
        """Adds candidates until so many in a row have brought no gain. Returns them in their order."""
        model = self._empty
        self._offer(model)
        while additions := self._best_addition(model):
            for candidate in additions:
                self._offer(model := self._with(model, [candidate]))
            if not self._leaders.subsets or len(model.members) >= len(self._leaders.best.members) + patience:
                break
        return model.members

    def exchange(self) -> None:
        """Drops, adds or exchanges one candidate of the best subset, for as long as that improves it."""
        best = None
        while best != self._leaders.best:
            best = self._leaders.best
            needed = frozenset().union(*(self._contest.parts[member] for member in best.members))
            # Parts come first, as a power's basis function holds the lower ones.
            base, free = self._with(self._empty, sorted(needed)), sorted(best.members - needed)
            for model in (self._with(base, free), *self._each_left_out(base, free)):
                self._offer(model)
                self._offer(self._with(model, self._best_addition(model)))

    def _each_left_out(self, model: _Model, members: list[int]) -> Iterator[_Model]:
        """Halving the list shares most of the work."""
        if len(members) == 1:
            yield model
        elif members:
            first, second = members[: len(members) // 2], members[len(members) // 2 :]
            yield from self._each_left_out(self._with(model, second), first)
            yield from self._each_left_out(self._with(model, first), second)

    def _with(self, model: _Model, candidates: Iterable[int]) -> _Model:
        (members, rows, left), gram = model, self._contest.gram
        for candidate in candidates:
            members += (candidate,)
            for column in self._contest.columns[candidate]:
                if left[column] > DEPENDENT:
                    row = (gram[column] - rows[:, column] @ rows) / np.sqrt(left[column])
                    rows, left = np.vstack([rows, row]), left - row * row
        return _Model(members, rows, left)

    def _best_addition(self, model: _Model) -> list[int]:
        """A candidate, after the parts that it still needs. Empty if none adds anything."""
        progress.report(0.0)
        contest, (_, rows, left) = self._contest, model
        members, rank = set(model.members), len(rows)
        gains = np.square(contest.gram[-1] - rows[:, -1] @ rows) / np.maximum(left, DEPENDENT)
        alone = contest.scores(left[-1] - gains, min(rank + 1, len(contest.charges) - 1))
        singles = np.where(left > DEPENDENT, alone, np.inf).tolist()
        best: tuple[float, list[int]] = np.inf, []
        for candidate, own in enumerate(contest.columns):
            if candidate in members:
                continue
            additions = [*sorted(contest.parts[candidate] - members), candidate]
            if len(additions) == len(own) == 1:
                score = singles[own[0]]
            else:
                columns = np.concatenate([*(contest.columns[each] for each in additions), [-1]])
                block = contest.gram[np.ix_(columns, columns)] - rows[:, columns].T @ rows[:, columns]
                rest, added = eliminated(block, len(columns) - 1)
                score = contest.scores(rest[0, 0], rank + added) if added else np.inf
            if score < best[0]:
                best = score, additions
        return best[1]

    def _offer(self, model: _Model) -> None:
        if len(model.rows) or self._contest.may_be_empty:
            unexplained, rank = float(model.left[-1]), len(model.rows)
            score = float(self._contest.scores(unexplained, rank))
            self._leaders.offer(Subset(frozenset(model.members), unexplained, rank, score))
