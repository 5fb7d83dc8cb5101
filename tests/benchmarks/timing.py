"""What the parts of the benchmark share."""

import subprocess
import sys
import time

import numpy as np

from tests.support import ROOT
from xlregress.table import ExcelError
from xlregress.worksheet import cache


def seconds(work, budget=1.5, most=9):
    """The best of as many runs as fit in the budget, and of one at least."""
    times = []
    while not times or (sum(times) + min(times) < budget and len(times) < most):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def afresh(function, *arguments):
    """A call of a worksheet function that can reuse nothing from an earlier one, and must succeed."""

    def work():
        cache.entries.clear()
        result = function(*arguments)
        assert not isinstance(result if not isinstance(result, list | tuple) else result[0][0], ExcelError), result
        return result

    return work


def cells(values):
    """An array as Excel sends it: a tuple of rows."""
    return tuple(map(tuple, np.asarray(values).reshape(len(values), -1).tolist()))


def in_new_process(code):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, capture_output=True, text=True).stdout


def shown(time_taken):
    return f"{time_taken:.3g} s" if time_taken >= 1 else f"{1000 * time_taken:.3g} ms"


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*values):
    print(f"| {' | '.join(map(str, values))} |", flush=True)


def ratios(values):
    return " / ".join(f"{value:.1f}" for value in values)


def summary(values):
    return f"{np.exp(np.log(values).mean()):.1f} (least {np.min(values):.1f})"
