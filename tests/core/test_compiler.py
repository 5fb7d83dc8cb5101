import subprocess
import sys

ASKING_AT_ONCE = """
import sys
from concurrent.futures import ThreadPoolExecutor
from xlregress.core.compiler import numba_failure
sys.path.insert(0, sys.argv[1])
print(*ThreadPoolExecutor(4).map(lambda _: numba_failure(), range(4)), sep="\\n")
"""


def test_threads_that_ask_at_once_all_hear_that_numba_does_not_load(tmp_path):
    (tmp_path / "numba.py").write_text("import time; time.sleep(0.2); raise ImportError('no DLL')")
    done = subprocess.run([sys.executable, "-c", ASKING_AT_ONCE, tmp_path], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["ImportError: no DLL"] * 4
