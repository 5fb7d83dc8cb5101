"""The SERIES_ functions, as Excel calls them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kinds.series.support import SEASON, driven, months, noise, numbers, sales, truth
from tests.support import column, pasted, reason
from xlregress.table import ExcelError, transposed
from xlregress.udfs import MODEL_INFO, MODEL_PREDICT, SERIES_BACKTEST, SERIES_FIT, SERIES_FORECAST

DATES = column(months(60))


def season(values, order=None, options=None):
    return MODEL_INFO(SERIES_FIT(column(values), order and column(order), options), "season")[0][0]


def notes(model):
    return " ".join(row[0] for row in MODEL_INFO(model, "notes"))


@pytest.mark.parametrize("order", [DATES, None])
def test_a_seasonal_series_is_continued(order):
    table = SERIES_FORECAST(column(sales(60)), order, 12)
    assert table[0] == ["Date" if order else "Step", "Forecast", "Lower 95%", "Upper 95%"]
    stamps, middle, lower, upper = numbers(table).T
    assert stamps.tolist() == (months(72)[60:] if order else list(range(1, 13)))
    assert_allclose(middle, truth(72)[60:], atol=2)
    assert ((lower < truth(72)[60:]) & (truth(72)[60:] < upper)).all()


@pytest.mark.parametrize(
    ("stamps", "period", "expected"),
    [
        (months(72)[::3], 4, 4),
        (45000 + 7.0 * np.arange(110), 52.18, 52.18),
        (45000.0 + np.arange(60), 7, 7),
        ([day for day in 44998.0 + np.arange(70) if day % 7 > 1], 5, 5),
        (45000 + np.arange(100) / 24, 24, 24),
        (2000 + np.arange(48) / 12, 12, 12),
        (1980.0 + np.arange(40), 1e9, 1),
        (months(60), 1e9, 1),
    ],
)
def test_the_calendar_gives_the_season(stamps, period, expected):
    values = 50 + 10 * np.sin(2 * np.pi * np.arange(len(stamps)) / period) + noise(len(stamps))
    assert season(values.tolist(), list(map(float, stamps))) == expected


def test_two_seasons_and_stated_ones():
    hours = np.arange(400)
    values = (100 + 20 * np.sin(hours * np.pi / 12) * (1 + (hours % 168 < 120)) + noise(400)).tolist()
    assert season(values, (45000 + hours / 24).tolist()) == season(values, None, "season=168|24") == "24|168"
    assert season(sales(60), months(60), "season=1") == 1
    assert "spans only 12 steps" in reason(SERIES_FIT(column(sales(12)), None, "season=12"))
    assert "periods of 2 to" in reason(SERIES_FIT(column(sales(12)), None, "season=0"))


def test_a_hole_is_the_same_as_a_blank_a_missing_date_or_no_dates():
    values, gone = sales(60), (3, 20, 21, 57)
    blanked = column([None if at in gone else value for at, value in enumerate(values)])
    kept = [at for at in range(60) if at not in gone]
    expected = numbers(SERIES_FORECAST(blanked, DATES, 12))[:, 1:]
    assert_allclose(expected[:, 0], truth(72)[60:], atol=2)
    for cells in (([[values[at]] for at in kept], [DATES[at] for at in kept]), (blanked, None)):
        assert_allclose(numbers(SERIES_FORECAST(*cells, 12))[:, 1:], expected)
    assert "unknown values, which do not shift the season: 4" in notes(SERIES_FIT(blanked, DATES))


def test_a_holiday_does_not_shift_the_working_week():
    days = [day for day in range(44998, 45110) if day % 7 > 1 and day not in (45019, 45054, 45104)]
    values = [100.0 + 30 * (day % 7 == 6) + error for day, error in zip(days, noise(len(days)), strict=True)]
    stamps, middle, *_ = numbers(SERIES_FORECAST(column(values), column(map(float, days)), 5)).T
    assert_allclose(middle, 100 + 30 * (stamps % 7 == 6), atol=2)


def test_a_wild_value_is_named():
    values = sales(60)
    values[40] = 2400.0
    model = SERIES_FIT(column(values), DATES)
    assert "row 41" in notes(model) and "2400 (2021-05)" in notes(model)
    assert MODEL_INFO(model, "wild")[1] == [months(60)[40], 2400]
    assert_allclose(numbers(MODEL_PREDICT(model, 12))[:, 1], truth(72)[60:], atol=2)
    assert "2400" not in notes(SERIES_FIT(column(values), DATES, "wild=keep"))


def test_the_components_add_up():
    header, *rows = MODEL_INFO(SERIES_FIT(column(sales(60)), DATES), "components")
    assert header == ["Date", "Actual", "Trend", "Season of 12", "Remainder"]
    _, actual, trend, seasonal, remainder = np.array(rows).T
    assert_allclose(trend + seasonal + remainder, actual)
    assert_allclose([trend, seasonal], [200 + np.arange(60), np.resize(SEASON, 60)], atol=2)


def test_drivers_however_their_future_is_given():
    values, expected, rows = driven(72)
    series, known, new = [["sales"], *column(values[:60])], [["price", "event"], *rows[:60]], rows[60:]
    dates, longer = [["month"], *DATES], series + [[None]] * 12
    found = numbers(SERIES_FORECAST(series, dates, None, None, known, new))[:, 1:]
    assert_allclose(found[:, 0], expected[60:], atol=3)
    model = SERIES_FIT(series, dates, None, known)
    shuffled = [
        ["event", "month", "price"],
        *([row[1], day, row[0]] for row, day in zip(rows, months(72), strict=True)),
    ]

    def back(cells):
        return cells[:1] + cells[:0:-1]

    for table in (
        SERIES_FORECAST(longer, [["month"], *column(months(72))], None, None, known + new),
        SERIES_FORECAST(longer, None, None, None, known + new),
        SERIES_FORECAST(back(longer), "newest_first", None, None, back(known + new)),
        SERIES_FORECAST(back(series), back(dates), None, None, back(known), shuffled),
        SERIES_FORECAST(series, dates, None, None, shuffled[:61], [shuffled[0], *shuffled[:60:-1]]),
        SERIES_FORECAST(series, dates, 12, None, known, back(shuffled)),
        MODEL_PREDICT(pasted(model), new),
    ):
        assert_allclose(numbers(table)[:, 1:], found, rtol=1e-6)
    assert "either way" in reason(SERIES_FORECAST(back(series), back(dates), None, None, back(known), new))
    assert "no value for 2023-01" in reason(
        SERIES_FORECAST(series, dates, 2, None, shuffled[:61], [shuffled[0], *shuffled[63:]])
    )
    assert "not a number of steps" in reason(MODEL_PREDICT(model, 3))
    _, price, event = MODEL_INFO(model, "effects")
    assert (price[0], event[0]) == ("price", "event:fair")
    assert_allclose([price[1], event[1]], [-6, 30], rtol=0.15)


def test_blank_marks_at_the_end_are_steps_with_no_event():
    marks = [[1.0 if at % 7 == 3 else None] for at in range(60)]
    values = column(value + 40 * (mark or 0) for value, [mark] in zip(sales(60), marks, strict=True))
    table = SERIES_FORECAST(values, DATES, None, None, marks, [[None], [1.0], [None]])
    assert_allclose(numbers(table)[:, 1], truth(63)[60:] + np.array([0, 40, 0]), atol=4)


def test_drivers_that_are_missing_are_named():
    values, _, rows = driven(64)
    fitted = column(values[:60]), DATES
    known = rows[:60]
    assert "no future values" in reason(SERIES_FORECAST(*fitted, 3, None, known))
    assert "no value for 2023-05" in reason(SERIES_FORECAST(*fitted, 6, None, known, rows[60:]))
    assert "no value for 2023-02" in reason(SERIES_FORECAST(*fitted, 2, None, known, [rows[60], [None, "fair"]]))
    longer = column([*values[:60], None])
    assert 'row 61, column 2: "storm"' in reason(SERIES_FORECAST(longer, None, 1, None, [*known, [10.0, "storm"]]))
    assert "not a level" in reason(SERIES_FORECAST(*fitted, 1, None, known, [[10.0, "storm"]]))
    assert "known_x is omitted" in reason(SERIES_FORECAST(*fitted, 1, None, None, rows[60:]))


@pytest.mark.parametrize("order", [[["month"], *DATES], None])
def test_series_side_by_side_stand_alone_and_share_their_steps(order):
    columns = [["a", *sales(60)], ["bad", "oops", *sales(59)], ["short", *sales(57, 1), None, None, None]]
    columns[1][9] = "12 m"
    header, *rows = table = SERIES_FORECAST(transposed(columns), order, 4)
    assert header[1::3] == ["a: Forecast", "bad: Forecast", "short: Forecast"]
    assert [row[:4] for row in rows] == SERIES_FORECAST(column(columns[0]), order, 4)[1:]
    assert rows[0][4] is ExcelError.VALUE and "is text" in rows[0][5]
    assert [row[7:] for row in rows] == [row[1:] for row in SERIES_FORECAST(column(columns[2]), order, 7)[4:]]
    if order:
        assert [row[:4] for row in SERIES_FORECAST(columns, transposed(order), 4)] == [row[:4] for row in table]


@pytest.mark.parametrize("header", [[], [["when", "sales"]]])
def test_dates_selected_with_the_series_are_its_order(header):
    both = header + transposed([months(60), sales(60)])
    for function in (SERIES_FORECAST, SERIES_BACKTEST):
        assert function(both) == function(column(sales(60)), DATES)


def test_the_backtest_repeats_what_could_have_been_done():
    values = np.array(sales(36))
    table = SERIES_BACKTEST(column(values.tolist()), DATES[:36], 6)
    summary, starts = {row[0]: row[1:4] for row in table}, range(18, 31)
    made = np.array([numbers(SERIES_FORECAST(column(values[:at].tolist()), DATES[:at], 6)).T for at in starts])
    actual = np.array([values[at : at + 6] for at in starts])
    errors = actual - [made[:, 1], [[values[at - 1]] * 6 for at in starts], [values[at - 12 : at - 6] for at in starts]]
    assert_allclose(summary["MAE"], np.abs(errors).mean(axis=(1, 2)))
    assert_allclose(summary["RMSE"], np.sqrt(np.square(errors).mean(axis=(1, 2))))
    assert summary["Within the 95% limits"][0] == np.mean((made[:, 2] <= actual) & (actual <= made[:, 3]))
    assert_allclose(np.array(table[-6:], float)[:, 1:4], np.abs(errors).mean(axis=1).T)
    assert 'smaller than those of "same as last season"' in table[0][0]
    assert 'no better than "no change"' in SERIES_BACKTEST(column([5.0] * 9))[0][0]


def test_limits_of_length_and_steps():
    assert "at least 2" in reason(SERIES_FORECAST([[3.0]]))
    assert "at least 6" in reason(SERIES_BACKTEST(column(sales(5))))
    assert "10,000" in reason(SERIES_FORECAST(column(sales(5)), None, 10_001))
    assert len(SERIES_FORECAST(column(sales(2)))) == 11
