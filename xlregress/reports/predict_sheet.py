"""A sheet that predicts from typed rows with native formulas alone, and the sheet of its constants."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import shortened
from xlregress.models.coefficients import limit_labels
from xlregress.models.terms import Inputs
from xlregress.reports.equations import Equation
from xlregress.reports.figures import date_format, spread_format
from xlregress.reports.page import PAGE_WIDTH, Page, width_for
from xlregress.reports.regression import Regression
from xlregress.reports.sheet import (
    HEADER,
    NOTE,
    NUMBER_HEADER,
    Area,
    ArrayFormula,
    Block,
    Content,
    DropDown,
    Formula,
    Sheet,
    Style,
    address,
)
from xlregress.table import Cell, Floats, number_cell

INPUT_ROWS = 20
FIRST_INPUT = 4  # The column after the prediction, its limits and the check.
_CHECK_WIDTH = 28
_WORKING = Style("note", "0.000")


def _constants_page(name: str, predicting: str) -> Page:
    page = Page(name, [24, *[16] * 6], 7)
    page.title(say("Constants of the model", "モデルの定数"))
    page.paragraph(
        say(
            f'The formulas of the sheet "{predicting}" read these cells. Keep the two sheets together, and change nothing here.',
            f"シート「{predicting}」の数式が参照しています。2 つのシートは一緒に扱い、ここは変更しないでください。",
        ),
        NOTE,
    )
    return page


def predict_sheets(name: str, constants_name: str, analysis: Regression) -> tuple[Sheet, Sheet]:
    data = analysis.data
    predictors = data.blueprint.predictors
    constants = _constants_page(constants_name, name)
    choices = _levels(constants, data)
    equation = analysis.equation(constants)

    widths = [max(width_for([each.name], 10, 16), width_for(each.levels[:100], 10, 24)) for each in predictors]
    working = [each.name for each in predictors] + [
        say("Complete", "入力済み"),
        *equation.labels,
        say("Centre", "中心"),
        say("Half-width", "区間の半幅"),
    ]
    all_widths = [14, 13, 13, _CHECK_WIDTH, *widths, 4, *(width_for([each], 12, 24) for each in working)]
    page, formats = Page(name, all_widths, FIRST_INPUT + min(len(widths), 3)), _input_formats(data)
    _introduce(page, analysis, equation.warning)
    _ranges(page, data, formats)
    names = [say("Prediction", "予測値"), *limit_labels(analysis.level), say("Check", "確認")]
    page.header([*names, *(each.name for each in predictors), "", *working], NUMBER_HEADER)
    top, gap = page.row, FIRST_INPUT + len(predictors)
    page.blocks += [
        Block(top - 1, FIRST_INPUT - 1, [names[-1:]], [Style("header", align="center")]),
        Block(top - 1, gap, [[""]]),
        Block(
            top - 2,
            gap + 1,
            [[say("Working: the checked inputs, then the terms", "途中計算（確認した入力値と各項）")]],
            [NOTE],
        ),
    ]

    shown = spread_format(data.y)
    inputs = [Style("input", each, "right") for each in formats]
    styles = [Style("result", shown), *[Style(number_format=shown)] * 2, Style("note", align="center"), *inputs]
    rows = [
        _row(row, top, analysis, equation, choices, _typical(data) if row == top else None)
        for row in range(top, top + INPUT_ROWS)
    ]
    page.rows(rows, *styles, Style(), _WORKING)
    drop_downs = [
        DropDown(Area(top, FIRST_INPUT + at, page.row - 1, FIRST_INPUT + at), cells) for at, cells in choices.items()
    ]
    return page.sheet(drop_downs=drop_downs, landscape=True, printed_columns=gap, page_width=PAGE_WIDTH), replace(
        constants.sheet(landscape=True), widths=[*constants.widths, *[16] * len(equation.labels)]
    )


def _introduce(page: Page, analysis: Regression, warning: str) -> None:
    name = shortened(analysis.data.blueprint.y_name)
    page.title(say(f"Predict {name}", f"「{name}」を予測する"))
    page.paragraph(
        say(
            "Type a case in each row of yellow cells. The first is a row of the data. For more rows, copy a whole row down. "
            "This sheet needs no add-in.",
            "黄色のセルに、1 行に 1 件ずつ入力してください。先頭行はデータの中の 1 件です。行を増やすには行全体を下へコピーします。"
            "このシートはアドインなしで動きます。",
        )
    )
    page.paragraph(warning, Style("warning"))
    page.row += 1


def _input_formats(data: Dataset) -> list[str]:
    """A level such as "=1+1" or "1/2" stays what it is only in a cell that is formatted as text."""
    formats = []
    for each, values in zip(data.blueprint.predictors, data.x.T, strict=True):
        if not each.levels and data.holds_dates(each) and not (values % 1 > 0).any():
            formats.append(date_format())
        else:
            formats.append("@" if each.levels else "General")
    return formats


def _ranges(page: Page, data: Dataset, formats: list[str]) -> None:
    """Two rows over the header, which the check reads."""
    labels = (
        say("Lowest in the training data", "学習データの最小値"),
        say("Highest in the training data", "学習データの最大値"),
    )
    for label, ends in zip(labels, (np.nanmin(data.x, axis=0), np.nanmax(data.x, axis=0)), strict=True):
        cells = ["" if each.levels else end for each, end in zip(data.blueprint.predictors, ends.tolist(), strict=True)]
        page.rows(
            [["", "", "", label, *cells]],
            *(Style("note", each, "right") for each in ["General"] * FIRST_INPUT + formats),
        )


def _levels(page: Page, data: Dataset) -> dict[int, Area]:
    """Writes each category's levels, and returns their cells by the predictor's place."""
    categories = {at: each for at, each in enumerate(data.blueprint.predictors) if each.levels}
    if not categories:
        return {}
    page.heading(say("Levels", "水準"))
    page.rows([[each.name for each in categories.values()]], HEADER)
    top = page.row
    page.rows(list(zip_longest(*(each.levels for each in categories.values()), fillvalue="")))
    return {
        at: Area(top, column, top + len(each.levels) - 1, column, page.name)
        for column, (at, each) in enumerate(categories.items())
    }


def _typical(data: Dataset) -> Floats:
    """The row nearest to the middle of the data. The columns' medians together could be an impossible case."""
    distances = np.zeros(len(data.y))
    for each, values in zip(data.blueprint.predictors, data.x.T, strict=True):
        known = values[~np.isnan(values)]
        middle = np.bincount(known.astype(np.intp)).argmax() if each.levels else np.median(known)
        away = values != middle if each.levels else np.abs(values - middle) / (np.ptp(known) or 1)
        distances += np.where(np.isnan(values), data.x.shape[1], away)
    return data.x[distances.argmin()]


def _row(
    row: int, top: int, analysis: Regression, equation: Equation, choices: dict[int, Area], x: Floats | None
) -> list[Content]:
    """One row of the sheet, with the saved values for the inputs x."""
    predictors = analysis.data.blueprint.predictors
    count = len(predictors)
    first_checked = FIRST_INPUT + count + 1
    inputs = [address(row, FIRST_INPUT + at) for at in range(count)]
    checked = [address(row, first_checked + at) for at in range(count)]
    ready, *terms, centre, margin = (address(row, first_checked + count + at) for at in range(len(equation.labels) + 3))
    is_empty, is_faulty = f"COUNTA({_span(inputs)})=0", f"COUNT({_span(checked)})<{count}"

    def result(value: str) -> str:
        return f'=IF({is_empty},"",IF({ready},{analysis.model.response.undo_formula.format(value)},NA()))'

    results = [result(centre), *(result(f"{centre}{sign}{margin}") if equation.margin else "" for sign in "-+")]
    lowest, highest, names = (Area(top - up, FIRST_INPUT, top - up, first_checked - 2) for up in (3, 2, 1))
    faulty = f'"{say("Check ", "要確認: ")}"&INDEX({names},MATCH(0,{{1}}*ISNUMBER({_span(checked)}),0))'
    outside = f"SUMPRODUCT(ISNUMBER({lowest})*(({_span(checked)}<{lowest})+({_span(checked)}>{highest})))>0"
    beyond = say("Outside the training range", "学習データの範囲外")
    check = f'=IF({is_empty},"",IF({is_faulty},{faulty},IF({outside},"{beyond}","OK")))'

    checks = []
    for at, cell in enumerate(inputs):
        value = (
            _level_check(cell, choices[at], predictors[at].levels)
            if at in choices
            else f'IF(ISNUMBER({cell}),{cell},"")'
        )
        if at in equation.domains:
            value = f'IF(ISNUMBER({equation.domains[at].format(cell)}),{value},"")'
        if at in equation.fills:
            value = f'IF(TRIM({cell})="",IF({is_empty},"",{equation.fills[at] + (at in choices)!r}),{value})'
        checks.append(f"={value}")
    whole_row = [each and each.format(z=_span(terms), centre=centre) for each in (equation.centre, equation.margin)]
    working = [
        f'=IF({ready},{each},"")' if each else ""
        for each in [*equation.formulas(Inputs(inputs, checked), terms), *whole_row]
    ]
    texts = [*results, check, *[""] * (count + 1), *checks, f"=NOT(OR({is_empty},{is_faulty}))", *working]
    saved: list[Cell] = [""] * len(texts) if x is None else _saved_values(analysis, equation, x)
    saved[first_checked + count] = x is not None
    arrays = {FIRST_INPUT - 1, *(first_checked + at for at in choices), len(texts) - 2, len(texts) - 1}
    return [
        (ArrayFormula(text, [[cell]]) if column in arrays else Formula(text, cell)) if text else cell
        for column, (text, cell) in enumerate(zip(texts, saved, strict=True))
    ]


def _level_check(cell: str, choices: Area, levels: Sequence[str]) -> str:
    """The level's number. Case counts only where it tells levels apart."""
    sides = [str(choices), f"TRIM({cell})"]
    if len(set(map(str.lower, levels))) == len(levels):
        sides = [f"LOWER({side})" for side in sides]
    # EXACT, unlike MATCH and COUNTIF, takes no character of a level for a wildcard. {1} makes one cell an array.
    return f'IFERROR(MATCH(1,{{1}}*EXACT({",".join(sides)}),0),"")'


def _span(cells: Sequence[str]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def _saved_values(analysis: Regression, equation: Equation, x: Floats) -> list[Cell]:
    model, predictors, rows = analysis.model, analysis.data.blueprint.predictors, x[None]
    centre = model.centre(rows)
    margin = model.margin(rows, "prediction", analysis.level) if equation.margin else np.zeros(1)
    prediction, *limits = map(number_cell, model.response.undo(centre + margin * np.array([0, -1, 1])))
    inputs: list[Cell] = [
        "" if np.isnan(value) else each.levels[int(value)] if each.levels else value
        for each, value in zip(predictors, x.tolist(), strict=True)
    ]
    checked = [
        (equation.fills[at] if np.isnan(value) else value) + bool(predictors[at].levels)
        for at, value in enumerate(x.tolist())
    ]
    *limits, half_width = (*limits, number_cell(margin[0])) if equation.margin else ("", "", "")
    terms = equation.values(rows)[0].tolist()
    return [prediction, *limits, "OK", *inputs, "", *checked, True, *terms, number_cell(centre[0]), half_width]
