"""The wording that users read, in both languages."""

import ast
import re

import pytest

from tests.snapshots import check_current
from tests.support import ROOT, column, first_column, reason
from xlregress import udfs
from xlregress.host import calling_from

Y = [["price"], *column([3.0, 5.0, 4.0, 9.0, 8.0, 12.0])]
X = [["size", "altitude"], [1.0, 9.0], [2.0, 4.0], [3.0, 7.0], [4.0, 1.0], [5.0, 3.0], [6.0, 2.0]]
DATES = [["date"], *column(["2024/1/1", "2024/2/1", "2024/3/1", "2024/5/1", "2024/6/1", "2024/7/1"])]
MESSY_Y = [*Y, [None], [7.0]]
MESSY_X = [["name", "size", "twice", "site"], *([f"n{row}", row if row < 7 else "n/a", 2 * row, 1] for row in range(8))]


def with_cell(table, cell):
    return [*table[:3], [*table[3][:-1], cell], *table[4:]]


def failures():
    model = udfs.SVR_FIT(Y, X)
    return {
        "Text among numbers": udfs.OLS_FIT(Y, with_cell(X, "12 m")),
        "A broken formula": udfs.OLS_FIT(Y, with_cell(X, "#DIV/0!")),
        "An ambiguous number": udfs.OLS_FIT(Y, with_cell(X, "1,234")),
        "An ambiguous date": udfs.OLS_FIT(Y, with_cell(X, "01/02/2024")),
        "Lengths that differ": udfs.OLS_FIT(Y, X[1:]),
        "Two columns of y": udfs.OLS_FIT(X, X),
        "An empty range": udfs.OLS_FIT(Y, [[None]]),
        "Too many gaps": udfs.OLS_FIT(Y, [*X[:3], *([row[0], None] for row in X[3:])]),
        "Only labels": udfs.OLS_FIT(Y, column(["name", *"abcdef"])),
        "More columns than rows": udfs.OLS_FIT(Y[:3], X[:3]),
        "A logarithm of zero": udfs.SVR_FIT(with_cell(Y, 0.0), X, "transform=log"),
        "An unknown key": udfs.SVR_FIT(Y, X, "epsilom=1"),
        "A key for another function": udfs.SVR_FIT(Y, X, "lags=2"),
        "A value that is no choice": udfs.SVR_FIT(Y, X, "kernel=gauss"),
        "A list in a fit": udfs.SVR_FIT(Y, X, "C=1|2"),
        "A setting beside kernel=auto": udfs.SVR_FIT(Y, X, "kernel=auto; C=10"),
        "An unknown column": udfs.SVR_FIT(Y, X, "ignore=altitute"),
        "A missing column": udfs.MODEL_PREDICT(model, [["size"], [1.0]]),
        "Too few columns": udfs.MODEL_PREDICT(model, 1.0),
        "No model": udfs.MODEL_INFO(X),
        "A model that is cut off": udfs.MODEL_INFO(model[:-1]),
        "An edited model": udfs.MODEL_INFO(with_cell(model, 1.0)),
        "An unknown item": udfs.MODEL_INFO(model, "sigm"),
        "Too few rows to tune": udfs.SVR_TUNE(Y[:3], X[:3], "kernel=rbf"),
        "A hole in a series": udfs.AR_FIT(Y, DATES),
        "A repeated date": udfs.AR_FIT(Y, with_cell(DATES, "2024/2/1")),
        "A price of zero": udfs.LOG_RETURNS(with_cell(Y, 0.0)),
    }


def notes():
    models = {
        "Notes of an SVR": udfs.SVR_FIT(MESSY_Y, MESSY_X, "epsilon=9"),
        "Notes of an OLS": udfs.OLS_FIT(MESSY_Y, MESSY_X),
        "Notes of an AR": udfs.AR_FIT(Y, DATES, "gaps=skip"),
    }
    return {name: first_column(udfs.MODEL_INFO(model, "notes")) for name, model in models.items()}


def test_the_snapshot_of_messages():
    cases = {}
    for language in ("en", "ja"):
        with calling_from(language):
            for name, lines in ({name: [reason(result)] for name, result in failures().items()} | notes()).items():
                cases.setdefault(name, []).extend(lines)
    check_current(
        "tests/functions/messages.txt", "\n".join("\n    ".join([name, *lines]) + "\n" for name, lines in cases.items())
    )


def test_the_language_option_holds_for_errors_in_the_options_themselves():
    assert "ではありませんか" in reason(udfs.SVR_FIT(Y, X, "epsilom=1; language=ja"))
    with calling_from("ja"):
        assert "Did you mean" in reason(udfs.SVR_FIT(Y, X, "epsilom=1; language=en"))


def test_a_japanese_report_uses_the_toolpak_terms():
    cells = {cell for row in udfs.OLS_FIT(Y, X, "language=ja") for cell in row}
    assert {"重決定 R2", "補正 R2", "係数", "標準誤差", "P-値"} <= cells


@pytest.mark.parametrize("path", sorted((ROOT / "xlregress").rglob("*.py")), ids=lambda path: path.stem)
def test_every_error_is_worded_in_japanese_too(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("UserError", "FitError"):
            japanese = node.args[-1]
            if isinstance(japanese, ast.Constant | ast.JoinedStr):
                assert re.search("[ぁ-ん]", ast.unparse(japanese)), node.lineno
