"""What a learned SVR adds to the model table."""

from collections.abc import Callable
from dataclasses import astuple, fields

import numpy as np

from xlregress.core import svr as core
from xlregress.core.learning import Curve, Form, Process, Stretch
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.svr.learned import ColumnTerm, LearnedSvr
from xlregress.kinds.svr.options import SvrOptions
from xlregress.kinds.svr.scaling import Scaling
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section
from xlregress.models.terms import Gap, Level, Number, Terms
from xlregress.table import Floats, Table

_NUMBER, _GAP = 0, -1  # In place of a level's number.
_FIRST_BEND = 14


def form_sections(model: LearnedSvr) -> list[Section]:
    form, stretch = model.form, model.form.stretch
    labels = (
        say("y: start of the curve", "y: 曲線の始点"),
        say("y: end of the curve", "y: 曲線の終点"),
        say("y: step", "y: 刻み"),
        say("y: power (0 is the logarithm)", "y: べき指数（0 は対数）"),
        say("y: centre", "y: 中心"),
        say("y: unit", "y: 尺度"),
    )
    figures = [
        *map(Figure, (f"y_{each.name}" for each in fields(Curve)), labels, astuple(form.curve)),
        Figure("b", "b", model.solution.intercept),
        Figure("lift", say("Shift to the mean", "平均への補正"), form.lift),
        Figure("signal", say("Deviation of the kernel", "カーネルの標準偏差"), form.process.deviation),
        Figure("noise_ratio", say("Noise ratio", "ノイズ比"), form.process.noise),
    ]
    header = say(
        "Term|Predictor|Level (-1: gap)|Spectrum|Lowest|Step|Power|Centre|Unit|Weight|Floor|Ceiling|Slope|Slope's variance|Bends' scale",
        "項|説明変数の番号|水準（-1 は欠損）|スペクトル|最小値|刻み|べき指数|中心|尺度|重み|下限|上限|傾き|傾きの分散|曲がりの尺度",
    ).split("|")
    places = [(term.column + 1, _level_number(term)) for term in model.used]
    columns = [places, *vars(stretch).values(), form.slopes, form.process.slope_variances, form.process.bend_scales]
    if form.bends is not None:
        header += [f"× {label}" for label in model.terms.labels]
        columns.append(form.bends)
    numbers = np.column_stack(columns).tolist()
    rows: Table = [header, *([label, *row] for label, row in zip(model.terms.labels, numbers, strict=True))]
    return [
        Figures(say("On the scaled data", "標準化したデータでの値"), figures),
        Block("terms", say("Terms", "項"), rows),
    ]


def _level_number(term: ColumnTerm) -> int:
    return term.level + 1 if isinstance(term, Level) else _GAP if isinstance(term, Gap) else _NUMBER


def read_learned(
    saved: SavedModel, options: SvrOptions, data: Dataset, solution: Callable[[Floats], core.Solution], fitted: Floats
) -> LearnedSvr:
    """`solution` takes the SVR's own part of the fitted values."""
    kernel = core.Kernel("rbf" if saved.items["shape"] == "rbf" else "matern", 0.5)
    settings = core.Settings(kernel, saved.number("C"), saved.number("epsilon"))
    numbers, bends = np.split(saved.block("terms").numbers[1:, 1:], [_FIRST_BEND], axis=1)
    columns, levels, spectrum, *constants, slopes, variances, bend_scales = numbers.T
    used: list[ColumnTerm] = [
        Number(column - 1) if level == _NUMBER else Gap(column - 1) if level == _GAP else Level(column - 1, level - 1)
        for column, level in zip(map(int, columns), map(int, levels), strict=True)
    ]
    curve = Curve(*(saved.number(f"y_{each.name}") for each in fields(Curve)))
    process = Process(kernel, saved.number("signal"), saved.number("noise_ratio"), variances, bend_scales)
    stretch = Stretch(spectrum == 1, *constants)
    form = Form(stretch, curve, slopes, bends if bends.size else None, saved.number("lift"), process)
    scaling = Scaling.learn(data, options)
    encoded = stretch.apply(Terms(scaling.predictors, used, scaling.fills).values(data.x))
    own_part = curve.apply(scaling.response.apply(fitted)) - form.trend(encoded)
    return LearnedSvr(data.blueprint, options, data, scaling, settings, solution(own_part), used, form)
