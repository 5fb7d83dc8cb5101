"""What is running, and what went wrong lately."""

import sys
from importlib.metadata import version

from xlregress import __version__
from xlregress.host import say
from xlregress.table import Table
from xlregress.worksheet.declaration import latest_errors, worksheet_function


@worksheet_function(example="=XLREGRESS_ABOUT()", ja="バージョン、Python の場所、最近のエラーとその理由を返します。")
def xlregress_about() -> Table:
    """Versions, the interpreter, and the latest errors with their reasons."""
    return [
        ["xlregress", __version__],
        ["Python", sys.version.split()[0]],
        [say("Interpreter", "インタープリター"), sys.executable],
        *([package, version(package)] for package in ("numpy", "scipy", "numba", "xlwings")),
        [
            say("Latest errors", "最近のエラー"),
            say("newest first", "新しい順") if latest_errors else say("none", "なし"),
        ],
        *map(list, latest_errors),
    ]
