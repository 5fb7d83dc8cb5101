"""Time and memory where there is no peer to set beside them."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.datasets import Dataset, friedman
from tests.benchmarks.timing import afresh, cells, heading, in_new_process, row, seconds, shown
from xlregress import udfs
from xlregress.inputs.grid import read_grid

FRIEDMAN = Dataset("friedman", friedman, 0)


def calls(rows):
    x, y = FRIEDMAN.load(rows)
    known = cells(y), cells(x)
    prices = cells(100 * np.exp(np.cumsum(y) / 1000)), cells(np.arange(rows) + 36526.0)
    svr, ols = udfs.SVR_FIT(*known), udfs.OLS_FIT(*known)
    few = rows // 10
    gram = udfs.SVR_KERNEL(known[1][:few], 2.0)
    a = udfs.SVR_DUAL(gram, known[0][:few], 10.0, 0.1)
    return {
        "`SVR_FIT`": (udfs.SVR_FIT, *known),
        "`SVR_PREDICT` with intervals and domain": (udfs.SVR_PREDICT, *known, None, "interval=prediction; domain=yes"),
        "`SVR_TUNE`, RBF": (udfs.SVR_TUNE, *known, "kernel=rbf"),
        "`SVR_TUNE`, linear": (udfs.SVR_TUNE, *known, "kernel=linear"),
        "`MODEL_CV`": (udfs.MODEL_CV, svr, *known),
        "`MODEL_IMPORTANCE`": (udfs.MODEL_IMPORTANCE, svr, *known),
        "`MODEL_YRANDOM`": (udfs.MODEL_YRANDOM, svr, *known),
        "`MODEL_EFFECT`": (udfs.MODEL_EFFECT, svr, known[1], "x1"),
        "`MODEL_SUGGEST`": (udfs.MODEL_SUGGEST, svr, known[1], "max"),
        "`MODEL_TEST`": (udfs.MODEL_TEST, ols, "x1|x2"),
        "`SERIES_FORECAST`": (udfs.SERIES_FORECAST, *prices, 12.0),
        "`SERIES_BACKTEST`": (udfs.SERIES_BACKTEST, *prices, 12.0),
        "`MODEL_SCORE`": (udfs.MODEL_SCORE, svr, *known),
        "`MODEL_INFO`": (udfs.MODEL_INFO, svr, "r2"),
        "`OLS_PREDICT` with intervals": (udfs.OLS_PREDICT, *known, None, "interval=prediction"),
        "`MODEL_RESIDUALS`": (udfs.MODEL_RESIDUALS, ols, *known),
        "`LOG_RETURNS`": (udfs.LOG_RETURNS, *prices),
        "`AR1_STATS`": (udfs.AR1_STATS, *prices),
        "`AR_FORECAST`": (udfs.AR_FORECAST, *prices, 12.0, "lags=auto; transform=logreturn"),
        "`AR_BACKTEST`": (udfs.AR_BACKTEST, *prices, "lags=auto; transform=logreturn"),
        "`SVR_KERNEL`, a tenth of the rows": (udfs.SVR_KERNEL, known[1][:few], 2.0),
        "`SVR_DUAL`, a tenth of the rows": (udfs.SVR_DUAL, gram, known[0][:few], 10.0, 0.1),
        "`SVR_INTERCEPT`, a tenth of the rows": (udfs.SVR_INTERCEPT, a, gram, known[0][:few], 10.0, 0.1),
        "`Func2`, a tenth of the rows": (udfs.Func2, a, gram, known[0][:few], 0.1),
        "`Funcf`, a tenth of the rows": (udfs.Funcf, a, [gram[0]], 0.0),
        "`Func1`": (udfs.Func1, known[1][:1], known[1][1:2], 2.0),
    }


def functions():
    heading("Each function, on Friedman data with 10 columns", "Function", "500 rows", "5,000 rows")
    sizes = [calls(rows) for rows in (500, 5000)]
    for name in sizes[0]:
        row(name, *(shown(seconds(afresh(*size[name]))) for size in sizes))

    def filled_down(model):
        # Each call gets cells of its own, as it does from Excel.
        copies = [
            tuple(tuple(cell + 0.0 if type(cell) is float else cell for cell in cells) for cells in model)
            for _ in range(2)
        ]
        new = cells(FRIEDMAN.load(5000)[0])
        return shown(seconds(lambda: [udfs.MODEL_PREDICT(copies[at % 2], [sample]) for at, sample in enumerate(new)]))

    row("`MODEL_PREDICT` filled down 5,000 rows", *(filled_down(size["`MODEL_INFO`"][1]) for size in sizes))
    table = cells(np.random.default_rng(0).normal(size=(100_000, 20)))
    ours, numpy = seconds(partial(read_grid, table, "x")), seconds(partial(np.array, table))
    print(f"\nReading 100,000 x 20 cells takes {shown(ours)}, and `np.array(cells)` {shown(numpy)}.")


def commands():
    heading("The command line, in a new process", "Command", "500 rows", "5,000 rows")
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{rows}.csv") for rows in (500, 5000)]
        for table in tables:
            x, y = FRIEDMAN.load(int(table.stem))
            np.savetxt(table, np.column_stack([y, x]), "%.6f", ",", header=",".join("yabcdefghij"), comments="")
        for kind in ("svr", "ols", "ar", "forecast"):
            for flags in ([], ["--out", f"{folder}/report.xlsx", "--force"]):
                lines = ([sys.executable, "-m", "xlregress", kind, table, "--y", "y", *flags] for table in tables)
                times = (seconds(partial(subprocess.run, line, check=True, capture_output=True)) for line in lines)
                row(f"`xlregress {' '.join([kind, *flags[:1]])}`", *map(shown, times))


MEASURED = """
import time
from tests.benchmarks.alone import FRIEDMAN, cells, udfs
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) / 1024
x, y = FRIEDMAN.load({rows})
known = cells(y), cells(x)
model = udfs.SVR_FIT(known[0][:2000], known[1][:2000])
before, start = peak(), time.perf_counter()
{work}
print(time.perf_counter() - start, before, peak())
"""


def memory():
    heading("Peak memory of the whole process", "Work", "Time", "Before the call", "Peak")
    cases = [
        *(("`SVR_FIT`", rows, "udfs.SVR_FIT(*known)") for rows in (10_000, 100_000)),
        ("`SVR_FIT`, C = 1", 100_000, "udfs.SVR_FIT(*known, 'C=1')"),
        *(("`MODEL_PREDICT`", rows, "udfs.MODEL_PREDICT(model, known[1])") for rows in (100_000, 1_000_000)),
        *(("`OLS_FIT`", rows, "udfs.OLS_FIT(*known)") for rows in (100_000, 1_000_000)),
    ]
    for name, rows, work in cases:
        taken, before, peak = map(float, in_new_process(MEASURED.format(rows=rows, work=work)).split())
        row(f"{name}, {rows:,} x 10", shown(taken), f"{before:,.0f} MB", f"{peak:,.0f} MB")
