"""Text that could be read in two ways: 1,5 as a number or two fields, and 01.2024 as a month or a number."""

from datetime import date

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from xlregress.errors import UserError
from xlregress.files.tables import read_table
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import TableOptions


@pytest.fixture
def read(tmp_path):
    def read(text, y, needs_several=True):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "a.csv", y, needs_several=needs_several)

    return read


@pytest.mark.parametrize(
    ("text", "y", "expected"),
    [
        ("1,5\n2,25\n3\n", "1", [1.5, 2.25, 3]),
        ("3\n1,5\n2,25", "1", [3, 1.5, 2.25]),
        ("1,50\n2,05\n3,00\n", "1", [1.5, 2.05, 3]),
        ("1,5\n-0,5\n2,5\n", "1", [1.5, -0.5, 2.5]),
        ("1.234,5\n987\n1,5E+03\n", "1", [1234.5, 987, 1500]),
        ("1,234.5\n987.25\n", "1", [1234.5, 987.25]),
        ("y\n1,5\n2,25\n", "y", [1.5, 2.25]),
        ("y\n1,5\n2,25\n", "1", [1.5, 2.25]),
        ("y\n1,5 %\n2,25 %\nNA\n", "y", [0.015, 0.0225]),
        ("Prices, daily\n\ny\n1,5 \n2,25 \n\nSource: generated, for a test\n", "y", [1.5, 2.25]),
        ("Price, EUR\n1,5\n2,25\n", "price, eur", [1.5, 2.25]),
        ("y\n" + "1,5\n" * 30_000, "y", [1.5] * 30_000),
        ("x,y\n1,5\n2,25\n", "y", [5, 25]),
        ("x, y\n1,5\n2,25\n", "y", [5, 25]),
        ("y,x\n1,5\n2,05\n3\n", "y", [1, 2, 3]),
        ("1,5\n2,-25\n", "1", [1, 2]),
        ("1,5\n2,\n", "1", [1, 2]),
        ("1, 5\n2, 25\n", "1", [1, 2]),
        ("1,5.5\n2,25\n", "1", [1, 2]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_shows_what_its_commas_are(read, text, y, expected):
    series = Series.from_table(read(text, y, needs_several=False), y, "oldest_first", TableOptions())
    assert_array_equal(series.values, expected)


def test_a_regression_has_two_columns_of_whole_numbers(read):
    data = Dataset.from_table(read("1,5\n2,25\n3,7\n", "1"), "1", TableOptions())
    assert_array_equal([data.y, data.x[:, 0]], [[1, 2, 3], [5, 25, 7]])


@pytest.mark.parametrize(
    ("text", "y", "needs_several"),
    [("1,5\n2,25\n3,7\n", "1", False), ("1,5\n2,25\n3\n", "1", True), ("Price, EUR\n1,5\n3\n", "price", False)],
)
def test_a_file_that_does_not_is_asked_for_a_header(read, text, y, needs_several):
    with pytest.raises(UserError, match='"1,5" could be one number or two columns'):
        read(text, y, needs_several)


@pytest.mark.parametrize("header", ["date,y\n", ""])
@pytest.mark.parametrize("values", ["1,5 3 2,25", "1,5 3 4", "$1,200 $950 $1,300", "1.200,5 950 1.300,25"])
def test_a_number_that_its_comma_has_cut_in_two_is_named(read, header, values):
    text = header + "".join(f"2024-01-0{day},{value}\n" for day, value in enumerate(values.split(), 1))
    with pytest.raises(UserError, match=f"row {1 + bool(header)} has 3 fields, but the table has 2"):
        read(text, "2")


def test_row_names_are_not_taken_for_a_cut_number(read):
    data = Dataset.from_table(read('"x","y"\n"1",4,5\n"2",6,25\n"3",7,1\n', "y"), "y", TableOptions())
    assert_array_equal([data.x[:, 0], data.y], [[4, 6, 7], [5, 25, 1]])


@pytest.mark.parametrize(
    "text",
    ["x,y\n1,4,5\n2,6,25\n3,7,1\n4,9,2\n", "y,400\n5,4\n25,6\n8\n1,7\n2,9\n", "x, y\n4,05\n6,25\n7,01\n9,02\n",
     "y,400,500\n5,4,1\n25,6,1\n8,1\n1,7,1\n2,9,1\n"],
)  # fmt: skip
def test_whole_numbers_under_their_header_are_not_taken_for_cut_ones(read, text):
    data = Dataset.from_table(read(text, "y"), "y", TableOptions())
    assert_array_equal([data.x[:, 0], data.y], [[4, 6, 7, 9], [5, 25, 1, 2]])


MONTHS = [(2020, 10), (2020, 11), (2020, 12), (2021, 1), (2021, 2)]
SERIALS = [(date(year, month, 1) - date(1899, 12, 30)).days for year, month in MONTHS]


@pytest.mark.parametrize("layout", ["{1:02}.{0}", "{1}.{0}"])
@pytest.mark.parametrize(("delimiter", "mark"), [",.", ";,", ";.", "\t,", "\t."])
def test_months_are_dates_and_leave_the_decimal_mark_alone(read, layout, delimiter, mark):
    rows = (f"{layout.format(*month)}{delimiter}{at}{mark}5\n" for at, month in enumerate(MONTHS))
    table = read(f"when{delimiter}y\n" + "".join(rows), "y")
    data = Dataset.from_table(table, "y", TableOptions())
    assert_array_equal([data.x[:, 0], data.y], [SERIALS, np.arange(5) + 0.5])
    assert_array_equal(Series.from_table(table, "y", None, TableOptions()).stamps, SERIALS)


def test_a_month_does_not_make_a_thousand_a_decimal(read):
    with pytest.raises(UserError, match="two different numbers"):
        Dataset.from_table(read("Monat;y\n10.2024;950\n11.2024;1.200\n12.2024;980\n", "y"), "y", TableOptions())


@pytest.mark.parametrize(
    "values",
    [
        [1.2024, 1.2025, 1.2026, 1.1987],
        [1.2003, 1.1998, 2.2001, 2.1997],
        [1.2005, 2.2005, 3.2005],
        [1.2, 2.2, 3.2],
        [11.2023, 12.2023, 1.2024, 5.5, 7.25, 3.125],
    ],
)
def test_numbers_that_resemble_months_stay_numbers(read, values):
    table = read("x,y\n" + "".join(f"{value},{at}\n" for at, value in enumerate(values)), "y")
    assert_array_equal(Dataset.from_table(table, "y", TableOptions()).x[:, 0], values)


def test_months_with_the_year_first_give_the_order_under_any_header(read):
    table = read("when,y\n2024.02,5\n2024.01,4\n2023.12,3\n2023.11,2\n2023.10,1\n", "y")
    assert_array_equal(Series.from_table(table, "y", None, TableOptions()).values, [1, 2, 3, 4, 5])
