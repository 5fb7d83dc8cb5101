import json
import os
import subprocess
import sys

import openpyxl
import pytest

from tests.support import ROOT
from xlregress.cli import main
from xlregress.files.tables import read_table
from xlregress.sample_data import CITIES, CITY_HEADERS, CROPS, generated_prices
from xlregress.udfs import AR_FORECAST

CROPS_CSV = ROOT / "workbooks" / "crops.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with the lecture's tables, and gives its output or its line of complaint."""
    monkeypatch.chdir(tmp_path)
    tables = {
        "cities.csv": [CITY_HEADERS, *CITIES],
        "new.csv": [
            ("altitude", "city", "latitude", "longitude"),
            (59.3, "Kobe", 34.68, 135.18),
            ("", "Nara", 34.7, 135.8),
        ],
        "prices.csv": [("date", "price"), *generated_prices(60)[::-1]],
    }
    for name, rows in tables.items():
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))

    def run(*words, fails=False):
        monkeypatch.setattr(sys, "argv", ["xlregress", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr().out
        assert bool(ended.value.code) == fails, ended.value.code
        if fails:
            assert not output and "\n" not in ended.value.code
        return ended.value.code if fails else output

    return run


def test_the_articles_fit(run):
    assert [tuple(map(float, line.split(","))) for line in CROPS_CSV.read_text().splitlines()[1:]] == list(CROPS)
    figures = json.loads(
        run("svr", CROPS_CSV, "--y", "height", "--options", "C=40; epsilon=0.1; sigma=2; scale=no", "--json")
    )
    assert figures["objective"] == pytest.approx(462.2953447313, abs=1e-9)
    assert figures["intercept"] == pytest.approx(55.7584801759, abs=1e-9)
    assert figures["rows_used"] == 12


def test_svr_tunes_only_what_is_not_given(run):
    figures = json.loads(run("svr", "cities.csv", "--y", "temperature", "--options", "epsilon=0.07", "--json"))
    assert figures["epsilon"] == 0.07
    assert (figures["C"], figures["gamma"]) != (1, 1 / 3)


def test_predicting_kobe(run):
    words = ["ols", "cities.csv", "--y", "Temperature", "--predict", "new.csv", "--options", "interval=prediction"]
    kobe, nara = json.loads(run(*words, "--json"))["predictions"]
    assert kobe == pytest.approx([0.2301486606, -3.61318, 4.07348], abs=1e-5)
    assert nara == [None] * 3
    text = run(*words, "--out", "report.xlsx")
    assert "0.230149" in text and "0.924618" in text and '"city" left out' in text
    sheet = openpyxl.load_workbook("report.xlsx")["Predictions"]
    header, first, _ = sheet.values
    assert header[:2] + header[5:] == ("Row", "city", "latitude", "longitude", "altitude")
    assert first == pytest.approx((2, "Kobe", *kobe, 34.68, 135.18, 59.3))
    assert sheet.auto_filter.ref == "A1:H3"


@pytest.mark.parametrize("order", [[], ["--order", "date"], ["--order", "newest_first"]])
def test_a_newest_first_series(run, order):
    expected = AR_FORECAST([[price] for _, price in generated_prices(60)], None, 2)
    forecast = json.loads(run("ar", "prices.csv", "--y", "price", "--steps", "2", "--json", *order))["forecast"]
    assert [row[1] for row in forecast] == pytest.approx([row[1] for row in expected[1:]])


def test_text_output_has_dates_and_follows_the_language(run):
    text = run("ar", "prices.csv", "--y", "price", "--options", "language=ja")
    assert "2024-03-28" in text and "予測値" in text


def test_nothing_is_overwritten_without_force_and_never_the_data(run, tmp_path):
    words = ["ols", "cities.csv", "--y", "temperature", "--out", "a.xlsx"]
    (tmp_path / "a.xlsx").write_text("mine")
    assert "--force" in run(*words, fails=True)
    assert (tmp_path / "a.xlsx").read_text() == "mine"
    run(*words, "--force")
    assert "the data itself" in run("ols", "a.xlsx", "--y", "y", "--out", "a.xlsx", "--force", fails=True)
    written = run("samples", "out").splitlines()
    assert written and all(map(openpyxl.load_workbook, written))
    assert "--force" in run("samples", "out", fails=True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("ols cities.csv --y temperatur", 'Did you mean "temperature"'),
        ("ols cities.csv --y city", "Wakkanai"),
        ("ols nowhere.csv --y y", "does not exist"),
        ("ols cities.csv", "--y"),
        ("ols cities.csv --y 2 --options C=1", "does not apply"),
        ("ols cities.csv --y 2 --encoding klingon", "--encoding"),
        ("ols cities.csv --y 2 --out nowhere/a.xlsx", "folder"),
        ("ols cities.csv --y 2 --predict prices.csv", 'no column "latitude"'),
        ("ar prices.csv --y price --steps 0", "--steps"),
    ],
)
def test_bad_input_is_one_line(run, words, said):
    assert said in run(*words.split(), fails=True)


def test_a_real_process_reports_failure_on_standard_error():
    done = subprocess.run(
        [sys.executable, "-m", "xlregress", "ols", CROPS_CSV, "--y", "z"], capture_output=True, text=True, cwd=ROOT
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    script = "from xlregress.cli import main, printing; printing._QUIET_SECONDS = 0; main()"
    ours, theirs = os.openpty()
    subprocess.run(
        [sys.executable, "-c", script, "ols", CROPS_CSV, "--y", "height"],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        cwd=ROOT,
        check=True,
        timeout=60,
    )
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "Cross-validating" in shown and "100%" in shown


def figures(run, tmp_path, kind, table, *words, new=None):
    (tmp_path / "table.csv").write_text(table, encoding="utf-8")
    (tmp_path / "new.csv").write_text(new or "", encoding="utf-8")
    return json.loads(run(kind, "table.csv", "--json", *words, *["--predict", "new.csv"] * bool(new)))


def test_column_numbers_count_y_and_a_year_may_be_a_name(run, tmp_path):
    table = "2024,2023,z\n" + "".join(f"{2000 + 2 * z},{2000 + z * z},{z}\n" for z in range(6))
    found = figures(run, tmp_path, "ols", table, "--y", "2024", "--options", "ignore=2")
    assert (found["rows_used"], found["intercept"], found["r2"]) == (6, pytest.approx(2000), pytest.approx(1))


def test_every_row_to_predict_gets_a_result_in_the_fitted_files_convention(run, tmp_path):
    found = figures(run, tmp_path, "ols", "g,y\na,1\nb,5\na,3\nb,7\n", "--y", "y", new="g\na\n\nb\nc\n")
    assert found["predictions"] == [pytest.approx(2), None, pytest.approx(6), None]
    found = figures(run, tmp_path, "ols", "x;y\n500;0,5\n1.000;1\n2.000;2\n", "--y", "y", new="x\n1.500\n")
    assert found["predictions"] == [pytest.approx(1.5)]


@pytest.mark.parametrize(
    ("header", "stamp", "following"),
    [
        ("年度,月", lambda at: f"{2022 + at // 12},{(at + 3) % 12 + 1}", 202404),
        ("Fiscal Year,Month", lambda at: f"{2022 + at // 12},{(at + 9) % 12 + 1}", 1),
        ("年,月,日", lambda at: f"2024,1,{at + 1}", 20240125),
        ("Date", lambda at: f"2024-01-{at + 1:02} 00:00:00-05:00", 45316),
        ("Jahr", lambda at: 2000 + at, 2024),
        ("Datum", lambda at: f"01.{at % 12 + 1:02}.{2022 + at // 12}", 45292),
        ("Monat", lambda at: f"{at % 12 + 1:02}.{2022 + at // 12}", 45292),
    ],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_a_newest_first_file_is_put_in_order(run, tmp_path, delimiter, header, stamp, following):
    table = f"{header},y\n" + "".join(f"{stamp(at)},{100 + at}\n" for at in reversed(range(24)))
    found = figures(
        run, tmp_path, "ar", table.replace(",", delimiter), "--y", "y", "--options", "transform=diff; lags=0"
    )
    assert found["forecast"][0][:2] == [following, pytest.approx(124)]


def test_one_column_with_decimal_commas(run, tmp_path):
    found = figures(run, tmp_path, "ar", "Kurs\n101,5\n102,25\n99\n100,25\n", "--y", "Kurs", "--options", "lags=0")
    assert found["mean"] == pytest.approx(100.75)


def test_the_command_settles_what_the_comma_of_two_whole_numbers_is(run, tmp_path):
    (tmp_path / "a.csv").write_text("1,3\n2,5\n3,7\n4,9\n")
    (tmp_path / "x.csv").write_text("1,5\n3\n")
    assert json.loads(run("ols", "a.csv", "--y", 2, "--predict", "x.csv", "--json"))["predictions"] == [4, 7]
    assert json.loads(run("ar", "a.csv", "--y", 2, "--json"))["sample_mean"] == 6
    assert json.loads(run("ar", "a.csv", "--y", 1, "--order", 2, "--json"))["sample_mean"] == 2.5
    assert "one number or two columns" in run("ar", "a.csv", "--y", 1, fails=True)


def test_codes_in_a_file_keep_their_zeros(run, tmp_path):
    (tmp_path / "parts.csv").write_text("section,y\n1.1,1\n1.10,10\n1.2,20\n1.1,3\n1.10,12\n1.2,24\n")
    (tmp_path / "asked.csv").write_text("section\n1.10\n")
    found = run("ols", "parts.csv", "--y", "y", "--options", "categories=section", "--predict", "asked.csv", "--json")
    assert json.loads(found)["predictions"] == pytest.approx([11])
    assert json.loads(found)["intercept"] == pytest.approx(2)
    (tmp_path / "parts.csv").write_text("section,y\n" + "1.1,1\n1.10,10\nannex,5\nindex,6\npreface,7\n" * 2)
    found = run("ols", "parts.csv", "--y", "y", "--predict", "asked.csv", "--json")
    assert json.loads(found)["predictions"] == pytest.approx([10])


@pytest.mark.parametrize(
    ("training", "options", "asked", "expected"),
    [
        ("m,y\n" + "".join(f"{month:02}.2023,{month}\n" for month in range(1, 13)), "", "m\n11.2023\n", 11),
        ("m,y\n1.5,3\n2.25,4.5\n4.5,9\n7.75,15.5\n", "", "m\n01.2024\n", 2.4048),
        ("5,1.1,1\n9,1.10,10\n2,1.1,3\n4,1.10,12\n", "categories=2; ignore=1", "1.10\n", 11),
        (",a,g,y\n,5,1.1,1\n,9,1.10,10\n,2,1.1,3\n,4,1.10,12\n", "categories=2; ignore=1", "g\n1.10\n", 11),
    ],
)
def test_the_file_to_predict_is_read_as_the_training_file_was(run, tmp_path, training, options, asked, expected):
    (tmp_path / "training.csv").write_text(training)
    (tmp_path / "asked.csv").write_text(asked)
    y = "y" if "y" in training else "3"
    found = run("ols", "training.csv", "--y", y, "--options", options, "--predict", "asked.csv", "--json")
    assert json.loads(found)["predictions"] == pytest.approx([expected], rel=0.003)


def test_a_file_that_appears_during_the_fit_is_not_replaced(run, tmp_path, monkeypatch):
    def read_while_another_writes(*arguments, **named):
        (tmp_path / "report.xlsx").write_text("theirs")
        return read_table(*arguments, **named)

    monkeypatch.setattr("xlregress.cli.job.read_table", read_while_another_writes)
    assert "--force" in run("ols", CROPS_CSV, "--y", "height", "--out", "report.xlsx", fails=True)
    assert (tmp_path / "report.xlsx").read_text() == "theirs"


def test_suggestions(run):
    words = ["ols", CROPS_CSV, "--y", "height", "--suggest", "max", "--limits", "fed weekly=1", "--options", "count=1"]
    [best] = json.loads(run(*words, "--json"))["suggestions"]
    assert best["inputs"] == {"fed fortnightly": 0, "fed weekly": 1, "long daylight": 1}
    assert best["lower"] < best["prediction"] == pytest.approx(60 + 1 / 3)
    assert "60.3333" in run(*words, "--out", "report.xlsx")
    assert list(openpyxl.load_workbook("report.xlsx")["Suggestions"].values)[-1][:3] == (0, 1, 1)
    assert "--suggest" in run(*words[:4], *words[6:8], fails=True)


def test_a_suggested_date_is_a_date(run, tmp_path):
    (tmp_path / "days.csv").write_text(
        "day,y\n" + "".join(f"2024-03-{day:02},{day + day % 2}\n" for day in range(1, 21))
    )
    words = ["ols", "days.csv", "--y", "y", "--suggest", "max", "--limits", "day<=2024-03-15", "--json"]
    assert json.loads(run(*words))["suggestions"][0]["inputs"] == {"day": "2024-03-15"}
