"""The hot loops exist twice, under the same names: `Values`, `optimise` and `nearest_squares`."""

from types import ModuleType

from xlregress.core.compiler import install_advice, numba_failure
from xlregress.core.svr import plain
from xlregress.errors import FitError

# Up to here a fit feels instant without numba, which takes a good part of a second to load.
SMALL_ROWS = 300
MOST_PLAIN_ROWS = 20_000
# For fewer new rows, as from a formula that is filled down, preparing the known ones costs more than it saves.
FEW_ROWS = 16


def engine_for(large: bool) -> ModuleType:
    if not large or numba_failure():
        return plain
    from xlregress.core.svr import compiled

    return compiled


def engine_between(known_rows: int, new_rows: int) -> ModuleType:
    return engine_for(new_rows > FEW_ROWS and (known_rows > SMALL_ROWS or known_rows * new_rows > 1e7))


def check_practical(rows: int) -> None:
    if rows > MOST_PLAIN_ROWS and numba_failure():
        raise FitError(
            f"SVR on {rows:,} rows needs numba, which cannot load here. Without it, the limit is {MOST_PLAIN_ROWS:,} "
            f"rows. {install_advice()}",
            f"{rows:,} 行の SVR には numba が必要ですが、読み込めません。numba なしでは {MOST_PLAIN_ROWS:,} 行までです。"
            f"{install_advice()}",
        )
