"""The most probable parameters, by damped Newton steps on the average information. About ten steps are enough."""

import math
from operator import attrgetter

import numpy as np

from xlregress import progress
from xlregress.core.learning.likelihood import Point, Setting, Shape, evaluate
from xlregress.core.learning.sample import NOISE, QUADRATIC, Y_POWER, Sample, quarters
from xlregress.table import Floats, Indices, Mask

BLOCK = 350  # Rows. Larger blocks predict no better.
GROSS = 6.0  # In deviations: a doubted row that errs by more is a mistake, and no part of y's mean.
_MOST_OUTLIERS, _CLEAR_GAIN = 0.12, 0.85
_LEAST_GAIN = 0.1
_LONGEST_STEP = 2.0
_MOST_STEPS = 25
# The smoother kernel wins only on few rows or with little noise, so it is not tried elsewhere.
_FEW_ROWS, _LITTLE_NOISE = 150, 0.03
_SMOOTH_MARGIN = 3.0  # It also errs more when it is wrong.
_loss = attrgetter("loss")


def most_probable(sample: Sample) -> Point:
    """Rows that look like outliers may be a rare regime. They are believed if that predicts them, or if they are many."""
    with progress.stage(0.0, 0.7):
        wary = _search(sample, is_wary=True)
    squares, doubted = wary.errors**2, wary.setting.trust < 0.5
    if squares[doubted].sum() <= squares.sum() / 2:
        return wary
    with progress.stage(0.7, 1.0):
        trusting = _search(sample, is_wary=False)
    are_many = np.mean(surprises(wary) > GROSS) > _MOST_OUTLIERS
    return trusting if are_many or _miss(sample, trusting) < _CLEAR_GAIN * _miss(sample, wary) else wary


def _miss(sample: Sample, point: Point) -> float:
    """The size of the errors in y, over its range."""
    curve = sample.curve(point.parameters[Y_POWER], point.setting.trust)
    return float(np.linalg.norm((curve.undo(curve.apply(sample.y) - point.errors) - sample.y) / np.ptp(sample.y)))


def _search(sample: Sample, is_wary: bool) -> Point:
    def if_wary(trust: Floats) -> Floats:
        return trust if is_wary else np.ones(len(trust))

    start, everything = sample.prior.mean, np.ones(len(sample.prior.mean), bool)
    first_steps = 6 if sample.is_small else 3
    with progress.stage(0.0, 0.15):
        setting = Setting("matern", blocks(sample, start, BLOCK // 2), if_wary(_first_trust(sample.y)))
        points = [_restart(sample, setting, each) for each in _starts(sample)]
        # Few rows leave several optima, and are quick to search.
        points = points if sample.is_small else [min(points, key=_loss)]
        point = min((_descend(sample, each, everything, first_steps) for each in points), key=_loss)
    with progress.stage(0.15, 0.45):
        setting = Setting("matern", blocks(sample, point.parameters, BLOCK), if_wary(_trust(point)))
        point = _descend(sample, _restart(sample, setting, point.parameters), everything, first_steps)

    powers, rounded, others = slice(sample.powers.start, Y_POWER + 1), point.parameters.copy(), everything.copy()
    rounded[powers], others[powers] = quarters(rounded[powers]), False

    def finished(shape: Shape, parameters: Floats) -> Point:
        return _descend(sample, _restart(sample, setting._replace(shape=shape), parameters), others, _MOST_STEPS)

    setting = setting._replace(trust=if_wary(_trust(point)))
    with progress.stage(0.45, 0.75):
        point = finished("matern", rounded)
    if sample.distinct_rows > _FEW_ROWS and np.mean(setting.trust * point.errors**2) > _LITTLE_NOISE:
        return point
    with progress.stage(0.75, 1.0):
        smooth = finished("rbf", point.parameters)
    return smooth if smooth.loss < point.loss - (0.0 if sample.is_small else _SMOOTH_MARGIN) else point


def _starts(sample: Sample) -> list[Floats]:
    """The usual one misses a peak on few rows, and a signal in small differences between columns that move together."""
    usual, linear, quadratic = np.tile(sample.prior.mean, (3, 1))
    linear[sample.band_count : sample.powers.start] += 6.0
    quadratic[QUADRATIC] += 4.0
    pins_a_quadratic = sample.is_quadratic and sample.distinct_rows >= math.comb(sample.x.shape[1] + 2, 2) - 1
    return [usual, linear, quadratic][: 2 + pins_a_quadratic]


def blocks(sample: Sample, parameters: Floats, size: int) -> list[Indices]:
    """Rows that are alike, or near in time, go together: they say most about one another."""
    rows = np.arange(len(sample.y))
    if sample.links and sample.links.in_time:
        return np.array_split(np.argsort(sample.links.places, kind="stable"), -(-len(rows) // size))
    points = sample.standardised(parameters) * sample.weights(parameters)
    if sample.links:
        _, firsts, groups = np.unique(sample.links.places, return_index=True, return_inverse=True)
        points = points[firsts[groups]]
    return _halved(points, rows, size)


def _halved(points: Floats, rows: Indices, size: int) -> list[Indices]:
    """Cuts across the longest direction, again and again."""
    if len(rows) <= size:
        return [rows]
    centred = points[rows] - points[rows].mean(axis=0)
    direction = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(4):
        direction = (centred @ direction) @ centred
        direction /= np.linalg.norm(direction) or 1.0
    parts = -(-len(rows) // size)
    halves = np.split(rows[np.argsort(centred @ direction, kind="stable")], [len(rows) * (parts // 2) // parts])
    return [block for half in halves for block in _halved(points, half, size)]


def _restart(sample: Sample, setting: Setting, parameters: Floats) -> Point:
    """With more noise, if a new setting leaves the covariance without a factor."""
    parameters = parameters.copy()
    while parameters[NOISE] < sample.prior.highest[NOISE]:
        try:
            return evaluate(sample, setting, parameters)
        except np.linalg.LinAlgError:
            parameters[NOISE] += _LONGEST_STEP
    return evaluate(sample, setting, parameters)


def _descend(sample: Sample, point: Point, movable: Mask, steps: int) -> Point:
    prior, damping = sample.prior, 1.0
    for done in range(steps):
        progress.report(done / steps)
        at, gradient = point.parameters, point.gradient
        free = movable & np.where(gradient > 0, at > prior.lowest, at < prior.highest)
        step = np.zeros(len(at))
        curvature = point.curvature[np.ix_(free, free)]
        step[free] = -np.linalg.solve(curvature + damping * np.eye(len(curvature)), gradient[free])
        step /= max(1.0, np.abs(step).max() / _LONGEST_STEP)
        hope = -step @ (gradient + point.curvature @ step / 2)
        if hope < _LEAST_GAIN * max(1.0, len(sample.y) / 300):
            break
        try:
            trial = evaluate(sample, point.setting, np.clip(at + step, prior.lowest, prior.highest))
        except np.linalg.LinAlgError:
            trial = point
        kept = (point.loss - trial.loss) / hope
        damping = 4 * damping + 1 if kept < 0.25 else damping / 3 if kept > 0.7 else damping
        point = trial if kept > 0 else point
    return point


def _first_trust(y: Floats) -> Floats:
    """Before any fit, only a y far outside all the rest is doubted."""
    low, high = np.quantile(y, [0.1, 0.9])
    beyond = np.maximum(low - y, y - high) / ((high - low) or np.ptp(y))
    return 1 / np.clip(beyond / 2, 1.0, 1e6) ** 4


def surprises(point: Point) -> Floats:
    """Each row's error in deviations, on a scale that outliers do not inflate."""
    sizes = np.abs(point.errors) / np.sqrt(point.error_variances)
    return sizes / max(np.quantile(sizes, 0.8) / 1.28, 1e-3 * np.sqrt(point.variance))


def _trust(point: Point) -> Floats:
    """An outlier gets so much noise of its own that it no longer pulls. Few rows say less of what is one."""
    excess = np.clip(surprises(point) / (3 + 40 / len(point.errors)), 1.0, 1e6) ** 4 - 1
    return 1 / (1 + excess * point.error_variances / np.exp(point.parameters[NOISE]))
