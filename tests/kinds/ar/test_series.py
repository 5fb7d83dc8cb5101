"""A series as people keep it gives the clean series' result, or names the cell."""

import math
import random
from contextlib import suppress

import numpy as np
import pytest

from tests.kinds.ar.support import fit, forecast, info, notes, serial, simulated
from tests.support import column, first_column, reason
from xlregress import udfs
from xlregress.errors import UserError
from xlregress.inputs.grid import read_grid
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import SeriesOptions

VALUES = simulated(24)
TEXT_DATES = [f"{year}-{month:02}-01" for year in (2023, 2024) for month in range(1, 13)]
DATES = [serial(text) for text in TEXT_DATES]


def test_dated_rows_may_come_in_any_order():
    expected = forecast(VALUES, order=DATES)
    for order in (range(23, -1, -1), np.random.default_rng(0).permutation(24)):
        for dates in (DATES, TEXT_DATES):
            assert forecast([VALUES[at] for at in order], order=[dates[at] for at in order]) == expected


@pytest.mark.parametrize("word", ["newest_first", " Newest First", "新しい順"])
def test_newest_first(word):
    assert forecast(VALUES[::-1], order=word) == forecast(VALUES, order="oldest_first") == forecast(VALUES)


def test_the_shape_of_the_range_does_not_matter():
    expected, empty = forecast(VALUES, order=DATES), [None] * 500
    assert forecast(["sales", *VALUES, *empty], order=["month", *DATES, *empty]) == expected
    assert forecast([7203, *VALUES], order=["日付", *DATES]) == expected
    assert forecast(["Title", None, "sales", *VALUES], order=[None, None, "month", *DATES]) == expected
    assert forecast([*VALUES, sum(VALUES), None], order=[*DATES, "合計", "Source: ours"]) == expected
    assert forecast([*VALUES, None], order=[*DATES, serial("2025-01-01")]) == expected
    assert udfs.AR_FORECAST([["sales", *VALUES]], [["month", *DATES]], 3) == expected
    assert udfs.AR_FORECAST([VALUES], column(DATES), 3) == expected
    assert forecast(["sales", None, *map(repr, VALUES), "#N/A", *empty]) == forecast(VALUES)


@pytest.mark.parametrize(
    ("order", "said"),
    [
        ([[None]], "order is blank"),
        ("lags=2", "belongs in options"),
        (12, "not a number of lags"),
        ("descending", 'order is "descending"'),
        (column(["2023-13-01", *DATES[1:]]), 'row 1, column 1: "2023-13-01" is not a date'),
        (column(DATES[1:]), "24 rows, but order has 23"),
        ([[value, "a"] for value in VALUES], "Select one column"),
        (column([*DATES[:7], DATES[2], *DATES[8:]]), "order, row 8, column 1: 2023-03-01 is repeated from row 3"),
        (column([*DATES[:7], None, *DATES[8:]]), "order, row 8, column 1: there is no date"),
        (column([*DATES[:7], "#REF!", *DATES[8:]]), "order, row 8, column 1: the cell shows #REF!"),
        (column([f"01/{n % 12 + 1:02}/{2023 + n // 12}" for n in range(24)]), "day and the month"),
    ],
)
def test_a_wrong_order_is_explained(order, said):
    assert said in reason(udfs.AR_FORECAST(column(VALUES), order))


@pytest.mark.parametrize("gap", [None, "", "#N/A", "n/a"])
def test_a_hole_in_an_undated_series(gap):
    values = ["sales", *VALUES[:4], gap, *VALUES[4:]]
    assert 'series, row 6, column "sales": there is no value' in reason(forecast(values))
    assert forecast(values, options="gaps=skip") == forecast(VALUES)
    assert "24 of 25 rows used" in notes(fit(values, "gaps=skip"))


def test_a_price_of_zero_names_its_cell():
    prices = column(["close", *VALUES[:2], 0, *VALUES[3:]])
    for result in (
        udfs.LOG_RETURNS(prices, "newest_first"),
        udfs.AR1_STATS(prices),
        udfs.AR_FIT(prices, column(["date", *DATES[::-1]]), "transform=log"),
        udfs.AR_BACKTEST(prices, None, "transform=logreturn"),
    ):
        assert 'row 4, column "close": 0 has no logarithm' in reason(result)


def test_each_return_stands_beside_the_later_price():
    up, down = pytest.approx(math.log(1.1)), pytest.approx(math.log(0.9))
    assert first_column(udfs.LOG_RETURNS(column([100, 110, 99]))) == ["", up, down]
    assert first_column(udfs.LOG_RETURNS(column(["p", 99, 110, 100]), "newest_first")) == ["Log return", down, up, ""]
    assert udfs.LOG_RETURNS([[110, 99, 100]], [[2002, 2003, 2001]]) == [[up, down, ""]]
    days = column(["2024-03-07", "2024-03-08", "2024-03-09", "2024-03-10", "2024-03-11"])
    assert first_column(udfs.LOG_RETURNS(column([100, 110, None, None, 99]), days)) == ["", up, "", "", down]


def test_returns_can_be_fitted_as_they_stand():
    prices, dates = column(["close", *VALUES[::-1]]), column(["date", *DATES[::-1]])
    slope = udfs.MODEL_INFO(udfs.AR_FIT(udfs.LOG_RETURNS(prices, dates), dates), "coefficients")
    assert slope == udfs.MODEL_INFO(udfs.AR_FIT(prices, dates, "transform=logreturn"), "coefficients")
    assert info(udfs.AR_FIT(prices, dates), "series") == "close"


def from_table(columns, order=None):
    """The table is given newest first."""
    rows = [list(columns), *list(zip(*columns.values(), strict=True))[::-1]]
    return Series.from_table(read_grid(rows, "table"), "y", order, SeriesOptions())


YEARS, MONTH_NUMBERS = [2023] * 12 + [2024] * 12, [*range(1, 13)] * 2


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"Date": DATES, "volume": list(range(24))}, 'ordered by "Date"'),
        ({"年月": [year * 100 + month for year, month in zip(YEARS, MONTH_NUMBERS, strict=True)]}, '"年月"'),
        ({"year": list(range(2001, 2025)), "yearly rain": VALUES}, 'ordered by "year"'),
        ({"when": TEXT_DATES}, 'ordered by "when"'),
        ({"when": DATES, "index": [round(800 * value) for value in VALUES]}, 'ordered by "when"'),
        ({"year": YEARS, "month": MONTH_NUMBERS, "when": DATES}, 'ordered by "when"'),
        ({"year": YEARS, "month": MONTH_NUMBERS}, 'ordered by "year", "month"'),
        ({"年": [f"{year}年" for year in YEARS], "月": [f"{month}月" for month in MONTH_NUMBERS]}, '"年", "月"'),
        ({"年度": [f"{year}年度" for year in range(2001, 2025)]}, 'ordered by "年度"'),
        ({"half": [f"H{at % 2 + 1} {2000 + at // 2}" for at in range(24)]}, 'newest first, because "half" falls'),
        ({"Year": [f"{year}-{(year + 1) % 100:02}" for year in range(2000, 2024)]}, 'ordered by "Year"'),
        (
            {"時間軸": [year * 10**6 + month * 101 for year, month in zip(YEARS, MONTH_NUMBERS, strict=True)]},
            '"時間軸"',
        ),
        (
            {"年月": [float(f"{year}.{month}") for year, month in zip(YEARS, MONTH_NUMBERS, strict=True)]},
            "newest first",
        ),
        (
            {
                "code": [year * 10**6 + month * 101 for year, month in zip(YEARS, MONTH_NUMBERS, strict=True)],
                "text": [f"{year}年{month}月" for year, month in zip(YEARS, MONTH_NUMBERS, strict=True)],
            },
            'ordered by "code"',
        ),
        ({"start date": DATES, "end date": [day + 20 for day in DATES]}, "newest first"),
    ],
)
def test_a_tables_dates_are_found(columns, said):
    series = from_table(columns | {"y": VALUES})
    assert series.values.tolist() == VALUES
    assert said in series.notes[1]


def test_a_table_without_dates_is_oldest_first_unless_told():
    columns = {"price": [40_000 + round(30 * value) for value in VALUES], "y": VALUES, "n": list(range(24))}
    assert from_table(columns).values.tolist() == VALUES[::-1]
    assert "taken as oldest first" in from_table(columns).notes[1]
    assert from_table(columns, "newest_first").values.tolist() == from_table(columns, "N").values.tolist() == VALUES
    assert from_table({"y": VALUES}, "newest_first").values.tolist() == VALUES


def test_months_that_pass_the_turn_of_the_year_are_not_sorted():
    months = [*range(4, 13), 1, 2, 3]
    assert from_table({"month": months[::-1], "y": VALUES[:12]}).values.tolist() == VALUES[:12][::-1]
    assert "row 10, column 1: the months, weeks or hours start again" in reason(forecast(VALUES[:12], order=months))


@pytest.mark.parametrize(
    ("dates", "said"),
    [
        (DATES[:12] * 2, "is repeated"),
        ([f"01/{n % 12 + 1:02}/{2023 + n // 12}" for n in range(24)], "day and the month"),
    ],
)
def test_faulty_dates_in_a_table_are_not_passed_over(dates, said):
    with pytest.raises(UserError, match=said):
        from_table({"date": dates, "y": VALUES})


def test_any_cells_give_a_series_or_a_reason():
    pick = random.Random(0)
    odd = [
        None,
        "",
        "#N/A",
        "#REF!",
        "date",
        "合計",
        "4月",
        "令和99年",
        "2024M99",
        "9:30",
        "0001-01-01",
        0,
        -1,
        1e99,
        1e300,
    ]
    orders = [DATES, TEXT_DATES, YEARS, MONTH_NUMBERS, [None] * 24, [20240101 + n for n in range(24)]]

    def spoiled(cells, count):
        return [pick.choice(odd) if pick.random() < pick.choice([0, 0.05, 0.5]) else cell for cell in cells[:count]]

    for _ in range(600):
        count, options = pick.choice([1, 2, 3, 5, 24]), pick.choice([SeriesOptions(), SeriesOptions(gaps="skip")])
        columns = [spoiled(cells, count) for cells in (VALUES, pick.choice(orders), pick.choice(orders))]
        result = forecast(columns[0], 2, f"lags=0; gaps={options.gaps}", columns[1])
        assert len(result) == 3 or reason(result)
        header = ["y", *pick.choice([("year", "month"), ("date", "n"), ("a", "b")])]
        with suppress(UserError):
            series = Series.from_table(read_grid([header, *zip(*columns, strict=True)], "table"), "y", None, options)
            assert np.isfinite(series.values).all()
