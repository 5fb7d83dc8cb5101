"""A least-squares model in a model table.

Predictions come from the basis at the end of the table, not from the coefficients: those of high powers, or of
timestamps, cancel one another, and 15 digits of them would not be enough.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlregress.core import ols as core
from xlregress.core.threads import single_blas_thread
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.kinds.ols.candidates import column_entries
from xlregress.kinds.ols.entries import Entry, Factor, entry_label
from xlregress.kinds.ols.model import Estimates, OlsModel
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.summary import Findings
from xlregress.kinds.ols.terms import RightSide
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section, option_figure, write_model
from xlregress.models.saved_blueprint import blueprint_sections, read_blueprint, read_fills
from xlregress.table import Cell, Floats, Table, number_rows

_WIDTH = 7  # That of the coefficients.
# MODEL_INFO's "intercept" is the estimate, so the setting goes under another key.
_HAS_INTERCEPT = "has_intercept"


def write(findings: Findings) -> Table:
    model = findings.model
    with single_blas_thread():
        sections, notes = findings.sections, findings.notes
    sections += [
        Figures(say("Settings", "設定"), _settings(model.options)),
        *blueprint_sections(model.blueprint, model.terms.fills),
        *([_entries_block(model)] if model.options.terms or model.options.select != "none" else []),
        *_machinery(model),
    ]
    return write_model("OLS", len(model.fitted.data.y), notes, sections)


def _settings(options: OlsOptions) -> list[Figure]:
    given = {
        "weights": say("Weights", "重み"),
        "groups": say("Groups", "グループ"),
        "time": say("Time", "時間"),
        "base": say("Base levels", "基準の水準"),
    }
    return [
        Figure(_HAS_INTERCEPT, say("With an intercept", "切片の有無"), options.cell("intercept")),
        option_figure(options, "degree", say("Degree", "次数")),
        option_figure(options, "select", say("Selection of terms", "項の選択")),
        option_figure(options, "se", say("Standard errors", "標準誤差の種類")),
        option_figure(options, "transform", say("Transform of y", "y の変換")),
        option_figure(options, "level", say("Confidence level", "信頼水準")),
        *(option_figure(options, key, label) for key, label in given.items() if getattr(options, key)),
    ]


def _entries_block(model: OlsModel) -> Block:
    """A row for each factor. The text of terms= might not fit a cell, and so is not what is read back."""
    header = [say("Term", "項"), say("Number", "番号"), say("In the model", "採用"), say("Predictor", "説明変数の番号")]
    rows: list[list[Cell]] = [[*header, say("Function", "関数"), say("Shift", "加える値"), say("Power", "べき指数")]]
    chosen = set(model.side.entries)
    for number, entry in enumerate(model.candidates, 1):
        start: list[Cell] = [
            entry_label(entry, model.blueprint.predictors),
            float(number),
            "yes" if entry in chosen else "no",
        ]
        rows += [[*start, factor.column + 1.0, factor.function, factor.shift, factor.power] for factor in entry]
    return Block("terms", say("Terms", "項"), rows)


def _read_entries(saved: SavedModel, predictors: Sequence[Predictor], degree: int) -> tuple[list[Entry], list[Entry]]:
    """The candidates, and those in the model."""
    if "terms" not in saved.items:
        return (entries := column_entries(predictors, degree)), entries
    block = saved.block("terms")
    found: dict[tuple[float, bool], Entry] = {}
    for row, (_, number, _, predictor, _, shift, power) in enumerate(block.numbers[1:].tolist(), 1):
        key = number, block.label(row, 2) == "yes"
        found[key] = (*found.get(key, ()), Factor(int(predictor) - 1, block.label(row, 4), shift, power))
    return list(found.values()), [entry for (_, is_chosen), entry in found.items() if is_chosen]


def _machinery(model: OlsModel) -> list[Section]:
    estimates = model.estimates
    basis = estimates.basis
    coordinates = np.full(len(basis.terms), np.nan)
    coordinates[estimates.kept] = estimates.coordinates
    numbers = number_rows(np.column_stack([basis.centres, basis.exponents, basis.carries, coordinates]))
    header = [
        say("Term", "項"),
        say("Centre", "中心"),
        say("Exponent of 2", "2 の指数"),
        say("Carry", "漸化式の係数"),
        say("Coordinate", "座標"),
    ]
    rows: Table = [header, *([label, *row] for label, row in zip(model.labels, numbers, strict=True))]
    reach = Figure("largest_leverage", say("Largest leverage", "てこ比の最大値"), estimates.largest_leverage)
    delicate = Figure("double_double", say("Extra precision", "高精度の計算"), "yes" if basis.is_delicate else "no")
    sections: list[Section] = [
        Figures(say("For predictions", "予測に使う値"), [reach, delicate]),
        Block("basis", say("Orthogonal basis", "直交基底"), rows),
        Block("factor", say("Triangular factor", "三角因子"), _packed(estimates.inverse)),
    ]
    if (root := estimates.robust_root) is not None:
        sections.append(Block("robust_factor", say("Robust factor", "頑健な三角因子"), _packed(root)))
    if basis.skips_a_power(estimates.kept):
        fit = model.fitted.fit
        to_terms = np.ldexp(fit.to_terms, (basis.term_exponents[estimates.kept] - fit.term_exponents)[:, None])
        sections.append(
            Block("term_factor", say("From the basis to the terms", "基底から項への変換"), _packed(to_terms))
        )
    return sections


def _packed(upper: Floats) -> Table:
    """The upper triangle, row by row, in lines of a fixed width: a square would make the whole table as wide."""
    values = upper[np.triu_indices(len(upper))].tolist()
    return [values[start : start + _WIDTH] for start in range(0, len(values), _WIDTH)]


def _unpacked(saved: SavedModel, key: str, size: int) -> Floats:
    upper = np.zeros((size, size))
    upper[np.triu_indices(size)] = saved.block(key).numbers.ravel()[: size * (size + 1) // 2]
    return upper


def read(saved: SavedModel) -> OlsModel:
    blueprint = read_blueprint(saved)
    options = saved.options(
        OlsOptions, "degree", "se", "weights", "base", "transform", "level", "groups", "time", "select"
    )
    options = replace(options, intercept=saved.items[_HAS_INTERCEPT] == "yes")
    candidates, entries = _read_entries(saved, blueprint.predictors, options.degree)
    side = RightSide.of(entries, blueprint.predictors, read_fills(saved), options)
    powers = [core.INTERCEPT] * options.intercept + side.powers
    centres, exponents, carries, coordinates = saved.block("basis").numbers[1:, 1:].T
    kept = np.flatnonzero(~np.isnan(coordinates))
    freedom = int(saved.number("rows_used")) - len(kept)
    estimates = Estimates(
        core.Basis(tuple(powers), centres, exponents.astype(np.intp), carries, saved.items["double_double"] == "yes"),
        kept,
        coordinates[kept],
        _unpacked(saved, "factor", len(kept)),
        _unpacked(saved, "robust_factor", len(kept)) if "robust_factor" in saved.items else None,
        saved.number("residual_sd"),
        freedom,
        int(saved.number("clusters")) - 1 if options.se == "cluster" else freedom,
        saved.number("largest_leverage"),
        _unpacked(saved, "term_factor", len(kept)) if "term_factor" in saved.items else None,
    )
    return OlsModel(blueprint, options, candidates, side, estimates)
