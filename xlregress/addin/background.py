"""Work on another thread, so that Esc is answered at once, whatever the work is in the middle of."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Generic, TypeVar

from xlregress import progress

Result = TypeVar("Result")

_threads = ThreadPoolExecutor(32, "xlregress-work")  # More than one, for work that was left and has yet to end.


class Cancelled(BaseException):
    """The user pressed Esc or Cancel. Not an Exception, so that no handler in the work takes it for a failure."""


class Background(Generic[Result]):
    """Starts the work. Once its `with` block is left, the work ends at its next report of progress."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.share, self.label = 0.0, ""
        self._left = False
        self.outcome = _threads.submit(copy_context().run, self._watched, work)

    def __enter__(self) -> "Background[Result]":
        return self

    def __exit__(self, *_: object) -> None:
        self._left = True

    def ends_within(self, seconds: float) -> bool:
        return bool(wait([self.outcome], seconds).done)

    def _watched(self, work: Callable[[], Result]) -> Result:
        with progress.watch(self._note):
            return work()

    def _note(self, share: float, label: str) -> None:
        if self._left:
            raise Cancelled
        self.share, self.label = share, label
