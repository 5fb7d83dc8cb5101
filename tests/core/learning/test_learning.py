import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import boxcox
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern
from sklearn.svm import SVR

from xlregress.core import svr
from xlregress.core.learning import Curve, Links, Process, Spread, learn
from xlregress.core.learning.likelihood import Setting, evaluate
from xlregress.core.learning.sample import NOISE, Sample


def surface(x):
    return np.sin(2 * x[:, 0]) + x[:, 1] ** 2 / 2


def table(rows, seed=0, noise=0.1):
    """Two columns of four matter."""
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (rows, 4))
    return x, surface(x) + random.normal(0, noise, rows)


def predicted(x, y, new_x, **more):
    form, settings, solution = learn(x, y, np.arange(x.shape[1]), **more)
    known, new = form.stretch.apply(x), form.stretch.reined(form.stretch.apply(new_x))
    sums = svr.predict(settings.kernel, known, solution.dual, solution.intercept, new)
    return form.curve.undo(form.trend(new) + sums)


def error(x, y, **more):
    new_x, _ = table(500, seed=99)
    return np.sqrt(np.mean((predicted(x, y, new_x, **more) - surface(new_x)) ** 2))


@pytest.mark.parametrize("shape", ["matern", "rbf"])
@pytest.mark.parametrize(("rows", "in_time"), [(40, False), (70, True)])
def test_the_gradient_is_the_slope_of_the_loss(shape, rows, in_time):
    random = np.random.default_rng(1)
    x = np.column_stack([random.lognormal(size=(rows, 2)), np.eye(3)[np.arange(rows) % 3]])
    y = np.exp(np.sin(x[:, 0]) + random.normal(0, 0.3, rows))
    sample = Sample(x, y, np.array([0, 1, 2, 2, 2]), Links(np.arange(rows) // 2, in_time), True, 1e-9)
    setting = Setting(shape, np.split(np.arange(rows), [25]), random.uniform(0.5, 1, rows))
    at, free = sample.prior.mean - random.uniform(0.05, 0.3, 13), sample.prior.lowest < sample.prior.highest
    at[NOISE] = -8.5  # So little that the work is in float64.
    slopes = [
        (evaluate(sample, setting, at + nudge).loss - evaluate(sample, setting, at - nudge).loss) / 2e-5
        for nudge in 1e-5 * np.eye(len(at))[free]
    ]
    assert_allclose(evaluate(sample, setting, at).gradient[free], slopes, rtol=1e-3, atol=1e-3)


def test_it_is_the_svr_that_scikit_learn_finds_on_the_stretched_columns():
    x, y = table(200, noise=0.4)
    form, settings, solution = learn(x, y, np.arange(4))
    z = form.stretch.apply(x)
    gram = Matern(nu=1.5 if settings.kernel.kind == "matern" else np.inf)(z)
    peer = SVR(kernel="precomputed", C=settings.cost, epsilon=settings.epsilon, tol=1e-9)
    peer.fit(gram, form.curve.apply(y) - form.trend(z) + form.lift)
    assert_allclose(solution.fitted, peer.predict(gram), atol=1e-3)
    assert solution.kkt_violation < 1e-8


def test_columns_without_an_effect_get_wide_widths():
    weights = learn(*table(200), np.arange(4)).form.stretch.weights
    assert weights[:2].min() > 5 * weights[2:].max()


def test_a_power_law_gets_logarithms():
    random = np.random.default_rng(2)
    x = random.lognormal(0, 1, (300, 2))
    form = learn(x, 5 * x[:, 0] ** 0.7 / x[:, 1] * random.lognormal(0, 0.1, 300), np.arange(2)).form
    assert [form.curve.power, *form.stretch.powers] == [0, 0, 0]


def test_a_transform_of_y_still_predicts_its_mean():
    random = np.random.default_rng(3)
    x = random.uniform(0, 2, (1500, 1))
    ratios = predicted(x, np.exp(x[:, 0] + random.normal(0, 0.8, 1500)), x) / np.exp(x[:, 0] + 0.8**2 / 2)
    assert ratios.mean() == pytest.approx(1, abs=0.08)  # The median would give 0.73.


@pytest.mark.parametrize("power", [0.0, 0.25, 1.0])
def test_the_curve_is_box_and_cox_within_its_ends_and_can_be_undone_anywhere(power):
    curve, within, anywhere = Curve(2.0, 50.0, 2.0, power), np.linspace(2, 50, 9), np.linspace(-100, 900, 101)
    assert_allclose(curve.apply(within), boxcox(within / 2, power), atol=1e-12)
    assert_allclose(curve.undo(curve.apply(anywhere)), anywhere, atol=1e-9)


@pytest.mark.parametrize("size", [10, 1e4, -1e9])
def test_outliers_in_y_barely_count(size):
    x, y = table(300)
    assert error(x, y + size * (np.arange(300) % 25 == 0)) < 1.6 * error(x, y)


def test_a_rare_regime_is_no_outlier():
    (x, y), (new_x, new_y) = table(300), table(500, seed=1)
    jumps, new_jumps = 30 * (x[:, 2] > 1.75), 30 * (new_x[:, 2] > 1.75)
    errors = predicted(x, y + jumps, new_x) - new_y - new_jumps
    assert np.median(np.abs(errors[new_jumps > 0])) < 3


def test_claims_that_are_mostly_zero_keep_their_mean():
    random = np.random.default_rng(7)
    x, y = random.normal(size=(400, 2)), (random.random(400) < 0.16) * random.lognormal(3, 0.5, 400)
    assert predicted(x, y, x).mean() == pytest.approx(y.mean(), rel=0.1)


def test_no_noise_gives_many_digits():
    assert error(*table(200, noise=0)) < 2e-3


@pytest.mark.parametrize("scatter", [0, 0.02, 0.2])
def test_replicates_count_as_one_row(scatter):
    x, y = table(120, noise=0.4)
    places = np.arange(480) // 4
    repeated = y[places] + np.random.default_rng(4).normal(0, scatter, 480)
    assert error(x[places], repeated, links=Links(places, False)) < 1.4 * error(x, y) < error(x[places], repeated)


def test_an_unrelated_walk_explains_nothing_in_time():
    swings = []
    for seed in range(6):
        walks = np.random.default_rng(seed).normal(size=(200, 3)).cumsum(axis=0)
        x, y = walks[:, :2], walks[:, 2]
        swings.append(
            [predicted(x, y, x, links=links).std() / y.std() for links in (None, Links(np.arange(200), True))]
        )
    fooled, aware = np.mean(swings, axis=0)
    assert aware < 0.35 < 0.7 < fooled


def test_spectra_are_scaled_only_where_a_gain_blurs_them():
    random = np.random.default_rng(5)
    shares = random.dirichlet([4] * 8, 50)
    clean = shares @ np.exp(-(((np.linspace(0, 1, 80) - np.c_[0:1:8j]) / 0.12) ** 2))
    gains = random.lognormal(0, 0.3, (50, 1))
    x = clean * gains + random.normal(0, 0.2, (50, 1)) + random.normal(0, 1e-3, clean.shape)
    found = [learn(x, y, np.arange(80)).form.stretch.spectrum.all() for y in (shares[:, 0], shares[:, 0] * gains[:, 0])]
    assert found == [True, False]


def test_units_and_origins_do_not_matter():
    x, y = table(100)
    assert_allclose(predicted(x * 1e-150, y * 1e150, x * 1e-150), predicted(x, y, x) * 1e150, atol=1e147)
    assert error(x, y) < 0.1
    far = predicted(x + 1.7e9, y + 1e9, x + 1.7e9) - 1e9
    assert np.abs(far - surface(x)).mean() < 0.1


def test_a_trend_is_followed_only_some_way_past_the_data():
    x = np.arange(11.0)[:, None]
    assert_allclose(predicted(x, 2 * x[:, 0] - 3, np.c_[[-4, 14, 1e6]]), [-11, 25, 27], atol=1e-3)


def test_a_long_table_is_learned_from_a_sample_that_has_its_rare_column():
    x, y = table(6000, noise=0.3)
    x[:, 3] = np.arange(6000) == 4321
    assert np.abs(predicted(x, y, x) - surface(x)).mean() < 0.04


@pytest.mark.parametrize("most", [60, 25])
def test_uncertainty_is_that_of_scikit_learns_process(most):
    z, new = table(60)[0][:, :2], 2 * table(200, seed=1)[0][:, :2]
    dot = DotProduct(0.0, "fixed")
    kernel = Matern(2.0) + ConstantKernel(1.0) + 0.3 * dot + 0.01 * dot**2
    peer = GaussianProcessRegressor(kernel, alpha=0.05, optimizer=None).fit(z, np.zeros(60))
    process = Process(svr.Kernel("matern", 1 / 8), 3.0, 0.05, np.full(2, 0.3), np.full(2, 0.1))
    expected = 3 * peer.predict(new, return_std=True)[1]
    assert_allclose(process.given(z, most).at(new), expected, rtol=1e-6 if most == 60 else 0.5)


def test_the_spread_finds_the_noise_and_ignores_the_rest():
    random = np.random.default_rng(6)
    clues, own = random.normal(size=(2000, 10)), random.exponential(0.3, 2000)
    deviations = np.hypot(np.exp(0.5 * np.clip(clues[:, 3], -2, 2)), 2 * own)
    spread = Spread.learn(clues, own, deviations * random.normal(size=2000), False)
    ratios = spread.factor(0.95) * spread.deviations(clues, own) / (1.96 * deviations)
    assert 0.8 < np.quantile(ratios, 0.05) < np.quantile(ratios, 0.95) < 1.25
