"""The interior-point start: Mehrotra's predictor and corrector, whose count of steps barely depends on C.

The four distances a, a*, C - a and C - a* stay positive, each with a multiplier, while their products shrink to zero
together. Eliminating all of them leaves (K + D) Δβ + Δb = h, Σ Δβ = -Σβ, with a positive diagonal D.
"""

from collections.abc import Callable, Iterator

import numpy as np
import scipy

from xlregress import progress
from xlregress.core.svr.factor import Factor
from xlregress.core.svr.problem import Problem
from xlregress.core.threads import share, turns
from xlregress.table import Floats, Mask

MOST_STEPS = 100
SIGNS = np.array([[1.0], [-1.0]])

Solver = Callable[[Floats], Floats]


def dense_work(rows: int) -> float:
    """About what `dense_start` costs, in the unit of `smo`."""
    return 2e7 + 200.0 * rows**2 + 0.3 * rows**3


def low_rank_work(rows: int, rank: int) -> float:
    return 2e7 + rows * (1.5e4 + 200.0 * rank + rank**2)


def dense_start(problem: Problem) -> Floats:
    rows = np.arange(len(problem.y))

    def factorise(diagonal: Floats) -> Solver | None:
        if not np.isfinite(diagonal).all():
            return None
        factor = Factor(problem, rows, diagonal)
        return lambda h: factor.backward(factor.forward(h))

    return _follow_path(problem, factorise)


def low_rank_start(problem: Problem, features: Floats) -> Floats:
    """For K = ΦΦ'. By Woodbury's identity, a step factorises only I + Φ'D⁻¹Φ, with a row for each feature."""
    # The identity cancels as D nears zero. Refinement makes up for that, down to this.
    ridge = 1e-14 * problem.gram.diagonal
    parts = turns(len(features), features.size * features.shape[1] / 2)

    def factorise(diagonal: Floats) -> Solver | None:
        inverse = 1 / (diagonal + ridge)

        def products(part: slice) -> Floats:
            scaled = features[part] * np.sqrt(inverse[part, None])
            return scaled.T @ scaled

        inner = sum(share(parts, products), np.eye(features.shape[1]))
        lower, failed = scipy.linalg.lapack.dpotrf(inner, lower=True)

        def roughly(h: Floats) -> Floats:
            return inverse * (h - features @ scipy.linalg.lapack.dpotrs(lower, (inverse * h) @ features, lower=True)[0])

        def solve(h: Floats) -> Floats:
            step = roughly(h)
            for _ in range(2 * (diagonal < 1e6 * ridge).any()):
                step += roughly(h - problem.gram.times(step) - step / inverse)
            return step

        return None if failed else solve

    return _follow_path(problem, factorise)


def _follow_path(problem: Problem, factorise: Callable[[Floats], Solver | None]) -> Floats:
    """The last steps are at the mercy of rounding, so the result is the one that is best once put on its bounds."""
    best, least, previous = np.zeros(len(problem.y)), np.inf, np.empty(0, bool)
    with np.errstate(all="ignore"):
        for room, at_bound in _late_steps(problem, factorise):
            a = np.where(at_bound[0], 0.0, np.where(at_bound[1], problem.bounds, room[0]))
            dual = a[0] - a[1]
            gain, loss = problem.slopes(dual, problem.y - problem.gram.times(dual))
            violation = gain.max() - loss.min()
            # Once the same rows are bound for zero twice, a further step can only polish.
            enough = (
                violation < 1e-5 or least / 2 < violation < 1e-3
                if np.array_equal(at_bound, previous)
                else violation < 1e-10
            )
            if violation < least:
                best, least = dual, violation
            if enough:
                break
            previous = at_bound
    return best


def _late_steps(problem: Problem, factorise: Callable[[Floats], Solver | None]) -> Iterator[tuple[Floats, Mask]]:
    """The distances near the end of the path, and which of them are bound for zero."""
    y = problem.y
    # Index 0 holds a and a*, and index 1 their distances from C.
    room = np.tile(problem.bounds / 2, (2, 2, 1))
    slope = problem.epsilon - SIGNS * y
    price = np.maximum([slope, -slope], 0) + 0.3
    at_bound = np.zeros(room.shape, bool)
    intercept, last = 0.0, np.inf
    for done in range(MOST_STEPS):
        dual = room[0, 0] - room[0, 1]
        mean, size = np.vdot(room, price) / room.size, np.abs(dual).mean()
        # Products that grow again this late are rounding's doing, and would wander for good.
        if mean < 1e-17 * size or last < min(mean, 1e-12 * size):
            break
        last = mean
        if mean < 1e-7 * size:
            yield room, at_bound
        slope = SIGNS * (problem.gram.times(dual) + intercept - y) + problem.epsilon
        stiffness = price / room
        give = 1 / (stiffness[0] + stiffness[1])
        diagonal = 1 / (give[0] + give[1])
        solve = None  # Frees the last factor first.
        with progress.stage(done / (done + 8), (done + 1) / (done + 9)):
            solve = factorise(diagonal)
        if solve is None:
            break
        of_ones = solve(np.ones(len(y)))
        pull = np.zeros(room.shape)
        for correcting in (False, True):
            force = pull[0] - pull[1] - slope
            h = diagonal * (give[0] * force[0] - give[1] * force[1])
            step = solve(h)
            shift = (step.sum() + dual.sum() - problem.total) / of_ones.sum()
            step -= shift * of_ones
            # The stiffer of a and a* is found from its own equation, and the other from Δβ, without cancellation.
            move = give * (force - SIGNS * (h - diagonal * step))
            move = np.where(give[0] > give[1], [step + move[1], move[1]], [move[0], move[0] - step])
            room_step = np.array([move, -move])
            price_step = pull - price - stiffness * room_step
            room_rate, price_rate = room_step / room, price_step / price
            length = 1 / max(1.0, -min(room_rate.min(), price_rate.min()) / 0.995)
            if not correcting:
                reached = np.vdot(room + length * room_step, price + length * price_step) / room.size
                pull = (mean * (reached / mean) ** 3 - room_step * price_step) / room
        if not np.isfinite(shift):
            break
        # Tapia's indicator: of a distance and its multiplier, the one that is bound for zero shrinks faster.
        # A row that is within the tolerance of the edge has no need to be on its bound.
        at_bound = (room_rate < np.minimum(price_rate, -0.5)) & (price > 1e-10)
        room += length * room_step
        price += length * price_step
        intercept += length * shift
    yield room, at_bound
