"""Runs under Wine, and makes the calls that Excel's process would: into xlwings' DLL, and into the COM server.

Requests and replies are pickled on standard input and output. pywin32 cannot send an error value, so the VARIANTs
are built here as VBA builds them. A value is None (Empty), a plain scalar, ("null",), ("error", code),
("date", serial), ("object", address), or ("array", bounds, items) with the first index running fastest.
"""

import ctypes
import os
import pickle
import sys
import threading
import time
from ctypes import POINTER, byref, c_int32, c_uint32, c_void_p

from xlregress.addin.windows import VT_ERROR, Variant, com_function, library

VT_EMPTY, VT_NULL, VT_I4, VT_R8, VT_DATE, VT_BSTR, VT_DISPATCH, VT_BOOL, VT_VARIANT = 0, 1, 3, 5, 7, 8, 9, 11, 12
VT_VARIANT_ARRAY = 0x2000 | VT_VARIANT
METHOD_OR_GET = 3
ESC, KEY_UP = 0x1B, 2

during_next_call = []
automation, kernel = library("oleaut32"), library("kernel32")
automation.SysAllocString.restype = automation.SafeArrayCreate.restype = kernel.LoadLibraryA.restype = c_void_p


class Arguments(ctypes.Structure):
    _fields_ = (("values", c_void_p), ("names", c_void_p), ("count", c_uint32), ("named", c_uint32))


class Failure(ctypes.Structure):
    _fields_ = (("code", c_uint32), ("source", c_void_p), ("description", ctypes.c_wchar_p), ("rest", c_void_p * 5))


def elements(array, count):
    data = c_void_p()
    automation.SafeArrayAccessData(c_void_p(array), byref(data))
    automation.SafeArrayUnaccessData(c_void_p(array))
    return (Variant * count).from_address(data.value) if count else []


def store(variant, value):
    match value:
        case None:
            variant.kind = VT_EMPTY
        case bool():
            variant.kind, variant.integer = VT_BOOL, 0xFFFF * value
        case int():
            variant.kind, variant.integer = VT_I4, value
        case float():
            variant.kind, variant.number = VT_R8, value
        case str():
            variant.kind, variant.pointer = VT_BSTR, automation.SysAllocString(value)
        case ("null",):
            variant.kind = VT_NULL
        case ("error", code):
            variant.kind, variant.integer = VT_ERROR, code
        case ("date", serial):
            variant.kind, variant.number = VT_DATE, serial
        case ("array", bounds, items):
            sizes = [figure for low, high in bounds for figure in (high - low + 1, low)]
            array = automation.SafeArrayCreate(VT_VARIANT, len(bounds), (c_int32 * len(sizes))(*sizes))
            variant.kind, variant.pointer = VT_VARIANT_ARRAY, array
            for element, item in zip(elements(array, len(items)), items, strict=True):
                store(element, item)
        case _:
            raise TypeError(value)


def fetch(variant):
    if variant.kind == VT_VARIANT_ARRAY:
        array, bounds, count = c_void_p(variant.pointer), [], 1
        for dimension in range(1, automation.SafeArrayGetDim(array) + 1):
            low, high = c_int32(), c_int32()
            automation.SafeArrayGetLBound(array, dimension, byref(low))
            automation.SafeArrayGetUBound(array, dimension, byref(high))
            bounds.append((low.value, high.value))
            count *= high.value - low.value + 1
        return "array", bounds, [fetch(element) for element in elements(variant.pointer, count)]
    if variant.kind == VT_BSTR:
        return ctypes.wstring_at(variant.pointer) if variant.pointer else ""
    return {
        VT_EMPTY: None,
        VT_NULL: ("null",),
        VT_I4: variant.integer,
        VT_R8: variant.number,
        VT_BOOL: bool(variant.integer & 0xFFFF),
        VT_ERROR: ("error", variant.integer),
        VT_DISPATCH: ("object", variant.pointer),
    }[variant.kind]


def method(address, slot, *arguments):
    function = ctypes.cast(address, POINTER(POINTER(c_void_p)))[0][slot]
    return com_function(c_int32, *[c_void_p] * (len(arguments) + 1))(function)(address, *arguments)


def load(path):
    return kernel.LoadLibraryA(path.encode("mbcs")) or 0


def activate(dll, command, mode):
    outcome = Variant()
    return library(dll).XLPyDLLActivateAuto(byref(outcome), command.encode("mbcs"), mode), fetch(outcome)


def invoke(address, name, values):
    """The status, the result or the failure's description, and the seconds in COM. No name is the default value."""
    no_interface, member, result, failure = (ctypes.c_byte * 16)(), c_int32(0), Variant(), Failure()
    variants = (Variant * len(values))()
    for variant, value in zip(variants, reversed(values), strict=True):
        store(variant, value)
    arguments = Arguments(ctypes.addressof(variants), None, len(values), 0)
    answered = threading.Event()
    while during_next_call:
        threading.Thread(target=during_next_call.pop(), args=[answered]).start()
    start = time.perf_counter()
    status = method(address, 5, no_interface, byref(ctypes.c_wchar_p(name)), 1, 0, byref(member)) if name else 0
    status = status or method(
        address, 6, member.value, no_interface, 0, METHOD_OR_GET, byref(arguments), byref(result), byref(failure), None
    )
    seconds = time.perf_counter() - start
    answered.set()
    answer = failure.description if status else fetch(result)
    for variant in *variants, *([] if result.kind == VT_DISPATCH else [result]):
        automation.VariantClear(byref(variant))
    return status, answer, seconds


def release(address):
    return method(address, 2)


def process_id():
    return os.getpid()


def window(class_name, visible):
    """A window of this process, in front if it is visible."""
    import win32con
    import win32gui

    kind = win32gui.WNDCLASS()
    kind.lpszClassName, kind.lpfnWndProc = class_name, {}
    win32gui.RegisterClass(kind)
    handle = win32gui.CreateWindow(class_name, "", win32con.WS_VISIBLE * visible, 0, 0, 99, 99, 0, 0, 0, None)
    if visible:
        win32gui.SetForegroundWindow(handle)
    return handle


def close(handle):
    import win32gui

    class_name = win32gui.GetClassName(handle)
    win32gui.DestroyWindow(handle)
    win32gui.UnregisterClass(class_name, None)


def tap_esc(seconds):
    """On the keyboard of this Wine prefix, once in so many seconds while the next call lasts."""

    def tap(answered):
        while not answered.wait(seconds):
            library("user32").keybd_event(ESC, 0, 0, None)
            time.sleep(0.1)
            library("user32").keybd_event(ESC, 0, KEY_UP, None)

    during_next_call.append(tap)


if __name__ == "__main__":
    library("ole32").CoInitialize(None)
    calls = {call.__name__: call for call in (load, activate, invoke, release, process_id, window, close, tap_esc)}
    while request := pickle.load(sys.stdin.buffer):
        pickle.dump(calls[request[0]](*request[1:]), sys.stdout.buffer)
        sys.stdout.flush()
