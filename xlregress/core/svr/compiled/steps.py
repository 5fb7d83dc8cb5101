"""The steps of sequential minimal optimisation, on a float32 kernel matrix whose rows are padded to whole lanes.

A step raises the weight that gains most, and lowers the partner with which it makes the largest descent (the
second-order choice of Fan, Chen and Lin, 2005). Two things halve the number of steps where many rows are free:

- The pair p is made conjugate to the last direction d, as p + cd with c = -p'Kd / d'Kd. That takes (p'Kd)² / d'Kd off
  its curvature, which the choice of the partner counts on. A weight that meets a bound starts the direction afresh.
- Each step goes a little past the minimum, as in successive over-relaxation.

Weights stay in float64.
"""

import math
from typing import Any

import numba
import numpy as np

from xlregress.core.svr.compiled.lanes import (
    WIDTH,
    compiled,
    filled,
    greater_of,
    largest,
    load,
    multiply_add,
    prefetch,
    store,
    where_greater,
)
from xlregress.core.svr.kernels import Array
from xlregress.table import Floats

NEVER = 1e18
MOST_MEMBERS = 24  # Of a direction. More cost time in each step, and save few steps.
OVERSHOOT = 1.25
AHEAD = 384  # How far ahead a row is asked for, since it is seldom in the cache.
LANE_NUMBERS = np.arange(WIDTH, dtype=np.float32)


@numba.njit(inline="always")
def offsets(weight: float, bound: float, epsilon: float) -> tuple[float, float]:
    """What `problem.slopes` adds to a residual to give the gain and the loss."""
    gain = -NEVER if weight >= bound else (-epsilon if weight >= 0 else epsilon)
    loss = NEVER if weight <= -bound else (epsilon if weight <= 0 else -epsilon)
    return gain, loss


@compiled
def extremes(residual: Floats, dual: Floats, bounds: Floats, epsilon: float) -> tuple[float, float]:
    """The best gain and the least loss."""
    best, least = -NEVER, NEVER
    for row in range(len(dual)):
        gain, loss = offsets(dual[row], bounds[row], epsilon)
        best, least = max(best, residual[row] + gain), min(least, residual[row] + loss)
    return best, least


@compiled
def take_steps(
    matrix: Array, residual: Floats, dual: Floats, bounds: Floats, epsilon: float, tolerance: float, most_steps: int
) -> int:
    """Changes `dual` alone, and returns the number of steps."""
    count, stride = matrix.shape
    best, least = extremes(residual, dual, bounds, epsilon)
    # A height is a residual's distance from its nearer edge of the tube: small where it matters, as float32 needs.
    heights, to_gain, to_loss, halves, pushes = np.zeros((5, stride), np.float32)
    to_gain[:], to_loss[:], halves[:] = -NEVER, NEVER, 1.0
    edges = np.empty(count)
    for row in range(count):
        centred = residual[row] - (best + least) / 2
        edges[row] = epsilon if centred > 0 else -epsilon
        gain, loss = offsets(dual[row], bounds[row], epsilon)
        heights[row], to_gain[row], to_loss[row] = centred - edges[row], gain + edges[row], loss + edges[row]
        halves[row] = matrix[row, row] * 0.5000005 + 1e-12
    # The direction d moves each of its members by a share, between two ends. `pushes` is Kd.
    members, shares, ends = np.empty(MOST_MEMBERS, np.uintp), np.empty(MOST_MEMBERS), np.empty((MOST_MEMBERS, 2))
    up = down = size = 0
    length = carried = curvature = 0.0
    for step in range(most_steps):
        tops, starts = filled(matrix, -NEVER), filled(matrix, 0)
        for at in range(0, stride, WIDTH):
            prefetch(matrix, down * stride + at + AHEAD)
            pair = load(matrix, up * stride + at) - load(matrix, down * stride + at)
            push = multiply_add(load(pushes, at), carried, pair)
            height = multiply_add(push, -length, load(heights, at))
            store(pushes, at, push)
            store(heights, at, height)
            gains = height + load(to_gain, at)
            starts, tops = where_greater(gains, tops, at, starts), greater_of(gains, tops)
        top, up = largest(tops), _row_of_top(matrix, tops, starts)
        if up >= count:  # Only an overflow leads into the padding.
            return step

        tops, half, own, give = filled(matrix, 0), halves[up], pushes[up], 1 / curvature if size else 0.0
        for at in range(0, stride, WIDTH):
            prefetch(matrix, up * stride + at + AHEAD)
            slope = greater_of(top - load(heights, at) - load(to_loss, at), 0)
            alone, overlap = load(halves, at) + half - load(matrix, up * stride + at), load(pushes, at) - own
            # These are half curvatures. A tenth of what conjugacy saves is not counted on, as rounding may take it.
            descent = slope * slope / greater_of(multiply_add(overlap * overlap, -0.45 * give, alone), half * 1e-6)
            starts, tops = where_greater(descent, tops, at, starts), greater_of(descent, tops)
        down = _row_of_top(matrix, tops, starts)
        if down >= count or not largest(tops) > 0:
            return step
        steepness = np.float64(top - heights[down] - to_loss[down])
        if steepness <= tolerance and step % 8 == 0 and _violation(top, heights, to_loss) <= tolerance:
            return step

        carried, onward = (pushes[down] - own) * give, 0.0
        for at in range(size):
            shares[at] *= carried
            onward += shares[at] * (heights[members[at]] + to_gain[members[at]])
        pair_curvature = 2 * max(halves[down] + half - matrix[up, down], half * 1e-6)
        curvature = pair_curvature - carried * carried * curvature
        if not (size and curvature > 0.01 * pair_curvature and onward > -steepness / 2):
            size, carried, onward, curvature = 0, 0.0, 0.0, pair_curvature
        size = _join(members, shares, ends, size, up, 1.0, dual[up], bounds[up])
        size = _join(members, shares, ends, size, down, -1.0, dual[down], bounds[down])
        length, blocked = _move(members, shares, ends, size, dual, OVERSHOOT * (steepness + onward) / curvature)
        # Any other member was free before, and still is unless the step was blocked.
        for at in range(-2, size if blocked else 0):
            row = int(np.intp(members[at])) if at >= 0 else (up if at == -2 else down)
            gain, loss = offsets(dual[row], bounds[row], epsilon)
            to_gain[row], to_loss[row] = gain + edges[row], loss + edges[row]
        if blocked or size + 2 > MOST_MEMBERS:
            size = 0
    return most_steps


@numba.njit(inline="always")
def _row_of_top(matrix: Array, tops: Any, starts: Any) -> int:
    """Also sends for the start of that row."""
    row = int(largest(where_greater(filled(tops, largest(tops)), tops, 0, starts + load(LANE_NUMBERS, 0))))
    for at in range(0, AHEAD, WIDTH):
        prefetch(matrix, row * matrix.shape[1] + at)
    return row


@numba.njit(inline="always")
def _violation(top: float, heights: Array, to_loss: Array) -> float:
    tops = filled(heights, 0)
    for at in range(0, len(heights), WIDTH):
        tops = greater_of(top - load(heights, at) - load(to_loss, at), tops)
    return largest(tops)


@numba.njit(inline="always")
def _join(
    members: Array, shares: Floats, ends: Floats, size: int, row: int, share: float, weight: float, bound: float
) -> int:
    """Adds to a row's share in the direction, and returns the number of members. A weight keeps its side of zero."""
    at = 0
    while at < size and np.intp(members[at]) != row:
        at += 1
    if at == size:
        end = math.copysign(bound, weight if weight else share)
        members[at], shares[at], ends[at, 0], ends[at, 1] = row, 0.0, min(end, 0.0), max(end, 0.0)
    shares[at] += share
    return max(size, at + 1)


@numba.njit(inline="always")
def _move(members: Array, shares: Floats, ends: Floats, size: int, dual: Floats, wanted: float) -> tuple[float, bool]:
    """Goes as far along the direction as the ends allow. Returns how far, and whether a member is now at its end."""
    length = wanted
    for at in range(size):
        room = abs(ends[at, int(shares[at] > 0)] - dual[members[at]])
        if room < length * abs(shares[at]):
            length = room / abs(shares[at])
    blocked = False
    for at in range(size):
        row, end = members[at], ends[at, int(shares[at] > 0)]
        if abs(end - dual[row]) <= length * abs(shares[at]) * (1 + 1e-15):
            dual[row], blocked = end, True
        else:
            dual[row] += length * shares[at]
    return length, blocked
