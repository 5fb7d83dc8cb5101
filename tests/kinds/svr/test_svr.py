import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.svm import SVR

from tests.support import column, first_column, pasted, reason
from xlregress.core import svr as core
from xlregress.udfs import MODEL_INFO, MODEL_PREDICT, MODEL_SCORE, SVR_FIT, SVR_PREDICT, SVR_TUNE

FIVE = column([1.0, 2.0, 3.0, 4.0, 5.0])


def sample(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal([10, 0, -500], [2, 0.1, 300], (rows, 3))
    return x, 50 + 8 * np.sin(x[:, 0] / 2) + 30 * x[:, 1] + random.normal(size=rows)


def cells(x, y):
    return column(y.tolist()), x.tolist()


def info(model, item):
    return MODEL_INFO(model, item)[0][0]


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ("kernel=rbf", {"gamma": 1 / 3}),
        ("C=8; epsilon=0.3; sigma=2", {"C": 8, "epsilon": 0.3, "gamma": 1 / 8}),
        ("kernel=linear; C=2", {"kernel": "linear", "C": 2}),
        ("kernel=poly; degree=2; coef0=1; gamma=0,5", {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.5}),
    ],
)
@pytest.mark.parametrize("log", [False, True])
def test_against_scikit_learn_on_standardised_data(options, peer, log):
    (x, y), (new, _) = sample(80), sample(10, seed=1)
    target = np.log(y) if log else y
    centre, unit = x.mean(axis=0), x.std(axis=0, ddof=1)
    fitted = SVR(tol=1e-10, **peer).fit((x - centre) / unit, (target - target.mean()) / target.std(ddof=1))
    expected = fitted.predict((new - centre) / unit) * target.std(ddof=1) + target.mean()
    options += "; transform=log" * log
    result = SVR_PREDICT(*cells(x, y), new.tolist(), options)
    # scikit-learn keeps its kernel in single precision.
    assert_allclose(first_column(result), np.exp(expected) if log else expected, rtol=1e-5)
    assert_allclose(MODEL_PREDICT(pasted(SVR_FIT(*cells(x, y), options)), new.tolist()), result, rtol=1e-12)


def test_a_category_is_a_column_of_ones_for_each_level():
    x, y = sample(60)
    level = np.arange(60) % 3
    ones = np.column_stack([x[:, 1], np.eye(3)[level]])
    expected = SVR(gamma=0.5, tol=1e-10).fit(ones, y + 5 * level).predict(ones)
    table = [[value, "pqr"[at]] for value, at in zip(x[:, 1].tolist(), level, strict=True)]
    model = pasted(SVR_FIT(column((y + 5 * level).tolist()), table, "scale=no"))
    assert_allclose(first_column(MODEL_PREDICT(model, table)), expected, rtol=1e-6)


def test_the_items_of_a_model():
    x, y = sample(40)
    known_y, known_x = cells(x, y)
    known_y[4] = [None]
    model = SVR_FIT(known_y, known_x, "C=3; sigma=2")
    items = {
        "rows_used",
        "r2",
        "rmse",
        "intercept",
        "notes",
        "C",
        "epsilon",
        "sigma",
        "gamma",
        "objective",
        "kkt_violation",
        "dual",
    }
    assert items <= set(first_column(MODEL_INFO(model)))
    assert [info(model, item) for item in ("rows_used", "c", "sigma", "gamma")] == [39, 3, 2, 0.125]
    assert info(model, "kkt_violation") <= 1e-9
    header, *dual = MODEL_INFO(model, "dual")
    assert header == ["Row", "a", "a*"]
    assert first_column(dual) == [row for row in range(1, 41) if row != 5]
    assert sum(a - a_star for _, a, a_star in dual) == pytest.approx(0, abs=1e-10)
    actual, predicted = np.delete(y, 4), np.delete(first_column(MODEL_PREDICT(model, known_x)), 4)
    expected = [score(actual, predicted) for score in (r2_score, root_mean_squared_error, mean_absolute_error)]
    assert_allclose([info(model, item) for item in ("r2", "rmse", "mae")], expected)
    assert_allclose([row[1] for row in MODEL_SCORE(model, known_y, known_x)[:3]], expected)
    assert "Did you mean rmse" in reason(MODEL_INFO(model, "rsme"))


def test_the_intercept_is_in_the_users_units():
    x, y = sample(40)
    far, origin = [[1e6, 1e6, 1e6]], [[0.0, 0.0, 0.0]]
    for options, where in [("kernel=rbf", far), ("kernel=linear", origin), ("kernel=linear; scale=no; C=0.01", origin)]:
        model = SVR_FIT(*cells(x, y), options)
        assert info(model, "intercept") == pytest.approx(MODEL_PREDICT(model, where)[0][0])


@pytest.mark.parametrize("unit", [1e-90, 0.01, 1e5, 1e90])
def test_the_same_fit_in_other_units(unit):
    expected = np.array(SVR_PREDICT(FIVE, FIVE))
    assert np.ptp(expected) > 3
    assert_allclose(SVR_PREDICT(np.multiply(FIVE, unit), np.multiply(FIVE, unit)), expected * unit, rtol=1e-9)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_timestamps_without_scaling(kernel):
    options, stamps = f"kernel={kernel}; scale=no; C=5", np.add(FIVE, 1.7e9)
    y = column([1.0, 3.0, 2.0, 6.0, 4.0])
    assert_allclose(
        MODEL_PREDICT(pasted(SVR_FIT(y, stamps, options)), stamps), SVR_PREDICT(y, FIVE, None, options), rtol=1e-9
    )


def test_an_epsilon_wider_than_y_gives_a_constant_and_says_why():
    model = SVR_FIT(FIVE, FIVE, "epsilon=10")
    assert_allclose(MODEL_PREDICT(model, FIVE), [[3]] * 5)
    assert "epsilon" in MODEL_INFO(model, "notes")[-1][0]


def test_a_script_may_name_the_arguments():
    assert SVR_PREDICT(FIVE, FIVE, options="C=9") == SVR_PREDICT(FIVE, FIVE, None, "C=9") != SVR_PREDICT(FIVE, FIVE)
    with pytest.raises(TypeError):
        SVR_FIT(FIVE, FIVE, None, "C=9")


def test_one_row_and_constant_y():
    assert SVR_PREDICT(7.0, [[1.0, 2.0]], [[3.0, 4.0]]) == [[7]]
    assert SVR_PREDICT(column([0.1] * 5), FIVE, 9.0) == [[0.1]]


def test_a_row_is_predicted_the_same_alone_and_among_others():
    x, y = sample(70)
    among = SVR_PREDICT(*cells(x, y), x[:10].tolist())
    assert_allclose([SVR_PREDICT(*cells(x, y), [row])[0] for row in x[:10].tolist()], among, rtol=1e-14)


def test_the_domain():
    result = SVR_PREDICT(FIVE, FIVE, column([100.0, 2.5, None, 5.0]), "domain=yes")
    assert [str(row[1]) for row in result] == ["False", "True", "#N/A", "True"]
    replicated = SVR_PREDICT(FIVE * 5, FIVE * 5, column([2.5, -20.0]), "domain=yes")
    assert [row[1] for row in replicated] == [True, False]


@pytest.mark.parametrize(("rows", "level", "tables"), [(150, 0.95, 12), (150, 0.8, 12), (15, 0.95, 60)])
def test_prediction_intervals_cover_new_rows(rows, level, tables):
    covered = []
    for seed in range(tables):
        (x, y), (new, actual) = sample(rows, seed), sample(300, 1000 + seed)
        _, lower, upper = np.array(
            SVR_PREDICT(*cells(x, y), new.tolist(), f"C=10; interval=prediction; level={level}")
        ).T
        covered.append(np.mean((lower <= actual) & (actual <= upper)))
    assert level - 0.02 <= np.mean(covered) <= level + 0.045


def test_a_saved_model_gives_the_same_intervals_and_domain():
    x, y = sample(50)
    table = [["a", "b", "c", "batch"], *([*row, f"g{at // 5}"] for at, row in enumerate(x.tolist()))]
    known_y, settings, asked = [["y"], *column(y.tolist())], "groups=batch; seed=3; ", "interval=prediction; domain=yes"
    direct = SVR_PREDICT(known_y, table, table, settings + asked)
    saved = MODEL_PREDICT(pasted(SVR_FIT(known_y, table, settings)), table, asked)
    assert saved[0] == direct[0] == ["Predicted y", "Lower 95%", "Upper 95%", "In domain"]
    assert_allclose(saved[1:], direct[1:], rtol=1e-8)
    assert "interval=prediction" in reason(SVR_PREDICT(known_y, table, None, "interval=confidence"))


def test_unchanged_data_is_not_fitted_again(monkeypatch):
    fits, solve = [], core.solve
    monkeypatch.setattr(core, "solve", lambda *arguments: fits.append(1) or solve(*arguments))
    x, y = sample(33)
    SVR_PREDICT(*cells(x, y))
    SVR_PREDICT(*cells(x, y), [[1.0, 2.0, 3.0]], "domain=yes")
    SVR_FIT(*cells(x, y))
    assert len(fits) == 1
    y[20] += 1e-9
    SVR_FIT(*cells(x, y))
    assert len(fits) == 2


def test_tuned_settings_work_as_options_and_beat_the_defaults():
    random = np.random.default_rng(5)
    x, new = random.uniform(-3, 3, (2, 120, 1))
    known_y = column((np.sin(5 * x[:, 0]) + random.normal(0, 0.05, 120)).tolist())
    tuned = SVR_TUNE(known_y, x.tolist(), "kernel=rbf")
    errors = [
        np.std(SVR_PREDICT(known_y, x.tolist(), new.tolist(), given) - np.sin(5 * new))
        for given in (pasted(tuned), "kernel=rbf")
    ]
    assert errors[0] < 0.1 < 0.5 < errors[1]


def test_tuning_keeps_what_is_given_and_honours_lists():
    known_y, known_x = cells(*sample(40))
    tuned = dict(SVR_TUNE(known_y, known_x, "C=3; sigma=0.7|3|11; ignore=3; transform=log"))
    assert (tuned["C"], tuned["ignore"], tuned["transform"]) == (3, "3", "log")
    assert tuned["sigma"] in (0.7, 3, 11)
    assert "SVR_TUNE" in reason(SVR_FIT(known_y, known_x, "C=1|2"))
