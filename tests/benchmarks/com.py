"""Times formulas across COM under Wine: `python -m tests.benchmarks.com`, after .ci/setup-wine.

The clock covers what Excel would wait for: the two COM calls of a formula, with the arguments already in VARIANTs.
It leaves out Excel's reading of the range and the add-in's VBA. "In process" is the same call without COM.
"""

import statistics
import time

import numpy as np

from tests.host import wine
from xlregress.addin import server
from xlregress.addin.build import read_addin
from xlregress.functions import FUNCTIONS

FILLED_ROWS = 5_000


def as_variant(cells):
    if not isinstance(cells, list):
        return cells
    return (
        "array",
        [(1, len(cells)), (1, len(cells[0]))],
        [cell for column in zip(*cells, strict=True) for cell in column],
    )


def as_list(*items):
    return "array", [(0, len(items) - 1)], list(items)


class Server:
    def __init__(self, dll, addin):
        launch, self.build = read_addin(addin)
        self.dll, self.kept = dll, {}
        _, (_, self.address) = dll.ask("activate", launch.dll64, launch.command, 1)

    def seconds(self, name, *arguments):
        """As the VBA does, a range that Python has kept is sent as its ticket."""
        kept = [self.kept.get(position, ("", None)) for position in range(len(arguments))]
        tickets = [ticket if cells == earlier else "" for cells, (ticket, earlier) in zip(arguments, kept, strict=True)]
        sent = [None if ticket else as_variant(cells) for ticket, cells in zip(tickets, arguments, strict=True)]
        request = as_list(self.build, "en", as_list(name, False, False, None, 0, as_list(*tickets), *sent))
        status, reply, seconds = self.dll.ask("invoke", self.address, "CallUDF", [server.__name__, "formula", request])
        assert status == 0 and reply[2][0] == 0, reply
        self.kept |= {position: (ticket, arguments[position]) for position, ticket in enumerate(reply[2][3:]) if ticket}
        return seconds


def in_process(name, *arguments):
    start = time.perf_counter()
    FUNCTIONS[name](*arguments)
    return time.perf_counter() - start


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(size=(rows, 10))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 10 * x[:, 3] + rng.normal(size=rows)
    return y[:, None].tolist(), x.tolist()


def cases():
    """A label, a function, and the arguments of each call. The first call is a warm-up."""
    y, x = table(10_000)
    yield "Func1", "Func1", [([x[0]], [row], 2.0) for row in x[:200]]
    yield "OLS_PREDICT, 10,000 x 10", "OLS_PREDICT", [table(10_000, seed) for seed in range(4)]
    yield "SVR_PREDICT, 10,000 x 10", "SVR_PREDICT", [table(10_000, seed) for seed in range(3)]
    yield "The same, unchanged", "SVR_PREDICT", [(y, x)] * 4
    for fit, rows in ("OLS_FIT", 1_000), ("SVR_FIT", 100), ("SVR_FIT", 1_000):
        model = [list(row) for row in FUNCTIONS[fit](y[:rows], x[:rows])]
        model = [[cell if isinstance(cell, float | str | bool) else str(cell) for cell in row] for row in model]
        label = f"MODEL_PREDICT on {fit} of {rows:,} rows"
        yield f"{label}, one filled-down cell", "MODEL_PREDICT", [(model, [row]) for row in x[:60]]
        yield (
            f"{label}, {FILLED_ROWS:,} rows in one formula",
            "MODEL_PREDICT",
            [(model, x[at : at + FILLED_ROWS]) for at in range(4)],
        )


def main():
    with wine.with_wheel():
        addin, dll = wine.install_addin(), wine.Caller()
        dll.ask("load", read_addin(addin)[0].dll64)
        start = time.perf_counter()
        python = Server(dll, addin)
        python.seconds("Func1", 0.0, 1.0, 1.0)
        print(f"Starting Python and the first answer: {time.perf_counter() - start:.1f} s\n")
        print("| Call | Across COM, ms | In process, ms |\n|---|---|---|")
        for label, name, calls in cases():
            across, inside = (
                1000 * statistics.median([timed(name, *arguments) for arguments in calls][1:])
                for timed in (python.seconds, in_process)
            )
            print(f"| {label} | {across:.1f} | {inside:.2f} |", flush=True)
        dll.close()


if __name__ == "__main__":
    main()
