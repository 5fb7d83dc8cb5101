"""An SVR in a model table. It holds every training row, from which intervals and the domain are found on demand."""

import numpy as np

from xlregress.core import svr as core
from xlregress.host import say
from xlregress.inputs.column import Column
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import SvrOptions, sigma_of
from xlregress.kinds.svr.scaling import Scaling
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, option_figure, write_model
from xlregress.models.predictions import Scores
from xlregress.models.response import RESPONSES
from xlregress.models.saved_blueprint import blueprint_sections, read_blueprint, read_fills
from xlregress.table import Cell, Table

_SETTINGS = (
    "kernel",
    "C",
    "epsilon",
    "gamma",
    "degree",
    "coef0",
    "scale",
    "transform",
    "retune",
    "folds",
    "groups",
    "seed",
)
_FIRST_X = 5  # After row, a, a*, y and the fitted value.


def write(model: SvrModel) -> Table:
    data, scaling, solution = model.data, model.scaling, model.solution
    scores = Scores.of(data.y, scaling.decode_y(solution.fitted))
    fit = [
        *map(Figure, scores._fields, scores.labels(), scores),
        Figure(
            "support_vectors", say("Support vectors", "サポートベクトルの数"), float(np.count_nonzero(solution.dual))
        ),
        Figure("intercept", say("Intercept", "切片"), model.intercept),
        Figure("objective", say("Dual objective", "双対問題の目的関数"), solution.objective),
        Figure("kkt_violation", say("KKT violation", "KKT 条件の違反量"), solution.kkt_violation),
    ]
    scales: list[list[Cell]] = [[say("Column", "列"), say("Centre", "中心"), say("Unit", "尺度")]]
    scales.append([data.blueprint.y_name, scaling.y_centre, scaling.y_unit])
    scales += map(
        list,
        zip((each.name for each in scaling.predictors), scaling.centres.tolist(), scaling.units.tolist(), strict=True),
    )
    sections = [
        Figures(say("Settings", "設定"), _settings(model)),
        Figures(say("Fit on the training rows", "学習データへの当てはまり"), fit),
        *blueprint_sections(data.blueprint, scaling.fills),
        Block("scaling", say("Scaling", "標準化"), scales),
        Figures(say("On the scaled data", "標準化したデータでの値"), [Figure("b", "b", solution.intercept)]),
        Block("dual", say("Training rows", "学習データ"), [_training_header(model)]),
    ]
    return write_model("SVR", len(data.y), [*data.notes, *model.doubts], sections, _training_rows(model))


def _settings(model: SvrModel) -> list[Figure]:
    options, settings = model.options, model.settings
    gamma = np.nan if options.kernel == "linear" else settings.kernel.gamma
    figures = [
        option_figure(options, "kernel", say("Kernel", "カーネル")),
        Figure("C", "C", settings.cost),
        Figure("epsilon", "epsilon", settings.epsilon),
        Figure("sigma", "sigma", sigma_of(gamma)),
        Figure("gamma", "gamma", gamma),
    ]
    if options.kernel == "poly":
        figures += [
            Figure("degree", say("Degree", "次数"), float(settings.kernel.degree)),
            option_figure(options, "coef0", "coef0"),
        ]
    figures += [
        option_figure(options, "scale", say("Standardised", "標準化")),
        option_figure(options, "transform", say("Transform of y", "y の変換")),
        option_figure(options, "folds", say("Folds for intervals", "予測区間の分割数")),
        option_figure(options, "seed", say("Seed", "乱数の種")),
    ]
    if options.groups:
        figures.append(option_figure(options, "groups", say("Groups", "グループ")))
    if options.retune:
        figures.append(option_figure(options, "retune", say("Tuned on these rows", "このデータで調整済み")))
    return figures


def _training_header(model: SvrModel) -> list[Cell]:
    names = [predictor.name for predictor in model.blueprint.predictors]
    groups = [] if model.data.groups is None else [model.options.groups]
    return [say("Row", "行"), "a", "a*", model.blueprint.y_name, say("Fitted", "当てはめ値"), *names, *groups]


def _training_rows(model: SvrModel) -> Grid:
    data, dual = model.data, model.solution.dual
    fitted = model.scaling.decode_y(model.solution.fitted)
    groups = [] if data.groups is None else [data.groups + 1]
    numbers = np.column_stack(
        [data.rows, np.where(dual > 0, dual, 0), np.where(dual < 0, -dual, 0), data.y, fitted, data.x, *groups]
    )
    codes, texts = np.zeros(numbers.shape, np.int32), [""]
    for column, predictor in enumerate(data.blueprint.predictors, _FIRST_X):
        if predictor.levels:
            codes[:, column], numbers[:, column] = np.nan_to_num(numbers[:, column] + len(texts)), np.nan
            texts += predictor.levels
    return Grid("model", numbers, codes, tuple(texts), numbers.shape)


def read(saved: SavedModel) -> SvrModel:
    blueprint = read_blueprint(saved)
    is_linear = saved.items["kernel"] == "linear"
    options = saved.options(SvrOptions, *(key for key in _SETTINGS if not (key == "gamma" and is_linear)))
    block = saved.block("dual")
    body = slice(1, None)
    rows, a, a_star, y, fitted = block.numbers[body, :_FIRST_X].T
    x = [
        Column(block, index, body).places_among(predictor.levels) if predictor.levels else block.numbers[body, index]
        for index, predictor in enumerate(blueprint.predictors, _FIRST_X)
    ]
    groups = block.numbers[body, -1] if options.groups else None
    data = Dataset(blueprint, np.array(x).T, y, rows.astype(np.intp), groups=groups)
    centres, units = saved.block("scaling").numbers[body, 1:].T
    scaling = Scaling(
        blueprint.predictors,
        read_fills(saved),
        centres[1:],
        units[1:],
        RESPONSES[options.transform],
        centres[0],
        units[0],
    )
    solution = core.Solution(
        a - a_star,
        saved.number("b"),
        saved.number("objective"),
        saved.number("kkt_violation"),
        scaling.encode_y(fitted),
    )
    return SvrModel(blueprint, options, data, scaling, solution)
