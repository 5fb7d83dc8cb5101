"""Follows the path from Excel to a number, and names the first thing on it that is wrong."""

import ctypes
import math
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from xlregress.addin.build import Launch, read_addin
from xlregress.addin.install import addin_path
from xlregress.addin.libraries import not_loading, numba_state
from xlregress.addin.sources import build_stamp, check_build
from xlregress.addin.windows import Variant, library
from xlregress.errors import UserError
from xlregress.host import language, say

_ACTIVATE, _END = 1, -1
_OFFICE = r"Microsoft\Office\16.0\Excel"  # Excel 2016 and every later one.


def check() -> Iterator[str]:
    """Yields what is in order, and raises UserError at what is not."""
    path = addin_path()
    launch, build = _installed(path)
    yield say("Add-in", "アドイン") + f": {path}"

    for needed in launch.python, launch.dll32, launch.dll64:
        if not Path(needed).is_file():
            raise _install_again(
                f"{needed or 'Python'} is not where the add-in expects it: the Python environment was moved, "
                "upgraded or deleted.",
                f"{needed or 'Python'} が見つかりません。Python の環境が移動、更新、または削除されています。",
            )
    if not Path(launch.python).parent.samefile(Path(sys.executable).parent):
        raise _install_again(
            f"The add-in starts another Python than this one: {launch.python}.",
            f"アドインは、この Python とは別の {launch.python} を起動します。",
        )
    yield f"Python: {launch.python}"

    check_build(build)
    yield say("Version", "バージョン") + f": {build}"

    yield numba_state()
    _call_through_dll(launch)
    yield say("A fit sent through the DLL gave the right result.", "DLL を通したモデルの計算は正常です。")
    _check_excel_settings()


def _install_again(en: str, ja: str) -> UserError:
    return UserError(
        f'{en} Close Excel and run "xlregress addin install".',
        f"{ja}Excel を閉じて xlregress addin install を実行してください。",
    )


def _installed(path: Path) -> tuple[Launch, str]:
    try:
        return read_addin(path)
    except FileNotFoundError:
        raise _install_again("The add-in is not installed.", "アドインがインストールされていません。") from None
    except (BadZipFile, KeyError, ParseError, ValueError):
        raise _install_again(f"{path} is damaged.", f"{path} が壊れています。") from None


def _call_through_dll(launch: Launch) -> None:
    import pythoncom
    from win32com.client.dynamic import DumbDispatch

    outcome = Variant()
    try:
        activate = library(launch.dll64 if sys.maxsize > 2**32 else launch.dll32).XLPyDLLActivateAuto
    except OSError as error:
        raise not_loading(say("xlwings' DLL", "xlwings の DLL"), error) from None
    command = launch.command.encode("mbcs")
    if activate(ctypes.byref(outcome), command, _ACTIVATE):
        raise _no_answer(_import_failure(launch) or " ".join(ctypes.wstring_at(outcome.pointer).splitlines()[:2]))
    try:
        server = DumbDispatch(pythoncom.ObjectFromAddress(outcome.pointer, pythoncom.IID_IDispatch))
        # With no setting, so that it is tuned, and on enough rows for numba to be used.
        x = [[row / 100] for row in range(300)]
        request = ["SVR_PREDICT", False, False, None, 0, [""] * 3, [[math.sin(at)] for [at] in x], x, 1.005]
        _, [[*_, result]], *_ = server.CallUDF(
            "xlregress.addin.server", "formula", [build_stamp(), language(), request]
        )
    except (pythoncom.com_error, ValueError) as error:
        raise _no_answer(str(error)) from None
    finally:
        activate(ctypes.byref(Variant()), command, _END)
    if not (isinstance(result, float) and math.isclose(result, math.sin(1.005), abs_tol=0.05)):
        raise UserError(
            f"A test fit of a sine gave this in place of 0.84: {result}",
            f"正弦曲線を当てはめるテストで、0.84 のはずの結果が次のようになりました: {result}",
        )


def _import_failure(launch: Launch) -> str:
    """The last line of the traceback, which the DLL does not show."""
    command = [launch.python, "-E", "-P", "-c", "import xlregress.addin.server, xlwings.com_server"]
    done = subprocess.run(command, input="", capture_output=True, text=True, errors="replace", check=False)
    return done.stderr.strip().rpartition("\n")[2] if done.returncode else ""


def _no_answer(cause: str) -> UserError:
    return UserError(
        f"Python did not answer through the DLL: {cause} Install xlregress again, and see that no security "
        "program blocks it.",
        f"DLL を通して Python を呼び出せません: {cause} xlregress をインストールし直し、セキュリティ ソフトに"
        "止められていないか確認してください。",
    )


def _check_excel_settings() -> None:
    disabled = _excel_settings(r"Resiliency\DisabledItems").values()
    if any("xlregress.xlam".encode("utf-16-le") in item.lower() for item in disabled if isinstance(item, bytes)):
        raise UserError(
            "Excel has disabled the add-in after a crash. Enable it in File > Options > Add-ins > Disabled Items.",
            "Excel がアドインを無効にしています。[ファイル] > [オプション] > [アドイン] の [使用できないアイテム] で"
            "有効にしてください。",
        )
    if _excel_settings(r"Security\Trusted Locations").get("alllocationsdisabled"):
        raise UserError(
            "Excel's Trust Center has all trusted locations disabled, so it will block the add-in's macros or ask "
            "about them. Allow trusted locations there, or ask your administrator.",
            "Excel のトラスト センターで信頼できる場所がすべて無効のため、アドインのマクロが止められるか、"
            "確認を求められます。設定を変えるか、管理者に相談してください。",
        )


def _excel_settings(key: str) -> dict[str, object]:
    """The values of a registry key, by lower-case name. An administrator's policy overrides the user's choice."""
    import win32api
    import win32con

    found = {}
    for root in "Software", r"Software\Policies":
        with suppress(win32api.error):
            opened = win32api.RegOpenKey(win32con.HKEY_CURRENT_USER, rf"{root}\{_OFFICE}\{key}")
            for index in range(win32api.RegQueryInfoKey(opened)[1]):
                name, value, _ = win32api.RegEnumValue(opened, index)
                found[name.lower()] = value
    return found
