"""The numbers, against the lecture, R and statsmodels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from statsmodels.regression.linear_model import OLS, burg, yule_walker
from statsmodels.tsa.ar_model import AutoReg, ar_select_order
from statsmodels.tsa.arima_process import arma2ma

from tests.kinds.ar.support import coefficients, fit, forecast, info, numbers, simulated, walk
from tests.support import column, first_column, reference
from xlregress import udfs

Z95 = norm.ppf(0.975)
LECTURE_PRICES = [100, 102, 101, 105, 103, 108, 107, 111]
LECTURE_RESULTS = [
    -0.014908573617748873,
    0.0006417468350872549,
    -0.0006590684595418153,
    -1.0269913671677169,
    -0.030219550019961343,
    0.848716446224932,
]


@pytest.fixture(params=["lh", "LakeHuron", "sunspot.year"])
def from_r(request):
    return reference("ar_from_r")[request.param]


def test_the_lectures_six_numbers():
    assert_allclose(first_column(udfs.AR1_STATS(column(LECTURE_PRICES), "newest_first")), LECTURE_RESULTS, rtol=1e-13)
    assert_allclose(first_column(udfs.AR1_STATS(column(LECTURE_PRICES[::-1]))), LECTURE_RESULTS, rtol=1e-13)


def test_the_lectures_method_is_adjusted_yule_walker():
    model = fit(LECTURE_PRICES, "method=yw_adjusted; transform=logreturn", "newest_first")
    assert_allclose(coefficients(model)[0], [LECTURE_RESULTS[4], LECTURE_RESULTS[3]], rtol=1e-13)
    assert info(model, "stationary") == "no"


def test_small_and_huge_returns_keep_their_digits():
    _, [small], [huge] = udfs.LOG_RETURNS(column([2.0**40, 2.0**40 + 1, 1e-90]))
    assert small == pytest.approx(2.0**-40 - 2.0**-81, rel=1e-15, abs=0)
    assert huge == pytest.approx(np.log(1e-90) - np.log(2.0**40 + 1))


@pytest.mark.parametrize("method", ["ols", "yw", "burg"])
def test_coefficients_and_forecasts_match_r(from_r, method):
    expected = from_r[method]
    options = f"lags={expected['order']}; method={method}; limits=textbook"
    model = fit(from_r["x"], options)
    estimates, errors = coefficients(model)
    assert_allclose(estimates[1:], expected["ar"], rtol=1e-10)
    assert info(model, "noise_sd") ** 2 == pytest.approx(expected["var_pred"], rel=1e-10)
    assert info(model, "sample_mean") == pytest.approx(expected["mean"], rel=1e-14)
    _, values, lower, upper = numbers(forecast(from_r["x"], 5, options)).T
    assert_allclose(values, expected["forecast"], rtol=1e-10)
    assert_allclose([values - lower, upper - values], Z95 * np.array([expected["forecast_se"]] * 2), rtol=1e-10)
    if method != "ols":
        assert_allclose(errors[1:], expected["se"], rtol=1e-10)


def test_least_squares_matches_rs_lm(from_r):
    model = fit(from_r["x"], f"lags={from_r['ols']['order']}")
    assert_allclose(
        coefficients(model), np.array([from_r["ols_exact"][key] for key in ("coef", "se")], float), rtol=1e-12
    )
    assert_allclose([info(model, "aic"), info(model, "bic")], [from_r["lm"]["aic"], from_r["lm"]["bic"]], rtol=1e-11)
    tests = from_r["lm"]["resid_ljung_box"], from_r["ljung_box"]
    for row, test in zip(udfs.MODEL_INFO(model, "diagnostics")[1:3], tests, strict=True):
        assert_allclose(row[1:5], [test["stat"], test["p"], test["lag"], test["lag"] - test["fitdf"]], rtol=1e-9)
    _, acf, pacf, _ = numbers(udfs.MODEL_INFO(model, "acf"))[:10].T
    assert_allclose([acf, pacf], [from_r["acf"], from_r["pacf"]], atol=1e-13)


@pytest.mark.parametrize("method", ["yw", "burg"])
def test_aic_of_every_order_matches_r(from_r, method):
    expected = from_r[method]
    model = fit(from_r["x"], f"lags=auto; criterion=aic; method={method}; max_lags={expected['order_max']}")
    assert info(model, "lags") == expected["aic_order"]
    assert_allclose(numbers(udfs.MODEL_INFO(model, "orders"))[:, 1], expected["delta_aic"], atol=1e-9)


@pytest.mark.parametrize("lags", [0, 1, 4])
def test_least_squares_matches_statsmodels(lags):
    values = simulated(150, (0.5, -0.3), seed=lags)
    expected = AutoReg(np.array(values), lags).fit()
    model = fit(values, f"lags={lags}")
    assert_allclose(coefficients(model)[0], expected.params, rtol=1e-9)
    assert_allclose([info(model, "aic"), info(model, "bic")], [expected.aic, expected.bic], rtol=1e-11)
    assert info(model, "mean") == pytest.approx(expected.params[0] / (1 - expected.params[1:].sum()))
    predicted = expected.get_prediction(150, 157)
    assert_allclose(
        numbers(forecast(values, 8, f"lags={lags}; level=0.8; limits=textbook"))[:, 1:],
        np.column_stack([predicted.predicted_mean, predicted.conf_int(0.2)]),
        rtol=1e-10,
    )


@pytest.mark.filterwarnings("ignore:yule_walker:FutureWarning")
def test_moment_methods_match_statsmodels():
    values = simulated(90, (0.5, -0.3))
    expected = {
        "yw": yule_walker(values, 3, method="mle")[0],
        "yw_adjusted": yule_walker(values, 3, method="adjusted")[0],
        "burg": burg(values, 3)[0],
    }
    for method, slopes in expected.items():
        estimates, _ = coefficients(fit(values, f"lags=3; method={method}"))
        assert_allclose(estimates, [np.mean(values) * (1 - slopes.sum()), *slopes], rtol=1e-10)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize(
    "values",
    [
        simulated(300, (0.4, 0.0, 0.3)),
        simulated(60, (), seed=3),
        walk(500),
        (np.sin(np.arange(400) / 5) + 1e-6 * np.array(simulated(400, (), mean=0))).tolist(),
    ],
    ids=["three lags", "white noise", "random walk", "nearly exact"],
)
def test_order_scores_match_statsmodels(values, criterion):
    expected = getattr(ar_select_order(np.array(values), 12, ic=criterion), criterion)
    scores = np.array([expected[tuple(range(1, lags + 1)) or 0] for lags in range(13)])
    model = fit(values, f"lags=auto; max_lags=12; criterion={criterion}")
    assert_allclose(numbers(udfs.MODEL_INFO(model, "orders"))[:, 1], scores - scores.min(), atol=1e-5)
    assert info(model, "lags") == scores.argmin()


@pytest.mark.parametrize("lags", [0, 2])
@pytest.mark.parametrize("transform", ["log", "diff", "logreturn"])
def test_limits_come_back_in_the_series_units(transform, lags):
    prices = np.array(walk(200))
    levels, back = (prices, np.asarray) if transform == "diff" else (np.log(prices), np.exp)
    is_integrated = transform != "log"
    expected = AutoReg(np.diff(levels) if is_integrated else levels, lags).fit()
    path, polynomial = expected.forecast(6), np.append(1, -expected.params[1:])
    if is_integrated:
        path, polynomial = levels[-1] + path.cumsum(), np.convolve(polynomial, [1, -1])
    margin = Z95 * np.sqrt(expected.sigma2 * np.cumsum(arma2ma(polynomial, [1], 6) ** 2))
    found = numbers(forecast(prices.tolist(), 6, f"lags={lags}; transform={transform}; limits=textbook"))
    assert_allclose(found.T, [np.arange(1, 7), *back([path, path - margin, path + margin])], rtol=1e-10)


def test_integrated_limits_cover_what_they_say():
    inside = []
    for seed in range(300):
        values = np.cumsum(simulated(260, (0.6,), seed, mean=0.1)).tolist()
        _, _, lower, upper = forecast(values[:-5], 5, "transform=diff; level=0.8")[-1]
        inside.append(lower < values[-1] < upper)
    assert 0.73 < np.mean(inside) < 0.86


@pytest.mark.parametrize("lags", [0, 12])
def test_a_long_smooth_series_matches_a_plain_regression_on_its_lags(lags):
    values = 1e3 + np.sin(np.arange(60_000) / 50) + np.random.default_rng(0).normal(0, 0.01, 60_000)
    rows = np.lib.stride_tricks.sliding_window_view(values - 1e3, lags + 1)[:, ::-1]
    expected = OLS(rows[:, 0], np.column_stack([np.ones(len(rows)), rows[:, 1:]])).fit(method="qr")
    estimates, errors = coefficients(fit(values.tolist(), f"lags={lags}"))
    intercept = expected.params[0] + 1e3 * (1 - expected.params[1:].sum())
    assert_allclose(estimates, [intercept, *expected.params[1:]], rtol=1e-9)
    intercept_error = expected.t_test([1, *[-1e3] * lags]).sd.item()
    assert_allclose(errors, [intercept_error, *expected.bse[1:]], rtol=1e-9)


def test_a_long_series_whose_lags_are_nearly_redundant_keeps_its_digits():
    values = np.convolve(np.random.default_rng(0).normal(size=3000), np.poly([-1] * 6), "valid")
    rows = np.lib.stride_tricks.sliding_window_view(values, 41)[:, ::-1]
    expected = OLS(rows[:, 0], np.column_stack([np.ones(len(rows)), rows[:, 1:]])).fit()
    assert_allclose(coefficients(fit(values.tolist(), "lags=40")), [expected.params, expected.bse], rtol=1e-8)
