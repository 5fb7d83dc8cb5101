"""Fit SVR on the article's layout: the step that the article leaves to Solver.

The sheet's Func2 formula says where a, K, y and epsilon are. Nothing is written until all has been solved.
"""

import math
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np

from xlregress.addin import orders
from xlregress.addin.buttons.calls import Operand, calls
from xlregress.addin.conversations import ExcelRefused, Orders
from xlregress.addin.orders import Place
from xlregress.errors import UserError
from xlregress.functions import FUNCTIONS
from xlregress.host import say
from xlregress.table import ExcelError

# For the functions that take C: where K and C stand among their arguments.
_NAMING_COST = {"SVR_INTERCEPT": (1, 3), "SVR_DUAL": (0, 2)}
_COST_LABEL = re.compile(r"\s*C\s*(\(.*\))?\s*[=:]?\s*")
_LABEL_REACH = 2  # C stands at most this far from epsilon, in a list of settings.


class Objective(NamedTuple):
    cell: Place
    arguments: list[Operand]


def find_objective(selection: Place) -> Orders[Objective | None]:
    """The sheet's Func2 formula. Among several that differ, the selected one."""
    formulas = yield from orders.find(selection, "Func2(")
    found = [Objective(cell, call) for cell, formula in formulas.items() for call in calls(formula, "Func2")]
    selected = [each for each in found if each.cell == selection.cell(selection.row, selection.column)]
    found = selected or found
    if len({tuple(operand.text.replace("$", "") for operand in each.arguments) for each in found}) > 1:
        cells = ", ".join(str(each.cell) for each in found[:5])
        raise UserError(
            f"This sheet has several Func2 formulas ({cells}). Select the one to solve, and press Fit SVR again.",
            f"このシートには Func2 の数式が複数あります（{cells}）。解くセルを選択して、もう一度押してください。",
        )
    return found[0] if found else None


def fit(objective: Objective) -> Orders[str]:
    if len(objective.arguments) != 4 or not objective.arguments[0].is_reference:
        raise UserError(
            f"{objective.cell} should read Func2(a, K, y, epsilon), where a is the range that gets the solution.",
            f"{objective.cell} は Func2(a, K, y, epsilon) の形にし、a には解を書き込む範囲を指定してください。",
        )
    weights, kernel, y, epsilon = objective.arguments
    sheet = objective.cell
    target = yield from _locate(sheet, weights)
    inputs = [objective.cell]
    for operand in kernel, y, epsilon:
        if operand.is_reference:
            inputs.append((yield from _locate(sheet, operand)))
    yield from _check_writable(target, inputs)
    if (yield from orders.read(objective.cell)) == [[ExcelError.NAME.scode]]:
        yield from orders.bind(objective.cell.book)
    yield from orders.calculate()

    cost, source = yield from _cost(sheet, kernel, epsilon)
    given = []
    for operand in kernel, y, epsilon:
        given.append((yield from _value(sheet, operand)))
    solution = _solve(*given[:2], cost, given[2])
    if min(target.rows, target.columns) != 1 or target.rows * target.columns != len(solution):
        raise UserError(
            f"a is {target}, but {len(solution) // 2} samples need {len(solution)} cells in one row or column. "
            f"Correct the formula in {objective.cell}.",
            f"a の範囲は {target} ですが、{len(solution) // 2} サンプルには 1 行または 1 列に {len(solution)} セルが"
            f"必要です。{objective.cell} の数式を直してください。",
        )
    if not (yield from _may_replace(target)):
        return ""
    yield from orders.write(target, np.reshape(solution, (target.rows, target.columns)).tolist())
    yield from orders.calculate()
    shown = format(FUNCTIONS["SVR_DUAL"].parameters["C"].parse(cost, "C"), "g")
    return say(
        f"Solved with C = {shown}{source}. a and a* are in {target}.",
        f"C = {shown}{source} で最適解を求め、a と a* を {target} に書き込みました。",
    )


def _solve(*problem: object) -> list[float]:
    result: Any = FUNCTIONS["SVR_DUAL"](*problem)
    [row] = result
    if isinstance(row[0], ExcelError):
        raise UserError(f"Nothing was written. {row[1]}", f"何も書き込んでいません。{row[1]}")
    return row


def _locate(sheet: Place, operand: Operand) -> Orders[Place]:
    try:
        place = (yield from orders.locate(sheet, operand.text)) if operand.is_reference else None
    except ExcelRefused:
        place = None
    if place is None or place.areas > 1:
        raise UserError(
            f"Fit SVR reads its inputs from cells, but {operand.text[:80]} is not one block of cells in an open "
            "workbook. Put it in cells, and give their address.",
            f"{operand.text[:80]} は、開いているブックのひと続きのセル範囲ではありません。"
            "値をセルに置き、その範囲を数式に指定してください。",
        )
    return place


def _value(sheet: Place, operand: Operand) -> Orders[object]:
    if operand.number is not None:
        return operand.number
    return (yield from orders.read((yield from _locate(sheet, operand))))


def _check_writable(target: Place, inputs: list[Place]) -> Orders[None]:
    """Undo does not take the solution back, so it replaces nothing but blanks and numbers that are no input."""
    state = yield from orders.inspect(target)
    cells = [cell for row in (yield from orders.read(target)) for cell in row]
    if state.sheet_protected and state.locked is not False:
        en, ja = "is locked on a protected sheet. Unprotect the sheet", "は保護されています。シートの保護を解除して"
    elif state.formulas is not False:
        en, ja = "holds formulas, which the solution would replace. Clear them", "に数式があります。数式を消去して"
    elif any(map(target.overlaps, inputs)):
        en, ja = (
            "overlaps K, y or epsilon. Give a cells of its own",
            "が K、y、epsilon と重なっています。a を別の範囲にして",
        )
    elif any(isinstance(cell, str) and cell.strip() for cell in cells):
        en, ja = (
            "holds text, which the solution would replace. Clear it",
            "に文字列があります。消去するか a を別の範囲にして",
        )
    elif state.merged is not False:
        en, ja = "has merged cells. Unmerge them", "に結合セルがあります。結合を解除して"
    elif state.sheet_filtered and target.rows > 1:  # Excel misplaces an array that is written across hidden rows.
        en, ja = "is on a filtered sheet. Clear the filter", "のシートにフィルターがかかっています。解除して"
    else:
        return
    raise UserError(
        f"Nothing was written: {target} {en}, and press Fit SVR again.",
        f"何も書き込んでいません。{target} {ja}、もう一度押してください。",
    )


def _may_replace(target: Place) -> Orders[bool]:
    """In a start or an earlier solution, a and a* have equal sums. Other numbers may be data."""
    numbers = [cell if isinstance(cell, float) else 0.0 for row in (yield from orders.read(target)) for cell in row]
    question = say(
        f"{target} holds numbers that are not a solution, and Undo cannot bring them back. Replace them?",
        f"{target} には解ではない数値が入っています。上書きすると元に戻せません。上書きしますか。",
    )
    return math.isclose(sum(numbers[::2]), sum(numbers[1::2]), rel_tol=1e-5) or (yield from orders.ask_yes(question))


def _cost(sheet: Place, kernel: Operand, epsilon: Operand) -> Orders[tuple[object, str]]:
    """C, and where it is from: another formula on the same K, a label beside epsilon, or the user."""
    kernel_place = yield from _locate(sheet, kernel)
    named: dict[object, Operand] = {}
    for function, (kernel_at, cost_at) in _NAMING_COST.items():
        for formula in (yield from orders.find(sheet, f"{function}(")).values():
            for call in calls(formula, function):
                usable = len(call) > cost_at and call[kernel_at].is_reference
                if usable and (yield from _locate(sheet, call[kernel_at])) == kernel_place:
                    named[call[cost_at].text.replace("$", "")] = call[cost_at]
    if len(named) == 1:
        [(text, cost)] = named.items()
        if cost.is_reference or cost.number is not None:
            return (yield from _value(sheet, cost)), f" ({text})" * cost.is_reference
    if (
        not named
        and epsilon.is_reference
        and (cell := (yield from _labelled_cost((yield from _locate(sheet, epsilon)))))
    ):
        return (yield from orders.read(cell)), f" ({cell})"
    prompt = say(
        "Enter C, the upper limit of each a and a*. The article uses 40.",
        "a と a* の上限 C を入力してください。記事では 40 です。",
    )
    return (yield from orders.ask_number(prompt)), ""


def _labelled_cost(epsilon: Place) -> Orders[Place | None]:
    """A cell just above or below epsilon's that has "C" on its left."""
    if epsilon.column == 1:
        return None
    top = max(epsilon.row - _LABEL_REACH, 1)
    settings = epsilon._replace(
        row=top, column=epsilon.column - 1, rows=epsilon.row + _LABEL_REACH - top + 1, columns=2
    )
    for row, (label, value) in enumerate((yield from orders.read(settings)), top):
        if (
            row != epsilon.row
            and value is not None
            and _COST_LABEL.fullmatch(unicodedata.normalize("NFKC", str(label)))
        ):
            return epsilon.cell(row, epsilon.column)
    return None
