"""What a model loses without a column, against fitting it again without that column."""

import numpy as np
import pytest

from tests.kinds.ols.helpers import Staff
from tests.reports.tables import analysed
from tests.support import column
from xlregress.udfs import MODEL_CV, MODEL_IMPORTANCE, OLS_FIT, SVR_FIT

RBF = "kernel=rbf; C=30; sigma=3"


def cells_of(y, x):
    return column(y.tolist()), x.tolist()


def rise_without(fit, cells, options, without):
    with_all, rest = (MODEL_CV(fit(*cells, each), *cells)[1][2] for each in (options, without))
    return rest - with_all


def test_least_squares_loses_exactly_what_a_fit_without_the_column_does():
    s, terms = Staff(), ["log(income)", "age", "age^2", "sex", "school", "sex:school", "site"]
    cells, options = (s.known_y, s.known_x), "weights=w; transform=log; terms="
    for name, rise in MODEL_IMPORTANCE(s.fit(options + "|".join(terms)), *cells)[1:]:
        rest = "|".join(term for term in terms if name not in term)
        assert rise == pytest.approx(rise_without(OLS_FIT, cells, options + "|".join(terms), options + rest), abs=1e-9)


def test_a_category_that_a_finer_one_gives_is_not_missed():
    s = Staff(300)
    x = [
        ["region", "firm", "age"],
        *([f"r{firm % 3}", f"f{firm}", age] for firm, age in zip(s.firm, s.age.tolist(), strict=True)),
    ]
    found = dict(MODEL_IMPORTANCE(OLS_FIT(s.known_y, x), s.known_y, x)[1:])
    assert found["region"] == 0
    assert found["firm"] == pytest.approx(rise_without(OLS_FIT, (s.known_y, x), "", "ignore=firm"), abs=1e-9)


@pytest.mark.parametrize(("fit", "options"), [(OLS_FIT, ""), (SVR_FIT, RBF)])
def test_near_twins_go_together_and_count_for_what_they_tell(fit, options):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 4))
    x[:, 1] = x[:, 0] + x[:, 1] / 50
    cells = cells_of(x[:, 0] + 2 * x[:, 2] + random.normal(size=400), x)
    _, first, twin, strong, idle = MODEL_IMPORTANCE(fit(*cells, options), *cells)
    assert first[1:] == twin[1:]
    assert first[1] == pytest.approx(rise_without(fit, cells, options, options + "; ignore=1|2"), rel=0.2)
    assert strong[1:] == [pytest.approx(rise_without(fit, cells, options, options + "; ignore=3"), rel=0.2), ""]
    assert -0.1 < idle[1] < 0.01


def test_an_svr_is_credited_for_a_curve_and_a_category_but_not_for_what_others_tell():
    random = np.random.default_rng(1)
    x, level = random.uniform(-2, 2, size=(500, 3)), random.integers(0, 3, 500)
    x[:, 2] = 0.7 * x[:, 1] + 0.7 * x[:, 2]
    y = x[:, 0] ** 2 + x[:, 1] + level + random.normal(0, 0.3, 500)
    cells = column(y.tolist()), [[*row, "pqr"[at]] for row, at in zip(x.tolist(), level, strict=True)]
    rises = [row[1] for row in MODEL_IMPORTANCE(SVR_FIT(*cells, RBF), *cells)[1:]]
    # The variances of x1², of x2 once x3 is known, of nothing, and of the levels.
    assert rises == pytest.approx(np.sqrt(0.09 + np.array([64 / 45, 2 / 3, 0, 2 / 3])) - 0.3, rel=0.2, abs=0.02)


def test_a_total_and_its_parts_go_together():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 6))
    x[:, 4] = x[:, :4].sum(axis=1)
    table = [
        [*"abcd", "total", "other", "y"],
        *np.column_stack([x, x[:, 4] + x[:, 5] + random.normal(size=200)]).tolist(),
    ]
    assert '"total" matters most, with the 4 columns that move with it.' in analysed("ols", table).summary.headline


def test_a_spectrum_is_read_in_bands_and_points_to_its_peak():
    random, waves = np.random.default_rng(0), np.arange(120)
    amounts = random.random((150, 3))
    x = amounts @ np.exp(-np.square((waves - np.array([[20], [62], [95]])) / 6)) + random.normal(0, 0.3, (150, 1))
    cells = cells_of(amounts[:, 1] + random.normal(0, 0.01, 150), x + random.normal(0, 0.003, x.shape))
    rises = np.array([row[1] for row in MODEL_IMPORTANCE(SVR_FIT(*cells, "kernel=linear"), *cells)[1:]])
    assert len(set(rises)) <= 20
    assert rises[62] == rises.max() > 10 * np.abs(rises[np.abs(waves - 62) > 15]).max()


def test_a_category_in_place_of_the_intercept_does_not_take_the_constant_with_it():
    s = Staff()
    with_one, without = (
        MODEL_IMPORTANCE(s.fit(f"terms=site|age; intercept={each}"), s.known_y, s.known_x) for each in ("yes", "no")
    )
    assert dict(without[1:]) == pytest.approx(dict(with_one[1:]))


def test_columns_that_are_mostly_blank_stay_mostly_blank():
    random = np.random.default_rng(0)
    size, is_rare = random.normal(size=400), np.arange(400) % 100 < 2
    x = [[each, *(["pq"[at % 2], at / 100] if is_rare[at] else [None, None])] for at, each in enumerate(size.tolist())]
    cells = column((size + 2 * is_rare + random.normal(0, 0.3, 400)).tolist()), x
    rises = [row[1] for row in MODEL_IMPORTANCE(SVR_FIT(*cells, RBF + "; gaps=fill"), *cells)[1:]]
    assert rises[0] > 0.5
    assert max(rises[1:]) < 0.1


def test_a_wild_row_does_not_decide_the_ranking():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 2))
    y = x @ [1, 0.5] + random.normal(0, 0.3, 1000)
    x[0, 0] = 35
    cells = cells_of(y, x)
    _, first, second = MODEL_IMPORTANCE(OLS_FIT(*cells), *cells)
    assert first[1] > second[1] > 0
