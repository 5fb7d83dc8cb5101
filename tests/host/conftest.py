import pytest

from tests.host import wine
from tests.host.common import lacking


@pytest.fixture(scope="session")
def windows():
    """Windows Python under Wine, with the built wheel installed."""
    if not wine.is_ready():
        lacking("needs Debian's wine and wine64, and a run of .ci/setup-wine")
    with wine.with_wheel():
        yield wine


@pytest.fixture(scope="session")
def installed(windows):
    return windows.install_addin()


@pytest.fixture(scope="session")
def dll(installed):
    caller = wine.Caller()
    yield caller
    caller.close()
