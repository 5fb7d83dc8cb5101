"""An SVR or OLS model as native formulas, which every spreadsheet has.

A row's inputs become terms: scaled numbers, and a 1 or a 0 for each level. The constants stand on a sheet of their
own, with a column for each term, so the formula of a prediction is as short for 2,000 terms as for one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.models import ols, svr
from xlregress.models.coefficients import t_quantile
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, Area, Style
from xlregress.table import Cell, Floats

_LABEL = Style("strong")


class Term(NamedTuple):
    label: str
    column: int  # The predictor that it comes from.
    # From the cells of the checked inputs and of all the terms. A category's input is the place of its level, from 1.
    formula: Callable[[Sequence[str], Sequence[str]], str]


@dataclass(frozen=True)
class Equation:
    terms: list[Term]
    term_values: Callable[[Floats], Floats]
    value: str  # The formula of y, or of its logarithm. {z} stands for the range of a row's terms.
    margin: str | None  # Half the width of its prediction interval.


def constant(page: Page, label: str, value: float) -> Area:
    page.rows([[label, value]], _LABEL, Style())
    return Area(page.row - 1, 1, page.row - 1, 1, page.name)


def _row(page: Page, label: str, values: Sequence[Cell]) -> list[Area]:
    page.rows([[label, *values]], _LABEL, Style())
    return [Area(page.row - 1, column, page.row - 1, column, page.name) for column in range(1, len(values) + 1)]


def _whole(cells: Sequence[Area]) -> Area:
    return cells[0]._replace(right=cells[-1].right)


def _matrix(page: Page, first: Sequence[Cell], rows: Floats) -> Area:
    page.rows([[start, *row] for start, row in zip(first, rows.tolist(), strict=True)])
    return Area(page.row - len(rows), 1, page.row - 1, rows.shape[1], page.name)


def _source(inputs: Sequence[str], column: int, level: int | None) -> str:
    return inputs[column] if level is None else f"IF({inputs[column]}={level + 1},1,0)"


def svr_equation(page: Page, model: svr.SvrModel, margin: float | None) -> Equation:
    """Writes the constants on the page."""
    scaling, kernel = model.scaling, model.settings.kernel
    vectors, weights = model.support_vectors
    if not len(weights):
        vectors, weights = np.zeros((1, vectors.shape[1])), np.zeros(1)
    page.heading(say("Constants", "定数"))
    centre = constant(page, say("Centre of y", "y の中心"), scaling.y_centre)
    unit = constant(page, say("Unit of y", "y の尺度"), scaling.y_unit)
    intercept = constant(page, "b", model.solution.intercept)
    gamma = constant(page, "gamma", kernel.gamma) if kernel.kind != "linear" else None
    offset = constant(page, "coef0", kernel.coef0) if kernel.kind == "poly" else None
    half_width = None if margin is None else constant(page, say("Half-width", "区間の半幅"), margin * scaling.y_unit)

    terms = _svr_terms(page, model)
    if kernel.kind == "linear":
        slopes = _whole(_row(page, say("Weight", "重み"), (weights @ vectors).tolist()))
        total = f"SUMPRODUCT({slopes},{{z}})"
    else:
        page.heading(say("Support vectors", "サポートベクトル"))
        page.paragraph(disclosure(), NOTE)
        page.header(["a − a*", *(term.label for term in terms)], Style("header", align="right"))
        rows = _matrix(page, weights.tolist(), vectors)
        if kernel.kind == "rbf":
            similarity = f"EXP(-{gamma}*MMULT(({rows}-{{z}})^2,TRANSPOSE({{z}}*0+1)))"
        else:
            similarity = f"({gamma}*MMULT({rows},TRANSPOSE({{z}}))+{offset})^{kernel.degree}"
        total = f"SUMPRODUCT({rows._replace(left=0, right=0)},{similarity})"
    value = f"{centre}+{unit}*({intercept}+{total})"
    return Equation(terms, scaling.encode, value, half_width and str(half_width))


def disclosure() -> str:
    return say(
        "Support vectors are rows of the training data, and the model table holds every training row. Whoever gets this report can read them.",
        "サポートベクトルは学習データの行そのもので、モデルの表には学習データの全行が入っています。このレポートを渡すと、相手はそれらを読めます。",
    )


def _svr_terms(page: Page, model: svr.SvrModel) -> list[Term]:
    scaling = model.scaling
    sources: list[tuple[str, int, int | None]] = []
    for column in np.flatnonzero(scaling.units).tolist():
        name, _, levels, *_ = scaling.predictors[column]
        sources += [(f"{name}:{level[:100]}", column, at) for at, level in enumerate(levels)] or [(name, column, None)]
    page.heading(say("Terms", "項"))
    if not sources:
        return [Term(say("Constant", "定数"), 0, lambda *_: "0")]
    page.header(["", *(label for label, _, _ in sources)])
    columns = [column for _, column, _ in sources]
    centres = _row(page, say("Centre", "中心"), scaling.centres[columns].tolist())
    units = _row(page, say("Unit", "尺度"), scaling.units[columns].tolist())

    def term(label: str, column: int, level: int | None, centre: Area, unit: Area) -> Term:
        return Term(label, column, lambda inputs, _: f"({_source(inputs, column, level)}-{centre})/{unit}")

    return [term(*source, centre, unit) for source, centre, unit in zip(sources, centres, units, strict=True)]


def ols_equation(page: Page, model: ols.OlsModel) -> Equation:
    """Writes the constants on the page. The terms are the model's basis, in which no digits cancel as powers' do."""
    estimates, level = model.estimates, model.options.level
    basis, kept = estimates.basis, estimates.kept
    labels = [term.label for term in model.terms]
    reach = t_quantile(estimates.degrees_of_freedom, level) * estimates.residual_sd
    half_width = None
    if np.isfinite(reach):
        page.heading(say("Constants", "定数"))
        half_width = constant(page, say("t × standard error", "t × 標準誤差"), reach)

    page.heading(say("Terms", "項"))
    page.paragraph(
        say(
            "Terms are centred and scaled, and powers made orthogonal, so their weights differ from the coefficients.",
            "各項は中心化と尺度の調整をし、べき乗は直交化してあります。そのため、重みは回帰係数とは異なります。",
        ),
        NOTE,
    )
    page.header(["", *labels])
    centres = _row(page, say("Centre", "中心"), basis.centres.tolist())
    units = _row(page, say("Unit", "尺度"), np.ldexp(1.0, basis.exponents).tolist())
    carries = (
        _row(page, say("Carry", "漸化式の係数"), basis.carries.tolist()) if (model.options.degree or 1) > 1 else []
    )
    weights, factor = np.zeros(len(labels)), np.zeros((len(labels), len(labels)))
    weights[kept] = estimates.coordinates
    slopes = _whole(_row(page, say("Weight", "重み"), weights.tolist()))

    def term(at: int) -> Term:
        column, power, place = basis.terms[at]

        def formula(inputs: Sequence[str], terms: Sequence[str]) -> str:
            text = f"({_source(inputs, column, place) if power else 1}-{centres[at]})/{units[at]}"
            return text if power < 2 else f"{text}*{terms[at - 1]}-{carries[at]}" + f"*{terms[at - 2]}" * (power > 2)

        return Term(labels[at], column, formula)

    terms = [term(at) for at in range(len(labels))]
    margin = None
    if half_width:
        page.heading(say("For the prediction interval", "予測区間の計算用"))
        factor[np.ix_(kept, kept)] = model.error_factor
        margin = f"{half_width}*SQRT(1+SUMSQ(MMULT({{z}},{_matrix(page, labels, factor)})))"
    return Equation(terms, basis.at, f"SUMPRODUCT({slopes},{{z}})", margin)
