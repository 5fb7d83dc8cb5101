"""Every figure, against statsmodels on ordinary data."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from tests.kinds.ols.helpers import block, figure, fit, numbers, predicted
from tests.support import column, pasted
from xlregress import udfs

close = partial(np.testing.assert_allclose, rtol=1e-9)


def sample(rows):
    random = np.random.default_rng(rows)
    x = random.normal(2, 1, size=(rows, 3)) + random.normal(size=(rows, 1))
    y = 30 + x @ [0.2, -0.1, 0.05] + random.normal(size=rows) * (1 + 0.2 * np.abs(x[:, 0]))
    return x, y, random.uniform(0.5, 9, rows)


def peer(y, design, weights=1.0, se="classical"):
    model = sm.WLS(y, design, weights)
    settings = {"maxlags": {60: 3, 25_000: 13}[len(y)]} if se == "HAC" else None
    return model.fit(cov_type="nonrobust" if se == "classical" else se, cov_kwds=settings, use_t=True)


@pytest.mark.parametrize("se", ["classical", "HC1", "HC3", "HAC"])
@pytest.mark.parametrize(
    ("rows", "intercept", "weighted"),
    [(60, True, False), (60, True, True), (60, False, False), (60, False, True), (25_000, True, True)],
)
def test_the_whole_report(rows, intercept, weighted, se):
    x, y, weights = sample(rows)
    design = sm.add_constant(x) if intercept else x
    right = peer(y, design, weights if weighted else 1.0, se)
    options = f"intercept={intercept}; se={se}; level=0.9; {'weights' if weighted else 'ignore'}=4"
    model = fit(y, np.column_stack([x, weights]), options)

    table = np.column_stack([right.params, right.bse, right.tvalues, right.pvalues, right.conf_int(0.1)])
    close(block(model, "coefficients"), table, atol=1e-300)
    figures = {
        "r2": right.rsquared,
        "adj_r2": right.rsquared_adj,
        "residual_sd": np.sqrt(right.scale),
        "rmse": np.sqrt(np.mean(right.resid**2)),
        "f": right.fvalue,
        "f_p": right.f_pvalue,
        "aic": right.aic,
        "bic": right.bic,
        "rows_used": rows,
    }
    close([figure(model, item) for item in figures], list(figures.values()))
    anova = block(model, "anova")
    close(anova[:2, :3], [[right.df_model, right.ess, right.mse_model], [right.df_resid, right.ssr, right.mse_resid]])
    close(anova[2, :2], [rows - intercept, right.ess + right.ssr])
    tests = [het_breuschpagan(right.wresid, sm.add_constant(x))[:2], jarque_bera(right.wresid)[:2]]
    close(block(model, "diagnostics"), [(durbin_watson(right.wresid), np.nan), *tests], atol=1e-300)

    frame = right.get_prediction(design[:5] * np.r_[[1] * intercept, 2, 2, 2], weights=1.0).summary_frame(0.05)
    close(predicted(model, 2 * x[:5], "interval=confidence"), frame[["mean", "mean_ci_lower", "mean_ci_upper"]])
    close(predicted(model, 2 * x[:5], "interval=prediction"), frame[["mean", "obs_ci_lower", "obs_ci_upper"]])


@pytest.mark.parametrize("intercept", [True, False])
def test_variance_inflation_of_weighted_powers(intercept):
    x, y, weights = sample(60)
    design = np.column_stack([np.ones(60)] * intercept + [x[:, j] ** k for j in range(3) for k in (1, 2)])
    others = [peer(design[:, j], np.delete(design, j, axis=1), weights) for j in range(intercept, design.shape[1])]
    model = fit(y, np.column_stack([x, weights]), f"degree=2; weights=4; intercept={intercept}")
    close(block(model, "vif")[:, 0], [1 / (1 - other.rsquared) for other in others])


@pytest.mark.parametrize("se", ["classical", "HC1"])
def test_a_constant_among_the_terms_acts_as_an_intercept(se):
    x, y, _ = sample(60)
    groups = np.arange(60) % 3
    right = peer(y, sm.add_constant(np.column_stack([x, groups == 1, groups == 2])), se=se)
    model = fit(y, np.column_stack([x, groups]), f"intercept=no; categories=4; se={se}")
    close([figure(model, item) for item in ("r2", "adj_r2", "f")], [right.rsquared, right.rsquared_adj, right.fvalue])


def test_log_transform():
    x, y, _ = sample(60)
    right, model = peer(np.log(y), sm.add_constant(x)), fit(y, x, "transform=log")
    close(block(model, "coefficients")[:, :2].T, [right.params, right.bse])
    close(figure(model, "rmse"), np.sqrt(np.mean((y - np.exp(right.fittedvalues)) ** 2)))
    frame = right.get_prediction().summary_frame()
    close(predicted(model, x, "interval=prediction"), np.exp(frame[["mean", "obs_ci_lower", "obs_ci_upper"]]))


@pytest.mark.parametrize("options", ["ignore=4", "weights=4", "ignore=4; transform=log"])
def test_residuals(options):
    x, y, weights = sample(60)
    cells = np.column_stack([x, weights]).tolist()
    roots = np.sqrt(weights) if "weights" in options else np.ones(60)
    right = sm.OLS(roots * (np.log(y) if "log" in options else y), roots[:, None] * sm.add_constant(x)).fit()
    fitted = np.exp(right.fittedvalues) if "log" in options else right.fittedvalues / roots
    influence = right.get_influence()
    expected = [fitted, y - fitted, influence.hat_matrix_diag, influence.resid_studentized, influence.cooks_distance[0]]
    found = udfs.MODEL_RESIDUALS(pasted(fit(y, cells, options)), column(y.tolist()), cells)
    close(numbers(found).T, expected)


def test_residuals_of_rows_that_were_not_fitted():
    x, y, _ = sample(60)
    right = sm.OLS(y[1:], sm.add_constant(x[1:])).fit()
    found = numbers(udfs.MODEL_RESIDUALS(fit(y[1:], x[1:]), column(y[:3].tolist()), x[:3].tolist()))
    close(found[0, 1], y[0] - right.predict(np.r_[1, x[0]]))
    # A new row's scaled error is its externally studentised residual in a fit that includes it.
    close(found[0, 3], sm.OLS(y, sm.add_constant(x)).fit().get_influence().resid_studentized_external[0])
    assert np.isnan(found[:, 4]).all()
