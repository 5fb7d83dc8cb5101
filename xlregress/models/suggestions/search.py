"""Finds good cases that differ from one another. Many climbers start, and the better half goes on, again and again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.models.suggestions.space import Space
from xlregress.table import Floats, Indices, Mask

_BATCH = 256
# The climbers in each round: for the best case, and for each further one, which starts from all that was seen.
_FIRST = (32, 32, 32, 16, 16, 16, 8, 8, 8, 4, 4, 4, 2, 2, 2, 1, 1, 1, 1, 1)
_FURTHER = (16, 16, 8, 8, 4, 4, 2, 2, 1, 1, 1, 1)
_NO_EFFECT = 0.2
_MOST_KEPT = 12_000

# Gives each row's marks. Lower is better, and an earlier mark outweighs all later ones. The last is the loss, and
# the others are faults, 0 where there is none.
Judge = Callable[[Floats], Floats]


class Cases(NamedTuple):
    x: Floats
    marks: Floats

    def take(self, which: Indices) -> "Cases":
        return Cases(self.x[which], self.marks[which])

    def joined(self, other: "Cases") -> "Cases":
        return Cases(np.concatenate([self.x, other.x]), np.concatenate([self.marks, other.marks]))


class Search:
    def __init__(
        self, space: Space, judge: Judge, starts: Floats, relevance: Floats, random: np.random.RandomState
    ) -> None:
        """A step across a column's whole span counts as a distance of its `relevance`."""
        self.space, self.judge, self.random = space, judge, random
        self.free = space.span > 0
        # Cases that differ only in columns with no effect are not usefully different.
        relevance = np.where(relevance < _NO_EFFECT, _NO_EFFECT / 10, relevance)
        self.scale = relevance / np.where(space.is_level | ~self.free, 1, space.span)
        self.relevance = relevance
        self.seen = Cases(starts, judge(starts))
        self.chosen = self.seen.take(np.arange(0))
        self.radius = 0.1 if self.free.sum() == 1 else 0.16

    def choose(self, count: int, faults_may_grow: bool) -> Cases:
        """Fewer than `count` where no other case is as free of faults as the first."""
        for done in range(count):
            while done and self.radius > 1e-3 and not self._is_as_sound(self._best(), False):
                if faults_may_grow and self._is_as_sound(self._best(), True):
                    break
                self.radius /= 2
            with progress.stage(done / count, (done + 1) / count):
                self._climb(_FURTHER if done else _FIRST)
            if done and not self._is_as_sound(self._best(), faults_may_grow):
                break
            self.chosen = self.chosen.joined(self._best())
        return self.chosen

    def _best(self) -> Cases:
        return self.seen.take(np.lexsort(self._keys(self.seen))[:1])

    def _is_as_sound(self, case: Cases, faults_may_grow: bool) -> bool:
        """The first fault may never grow."""
        faults = slice(1 if faults_may_grow else -1)
        return not self._crowding(case.x)[0] and tuple(case.marks[0, faults]) <= tuple(self.chosen.marks[0, faults])

    def _distances(self, x: Floats, to: Floats) -> Floats:
        gaps = np.minimum(np.abs(x - to) * self.scale, self.relevance)
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    def _crowding(self, x: Floats) -> Floats:
        """How far each row is inside the ground that the chosen cases keep for themselves."""
        return sum((np.maximum(self.radius - self._distances(x, each), 0) for each in self.chosen.x), np.zeros(len(x)))

    def _keys(self, cases: Cases) -> list[Floats]:
        """As lexsort takes them."""
        return [*cases.marks.T[::-1], self._crowding(cases.x)]

    def _spread_out(self, count: int) -> Cases:
        """The best cases seen that are not neighbours."""
        order = np.lexsort(self._keys(self.seen))
        self.seen = self.seen.take(order[:_MOST_KEPT])
        left = np.arange(len(self.seen.x))
        found: list[int] = []
        while len(left) and len(found) < count:
            found.append(left[0])
            left = left[self._distances(self.seen.x[left], self.seen.x[left[0]]) > self.radius]
        return self.seen.take(np.array(found))

    def _climb(self, schedule: tuple[int, ...]) -> None:
        if len(self.chosen.x):
            # The next best often lies just beside the best.
            near = self.chosen.x[self.random.randint(len(self.chosen.x), size=_BATCH)]
            self._try(near, np.zeros_like(near), 0)
        climbers = self._spread_out(schedule[0])
        strides = np.zeros_like(climbers.x)
        for done, count in enumerate(schedule if self.free.any() else ()):
            progress.report(done / len(schedule))
            going_on = np.lexsort(self._keys(climbers))[:count]
            climbers, strides = climbers.take(going_on), strides[going_on]
            parents = np.arange(_BATCH) % len(going_on)
            children, kept = self._try(climbers.x[parents], strides[parents], done / len(schedule))
            family, owners = climbers.joined(children), np.append(np.arange(len(going_on)), parents[kept])
            order = np.lexsort([*self._keys(family), owners])
            moved = family.take(order[np.unique(owners[order], return_index=True)[1]])
            climbers, strides = moved, strides / 2 + moved.x - climbers.x

    def _try(self, parents: Floats, strides: Floats, done: float) -> tuple[Cases, Mask]:
        """A new case near each, and which of them hold."""
        x = self._varied(parents, strides, done)
        for chosen in self.chosen.x:
            # Straight out to the edge of its ground.
            distances = self._distances(x, chosen)[:, None]
            stretch = np.maximum(1.03 * self.radius / np.maximum(distances, self.radius / 1000), 1)
            x = np.where(
                self.space.is_level | (self.relevance < _NO_EFFECT) | (stretch == 1), x, chosen + (x - chosen) * stretch
            )
        x = self.space.settle(x, self.random)
        kept = self.space.holds(x) & (x != parents).any(axis=1)
        found = Cases(x[kept], self.judge(x[kept]) if kept.any() else self.seen.marks[:0])
        self.seen = self.seen.joined(found)
        return found, kept

    def _varied(self, x: Floats, strides: Floats, done: float) -> Floats:
        """Steps of many sizes, in few columns or in all, and often on in the direction that has paid."""
        space, random, rows = self.space, self.random, (len(x), 1)
        draws = np.where(self.free, random.uniform(size=x.shape), 2)
        changed = (draws < random.uniform(size=rows) ** 2) | (draws == draws.min(axis=1, keepdims=True))
        sizes = 10 ** random.uniform(-1.2 - 1.5 * done, -0.3 - 0.7 * done, rows)
        # A column of few values jumps now and then, as small steps would never move it.
        jumps = changed & (random.uniform(size=x.shape) * changed.sum(axis=1, keepdims=True) < 0.7)
        steps = np.maximum(sizes * space.span, jumps * space.step) * random.normal(size=x.shape)
        varied = x + changed * steps + strides * random.uniform(-1, 1.5, rows).clip(0)
        for at, values in space.choices.items():
            varied[:, at] = np.where(jumps[:, at], random.choice(values, len(x)), x[:, at])
        return varied
