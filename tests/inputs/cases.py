"""Tables of the kinds that people download or type, each with the clean table's result.

An AR(1) is checked by its next value, and least squares by R².
"""

import csv
from typing import NamedTuple

import numpy as np

from tests.support import ROOT

FILES = ROOT / "tests" / "files" / "cases"
SERIES = [90.2, 91.0, 92.5, 92.1, 93.8, 95.0, 94.6, 96.1, 97.7, 98.2, 99.5, 100.4]
NEXT, R2 = 101.2958, 0.999334


class Case(NamedTuple):
    kind: str
    rows: list  # With y among the columns, as Excel would hold them.
    y: int
    expected: float
    advice: str = ""  # What the message of a doubt must offer, and what then gives the result.
    options: str = ""
    order: slice = slice(0, 1)  # The columns that a formula is given as the order.


def file_named(number):
    [path] = FILES.glob(f"{number}_*")
    return path


def opened(number):
    def cell(text):
        try:
            return float(text)
        except ValueError:
            return text or None

    lines = file_named(number).read_text("cp932").splitlines()
    rows = [[line] if line.startswith("#") else [*map(cell, *csv.reader([line]))] for line in lines]
    return [row + [None] * (max(map(len, rows)) - len(row)) for row in rows]


def r_squared(y, *columns):
    design = np.column_stack([np.ones(len(y)), *columns])
    return 1 - np.linalg.lstsq(design, y)[1][0] / (len(y) * np.var(y))


def next_value(values):
    return np.polyval(np.polyfit(values[:-1], values[1:], 1), values[-1])


RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.integers(38, 590, (3, 12)).astype(float)
NAMES = [f"store {letter}" for letter in "abcdefghijkl"]
BODY = [[name, *row] for name, row in zip(NAMES, np.column_stack([A, B, C]).tolist(), strict=True)]
HEADER, FIT = ["store", "a", "b", "c"], r_squared(C, A, B)
FIGURES = np.column_stack([A, B, C])
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
EMPTY = [None] * 4


def under(*head):
    return Case("ols", [*head, *BODY], 3, FIT)


def over(*foot, advice=""):
    return Case("ols", [HEADER, *BODY, *foot], 3, FIT, advice)


def summary(label, figures):
    return [label, *np.round(figures * np.ones(3), 2).tolist()]


def with_column(name, cells, expected, advice="", options=""):
    rows = [[cell, a, c] for cell, a, c in zip(cells, A.tolist(), C.tolist(), strict=True)]
    return Case("ols", [[name, "a", "c"], *rows], 2, expected, advice, options)


def dated(header, stamps, values=SERIES):
    rows = [[*stamp, value] for stamp, value in zip(stamps, values, strict=True)]
    return Case("ar", [[*header, "y"], *rows], len(header), NEXT, order=slice(0, len(header)))


def as_levels(cells):
    return np.column_stack([np.array(cells) == level for level in sorted(set(cells))[1:]])


SD = FIGURES.std(axis=0, ddof=1)
CONDITIONS = [*["Good", "Poor"] * 5, "Good", "Average"]
RATIOS = ["1:10", "1:20", "1:50"] * 4
COUNTS = [3.0, 1.0, 2.0, 2.0, 4.0, 1.0, 3.0, 16.0]
THOUSANDS = [955, 1234, 1512, 987, 2001, 1745] * 2

CASES = {
    "code and weight rows": Case("ar", opened("01"), 1, NEXT, "skip_rows=2-3"),
    "volumes in K": Case("ols", opened("03"), 2, 0.983682),
    "ISO weeks, newest first": Case("ar", opened("04"), 1, NEXT),
    "week numbers": Case("ar", opened("05"), 1, NEXT),
    "a units row": Case("ols", opened("07"), 2, R2),
    "ticker rows": Case("ar", opened("08"), 1, NEXT),
    "a bank's metadata": Case("ar", opened("09"), 1, NEXT),
    "date and time apart": Case("ar", opened("10"), 2, NEXT, order=slice(0, 2)),
    "comment lines": Case("ar", opened("11"), 2, NEXT, order=slice(0, 2)),
    "UTC offsets": Case("ar", opened("13"), 1, NEXT),
    "a second table": Case("ols", opened("16"), 1, 0.975595, "skip_rows=15-18", "columns=size"),
    "columns without headers": Case("ols", opened("20"), 2, R2),
    "stars for a gap": Case("ar", opened("21"), 1, NEXT),
    "a survey's headers": Case("ols", opened("22"), 2, R2),
    "999 for a gap": Case("ols", opened("23"), 1, 0.998275, "missing=999"),
    "years as headers": under(["store", 2022.0, 2023.0, 2024.0]),
    "dates as headers": under(["store", "2024-01-01", "2024-02-01", "2024-03-01"]),
    "serials as headers": under(["store", 45292.0, 45323.0, 45352.0]),
    "numbered columns": under(HEADER, [None, "(1)", "(2)", "(3)"]),
    "numbered columns that Excel has negated": under(HEADER, [None, -1.0, -2.0, -3.0]),
    "details above": under(["Latitude", 35.6, None, None], ["Rows", 12.0, None, None], EMPTY, HEADER),
    "mean, SD and SE": over(summary("Mean", FIGURES.mean(axis=0)), summary("SD", SD), summary("SE", SD / 12**0.5)),
    "SD and n set apart": over(EMPTY, summary("SD", SD), summary("n", 12)),
    "a total that missed a row": over(summary("Total", FIGURES[:-1].sum(axis=0))),
    "a total that missed three": over(summary("Total", FIGURES[:-3].sum(axis=0)), advice="skip_rows=14"),
    "a continent's sums": over(summary("Asia", FIGURES.sum(axis=0))),
    "a continent's sums beside a rate": over(["Asia", A.sum(), B.sum(), 300.0]),
    "continents among their countries": Case(
        "ols",
        [HEADER, *BODY[:6], summary("Asia", FIGURES[:6].sum(axis=0)), *BODY[6:], summary("Europe", FIGURES[6:].sum(axis=0))],
        3,
        FIT,
        "skip_rows=8|15",
    ),
    "means under a label of any kind": over(summary("Moyenne", FIGURES.mean(axis=0)), summary("Écart-type", SD)),
    "a foot that goes on": over(summary("平均", FIGURES.mean(axis=0)), summary("変動係数", 0.5), advice="skip_rows=15"),
    "sums at the head, a little off": under(HEADER, summary("Japan", FIGURES.sum(axis=0) + np.array([1, -2, 1]))),
    "rows of another size, set apart": over(EMPTY, summary("East", 1900), summary("West", 1700), advice="skip_rows=15-16"),
    "another table below": over(EMPTY, ["term", "estimate", "error", "t"], ["a", 0.5, 0.1, 5.0]),
    "a newest value that equals the sum": Case("ar", [["y"], *zip(COUNTS)], 0, next_value(COUNTS), order=slice(0, 0)),
    "a condition called Average": with_column(
        "condition", CONDITIONS, r_squared(C, A, as_levels(CONDITIONS)), options="categories=condition"
    ),
    "ratios": with_column("mix", RATIOS, r_squared(C, A, as_levels(RATIOS)), "categories=mix"),
    "thousands behind points": with_column(
        "n", [f"{n:,}".replace(",", ".") for n in THOUSANDS], r_squared(C, A, THOUSANDS), "decimal=comma"
    ),
    "a group written once": with_column(
        "site", [*["A", None, None, None], *["B", None, None, None], *["C", None, None, None]],
        r_squared(C, A, as_levels([*"AAAABBBBCCCC"])), "fill_down=site",
    ),
    **{f"a column {name}": with_column(name, range(1, 13), r_squared(C, A)) for name in ("生徒番号", "No.", "ID", "rownames")},
    "an ID that is asked for": with_column("ID", range(1, 13), r_squared(C, A, range(12)), options="columns=ID|a"),
    "months by name, newest year on top": dated(
        ["Year", "Month"],
        [*((2024.0, month) for month in MONTHS[:6]), *((2023.0, month) for month in MONTHS[6:])],
        SERIES[6:] + SERIES[:6],
    ),
    "months under any header": dated(["Year", "Period"], [(2023.0, f"M{12 - at:02}") for at in range(12)], SERIES[::-1]),
    "quarters, with each year written once": dated(
        ["Year", "Quarter"], [(None if at % 4 else 2020.0 + at // 4, f"Q{at % 4 + 1}") for at in range(12)]
    ),
}  # fmt: skip
