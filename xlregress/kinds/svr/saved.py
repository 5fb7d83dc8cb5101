"""An SVR in a model table. It holds every training row, from which intervals and the domain are found on demand."""

from functools import partial

import numpy as np

from xlregress.core import svr as core
from xlregress.host import say
from xlregress.inputs.column import Column
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.kinds.svr.learned import LearnedSvr
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import SvrOptions, sigma_of
from xlregress.kinds.svr.saved_form import form_sections, read_learned
from xlregress.kinds.svr.scaling import Scaling
from xlregress.kinds.svr.textbook import TextbookSvr
from xlregress.kinds.svr.widths import widths
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section, option_figure, write_model
from xlregress.models.predictions import Scores
from xlregress.models.response import RESPONSES
from xlregress.models.saved_blueprint import blueprint_sections, read_blueprint, read_fills
from xlregress.table import Cell, Floats, Table

_KEYS = ("kernel", "folds", "groups", "time", "seed")
_TEXTBOOK_KEYS = ("C", "epsilon", "degree", "coef0", "scale", "retune")
_FIRST_X = 5  # After row, a, a*, y and the fitted value.


def write(model: SvrModel) -> Table:
    data, solution, fitted = model.data, model.solution, model.fitted
    scores = Scores.of(data.y, fitted)
    fit = [
        *map(Figure, scores._fields, scores.labels(), scores),
        Figure(
            "support_vectors", say("Support vectors", "サポートベクトルの数"), float(np.count_nonzero(solution.dual))
        ),
        *([Figure("intercept", say("Intercept", "切片"), model.intercept)] if isinstance(model, TextbookSvr) else []),
        Figure("objective", say("Dual objective", "双対問題の目的関数"), solution.objective),
        Figure("kkt_violation", say("KKT violation", "KKT 条件の違反量"), solution.kkt_violation),
    ]
    sections = [
        Figures(say("Settings", "設定"), _settings(model)),
        Figures(say("Fit on the training rows", "学習データへの当てはまり"), fit),
        Block("widths", say("How much each column counts", "列ごとの変換と重み"), widths(model)),
        *blueprint_sections(data.blueprint, model.scaling.fills),
        *(form_sections(model) if isinstance(model, LearnedSvr) else _scaling_sections(model)),
        Block("dual", say("Training rows", "学習データ"), [_training_header(model)]),
    ]
    return write_model("SVR", len(data.y), [*data.notes, *model.doubts], sections, _training_rows(model, fitted))


def _scaling_sections(model: SvrModel) -> list[Section]:
    scaling = model.scaling
    scales: list[list[Cell]] = [[say("Column", "列"), say("Centre", "中心"), say("Unit", "尺度")]]
    scales.append([model.blueprint.y_name, scaling.y_centre, scaling.y_unit])
    scales += map(
        list,
        zip((each.name for each in scaling.predictors), scaling.centres.tolist(), scaling.units.tolist(), strict=True),
    )
    return [
        Block("scaling", say("Scaling", "標準化"), scales),
        Figures(say("On the scaled data", "標準化したデータでの値"), [Figure("b", "b", model.solution.intercept)]),
    ]


def _settings(model: SvrModel) -> list[Figure]:
    options, settings = model.options, model.settings
    figures = [
        option_figure(options, "kernel", say("Kernel", "カーネル")),
        Figure("C", "C", settings.cost),
        Figure("epsilon", "epsilon", settings.epsilon),
    ]
    if options.is_learned:
        figures.insert(1, Figure("shape", say("Kernel that was learned", "学習したカーネル"), settings.kernel.kind))
    else:
        gamma = np.nan if options.kernel == "linear" else settings.kernel.gamma
        figures += [Figure("sigma", "sigma", sigma_of(gamma)), Figure("gamma", "gamma", gamma)]
    if options.kernel == "poly":
        figures += [
            Figure("degree", say("Degree", "次数"), float(settings.kernel.degree)),
            option_figure(options, "coef0", "coef0"),
        ]
    figures += [
        option_figure(options, "scale", say("Standardised", "標準化")),
        Figure(
            "transform", say("Transform of y", "y の変換"), "auto" if options.learns_transform else options.transform
        ),
        option_figure(options, "folds", say("Folds for intervals", "予測区間の分割数")),
        option_figure(options, "seed", say("Seed", "乱数の種")),
    ]
    labels = {
        "groups": say("Groups", "グループ"),
        "time": say("Time", "時間"),
        "retune": say("Tuned on these rows", "このデータで調整済み"),
    }
    return figures + [option_figure(options, key, label) for key, label in labels.items() if getattr(options, key)]


def _training_header(model: SvrModel) -> list[Cell]:
    names = [predictor.name for predictor in model.blueprint.predictors]
    groups = [] if model.data.groups is None else [model.options.groups]
    times = [] if model.data.times is None else [say("Time", "時間")]
    return [say("Row", "行"), "a", "a*", model.blueprint.y_name, say("Fitted", "当てはめ値"), *names, *times, *groups]


def _training_rows(model: SvrModel, fitted: Floats) -> Grid:
    data, dual = model.data, model.solution.dual
    times = [] if data.times is None else [data.times]
    groups = [] if data.groups is None else [data.groups + 1]
    numbers = np.column_stack(
        [data.rows, np.where(dual > 0, dual, 0), np.where(dual < 0, -dual, 0), data.y, fitted, data.x, *times, *groups]
    )
    codes, texts = np.zeros(numbers.shape, np.int32), [""]
    for column, predictor in enumerate(data.blueprint.predictors, _FIRST_X):
        if predictor.levels:
            codes[:, column], numbers[:, column] = np.nan_to_num(numbers[:, column] + len(texts)), np.nan
            texts += predictor.levels
    return Grid("model", numbers, codes, tuple(texts), numbers.shape)


def read(saved: SavedModel) -> SvrModel:
    blueprint, fills, kernel = read_blueprint(saved), read_fills(saved), saved.items["kernel"]
    keys = [*_KEYS, *["transform"] * (saved.items["transform"] != "auto")]
    if kernel != "auto":
        keys += [*_TEXTBOOK_KEYS, *["gamma"] * (kernel != "linear")]
    options = saved.options(SvrOptions, *keys)
    block = saved.block("dual")
    body = slice(1, None)
    rows, a, a_star, y, fitted = block.numbers[body, :_FIRST_X].T
    x = [
        Column(block, index, body).places_among(predictor.levels) if predictor.levels else block.numbers[body, index]
        for index, predictor in enumerate(blueprint.predictors, _FIRST_X)
    ]
    groups = block.numbers[body, -1] if options.groups else None
    has_times = block.width > _FIRST_X + len(x) + bool(options.groups)
    times = block.numbers[body, _FIRST_X + len(x)] if has_times else None
    data = Dataset(blueprint, np.array(x).T, y, rows.astype(np.intp), groups=groups, times=times)

    intercept, objective, violation = map(saved.number, ("b", "objective", "kkt_violation"))
    solution = partial(core.Solution, a - a_star, intercept, objective, violation)
    if options.is_learned:
        return read_learned(saved, options, data, solution, fitted)
    centres, units = saved.block("scaling").numbers[body, 1:].T
    response = RESPONSES[options.transform]
    scaling = Scaling(blueprint.predictors, fills, centres[1:], units[1:], response, centres[0], units[0])
    settings = options.settings(scaling.default_gamma)
    return TextbookSvr(blueprint, options, data, scaling, settings, solution(scaling.encode_y(fitted)))
