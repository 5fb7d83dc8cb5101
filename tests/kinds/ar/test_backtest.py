"""The backtest sees no future, and says what it found."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_rel
from statsmodels.tsa.ar_model import AutoReg

from tests.kinds.ar.support import forecast, numbers, simulated, walk
from tests.support import column, reason
from xlregress import udfs


def backtest(values, options=None):
    """The verdict, the summary's rows by label, and the columns of the forecasts."""
    table = udfs.AR_BACKTEST(column(values), None, options)
    blank = table.index([""] * 6)
    return table[0][0], {row[0]: row[1:3] for row in table[1:blank]}, numbers(table[blank + 1 :]).T


def test_errors_match_statsmodels_fitted_on_the_past():
    values = np.array(simulated(60, (0.5, -0.3)))
    _, summary, (places, actual, predicted, errors, naive_errors, _) = backtest(values.tolist(), "lags=2")
    expected = np.array([AutoReg(values[:at], 2).fit().forecast(1)[0] for at in range(40, 60)])
    assert places.tolist() == list(range(41, 61))
    assert_allclose([actual, predicted, naive_errors], [values[40:], expected, np.diff(values)[39:]], rtol=1e-10)
    both = np.array([values[40:] - expected, np.diff(values)[39:]])
    assert_allclose(errors, both[0], atol=1e-10)
    assert_allclose([summary["RMSE"], summary["MAE"]], [np.sqrt(np.mean(both**2, axis=1)), np.abs(both).mean(axis=1)])
    p = ttest_rel(*both**2, alternative="less").pvalue
    assert summary["P-value (Diebold-Mariano, one-sided)"][0] == pytest.approx(p)


@pytest.mark.parametrize("transform", ["none", "log", "diff", "logreturn"])
@pytest.mark.parametrize("lags", ["0", "auto"])
def test_each_forecast_is_the_one_that_could_have_been_made(transform, lags):
    values, options = simulated(45, (0.3, 0.4)), f"lags={lags}; transform={transform}"
    expected = [forecast(values[:at], 1, options)[1][1] for at in range(30, 45)]
    assert_allclose(backtest(values, options)[2][2], expected, rtol=1e-12)


@pytest.mark.parametrize("options", ["lags=auto; criterion=aic", "lags=3"])
@pytest.mark.parametrize("change", ["leaps", "wakes"])
def test_windows_that_the_normal_equations_cannot_fit_are_fitted_alone(options, change):
    values = np.array(simulated(90, (0.5, -0.3)))
    values = (values + 1e7 * (np.arange(90) > 70) if change == "leaps" else np.append([50] * 70, values[70:])).tolist()
    expected = [forecast(values[:at], 1, options)[1][1] for at in range(60, 90)]
    assert_allclose(backtest(values, options)[2][2], expected, rtol=1e-10)


def test_later_values_change_no_earlier_forecast_or_order():
    values, options = simulated(900, (0.3, 0.2), mean=500), "lags=auto; transform=logreturn"
    changed = values[:751] + [600 + 50 * np.sin(n) for n in range(149)]
    (_, summary, before), (_, _, after) = backtest(values, options), backtest(changed, options)
    assert summary["Steps between fits"][0] == 3
    assert_allclose(before[[2, 5], :152], after[[2, 5], :152], rtol=0, atol=0)
    assert before[2, 152] != after[2, 152]


def test_the_verdict():
    assert backtest(simulated(300, (-0.5,)))[0].startswith('The model beats "no change"')
    assert backtest(list(range(30)))[0].startswith('The model beats "no change"')
    assert backtest([5.0] * 30)[0].startswith('The model is no better than "no change"')
    for seed in range(8):
        assert backtest(walk(90, seed), "transform=logreturn")[0].startswith('The model is no better than "no change"')


def test_a_short_series_is_told_how_much_it_needs():
    assert "at least 9" in reason(udfs.AR_BACKTEST(column(simulated(8))))
    assert backtest(simulated(9))[1]["Values tested"][0] == 3
