"""The best subsets, by branch and bound.

The candidates are decided in one order, so all the nodes of a depth have matrices of one shape, and are worked on as
one array. A node is given up when even all the undecided candidates together could not make it a leader.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from xlregress import progress
from xlregress.core.ols.selection import BETTER, Contest, Leaders, Subset, eliminated
from xlregress.core.ols.stepwise import Stepwise
from xlregress.core.threads import single_blas_thread
from xlregress.table import Floats, Indices

ALWAYS_EXACT = 25  # Candidates.
_MOST_CANDIDATES = 62  # A subset is the bits of an integer.
_BUDGET = 100_000_000  # Cells of work on a search that need not end: a fraction of a second.
_BATCH_CELLS = 150_000
_FEWEST_TO_BOUND = 5  # Fewer undecided candidates are quicker tried than bounded.
_MANY = 100  # Nodes. Fewer are not worth a closer bound.
_WIDE = 8
_PATIENCE = 10


class Selection(NamedTuple):
    best: Subset
    by_size: list[Subset]
    is_exact: bool  # Whether `best` is sure to be the best.
    is_each_exact: bool
    is_capped: bool  # Whether models were held to half as many coefficients as rows.


def select(contest: Contest, each_size: bool) -> Selection | None:
    """Without `each_size`, only the best of all is sought, which is far quicker. None if no model can be fitted."""
    count = len(contest.parts)
    leaders = Leaders(count)
    with single_blas_thread():
        stepwise = Stepwise(contest, leaders)
        path = stepwise.forward(count + 1 if count <= _MOST_CANDIDATES else _PATIENCE)
        if not leaders.subsets:
            return None
        stepwise.exchange()
    is_exact = is_each_exact = False
    if count <= _MOST_CANDIDATES:
        search = _Search(contest, leaders, path)
        is_exact = search.run(each_size=False)
        is_each_exact = is_exact and each_size and search.run(each_size=True)
    by_size = [leaders.subsets[size] for size in sorted(leaders.subsets)]
    return Selection(leaders.best, by_size, is_exact, is_each_exact, contest.is_capped)


class _Nodes(NamedTuple):
    """The last axis runs over the nodes."""

    grams: Floats  # Of the undecided columns and y.
    members: Indices  # As bits.
    sizes: Indices
    ranks: Indices
    floors: Floats  # No subset below the node leaves less of y unexplained.

    def at(self, which: Indices) -> "_Nodes":
        return _Nodes(*(np.take(each, which, axis=-1) for each in cast(tuple[Any, ...], self)))


class _Search:
    def __init__(self, contest: Contest, leaders: Leaders, path: tuple[int, ...]) -> None:
        self._contest, self._leaders = contest, leaders
        # Wide candidates go first, while the nodes are few, and then strong ones, whose loss ends a branch.
        every = [*path, *range(len(contest.parts))]
        wanted = [each for each in every if len(contest.columns[each]) >= _WIDE] + every
        self._order = list(dict.fromkeys(part for each in wanted for part in [*sorted(contest.parts[each]), each]))
        columns = np.concatenate([*(contest.columns[each] for each in self._order), [-1]])
        self._gram = contest.gram[np.ix_(columns, columns)]
        widths = [len(contest.columns[each]) for each in self._order]
        rest, rank = eliminated(self._gram, len(columns) - 1)
        self._floor, lacking = rest[0], len(columns) - 1 - rank
        # From each depth: the least factor that 1, 2, ... more candidates put on a score.
        least = (np.maximum(np.sort(widths[depth:]).cumsum() - lacking, 0) for depth in range(len(widths) + 1))
        self._least = [contest.charges[ranks.astype(np.intp)] for ranks in least]
        self._stiffnesses: dict[int, Floats | None] = {}

    def run(self, each_size: bool) -> bool:
        """Whether the search came to its end."""
        self._each_size = each_size
        self._budget = np.inf if len(self._order) <= ALWAYS_EXACT else _BUDGET
        none = np.zeros(1, np.intp)
        self._descend(_Nodes(self._gram[..., None], none, none, none, self._floor), 0)
        return self._budget >= 0

    def _descend(self, nodes: _Nodes, depth: int) -> None:
        progress.report(0.0)
        contest, candidate = self._contest, self._order[depth]
        width, undecided = len(contest.columns[candidate]), len(self._order) - depth - 1
        needed = sum(1 << part for part in contest.parts[candidate])
        ready = nodes.at(np.flatnonzero(nodes.members & needed == needed)) if needed else nodes
        grams, added = eliminated(ready.grams, width)
        joined = _Nodes(grams, ready.members | 1 << candidate, ready.sizes + 1, ready.ranks + added, ready.floors)
        self._offer(joined)
        self._budget -= 3 * grams.size
        if not undecided:
            return
        passed = nodes._replace(grams=nodes.grams[width:, width:])
        if undecided >= _FEWEST_TO_BOUND:
            self._budget -= passed.grams.size * len(grams) / 3
            passed = passed._replace(floors=eliminated(passed.grams, len(grams) - 1)[0][0, 0])
        children = _Nodes(*(np.concatenate(pair, axis=-1) for pair in zip(joined, passed, strict=True)))
        hopeful = self._hopeful(children, depth + 1)
        step = max(_BATCH_CELLS // len(grams) ** 2, 1)
        for start in range(0, len(hopeful), step):
            if self._budget >= 0:
                self._descend(children.at(hopeful[start : start + step]), depth + 1)

    def _hopeful(self, nodes: _Nodes, depth: int) -> Indices:
        """The nodes that could still lead at some size."""
        scores, least = self._leaders.scores, self._least[depth]
        scores = np.minimum(scores if self._each_size else np.full(len(scores), scores.min()), 1e300)
        # For a node of each size, and 1, 2, ... more candidates.
        to_beat = BETTER * scores[np.arange(depth + 1)[:, None] + np.arange(1, len(least) + 1)] / least
        which = np.flatnonzero(self._contest.scores(nodes.floors, nodes.ranks) < to_beat.max(axis=1)[nodes.sizes])
        if len(least) < _FEWEST_TO_BOUND or len(which) < _MANY or (stiffness := self._stiffness(depth)) is None:
            return which
        grams, _, sizes, ranks, floors = nodes.at(which)
        self._budget -= grams.size * len(grams) / 3
        slopes = np.linalg.solve(grams[:-1, :-1].T, grams[-1:, :-1].T)[..., 0]
        losses = np.sort(np.square(slopes) @ stiffness, axis=1)
        # With j more candidates, at least the smallest losses of the others are suffered.
        bounds = floors[:, None] + (losses.cumsum(axis=1) - losses)[:, ::-1]
        return which[(self._contest.scores(bounds, ranks[:, None]) < to_beat[sizes]).any(axis=1)]

    def _stiffness(self, depth: int) -> Floats | None:
        """What leaving out each undecided candidate costs at least, for each of its squared coefficients.

        With all the decided ones in, the others' Gram matrix is at its smallest, and it exceeds its diagonal times the
        least eigenvalue of its correlations. That ends the search among candidates that matter about equally.
        """
        if depth not in self._stiffnesses:
            widths = [len(self._contest.columns[each]) for each in self._order[depth:]]
            gram = eliminated(self._gram, len(self._gram) - 1 - sum(widths))[0][:-1, :-1]
            sizes = np.diag(gram)
            is_sound = len(sizes) and sizes.min() > 1e-6
            least = np.linalg.eigvalsh(gram / np.sqrt(np.outer(sizes, sizes)))[0] if is_sound else 0.0
            owners = np.eye(len(widths)).repeat(widths, axis=0)
            self._stiffnesses[depth] = owners * (least * sizes[:, None]) if least > 0.05 else None
        return self._stiffnesses[depth]

    def _offer(self, nodes: _Nodes) -> None:
        unexplained = nodes.grams[-1, -1]
        scores = self._contest.scores(unexplained, nodes.ranks)
        better = np.flatnonzero(scores < (BETTER * self._leaders.scores)[nodes.sizes])
        better = better[nodes.ranks[better] + self._contest.may_be_empty > 0]
        better = better[np.argsort(scores[better], kind="stable")]
        for at in better[np.unique(nodes.sizes[better], return_index=True)[1]].tolist():
            members = frozenset(each for each in self._order if int(nodes.members[at]) >> each & 1)
            self._leaders.offer(Subset(members, float(unexplained[at]), int(nodes.ranks[at]), float(scores[at])))
