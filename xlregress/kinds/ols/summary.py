"""The part of a model table that people read: fit, analysis of variance, coefficients, diagnostics and notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.core import ols as core
from xlregress.core.ols import statistics
from xlregress.host import Words, say
from xlregress.inputs import notes
from xlregress.kinds.ols.model import OlsModel
from xlregress.kinds.ols.terms import base_levels
from xlregress.models.coefficients import coefficient_block
from xlregress.models.model_table import Block, Figure, Figures, Section
from xlregress.models.predictions import root_mean_square
from xlregress.models.response import PLAIN
from xlregress.table import Cell, Floats, number_cell

_REDUNDANT = Words("redundant, as earlier terms give the same information", "前の項と同じ情報しか持たず、冗長")


@dataclass(frozen=True, eq=False)
class Findings:
    """Worked out once, for the model table and for the report."""

    model: OlsModel  # From `fit`.

    @cached_property
    def anova(self) -> statistics.Anova:
        fitted = self.model.fitted
        return statistics.anova(fitted.fit, fitted.sandwich.root if fitted.sandwich else None)

    @cached_property
    def figures(self) -> list[Figure]:
        return _fit_figures(self.model, self.anova)

    @cached_property
    def coefficients(self) -> Block:
        model, fitted = self.model, self.model.fitted
        return coefficient_block(
            model.labels, fitted.coefficients, fitted.standard_errors, fitted.degrees_of_freedom, model.options.level
        )

    @cached_property
    def breusch_pagan(self) -> statistics.Test:
        return statistics.breusch_pagan(self.model.fitted.fit)

    @cached_property
    def inflation(self) -> Floats:
        return statistics.variance_inflation(self.model.fitted.fit)

    @property
    def notes(self) -> list[str]:
        model = self.model
        return [
            *model.fitted.data.notes,
            *_left_out_notes(model),
            *_undefined_notes(model, self.anova),
            *_convention_notes(model, self.anova),
            *model.options.idle_notes(),
        ]

    @property
    def sections(self) -> list[Section]:
        return [
            Figures(say("Regression statistics", "回帰統計"), self.figures),
            _anova_block(self.anova, self.model.options.se),
            self.coefficients,
            _diagnostics_block(self),
            _inflation_block(self),
        ]


def _fit_figures(model: OlsModel, anova: statistics.Anova) -> list[Figure]:
    fit, data = model.fitted.fit, model.fitted.data
    residuals = fit.residuals if model.response is PLAIN else data.y - model.predict(data.x)
    aic, bic = statistics.information_criteria(fit)
    kind = "" if anova.centred else say(" (uncentred)", "（非中心）")
    return [
        Figure("multiple_r", say("Multiple R", "重相関 R") + kind, np.sqrt(anova.r2)),
        Figure("r2", say("R²", "重決定 R2") + kind, anova.r2),
        Figure("adj_r2", say("Adjusted R²", "補正 R2") + kind, anova.adjusted_r2),
        Figure("residual_sd", say("Standard error", "標準誤差"), fit.residual_sd),
        Figure("rmse", "RMSE", root_mean_square(residuals)),
        Figure("f", _f_label(model.options.se), anova.f.statistic),
        Figure("f_p", say("Significance F", "有意 F"), anova.f.p),
        Figure("aic", "AIC", aic),
        Figure("bic", "BIC", bic),
        Figure("intercept", say("Intercept", "切片"), fit.coefficients[0] if model.options.intercept else 0.0),
    ]


def _f_label(se: str) -> str:
    return say("F", "観測された分散比") if se == "classical" else say(f"Wald F ({se})", f"ワルド F 値（{se}）")


def _anova_block(anova: statistics.Anova, se: str) -> Block:
    header = [say("Source", "要因"), say("df", "自由度"), say("SS", "変動"), say("MS", "分散")]
    regression, residual = (
        [float(freedom), number_cell(squares), number_cell(squares / (freedom or np.nan))]
        for freedom, squares in zip(anova.freedom, anova.squares, strict=True)
    )
    total = say("Total", "合計") if anova.centred else say("Total (uncentred)", "合計（非中心）")
    rows: list[list[Cell]] = [
        [*header, _f_label(se), say("Significance F", "有意 F")],
        [say("Regression", "回帰"), *regression, *map(number_cell, anova.f)],
        [say("Residual", "残差"), *residual],
        [total, float(sum(anova.freedom)), number_cell(sum(anova.squares))],
    ]
    return Block("anova", say("ANOVA", "分散分析表"), rows)


def _diagnostics_block(findings: Findings) -> Block:
    fit = findings.model.fitted.fit
    rows: list[list[Cell]] = [
        [say("Test", "検定"), say("Statistic", "統計量"), say("P-value", "P-値")],
        [say("Durbin-Watson", "ダービン・ワトソン比"), number_cell(statistics.durbin_watson(fit))],
        [say("Breusch-Pagan", "ブルーシュ・ペーガン検定"), *map(number_cell, findings.breusch_pagan)],
        [say("Jarque-Bera", "ジャック・ベラ検定"), *map(number_cell, statistics.jarque_bera(fit))],
    ]
    return Block("diagnostics", say("Residual diagnostics", "残差の診断"), rows)


def _inflation_block(findings: Findings) -> Block:
    intercept = findings.model.options.intercept
    header = [say("Term", "項"), "VIF" if intercept else say("VIF (uncentred)", "VIF（非中心）")]
    rows = [[label, number_cell(vif)] for label, vif in zip(findings.model.labels, findings.inflation, strict=True)]
    return Block("vif", say("Variance inflation", "分散拡大係数"), [header, *rows[intercept:]])


def _left_out_notes(model: OlsModel) -> list[str]:
    x, terms, labels = model.fitted.fit.design.x, model.estimates.basis.terms, model.labels
    names: dict[Words, list[str]] = {}
    for at in np.setdiff1d(np.arange(len(terms)), model.estimates.kept).tolist():
        why = notes.CONSTANT if core.is_constant(x[:, terms[at].column]) else _REDUNDANT
        names.setdefault(why, []).append(labels[at])
    return [notes.columns_left_out(which, why) for why, which in names.items()]


def _undefined_notes(model: OlsModel, anova: statistics.Anova) -> list[str]:
    fitted, se = model.fitted, model.options.se
    if not fitted.degrees_of_freedom:
        return [
            say(
                "There are as many coefficients as rows, so any y would fit exactly. Standard errors and tests are undefined.",
                "係数の数が行数と同じため、どんな y にも完全に当てはまります。標準誤差と検定は定義されません。",
            )
        ]
    if np.isnan(anova.r2):
        return [say("y is constant, so R² and the tests are undefined.", "y が一定のため、R2 と検定は定義されません。")]
    if fitted.fit.is_exact:
        return [say("The fit is exact, so the tests are undefined.", "完全に当てはまるため、検定は定義されません。")]
    if fitted.sandwich and (count := fitted.sandwich.full_rows):
        en, ja = (
            ("HC3 gives them the pooled variance", "HC3 では、その行に全体の誤差分散を使っています")
            if se == "HC3"
            else (
                f"{se} understates the errors of their terms. Use se=HC3",
                f"{se} はその項の標準誤差を過小に見積もります。se=HC3 を使ってください",
            )
        )
        return [
            say(
                f"Rows of leverage 1, such as a level's only row: {count:,}. They show no error of their own, so {en}.",
                f"てこ比が 1 の行（その水準で唯一の行など）が {count:,} 行あり、誤差を測れません。{ja}。",
            )
        ]
    if anova.freedom[0] and (np.isnan(anova.f.statistic) or not fitted.standard_errors.all()):
        return [
            say(
                f"Some {se} tests are undefined, because a term rests only on rows with no residual.",
                f"残差が 0 の行だけで決まる項があるため、{se} の検定の一部は定義されません。",
            )
        ]
    return []


def _convention_notes(model: OlsModel, anova: statistics.Anova) -> list[str]:
    options, predictors = model.options, model.blueprint.predictors
    found = []
    if bases := [level.label(predictors) for level in base_levels(predictors, options)]:
        names = notes.listed(bases)
        found.append(say(f"Levels are compared with the base {names}.", f"各水準の係数は、基準の{names}との差です。"))
    if not anova.centred:
        found.append(
            say(
                "Without an intercept, R² is uncentred: it measures y from 0, and cannot be compared with the usual R².",
                "切片がないため、R2 は非中心（y を 0 から測った値）です。通常の R2 とは比べられません。",
            )
        )
    elif not options.intercept:
        found.append(
            say(
                "The terms add up to a constant, which acts as an intercept, so R² and F are centred as usual.",
                "項の組み合わせが定数になり切片の働きをするため、R2 と F は通常どおり平均を基準にしています。",
            )
        )
    if model.response is not PLAIN:
        found.append(
            say(
                "The coefficients and statistics are for ln y. RMSE and predictions are in y's units; a prediction is a median.",
                "係数と統計量は ln y についての値です。RMSE と予測値は y の単位で、予測値は中央値に当たります。",
            )
        )
    if model.fitted.data.weights is not None:
        found.append(
            say(
                "The fit is weighted, except for RMSE. The regression's standard error and prediction intervals are for a row of weight 1.",
                "RMSE 以外は重み付きの値です。回帰の標準誤差と予測区間は、重みが 1 の行についての値です。",
            )
        )
    if options.se != "classical":
        lags = core.hac_lags(len(model.fitted.data.y))
        en, ja = (f" (Newey-West, lags: {lags})", f"（Newey-West、ラグ {lags}）") if options.se == "HAC" else ("", " ")
        found.append(
            say(
                f"Standard errors, tests and limits are robust: {options.se}{en}.",
                f"標準誤差、検定、区間は、頑健な {options.se}{ja}によるものです。",
            )
        )
    return found
