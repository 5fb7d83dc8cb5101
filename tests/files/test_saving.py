"""Output files: whole or absent, with the old one's permissions, and never over one unasked."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from xlregress.errors import UserError
from xlregress.files.saving import saving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX's permissions and signals")

WRITING = """
import pathlib, sys, time
from xlregress.cli.outputs import end_on_signals
from xlregress.files.saving import saving
end_on_signals()
with saving(pathlib.Path(sys.argv[1]), True) as file:
    print(flush=True)
    time.sleep(60)
"""


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "report.xlsx"
    assert not list(tmp_path.glob(".*")), "an unfinished file was left"


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_also_while_it_is_written(path, mode):
    path.write_text("old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    with saving(path, replace=True) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
        file.write(b"new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)
    assert path.stat().st_mtime > 0


def test_a_link_stays_a_link(path):
    (real := path.with_name("real.xlsx")).write_text("old")
    path.symlink_to(real)
    with saving(path, replace=True) as file:
        file.write(b"new")
    assert path.is_symlink()
    assert real.read_text() == "new"


def test_a_file_that_appears_meanwhile_stays(path):
    with pytest.raises(UserError, match="--force"), saving(path, replace=False):
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_sigterm_leaves_the_old_file_and_nothing_else(path):
    path.write_text("old")
    command = [sys.executable, "-c", WRITING, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        assert len(list(path.parent.iterdir())) == 2
        process.send_signal(signal.SIGTERM)
        assert process.wait(20)
    assert path.read_text() == "old"
