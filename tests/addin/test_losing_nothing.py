"""A report never costs the user their data, and one button waits for another."""

import threading
from datetime import datetime, timedelta

import pytest

from tests.host.excel import CANCEL, NO, YES
from tests.host.missing_members import Record
from xlregress import progress
from xlregress.addin import buttons, orders
from xlregress.addin.conversations import in_background
from xlregress.sample_data import CITIES

LATITUDE_SLOPE = -1.1715406031


@pytest.fixture
def excel(excel):
    excel.fill("A1", [["temperature", "latitude", "longitude", "altitude"], *(city[1:] for city in CITIES)])
    excel.answers = [None]
    return excel


@pytest.mark.parametrize("name", ["data.csv", "data.txt", "data.xls", "data.ods"])
def test_saving_a_file_that_cannot_keep_a_report_keeps_its_data(excel, name):
    book = excel.book
    book.name = name
    before = excel.saved(book)
    message = excel.press("FitOls")
    assert excel.saved(book) == before
    assert f"not in {name}. Its file format" in message
    assert excel.book is not book
    assert excel.holds(LATITUDE_SLOPE)


@pytest.mark.parametrize("name", ["data.xlsx", "data.xlsm", "data.xlsb"])
def test_a_workbook_that_keeps_every_sheet_takes_the_report(excel, name):
    excel.book.name = name
    assert excel.press("FitOls") is None
    assert excel.book.name == name
    assert excel.holds(LATITUDE_SLOPE)


def test_a_workbook_that_would_round_the_model_does_not_take_it(excel):
    book = excel.book
    book.rounds_to_display = True
    assert "precision as displayed" in excel.press("FitOls")
    assert len(book.sheets_) == 1


@pytest.fixture
def work(monkeypatch):
    """Every button does work that lasts until `release` is set, or until it is stopped."""
    release, ended, started = threading.Event(), threading.Event(), []

    def lasting():
        try:
            while not release.wait(0.01):
                progress.report(0.5)
        finally:
            ended.set()
        return "done"

    def pressed(button, _):
        started.append(button)
        return "help" if button == "OpenHelp" else (yield from in_background(lasting))

    monkeypatch.setattr(buttons, "pressed", pressed)
    yield release, ended, started
    release.set()


def test_a_second_press_does_not_start_inside_the_first(excel, work):
    release, _, started = work

    def press_again():
        excel.while_waiting = lambda: None
        excel.model.run("XlrOnButton", Record(ID="OpenHelp"))
        release.set()

    excel.while_waiting = press_again
    assert excel.press("FitSvr") == "done"
    assert "still working" in excel.messages[0][0]
    assert started == ["FitSvr"]
    assert excel.press("OpenHelp") == "help"


def test_a_workbook_that_opens_in_protected_view_meanwhile_neither_freezes_nor_ends_the_work(excel, work):
    def open_a_download():
        excel.in_protected_view = True
        if len(excel.statuses) > 25:
            work[0].set()

    excel.while_waiting = open_a_download
    assert excel.press("FitSvr") == "done"


def test_after_excel_halts_the_macro_the_next_press_works_and_ends_the_old_work(excel, work):
    class Halted(BaseException):
        pass

    def halt():
        raise Halted

    excel.while_waiting = halt
    with pytest.raises(Halted):
        excel.press("FitSvr")
    excel.model.interpreter.clock = lambda: datetime.now() + timedelta(seconds=5)
    assert excel.press("OpenHelp") == "help"
    assert work[1].wait(5)


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        ([YES, "min"], "True min"),
        ([NO, None], "False max"),
        ([YES, ""], "True "),
        ([YES, False], None),
        ([CANCEL], None),
    ],
)
def test_a_button_can_ask(excel, monkeypatch, answers, told):
    def pressed(*_):
        agreed = yield from orders.ask_yes("Go on?")
        goal = yield from orders.ask_text("Goal?" * 60, "max")
        return f"{agreed} {goal}"

    monkeypatch.setattr(buttons, "pressed", pressed)
    excel.answers = list(answers)
    assert excel.press("FitSvr") == told
