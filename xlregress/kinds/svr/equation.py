"""An SVR as native formulas."""

from collections.abc import Callable, Sequence

import numpy as np

from xlregress.host import say
from xlregress.kinds.svr.learned import LearnedSvr
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.textbook import TextbookSvr
from xlregress.models.terms import Inputs
from xlregress.reports.equations import Equation, constant, constant_matrix, constant_row, scales, whole
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, Area, Style
from xlregress.table import Floats


def equation(page: Page, model: SvrModel, level: float | None) -> Equation:
    """Without a level, it has no limits."""
    if isinstance(model, LearnedSvr):
        return _learned(page, model, level)
    assert isinstance(model, TextbookSvr)
    return _textbook(page, model, level)


def _textbook(page: Page, model: TextbookSvr, level: float | None) -> Equation:
    scaling = model.scaling
    page.heading(say("Constants", "定数"))
    centre = constant(page, say("Centre of y", "y の中心"), scaling.y_centre)
    unit = constant(page, say("Unit of y", "y の尺度"), scaling.y_unit)
    intercept = constant(page, "b", model.solution.intercept)
    kernel = _kernel(page, model)
    margin = None if level is None else str(constant(page, say("Half-width", "区間の半幅"), model.half_width(level)))

    page.heading(say("Terms", "項"))
    terms, centres, units = scaling.scaled_terms
    scaled = scales(page, terms.labels, centres, units)
    if model.settings.kernel.kind == "linear":
        vectors, weights = model.support_vectors
        total = f"SUMPRODUCT({_row(page, say('Weight', '重み'), weights @ vectors)},{{z}})"
    else:
        total = _kernel_sum(page, model, terms.labels, kernel)
    return Equation(
        terms.labels,
        lambda cells, _: scaled([term.formula(cells) for term in terms.terms]),
        model.encode,
        terms.fills,
        f"{centre}+{unit}*({intercept}+{total})",
        margin,
        _disclosure(),
    )


def _learned(page: Page, model: LearnedSvr, level: float | None) -> Equation:
    form, labels = model.form, model.terms.labels
    page.heading(say("Constants", "定数"))
    intercept = constant(
        page, say("b, with the shift to the mean", "b（平均への補正込み）"), model.solution.intercept + form.lift
    )
    kernel = _kernel(page, model)

    page.heading(say("Terms", "項"))
    formulas = _stretched(page, model)
    floors = _row(page, say("Floor", "下限"), form.stretch.floors)
    ceilings = _row(page, say("Ceiling", "上限"), form.stretch.ceilings)
    trend = f"SUMPRODUCT({_row(page, say('Slope', '傾き'), form.slopes)},{{z}})"
    if form.bends is not None:
        trend += (
            f"+SUMPRODUCT(MMULT({{z}},{constant_matrix(page, [f'× {each}' for each in labels], form.bends)}),{{z}})"
        )
    total = f"{intercept}+{trend}+{_kernel_sum(page, model, labels, kernel)}"
    centre = total.format(z=f"IF({{z}}<{floors},{floors},IF({{z}}>{ceilings},{ceilings},{{z}}))")
    is_far = f"SUM(({{z}}<{floors})+({{z}}>{ceilings}))>0"
    margin = level and f"{_margin(page, model, level, kernel)}+IF({is_far},ABS({total}-{{centre}}),0)"
    return Equation(labels, formulas, model.encode, model.terms.fills, centre, margin or None, _disclosure())


def _row(page: Page, label: str, values: Floats) -> Area:
    return whole(constant_row(page, label, values.tolist()))


def _kernel(page: Page, model: SvrModel) -> Callable[[Area], str]:
    """Writes the kernel's constants, and returns the formula of its values between {z} and some rows."""
    kernel = model.settings.kernel
    gamma = constant(page, "gamma", kernel.gamma) if kernel.kind != "linear" else None
    offset = constant(page, "coef0", kernel.coef0) if kernel.kind == "poly" else None

    def formula(rows: Area) -> str:
        squares = f"MMULT(({rows}-{{z}})^2,TRANSPOSE({{z}}*0+1))"
        if kernel.kind == "matern":
            return f"(1+SQRT(6*{gamma}*{squares}))*EXP(-SQRT(6*{gamma}*{squares}))"
        if kernel.kind == "rbf":
            return f"EXP(-{gamma}*{squares})"
        return f"({gamma}*MMULT({rows},TRANSPOSE({{z}}))+{offset})^{kernel.degree}"

    return formula


def _kernel_sum(page: Page, model: SvrModel, labels: Sequence[str], kernel: Callable[[Area], str]) -> str:
    vectors, weights = model.support_vectors
    if not len(weights):
        vectors, weights = np.zeros((1, vectors.shape[1])), np.zeros(1)
    page.heading(say("Support vectors", "サポートベクトル"))
    page.paragraph(_disclosure(), NOTE)
    page.header(["a − a*", *labels], Style("header", align="right"))
    rows = constant_matrix(page, weights.tolist(), vectors)
    return f"SUMPRODUCT({rows._replace(left=0, right=0)},{kernel(rows)})"


def _stretched(page: Page, model: LearnedSvr) -> Callable[[Inputs[Sequence[str]], Sequence[str]], list[str]]:
    """`Stretch.apply`."""
    stretch = model.form.stretch
    scaled = scales(page, model.terms.labels, stretch.centres, stretch.units / stretch.weights)
    lows = constant_row(page, say("Lowest", "最小値"), stretch.lows.tolist())
    steps = constant_row(page, say("Step", "刻み"), stretch.steps.tolist())
    columns = np.array([term.column for term in model.used])[stretch.spectrum]
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1) if len(columns) else []

    def formulas(cells: Inputs[Sequence[str]], _: Sequence[str]) -> list[str]:
        spectrum = ",".join(f"{cells.filled[run[0]]}:{cells.filled[run[-1]]}" for run in runs)
        bent = []
        for at, term in enumerate(model.used):
            value, power = term.formula(cells), float(stretch.powers[at])
            if stretch.spectrum[at]:
                value = f"IFERROR(({value}-AVERAGE({spectrum}))/STDEVP({spectrum}),0)"
            rise = f"({value}-{lows[at]})/{steps[at]}"
            curved = f"((1+{rise})^({power!r})-1)/({power!r})" if power else f"LN(1+{rise})"
            bent.append(rise if power == 1 else f"IF({value}>{lows[at]},{curved},{rise})")
        return scaled(bent)

    return formulas


def _margin(page: Page, model: LearnedSvr, level: float, kernel: Callable[[Area], str]) -> str:
    """`LearnedSvr.half_widths`. The last clue to the noise is the prediction."""
    spread, process, remoteness = model.spread, model.process, model.remoteness
    page.heading(say("For the limits: the noise", "予測区間の計算用: ノイズ"))
    factor = constant(page, say("Deviations to each limit", "区間の倍率"), spread.factor(level))
    base = constant(page, say("Log of the variance", "分散の対数"), spread.base)
    page.header(["", *model.terms.labels, say("Prediction", "予測値")])
    names = say("Centre", "中心"), say("Rate", "倍率"), say("Linear", "1 次の係数"), say("Absolute", "絶対値の係数")
    values = spread.centres, spread.rates, spread.linear, spread.absolute
    rows = [constant_row(page, name, each.tolist()) for name, each in zip(names, values, strict=True)]

    def effect(clue: str, centres: Area, rates: Area, linear: Area, absolute: Area) -> str:
        squashed = f"TANH(({clue}-{centres})*{rates})"
        return f"SUM({linear}*{squashed}+{absolute}*ABS({squashed}))"

    of_terms, of_centre = (
        effect("{z}", *(whole(row[:-1]) for row in rows)),
        effect("{centre}", *(row[-1] for row in rows)),
    )

    page.heading(say("For the limits: the distance from the data", "予測区間の計算用: データからの距離"))
    own = constant(page, say("Variance", "分散"), spread.own * process.deviation**2)
    page.header(["", *model.terms.labels])
    slopes = _row(page, say("Slope's variance", "傾きの分散"), process.slope_variances)
    bends = _row(page, say("Bends' scale", "曲がりの尺度"), process.bend_scales)
    numbers = np.arange(1.0, len(remoteness.landmarks) + 1).tolist()
    landmarks = constant_matrix(page, numbers, remoteness.landmarks)
    page.row += 1
    whitener = constant_matrix(page, numbers, remoteness.whitener)
    linear, squared = (f"MMULT({landmarks},TRANSPOSE({each}*{{z}}))" for each in (slopes, bends))
    known = f"SUMSQ(MMULT({whitener},{kernel(landmarks)}+1+{linear}+{squared}^2))"
    left = f"MAX(0,2+SUM({slopes}*{{z}}^2)+SUM({bends}*{{z}}^2)^2-{known})"
    return f"{factor}*SQRT(EXP({base}+{of_terms}+{of_centre})+{own}*{left})"


def _disclosure() -> str:
    return say(
        "Support vectors are rows of the training data, and the model table holds every training row. Whoever gets this report can read them.",
        "サポートベクトルは学習データの行そのもので、モデルの表には学習データの全行が入っています。このレポートを渡すと、相手はそれらを読めます。",
    )
