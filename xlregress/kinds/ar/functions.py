"""Autoregression on a series."""

from typing import Annotated

from xlregress.inputs.grid import Grid
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import SeriesOptions
from xlregress.kinds.ar import returns, saved
from xlregress.kinds.ar.backtesting import Backtest, backtest
from xlregress.kinds.ar.fitting import FittedAr, fit
from xlregress.kinds.ar.options import ArOptions
from xlregress.models.forecasts import MAX_STEPS
from xlregress.table import Table
from xlregress.worksheet.arguments import options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import worksheet_function
from xlregress.worksheet.series_arguments import USUAL_STEPS, Order, Values, steps_argument

Steps = Annotated[int | None, steps_argument(MAX_STEPS)]
ToRead = Annotated[SeriesOptions, options_argument("gaps=skip", SeriesOptions)]
ToFit = Annotated[ArOptions, options_argument("lags=auto; transform=logreturn", ArOptions)]


@remembered
def _fitted(series: Grid, order: Grid | None, options: ArOptions) -> FittedAr:
    return fit(Series.align(series, order, options), options)


@remembered
def _backtested(series: Grid, order: Grid | None, options: ArOptions) -> Backtest:
    return backtest(Series.align(series, order, options), options)


@worksheet_function(
    example="=LOG_RETURNS(G1:G121, F1:F121)", ja="価格の対数収益率を、2 つの価格のうち新しいほうの隣に返します。"
)
def log_returns(prices: Values, order: Order, options: ToRead) -> Table:
    """Log returns, each beside the later of its two prices."""
    return returns.log_returns(Series.align(prices, order, options))


@worksheet_function(
    example="=AR1_STATS(G2:G121, F2:F121)",
    ja="価格の対数収益率の AR(1)。平均、分散、ラグ 1 の共分散、傾き、切片、決定係数を縦に返します。",
)
def ar1_stats(prices: Values, order: Order, options: ToRead) -> Table:
    """AR(1) on the log returns of prices: mean, variance, lag-1 covariance, slope, intercept and R², running down."""
    return returns.ar1_statistics(Series.align(prices, order, options))


@worksheet_function(
    example='=AR_FIT(G1:G121, F1:F121, "lags=auto; transform=logreturn")',
    ja="自己回帰モデルを当てはめ、MODEL_PREDICT と MODEL_INFO に渡せるモデルの表を返します。",
)
def ar_fit(series: Values, order: Order, options: ToFit) -> Table:
    """Fits an autoregression, and returns a model table for MODEL_PREDICT and MODEL_INFO."""
    return saved.write(_fitted(series, order, options))


@worksheet_function(
    example='=AR_FORECAST(G1:G121, F1:F121, 5, "transform=logreturn")',
    ja="自己回帰で先の値を予測し、日付または期、予測値、下限、上限を系列と同じ単位で返します。",
)
def ar_forecast(series: Values, order: Order, steps: Steps, options: ToFit) -> Table:
    """Forecasts by autoregression: the date or step, the forecast and its limits, in the series' own units."""
    return _fitted(series, order, options.without("level")).forecast(steps or USUAL_STEPS, options.level).table()


@worksheet_function(
    example='=AR_BACKTEST(G1:G121, F1:F121, "transform=logreturn")',
    ja="過去の値だけで 1 期先を予測し、その誤差を「変化なし」の予測と比べます。",
)
def ar_backtest(series: Values, order: Order, options: ToFit) -> Table:
    """Forecasts the last values one step ahead from earlier ones only, and compares the errors with "no change"."""
    return _backtested(series, order, options).table()
