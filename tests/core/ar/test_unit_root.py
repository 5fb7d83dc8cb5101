import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.stattools import adfuller

from xlregress.core.ar import unit_root_test


@pytest.mark.filterwarnings("ignore:adfuller currently returns")
@pytest.mark.parametrize("slopes", [[0.0], [0.9], [1.0], [1.02], [1.5, -0.5], [0.3, 0.2, -0.5]])
@pytest.mark.parametrize(("count", "most"), [(12, 3), (40, 10), (400, 17)])
def test_it_agrees_with_statsmodels(slopes, count, most):
    values = 50 + lfilter([1], [1, *-np.array(slopes)], np.random.default_rng(count).normal(size=count))
    statistic, p, lags, *_ = adfuller(values, maxlag=most, autolag="BIC")
    found = unit_root_test(values)
    assert (found.statistic, found.lags) == pytest.approx((statistic, lags), rel=1e-7)
    assert found.p == pytest.approx(p, abs=1e-3 if statistic > 2.74 else 1e-8)


@pytest.mark.parametrize("values", [[1, 3, 2], [5] * 20, range(20), [1, 2, 4] * 9])
def test_it_is_undefined_without_noise(values):
    assert np.isnan(unit_root_test(np.array(values, float))).all()
