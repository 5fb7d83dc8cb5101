"""Sharing work between cores, with threads that sleep while they wait, so that a busy machine only slows them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

from xlregress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8
# In multiply-adds: less is not worth waking a thread for, and more would delay a cancellation.
SMALLEST_TURN = 4e6
LARGEST_TURN = 5e8

_inside = threading.local()


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(MOST_THREADS, "xlregress")


def turns(count: int, work: float) -> list[slice]:
    """Cuts a range into parts for threads to take in turn. The cuts do not depend on the number of threads."""
    parts = int(max(1, min(work / SMALLEST_TURN, MOST_THREADS), work / LARGEST_TURN))
    parts -= parts % 2 if parts > 2 else 0  # An odd turn would leave a core idle.
    step = max(1, -(-count // parts))
    return [slice(start, start + step) for start in range(0, count, step)]


def share(items: Sequence[Item], work: Callable[[Item], Result], most_threads: int = MOST_THREADS) -> list[Result]:
    """Maps `work`, which should release the GIL, over the items. The calling thread takes turns too, and reports.

    If anything raises, the other threads stop at their next report of progress, and are waited for. Work that is
    itself being shared stays on its thread.
    """
    if len(items) == 1:
        return [work(items[0])]
    threads = min(thread_count(), most_threads, len(items))
    if threads <= 1 or getattr(_inside, "sharing", False):
        return progress.each(items, work)
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))
    stop = threading.Event()

    def take_turns() -> None:
        _inside.sharing = True
        try:
            for index in waiting:
                with progress.stage(index / len(items), (index + 1) / len(items)):
                    results[index] = work(items[index])
        finally:
            _inside.sharing = False

    def check(*_: object) -> None:
        if stop.is_set():
            raise CancelledError

    def assist() -> None:
        with suppress(CancelledError), progress.watch(check):
            take_turns()

    others = [_pool(os.getpid()).submit(assist) for _ in range(threads - 1)]
    try:
        take_turns()
        others = [other for other in others if not other.cancel()]
        while wait(others, timeout=0.1).not_done:
            progress.report(1.0)
    finally:
        stop.set()
        wait([other for other in others if not other.cancel()])
    for other in others:
        other.result()
    return results


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  It brings a BLAS of its own, which must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_limits: list[Any] = []
_limits_lock = threading.Lock()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS's own threads spin while they wait, which stalls a factorisation whenever a core is taken.

    The limit holds for the whole process, so the first to come sets it and the last to leave lifts it.
    """
    with _limits_lock:
        _limits.append(None if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _limits_lock:
            if limit := _limits.pop():
                limit.restore_original_limits()
