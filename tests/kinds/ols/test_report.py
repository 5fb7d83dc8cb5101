"""What a user of the Analysis ToolPak looks for in a report."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from tests.kinds.ols.helpers import Staff
from tests.reports.tables import analysed
from xlregress.host import calling_from

S = Staff()
TABLE = [x + y for x, y in zip(S.known_x, S.known_y, strict=True)]
RIGHT = sm.OLS(S.y, np.column_stack([S.ones, S.age, S.age**2, S.weight, S.male, S.income])).fit()
TERMS = "terms=age|age^2|w|sex|income"


def test_the_statistics_follow_the_test_score_on_the_first_page():
    report = analysed("ols", TABLE, TERMS)
    _, statistics, anova, coefficients, _ = report.summary.exhibits
    assert statistics.rows[1][2:4] == pytest.approx([RIGHT.rsquared, RIGHT.rsquared_adj])
    assert anova.rows[1][1:] == pytest.approx([5, RIGHT.ess, RIGHT.mse_model, RIGHT.fvalue, RIGHT.f_pvalue])
    marks = [row[-1] for row in coefficients.rows[1:]]
    assert marks == ["***" if p < 0.001 else "**" if p < 0.01 else "*" if p < 0.05 else "" for p in RIGHT.pvalues]
    assert len(set(marks)) > 1
    assert len({coefficients.formats[column] for column in (1, 2, 5, 6)}) == 1
    first = report.sheets()[0]
    assert next(block.top for block in first.blocks if block.rows[0][0] == "income") < first.page_breaks[0]


def test_the_quantile_plot_and_the_ordinary_residuals():
    report = analysed("ols", TABLE, TERMS)
    ordinary, quantiles = report.plots()
    assert_allclose([ordinary.x, ordinary.y], [RIGHT.fittedvalues, RIGHT.resid], atol=1e-9)
    assert_allclose(quantiles.y, np.sort(RIGHT.get_influence().resid_studentized_internal), atol=1e-9)
    assert_allclose(stats.norm.cdf(quantiles.x), (np.arange(120) + 0.5) / 120)
    assert_allclose(report.row_columns()[0]["Ordinary residual"][0], RIGHT.resid, atol=1e-9)


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(
    "options",
    ["terms=w; select=bic", "terms=firm; groups=firm; se=cluster", "terms=w:site|sqrt(age); intercept=no; select=aic"],
)
def test_a_model_that_is_left_with_little_still_gets_its_report(options, language):
    with calling_from(language):
        report = analysed("ols", TABLE, options)
        assert np.isfinite(report.summary.comparison.rows[1][2])
        assert report.sheets()[0].charts


def test_no_component_of_a_mixture_is_said_to_act_alone():
    random = np.random.default_rng(0)
    x = np.column_stack([random.dirichlet([1, 1, 1], 40), random.random(40)])
    table = [["a", "b", "c", "heat", "y"], *np.column_stack([x, x @ [5, 1, 3, 2] + random.normal(0, 0.1, 40)]).tolist()]
    directions = analysed("ols", table).summary.directions
    assert len(directions) == 4
    assert all(('"heat"' in each) != ("the other parts make room" in each) for each in directions)
