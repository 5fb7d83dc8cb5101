"""Suggestions that are worked out again whenever the goal or a limit is changed in its cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import shortened
from xlregress.models.coefficients import limit_labels
from xlregress.models.derived import derived_columns
from xlregress.models.suggestions import Goal, patterns
from xlregress.reports.figures import spread_format
from xlregress.reports.listing import input_format
from xlregress.reports.page import PAGE_WIDTH, Page, width_for
from xlregress.reports.sheet import (
    BODY,
    NOTE,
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
from xlregress.table import Cell, ExcelError, Table

_MOST_SHOWN, _LIMIT_CELLS, _FIRST_INPUT = 10, 5, 4
_TYPED = Style("input", align="left")


class Wish(NamedTuple):
    """What the cells hold at first. `result` is what MODEL_SUGGEST gives for them."""

    model: str  # A reference or a call.
    known_x: Area  # With a column for each predictor, in order.
    goal: Goal
    limits: Sequence[str]
    explore: bool
    result: Table


def suggest_sheet(name: str, data: Dataset, wish: Wish, opening: Sequence[tuple[str, Style]]) -> Sheet:
    predictors, y_name = data.blueprint.predictors, shortened(data.blueprint.y_name)
    widths = [max(width_for([each.name], 11, 18), width_for(each.levels[:100], 11, 24)) for each in predictors]
    page = Page(name, [22, 13, 13, 13, *widths, *[12] * (5 - len(widths)), 4], _FIRST_INPUT + 5)
    page.title(say(f"Suggestions for {y_name}", f"「{y_name}」の条件の提案"))
    for text, style in opening:
        page.paragraph(text, style)
    page.row += 1
    top = page.row
    merged = _choices(page, data, wish)
    goal, count, explore = (Area(row, 1, row, 1) for row in range(top, top + 3))
    limits = Area(top + 3, 1, top + 2 + _LIMIT_CELLS, 1)

    # An array formula covers a fixed block, and shows #N/A where its result ends. So it stands out of the way.
    working = Area(top, len(page.widths), top + _MOST_SHOWN, len(page.widths) + len(predictors) + 3)
    values: list[list[Cell]] = [[ExcelError.NA] * (len(predictors) + 4) for _ in range(_MOST_SHOWN + 1)]
    for row, cells in zip(values, wish.result, strict=False):
        row[: len(cells)] = cells
    call = f'=MODEL_SUGGEST({wish.model},{wish.known_x},{goal},{limits},"count="&{count}&";explore="&{explore})'
    answers = Area(working.bottom + 2, working.left, working.bottom + 3, working.left)
    page.blocks += [
        Block(top - 1, working.left, [[say("Working: the formula's own result", "途中計算（数式の結果）")]], [NOTE]),
        Block(top, working.left, [[ArrayFormula(call, values)]], [NOTE]),
        Block(answers.top, answers.left, [[say("no", "いいえ")], [say("yes", "はい")]], [NOTE]),
    ]
    _results(page, data, wish, working, values)
    sheet = page.sheet(landscape=True, printed_columns=len(page.widths) - 1, page_width=PAGE_WIDTH)
    return replace(sheet, merged=[*sheet.merged, *merged], drop_downs=[DropDown(explore, answers)])


def _choices(page: Page, data: Dataset, wish: Wish) -> list[Area]:
    """The cells to type in, each with a hint. Returns those to merge."""
    top, limits = page.row, [*wish.limits, *[""] * _LIMIT_CELLS][:_LIMIT_CELLS]
    examples = [
        f"{shortened(each.name)}={shortened(each.levels[0])}"
        if each.levels
        else f"{shortened(each.name)}<={Calendar(coding='serial').label(middle) if data.holds_dates(each) else f'{middle:g}'}"
        for each, middle in zip(
            data.blueprint.predictors, np.nanquantile(data.x[:, :2], 0.5, axis=0, method="lower"), strict=False
        )
    ]
    rows: list[tuple[str, Cell, str]] = [
        (
            say("Goal", "目標"),
            wish.goal,
            say("max, min, or a number to come close to", "max（最大）、min（最小）、または近づけたい数値"),
        ),
        (say("How many", "提案の数"), 5.0, say(f"1 to {_MOST_SHOWN}", f"1～{_MOST_SHOWN}")),
        (
            say("Explore", "探索"),
            say("yes", "はい") if wish.explore else say("no", "いいえ"),
            say(
                "yes: experiments to try next. no: the safest good cases",
                "はい: 次に試す実験　いいえ: データに裏付けのある最良の条件",
            ),
        ),
        (say("Limits", "制約条件"), limits[0], say("Such as ", "例: ") + "; ".join(examples)),
        ("", limits[1], say("Sums and ratios too: a+b<=1; a/b>=0.5", "和や比も使えます: a+b<=1; a/b>=0.5")),
        *(("", each, "") for each in limits[2:]),
    ]
    for at, (label, value, hint) in enumerate(rows):
        # Excel would take a limit such as -a<=1 for a formula.
        typed = _TYPED._replace(number_format="@") if at >= 3 else _TYPED
        page.rows([[label, value, "", "", " " + hint]], Style("strong"), typed, typed, typed, NOTE)
    return [Area(row, 1, row, 3) for row in range(top, page.row)]


def _results(page: Page, data: Dataset, wish: Wish, working: Area, values: Table) -> None:
    predictors, width = data.blueprint.predictors, len(data.blueprint.predictors)
    corner, reason = (address(working.top, working.left + at) for at in (0, 1))
    remark = address(working.top + 1, working.right)
    absent = say("This sheet needs the xlregress add-in.", "このシートには xlregress アドインが必要です。")
    said = values[0][1] if isinstance(values[0][0], ExcelError) else values[1][-1]
    page.row += 1
    page.paragraph(" " * 200, Style("warning"))
    message = f'=IF(ISERROR({corner}),IFERROR({reason},"{absent}"),IFERROR({remark},""))'
    saved = said if isinstance(said, str) else ""
    page.blocks.append(Block(page.row - 1, 0, [[Formula(message, saved)]], [Style("warning", wrap=True)]))

    names = [say("Suggestion", "提案"), say("Prediction", "予測値"), *limit_labels(0.95)]
    page.header([*names, *(each.name for each in predictors)])
    formats = [input_format(data, each) for each in predictors]
    for label, end, cells in (
        (say("Lowest in the data", "データの最小値"), "MIN", np.nanmin(data.x, axis=0)),
        (say("Highest in the data", "データの最大値"), "MAX", np.nanmax(data.x, axis=0)),
    ):
        # A header may be a number.
        below = wish.known_x._replace(top=wish.known_x.top + data.blueprint.named)
        ends = [
            "" if each.levels else Formula(f"={end}({below._replace(left=at, right=at)})", value)
            for at, (each, value) in enumerate(zip(predictors, cells.tolist(), strict=True), below.left)
        ]
        page.rows(
            [[label, "", "", "", *ends]], *[NOTE] * _FIRST_INPUT, *(Style("note", each, "right") for each in formats)
        )

    def shown(row: int, column: int, text: str = "") -> Content:
        cell, value = address(working.top + row, working.left + column), values[row][column]
        saved = "" if isinstance(value, ExcelError) else float(text) if text else value
        return Formula(f'=IF(OR(ISERROR({corner}),ISERROR({cell})),"",{text or cell})', saved)

    order = [width, width + 1, width + 2, *range(width)]
    rows = [[shown(row, width, str(row)), *(shown(row, at) for at in order)] for row in range(1, _MOST_SHOWN + 1)]
    y_format = spread_format(data.y)
    results = [Style("strong", y_format), *[Style(number_format=y_format)] * 2]
    page.rows(rows, BODY._replace(align="left"), *results, *(Style("body", each, "right") for each in formats))
    page.paragraph(_note(data), NOTE)


def _note(data: Dataset) -> str:
    note = say(
        "Suggestions stay inside each column's range, and whole numbers stay whole. Lower and Upper are for one new measurement.",
        "提案は各列の範囲内に収め、整数の列は整数のままにします。下限と上限は、新たに 1 回測定した値の予測区間です。",
    )
    predictors, x = data.blueprint.predictors, np.unique(data.x, axis=0)
    formulas = [each.text(predictors) for each in derived_columns(predictors, x)]
    if kept := "; ".join([*(each.text for each in patterns(predictors, x)), *formulas]):
        note += say(
            f" They also keep what every row shows: {kept}.", f"また、すべての行で成り立つ次の関係を守ります: {kept}"
        )
    return note
