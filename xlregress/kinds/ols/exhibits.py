"""The tables and plots that a user of the Analysis ToolPak looks for."""

from dataclasses import replace

import numpy as np

from xlregress.host import say
from xlregress.kinds.ols.model import OlsModel
from xlregress.kinds.ols.summary import Findings
from xlregress.models.response import PLAIN
from xlregress.reports.figures import P_VALUE, round_axis, size_format
from xlregress.reports.plots import Plot
from xlregress.reports.summary import Exhibit, chosen, coefficients_exhibit
from xlregress.table import Floats, padded

_LEVELS = (0.05, 0.01, 0.001)


def toolpak_exhibits(findings: Findings) -> list[Exhibit]:
    return [_statistics(findings), _anova(findings), _coefficients(findings)]


def _statistics(findings: Findings) -> Exhibit:
    labels, values = zip(*chosen(findings.figures, "multiple_r", "r2", "adj_r2", "residual_sd", "aic"), strict=True)
    model = findings.model
    name = say("On the training rows", "学習データ") + _scale(model)
    rows = [["", *labels, say("Observations", "観測数")], [name, *values, float(len(model.fitted.data.y))]]
    return Exhibit(say("Regression statistics", "回帰統計"), rows, formats=dict.fromkeys((1, 2, 3), "0.0000"))


def _scale(model: OlsModel) -> str:
    return say(", of ln y", "（ln y）") * (model.response is not PLAIN)


def _anova(findings: Findings) -> Exhibit:
    _, title, rows = findings.anova_block
    rows = padded(rows)
    squares = size_format((cell for row in rows for cell in row[2:4]), finest=rows[2][3])
    return Exhibit(title, rows, formats={1: "#,##0", 2: squares, 3: squares, 4: "#,##0.00", 5: P_VALUE})


def _coefficients(findings: Findings) -> Exhibit:
    exhibit = coefficients_exhibit(findings.coefficients)
    header, *rows = exhibit.rows
    marked = [[*row, "*" * sum(isinstance(row[4], float) and row[4] < level for level in _LEVELS)] for row in rows]
    key = say("* P < 0.05, ** P < 0.01, *** P < 0.001. ", "* は P < 0.05、** は P < 0.01、*** は P < 0.001 です。")
    if findings.model.fitted.choice:
        key += say(
            "The same rows chose these terms, so the marks flatter. ",
            "同じデータで項を選んだため、実際より有意に見えます。",
        )
    return replace(exhibit, rows=[[*header, ""], *marked], note=(key + exhibit.note).strip())


def residual_plots(model: OlsModel, studentised: Floats) -> list[Plot]:
    """Of the final model, on the scale of its fit. None where the fit is exact."""
    from scipy.special import ndtri

    ordered = np.sort(studentised[np.isfinite(studentised)])
    if not len(ordered):
        return []
    residuals, scale = model.fitted.fit.residuals, _scale(model)
    fitted = model.response.of(model.fitted.data) - residuals
    normal = ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    return [
        Plot(
            say("Ordinary residuals", "通常の残差") + scale,
            fitted,
            residuals,
            round_axis(say("Fitted", "当てはめ値") + scale, fitted),
            round_axis(say("Actual − fitted", "実測値 − 当てはめ値"), residuals, -residuals),
            0,
        ),
        Plot(
            say("Normal Q-Q plot", "正規 Q-Q プロット"),
            normal,
            ordered,
            across := round_axis(say("Normal quantile", "正規分布の分位点"), normal),
            round_axis(
                say("Studentised residual", "スチューデント化残差"), ordered, np.array([across.low, across.high])
            ),
            1,
        ),
    ]
