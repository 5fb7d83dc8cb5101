"""The one place that decides whether numba is there. All work can be done without it, more slowly."""

import sys
import threading
from functools import cache

from xlregress.host import say

# A thread that waits for another's import is handed the module even if that import fails.
_importing = threading.Lock()


@cache
def numba_failure() -> str | None:
    """Why numba cannot load, or None if it can. Loading takes a good part of a second, so only large work asks."""
    try:
        with _importing:
            import numba  # noqa: F401
    except Exception as error:  # A missing DLL is an ImportError in numba, but an OSError in llvmlite.
        return f"{type(error).__name__}: {error}".splitlines()[0]
    return None


def install_advice() -> str:
    if sys.platform == "win32":
        return say(
            "Install the Microsoft Visual C++ Redistributable, which numba needs, and restart Excel.",
            "numba に必要な Microsoft Visual C++ 再頒布可能パッケージをインストールし、Excel を再起動してください。",
        )
    return say(
        "Install it with pip install --force-reinstall numba.",
        "pip install --force-reinstall numba でインストールしてください。",
    )
