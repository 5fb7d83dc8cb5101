"""Awkward series, limits, and the model table."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kinds.ar.support import coefficients, fit, forecast, info, notes, numbers, simulated, walk
from tests.support import column, first_column, pasted, reason
from xlregress import udfs
from xlregress.host import calling_from
from xlregress.inputs.grid import read_grid
from xlregress.inputs.series import Series
from xlregress.kinds.ar import fitting, saved
from xlregress.kinds.ar.options import ArOptions
from xlregress.table import SHEET_ROWS, ExcelError

METHODS = ["ols", "yw", "yw_adjusted", "burg"]
TRANSFORMS = ["none", "log", "diff", "logreturn"]


@pytest.mark.parametrize("method", METHODS)
def test_white_noise_gets_no_lags_and_forecasts_the_mean(method):
    values, options = simulated(200, ()), f"lags=auto; method={method}"
    assert info(fit(values, options), "lags") == 0
    assert_allclose(numbers(forecast(values, 3, options))[:, 1], np.mean(values), rtol=1e-14)


def test_a_random_walk_in_levels_is_pointed_out():
    # The rule is a test at the 1% level, so a few walks pass for stationary series.
    assert sum("transform=diff" in notes(fit(walk(150, seed))) for seed in range(60)) >= 57
    assert "transform=logreturn" in notes(fit(walk(150), "transform=log"))
    assert "random walk" not in notes(fit(walk(150), "transform=diff")) + notes(fit(simulated(150)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lags", ["0", "2", "auto"])
@pytest.mark.parametrize(
    ("values", "transform", "expected"),
    [
        ([0.1] * 20, "none", 0.1),
        ([0.0] * 20, "none", 0.0),
        ([0.1 * n for n in range(20)], "diff", 2.0),
        ([1.01**n for n in range(20)], "logreturn", 1.01**20),
    ],
)
def test_constant_values_carry_on(values, transform, expected, lags, method):
    options = f"lags={lags}; method={method}; transform={transform}"
    assert_allclose(numbers(forecast(values, 1, options))[0, 1:], expected, rtol=1e-14)
    model = fit(values, options)
    assert "constant" in notes(model)
    assert info(model, "r2") is ExcelError.NA


def test_exact_fits():
    line = list(range(1, 31))
    assert_allclose(numbers(forecast(line, 2, "lags=3"))[:, 1:], [[31] * 3, [32] * 3])
    model = fit(line, "lags=3")
    assert "redundant" in notes(model) and "exact" in notes(model)
    assert_allclose(numbers(udfs.MODEL_PREDICT(pasted(model), 1))[0, 1], 31)
    wave = np.sin(np.arange(101) / 3)
    assert info(fit(wave[:-1].tolist(), "lags=auto"), "lags") == 2
    assert forecast(wave[:-1].tolist(), 1, "lags=auto")[1][1] == pytest.approx(wave[-1])
    assert "every log return" in reason(udfs.AR1_STATS(column([1.01**n for n in range(20)])))


def test_an_explosive_fit_says_so():
    values = (1.5 ** np.arange(30) + simulated(30, (), mean=0)).tolist()
    model = fit(values)
    assert "not stationary" in notes(model)
    assert info(model, "mean") is ExcelError.NA
    assert forecast(values, 1)[1][1] == pytest.approx(1.5**30, rel=1e-4)
    assert "too large for a cell" in reason(forecast(values, 5000))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e90, 0), (1, 2.0**40)])
def test_units_do_not_matter(method, scale, shift):
    values = np.round(np.array(simulated(120, (0.5, -0.4))) * 64)
    options = f"lags=auto; method={method}"
    expected, found = (numbers(forecast(each.tolist(), 3, options))[:, 1:] for each in (values, values * scale + shift))
    assert_allclose((found - shift) / scale, expected, rtol=1e-6 if shift else 1e-12)
    slopes = [coefficients(fit(each.tolist(), options))[:, 1:] for each in (values, values * scale + shift)]
    assert_allclose(*slopes, rtol=1e-12)


@pytest.mark.parametrize(
    ("values", "steps", "options", "said"),
    [
        ([1, 2, 4], 1, None, "has 3 values, but lags=1 needs at least 4. Add values, or use lags=0"),
        ([1], 1, "lags=auto", "has 1 value"),
        (simulated(20), 1, "lags=auto; max_lags=12", "use max_lags=9"),
        (simulated(20), 1, "max_lags=3", "Add lags=auto"),
        (simulated(20), 1, "lags=501", "from 0 to 500"),
        (simulated(20), 2_000_000, None, "from 1 to 100,000"),
        (simulated(20), "lags=2", None, "belongs in options"),
        (simulated(20), 0, None, "steps is 0"),
        (simulated(20), [[None]], None, "steps is blank"),
        (["a", "b"], 1, None, "is text"),
    ],
)
def test_refusals(values, steps, options, said):
    assert said in reason(forecast(values, steps, options))


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("lags", [0, 3])
def test_a_pasted_model_forecasts_in_the_other_language(transform, lags):
    values, options = walk(80), f"lags={lags}; transform={transform}"
    with calling_from("ja"):
        model = pasted(fit(values, options))
    assert model[0][0] == "xlregress モデル"
    found, expected = udfs.MODEL_PREDICT(model, 7, "level=0.9"), forecast(values, 7, options + "; level=0.9")
    assert found[0] == expected[0] == ["Step", "Forecast", "Lower 90%", "Upper 90%"]
    assert_allclose(numbers(found), numbers(expected), rtol=1e-12)
    items = {"rows_used", "r2", "rmse", "intercept", "notes", "coefficients", "lags", "mean", "acf", "diagnostics"}
    assert items <= set(first_column(udfs.MODEL_INFO(model)))


def test_what_an_ar_model_cannot_do():
    values = simulated(30)
    model = fit(values)
    assert "AR_BACKTEST" in reason(udfs.MODEL_SCORE(model, column(values), column(values)))
    assert "number of steps" in reason(udfs.MODEL_PREDICT(model, column(values)))
    assert "from 1 to 100,000" in reason(udfs.MODEL_PREDICT(model, 1e7))
    assert "domain=yes does not apply" in reason(udfs.MODEL_PREDICT(model, 2, "domain=yes"))
    assert "cut off" in reason(udfs.MODEL_PREDICT(model[:-4], 2))


def test_a_full_sheet_needs_memory_for_the_rows_only():
    cells = column(np.random.default_rng(0).normal(size=SHEET_ROWS).tolist())
    series = Series.align(read_grid(cells, "series"), None, ArOptions())
    tracemalloc.start()
    model = saved.write(fitting.fit(series, ArOptions(lags=30)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert info(model, "rows_used") == SHEET_ROWS
    assert peak < 15 * 8 * SHEET_ROWS
    assert "past the limit of 95" in reason(udfs.AR_FIT(cells, None, "lags=96"))


def test_any_series_gets_finite_numbers_or_a_reason():
    random = np.random.default_rng(0)
    shapes = [
        lambda n: random.normal(size=n),
        lambda n: random.integers(0, 2, n),
        lambda n: 10.0 ** random.uniform(-200, 5, n),
        lambda n: (-1.0) ** np.arange(n) + 2,
        lambda n: np.arange(1, n + 1) ** 2,
        lambda n: 1 + (np.arange(n) == random.integers(n)),
        lambda n: 1 + 2e-16 * random.integers(0, 30, n),
        lambda n: 3.0 ** np.arange(n),
    ]
    for _ in range(250):
        values = shapes[random.integers(len(shapes))](random.integers(1, 30)) * random.choice([1, 1e-100, 1e-300, 1e80])
        cells = column(values.tolist())
        options = (
            f"lags={random.choice(['0', '1', '4', 'auto'])}; method={random.choice(METHODS)}; "
            f"transform={random.choice(TRANSFORMS)}; language={random.choice(['en', 'ja'])}"
        )
        model = udfs.AR_FIT(cells, None, options)
        results = [udfs.AR_FORECAST(cells, None, 20, options), udfs.AR_BACKTEST(cells, None, options)]
        results += [model, udfs.LOG_RETURNS(cells), udfs.AR1_STATS(cells), udfs.MODEL_PREDICT(pasted(model), 3)]
        for result in results:
            if isinstance(result[0][0], ExcelError):
                assert not reason(result).endswith("…") and "内部エラー" not in reason(result), (cells, options)
            assert all(np.isfinite(cell) for row in result for cell in row if isinstance(cell, float)), (cells, options)
