"""What the user is doing in Excel, as Windows shows it. Excel itself cannot be asked while it waits for a formula."""

import ctypes
import sys
from ctypes import c_void_p

from xlregress.addin.windows import library

_ESC = 0x1B
_DOWN = 0x8001  # Now, or since the last look, which a busy Python may have put off for longer than a tap.
_NOT_RESPONDING = "Ghost"  # The class of what Windows puts in place of a busy program's window.
_DIALOG = "bosa_sdm_XL"


def esc_is_down(process: int) -> bool:
    """Esc in another program does not count."""
    if sys.platform != "win32" or not library("user32").GetAsyncKeyState(_ESC) & _DOWN:
        return False
    front = library("user32").GetForegroundWindow()
    return _process_of(front) == process or _class_of(front) == _NOT_RESPONDING


def shows_dialog(process: int) -> bool:
    """Whether the Function Wizard, or a dialog of its class, is on screen."""
    window = 0
    while sys.platform == "win32" and (window := library("user32").FindWindowExW(None, c_void_p(window), None, None)):
        is_dialog = _process_of(window) == process and _class_of(window).startswith(_DIALOG)
        if is_dialog and library("user32").IsWindowVisible(c_void_p(window)):
            return True
    return False


def _process_of(window: int) -> int:
    process = ctypes.c_uint32()
    library("user32").GetWindowThreadProcessId(c_void_p(window), ctypes.byref(process))
    return process.value


def _class_of(window: int) -> str:
    name = ctypes.create_unicode_buffer(64)
    library("user32").GetClassNameW(c_void_p(window), name, len(name))
    return name.value
