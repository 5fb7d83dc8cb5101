"""Whether Windows loads what a fit needs. This module imports none of it, so that it can say why not."""

import importlib
import sys
import sysconfig

from xlregress.core.compiler import install_advice, numba_failure
from xlregress.errors import UserError
from xlregress.host import say

_NEEDED = "numpy", "scipy.linalg", "scipy.special", "scipy.optimize", "xlwings.com_server", "xlregress.addin.server"
_BLOCKED = "WinError 4551", "Application Control", "アプリケーション制御"


def check_libraries() -> None:
    if sys.platform != "win32":
        return
    if sysconfig.get_platform() == "win-arm64":
        raise UserError(
            "This Python is for ARM64, for which xlwings has no DLL. Use an x64 Python, which Windows on ARM also runs: "
            "add --python cpython-3.12-windows-x86_64 to uv tool install.",
            "この Python は ARM64 版で、xlwings の DLL がありません。ARM 版 Windows でも動く x64 版の Python を使って"
            "ください（uv tool install に --python cpython-3.12-windows-x86_64 を付けます）。",
        )
    for name in _NEEDED:
        try:
            importlib.import_module(name)
        except (ImportError, OSError) as error:
            raise not_loading(name, error) from None


def not_loading(name: str, error: BaseException) -> UserError:
    while error.__cause__:  # numpy and scipy wrap the cause in a page of advice.
        error = error.__cause__
    cause = str(error).strip().rpartition("\n")[2]
    if any(sign in cause for sign in _BLOCKED):
        advice = say(
            "Windows blocks it because it is not signed. Turn off Smart App Control under Windows Security > App & "
            "browser control, or ask your administrator to allow it.",
            "署名がないため Windows がブロックしています。[Windows セキュリティ] > [アプリとブラウザー コントロール] で"
            "スマート アプリ コントロールをオフにするか、管理者に許可を依頼してください。",
        )
    else:
        advice = say(
            "Install xlregress again. If this stays, Smart App Control or an antivirus program may be blocking the file.",
            "xlregress をインストールし直してください。直らないときは、スマート アプリ コントロールかウイルス対策ソフトが"
            "ファイルを止めている可能性があります。",
        )
    return UserError(f"{name} does not load ({cause}). {advice}", f"{name} を読み込めません（{cause}）。{advice}")


def numba_state() -> str:
    if not (cause := numba_failure()):
        return say("numba: loads", "numba: 正常")
    return say(
        f"numba does not load ({cause}). Everything works without it, but SVR is slower. {install_advice()}",
        f"numba を読み込めません（{cause}）。なくても動きますが、SVR が遅くなります。{install_advice()}",
    )
