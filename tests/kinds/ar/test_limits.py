"""The limits hold what they say, and a random walk is not called stationary."""

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.stattools import adfuller

from tests.kinds.ar.support import fit, forecast, info, numbers, simulated, walk
from xlregress import udfs


@pytest.mark.parametrize("slope", [0.5, 0.9, 1.0])
@pytest.mark.parametrize(("count", "least"), [(30, 0.87), (60, 0.89)])
def test_the_limits_hold_twelve_steps_ahead(slope, count, least):
    held = []
    for noise in np.random.default_rng(count).normal(size=(300, count + 62)):
        values = lfilter([1], [1, -slope], noise)[50:].tolist()
        _, _, lower, upper = forecast(values[:count], 12)[-1]
        held.append(lower < values[-1] < upper)
    assert least < np.mean(held) < 0.985


@pytest.mark.parametrize("options", ["lags=0", "lags=3; method=burg", "transform=logreturn; lags=2"])
def test_only_the_limits_differ_from_the_textbook_and_less_so_on_a_long_series(options):
    ratios = []
    for count in (40, 20_000):
        own, textbook = (numbers(forecast(simulated(count), 6, options + more)) for more in ("", "; limits=textbook"))
        assert (own[:, 1] == textbook[:, 1]).all()
        ratios.append((own[:, 3] - own[:, 2]) / (textbook[:, 3] - textbook[:, 2]))
    assert (ratios[0] > 1.03).all()
    assert ratios[1] == pytest.approx(1, abs=0.003)


def test_a_model_table_keeps_its_kind_of_limits():
    for options in ("", "limits=textbook"):
        expected = numbers(forecast(simulated(30), 4, options))
        assert numbers(udfs.MODEL_PREDICT(fit(simulated(30), options), 4)) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:adfuller currently returns")
def test_stationary_needs_the_unit_root_test_to_agree():
    model = fit(values := walk(100))
    assert info(model, "largest_root") < 1
    assert info(model, "stationary") == "not shown"
    assert info(model, "unit_root_p") == pytest.approx(adfuller(values, 12, autolag="BIC")[1])
    assert info(fit(values, "transform=logreturn"), "stationary") == "yes"
    assert sum(info(fit(walk(100, seed)), "stationary") == "yes" for seed in range(60)) <= 6
