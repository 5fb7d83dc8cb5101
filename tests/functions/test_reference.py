"""docs/functions.md is written from the declarations, and every example on it is run."""

import pytest

from tests.snapshots import check_current
from xlregress.functions import FUNCTIONS
from xlregress.functions.examples import evaluate
from xlregress.kinds import KINDS
from xlregress.table import ExcelError

INTRODUCTION = """# Functions and options

Written from the code by `tests/functions/test_reference.py`. The examples run on the sheet that **Help** opens: the
article's crops in A1:D13, new rows in A15:C18, dates and prices in F1:G121, and the crops' optimal a and two kernel
columns in I1:K25.

A failure is an Excel error with its reason in the cell to the right. A function that returns one number
gives the error alone, and `XLREGRESS_ABOUT()` has the reason.
"""
OPTIONS = """
## Options

Options are text, such as `"C=40; scale=no"`, or a range of keys beside values. Keys ignore case. Lists use `|`, as a
comma may be a decimal mark. A column is named by its header or its number. Defaults are in bold. `steps` and `by`
are for the Forecast button and command. A key that a function does not take is an error.
"""
FAMILIES = {
    "SVR and least squares": ("SVR_", "OLS_"),
    "Using a model": ("MODEL_",),
    "Series": ("SERIES_", "AR", "LOG_"),
    "The article's sheet": (),
    "Help": ("XLREGRESS_",),
}
# By the part of the package that declares an option.
TOPICS = {
    "inputs": "Reading a table",
    "models": "Predicting, testing and suggesting",
    "functions": "Predicting, testing and suggesting",
    "kinds.svr": "SVR",
    "kinds.ols": "Least squares",
    "kinds.series": "Forecasts",
    "kinds.ar": "Autoregression",
}


def family_of(function):
    if function.body.__module__.endswith(".article"):
        return "The article's sheet"
    return next(family for family, starts in FAMILIES.items() if function.name.startswith(starts))


def signature(function):
    names = (f"[{name}]" if kind.optional else name for name, kind in function.parameters.items())
    return f"{function.name}({', '.join(names)})"


def function_line(function):
    return f"- `{signature(function)}`: {function.help.en}  \n  `{function.example}`\n"


def argument_lines(functions, explained):
    """Each meaning is given once on the page. A name's second meaning in a family says whose it is."""
    lines, names = [], set()
    for function in functions:
        for name, kind in function.parameters.items():
            meaning = kind.help.en.removeprefix("Optional. ")
            if not kind.options and (name, meaning) not in explained:
                lines.append(f"- `{name}`{f' of `{function.name}`' * (name in names)}: {meaning}\n")
            explained.add((name, meaning))
            names.add(name)
    return "".join(sorted(lines, key=lambda line: line.split("`")[1].casefold()))


def function_sections():
    text, explained = "", set()
    for family, starts in FAMILIES.items():
        functions = [function for function in FUNCTIONS.values() if family_of(function) == family]
        functions.sort(key=lambda function: [not function.name.startswith(start) for start in starts])
        arguments = argument_lines(functions, explained)
        text += f"\n## {family}\n\n{''.join(map(function_line, functions))}"
        text += f"\nArguments:\n\n{arguments}" * bool(arguments)
    return text


def option_line(option):
    default = {True: "yes", False: "no"}[option.default] if isinstance(option.default, bool) else option.default
    shown = "" if default in ("", (), None) else f" (**{default}**)"
    return f"- `{option.name}`{shown}: {option.metadata['help'].en}\n"


def option_sections():
    taken = [each for function in FUNCTIONS.values() for kind in function.parameters.values() for each in kind.options]
    topics = {topic: {} for topic in TOPICS.values()}
    for base in dict.fromkeys(
        base for each in (*taken, *(kind.options for kind in KINDS)) for base in each.__mro__[:-1]
    ):
        topic = next(topic for part, topic in TOPICS.items() if base.__module__.startswith(f"xlregress.{part}"))
        own = [option for key, option in base.declared().items() if key in vars(base).get("__annotations__", ())]
        topics[topic] |= dict.fromkeys(map(option_line, own))
    return "".join(f"\n### {topic}\n\n{''.join(sorted(lines, key=str.casefold))}" for topic, lines in topics.items())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_runs(name):
    result = evaluate(FUNCTIONS[name].example)
    assert isinstance(result, float) or not isinstance(result[0][0], ExcelError)


def test_the_reference_is_current():
    check_current("docs/functions.md", INTRODUCTION + function_sections() + OPTIONS + option_sections())
