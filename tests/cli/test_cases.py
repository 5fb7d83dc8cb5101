"""Files that could be misread give the clean table's result, or stop with advice that does."""

import csv
import json

import openpyxl
import pytest
import xlsxwriter
from click.testing import CliRunner

from tests.inputs.cases import BODY, CASES, FIT, HEADER, NEXT, R2, A, B, C, file_named, r_squared
from xlregress.cli import commands
from xlregress.errors import UserError


def figures(kind, path, y, *more):
    result = CliRunner().invoke(
        commands, [kind, str(path), "--y", y, "--json", *map(str, more)], catch_exceptions=False
    )
    return json.loads(result.stdout)


def result(kind, path, y, options="", *more):
    found = figures(kind, path, y, "--options", options, *more)
    return pytest.approx(found["forecast"][0][1], abs=6e-5) if kind == "ar" else pytest.approx(found["r2"], abs=6e-7)


def saved(path, rows, encoding="utf-8"):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
        return path
    with path.open("w", newline="", encoding=encoding) as file:
        cells = ([f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row] for row in rows)
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(cells)
    return path


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("name", ["a.tsv", "a.xlsx"])
def test_tables(case, name, tmp_path):
    path, y = saved(tmp_path / name, case.rows), str(case.y + 1)
    if case.advice:
        with pytest.raises(UserError) as stopped:
            result(case.kind, path, y, case.options)
        assert f" {case.advice} " in str(stopped.value)
    assert result(case.kind, path, y, f"{case.options}; {case.advice}") == case.expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("01 ar Overall skip_rows=2-3", NEXT), ("02 ols yield", 0.999834), ("03 ols close", 0.983682),
        ("04 ar cases", NEXT), ("05 ar cases", NEXT), ("06 ols yield", 0.957056), ("07 ols yield", R2),
        ("08 ar Close", NEXT), ("09 ar 残高A", NEXT), ("10 ar load", NEXT), ("11 ar level", NEXT), ("12 ols yield", R2),
        ("13 ar load", NEXT), ("14 ar output", NEXT), ("14 ar GDP", NEXT),
        ("16 ols excess columns=size;skip_rows=15-18", 0.975595), ("17 ols yield", R2), ("18 ar Northland", NEXT),
        ("19 ols b", 0.584476), ("20 ols yield", R2), ("21 ar anomaly", NEXT), ("22 ols Q3", R2), ("22 ols Mood", R2),
        ("23 ols y missing=999", 0.998275),
    ],
)  # fmt: skip
def test_files(command, expected):
    number, kind, *words = command.split()
    assert result(kind, file_named(number), *words) == expected


def test_a_cell_is_named_by_its_column_in_the_file():
    with pytest.raises(UserError, match=r'row 4, column 3: "oops".*skip_rows=4'):
        result("ols", file_named("15"), "3")


@pytest.mark.parametrize(
    ("levels", "encoding"), [("αβ", "utf-8"), (("£10", "£x"), "cp1252"), (("晴れ", "曇り"), "cp932")]
)
def test_levels_keep_their_letters(tmp_path, levels, encoding):
    rows = [["k", "y"], *([f"{levels[at % 2]}z", 10.0 * (at % 2) + at / 100] for at in range(12))]
    new = saved(tmp_path / "new.csv", [["k"], [f"{levels[1]}z"], ["other"]])
    found = figures("ols", saved(tmp_path / "a.csv", rows, encoding), "y", "--predict", new)
    assert found["predictions"] == [pytest.approx(10.06), None]


def test_tables_side_by_side_that_both_have_the_column_are_listed(tmp_path):
    path = saved(tmp_path / "a.xlsx", [[*row, None, *row] for row in [HEADER, *BODY]])
    with pytest.raises(UserError, match="A1:D13, F1:I13"):
        result("ols", path, "c")
    assert result("ols", path, "c", "", "--range", "F1:I13") == FIT


def test_what_the_workbook_knows(tmp_path):
    def written(prepare):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            for at, row in enumerate([HEADER, *BODY]):
                sheet.write_row(at, 0, row)
            prepare(book, sheet)
        return tmp_path / "a.xlsx"

    def far_format(book, sheet):
        for row in range(4000):
            sheet.write_blank(row, 16_383, None, book.add_format({"bold": True}))

    def totals_row(_, sheet):
        sheet.add_table("A1:D14", {"total_row": True, "columns": [{"header": name} for name in HEADER]})
        sheet.write_row("A14", ["", 300.0, 200.0, 100.0])

    def filtered(_, sheet):
        sheet.autofilter("A1:D13")
        sheet.set_row(1, options={"hidden": True})

    assert result("ols", written(far_format), "c") == FIT
    assert result("ols", written(totals_row), "c") == FIT
    with pytest.raises(UserError, match=r"a filter hides.*skip_rows=2 "):
        result("ols", written(filtered), "c")
    assert result("ols", tmp_path / "a.xlsx", "c", "skip_rows=2") == r_squared(C[1:], A[1:], B[1:])


def test_a_file_past_the_limits_is_refused_unless_a_range_picks_a_part(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n1,3\n2,5\n3,7\n" + "1,2\n" * 1_048_576)
    with pytest.raises(UserError, match="more than the 1,048,576 rows"):
        result("ols", path, "y")
    assert result("ols", path, "y", "", "--range", "A1:B4") == 1
