from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlregress.host import calling_from
from xlregress.inputs.dates import serial
from xlregress.inputs.text import folded, read_together

JANUARY_5 = 45296.0  # Excel's DATE(2024, 1, 5).


def meanings(*texts):
    return [sorted(found) for found in read_together([folded(text) for text in texts])]


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "1,234.5": 1234.5, " 12 ": 12, "１２": 12, "－１．５": -1.5, "$3.50": 3.5, "¥1,200": 1200, "￥1,200": 1200,
        "\\1,200": 1200, "1,200円": 1200, "5%": 0.05, "0.7 %": 0.007, "(7)": -7, "($1,000.50)": -1000.5, "$(7)": -7,
        "▲7": -7, "△1,200": -1200, "−3": -3, "-$4": -4, "$-4": -4, "TRUE": 1, "false": 0, "1e3": 1000, "1.5E-3": 0.0015,
        "1.234,5": 1234.5, "1 234,5": 1234.5, "1\u00a0234": 1234, "1'234.5": 1234.5, "2,5": 2.5, "0,125": 0.125,
        "1,234,567": 1234567, "12,34,567": 1234567, "3,50 €": 3.5, "1.234": 1.234, ".5": 0.5, "5.": 5, "+2": 2,
        "'12": 12, "12\u200b": 12,
    }.items(),
)  # fmt: skip
def test_numbers_as_people_type_them(text, number):
    assert meanings(text) == [[number]]


@pytest.mark.parametrize(
    "text", ["12 m", "1,2,3", "--5", "(7", "-(7)", "1-2", "inf", "1_000", "$", "e5", "1..2", "<0.5"]
)
def test_words_are_not_numbers(text):
    assert meanings(text) == [[]]


def test_a_mark_that_could_be_either_is_ambiguous_until_the_column_settles_it():
    assert meanings("1,234") == [[1.234, 1234]]
    assert meanings("1,234", "2.5") == [[1234], [2.5]]
    assert meanings("1,234", "2,5") == [[1.234], [2.5]]
    assert meanings("1.234", "2.000,5") == [[1234], [2000.5]]
    assert meanings("1,234", "2,5", "2.5")[0] == [1.234, 1234]


@pytest.mark.parametrize(
    "text",
    ["2024/1/5", "2024-01-05", "2024.1.5", "2024年1月5日", "２０２４年１月５日(金)", "令和6年1月5日", "R6.1.5", "5-Jan-2024",
     "5-Jan-24", "January 5, 2024", "Fri, 5 Jan 2024", "2024-01-05T00:00:00Z", "2024/1/5 0:00"],
)  # fmt: skip
def test_dates(text):
    assert meanings(text) == [[JANUARY_5]]


def test_months_quarters_and_times():
    first = [JANUARY_5 - 4]
    assert meanings("2024年1月", "2024-01", "Jan 2024", "2024Q1", "Q1 2024") == [first] * 5
    assert meanings("2024-01-05 6:00 PM", "12:00") == [[JANUARY_5 + 0.75], [0.5]]


def test_day_and_month_are_told_apart_by_the_column():
    assert len(meanings("01/05/2024")[0]) == 2
    assert meanings("01/05/2024", "01/25/2024") == [[JANUARY_5], [JANUARY_5 + 20]]
    assert meanings("05/01/2024", "25/01/2024") == [[JANUARY_5], [JANUARY_5 + 20]]
    assert meanings("2024-02-30") == [[]]


def test_the_1904_system():
    with calling_from(date1904=True):
        assert serial(date(2024, 1, 5)) == serial(datetime(2024, 1, 5)) == JANUARY_5 - 1462


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-1e12, 1e12), st.sampled_from(["{!r}", "{:,.2f}", "${:,.2f}", "{:.4e}", " {:.1f} "]))
def test_any_formatted_number_reads_back(number, layout):
    text = layout.format(number)
    assert meanings(text) == [[float(text.replace(",", "").replace("$", ""))]]


def excel_serials(*days):
    return [[float((day - date(1899, 12, 30)).days)] for day in days]


@pytest.mark.parametrize(("first", "last"), [(1960, 1979), (1935, 1995), (1985, 2026), (2020, 2040), (1948, 2024)])
@pytest.mark.parametrize("layout", ["%b-%y", "%d-%b-%y"])
def test_years_of_two_digits_go_with_their_column(first, last, layout):
    days = [date(year, month, 1) for year in range(first, last + 1) for month in (1, 7)]
    assert meanings(*(day.strftime(layout) for day in days)) == excel_serials(*days)


@pytest.mark.parametrize(
    "texts",
    [["Jan-35"], ["Jan-35", "Feb-40"], ["Jan-45", "Jan-99"], ["Jan-35", "Jan-25", "Jan-45", "Jan-55"],
     ["Jan-28", "Jan-29", "Feb-01", "Feb-02"], ["Jan 05", "Jan 12", "Jan 19", "Feb 02"]],
)  # fmt: skip
def test_an_open_century_or_a_day_that_could_be_a_year_is_ambiguous(texts):
    assert len(meanings(*texts)[0]) == 2


def test_months_in_any_order_are_not_taken_for_days():
    days = sorted(
        (date(year, month, 1) for year in (2021, 2022, 2023) for month in range(1, 13)), key=lambda day: day.month
    )
    for some in (days, days[:5], [day for day in days if day.month % 3 == 0], days[1:20] + days[22:]):
        assert meanings(*(day.strftime("%b-%y") for day in some)) == excel_serials(*some)
