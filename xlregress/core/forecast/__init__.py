"""The automatic forecast, on arrays of floats. docs/methods/forecasting.md describes the model.

A series is its values at even steps, with NaN for a hole. Drivers are a column each, with a row for each step.
"""

from xlregress.core.forecast.backtest import Trial, last_season, one_step, trials
from xlregress.core.forecast.fitting import LONGEST_PERIOD, WINDOW, Fit, fit, usable
from xlregress.core.forecast.model import Components, Model
from xlregress.core.forecast.seasons import find_periods

__all__ = [
    "LONGEST_PERIOD",
    "WINDOW",
    "Components",
    "Fit",
    "Model",
    "Trial",
    "find_periods",
    "fit",
    "last_season",
    "one_step",
    "trials",
    "usable",
]
