"""kernel=auto through the worksheet functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support import column, pasted, reason
from xlregress.udfs import MODEL_CV, MODEL_INFO, MODEL_PREDICT, SVR_FIT, SVR_PREDICT, SVR_TUNE
from xlregress.worksheet import cache


def flats(rows, seed=0):
    """known_y and known_x. Rent follows a power of the area, and the floor has no effect."""
    random = np.random.default_rng(seed)
    area, floor, ward = random.lognormal(3.5, 0.6, rows), random.uniform(1, 20, rows), random.permutation(rows) % 3
    rent = 2 * area**0.8 * np.exp(0.3 * ward + random.normal(0, 0.08, rows))
    x = [[size, height, "pqr"[at], 7.0] for size, height, at in zip(area.tolist(), floor.tolist(), ward, strict=True)]
    return [["rent"], *column(rent.tolist())], [["area", "floor", "ward", "same"], *x]


Y, X = flats(150)
NEW_Y, NEW_X = flats(600, seed=1)


def info(model, item):
    return MODEL_INFO(model, item)[0][0]


def limits(*arguments):
    return np.array(SVR_PREDICT(*arguments, "interval=prediction"))


@pytest.mark.parametrize("options", ["", "kernel=auto", "scale=yes", "transform=log", "folds=3; seed=4", "retune=yes"])
def test_with_no_setting_everything_is_learned(options):
    assert info(SVR_FIT(Y, X, options), "kernel") == "auto"


@pytest.mark.parametrize("setting", ["C=1", "epsilon=0.1", "sigma=2", "gamma=1", "degree=3", "coef0=0", "scale=no"])
def test_any_setting_gives_the_textbook_model(setting):
    assert SVR_PREDICT(Y, X, X, setting) == SVR_PREDICT(Y, X, X, f"kernel=rbf; {setting}")
    assert setting.split("=")[0] in reason(SVR_FIT(Y, X, f"kernel=auto; {setting}"))


@pytest.mark.parametrize("options", ["", "search=fast", "transform=none; ignore=floor"])
def test_what_svr_tune_gives_works_as_options(options):
    tuned = pasted(SVR_TUNE(Y, X, options))
    assert tuned[0] == ("kernel", "auto")
    assert SVR_PREDICT(Y, X, X, tuned) == SVR_PREDICT(Y, X, X, options.replace("search=fast", ""))


def test_a_grid_search_is_of_the_textbook_model():
    assert dict(SVR_TUNE(Y, X, "search=grid"))["kernel"] == "rbf"
    labels = [MODEL_CV(SVR_FIT(Y, X), Y, X, each)[1][0] for each in ("", "retune=yes", "retune=yes; C=1|9; sigma=2")]
    assert labels == ["SVR, learned in each fold"] * 2 + ["SVR, tuned in each fold"]


def test_it_beats_the_tuned_textbook_model():
    tuned = SVR_TUNE(Y, X, "kernel=rbf")
    learned, textbook = (np.std(np.subtract(SVR_PREDICT(Y, X, NEW_X, each)[1:], NEW_Y[1:])) for each in ("", tuned))
    assert learned < 0.9 * textbook


def test_widths_say_how_each_column_is_transformed_and_counts():
    model = SVR_FIT(Y, X)
    _, area, floor, ward, same = MODEL_INFO(model, "widths")
    assert [row[:2] for row in (area, ward, same)] == [["area", "log"], ["ward", "category"], ["same", "left out"]]
    assert area[3] > ward[3] > 0.1 > 0.01 > floor[3]
    assert area[3] + floor[3] + ward[3] == pytest.approx(1)
    assert (info(model, "y_power"), info(SVR_FIT(Y, X, "transform=none"), "y_power")) == (0, 1)
    assert MODEL_INFO(SVR_FIT(Y, X, "sigma=3"), "widths")[1][:3] == ["area", "none", pytest.approx(3)]


def test_the_weights_are_those_of_an_svr():
    model = SVR_FIT(Y, X)
    _, a, a_star = np.array(MODEL_INFO(model, "dual")[1:]).T
    assert max(a.max(), a_star.max()) == info(model, "C")
    assert abs(a.sum() - a_star.sum()) < 1e-9 * a.sum()
    assert not (a * a_star).any()


def test_the_same_input_gives_the_same_model():
    first = SVR_FIT(Y, X)
    cache.entries.clear()
    assert SVR_FIT(Y, X) == first


@pytest.mark.parametrize("rows", [20, 150])
@pytest.mark.parametrize("options", ["", "transform=log", "transform=none", "gaps=fill", "groups=ward", "time=floor"])
def test_a_pasted_table_predicts_the_same(rows, options):
    y, x = flats(rows)
    if "gaps" in options:
        x[3][0] = x[5][2] = None
    direct = np.array(SVR_PREDICT(y, x, x, f"{options}; interval=prediction")[1:])
    reopened = np.array(MODEL_PREDICT(pasted(SVR_FIT(y, x, options)), x, "interval=prediction")[1:])
    assert_allclose(reopened[:, 0], direct[:, 0], rtol=1e-10)
    assert_allclose(reopened, direct, rtol=1e-3)


@pytest.mark.parametrize(
    ("y", "x", "expected"),
    [([4.0] * 6, range(6), 4), ([1.0, 2.0, 6.0, 3.0], [5] * 4, 3), ([1.0, 3.0], [0, 4], 2), ([7.0], [1], 7)],
)
def test_tables_with_next_to_nothing_to_learn(y, x, expected):
    assert SVR_PREDICT(column(y), column(x), [[2.0]])[0][0] == pytest.approx(expected, abs=0.3)


def test_limits_follow_the_noise_and_the_distance():
    random = np.random.default_rng(2)
    x = random.normal(size=(3400, 3))
    noise = 0.3 * np.exp(0.6 * x[:, 2])
    y = 2 * np.sin(x[:, 0]) + x[:, 1] + noise * random.normal(size=3400)
    known = column(y[:400].tolist()), x[:400].tolist()
    _, lower, upper = limits(*known, x[400:].tolist()).T
    held = (lower < y[400:]) & (y[400:] < upper)
    assert 0.93 < held.mean() < 0.97
    assert held[np.argsort(noise[400:])].reshape(5, -1).mean(axis=1).min() > 0.9
    quiet, noisy, far = np.ptp(limits(*known, [[0, 0, -1.5], [0, 0, 1.5], [8, 0, -1.5]]), axis=1)
    assert 3 * quiet < min(noisy, far)


def test_replicates_do_not_narrow_the_limits():
    random = np.random.default_rng(3)
    x, y = random.normal(size=(40, 3)), random.normal(size=40)
    rows = random.permutation(np.arange(160) % 40)
    found = limits(column((y[rows] + random.normal(0, 0.02, 160)).tolist()), x[rows].tolist(), x.tolist())
    assert found[:, 0].std() < 0.4
    assert np.ptp(found, axis=1).mean() > 3.2


@pytest.mark.parametrize("law", [np.square, np.reciprocal, np.sqrt, np.exp2])
def test_limits_hold_a_law_with_no_noise_outside_the_data(law):
    x, new_x = np.arange(1.0, 11)[:, None], np.c_[[11.0, 15.0, 50.0]]
    middle, lower, upper = limits(law(x).tolist(), x.tolist(), new_x.tolist()).T
    truth = law(new_x)[:, 0]
    assert middle[0] == pytest.approx(truth[0], rel=0.15)
    assert ((lower < 1.001 * truth) & (0.999 * truth < upper))[: 2 if law is np.exp2 else 3].all()
