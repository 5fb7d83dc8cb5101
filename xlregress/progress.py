"""How far long work has come. The watcher stops the work by raising from its callback."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Span(NamedTuple):
    watcher: Callable[[float, str], None]
    start: float
    width: float
    label: str


_span: ContextVar[_Span | None] = ContextVar("span", default=None)


@contextmanager
def _within(span: _Span | None) -> Iterator[None]:
    token = _span.set(span)
    try:
        report(0.0)
        yield
    finally:
        _span.reset(token)


@contextmanager
def watch(watcher: Callable[[float, str], None]) -> Iterator[None]:
    """Tells `watcher` the share done, from 0 to 1 and never falling, and the label of the current stage."""
    furthest = 0.0

    def tell(share: float, label: str) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        watcher(furthest, label)

    with _within(_Span(tell, 0.0, 1.0, "")):
        yield


def stage(start: float, end: float, label: str = "") -> AbstractContextManager[None]:
    """Gives a block the share from `start` to `end` of the enclosing stage."""
    if not (span := _span.get()):
        return nullcontext()
    return _within(
        _Span(span.watcher, span.start + start * span.width, (end - start) * span.width, label or span.label)
    )


def each(items: Sequence[Item], work: Callable[[Item], Result]) -> list[Result]:
    """Maps `work` over the items, each in an equal share of the enclosing stage."""
    results = []
    for done, item in enumerate(items):
        with stage(done / len(items), (done + 1) / len(items)):
            results.append(work(item))
    return results


def report(share: float) -> None:
    """Reports the share done of the enclosing stage. Long loops call it a few times a second, from this thread."""
    if span := _span.get():
        span.watcher(span.start + share * span.width, span.label)
