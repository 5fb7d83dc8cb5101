"""docs/functions.md is written from the declarations, with each example's real result."""

from tests.snapshots import check_current
from xlregress.functions import FUNCTIONS
from xlregress.functions.examples import evaluate
from xlregress.worksheet.declaration import declared_options

INTRODUCTION = """# Function reference

Written from the code by `tests/functions/test_reference.py`, which runs every example. The examples use the sheet
that the ribbon's **Help** button opens:

| Cells | Content |
|---|---|
| A1:D13 | The article's crops, with headers: three predictors, and the height in D |
| A15:C18 | Three new rows, with headers |
| F1:G121 | Dates and generated prices, with headers |
| I2:I25, J2:J13, K2:K13 | The crops' optimal `a`, and the kernel columns of rows 1 and 4 |

A failure is an Excel error with its reason in the cell to the right. A function that returns one number gives the
error alone, and `XLREGRESS_ABOUT()` has the reason. In Excel 2016 and 2019, select the result's range and enter the
formula with Ctrl+Shift+Enter.
"""
OPTIONS = """
## Options

Options are text, such as `"C=40; epsilon=0.1; scale=no"`, or a range of keys beside values. Keys ignore case. Lists
use `|`, as a comma may be a decimal mark: `C=0,5` is a half. A column is named by its header or its number.

| Key | Default | Meaning |
|---|---|---|
"""
# Searches and versions may differ between machines.
NOT_SHOWN = {"XLREGRESS_ABOUT", "SVR_TUNE"}


def shown(cell):
    return f"{round(cell, 9) + 0.0:.6g}" if isinstance(cell, float) else str(cell).replace("|", "\\|")


def default_of(option):
    if isinstance(option.default, bool):
        return "yes" if option.default else "no"
    return "" if option.default in ((), None) else option.default


def result_of(function):
    result = evaluate(function.example)
    if isinstance(result, float):
        return f"gives {shown(result)}.\n"
    if function.name.endswith("_FIT"):
        items = ", ".join(f"`{item}`" for [item] in FUNCTIONS["MODEL_INFO"](result))
        return f"gives a [model table](models.md), whose `MODEL_INFO` items are {items}.\n"
    rows = [[*map(shown, row[:6]), *"…" * (len(row) > 6)] for row in result[: 7 if len(result) <= 7 else 3]]
    lines = [[""] * len(rows[0]), ["---"] * len(rows[0]), *rows, *[["…"]] * (len(result) > 7)]
    return "gives\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def section(function):
    signature = ", ".join(f"[{name}]" if kind.optional else name for name, kind in function.parameters.items())
    text = f"\n## {function.name}\n\n`{function.name}({signature})`\n\n{function.help.en}\n\n"
    for name, kind in function.parameters.items():
        keys = ", ".join(f"`{key}`" for key in dict.fromkeys(key for each in kind.options for key in each.declared()))
        text += f"- `{name}`: {f'Optional. [Keys](#options): {keys}.' if keys else kind.help.en}\n"
    return text if function.name in NOT_SHOWN else f"{text}\n`{function.example}` {result_of(function)}"


def test_the_reference_is_current():
    families = {"SVR_": "SVR", "OLS_": "OLS", "MODEL_": "Models", "SERIES_": "Forecasts", "AR": "AR", "LOG_": "AR"}
    by_family = {family: [] for family in (*families.values(), "The article's sheet", "Help")}
    for name, function in FUNCTIONS.items():
        module = function.body.__module__.rpartition(".")[2]
        special = {"article": "The article's sheet", "about": "Help"}.get(module)
        by_family[special or next(family for start, family in families.items() if name.startswith(start))].append(
            function
        )
    contents = "\n| For | Functions |\n|---|---|\n" + "".join(
        f"| {family} | {', '.join(f'[{each.name}](#{each.name.lower()})' for each in functions)} |\n"
        for family, functions in by_family.items()
    )
    sections = "".join(section(function) for functions in by_family.values() for function in functions)
    options = "".join(
        f"| `{each.name}` | {default_of(each)} | {shown(each.metadata['help'].en)} |\n" for each in declared_options()
    )
    check_current("docs/functions.md", INTRODUCTION + contents + sections + OPTIONS + options)
