"""Fit SVR, Fit OLS and Fit AR on a table."""

import tempfile
import threading

import pytest

from tests.host.excel import CANCEL, NO, WARNING, YES
from tests.host.missing_members import press_esc
from xlregress import progress
from xlregress.addin.buttons import table_fit
from xlregress.host import date_epoch
from xlregress.inputs.body import Body
from xlregress.reports.analysis import Request
from xlregress.sample_data import CITIES, generated_prices, generated_sales
from xlregress.udfs import SERIES_FORECAST

CITY_TABLE = [["city", "temperature", "latitude", "longitude", "altitude"], *([c[0].en, *c[1:]] for c in CITIES)]
LATITUDE_SLOPE = -1.1715406031


@pytest.fixture
def excel(excel, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    excel.fill("C5", CITY_TABLE)
    excel.do('Range("D9").Select')
    excel.answers = [None]
    yield excel
    assert list(tmp_path.iterdir()) == [], "a temporary file was left behind"


@pytest.fixture
def analysed(monkeypatch):
    """The request for each analysis, with the date system that it was made under."""
    seen = []

    def recording(*arguments):
        seen.append((Request(*arguments), date_epoch().year))
        return seen[-1][0]

    monkeypatch.setattr(table_fit, "Request", recording)
    return seen


@pytest.mark.parametrize("button", ["FitSvr", "FitOls"])
def test_a_report_arrives_as_new_sheets(excel, button):
    book, before = excel.book, excel.sheet.rows()
    assert excel.press(button) is None
    assert excel.prompts == ["The table is C5:G25. Click a cell in the column to predict."]
    assert excel.model.workbooks() == [book]
    assert book.active_sheet is book.sheets_[1]
    assert excel.model.sheet(1).rows() == before
    assert excel.holds(LATITUDE_SLOPE) == (button == "FitOls")


def test_a_second_report_takes_other_names(excel):
    excel.press("FitOls")
    added = len(excel.book.sheets_) - 1
    excel.do("Worksheets(1).Activate")
    excel.answers = [None]
    assert excel.press("FitOls") is None
    assert len(excel.book.sheets_) == 1 + 2 * added


def test_forecast_takes_its_drivers_and_steps_from_the_rows_that_are_planned(excel):
    rows = generated_sales(40)
    excel.fill("J1", [["month", "sales", "promotion"], *rows[:36], *([day, None, plan] for day, _, plan in rows[36:])])
    excel.do('Range("K3").Select')
    assert excel.press("FitSeries") is None
    assert [sheet.name for sheet in excel.book.sheets_[1:]] == [
        "Summary",
        "Forecast",
        "Components",
        "Backtest",
        "Model",
    ]
    expected = SERIES_FORECAST(
        [[row[1]] for row in rows[:36]],
        None,
        4,
        "season=12",
        *([[row[2]] for row in part] for part in (rows[:36], rows[36:])),
    )
    assert excel.holds(expected[-1][1])


def test_ar_runs_in_the_workbooks_date_system_and_excels_language(excel, analysed):
    excel.fill("J1", [["date", "price"], *generated_prices(60)[::-1]])
    excel.do('Range("K3").Select')
    excel.language_id, excel.book.date1904 = 1041, True
    assert excel.press("FitAr") is None
    [(request, epoch)] = analysed
    assert (request.y, epoch) == (1, 1904)
    assert not excel.book.sheets_[1].name.isascii()


@pytest.mark.parametrize(("button", "orders"), [(YES, ["oldest_first"]), (NO, ["newest_first"]), (CANCEL, [])])
def test_a_series_without_dates_is_not_taken_to_run_either_way(excel, analysed, button, orders):
    excel.fill("J1", [[price] for _, price in generated_prices(40)])
    excel.do('Range("J3").Select')
    excel.answers = [None, button]
    assert excel.press("FitAr") is None
    assert [request.order for request, _ in analysed] == orders


def test_dates_that_only_their_format_shows_order_the_rows(excel, analysed):
    excel.fill(
        "J1", [["obs", "price"], *([9000.0 - row, price] for row, (_, price) in enumerate(generated_prices(40)))]
    )
    excel.do('Range("J2:J41").NumberFormat = "yyyy-mm-dd": Range("K3").Select')
    assert excel.press("FitAr") is None
    assert len(excel.prompts) == 1
    assert analysed[0][0].table.origin(0).is_dated


@pytest.mark.parametrize(
    ("selecting", "click", "shape", "y"),
    [
        ('Range("D5:F15").Select', None, (11, 3), "longitude"),
        ('Range("C:G").Select', "E1", (25, 5), "latitude"),
        ('Range("E:E").Select', None, (21, 5), "latitude"),
        ('ActiveSheet.ListObjects.Add 1, Range("C5:F20"), , 1', "D:D", (16, 4), "temperature"),
    ],
)
def test_the_table_and_y_follow_the_selection_and_the_click(excel, analysed, selecting, click, shape, y):
    excel.do(selecting)
    excel.answers = [click]
    assert excel.press("FitOls") is None
    [(request, _)] = analysed
    assert (request.table.numbers.shape, Body.in_table(request.table, request.y, request.options).y_name) == (shape, y)


def test_the_options_box_reaches_the_fit_and_is_shown(excel, analysed):
    excel.type_options("ignore=altitude")
    excel.press("FitOls")
    assert excel.prompts[0].endswith("Options: ignore=altitude")
    assert analysed[0][0].options.ignore == ("altitude",)
    excel.type_options("ignor=altitude")
    assert "Did you mean ignore?" in excel.press("FitOls")


@pytest.mark.parametrize(
    ("change", "click", "cause"),
    [
        ('Range("A1").Select', None, "There is no table at A1"),
        ('Range("K1:M9").Select', None, "There is no table at K1:M9"),
        ('Range("C5:D25,F5:G25").Select', None, "separate ranges"),
        ('Range("F11").Value = "12 m"', None, 'Sheet1!C5:G25, row 11, column "longitude"'),
        ("", "A1", "not in one column"),
        ("", "D5:E5", "not in one column"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(excel, change, click, cause):
    excel.do(change)
    excel.answers = [click]
    assert cause in excel.press("FitOls")
    assert excel.messages[0][1] == WARNING
    assert len(excel.book.sheets_) == len(excel.model.workbooks()) == 1


def test_without_a_workbook_it_says_so(excel):
    excel.do("ActiveWorkbook.Close False")
    assert "Protected View" in excel.press("FitSvr")


def test_cancel_ends_quietly(excel):
    excel.answers = [False]
    assert excel.press("FitOls") is None
    assert len(excel.book.sheets_) == 1


def test_a_workbook_that_takes_no_sheets_gets_its_report_beside_it(excel):
    book = excel.book
    excel.do("ActiveWorkbook.Protect , True")
    assert "The report is in the new workbook" in excel.press("FitOls")
    assert len(book.sheets_) == 1
    assert excel.book is not book
    assert excel.holds(LATITUDE_SLOPE)


def test_progress_shows_and_esc_stops_the_work(excel, monkeypatch):
    ended = threading.Event()

    def endless(*_, **__):
        try:
            with progress.stage(0, 1, "Tuning"):
                while not ended.wait(0.01):
                    progress.report(0.5)
        finally:
            ended.set()

    monkeypatch.setattr(table_fit, "xlsx_bytes", endless)
    excel.while_waiting = lambda: excel.statuses[-1] == "xlregress: 95%  Tuning  (Esc to stop)" and press_esc(excel)
    assert excel.press("FitOls") is None
    assert ended.wait(5)
    assert len(excel.book.sheets_) == len(excel.model.workbooks()) == 1
