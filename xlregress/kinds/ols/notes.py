"""What a least-squares model's table says in words: what was left out, what is undefined, and the conventions."""

import numpy as np

from xlregress.core import ols as core
from xlregress.core.ols import statistics
from xlregress.host import Words, say
from xlregress.inputs import notes
from xlregress.inputs.grid import shortened
from xlregress.kinds.ols.model import OlsModel
from xlregress.kinds.ols.selection import selection_notes
from xlregress.models.mixture import find_mixture
from xlregress.models.response import PLAIN

_REDUNDANT = Words("redundant, as earlier terms give the same information", "前の項と同じ情報しか持たず、冗長")
_MOST_RELATIONS, _LONGEST_RELATION = 6, 10
_FEW_CLUSTERS = 30


def notes_on(model: OlsModel, anova: statistics.Anova) -> list[str]:
    choice = model.fitted.choice
    return [
        *model.fitted.data.notes,
        *(selection_notes(choice, model.options.select) if choice else []),
        *_left_out_notes(model),
        *_mixture_notes(model),
        *_undefined_notes(model, anova),
        *_convention_notes(model, anova),
        *_robust_notes(model),
        *model.options.idle_notes(),
    ]


def _left_out_notes(model: OlsModel) -> list[str]:
    fit, terms, labels = model.fitted.fit, model.estimates.basis.terms, model.labels
    names: dict[Words, list[str]] = {}
    for at in np.setdiff1d(np.arange(len(terms)), model.estimates.kept).tolist():
        why = notes.CONSTANT if core.is_constant(fit.design.x[:, terms[at].column]) else _REDUNDANT
        names.setdefault(why, []).append(labels[at])
    found = [notes.columns_left_out(which, why) for why, which in names.items()]
    if relations := "; ".join(filter(None, (_relation(model, at) for at in list(fit.relations)[:_MOST_RELATIONS]))):
        found.append(
            say(
                f"In every row, {relations}. The coefficients on the right take over the effect of the term on the left.",
                f"どの行でも {relations} です。左辺の項の効果は、右辺の項の係数に含まれます。",
            )
        )
    return found


def _relation(model: OlsModel, redundant: int) -> str:
    """Such as "c = 1 − a − b". Empty if it is too long to be of help."""
    fit, labels = model.fitted.fit, model.labels
    basis = fit.design.basis
    scaled = basis.as_powers(basis.ranges).high @ fit.relations[redundant]
    scaled /= -scaled[redundant]
    slopes = np.ldexp(scaled, basis.term_exponents[redundant] - basis.term_exponents)
    others = [at for at in np.flatnonzero(np.abs(scaled) > 1e-9 * np.abs(scaled).max()).tolist() if at != redundant]
    text = ""
    for at in others:
        size, name = f"{abs(slopes[at]):.6g}", shortened(labels[at]) if at or not model.options.intercept else ""
        text += f" {'+' if slopes[at] > 0 else '−'} " + (name if name and size == "1" else f"{size} {name}".strip())
    return f"{shortened(labels[redundant])} ={text.removeprefix(' +')}" * (0 < len(others) <= _LONGEST_RELATION)


def _mixture_notes(model: OlsModel) -> list[str]:
    mixture = model.options.intercept and find_mixture(model.fitted.data)
    if not mixture or not set(mixture.columns) <= set(model.side.columns):
        return []
    names = [model.blueprint.predictors[column].name for column in mixture.columns]
    shown, total = notes.listed(names[:5]) + " …" * (len(names) > 5), f"{mixture.total:.6g}"
    if mixture.is_exact:
        return [
            say(
                f"{shown} add up to {total}, as in a mixture, so none can change alone. "
                "For a coefficient for each (Scheffé's form), add intercept=no.",
                f"{shown}は合計が {total} の配合で、1 つだけを変えることはできません。"
                "成分ごとの係数（シェッフェの形）にするには intercept=no を指定してください。",
            )
        ]
    return [
        say(
            f"{shown} add up to {total} but for rounding, as in a mixture. "
            "Beside an intercept, their coefficients rest on that rounding and mean nothing: add intercept=no.",
            f"{shown}は、丸めの差を除けば合計が {total} の配合です。"
            "切片があると係数がその丸めで決まり、意味を持ちません。intercept=no を指定してください。",
        )
    ]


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
    if se == "cluster" and anova.freedom[0] and np.isnan(anova.f.statistic):
        return [
            say(
                "The clusters are too few to test all the terms at once, so F is undefined. A term that marks one cluster has no valid error.",
                "クラスターが少なく、すべての項を同時には検定できないため、F は定義されません。1 つのクラスターを表す項の標準誤差は無効です。",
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
    if bases := [level.label(predictors) for level in model.side.bases]:
        names = notes.listed(bases)
        found.append(say(f"Levels are compared with the base {names}.", f"各水準の係数は、基準の{names}との差です。"))
    if any(factor.function == "log" for factor in model.side.limited):
        found.append(say("log is the natural logarithm, as LN.", "log は自然対数（LN）です。"))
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
    return found


def _robust_notes(model: OlsModel) -> list[str]:
    se = model.options.se
    if se == "cluster":
        count, name = model.fitted.test_freedom + 1, notes.listed([model.options.groups])
        few = say(
            " With so few clusters, P-values tend to be too small.", "クラスターが少ないため、P-値は小さく出がちです。"
        )
        return [
            say(
                f"Standard errors, tests and limits are clustered by {name}: {count:,} clusters, so {count - 1:,} degrees of freedom.",
                f"標準誤差、検定、区間は、{name}によるクラスター頑健な値です（{count:,} クラスター、自由度 {count - 1:,}）。",
            )
            + few * (count < _FEW_CLUSTERS)
        ]
    en, ja = "", " "
    if se == "HAC":
        periods, rows = model.fitted.periods, len(model.fitted.data.y)
        count = rows if periods is None else int(periods.max()) + 1
        name, lags = "Newey-West" if count == rows else "Driscoll-Kraay", core.hac_lags(count)
        en, ja = f" ({name}, lags: {lags})", f"（{name}、ラグ {lags}）"
    robust = say(
        f"Standard errors, tests and limits are robust: {se}{en}.",
        f"標準誤差、検定、区間は、頑健な {se}{ja}によるものです。",
    )
    if se == "HAC" and periods is None:
        robust += say(
            " The rows count as consecutive. If they are not in time order, add time=.",
            "行の並びを時間順とみなしています。時間順でなければ time= を指定してください。",
        )
    return [robust] * (se != "classical")
