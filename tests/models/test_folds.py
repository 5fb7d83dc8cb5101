"""The headline score is the error on the rows that come next, however the table was gathered."""

import numpy as np
import pytest

from tests.reports.tables import GIVEN, analysed

SEEDS = range(6)


def report(kind, x, y, options=""):
    rows = [[*row, value] for row, value in zip(np.asarray(x, object).tolist(), y.tolist(), strict=True)]
    header = [*(f"c{at}" for at in range(len(rows[0]) - 1)), "y"]
    return analysed(kind, [header, *rows], f"{GIVEN * (kind == 'svr')}; {options}")


def headline(*arguments):
    found = report(*arguments).json_fields()
    return found["validation"], found["test_r2"]


def independent(seed):
    random = np.random.default_rng(seed)
    level = random.integers(4, size=200)
    x = random.normal(size=(200, 3)) + random.normal(size=(200, 1)) + level[:, None]
    y = x @ [2, 1, 0] + 3 * level + random.normal(0, 2, 200)
    return np.column_stack([x.astype(object), np.array(list("pqrs"), object)[level]]), y


@pytest.mark.parametrize("kind", ["ols", "svr"])
@pytest.mark.parametrize("seed", SEEDS)
def test_unrelated_random_walks_explain_nothing(kind, seed):
    walks = np.random.default_rng(seed).normal(size=(200, 4)).cumsum(axis=0)
    scheme, r2 = headline(kind, walks[:, 1:], walks[:, 0])
    assert scheme == "forward"
    assert r2 < 0.2


@pytest.mark.parametrize("kind", ["ols", "svr"])
@pytest.mark.parametrize("jitter", [0, 0.02])
@pytest.mark.parametrize("seed", SEEDS)
def test_replicates_of_noise_explain_nothing_wherever_they_stand(kind, jitter, seed):
    random = np.random.default_rng(seed)
    sample = np.repeat(np.arange(40), 3)[random.permutation(120) if seed % 2 else slice(None)]
    x = random.normal(size=(40, 5))[sample] + jitter * random.normal(size=(120, 5))
    y = random.normal(size=40)[sample] + random.normal(0, 0.1, 120)
    analysis = report(kind, x, y)
    assert analysis.json_fields()["validation"] == "grouped"
    assert analysis.json_fields()["test_r2"] < 0.2
    assert all(set(sample[fold.train]).isdisjoint(sample[fold.test]) for fold in analysis.validation.folds)


@pytest.mark.parametrize("key", [0, 3, 4], ids=["a column", "a category", "y"])
@pytest.mark.parametrize("seed", SEEDS)
def test_sorting_independent_rows_changes_nothing(key, seed):
    x, y = independent(seed)
    order = np.argsort(np.column_stack([x, y])[:, key], kind="stable")
    scheme, r2 = headline("ols", x[order], y[order])
    assert scheme == "random"
    assert r2 == pytest.approx(headline("ols", x, y)[1], abs=0.01)


def test_a_real_relation_in_a_log_keeps_its_score_and_is_tested_on_later_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 2)).cumsum(axis=0)
    y = x @ [2, -1] + random.normal(0, 0.1, 300).cumsum()
    analysis = report("ols", x, y)
    for train, test in analysis.validation.folds:
        assert np.flatnonzero(train).max() < np.flatnonzero(test).min()
        slopes = np.linalg.lstsq(np.column_stack([np.ones(300), x])[train], y[train])[0]
        np.testing.assert_allclose(analysis.validation.predicted[test], slopes[0] + x[test] @ slopes[1:])
    assert analysis.json_fields()["test_r2"] > 0.9
    assert "Forward in time, as each row is much like the one before" in analysis.summary.comparison.note
    assert any("se=HAC" in warning for warning in analysis.summary.warnings)
    assert "Errors over time" in [chart.title for chart in analysis.sheets()[0].charts]
    assert headline("ols", x, y, "time=none")[0] == "random"


def test_time_orders_shuffled_rows():
    x, y = independent(0)
    when = np.random.default_rng(1).permutation(200) // 2 * 1.5
    folds = report("ols", np.column_stack([x, when]), y, "time=c4").validation.folds
    assert all(when[train].max() < when[test].min() for train, test in folds)


@pytest.mark.parametrize(("is_shuffled", "scheme"), [(False, "forward"), (True, "random")])
def test_dates_count_unless_they_have_nothing_to_do_with_the_rows(is_shuffled, scheme):
    x, y = independent(0)
    days = np.random.default_rng(1).permutation(200) if is_shuffled else np.arange(200)
    dates = (np.datetime64("2020-01-01") + days).astype(str).astype(object)
    assert headline("ols", np.column_stack([x, dates]), y)[0] == scheme


@pytest.mark.parametrize("seed", SEEDS)
def test_a_column_of_white_noise_does_not_hide_a_log(seed):
    random = np.random.default_rng(seed)
    walks, white = random.normal(size=(300, 3)).cumsum(axis=0) / 10, random.normal(size=300)
    y = np.sin(walks[:, 0]) + walks[:, 1] + white**2 / 2 + walks[:, 2] / 2
    assert headline("ols", np.column_stack([walks[:, :2], white]), y)[0] == "forward"
