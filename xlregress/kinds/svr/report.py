"""An SVR's part of its report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.ols.model import baseline
from xlregress.kinds.svr import saved
from xlregress.kinds.svr.equation import equation
from xlregress.kinds.svr.fitting import learner
from xlregress.kinds.svr.learned import LearnedSvr
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import ReportOptions, sigma_of
from xlregress.kinds.svr.widths import power_name
from xlregress.models.predictions import Scores
from xlregress.models.validation import Validation
from xlregress.reports.analysis import Request, fitting
from xlregress.reports.equations import Equation
from xlregress.reports.figures import size_format
from xlregress.reports.page import Page
from xlregress.reports.regression import Account, Columns
from xlregress.reports.regression_report import RegressionReport
from xlregress.reports.regression_warnings import USEFUL_R2
from xlregress.table import Cell, Floats, Table, number_cell

_CLEAR_GAIN = 0.98  # In RMSE.


def analyse(request: Request) -> "SvrReport":
    options: ReportOptions = request.options
    data, learn = Dataset.from_table(request.table, request.y, options, may_fill=True), learner(options)
    with fitting():
        model = learn(data)
    return SvrReport(request.table.name, data, model, options, options.level, learn, baseline(model))


@dataclass(frozen=True, eq=False)
class SvrReport(RegressionReport):
    model: SvrModel
    options: ReportOptions

    @cached_property
    def model_table(self) -> Table:
        return saved.write(self.model)

    @cached_property
    def fitted(self) -> Floats:
        return self.model.fitted

    def cross_validated(self) -> Validation:
        return self.model.validation if isinstance(self.model, LearnedSvr) else super().cross_validated()

    def account(self) -> Account:
        return Account(
            say("Support vector regression", "サポートベクトル回帰"),
            "SVR",
            self._figures(),
            [*self.data.notes, self._tuning_note()],
            [*self._against_least_squares(), *self.model.doubts],
            testing=say(" The settings were chosen without it too.", "設定の選択にもその行は使っていません。")
            * (self.options.is_open or self.options.is_learned),
        )

    def equation(self, constants: Page) -> Equation:
        is_tested = not isinstance(self.validation, UserError)
        return equation(constants, self.model, self.level if is_tested else None)

    def row_columns(self) -> tuple[Columns, str]:
        dual = self.model.solution.dual
        shown = size_format([float(np.abs(dual).max()), 0.5])
        columns = {"a": (np.where(dual > 0, dual, 0), shown), "a*": (np.where(dual < 0, -dual, 0), shown)}
        return columns, say(
            "The fitted value is from the final model. A row with a or a* above 0 is a support vector: a pulls the model up, and a* down.",
            "当てはめ値は最終モデルの値です。a か a* が正の行がサポートベクトルで、a はモデルを上へ、a* は下へ引きます。",
        )

    def _figures(self) -> list[list[Cell]]:
        settings, options = self.model.settings, self.model.options
        kernel = settings.kernel
        figures: list[list[Cell]] = [
            [say("Kernel", "カーネル"), kernel.kind],
            ["C", settings.cost],
            ["epsilon", settings.epsilon],
        ]
        if options.kernel == "rbf":
            figures.append(["sigma", sigma_of(kernel.gamma)])
        elif kernel.kind == "poly":
            figures += [["gamma", kernel.gamma], [say("Degree", "次数"), float(kernel.degree)], ["coef0", kernel.coef0]]
        if options.transform != "none":
            figures.append([say("Transform of y", "y の変換"), options.transform])
        elif isinstance(self.model, LearnedSvr):
            figures.append([say("Transform of y", "y の変換"), power_name(self.model.form.curve.power)])
        return [
            *figures,
            [say("Support vectors", "サポートベクトルの数"), float(np.count_nonzero(self.model.solution.dual))],
            [say("R² on the training rows", "学習データでの R²"), number_cell(Scores.of(self.data.y, self.fitted).r2)],
        ]

    def _tuning_note(self) -> str:
        if self.options.is_learned:
            return say(
                "The kernel, C, epsilon, and a transform and a width for each column were learned from the data. The model table lists them.",
                "カーネル、C、epsilon と、列ごとの変換と幅はデータから学習しました。内容はモデルの表にあります。",
            )
        if self.options.is_open:
            how = say(
                "The settings that were not given were chosen by cross-validation.",
                "指定のない設定は交差検証で選びました。",
            )
        else:
            how = say(
                "The settings are as given. If they were chosen on these rows, the scores are too hopeful.",
                "設定は指定どおりです。このデータを見て選んだ設定なら、精度は実際より良く出ます。",
            )
        return (
            how
            + say(" They apply to standardised data.", "設定値は標準化したデータに対するものです。")
            * self.options.scale
        )

    def _against_least_squares(self) -> list[str]:
        if isinstance(self.validation, UserError) or not self.baseline_scores:
            return []
        scores = self.validation.scores
        warning = say(
            "SVR is not clearly better than least squares here, which is simpler and has coefficients to read.",
            "このデータでは、SVR が最小二乗法より良いとは言えません。最小二乗法のほうが単純で、係数も解釈できます。",
        )

        return [warning] if scores.r2 > USEFUL_R2 and scores.rmse > _CLEAR_GAIN * self.baseline_scores.rmse else []
