"""A button's work is a generator: it yields an order for the VBA, is sent the answer, and returns what to tell.

So Python never calls into Excel, and Excel is free between orders to show progress and to notice Esc.
"""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import Context, copy_context
from itertools import count
from threading import Event
from typing import Any, TypeAlias, TypeVar

from xlregress import progress
from xlregress.errors import UserError
from xlregress.functions.declaration import explained
from xlregress.host import say

Result = TypeVar("Result")
Orders: TypeAlias = Generator[tuple[object, ...], Any, Result]

_WARNING, _INFORMATION = 48, 64  # The icons of a message box.
_numbers = count(1)
_open: dict[int, tuple[Orders[str], Context]] = {}


class Cancelled(BaseException):
    """The user pressed Esc or Cancel. Not an Exception, so that no handler in the work takes it for a failure."""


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
    abandoned = Event()
    latest = 0.0, ""

    def note(share: float, label: str) -> None:
        nonlocal latest
        if abandoned.is_set():
            raise Cancelled
        latest = share, label

    def watched() -> Result:
        with progress.watch(note):
            return work()

    threads = ThreadPoolExecutor(1)
    outcome = threads.submit(copy_context().run, watched)
    threads.shutdown(wait=False)
    try:
        wait([outcome], timeout=0.05)
        while not outcome.done():
            share, label = latest
            if (yield "wait", f"xlregress: {share:.0%}  {label}  " + say("(Esc to stop)", "（Esc で中止）")):
                raise Cancelled
    finally:
        abandoned.set()
    return outcome.result()
