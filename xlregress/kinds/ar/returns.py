"""Log returns, and the lecture's AR(1) on them."""

import numpy as np

from xlregress.core import ar as core
from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.series import Series
from xlregress.table import Table, number_cell

_RETURNS = core.TRANSFORMS["logreturn"]


def log_returns(prices: Series) -> Table:
    """Lined up with the range. A row with no return is empty, which AVERAGE and STDEV pass over."""
    _check(prices, 2)
    body = prices.layout.body
    cells = np.full((body.stop - body.start, 1), "", object)
    cells[prices.places[1:], 0] = _RETURNS.apply(prices.values)
    return prices.layout.line_up([say("Log return", "対数収益率")], cells.tolist())


def ar1_statistics(prices: Series) -> Table:
    """Of m returns: the variance has the divisor m, and the covariance m - 1. R² is about the mean of all m."""
    _check(prices, 3)
    returns = _RETURNS.modelled(prices.values)
    if not np.ptp(returns):
        raise FitError(
            f"{prices.column.grid.name}: every log return is {returns[0]:.6g}, so there is no slope. Use prices whose returns vary.",
            f"{prices.column.grid.name}: 対数収益率がすべて {returns[0]:.6g} のため、傾きは求められません。収益率が変動する価格を使ってください。",
        )
    mean = returns.mean()
    deviations = returns - mean
    later, earlier = deviations[1:], deviations[:-1]
    variance, covariance = np.square(deviations).mean(), (later * earlier).mean()
    slope = covariance / variance
    figures = {
        say("Mean of the log returns", "対数収益率の平均"): mean,
        say("Variance", "分散"): variance,
        say("Lag-1 covariance", "ラグ 1 の共分散"): covariance,
        say("Slope", "傾き"): slope,
        say("Intercept", "切片"): mean - slope * mean,
        say("R²", "決定係数 R²"): 1 - np.square(later - slope * earlier).sum() / np.square(later).sum(),
    }
    return [[number_cell(value), label] for label, value in figures.items()]


def _check(prices: Series, fewest: int) -> None:
    prices.check_positive()
    if (count := len(prices.values)) < fewest:
        name = prices.column.grid.name
        raise FitError(
            f"{name} has only {count} of the {fewest} prices that are needed. Select more.",
            f"{name} の価格は {count} 個ですが、{fewest} 個以上必要です。範囲を広げてください。",
        )
