"""The Wine prefix that .ci/setup-wine prepares, with the built wheel installed in it."""

import os
import pickle
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from tests.support import ROOT

CACHE = Path(
    os.environ.get("XLREGRESS_WINE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "xlregress-wine")
)
PREFIX = CACHE / "prefix"
PYTHON = r"C:\venv\Scripts\python.exe"
XLREGRESS = r"C:\venv\Scripts\xlregress.exe"
ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Wine has stand-ins for the Visual C++ Redistributable, and a clean Windows has none.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b;msvcp140,vcomp140,concrt140=n",
    "LC_ALL": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONDONTWRITEBYTECODE": "",
}


def is_ready():
    return bool(shutil.which("wine")) and (CACHE / "ready").exists()


def run(*command):
    """Output goes to pipes: Windows Python cannot start with it in a file."""
    return subprocess.run(
        ["wine", *map(str, command)],
        env=ENVIRONMENT,
        cwd=PREFIX / "drive_c",
        input="",
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


def python(*arguments):
    done = run(PYTHON, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_addin():
    """Runs `xlregress addin install`, and gives the file that Excel would load."""
    done = run(XLREGRESS, "addin", "install")
    assert done.returncode == 0, done.stdout + done.stderr
    [path] = PREFIX.glob("drive_c/users/*/AppData/Roaming/Microsoft/Excel/XLSTART/*")
    return path


@contextmanager
def with_redistributable():
    """For a while, the Visual C++ Redistributable is installed."""
    copies = [Path(shutil.copy(dll, CACHE / "python")) for dll in (CACHE / "redistributable").iterdir()]
    try:
        yield
    finally:
        for copy in copies:
            copy.unlink()


def local_path(windows_path):
    path = PureWindowsPath(windows_path)
    return PREFIX.joinpath("dosdevices", path.drive.lower(), *path.parts[1:])


@contextmanager
def with_wheel():
    """The prefix to ourselves, with today's code in it. On leaving, its programs are stopped."""
    import fcntl

    with (CACHE / "lock").open("w") as lock, TemporaryDirectory() as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        quiet = {"env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            # Started apart, Wine's own services do not hold a command's pipes open, and last between commands.
            subprocess.run(["wineserver", "--persistent"], **quiet)
            subprocess.run(["wine", "wineboot"], **quiet)
            build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
            subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
            [wheel] = Path(folder).iterdir()
            python("-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", "--no-compile", f"Z:{wheel}")
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)


class Caller:
    """caller.py at work under Wine: the real DLL, for the simulated Excel to call."""

    local_path = staticmethod(local_path)

    def __init__(self):
        command = ["wine", PYTHON, "-I", f"Z:{Path(__file__).with_name('caller.py')}"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, env=ENVIRONMENT, cwd=PREFIX / "drive_c", **pipes)

    def ask(self, *request):
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            raise RuntimeError(self.process.stderr.read().decode(errors="replace")) from None

    def close(self):
        """Does not wait for the pipes to close: Wine's desktop may have inherited them."""
        with self.process:
            pickle.dump((), self.process.stdin)
