"""Esc during a formula. tests/host presses the key itself."""

import threading
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, repeat

import pytest

from tests.host.missing_members import XL_ERROR_HANDLER, XL_INTERRUPT
from xlregress import progress
from xlregress.functions import FUNCTIONS
from xlregress.table import ExcelError

SLOW = "=OLS_FIT(1, 1)"


@pytest.fixture
def clock(excel):
    """VBA's Timer stands still until a test moves it."""
    now = [datetime(2024, 1, 5, 12)]
    excel.model.interpreter.clock = lambda: now[0]
    return now


@pytest.fixture
def slow(monkeypatch):
    """OLS_FIT works until `release` is set, and reports no progress until `reporting` is."""
    reporting, release, ended = threading.Event(), threading.Event(), threading.Event()

    def body(*_):
        try:
            while not release.wait(0.005):
                if reporting.is_set():
                    progress.report(0.5)
        finally:
            ended.set()
        return [["fitted"]]

    monkeypatch.setitem(FUNCTIONS, "OLS_FIT", replace(FUNCTIONS["OLS_FIT"], body=body))
    yield reporting, release, ended
    release.set()


def test_the_cell_says_so_at_once_and_the_work_ends_at_its_next_report(excel, slow):
    reporting, _, ended = slow
    excel.dll.esc = iter([False, False, True])
    [[error, reason]] = excel.formula(SLOW)
    assert (error, reason[:16]) == (ExcelError.VALUE, "Stopped with Esc")
    assert not ended.is_set()
    reporting.set()
    assert ended.wait(5)
    assert excel.application.cancel_key == XL_INTERRUPT


def test_one_press_stops_the_whole_recalculation_and_not_the_next(excel, slow, clock):
    excel.language_id, excel.dll.esc = 1041, iter([False, True])
    for _ in range(3):
        assert "中止しました" in excel.formula(SLOW)[0][1]
        clock[0] += timedelta(seconds=0.2)
    assert len(excel.dll.requests) == 1
    clock[0] += timedelta(seconds=1)
    slow[1].set()
    assert excel.formula(SLOW) == "fitted"


def test_a_key_that_was_down_before_the_formula_began_does_not_stop_it(excel, slow):
    excel.dll.esc = chain([True] * 3, (slow[1].set() for _ in repeat(None)))
    assert excel.formula(SLOW) == "fitted"


@pytest.mark.parametrize("number", [18, -2147418110])
def test_esc_that_vba_or_com_notices_first_opens_no_debugger_and_repeats_nothing(excel, monkeypatch, number):
    ask, keys = excel.dll.ask, []

    def interrupted(call, *arguments):
        if call != "invoke":
            return ask(call, *arguments)
        keys.append(excel.application.cancel_key)
        return number, "interrupted", 0.0

    monkeypatch.setattr(excel.dll, "ask", interrupted)
    assert "Stopped with Esc" in excel.formula(SLOW)[0][1]
    assert keys == [XL_ERROR_HANDLER]
    assert len(excel.dll.starts) == 1
