"""From the most probable Gaussian process to the SVR that is most like it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlregress import progress
from xlregress.core import svr
from xlregress.core.learning.likelihood import Point, Setting, inverted, shared_noise, similarity
from xlregress.core.learning.sample import NOISE, QUADRATIC, SHARED, Y_POWER, Links, Sample
from xlregress.core.learning.search import BLOCK, GROSS, blocks, most_probable, surprises
from xlregress.core.learning.stretch import Curve, Stretch, rows_scaled
from xlregress.core.learning.uncertainty import Process
from xlregress.core.threads import single_blas_thread
from xlregress.errors import FitError
from xlregress.table import Floats, Indices, Mask

_MOST_ROWS = 3000  # To learn from. The SVR is fitted on all.
_TREND_BLOCK = 1000
_SHORTEST_SPECTRUM, _SPECTRAL_CORRELATION = 16, 0.9
_COPY = 0.003  # Of y's spread.
_REACH = 0.5  # How far past its range a term is followed, in ranges.


@dataclass(frozen=True, eq=False)
class Form:
    """With z = stretch.apply(x), curve.apply(y) is predicted by lift + slopes·z + z·bends·z + an SVR on z."""

    stretch: Stretch
    curve: Curve
    slopes: Floats
    bends: Floats | None
    lift: float  # Makes the prediction a mean of y, where the curve and the SVR's loss would make it a median.
    process: Process

    def trend(self, z: Floats) -> Floats:
        return z @ self.slopes + self.lift + (0.0 if self.bends is None else ((z @ self.bends) * z).sum(axis=1))


class Learned(NamedTuple):
    form: Form
    settings: svr.Settings
    solution: svr.Solution


def learn(x: Floats, y: Floats, columns: Indices, links: Links | None = None, bends_y: bool = True) -> Learned:
    """`columns` numbers the column of each term from 0: the 0/1 terms of a category's levels have the same."""
    svr.check_practical(len(y))
    rows, copies = _chosen_rows(x, y), 1.0
    if links:
        distinct = _without_copies(rows, y, links.places)
        rows, copies = distinct, len(rows) / len(distinct)
        places = links.places[rows]
        links = links._replace(places=places) if links.in_time or len(np.unique(places)) < len(rows) else None
    spectrum = _spectrum(x[rows])

    def attempt(scaled: Mask) -> tuple[Mask, Sample, Point]:
        sample = Sample(rows_scaled(x[rows], scaled), y[rows], columns, links, bends_y, _least_noise(len(y)))
        return scaled, sample, most_probable(sample) if np.ptp(sample.y) else _flat(sample)

    with single_blas_thread():
        with progress.stage(0.0, 0.6 * len(rows) / len(y)):
            attempts = progress.each([spectrum & False, spectrum][: 1 + spectrum.any()], attempt)
            scaled, sample, point = min(attempts, key=lambda each: each[2].loss + _log_unit(*each[1:]))
        with progress.stage(0.6 * len(rows) / len(y), 1.0):
            return _fitted(x, y, rows, copies, scaled, sample, point)


def _log_unit(sample: Sample, point: Point) -> float:
    """Makes losses compare where the outliers, and so the units of y, differ."""
    return len(sample.y) * np.log(sample.curve(1.0, point.setting.trust).unit)


def _least_noise(rows: int) -> float:
    """Less would give a C with which the solver's work has no bound."""
    return 1e-9 * max(rows / 100, 1.0) ** 2


def _chosen_rows(x: Floats, y: Floats) -> Indices:
    """A sample with the ends of every term and of y, and so with every level."""
    if len(y) <= _MOST_ROWS:
        return np.arange(len(y))
    # RandomState's stream is frozen, so the sample is the same in every release of numpy.
    drawn = np.random.RandomState(0).permutation(len(y))[:_MOST_ROWS]
    return np.unique(np.r_[drawn, x.argmin(axis=0), x.argmax(axis=0), y.argmin(), y.argmax()])


def _without_copies(rows: Indices, y: Floats, places: Indices) -> Indices:
    """Where rows at one place all but agree in y, one stands for them: they would teach that there is no noise."""
    _, firsts, groups = np.unique(places[rows], return_index=True, return_inverse=True)
    differences = np.abs(y[rows] - y[rows[firsts[groups]]]).sum() / max(len(rows) - len(firsts), 1)
    are_copies = len(firsts) > 1 and differences < _COPY * np.abs(y - np.median(y)).mean()
    return rows[np.sort(firsts)] if are_copies else rows


def _spectrum(x: Floats) -> Mask:
    """The longest run of terms that each follow the one before, if it is long."""
    found = np.zeros(x.shape[1], bool)
    if x.shape[1] >= _SHORTEST_SPECTRUM and np.abs(x).max() < 1e100:
        centred = x - x.mean(axis=0)
        sizes = np.linalg.norm(centred, axis=0)
        follows = (centred[:, 1:] * centred[:, :-1]).sum(axis=0) > _SPECTRAL_CORRELATION * sizes[1:] * sizes[:-1]
        is_graded = ((x > x.min(axis=0)) & (x < x.max(axis=0))).any(axis=0)
        runs = np.cumsum(np.r_[0, ~(follows & is_graded[1:] & is_graded[:-1])])
        found = runs == np.bincount(runs).argmax()
    return found & (found.sum() >= _SHORTEST_SPECTRUM)


def _flat(sample: Sample) -> Point:
    """A constant y has nothing to teach."""
    ones, mean = np.ones(len(sample.y)), sample.prior.mean
    return Point(Setting("matern", [], ones), mean, 0.0, mean * 0, sample.prior.precision, 1.0, ones * 0, ones)


def _fitted(
    x: Floats, y: Floats, rows: Indices, copies: float, spectrum: Mask, sample: Sample, point: Point
) -> Learned:
    parameters = point.parameters
    powers = np.ones(x.shape[1])
    powers[sample.bent] = parameters[sample.powers]
    weights, terms = sample.weights(parameters), sample.standardised(parameters)
    reach = _REACH * np.ptp(terms, axis=0)
    ends = weights * (terms.min(axis=0) - reach), weights * (terms.max(axis=0) + reach)
    stretch = Stretch(spectrum, sample.lows, sample.steps, powers, *sample.scales(parameters), weights, *ends)
    curve = sample.curve(parameters[Y_POWER], point.setting.trust)
    z, targets = stretch.apply(x), curve.apply(y)
    noise = np.exp(parameters[NOISE]) + (np.exp(parameters[SHARED]) if sample.links else 0.0)
    process = Process(
        svr.Kernel(point.setting.shape, 0.5),
        float(np.sqrt(point.variance)),
        copies * (_ridge(sample, point, z[rows], noise) if sample.links else float(noise)),
        (sample.trend_deviations(parameters) / stretch.weights) ** 2,
        sample.is_quadratic * np.exp(parameters[QUADRATIC] / 2) / stretch.weights**2,
    )
    form = Form(stretch, curve, *_trend(sample, point, process, z[rows], targets[rows]), 0.0, process)
    rest, scatter = targets - form.trend(z), float(np.sqrt(point.variance * noise))
    # With these, the SVR's loss is near the process's squared loss for usual errors, and gentler for large ones.
    epsilon = scatter * (0.25 if sample.is_small else 0.5)
    settings, solution = _solved(z, rest, svr.Settings(process.kernel, 1.2 * scatter / process.noise, epsilon))

    usual = (surprises(point) < GROSS) | (point.setting.trust == 1)
    offset = np.mean((rest - solution.fitted)[rows][usual])
    lift = offset + _curvature_lift(curve, (targets[rows] - point.errors)[usual], point.errors[usual])
    return Learned(replace(form, lift=float(lift)), settings, solution)


def _trend(sample: Sample, point: Point, process: Process, z: Floats, targets: Floats) -> tuple[Floats, Floats | None]:
    """The most probable slopes and bends. Given them, the rest of the process is the kernel's alone."""
    from scipy.linalg import cholesky, solve_triangular

    parameters, deviations, roots = point.parameters, np.sqrt(process.slope_variances), np.sqrt(process.bend_scales)
    features = [z * deviations, *(z * roots * each[:, None] for each in (z * roots).T if sample.is_quadratic)]
    both = np.column_stack([*features, np.ones(len(z)), targets])
    moments = np.eye(both.shape[1])
    for rows in blocks(sample, parameters, _TREND_BLOCK):
        progress.report(0.0)
        centred = z[rows] - z[rows].mean(axis=0)
        covariance = similarity(centred, centred, point.setting.shape)[0]
        if sample.links:
            covariance += shared_noise(sample, rows, parameters)[0]
        covariance.flat[:: len(rows) + 1] += np.exp(parameters[NOISE]) / point.setting.trust[rows] + _rounding(centred)
        factor = cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        whitened = solve_triangular(factor, both[rows], lower=True, check_finite=False)
        moments += whitened.T @ whitened
    found = np.linalg.solve(moments[:-1, :-1], moments[:-1, -1])[:-1].reshape(len(features), -1)
    return found[0] * deviations, found[1:] * np.outer(roots, roots) if sample.is_quadratic else None


def _rounding(z: Floats) -> float:
    return 1e-14 * float(np.square(z).sum())


def _ridge(sample: Sample, point: Point, z: Floats, noise: float) -> float:
    """The independent noise that would hide as much as the shared noise does, of the patterns that are half hidden.

    So three replicates count as one row, while a slow drift does not blur the effect of a column that changes fast.
    """
    rows = max(blocks(sample, point.parameters, BLOCK), key=len)
    centred = z[rows] - z[rows].mean(axis=0)
    kernel = similarity(centred, centred, point.setting.shape)[0]
    inverse, _ = inverted(kernel + 100.0 + (noise + 1e-10 + _rounding(centred)) * np.eye(len(rows)))
    patterns = inverse @ kernel @ inverse
    shared = np.vdot(patterns, shared_noise(sample, rows, point.parameters)[0]) / max(np.trace(patterns), 1e-300)
    return float(np.clip(np.exp(point.parameters[NOISE]) + shared, noise, noise * len(rows)))


def _solved(z: Floats, targets: Floats, settings: svr.Settings) -> tuple[svr.Settings, svr.Solution]:
    """C is ours to choose, so one that is too large for float64 is lowered."""
    while True:
        try:
            return settings, svr.solve(z, targets, settings)
        except FitError:
            if settings.cost < 1:
                raise
            settings = replace(settings, cost=settings.cost / 30)


def _curvature_lift(curve: Curve, predicted: Floats, errors: Floats) -> float:
    """The shift after which undoing the curve gives the right total."""
    shifts = np.linspace(-1.0, 1.0, 41) * errors.std()
    totals = curve.undo(predicted + shifts[:, None]).mean(axis=1)
    return float(np.interp(curve.undo(predicted + errors - errors.mean()).mean(), totals, shifts))
