"""Prints the tables of docs/performance.md: `python -m tests.benchmarks [PART ...]`."""

import sys

from tests.benchmarks import (
    accuracy,
    accuracy_edges,
    alone,
    forecasts,
    honesty,
    least_squares,
    peers,
    reading,
    suggesting,
    svr_speed,
)
from xlregress.core.svr import compile_kernels

PARTS = {
    part.__name__: part
    for part in (
        *(svr_speed.svr_fit, svr_speed.svr_fit_development),
        *(peers.kernels, peers.tuning, peers.predicting, peers.others),
        *(alone.functions, alone.commands, alone.memory),
        reading.reading,
        honesty.honesty,
        *(suggesting.suggesting, suggesting.suggested_limits, suggesting.exploring),
        least_squares.least_squares,
        *(accuracy.learning, accuracy_edges.edges, accuracy_edges.intervals, accuracy_edges.longest),
        *(forecasts.forecast_accuracy, forecasts.forecast_speed, forecasts.forecast_lengths, forecasts.ar_coverage),
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {', '.join(unknown)}. The parts are {', '.join(PARTS)}.")
    compile_kernels()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
