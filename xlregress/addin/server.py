"""What the add-in's VBA calls, through xlwings' COM server.

A reply is a list that starts with a scalar. pywin32 would merge a list of like arrays into one array.
"""

import os
import sys
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from cachetools import LRUCache

from xlregress.addin import conversations, desktop
from xlregress.addin.background import Background, Cancelled
from xlregress.addin.exposure import as_rows, expose, for_excel
from xlregress.addin.sources import check_build
from xlregress.errors import UserError
from xlregress.functions import FUNCTIONS
from xlregress.host import Language, calling_from, say
from xlregress.table import ExcelError, Table
from xlregress.worksheet.declaration import explained, latest_errors

Reply = list[object]

_SEND_AGAIN, _STOPPED = -1, -2
_SECONDS_BETWEEN_LOOKS = 0.02  # Shorter than a tap on a key.
_KEPT_CELLS = range(500, 1_000_000)
# Ranges that the VBA may send again, by ticket: up to 16 small ones, or two of the largest.
_kept: LRUCache[str, object] = LRUCache(2_000_000, lambda cells: max(_cell_count(cells), 125_000))


def serve(class_id: str) -> None:
    from xlwings.com_server import serve as serve_com

    os.chdir(sys.prefix)  # Excel's current folder could not be renamed or ejected while we stood in it.
    serve_com(class_id)


def _entry(answer: Callable[[str, Sequence[Any]], Reply]) -> Callable[[str, Language, Sequence[Any]], list[Reply]]:
    def entry(build: str, language: Language, request: Sequence[Any]) -> list[Reply]:
        with calling_from(language):
            return [answer(build, request)]  # xlwings unwraps a single row.

    return expose(entry, [{"name": name} for name in ("build", "language", "request")])


@_entry
def formula(build: str, request: Sequence[Any]) -> Reply:
    """The number of error cells, the cells, each error's row, column and code, and a ticket for each argument.

    Or else a negative first figure, which asks for the request without tickets, or says that Esc stopped the work.
    """
    try:
        check_build(build)
        name, date1904, toolbar_is_off, split, excel, tickets, *sent = request
        if any(ticket and ticket not in _kept for ticket in tickets):
            return [_SEND_AGAIN, None]
        arguments = [_kept[ticket] if ticket else cells for ticket, cells in zip(tickets, sent, strict=False)]
        with calling_from(date1904=bool(date1904)):
            # The toolbar is also off while a workbook opens, and the dialog's class is also that of Find.
            in_wizard = toolbar_is_off and desktop.shows_dialog(excel)
            result = _until_esc(lambda: _calculate(name, arguments, in_wizard, split), excel)
        issued = list(map(_keep, sent))
    except Cancelled:
        latest_errors.appendleft((request[0], say("Stopped with Esc.", "Esc で中止しました。")))
        return [_STOPPED, None]
    except UserError as error:
        code, reason = explained(error)
        latest_errors.appendleft((request[0], reason))
        function = FUNCTIONS.get(request[0])
        result = [[code]] if function and function.returns_number else [[code, reason]]
        issued = [""] * len(request)
    rows, errors = for_excel(result)
    return [len(errors), rows, [[row, column, error.value] for row, column, error in errors] or None, *issued]


@_entry
def press(build: str, request: Sequence[Any]) -> Reply:
    """Starts a ribbon button's work, and gives the first order."""
    from xlregress.addin.buttons import pressed

    def conversation() -> conversations.Orders[str]:
        check_build(build)
        return (yield from pressed(*request))

    return conversations.start(conversation())


@_entry
def proceed(_: str, request: Sequence[Any]) -> Reply:
    """Hears how an order went, and gives the next."""
    return conversations.proceed(*request)


def _until_esc(work: Callable[[], Table], excel: int) -> Table:
    """`excel` is the process that waits. A key that is down from the start was pressed for something else."""
    was_up = False
    with Background(work) as running:
        while not running.ends_within(_SECONDS_BETWEEN_LOOKS):
            is_down = desktop.esc_is_down(excel)
            if is_down and was_up:
                raise Cancelled
            was_up = not is_down
    return running.outcome.result()


def _keep(cells: object) -> str:
    """The ticket that may stand for these cells from now on, or "" where that would not pay."""
    if _cell_count(cells) not in _KEPT_CELLS:
        return ""
    ticket = uuid.uuid4().hex  # Not a count, which a restarted Python would give out again.
    _kept[ticket] = cells
    return ticket


def _cell_count(cells: object) -> int:
    """Of a range. A scalar or a flat array counts as one."""
    return len(cells) * len(cells[0]) if isinstance(cells, tuple) and cells and isinstance(cells[0], tuple) else 1


def _calculate(name: str, arguments: Sequence[object], in_wizard: bool, split: int | None) -> Table:
    """`split` is the position of an argument that has several areas."""
    if name not in FUNCTIONS:
        raise UserError(f"xlregress has no function {name}.", f"xlregress に関数 {name} はありません。")
    function = FUNCTIONS[name]
    if split is not None:
        parameter = list(function.parameters)[split]
        raise UserError(
            f"{parameter} is made of separate ranges. Give one block of cells; the option ignore= leaves columns out.",
            f"{parameter} が複数の範囲に分かれています。ひと続きの範囲を指定してください。"
            "使わない列はオプション ignore= で除けます。",
        )
    known_y = dict(zip(function.parameters, arguments, strict=False)).get("known_y")
    if in_wizard and _cell_count(known_y) > function.slow_from:
        reason = say(
            "Not previewed, because it takes a while: press OK. In a cell, press F2 and Enter to calculate it.",
            "時間がかかるためプレビューしません。OK を押してください。セルでは F2、Enter の順に押すと計算します。",
        )
        return [[ExcelError.NA, reason]]
    return as_rows(function(*arguments))
