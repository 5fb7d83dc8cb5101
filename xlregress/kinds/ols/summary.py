"""The part of a model table that people read: fit, analysis of variance, coefficients and diagnostics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.core.ols import statistics
from xlregress.host import say
from xlregress.kinds.ols.inference import f_label
from xlregress.kinds.ols.model import OlsModel
from xlregress.kinds.ols.notes import notes_on
from xlregress.kinds.ols.selection import selection_block
from xlregress.models.coefficients import coefficient_block
from xlregress.models.model_table import Block, Figure, Figures, Section
from xlregress.models.predictions import root_mean_square
from xlregress.models.response import PLAIN
from xlregress.table import Cell, Floats, number_cell


@dataclass(frozen=True, eq=False)
class Findings:
    """Worked out once, for the model table and for the report."""

    model: OlsModel  # From `fit`.

    @cached_property
    def anova(self) -> statistics.Anova:
        fitted = self.model.fitted
        return statistics.anova(fitted.fit, fitted.sandwich.root if fitted.sandwich else None, fitted.test_freedom)

    @cached_property
    def figures(self) -> list[Figure]:
        return _fit_figures(self.model, self.anova)

    @cached_property
    def coefficients(self) -> Block:
        model, fitted = self.model, self.model.fitted
        return coefficient_block(
            model.labels, fitted.fit.coefficients, fitted.standard_errors, fitted.test_freedom, model.options.level
        )

    @property
    def anova_block(self) -> Block:
        return _anova_block(self.anova, self.model.options.se)

    @cached_property
    def selection(self) -> Block | None:
        fitted = self.model.fitted
        return fitted.choice and selection_block(fitted.choice, fitted.fit, self.anova.r2)

    @cached_property
    def breusch_pagan(self) -> statistics.Test:
        return statistics.breusch_pagan(self.model.fitted.fit)

    @cached_property
    def inflation(self) -> Floats:
        return statistics.variance_inflation(self.model.fitted.fit)

    @property
    def notes(self) -> list[str]:
        return notes_on(self.model, self.anova)

    @property
    def sections(self) -> list[Section]:
        return [
            Figures(say("Regression statistics", "回帰統計"), self.figures),
            self.anova_block,
            self.coefficients,
            *filter(None, [self.selection]),
            _diagnostics_block(self),
            _inflation_block(self),
        ]


def _fit_figures(model: OlsModel, anova: statistics.Anova) -> list[Figure]:
    fit, data = model.fitted.fit, model.fitted.data
    residuals = fit.residuals if model.response is PLAIN else data.y - model.predict(data.x)
    aic, bic = statistics.information_criteria(fit)
    kind = "" if anova.centred else say(" (uncentred)", "（非中心）")
    clusters = Figure("clusters", say("Clusters", "クラスターの数"), model.fitted.test_freedom + 1.0)
    return [
        Figure("multiple_r", say("Multiple R", "重相関 R") + kind, np.sqrt(anova.r2)),
        Figure("r2", say("R²", "重決定 R2") + kind, anova.r2),
        Figure("adj_r2", say("Adjusted R²", "補正 R2") + kind, anova.adjusted_r2),
        Figure("residual_sd", say("Standard error", "標準誤差"), fit.residual_sd),
        Figure("rmse", "RMSE", root_mean_square(residuals)),
        Figure("f", f_label(model.options.se), anova.f.statistic),
        Figure("f_p", say("Significance F", "有意 F"), anova.f.p),
        Figure("aic", "AIC", aic),
        Figure("bic", "BIC", bic),
        Figure("intercept", say("Intercept", "切片"), fit.coefficients[0] if model.options.intercept else 0.0),
        *[clusters] * (model.options.se == "cluster"),
    ]


def _anova_block(anova: statistics.Anova, se: str) -> Block:
    header = [say("Source", "要因"), say("df", "自由度"), say("SS", "変動"), say("MS", "分散")]
    regression, residual = (
        [float(freedom), number_cell(squares), number_cell(squares / (freedom or np.nan))]
        for freedom, squares in zip(anova.freedom, anova.squares, strict=True)
    )
    total = say("Total", "合計") if anova.centred else say("Total (uncentred)", "合計（非中心）")
    rows: list[list[Cell]] = [
        [*header, f_label(se), say("Significance F", "有意 F")],
        [say("Regression", "回帰"), *regression, *map(number_cell, anova.f)],
        [say("Residual", "残差"), *residual],
        [total, float(sum(anova.freedom)), number_cell(sum(anova.squares))],
    ]
    return Block("anova", say("ANOVA", "分散分析表"), rows)


def _diagnostics_block(findings: Findings) -> Block:
    fit = findings.model.fitted.fit
    rows: list[list[Cell]] = [
        [say("Test", "検定"), say("Statistic", "統計量"), say("P-value", "P-値")],
        [
            say("Durbin-Watson", "ダービン・ワトソン比"),
            number_cell(statistics.durbin_watson(fit, findings.model.fitted.periods)),
        ],
        [say("Breusch-Pagan", "ブルーシュ・ペーガン検定"), *map(number_cell, findings.breusch_pagan)],
        [say("Jarque-Bera", "ジャック・ベラ検定"), *map(number_cell, statistics.jarque_bera(fit))],
    ]
    return Block("diagnostics", say("Residual diagnostics", "残差の診断"), rows)


def _inflation_block(findings: Findings) -> Block:
    intercept = findings.model.options.intercept
    header = [say("Term", "項"), "VIF" if intercept else say("VIF (uncentred)", "VIF（非中心）")]
    rows = [[label, number_cell(vif)] for label, vif in zip(findings.model.labels, findings.inflation, strict=True)]
    return Block("vif", say("Variance inflation", "分散拡大係数"), [header, *rows[intercept:]])
