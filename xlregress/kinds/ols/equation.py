"""A least-squares model as native formulas. They work out its basis, in which no digits cancel as powers' do."""

from collections.abc import Sequence

import numpy as np

from xlregress.host import say
from xlregress.inputs.notes import listed
from xlregress.kinds.ols.model import OlsModel
from xlregress.models.coefficients import t_quantile
from xlregress.models.terms import Inputs
from xlregress.reports.equations import Equation, constant, constant_matrix, constant_row, scales, whole
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE

_MOST_NAMED = 5


def equation(page: Page, model: OlsModel) -> Equation:
    estimates, labels, terms = model.estimates, model.labels, model.terms
    basis, kept = estimates.basis, estimates.kept
    reach = t_quantile(estimates.test_freedom, model.options.level) * estimates.residual_sd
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
    scaled = scales(page, labels, basis.centres, np.ldexp(1.0, basis.exponents))
    has_powers = any(power > 1 for _, power in basis.terms)
    carries = constant_row(page, say("Carry", "漸化式の係数"), basis.carries.tolist()) if has_powers else []
    weights, errors = np.zeros(len(labels)), np.zeros((len(labels), len(labels)))
    weights[kept] = estimates.coordinates
    slopes = whole(constant_row(page, say("Weight", "重み"), weights.tolist()))

    def formulas(cells: Inputs[Sequence[str]], own: Sequence[str]) -> list[str]:
        found = scaled([terms.terms[column].formula(cells) if power else "1" for column, power in basis.terms])
        for at, (_, power) in enumerate(basis.terms):
            if power > 1:
                found[at] += f"*{own[at - 1]}-{carries[at]}" + f"*{own[at - 2]}" * (power > 2)
        return found

    margin = None
    if half_width:
        page.heading(say("For the prediction interval", "予測区間の計算用"))
        errors[np.ix_(kept, kept)] = model.error_factor
        margin = f"{half_width}*SQRT(1+SUMSQ(MMULT({{z}},{constant_matrix(page, labels, errors)})))"
    domains: dict[int, list[str]] = {}
    for factor in model.side.limited:
        domains.setdefault(factor.column, []).append(factor.around("{0}"))
    return Equation(
        labels,
        formulas,
        lambda x: basis.at(terms.values(x)),
        terms.fills,
        f"SUMPRODUCT({slopes},{{z}})",
        margin,
        _domain_warning(model),
        {column: "+".join(parts) for column, parts in domains.items()},
    )


def _domain_warning(model: OlsModel) -> str:
    labels = [factor.label(model.terms.predictors) for factor in model.side.limited]
    names = listed(labels[:_MOST_NAMED]) + " …" * (len(labels) > _MOST_NAMED)
    return say(
        f"The model works out {names}. Where a number has no such value, as 0 has no logarithm, the row gives #N/A and Check names the column.",
        f"このモデルは{names}を計算します。0 の対数のように計算できない値では #N/A になり、「確認」にその列が出ます。",
    ) * bool(labels)
