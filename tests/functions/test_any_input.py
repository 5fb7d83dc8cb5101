"""Whatever a function is given, it returns an answer or an explained error."""

import math
import random
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import column
from xlregress.functions import FUNCTIONS
from xlregress.functions.examples import evaluate
from xlregress.table import ExcelError
from xlregress.worksheet.declaration import declared_options, latest_errors

ODD_CELLS = [
    None, "", " ", "NA", "#N/A", "#DIV/0!", -2146826243, ExcelError.NA, True, "a", "B ", "低い", "=1+1", "1,234", "１２",
    "12 m", "5%", "2024/1/5", "01/02/2024", "Total", "kind", "newest_first", datetime(2024, 1, 5), "x" * 400, 0.0, -0.0,
    1.0, -1.0, 2, 1e-320, 1e-99, 1e99, -1e308, math.inf, math.nan, 10**400, 45296.0, 2958466.0,
]  # fmt: skip
ODD_VALUES = [
    "", "0", "1", "2", "3", "-1", "0,5", "0.999999", "1e-99", "1e99", "1e6", "1|2", "yes", "no", "auto", "log", "diff",
    "logreturn", "linear", "poly", "HC3", "HAC", "burg", "yw", "yw_adjusted", "skip", "prediction", "confidence", "ja",
    "c1", "c2", "c2:a", "across", "|", "=",
]  # fmt: skip


def check(name, *arguments):
    function = FUNCTIONS[name]
    latest_errors.clear()
    result = function(*arguments)
    for _, reason in latest_errors:
        assert "Internal error" not in reason and "内部エラー" not in reason, (name, arguments, reason)
    if function.returns_number:
        assert len(latest_errors) == 1 if isinstance(result, ExcelError) else math.isfinite(result)
        return result
    assert len({len(row) for row in result}) == 1
    for cell in (cell for row in result for cell in row):
        assert type(cell) in (float, str, bool, ExcelError), (name, arguments, cell)
        assert math.isfinite(cell) if type(cell) is float else len(str(cell)) <= 255, (name, arguments, cell)
    return result


def spoiled(table, rng, share):
    return [[rng.choice(ODD_CELLS) if rng.random() < share else cell for cell in row] for row in table]


def nearly_right_arguments(name, rng):
    """Arguments that mostly make sense, so that the faults get past the first checks."""
    rows, width, unit = rng.choice([1, 2, 3, 5, 9, 14]), rng.randint(1, 3), rng.choice([1, 1, 1, 0, 1e-90, 1e90])
    makers = [lambda: rng.gauss(0, 1) * unit, lambda: float(rng.randint(0, 2)), lambda: rng.choice("ab")]
    columns = [rng.choice(makers) for _ in range(width)]
    x, y = [[make() for make in columns] for _ in range(rows)], column([rng.gauss(3, 1) * unit for _ in range(rows)])
    dates = column([45296.0 + rng.choice([1, 1, 7, 30]) * row for row in range(rows)])
    if rng.random() < 0.5:
        x, y, dates = [[f"c{index}" for index in range(width)], *x], [["y"], *y], [["date"], *dates]
    share = rng.choice([0, 0, 0.03, 0.2])

    def options(function):
        keys = [key for each in FUNCTIONS[function].parameters["options"].options for key in each.declared()]
        text = ""
        for _ in range(rng.randint(0, 12)):
            # Most of these values are refused for a key; keep trying for some that are not.
            longer = f"{text}{rng.choice(keys)}={rng.choice(ODD_VALUES)};"
            try:
                FUNCTIONS[function].parameters["options"].parse(longer, "options")
                text = longer
            except Exception:
                text = longer if rng.random() < 0.02 else text
        return text

    def model():
        fit = rng.choice(["SVR_FIT", "OLS_FIT", "AR_FIT", "SERIES_FIT"])
        table = check(fit, y, dates if fit in ("AR_FIT", "SERIES_FIT") else x, options(fit))
        return spoiled(table, rng, rng.choice([0, 0, 0, 0.005]))

    def square():
        return [[math.exp(-abs(i - j)) for i in range(len(y))] for j in range(len(y))]

    by_parameter = {
        "options": lambda: options(name),
        "model": model,
        "other_model": lambda: rng.choice([None, None, model()]),
        "column": lambda: rng.choice(["c0", 1.0, "1|2", "c1|c0", scalar()]),
        "goal": lambda: rng.choice(["max", "min", scalar()]),
        "limits": lambda: rng.choice([None, None, "c0<=1", "c0+c1=2", "c0/c1>1", "c1=a", "y<3", "x1=1|2", scalar()]),
        "order": lambda: rng.choice([None, "newest_first", spoiled(dates, rng, share)]),
        "item": lambda: rng.choice([None, "r2", "notes", "dual", "coefficients", "acf", "vif"]),
        "new_x": lambda: rng.choice([spoiled(x, rng, 0.2), spoiled(x, rng, share), 2.0, None]),
        "K": lambda: spoiled(square(), rng, share),
        "a": lambda: [[rng.choice([0.0, 0.5, 1.0]) for _ in range(2 * len(y))]],
        **dict.fromkeys(["known_x", "x"], lambda: spoiled(x, rng, share)),
        **dict.fromkeys(["known_y", "y", "series", "prices", "k", "x_i", "x_j"], lambda: spoiled(y, rng, share)),
    }
    if name.startswith("SERIES_") and rng.random() < 0.5:
        by_parameter |= dict.fromkeys(["known_x", "new_x"], lambda: None) | {"series": lambda: rng.choice([x, y])}
    scalar = lambda: rng.choice(ODD_CELLS) if rng.random() < 0.3 else float(rng.randint(1, 3))  # noqa: E731
    return [by_parameter.get(parameter, scalar)() for parameter in FUNCTIONS[name].parameters]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_nearly_right_input(name):
    is_slow = name in ("SVR_TUNE", "MODEL_CV", "MODEL_YRANDOM")
    for seed in range(25 if is_slow else 100):
        check(name, *nearly_right_arguments(name, random.Random(seed)))


cell = st.one_of(st.sampled_from(ODD_CELLS), st.floats(), st.text(max_size=8))
argument = st.one_of(
    cell,
    st.lists(st.lists(cell, max_size=4), max_size=6),
    st.lists(
        st.tuples(st.sampled_from([each.name for each in declared_options()]), st.text(max_size=6)).map("=".join),
        max_size=3,
    ).map(";".join),
)


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(argument, min_size=5, max_size=5))
def test_arbitrary_input(name, arguments):
    check(name, *arguments[: len(FUNCTIONS[name].parameters)])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_runs(name):
    latest_errors.clear()
    result = evaluate(FUNCTIONS[name].example)
    assert not latest_errors
    assert isinstance(result, float) or not isinstance(result[0][0], ExcelError)
