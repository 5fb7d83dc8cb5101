"""The add-in's own VBA, with Python in this process in place of the DLL and COM. tests/host runs the real ones."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.host.excel import Excel
from xlregress.addin import desktop, server
from xlregress.addin.build import Launch, addin_bytes

FAILED = -2147467259


def received(value):
    """What pywin32 makes of a VARIANT."""
    match value:
        case ("array", [_], items):
            return tuple(map(received, items))
        case ("array", [(low, high), _], items):
            return tuple(tuple(map(received, items[row :: high - low + 1])) for row in range(high - low + 1))
        case ("error", code):
            return code
        case ("date", serial):
            return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(days=serial)
        case ("null",):
            return None
    return value


def sent(value):
    """The VARIANT that pywin32 makes of a value."""
    if not isinstance(value, list | tuple):
        assert isinstance(value, bool | int | float | str | None)
        return ("null",) if value is None else value
    if value and all(isinstance(row, list | tuple) for row in value):
        cells = [sent(cell) for column in zip(*value, strict=True) for cell in column]
        return "array", [(0, len(value) - 1), (0, len(value[0]) - 1)], cells
    return "array", [(0, len(value) - 1)], list(map(sent, value))


class InProcess:
    local_path = Path

    def __init__(self):
        self.starts, self.requests = [], []
        self.can_start = True
        self.deaths = 0
        self.shows_dialog = False
        self.esc = iter(())  # Whether the key is down, at each look.

    def ask(self, call, *arguments):
        if call == "activate" and arguments[2] == 1:
            self.starts.append(arguments[1])
            return (0, ("object", 1)) if self.can_start else (FAILED, "Could not create Python process.")
        if call == "process_id":
            return 1
        if call != "invoke":
            return 0, None
        if self.deaths:
            self.deaths -= 1
            return FAILED, None, 0.0
        module, entry, values = map(received, arguments[2])
        assert module == server.__name__
        self.requests.append(values[2])
        [reply] = getattr(server, entry)(*values)
        return 0, sent(reply), 0.0


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "xlregress.xlam"
    path.write_bytes(addin_bytes(Launch("python.exe", "the command", "32.dll", "64.dll")))
    return path


@pytest.fixture
def excel(addin, monkeypatch):
    dll = InProcess()
    monkeypatch.setattr(desktop, "shows_dialog", lambda _: dll.shows_dialog)
    monkeypatch.setattr(desktop, "esc_is_down", lambda _: next(dll.esc, False))
    return Excel(addin, dll)
