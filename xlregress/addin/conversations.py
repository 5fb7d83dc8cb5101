"""A button's work is a generator: it yields an order for the VBA, is sent the answer, and returns what to tell.

So Python never calls into Excel, and Excel is free between orders to show progress and to notice Esc.
"""

from collections.abc import Callable, Generator
from contextvars import Context, copy_context
from itertools import count
from typing import Any, TypeAlias, TypeVar

from xlregress.addin.background import Background, Cancelled
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.worksheet.declaration import explained

Result = TypeVar("Result")
Orders: TypeAlias = Generator[tuple[object, ...], Any, Result]

_WARNING, _INFORMATION = 48, 64  # The icons of a message box.
_numbers = count(1)
_open: dict[int, tuple[Orders[str], Context]] = {}


class ExcelRefused(UserError):
    def __init__(self, failure: str) -> None:
        super().__init__(f"Excel refused: {failure}", f"Excel が操作を受け付けませんでした: {failure}")


def start(conversation: Orders[str]) -> list[object]:
    # What is still open was halted by Excel. Closing it stops its work, and deletes its files.
    while _open:
        halted, context = _open.popitem()[1]
        context.run(halted.close)
    number = next(_numbers)
    _open[number] = conversation, copy_context()
    return proceed(number, None, "")


def proceed(number: int, answer: object, failure: str) -> list[object]:
    """The conversation's number and its next order. The last order has the number 0."""
    if number not in _open:
        message = say(
            "The work was interrupted before it was done. Press the button again.",
            "処理が途中で中断されました。もう一度ボタンを押してください。",
        )
        return [0, "tell", message, _WARNING]
    conversation, context = _open.pop(number)
    try:
        order = context.run(lambda: conversation.throw(ExcelRefused(failure)) if failure else conversation.send(answer))
    except StopIteration as end:
        return [0, "tell", end.value, _INFORMATION] if end.value else [0, "nothing"]
    except Cancelled:
        return [0, "nothing"]
    except Exception as error:
        return [0, "tell", explained(error)[1], _WARNING]
    _open[number] = conversation, context
    return [number, *order]


def in_background(work: Callable[[], Result]) -> Orders[Result]:
    """Runs `work` on a thread, with its progress in the status bar. Esc ends it at its next report."""
    with Background(work) as running:
        pause = 0.05  # Quick work shows no progress. After that, the VBA does the waiting.
        while not running.ends_within(pause):
            pause = 0
            status = f"xlregress: {running.share:.0%}  {running.label}  " + say("(Esc to stop)", "（Esc で中止）")
            if (yield "wait", status):
                raise Cancelled
    return running.outcome.result()
