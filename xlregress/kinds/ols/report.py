"""A least-squares model's part of its report."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.notes import listed
from xlregress.kinds.ols import saved
from xlregress.kinds.ols.equation import equation
from xlregress.kinds.ols.exhibits import residual_plots, toolpak_exhibits
from xlregress.kinds.ols.model import OlsModel, baseline, fit
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.residuals import Influence
from xlregress.kinds.ols.summary import Findings
from xlregress.models.validation import Validation
from xlregress.reports.analysis import Request, fitting
from xlregress.reports.equations import Equation
from xlregress.reports.figures import spread_format
from xlregress.reports.page import Page
from xlregress.reports.plots import Plot
from xlregress.reports.regression import Account, Columns
from xlregress.reports.regression_report import RegressionReport
from xlregress.table import Table

_HIGH_VIF = 10
_MOST_NAMED = 5


def analyse(request: Request) -> "OlsReport":
    options: OlsOptions = request.options
    data = Dataset.from_table(request.table, request.y, options)
    with fitting():
        model = fit(data, options)
    is_plain = (
        options.degree == 1
        and options.intercept
        and options.select == "none"
        and not (options.weights or options.terms)
    )
    return OlsReport(
        request.table.name, data, model, options, options.level, model.refit, None if is_plain else baseline(model)
    )


@dataclass(frozen=True, eq=False)
class OlsReport(RegressionReport):
    model: OlsModel

    @cached_property
    def _findings(self) -> Findings:
        return Findings(self.model)

    @cached_property
    def model_table(self) -> Table:
        return saved.write(self._findings)

    def account(self) -> Account:
        findings = self._findings
        return Account(
            say("Least-squares regression", "最小二乗法による回帰"),
            say("This model", "このモデル") if self.baseline else say("Least squares (OLS)", "最小二乗法（OLS）"),
            [],
            findings.notes,
            _doubts(findings, isinstance(self.validation, Validation) and self.validation.scheme.name == "forward"),
            toolpak_exhibits(findings),
            _testing(self.model),
        )

    def plots(self) -> list[Plot]:
        return residual_plots(self.model, self._influence.studentised)

    @cached_property
    def _influence(self) -> Influence:
        return self.model.influence(self.data)

    def equation(self, constants: Page) -> Equation:
        return equation(constants, self.model)

    def row_columns(self) -> tuple[Columns, str]:
        found = zip(self._influence.columns.items(), ("0.0000", "0.00", "0.0000"), strict=True)
        columns = {say("Ordinary residual", "通常の残差"): (self.data.y - self.fitted, spread_format(self.data.y))}
        columns |= {name: (values, shown) for (name, values), shown in found}
        return columns, say(
            "The last five columns are from the final model. A row whose Cook's distance is near 1 or more moves the coefficients by itself.",
            "右の 5 列は最終モデルの値です。クックの距離が 1 に近いかそれ以上の行は、1 行だけで係数を動かしています。",
        )


def _testing(model: OlsModel) -> str:
    """How a fold's model differs from the final one."""
    text = say(" Each fold selected its own terms.", "項は分割ごとに選び直しました。") * (
        model.options.select != "none"
    )
    if len(model.carried_over(model.fitted.data)) < len(model.candidates):
        name = listed([model.options.groups])
        text += say(
            f" The levels of {name} say nothing of a new group, so the folds left its terms out.",
            f"{name}の水準は新しいグループには使えないため、その項は除いて検証しました。",
        )
    return text


def _doubts(findings: Findings, is_timed: bool) -> list[str]:
    model, found = findings.model, []
    # A column's powers, products and levels overlap by their nature.
    predictors, uses = (
        model.terms.predictors,
        Counter(factor.column for entry in model.side.entries for factor in entry),
    )
    alone = [first for first, *rest in model.side.entries if not rest and uses[first.column] == 1]
    plain = {factor.label(predictors) for factor in alone}
    inflated = [
        label for label, vif in zip(model.labels, findings.inflation, strict=True) if label in plain and vif > _HIGH_VIF
    ]
    if inflated and model.options.intercept:
        names = listed(inflated[:_MOST_NAMED]) + " …" * (len(inflated) > _MOST_NAMED)
        found.append(
            say(
                f"Other columns nearly determine {names} (VIF over {_HIGH_VIF}). Such coefficients are unstable, though predictions may be sound.",
                f"{names}はほかの列とよく似ています（VIF が {_HIGH_VIF} 超）。予測には使えても、係数は不安定です。",
            )
        )
    if model.options.groups and model.options.se != "cluster":
        found.append(
            say(
                "Rows of one group often share part of their error, which makes P-values too small. Use se=cluster.",
                "同じグループの行は誤差が似ることが多く、P-値が小さく出すぎます。se=cluster を使ってください。",
            )
        )
    elif is_timed and model.options.se not in ("HAC", "cluster"):
        found.append(
            say(
                "The rows are in time order, where errors often carry over and make P-values far too small. Use se=HAC.",
                "行が時間順に並んでいます。誤差が次の行に持ち越されると P-値が小さく出すぎるため、se=HAC を使ってください。",
            )
        )
    elif model.options.se == "classical" and findings.breusch_pagan.p < 0.01:
        found.append(
            say(
                "The errors are not equally wide in all rows (Breusch-Pagan test), so P-values and limits may mislead. "
                "Try se=HC3, or transform=log.",
                "誤差のばらつきが行によって異なります（ブルーシュ・ペーガン検定）。P-値と区間が不正確なおそれがあるため、"
                "se=HC3 か transform=log をお試しください。",
            )
        )
    return found
