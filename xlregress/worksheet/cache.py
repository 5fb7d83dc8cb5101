"""Remembers fits by the content of their arguments, so that a recalculation with unchanged data does not fit again."""

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

from xlregress.host import date_epoch, language
from xlregress.inputs.grid import Grid

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# An entry is charged for the cells that it was made from, which it keeps, with its copies of them.
_BUDGET_CELLS = 10_000_000
_LEAST_CELLS = 10_000

entries: LRUCache[object, tuple[Any, int]] = LRUCache(_BUDGET_CELLS, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()


def remembered(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Caches a function of grids and hashable values, given by position. Callers must not change its result."""

    @functools.wraps(work)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (work, language(), date_epoch(), *(arg.digest if isinstance(arg, Grid) else arg for arg in args))
        with _lock:
            entry = entries.get(key)
        if entry is None:
            cells = sum(arg.numbers.size for arg in args if isinstance(arg, Grid))
            entry = work(*args, **kwargs), min(max(cells, _LEAST_CELLS), _BUDGET_CELLS)
            with _lock:
                entries[key] = entry
        return entry[0]

    return cached
