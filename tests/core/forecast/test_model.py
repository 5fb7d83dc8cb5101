"""Series are generated, so the truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.statespace.structural import UnobservedComponents

from xlregress.core import forecast

MONTHS = np.array([-12, -15, 3, 0, 2, 14, 25, 24, 8, -9, -24, -16.0])


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def monthly(count):
    return 200 + np.arange(count) + np.resize(MONTHS, count)


def forecast_of(values, steps, periods=(), **more):
    return forecast.fit(np.asarray(values, float), periods, **more).model.forecast(steps, 0.95)


def no_drivers(values):
    return np.empty((len(values), 0))


def test_given_its_variances_it_is_a_kalman_filter():
    values = -50 + noise(80).cumsum() + noise(80, 1)
    values[[5, 40, 41]] = np.nan
    model = forecast.fit(values).model
    # Noise, the short swing and the level, with no slow swing, bend or drift.
    model = replace(model, variances=np.array([1.0, 0.5, 0, 0.3, 0, 0]))
    kalman = UnobservedComponents(values, "local level", autoregressive=1, use_exact_diffuse=True)
    expected = kalman.smooth([1.0, 0.3, 0.5 * (1 - 0.78**2), 0.78])
    assert model.forecast(9, 0.95)[0] == pytest.approx(expected.forecast(9), rel=1e-7)
    assert model.one_step()[3:] == pytest.approx(expected.fittedvalues[~np.isnan(values)][3:], rel=1e-4)
    assert model.components(np.arange(-79, 1), no_drivers(values)).trend == pytest.approx(expected.level.smoothed)


@pytest.mark.parametrize("cycles", [2, 3, 10])
def test_it_continues_a_trend_and_a_season(cycles):
    count = 12 * cycles
    middle, lower, upper = forecast_of(monthly(count) + noise(count), 12, (12.0,))
    truth = monthly(count + 12)[count:]
    assert np.abs(middle - truth).mean() < 2
    assert ((lower < truth) & (truth < upper)).all()


def test_the_power_follows_how_the_season_grows():
    months = np.resize(MONTHS, 120)
    level = 100 * 1.015 ** np.arange(120)
    assert forecast.fit(level * (1 + (months + noise(120)) / 100), (12.0,)).model.power < 0.1
    assert forecast.fit(level + months + noise(120), (12.0,)).model.power > 0.9


@pytest.mark.parametrize("unit", [1e-200, 7.0, 1e200])
def test_units_do_not_matter(unit):
    values = monthly(40) + noise(40)
    assert forecast_of(unit * values, 5, (12.0,)) / unit == pytest.approx(forecast_of(values, 5, (12.0,)), rel=1e-5)


def test_more_steps_do_not_change_the_first():
    values = monthly(40) + noise(40)
    assert forecast_of(values, 1300, (12.0,))[:, :3] == pytest.approx(forecast_of(values, 3, (12.0,)), rel=1e-9)


def test_series_without_noise_are_continued():
    assert (forecast_of([0.1] * 9, 2) == 0.1).all()
    assert (forecast_of([0] * 30, 2, (12.0,)) == 0).all()
    assert forecast_of(5 - 2 * np.arange(20), 2)[0] == pytest.approx([-35, -37], abs=1e-4)
    assert forecast_of([1, 2, 3, 4, 5, 6], 2)[0] == pytest.approx([7, 8], abs=0.02)
    assert forecast_of(2 ** np.arange(10), 2)[0] == pytest.approx([1024, 2048], rel=1e-3)
    assert forecast_of(monthly(36), 12, (12.0,))[0] == pytest.approx(monthly(48)[36:], abs=0.01)


@pytest.mark.parametrize("seed", range(40))
def test_any_series_gets_ordered_finite_limits_and_counts_stay_positive(seed):
    random = np.random.default_rng(seed)
    count = int(random.choice([2, 3, 5, 12, 50]))
    values = [
        random.poisson(0.2, count),
        random.poisson(np.linspace(30, 0, count)),
        random.standard_cauchy(count),
        np.exp(3 * random.normal(size=count)),
    ][seed % 4]
    middle, lower, upper = forecast_of(values, 20, (4.0,) * (seed % 3 == 0))
    assert np.isfinite(upper).all()
    assert ((lower <= middle) & (middle <= upper)).all()
    assert values.min() < 0 or lower.min() >= 0


def test_a_series_that_is_mostly_zero_gets_its_rate():
    fit = forecast.fit(np.random.default_rng(1).poisson(0.3, 200) * 10.0)
    assert not len(fit.wild)
    assert fit.model.forecast(10, 0.95)[0].mean() == pytest.approx(3, abs=1.2)


def test_a_value_is_wild_beside_those_that_vary():
    slow = np.random.default_rng(1).poisson(0.3, 60) * 1.0
    slow[30] = 800
    assert forecast.fit(slow).wild.tolist() == [30]
    assert forecast.fit(np.array([10, 12, 11, 130, 12.0])).wild.tolist() == [3]
    assert forecast.fit(np.array([5, 5, 5, 500, 5, 5.0])).wild.tolist() == [3]
    assert not len(forecast.fit(np.array([0.1] * 30 + [0.25])).wild)


def test_holes_do_not_shift_the_season():
    values = monthly(72) + noise(72)
    values[[0, 7, 30, 31, 32, 33, 34, 70, 71]] = np.nan
    assert np.abs(forecast_of(values, 12, (12.0,))[0] - monthly(84)[72:]).max() < 2


@pytest.mark.parametrize("places", [[0], [30], [58], [59], [10, 11, 40]])
@pytest.mark.parametrize("wild", [0, -300, 1e6])
def test_wild_values_are_named_and_left_out(places, wild):
    values = monthly(60) + noise(60)
    values[places] = wild
    fit = forecast.fit(values, (12.0,))
    assert fit.wild.tolist() == places
    assert np.abs(fit.model.forecast(12, 0.95)[0] - monthly(72)[60:]).max() < 3
    assert not len(forecast.fit(values, (12.0,), keep_wild=True).wild)


@pytest.mark.parametrize("start", [30, 57, 58])
def test_a_new_level_is_not_wild(start):
    fit = forecast.fit(100 + noise(60) + 50 * (np.arange(60) >= start))
    assert not len(fit.wild)
    assert fit.model.forecast(1, 0.95)[0, 0] == pytest.approx(150, abs=5)


def test_drivers_have_their_effects():
    x = np.column_stack([10 + noise(72, 1), noise(72, 2) > 1, noise(72, 3), np.full(72, 0.1)])
    truth = monthly(72) + x @ [-6, 30, 0, 0]
    model = forecast.fit((truth + noise(72))[:60], (12.0,), x[:60]).model
    effects = model.effects(0.99)
    assert ((effects[:3, 1] < [-6, 30, 0]) & (effects[:3, 2] > [-6, 30, 0])).all()
    assert effects[:3, 0] == pytest.approx([-6, 30, 0], abs=1.5)
    assert np.isnan(effects[3]).all()
    assert np.abs(model.forecast(12, 0.95, x[60:])[0] - truth[60:]).max() < 3
    trend, [season], drivers = model.components(np.arange(-59, 1), x[:60])
    assert np.abs(trend + season + drivers - truth[:60]).max() < 2
    assert np.abs(season - np.resize(MONTHS, 60)).max() < 3


def test_the_limits_hold_about_as_often_as_they_say():
    held = []
    for seed in range(150):
        values = 100 + noise(46, seed).cumsum() + noise(46, 1000 + seed)
        _, lower, upper = forecast_of(values[:40], 6)
        held.append((lower < values[40:]) & (values[40:] < upper))
    assert 0.93 < np.mean(held) < 0.99


def test_a_long_series_is_read_through_a_window_that_spans_its_longest_season():
    steps = np.arange(100_000)
    truth = 100 + 10 * np.sin(steps * 2 * np.pi / 96) + 15 * np.sin(steps * 2 * np.pi / 672)
    model = forecast.fit((truth + noise(len(steps)))[:-672], (96.0, 672.0)).model
    assert len(model.values) == forecast.WINDOW
    assert np.abs(model.forecast(672, 0.95)[0] - truth[-672:]).mean() < 0.6


def test_a_year_of_weeks_need_not_be_whole():
    truth = 100 + 20 * np.sin(np.arange(470) * 2 * np.pi / 52.18)
    assert np.abs(forecast_of((truth + noise(470))[:418], 52, (52.18,))[0] - truth[418:]).mean() < 0.6


@pytest.mark.parametrize(("period", "cycles"), [(4, 4), (7, 6), (11, 5), (12, 2), (12, 9), (52, 3)])
def test_a_period_is_found_from_the_values(period, cycles):
    count = period * cycles
    values = 100 + np.arange(count) + np.resize(10 * noise(period, 5), count) + noise(count)
    assert forecast.find_periods(values, no_drivers(values)) == (period,)
    if cycles > 4:
        values[[3, 20]] = np.nan, 1e5
        assert forecast.find_periods(values, no_drivers(values)) == (period,)


def test_two_periods_are_found():
    hours = np.arange(600)
    values = 100 + 20 * np.sin(hours * np.pi / 12) * (1 + (hours % 168 < 120)) + 2 * noise(600)
    assert forecast.find_periods(values, no_drivers(values)) == (24, 168)


def test_a_period_is_seldom_found_where_there_is_none():
    series = [noise(60, seed) for seed in range(30)] + [noise(60, seed).cumsum() for seed in range(30)]
    assert sum(bool(forecast.find_periods(values, no_drivers(values))) for values in series) <= 5


def test_backtests_see_earlier_values_only():
    values = monthly(60) + noise(60)
    changed = np.append(values[:50], 2 * values[50:])

    def tried(series):
        def fit_before(start):
            return forecast.fit(series[:start], (12.0,)).model

        return forecast.trials(series, no_drivers(series), 6, 0.95, fit_before), forecast.one_step(
            series, 40, fit_before
        )

    (trials, steps), (other_trials, other_steps) = tried(values), tried(changed)
    assert trials[-1].places.tolist() == list(range(54, 60))
    for trial, other in zip(trials, other_trials, strict=True):
        assert np.array_equal(trial.forecast, other.forecast) == (trial.places[0] <= 50)
    assert steps[:11] == pytest.approx(other_steps[:11], rel=1e-6)
    assert np.abs(steps - values[40:]).max() < 4


def test_last_season_steps_over_holes():
    values = np.array([1, 2, 3, 4, np.nan, 6, 7, 8, 9.0])
    assert forecast.last_season(values, 6, np.arange(6, 11), 3).tolist() == [4, 2, 6, 4, 2]
    assert forecast.last_season(values, 5, np.arange(5, 7), 1).tolist() == [4, 4]
