"""The add-in's VBA: the modules in vba/, and one wrapper for each declared function."""

import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from xlregress import __version__
from xlregress.errors import UserError
from xlregress.functions import FUNCTIONS
from xlregress.worksheet.declaration import WorksheetFunction

FOLDER = Path(__file__).parent


def modules() -> dict[str, str]:
    """The source of each module, by name."""
    xlwings = version("xlwings")
    return {name: source.replace("XLWINGS_VERSION", xlwings) for name, source in _templates().items()}


@cache
def build_stamp() -> str:
    """Tells an add-in from one that another version built, also where the version number stayed the same."""
    return f"{__version__}+{zlib.crc32(''.join(_templates().values()).encode()):08x}"


def check_build(build: str) -> None:
    if build != build_stamp():
        raise UserError(
            f"The add-in is version {build}, but Python has xlregress {build_stamp()}. "
            'Close Excel and run "xlregress addin install".',
            f"アドインのバージョン（{build}）が Python 側の xlregress（{build_stamp()}）と異なります。"
            "Excel を閉じて xlregress addin install を実行してください。",
        )


def _templates() -> dict[str, str]:
    written = {path.stem: path.read_text(encoding="ascii") for path in sorted((FOLDER / "vba").iterdir())}
    wrappers = "\n".join(map(_wrapper, FUNCTIONS.values()))
    return written | {"XlrFunctions": f'Attribute VB_Name = "XlrFunctions"\nOption Explicit\n\n{wrappers}'}


def _wrapper(function: WorksheetFunction) -> str:
    name = function.name
    parameters = (f"{'Optional ' * kind.optional}{each} As Variant" for each, kind in function.parameters.items())
    # Shown until MacroOptions has given the help in Excel's language, and VBA source is ASCII.
    description = function.help.en.encode("ascii", "ignore").decode().replace('"', "'")
    lines = [
        f"Public Function {name}({', '.join(parameters)}) As Variant",
        f'Attribute {name}.VB_Description = "{description}"',
        *([] if function.parameters else ["    Application.Volatile"]),
        f'    {name} = XlrFormula("{name}", {not function.returns_number}, Array({", ".join(function.parameters)}))',
        "End Function\n",
    ]
    return "\n".join(lines)
