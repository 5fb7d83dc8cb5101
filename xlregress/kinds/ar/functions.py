"""Autoregression on a series."""

from typing import Annotated

from xlregress.host import Words
from xlregress.inputs.grid import Grid, read_filled_grid
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import SeriesOptions
from xlregress.kinds.ar import returns, saved
from xlregress.kinds.ar.backtesting import Backtest, backtest
from xlregress.kinds.ar.fitting import FittedAr, fit
from xlregress.kinds.ar.model import MAX_STEPS, read_steps
from xlregress.kinds.ar.options import ArOptions
from xlregress.table import Table
from xlregress.worksheet.arguments import options_argument, read_optional_grid
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, worksheet_function

USUAL_STEPS = 10

Values = Annotated[
    Grid,
    Argument(
        read_filled_grid,
        Words(
            "The values in time: one column or row, with or without its header.",
            "時系列の値。1 列または 1 行で、見出しを含めても構いません。",
        ),
    ),
]
Order = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            'Optional. The dates or periods beside the values, in any order, or "newest_first". Omitted, the oldest is first.',
            '省略可。値に対応する日付や年の範囲（順不同）、または新しい順なら "newest_first"。省略すると古い順です。',
        ),
        optional=True,
    ),
]
Steps = Annotated[
    int,
    Argument(
        lambda cells, name: USUAL_STEPS if cells is None else read_steps(cells, name),
        Words(
            f"Optional. How many steps to forecast: {USUAL_STEPS} if omitted, {MAX_STEPS:,} at most.",
            f"省略可。予測する期数。省略すると {USUAL_STEPS}、上限は {MAX_STEPS:,} です。",
        ),
        optional=True,
    ),
]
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
    return _fitted(series, order, options.without("level")).forecast(steps, options.level).table()


@worksheet_function(
    example='=AR_BACKTEST(G1:G121, F1:F121, "transform=logreturn")',
    ja="過去の値だけで 1 期先を予測し、その誤差を「変化なし」の予測と比べます。",
)
def ar_backtest(series: Values, order: Order, options: ToFit) -> Table:
    """Forecasts the last values one step ahead from earlier ones only, and compares the errors with "no change"."""
    return _backtested(series, order, options).table()
