"""A headless LibreOffice with a profile of its own, in which our functions are those of xlregress.udfs."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from tests.host.common import lacking
from xlregress import udfs
from xlregress.functions import FUNCTIONS

SYSTEM_PYTHON = "/usr/bin/python3"
SYSTEM_PATH = "/usr/bin:/bin"


class Office:
    """Each method of the driver's Office, called across a pipe. `called` lists the functions that cells have called."""

    def __init__(self, driver):
        self._driver, self.called = driver, []

    def __getattr__(self, name):
        return lambda *arguments: self._request([name, *arguments])

    def _request(self, message):
        while True:
            print(json.dumps(message, default=str), file=self._driver.stdin, flush=True)
            line = self._driver.stdout.readline()
            assert line, "LibreOffice's driver has stopped: see its standard error"
            reply = json.loads(line)
            if "result" in reply:
                return reply["result"]
            self.called.append(name := reply["call"])
            message = getattr(udfs, name)(*reply["arguments"][: len(FUNCTIONS[name].parameters)])


def _is_installed():
    if not (shutil.which("soffice", path=SYSTEM_PATH) and Path(SYSTEM_PYTHON).exists()):
        return False
    return subprocess.run([SYSTEM_PYTHON, "-I", "-c", "import uno"], capture_output=True).returncode == 0


@contextmanager
def running(profile, with_functions):
    if not _is_installed():
        lacking("LibreOffice is not installed (Debian's libreoffice-calc and python3-uno)")
    command = [SYSTEM_PYTHON, "-I", Path(__file__).with_name("libreoffice_driver.py"), profile, uuid4().hex]
    environment = {"PATH": SYSTEM_PATH, "HOME": str(profile), "LANG": "C.UTF-8"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, env=environment, start_new_session=True) as driver:
        try:
            office = Office(driver)
            if with_functions:
                office.declare({name: len(function.parameters) for name, function in FUNCTIONS.items()})
            yield office
            driver.stdin.close()
            driver.wait(60)
        finally:
            # The group holds the driver and its LibreOffice, and nothing else.
            with suppress(ProcessLookupError):
                os.killpg(driver.pid, signal.SIGKILL)
