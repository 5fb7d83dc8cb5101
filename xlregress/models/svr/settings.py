"""From options to what the solver takes."""

import math

from xlregress.core import svr as core
from xlregress.errors import FitError
from xlregress.inputs.options import Options
from xlregress.models.svr.scaling import Scaling

MAX_ROWS = 100_000


def settings_for(options: Options, scaling: Scaling) -> core.Settings:
    """The first of each setting given, and the defaults for the rest."""
    gamma = (gammas(options) or (scaling.default_gamma,))[0]
    kernel = core.Kernel(options.kernel, gamma, options.degree or 3, options.coef0)
    return core.Settings(kernel, (options.C or (1.0,))[0], (options.epsilon or (0.1,))[0])


def gammas(options: Options) -> tuple[float, ...]:
    return options.gamma or tuple(map(gamma_of, options.sigma))


def gamma_of(sigma: float) -> float:
    return 1 / (2 * sigma * sigma)


def sigma_of(gamma: float) -> float:
    return math.sqrt(0.5 / gamma)


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise FitError(
            f"There are {rows:,} rows, past SVR's limit of {MAX_ROWS:,}. Fit a sample of them, or use OLS.",
            f"{rows:,} 行あり、SVR の上限の {MAX_ROWS:,} 行を超えています。行を間引くか、OLS を使ってください。",
        )
