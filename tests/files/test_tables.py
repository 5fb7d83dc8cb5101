"""Files as people and programs save them give the clean file's data."""

from datetime import datetime

import openpyxl
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from xlregress.errors import UserError
from xlregress.files.tables import read_table
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.table_options import TableOptions

ROWS = [(1200.5, 0.5, "a"), (13.0, 2.25, "b"), (-4.125, 3.0, "a"), (7.0, 1500.0, "b"), (9.5, 6.0, "a")]
CLEAN = "y,x,kind\n" + "".join(f"{y},{x},{kind}\n" for y, x, kind in ROWS)
JAPANESE = CLEAN.replace("x,kind", "標高,種類").replace("a\n", "晴れ\n").replace("b\n", "曇り\n")


@pytest.fixture
def read(tmp_path):
    def read(content, name="売上 データ.csv", y="y", **where):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Dataset.from_table(read_table(path, y, **where), y, TableOptions())

    return read


def check(data, names=("x", "kind")):
    assert_array_equal(data.y, [row[0] for row in ROWS])
    assert_array_equal(data.x, [[x, kind == "b"] for _, x, kind in ROWS])
    assert tuple(predictor.name for predictor in data.blueprint.predictors) == names


def numbered(text, header):
    first, *lines = text.splitlines()
    return "\n".join([header + first, *(f"{number},{line}" for number, line in enumerate(lines, 1))])


FORMS = {
    "clean": CLEAN,
    "title": "Survey of 2024, second round\nunits: none\n\n" + CLEAN,
    "title padded as Excel saves it": "Survey,,\n,,\n" + CLEAN + ",,\n",
    "metadata": "Station,Tokyo\nRows,5\n\n" + CLEAN,
    "two header rows": "Result,Inputs,Inputs\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "note": CLEAN + "\nSource: generated, for a test\n",
    "note straight under": CLEAN + "* provisional\n",
    "margin": ",,\n" + "".join(f",,{line},\n" for line in CLEAN.splitlines()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "German thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1500,0", "1.500"),
    "quoted thousands": CLEAN.replace("1500.0", '"1,500"'),
    "spaces under comments": "# made by a logger\n# " + CLEAN.replace(",", "  "),
    "a header among comments": "# made by a logger, 2024\n# " + CLEAN,
    "a wider table below": CLEAN + "\np,q,r,s,t\n1,2,3,4,5\n",
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "stated separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "padded": CLEAN.replace(",", " , "),
    "row names": numbered(CLEAN, '"",'),
    "row names without a field": numbered(CLEAN, ""),
    "dot for a gap": CLEAN + "3,.,a\n",
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_files(read, form):
    check(read(FORMS[form]))


@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig", "utf-16"])
def test_japanese(read, encoding):
    check(read(JAPANESE.encode(encoding)), ("標高", "種類"))


def test_a_stated_encoding(read):
    check(read(JAPANESE.encode("euc_jp"), encoding="euc_jp"), ("標高", "種類"))


def test_a_file_full_of_symbols(read):
    assert_array_equal(read(("x,y\n" + "▲1,2\n▲3,4\n" * 20).encode("cp932")).x[:, 0], [-1, -3] * 20)
    assert_array_equal(read("x,y\n" + "181.02,2.5\n" * 9 + "−576.53,4\n").x[-1], [-576.53])


@pytest.mark.parametrize("layout", ["2024/1/{}", "2024-01-{:02}", "01/{:02}/2024", "{}.1.2024", "2024年1月{}日"])
def test_dates(read, layout):
    data = read("day,y\n" + "".join(f"{layout.format(day)},{day}\n" for day in (5, 12, 25)))
    assert_array_equal(data.x[:, 0], [45296, 45303, 45316])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("day,y\n01/02/2024,1\n01/03/2024,2\n", "the day and the month"),
        ("x;y\n1,200;1\n3,400;2\n", "two different numbers"),
        (CLEAN.replace("1500.0", "1,500"), "row 5 has 4 fields"),
        (CLEAN.replace("2.25", '"2.25'), "quotation mark"),
        ("title\n\n" + CLEAN.replace("3.0,a", "3 m,a"), 'row 6, column "x"'),
        (CLEAN.replace("y,", "yield,"), 'no column "y"'),
        (CLEAN + "\n" + CLEAN, "row 8"),
        ("y,x,,p,q\n1,2,,3,4\n2,3,,4,5\n3,5,,1,1\n4,4,,,\n", "--range"),
        ("Nr;x;y\n1.;950;1\n2.;1.200;2\n", "two different numbers"),
        ("x\ty\n950\t1\n1.200\t2\n", "two different numbers"),
        ("g;y\na;1\n#WERT!;2\n", "#WERT!"),
        ("y,x\n", "no numbers"),
        ("", "no cells"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, said):
    with pytest.raises(UserError, match=said):
        read(content)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


TABLE = [("y", "x", "kind"), *ROWS]
AT_C5 = [["Title"], [], [], [], *([None, None, *row] for row in TABLE), [], [None, None, "A note"]]


def test_a_table_at_c5_on_the_second_sheet(read, tmp_path):
    workbook(tmp_path / "a.xlsx", cover=[["Read me"], ["More words"]], data=AT_C5)
    data = read(None, "a.xlsx")
    check(data)
    assert data.rows.tolist() == [6, 7, 8, 9, 10]


def test_several_tables_are_chosen_by_sheet_and_range(read, tmp_path):
    workbook(
        tmp_path / "a.xlsx", first=[("y", "x"), (1, 2)], second=[*AT_C5, [], [None, None, "y", "z"], [None, None, 1, 2]]
    )
    with pytest.raises(UserError, match="--sheet"):
        read(None, "a.xlsx")
    with pytest.raises(UserError, match=r'no column "kinds"\. Did you mean "kind"'):
        read(None, "a.xlsx", y="kinds")
    check(read(None, "a.xlsx", sheet="Second", address="$C$5:e10"))
    with pytest.raises(UserError, match="no sheet"):
        read(None, "a.xlsx", sheet="third")
    with pytest.raises(UserError, match="not a range"):
        read(None, "a.xlsx", sheet="second", address="C5-E10")


def test_workbook_dates_and_errors(read, tmp_path):
    workbook(
        tmp_path / "a.xlsx", data=[("y", "day"), (1, datetime(2024, 1, 5)), (2, "#N/A"), (3, datetime(2024, 1, 6, 12))]
    )
    assert_array_equal(read(None, "a.xlsx").x[:, 0], [45296, 45297.5])
    workbook(tmp_path / "a.xlsx", data=[("y", "x"), (1, 2), (2, "#DIV/0!")])
    with pytest.raises(UserError, match=r"row 3.*#DIV/0!"):
        read(None, "a.xlsx")


def test_formulas_need_saved_values(read, tmp_path):
    def write(values):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["y", 1, 2])
            sheet.write("B1", "x")
            for row, value in enumerate(values, 1):
                sheet.write_formula(row, 1, f"=A{row + 1}*2", None, value)

    write([2, 4])
    assert_array_equal(read(None, "a.xlsx").x[:, 0], [2, 4])
    write([0, 0])
    workbook(tmp_path / "b.xlsx", data=[("y", "x"), (1, 2), (2, "=A3*2")])
    for name in ("a.xlsx", "b.xlsx"):
        with pytest.raises(UserError, match="no saved value"):
            read(None, name)


def test_a_file_that_is_no_workbook(read):
    with pytest.raises(UserError, match="not a readable"):
        read(b"\xd0\xcf\x11\xe0 an old or locked workbook", "a.xls")
