"""The Samples and Help buttons."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from xlregress.addin.buttons.workbooks import open_bound, xlsx_bytes
from xlregress.addin.conversations import Orders, in_background
from xlregress.addin.exposure import as_rows
from xlregress.functions import FUNCTIONS
from xlregress.functions.examples import evaluate, example_blocks
from xlregress.host import say
from xlregress.reports.sheet import BODY, HEADER, NOTE, TITLE, Area, ArrayFormula, Block, Sheet, Style, address, at
from xlregress.table import Table
from xlregress.worksheet.declaration import declared_options

_FORMULA_COLUMN = at("M1")[1]  # Right of the examples' data.
_DATE_COLUMN = "F1"
_WRAPPED, _STRONG = Style(wrap=True), Style("strong", wrap=True)


def open_samples() -> Orders[str]:
    for name, xlsx in reversed((yield from in_background(_samples)).items()):  # The first ends up in front.
        yield from open_bound(name, xlsx)
    return ""


def open_help() -> Orders[str]:
    yield from open_bound("xlregress-help", (yield from in_background(lambda: xlsx_bytes(help_sheets()))))
    return ""


def _samples() -> dict[str, bytes]:
    from xlregress.samples import write_samples

    with TemporaryDirectory(prefix="xlregress") as folder:
        return {path.stem: path.read_bytes() for path in write_samples(Path(folder))}


def example_results() -> dict[str, Table]:
    """Each function's example, with what Python makes of it."""
    return {function.example: as_rows(evaluate(function.example)) for function in FUNCTIONS.values()}


def example_sheet(results: Mapping[str, Table], more: Mapping[str, Table]) -> tuple[Sheet, dict[str, Area]]:
    """The examples' data and `more`, with each formula over as many cells as its result; and where each stands."""
    blocks = [
        Block(*at(corner), rows, (Style(number_format="yyyy-mm-dd") if corner == _DATE_COLUMN else BODY, BODY))
        for corner, rows in (example_blocks() | dict(more)).items()
    ]
    areas, top = {}, 0
    for formula, rows in results.items():
        blocks.append(Block(top, _FORMULA_COLUMN, [[formula]], [Style("strong")]))
        blocks.append(Block(top + 1, _FORMULA_COLUMN, [[ArrayFormula(formula, rows)]]))
        areas[formula] = Area(top + 1, _FORMULA_COLUMN, top + len(rows), _FORMULA_COLUMN + len(rows[0]) - 1)
        top += len(rows) + 2
    widths = [*[14] * 4, 3, 12, 16, 3, *[10] * 3, 3, 26, *[14] * 8]
    return Sheet(say("Examples", "使用例"), blocks, widths, gridlines=True), areas


def help_sheets() -> list[Sheet]:
    examples, areas = example_sheet(example_results(), {})
    blocks = [
        Block(0, 0, [[say("xlregress functions", "xlregress の関数")]], [TITLE]),
        Block(1, 0, [[say("An argument in [brackets] may be left out.", "[ ] の引数は省略できます。")]], [NOTE]),
    ]
    top = 3
    for name, function in FUNCTIONS.items():
        parameters = [f"[{each}]" if kind.optional else each for each, kind in function.parameters.items()]
        where = f"{examples.name}!{address(*areas[function.example][:2])}"
        rows = [
            *([each, str(kind.help)] for each, kind in function.parameters.items()),
            [say(f"Example, at {where}", f"例（{where}）"), function.example],
        ]
        blocks.append(Block(top, 0, [[f"{name}({', '.join(parameters)})", str(function.help)]], [HEADER]))
        blocks.append(Block(top + 1, 0, rows, [_WRAPPED]))
        top += len(rows) + 2
    return [Sheet(say("Functions", "関数"), blocks, (44, 110), landscape=True), _options_sheet(), examples]


def _options_sheet() -> Sheet:
    title = say("Options", "オプション")
    note = say(
        'Write them as "C=40; epsilon=0.1", in a formula or in the ribbon\'s box. Join a list with |.',
        '数式やリボンの入力欄に "C=40; epsilon=0.1" のように書きます。複数の値は | でつなぎます。',
    )
    rows = [[option.name, str(option.metadata["help"]).replace("`", "")] for option in declared_options()]
    blocks = [Block(0, 0, [[title]], [TITLE]), Block(1, 0, [[note]], [NOTE]), Block(3, 0, rows, [_STRONG, _WRAPPED])]
    return Sheet(title, blocks, (14, 90))
