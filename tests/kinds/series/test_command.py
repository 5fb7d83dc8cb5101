"""xlregress forecast, whose report is also the button's."""

import csv
import json

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from tests.kinds.series.support import driven, months, numbers, sales, truth
from tests.support import column
from xlregress.cli import commands
from xlregress.udfs import SERIES_FORECAST

MONTHS = [f"{2018 + at // 12}-{at % 12 + 1:02}" for at in range(72)]


@pytest.fixture
def saved(tmp_path):
    def save(name, *rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return str(tmp_path / name)

    return save


def run(*arguments):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert not result.exit_code, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.mark.parametrize(
    ("language", "sheets"),
    [("en", "Summary Forecast Components Backtest Model"), ("ja", "概要 予測値 成分 検証 モデル")],
)
def test_it_gives_the_formula_s_forecast_and_a_report(saved, tmp_path, language, sheets):
    file, out = (
        saved("a.csv", ["month", "other", "sales"], *zip(MONTHS, sales(60, 1), sales(60), strict=False)),
        tmp_path / "r.xlsx",
    )
    found = run("forecast", file, "--y", "sales", "--json", "--out", str(out), "--options", f"language={language}")
    assert found["season"] == 12
    assert_allclose(found["forecast"], numbers(SERIES_FORECAST(column(sales(60)), column(months(60)), 12)))
    book = openpyxl.load_workbook(out)
    assert book.sheetnames == sheets.split()
    assert len(book.worksheets[0]._charts) == 3
    assert "2023-12" in [row[0] for row in book.worksheets[0].values]
    assert book.worksheets[1]["A9"].number_format in ("yyyy-mm", "yyyy/mm")


def test_drivers_are_the_columns_that_have_future_values(saved):
    values, expected, x = driven(72)
    rows = [[month[:4], month[5:], value, *more] for month, value, more in zip(MONTHS, values, x, strict=True)]
    header, future = ["year", "month", "sales", "price", "event"], [[*row[:2], "", *row[3:]] for row in rows[60:]]
    past = saved("past.csv", [*header, "cost"], *([*row, row[2] / 2] for row in rows[:60]))
    found = run("forecast", past, "--y", "sales", "--json", "--predict", saved("new.csv", header[3:], *x[60:]))
    assert [row[0] for row in found["effects"]] == ["price", "event:fair"]
    assert_allclose(np.array(found["forecast"])[:, 1], expected[60:], atol=3)
    whole = saved("all.csv", header, *rows[:60], *future)
    assert run("forecast", whole, "--y", "sales", "--json")["forecast"] == found["forecast"]
    assert "Effects of the drivers" in run("forecast", whole, "--y", "sales", "--steps", "2")
    assert "effects" not in run("forecast", whole, "--y", "sales", "--json", "--options", "ignore=price|event")


def test_a_long_table_goes_on_past_a_series_that_fails(saved, tmp_path):
    rows = [
        [shop, month, size * value]
        for month, value in zip(MONTHS, sales(48), strict=False)
        for shop, size in (("=A", 1), ("B", 3))
    ]
    file = saved(
        "long.csv",
        ["shop", "month", "sales"],
        *rows,
        ["E", "2020-01", ""],
        ["C", "2020-01", 5],
        *[["D", "2020-01", 5]] * 2,
    )
    found = run(
        "forecast", file, "--y", "sales", "--by", "shop", "--steps", "3", "--json", "--out", str(tmp_path / "r.xlsx")
    )
    assert [row[:2] for row in found["forecast"]] == [[shop, day] for shop in ("=A", "B") for day in months(51)[48:]]
    assert_allclose([row[2] for row in found["forecast"]], np.outer([1, 3], truth(51)[48:]).ravel(), rtol=0.01)
    assert "no value" in found["series"]["E"]["error"]
    assert "at least 2" in found["series"]["C"]["error"] and "repeated" in found["series"]["D"]["error"]
    assert openpyxl.load_workbook(tmp_path / "r.xlsx")["Forecast"]["A3"].data_type == "s"
    assert "Series forecast: 2 of 5" in run("forecast", file, "--y", "sales", "--by", "shop")


def test_each_series_of_a_long_table_takes_its_own_future_drivers(saved):
    values, expected, x = driven(63)
    rows = [
        [shop, month, value, *more]
        for shop in ("007", "7.10")
        for month, value, more in zip(MONTHS, values[:60], x, strict=False)
    ]
    file = saved("long.csv", ["shop", "month", "sales", "price", "event"], *rows)
    future = [
        [shop, MONTHS[at], x[at][0] + more, x[at][1]] for at in (62, 61, 60) for shop, more in (("007", 0), ("7.10", 2))
    ]
    new = saved("new.csv", ["shop", "month", "price", "event"], *future)
    found = run("forecast", file, "--y", "sales", "--by", "shop", "--predict", new, "--json")
    assert list(found["series"]) == ["007", "7.10"]
    assert_allclose([row[2] for row in found["forecast"]], [*expected[60:], *expected[60:] - 12], atol=3)


def test_fit_ar_shows_what_would_do_better(saved):
    text = run("ar", saved("a.csv", ["month", "sales"], *zip(MONTHS, sales(72), strict=True)), "--y", "sales")
    values = np.array(sales(72))
    [last_season] = [line.split()[-1] for line in text.splitlines() if "Same as last season" in line]
    assert float(last_season) == pytest.approx(np.abs(values[48:] - values[36:60]).mean(), rel=1e-5)
    assert "The automatic forecast's errors were" in text


def test_remarks_and_an_earlier_forecast_are_not_drivers(saved):
    rows = [
        [month, value, f"remark {'x' * at}", ""]
        for at, (month, value) in enumerate(zip(MONTHS, sales(36), strict=False))
    ]
    file = saved(
        "a.csv", ["month", "sales", "memo", "plan"], *rows, *([month, "", "soon", 250] for month in MONTHS[36:39])
    )
    found = run("forecast", file, "--y", "sales", "--json")
    assert "effects" not in found and len(found["forecast"]) == 12
