"""The lecture's exercise, categories, and the tables that have no ordinary answer."""

import numpy as np
import pytest

from tests.kinds.ols.helpers import Exact, block, digits, exact_powers, figure, fit, notes, predicted, terms
from tests.support import column, pasted, reason
from xlregress import udfs
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import read_grid
from xlregress.kinds.ols import model as ols
from xlregress.kinds.ols import saved
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.summary import Findings
from xlregress.models.model_table import read_model
from xlregress.sample_data import CITIES, KOBE
from xlregress.table import ExcelError, transposed

X = np.arange(1.0, 6)
NA = ExcelError.NA
PAY = [["pay"], *column([10.0, 12.0, 20.0, 23.0, 31.0, 33.0, 14.0, 22.0, 35.0])]
STAFF = [["team", "age"], *map(list, zip("aabbccabc", [1.0, 2, 1, 3, 2, 4, 5, 2, 6], strict=True))]


def estimates(model):
    return block(model, "coefficients")[:, 0]


def test_the_lectures_cities():
    y, x = [[city[1]] for city in CITIES], [city[2:] for city in CITIES]
    model = udfs.OLS_FIT(y, x)
    assert estimates(model) == pytest.approx([38.3246945784, -1.1715406031, 0.0230609467, -0.0098296218], abs=1e-10)
    assert figure(model, "r2") == pytest.approx(0.9246184255, abs=1e-10)
    [kobe] = udfs.OLS_PREDICT(y, x, [KOBE], "interval=confidence")
    assert kobe == pytest.approx([0.23015, -0.73983, 1.20012], abs=1e-5)
    [kobe] = udfs.OLS_PREDICT(y, x, [KOBE], "interval=prediction")
    assert kobe == pytest.approx([0.23015, -3.61318, 4.07348], abs=1e-5)


def test_the_report_comes_in_the_toolpaks_order_and_words():
    labels = [row[0] for row in udfs.OLS_FIT(PAY, STAFF, "language=ja")]
    wanted = ["回帰統計", "重相関 R", "重決定 R2", "補正 R2", "標準誤差", "分散分析表", "係数", "設定", "直交基底"]
    assert [label for label in labels if label in wanted] == wanted
    assert "R² (uncentred)" in [row[0] for row in fit([1.0, 3, 2, 5, 4], X[:, None], "intercept=no")]


def test_a_gap_is_skipped():
    model = udfs.OLS_FIT(column([2.0, 4.0, None, 8.0, 10.0]), column(X.tolist()))
    assert estimates(model).tolist() == [0, 2]
    assert "4 of 5 rows used" in notes(model)


def test_a_redundant_column_is_marked_and_the_earlier_one_wins():
    model = fit([3.0, 5, 7, 9, 12], np.column_stack([X, 2 * X]))
    assert estimates(model)[:2] == pytest.approx([0.6, 2.2], rel=1e-14)
    assert udfs.MODEL_INFO(model, "coefficients")[3] == ["x2", *[NA] * 6]
    assert '"x2" left out: redundant' in notes(model)
    assert predicted(model, [[6, 12]])[0] == pytest.approx([13.8])


@pytest.mark.parametrize("rows", [12, 12_000])
@pytest.mark.parametrize("seed", range(4))
def test_combinations_that_were_rounded_to_15_digits_are_redundant(rows, seed):
    random = np.random.default_rng(seed)
    a, b, c, y = random.normal(size=(4, rows))
    large = 1e6 * a + 1e8
    x = np.array(pasted(np.column_stack([large, a / 3 + 1e3, large + b, b, np.full(rows, 0.1), c]).tolist()))
    model = fit(y, x)
    assert np.isnan(estimates(model)).tolist() == [False, False, True, False, True, True, False]
    assert '"x5" left out: constant' in notes(model)
    rest = block(fit(y, x[:, [0, 2, 5]]), "coefficients")
    np.testing.assert_allclose(block(model, "coefficients")[[0, 1, 3, 6]], rest, rtol=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_power_may_stay_where_a_lower_one_is_redundant(intercept):
    x, y = np.arange(1.0, 13), np.cos(np.arange(12.0))
    found = block(fit(y, np.column_stack([x, x**2]), f"degree=2; intercept={intercept}"), "coefficients")
    exact = Exact(np.delete(exact_powers(x[:, None], 4, intercept), -2, axis=1), y)
    assert np.isnan(found[-2]).all()
    assert digits(np.delete(found, -2, axis=0)[:, :2].T, [exact.coefficients, exact.errors]) >= 12


def test_powers_of_a_0_1_column_are_redundant_and_not_counted():
    model = fit([1.0, 2, 5, 6], [[0], [0], [1], [1]], "degree=9")
    np.testing.assert_array_equal(estimates(model), [1.5, 4, *[np.nan] * 8])


@pytest.mark.parametrize("se", ["classical", "HC3"])
def test_constant_y(se):
    model = fit([0.3, 0.3, 0.1 + 0.2, 0.3, 0.3], X[:, None], f"se={se}")
    assert estimates(model).tolist() == [0.3, 0]
    assert np.isnan([figure(model, "r2"), figure(model, "f"), *block(model, "coefficients")[:, 2]]).all()
    assert "y is constant" in notes(model)


@pytest.mark.parametrize("slope", [2.0, 0.3, 1e-100 / 3])
def test_an_exact_fit(slope):
    model = fit(slope * X, X[:, None])
    assert estimates(model) == pytest.approx([0, slope], rel=1e-15, abs=0)
    assert figure(model, "r2") == 1
    assert np.isnan(block(model, "coefficients")[:, 2:4]).all()
    assert "tests are undefined" in notes(model)
    assert predicted(model, [[10]], "interval=prediction")[0] == pytest.approx([10 * slope] * 3, rel=1e-13, abs=0)


@pytest.mark.parametrize("se", ["classical", "HC1", "HC3", "HAC"])
def test_as_many_coefficients_as_rows(se):
    model = fit([2.0, 5, 10], X[:3, None], f"degree=2; se={se}")
    assert estimates(model).tolist() == [1, 0, 1]
    assert np.isnan(block(model, "coefficients")[:, 1:]).all()
    assert "as many coefficients as rows" in notes(model)
    np.testing.assert_allclose(predicted(model, [[4]], "interval=prediction"), [[17, np.nan, np.nan]])


@pytest.mark.parametrize(
    ("y", "x", "options", "words"),
    [
        ([[1], [2]], [[1, 5, 2], [2, 3, 9]], None, "4 coefficients with the intercept, but only 2 rows"),
        ([[1], [2], [4]], [[0], [0], [0]], "intercept=no", "nothing to fit"),
        ([[1], [-2], [4]], [[1], [2], [3]], "transform=log", "no logarithm"),
        (column([1, 3, 2, 6, 9]), column((X * 1e-200).tolist()), "degree=2", "Change the units"),
        ([[1], [2]], [list(range(101)), list(range(1, 102))], "degree=20", "2,020 terms"),
        (PAY, STAFF, "base=teem:b", 'Did you mean "team:b"'),
        (PAY, STAFF, "base=team:a|team:b", "two base levels"),
        (PAY, STAFF, "base=age:1; ignore=team", "every predictor is numeric"),
    ],
)
def test_refusals(y, x, options, words):
    assert words in reason(udfs.OLS_FIT(y, x, options))


@pytest.mark.parametrize(
    ("options", "labels", "values"),
    [
        ("", ["Intercept", "team:b", "team:c"], [12, 29 / 3, 21]),
        ("base=Team： C", ["Intercept", "team:a", "team:b"], [33, -21, -34 / 3]),
        ("base=c; degree=3", ["Intercept", "team:a", "team:b"], [33, -21, -34 / 3]),
        ("intercept=no", ["team:a", "team:b", "team:c"], [12, 65 / 3, 33]),
    ],
)
def test_levels_are_measured_from_their_base(options, labels, values):
    model = udfs.OLS_FIT(PAY, STAFF, f"ignore=age; {options}")
    assert terms(model) == labels
    assert estimates(model) == pytest.approx(values, rel=1e-14)
    np.testing.assert_allclose(predicted(model, [["c"], ["a"]])[:, 0], [33, 12])
    assert udfs.MODEL_PREDICT(model, [["c"], ["z"]])[1][0] is ExcelError.NA


def test_a_constant_column_is_legitimate_without_an_intercept():
    model = fit([3.0, 5, 7, 9, 12], np.column_stack([X, np.full(5, 2.0)]), "intercept=no")
    assert estimates(model) == pytest.approx([2.2, 0.3], rel=1e-14)


def test_hc3_gives_a_level_with_one_row_the_pooled_variance():
    y, x = [*PAY, [50.0]], [*STAFF, ["d", 3.0]]
    model = udfs.OLS_FIT(y, x, "se=HC3")
    errors = block(model, "coefficients")[:, 1]
    assert np.delete(errors, 3) == pytest.approx(block(udfs.OLS_FIT(PAY, STAFF, "se=HC3"), "coefficients")[:, 1])
    assert "pooled variance" in notes(model)
    assert "understates" in notes(udfs.OLS_FIT(y, x, "se=HC1"))
    limits = predicted(model, [["d", 3.0]], "interval=confidence")
    assert limits[0] == pytest.approx(predicted(udfs.OLS_FIT(y, x), [["d", 3.0]], "interval=confidence")[0])
    assert udfs.MODEL_RESIDUALS(model, y, x)[-1][2:] == [pytest.approx(1), NA, NA]


def test_the_domain_ends_at_the_largest_leverage():
    model = fit([3.0, 5, 7, 9, 12], X[:, None])
    assert predicted(model, [[0.99], [1], [5], [5.01]], "domain=yes")[:, 1].tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("fitter", [udfs.OLS_FIT, udfs.SVR_FIT])
def test_residuals_line_up_with_their_rows(fitter):
    y, x = [*PAY[:3], [None], *PAY[3:]], [*STAFF[:3], ["a", 9.0], *STAFF[3:]]
    model = fitter(y, x)
    found = udfs.MODEL_RESIDUALS(model, y, x)
    assert found[0][:2] == ["Fitted", "Residual"]
    assert found[3] == [NA] * (5 if fitter is udfs.OLS_FIT else 2)
    assert found[4][:2] == pytest.approx([fitted := udfs.MODEL_PREDICT(model, x)[4][0], 20 - fitted])
    assert udfs.MODEL_RESIDUALS(model, transposed(y), transposed(x)) == transposed(found)


def staff():
    return Dataset.align(read_grid(PAY, "known_y"), read_grid(STAFF, "known_x"), OlsOptions())


@pytest.mark.parametrize("absent", [0, 1, 2])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_fold_may_lack_a_level(absent, intercept):
    data = staff()
    fold = data.take(data.x[:, 0] != absent)
    model = ols.fit(data, OlsOptions(intercept=intercept)).refit(fold)
    design = np.column_stack([fold.x[:, :1] == np.arange(3), fold.x[:, 1]])
    np.testing.assert_allclose(model.predict(fold.x), design @ np.linalg.lstsq(design, fold.y)[0])
    assert np.isfinite(model.predict(data.x)).all()


def test_the_terms_add_up_to_the_prediction():
    data = staff()
    fitted = ols.fit(data, OlsOptions(degree=2))
    model = saved.read(read_model(read_grid(pasted(saved.write(Findings(fitted))), "model")))
    assert model.labels == ["Intercept", "team:b", "team:c", "age", "age^2"]
    assert model.predict(np.array([[1, 7.0]])) == pytest.approx(
        np.dot([1, 1, 0, 7, 49], fitted.fitted.fit.coefficients)
    )
