"""Forecast dates continue the calendar, and a break in it is named."""

from datetime import date, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kinds.ar.support import fit, forecast, notes, numbers, serial, serials, simulated
from tests.support import first_column, pasted, reason
from xlregress import udfs
from xlregress.host import calling_from


def days(first, last, weekdays=range(7), without=""):
    every = (date.fromisoformat(first) + timedelta(day) for day in range(int(serial(last) - serial(first)) + 1))
    return [serial(str(day)) for day in every if day.weekday() in weekdays and str(day) not in without]


def following(stamps, steps, options="lags=0"):
    return numbers(forecast(simulated(len(stamps)), steps, options, stamps))[:, 0].tolist()


GOLDEN_WEEK = "2019-04-29 2019-04-30 2019-05-01 2019-05-02 2019-05-03 2019-05-06"
NEW_YEAR = "2024-12-31 2025-01-01 2025-01-02 2025-01-03 2025-01-13"
MONTHS = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]

DATED = {
    "daily": (days("2024-02-01", "2024-02-27"), "2024-02-28 2024-02-29 2024-03-01 2024-03-02"),
    "working days": (days("2024-01-04", "2024-03-07", range(5)), "2024-03-08 2024-03-11"),
    "one working week": (days("2024-03-04", "2024-03-08", range(5)), "2024-03-11"),
    "Golden Week": (days("2019-04-22", "2019-05-10", range(5), GOLDEN_WEEK), "2019-05-13"),
    "New Year": (days("2024-12-20", "2025-01-17", range(5), NEW_YEAR), "2025-01-20"),
    "six days": (days("2024-01-01", "2024-03-01", range(6)), "2024-03-02 2024-03-04"),
    "Sunday to Thursday": (days("2024-01-01", "2024-02-29", (6, 0, 1, 2, 3)), "2024-03-03"),
    "closed on Tuesdays": (days("2024-01-01", "2024-03-04", (0, 2, 3, 4, 5, 6)), "2024-03-06"),
    "one Saturday worked": ([*days("2024-01-01", "2024-03-01", range(5)), serial("2024-02-03")], "2024-03-04"),
    "weekly": (days("2024-01-01", "2024-03-01", [4]), "2024-03-08 2024-03-15"),
    "weekly, before Good Friday": (serials("2024-03-01 2024-03-08 2024-03-15 2024-03-22 2024-03-28"), "2024-04-05"),
    "four-weekly": (serials("2024-01-05 2024-02-02 2024-03-01 2024-03-29"), "2024-04-26"),
    "monthly": ([serial(f"{month}-01") for month in MONTHS], "2025-01-01 2025-02-01 2025-03-01"),
    "on the 30th": (serials("2023-11-30 2023-12-30 2024-01-30 2024-02-29"), "2024-03-30"),
    "pay days": (serials("2024-03-25 2024-04-25 2024-05-24 2024-06-25 2024-07-25 2024-08-23"), "2024-09-25"),
    "month ends": (serials("2023-09-30 2023-10-31 2023-11-30 2023-12-31"), "2024-01-31 2024-02-29 2024-03-31"),
    "last working days": (serials("2023-10-31 2023-11-30 2023-12-29 2024-01-31"), "2024-02-29 2024-03-29"),
    "first working days": (serials("2024-01-04 2024-02-01 2024-03-01 2024-04-01"), "2024-05-01 2024-06-03"),
    "quarterly": (serials("2023-01-01 2023-04-01 2023-07-01 2023-10-01"), "2024-01-01 2024-04-01"),
    "quarter ends": (serials("2023-03-31 2023-06-30 2023-09-30"), "2023-12-31 2024-03-31"),
    "yearly": (serials("2020-04-01 2021-04-01 2022-04-01 2023-04-01"), "2024-04-01 2025-04-01"),
    "text": (["2024年1月4日", "2024/1/5", "2024-01-09", "2024-01-10"], "2024-01-11 2024-01-12 2024-01-15"),
    "text months": (MONTHS, "2025-01-01"),
    "coded months": (["2024M10", "2024M11", "2024M12"], "2025-01-01"),
    "closing months": (["2022年3月期", "2023年3月期", "2024年3月期"], "2025-03-01"),
    "Japanese quarters": (["2023年第3四半期", "2023年第4四半期", "2024年第1四半期"], "2024-04-01"),
    "text quarters": (["2023Q3", "2023Q4", "2024Q1"], "2024-04-01"),
    "text that reads as years": (["1905-06-01", "1905-07-01", "1905-08-01"], "1905-09-01"),
    "from January 1900": (
        [1, 32, *(serial(f"{1900 + n // 12}-{n % 12 + 1:02}-01") for n in range(2, 24))],
        "1902-01-01",
    ),
}
NUMBERED = {
    "years": ([2001, 2002, 2003, 2004], [2005, 2006]),
    "censuses": ([2005, 2010, 2015, 2020], [2025, 2030]),
    "counts": (list(range(1, 12_001)), [12_001]),
    "yyyymm": ([202409, 202410, 202411], [202412, 202501]),
    "yyyymm by quarters": ([202303, 202306, 202309, 202312], [202403]),
    "yyyyq": ([20233, 20234, 20241, 20242, 20243], [20244, 20251]),
    "yyyymmdd": ([20240125, 20240126, 20240129, 20240130], [20240131, 20240201, 20240202, 20240205]),
    "yyyy.mm": (["2024.09", "2024.10", "2024.11"], [2024.12, 2025.01]),
    "fiscal years": (["2021年度", "２０２２年度", "FY2023"], [2024]),
    "era years": (["平成30年", "令和元年", "令和2年"], [2021]),
    "decimal years": ([2023.5, 2023.75, 2024.0], [2024.25]),
    "hourly": ([45000 + hour / 24 for hour in range(47)], [45001 + 23 / 24, 45002]),
    "minutes": ([round(45000.375 + n / 288, 10) for n in range(12)], [45000 + 10 / 24]),
    "at the close": (
        [day + 0.625 for day in days("2024-03-04", "2024-03-15", range(5))],
        [serial("2024-03-18") + 0.625],
    ),
}
CALENDARS = {name: (stamps, serials(after)) for name, (stamps, after) in DATED.items()} | NUMBERED


@pytest.mark.parametrize(("stamps", "expected"), CALENDARS.values(), ids=CALENDARS)
def test_dates_continue(stamps, expected):
    assert_allclose(following(stamps, len(expected)), expected, rtol=1e-14)
    saved = pasted(fit(simulated(len(stamps)), "lags=0", stamps))
    assert_allclose(first_column(udfs.MODEL_PREDICT(saved, len(expected))[1:]), expected, rtol=1e-14)


def test_a_model_moves_between_date_systems():
    ends, values = serials("2023-09-30 2023-10-31 2023-11-30 2023-12-31"), simulated(4)
    from_1900, years = pasted(fit(values, None, ends)), pasted(fit(values, None, [2001, 2002, 2003, 2004]))
    with calling_from(date1904=True):
        from_1904 = pasted(fit(values, None, [end - 1462 for end in ends]))
        assert udfs.MODEL_PREDICT(from_1900, 2)[2][0] == serial("2024-02-29") - 1462
        assert udfs.MODEL_PREDICT(years, 1)[1][0] == 2005
        assert following([day - 1462 for day in DATED["working days"][0]], 2)[1] == serial("2024-03-11") - 1462
    assert udfs.MODEL_PREDICT(from_1904, 2)[2][0] == serial("2024-02-29")


def test_weekends_and_holidays_are_counted_whether_or_not_they_have_rows():
    open_days, every_day = DATED["Golden Week"][0], days("2019-04-22", "2019-05-10")
    values = dict(zip(open_days, simulated(len(open_days)), strict=True))
    with_rows = [values.get(day, "#N/A" if day % 2 else None) for day in every_day]
    assert forecast(with_rows, order=every_day) == forecast([*values.values()], order=open_days)
    said = notes(fit(with_rows, order=every_day))
    assert "9 of 19 rows used" in said
    assert "weekend or closed days (4) and holidays (6)" in said


@pytest.mark.parametrize(
    ("stamps", "missing"),
    [
        (days("2024-01-01", "2024-03-01", [4], "2024-02-02"), "2024-02-02"),
        (days("2024-01-01", "2024-03-01", without="2024-02-02"), "2024-02-02"),
        (days("2024-01-01", "2024-02-01", range(5)) + days("2024-03-01", "2024-04-01", range(5)), "2024-02-02"),
        (serials("2023-11-30 2023-12-31 2024-01-31 2024-03-31"), "2024-02-29"),
        ([2001, 2002, 2003, 2005], "2004"),
        ([202410, 202411, 202501, 202502], "202412"),
        ([45000 + hour / 24 for hour in (0, 1, 2, 4)], "2023-03-15 03:00"),
    ],
)
def test_a_hole_is_named_unless_it_may_be_closed(stamps, missing):
    values = simulated(len(stamps))
    assert f"{missing} is missing" in reason(forecast(values, order=stamps))
    closed = numbers(forecast(values, 3, "gaps=skip", stamps))
    assert closed[0, 0] > stamps[-1]
    assert_allclose(closed[:, 1:], numbers(forecast(values))[:, 1:])
    assert "Holes closed, as gaps=skip asks: 1." in notes(fit(values, "gaps=skip", stamps))


def test_a_blank_month_names_its_cell():
    values = simulated(24)
    values[5] = None
    assert "series, row 6, column 1: there is no value for 2023-06-01" in reason(fit(values, order=MONTHS))


def test_uneven_dates_are_named_and_not_continued():
    stamps = serials("2024-01-05 2024-01-15 2024-01-25 2024-02-04 2024-02-21 2024-03-02")
    assert "row 5, column 1: 2024-02-21 follows 2024-02-04" in reason(fit(simulated(6), order=stamps))
    assert following(stamps, 2, "gaps=skip") == [1, 2]


def test_dates_stop_at_the_end_of_excels_calendar():
    assert "9999" in reason(forecast(simulated(4), 8000, None, DATED["yearly"][0]))


def test_any_stamps_give_rising_dates_or_a_reason():
    random = np.random.default_rng(0)
    for _ in range(400):
        start = random.choice([-5, 0, 1, 1990, 20231, 45000, 202401, 2958400, 20240101, 1e15, 1e99])
        gaps = random.choice([1e-9, 0.25, 1, 1, 2, 3, 7, 7, 28, 30, 31, 365, 1e5], random.integers(1, 4))
        stamps = (start + random.choice(gaps, random.integers(2, 40)).cumsum()).tolist()
        for options in ("lags=0", "lags=0; gaps=skip"):
            result = forecast(simulated(len(stamps)), 3, options, stamps)
            if len(result) == 1:
                assert reason(result)
            elif result[0][0] != "Step":
                assert np.all(np.diff([stamps[-1], *first_column(result[1:])]) > 0), stamps


@pytest.mark.parametrize(
    ("months", "due"),
    [
        ("02.2021 01.2021 12.2020 11.2020 10.2020", "2021-03-01"),
        ("11.2024 12.2024 1.2025 2.2025", "2025-03-01"),
        ("10.2024 11.2024 12.2024", "2025-01-01"),
    ],
)
@pytest.mark.parametrize("kept_as", [str, float])
def test_months_with_a_point_as_text_or_as_excel_keeps_them(months, due, kept_as):
    stamps = list(map(kept_as, months.split()))
    assert following(stamps, 1) == [serial(due)]
    assert udfs.AR_FORECAST([simulated(len(stamps))], [stamps], 1, "lags=0")[1][0] == serial(due)
