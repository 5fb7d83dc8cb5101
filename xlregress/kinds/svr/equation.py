"""An SVR as native formulas."""

import numpy as np

from xlregress.host import say
from xlregress.kinds.svr.model import SvrModel
from xlregress.reports.equations import Equation, constant, constant_matrix, constant_row, scales, whole
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, Style


def equation(page: Page, model: SvrModel, half_width: float | None) -> Equation:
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
    margin = None if half_width is None else str(constant(page, say("Half-width", "区間の半幅"), half_width))

    page.heading(say("Terms", "項"))
    terms, centres, units = scaling.scaled_terms
    scaled = scales(page, terms.labels, centres, units)
    if kernel.kind == "linear":
        slopes = whole(constant_row(page, say("Weight", "重み"), (weights @ vectors).tolist()))
        total = f"SUMPRODUCT({slopes},{{z}})"
    else:
        page.heading(say("Support vectors", "サポートベクトル"))
        page.paragraph(_disclosure(), NOTE)
        page.header(["a − a*", *terms.labels], Style("header", align="right"))
        rows = constant_matrix(page, weights.tolist(), vectors)
        if kernel.kind == "rbf":
            similarity = f"EXP(-{gamma}*MMULT(({rows}-{{z}})^2,TRANSPOSE({{z}}*0+1)))"
        else:
            similarity = f"({gamma}*MMULT({rows},TRANSPOSE({{z}}))+{offset})^{kernel.degree}"
        total = f"SUMPRODUCT({rows._replace(left=0, right=0)},{similarity})"
    return Equation(
        terms.labels,
        lambda cells, _: scaled([term.formula(cells) for term in terms.terms]),
        scaling.encode,
        terms.fills,
        f"{centre}+{unit}*({intercept}+{total})",
        margin,
        _disclosure(),
    )


def _disclosure() -> str:
    return say(
        "Support vectors are rows of the training data, and the model table holds every training row. Whoever gets this report can read them.",
        "サポートベクトルは学習データの行そのもので、モデルの表には学習データの全行が入っています。このレポートを渡すと、相手はそれらを読めます。",
    )
