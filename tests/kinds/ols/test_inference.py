"""Clustered errors, the covariance and MODEL_TEST, against statsmodels and rational arithmetic."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from tests.kinds.ols.helpers import Exact, Staff, block, exact_powers, figure, fit, notes, numbers
from tests.support import ROOT, pasted, reason
from xlregress.core.ols import hac_lags
from xlregress.table import ExcelError
from xlregress.udfs import MODEL_CV, MODEL_INFO, MODEL_PREDICT, MODEL_TEST, SVR_FIT

TERMS = "terms=age|age^2|site|sex*school; groups=firm"
TESTS = {"age|age^2": [1, 2], "site": [3, 4], "sex*school": [5, 6, 7], "Intercept|site:N|school:sex": [0, 3, 7]}


def of_test(model, terms):
    return numbers(row[1:] for row in MODEL_TEST(model, terms))[:, 0]


@pytest.mark.parametrize(("rows", "weighted"), [(120, False), (120, True), (12_000, True)])
@pytest.mark.parametrize("se", ["classical", "HC1", "HC3", "HAC", "cluster"])
def test_they_agree_with_statsmodels(se, rows, weighted):
    s = Staff(rows)
    design = np.column_stack([s.ones, s.age, s.age**2, s.sites[:, 1:], s.male, s.school, s.male * s.school])
    more = {"cluster": {"groups": s.firm}, "HAC": {"maxlags": hac_lags(rows)}}.get(se)
    right = sm.WLS(s.y, design, s.weight if weighted else 1.0).fit(
        cov_type=se.replace("classical", "nonrobust"), cov_kwds=more, use_t=True
    )
    model = pasted(s.fit(f"{TERMS}; se={se}" + "; weights=w" * weighted))
    expected = np.column_stack([right.params, right.bse, right.tvalues, right.pvalues, right.conf_int()])
    assert_allclose(block(model, "coefficients"), expected, rtol=1e-9, atol=1e-30)
    assert_allclose(block(model, "covariance"), right.cov_params(), rtol=1e-9)
    assert_allclose([figure(model, "f"), figure(model, "f_p")], [right.fvalue, right.f_pvalue], rtol=1e-8, atol=1e-30)
    for terms, tested in TESTS.items():
        test = right.f_test(np.eye(8)[tested])
        assert_allclose(of_test(model, terms), [test.fvalue, test.df_num, test.df_denom, test.pvalue], 1e-9, 1e-30)
    limits = numbers(MODEL_PREDICT(model, s.known_x[:4], "interval=confidence")[1:])[:, 1:]
    assert_allclose(limits, right.t_test(design[:3]).conf_int(), rtol=1e-9)


def test_high_powers_of_years_keep_their_digits():
    x = np.arange(1980.0, 2020)[:, None]
    y = np.sin(x[:, 0] / 6) + np.random.default_rng(0).normal(0, 0.1, 40)
    model, full, less = pasted(fit(y, x, "degree=6")), Exact(exact_powers(x, 6), y), Exact(exact_powers(x, 3), y)
    assert_allclose(block(model, "covariance"), (full.variance * full.inverse).astype(float), rtol=1e-11)
    f = (less.variance * 36 - full.variance * 33) / 3 / full.variance
    assert of_test(model, [["x1^4"], ["x1^5|x1^6"]])[0] == pytest.approx(float(f), rel=1e-11)


def test_a_power_that_is_kept_without_its_lower_one():
    random = np.random.default_rng(0)
    x, y = random.dirichlet([1, 1, 1], 30), random.normal(size=30)
    model = pasted(fit(y, x, "degree=2"))
    right = sm.OLS(y, np.column_stack([np.ones(30), x[:, 0], x[:, 0] ** 2, x[:, 1], x[:, 1:] ** 2])).fit()
    found = block(model, "covariance")
    assert np.isnan(found[5]).all()
    assert_allclose(np.delete(np.delete(found, 5, 0), 5, 1), right.cov_params(), rtol=1e-9)
    assert_allclose(of_test(model, "x1|x3")[:2], [right.tvalues[1] ** 2, 1], rtol=1e-9)
    assert "no coefficient to test" in reason(MODEL_TEST(model, "x3"))


def test_the_clusters_may_have_effects_of_their_own():
    s = Staff()
    model = s.fit("terms=age|firm; groups=firm; se=cluster")
    design = np.column_stack([s.age, s.firm[:, None] == np.arange(15)])
    right = sm.OLS(s.y, design).fit(cov_type="cluster", cov_kwds={"groups": s.firm}, use_t=True)
    assert_allclose(
        block(model, "coefficients")[1, :4], [right.params[0], right.bse[0], right.tvalues[0], right.pvalues[0]]
    )
    assert "15 clusters" in notes(model)
    assert MODEL_TEST(model, "firm")[0][1] is ExcelError.NA
    assert "15 clusters can test 14" in reason(MODEL_TEST(model, "age|firm"))
    cells = s.known_y, s.known_x
    assert MODEL_CV(model, *cells)[1] == MODEL_CV(s.fit("terms=age; groups=firm"), *cells)[1]


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/models/saved_models").glob("*_ols*.json")), ids=lambda path: path.stem
)
def test_every_saved_table_gives_its_covariance(path):
    model = json.loads(path.read_text(encoding="utf-8"))["model"]
    table = block(model, "coefficients")
    assert_allclose(np.sqrt(np.diag(block(model, "covariance"))), table[:, 1], rtol=1e-9)
    last = np.flatnonzero(~np.isnan(table[:, 0]))[-1]
    assert of_test(model, MODEL_INFO(model, "coefficients")[last + 1][0])[3] == pytest.approx(table[last, 3], rel=1e-8)


def test_what_cannot_be_done_says_why():
    s = Staff()
    model = s.fit("terms=log(income)|age")
    assert 'Did you mean "log(income)"' in reason(MODEL_TEST(model, "income"))
    assert '"age^2" is not a term' in reason(MODEL_TEST(model, "age|age^2"))
    assert "must list" in reason(MODEL_TEST(model, "|"))
    assert "no coefficients" in reason(MODEL_TEST(SVR_FIT(s.known_y, s.known_x, "kernel=rbf"), "age"))
    assert "groups=" in reason(s.fit("se=cluster"))
    s.known_x = [s.known_x[0], *([*row[:5], "same", row[6]] for row in s.known_x[1:])]
    assert "one group" in reason(s.fit("se=cluster; groups=firm"))


@pytest.mark.parametrize("per_period", [1, 4])
def test_hac_follows_time_whatever_the_order_of_the_rows(per_period):
    random, periods = np.random.default_rng(0), np.arange(200) // per_period
    x, y = random.normal(size=(2, 200)).cumsum(axis=1)
    more = {"time": periods, "maxlags": hac_lags(200 // per_period), "use_correction": False}
    right = sm.OLS(y, sm.add_constant(x)).fit(cov_type="hac-groupsum", cov_kwds=more)
    order = random.permutation(200)
    model = fit(y[order], np.column_stack([x, periods])[order], "terms=x1; se=HAC; time=2")
    assert_allclose(block(model, "covariance"), right.cov_params(), rtol=1e-9)
    if per_period == 1:
        assert block(model, "diagnostics")[0, 0] == pytest.approx(sm.stats.durbin_watson(right.resid))
