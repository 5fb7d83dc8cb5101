"""The automatic forecast."""

from functools import partial
from typing import Annotated

import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import Words
from xlregress.inputs.grid import Grid, read_filled_grid
from xlregress.inputs.series import Series
from xlregress.kinds.series import saved, several
from xlregress.kinds.series.backtesting import backtest
from xlregress.kinds.series.drivers import rows_ahead
from xlregress.kinds.series.fitting import FittedSeries, fit
from xlregress.kinds.series.model import check_steps
from xlregress.kinds.series.options import MOST_STEPS, ForecastOptions
from xlregress.models.forecasts import Forecast
from xlregress.table import Floats, Table
from xlregress.worksheet.arguments import options_argument, read_optional_grid
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, check_fits_sheet, worksheet_function
from xlregress.worksheet.series_arguments import USUAL_STEPS, Order, Values, steps_argument

Several = Annotated[
    Grid,
    Argument(
        read_filled_grid,
        Words(
            "The values in time, with or without a header: one column or row, or several columns side by side.",
            "時系列の値。1 列、1 行、または横に並んだ複数の列で、見出しを含めても構いません。",
        ),
    ),
]
Steps = Annotated[int | None, steps_argument(MOST_STEPS)]
ToFit = Annotated[ForecastOptions, options_argument("season=12; level=0.8", ForecastOptions)]
KnownDrivers = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            "Optional. Drivers such as price or temperature, for the same rows as series.",
            "省略可。価格や気温などの要因。series と同じ行を選びます。",
        ),
        optional=True,
    ),
]
NewDrivers = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            "Optional. The drivers' future values, a row for each step. Omitted, the rows of known_x after the series' last value.",
            "省略可。要因の将来の値（1 期につき 1 行）。省略すると、known_x のうち系列の最後の値に続く行を使います。",
        ),
        optional=True,
    ),
]


def _one(series: Grid, order: Grid | None, options: ForecastOptions) -> Series:
    return Series.align(*several.with_own_dates(series, order, options), options, holes=True)


def _fitted(series: Series, options: ForecastOptions, known_x: Grid | None) -> FittedSeries:
    return fit(series, options, series.drivers(known_x, options) if known_x else None)


@remembered
def _model_table(series: Grid, order: Grid | None, options: ForecastOptions, known_x: Grid | None) -> Table:
    return saved.write(_fitted(_one(series, order, options), options, known_x))


@remembered
def _backtested(series: Grid, order: Grid | None, steps: int, options: ForecastOptions, known_x: Grid | None) -> Table:
    with progress.stage(0, 0.2):
        model = _fitted(_one(series, order, options), options, known_x)
    with progress.stage(0.2, 1):
        return backtest(model, steps).table()


@remembered
def _forecasts(
    cells: Grid,
    order: Grid | None,
    steps: int | None,
    options: ForecastOptions,
    known_x: Grid | None,
    new_x: Grid | None,
) -> Table:
    if new_x and not known_x:
        raise UserError(
            "new_x holds future drivers, but known_x is omitted. Give their past values in known_x.",
            "new_x（要因の将来の値）がありますが、known_x が省略されています。過去の値を known_x に指定してください。",
        )
    cells, order = several.with_own_dates(cells, order, options)
    columns = several.each_series(cells, order)
    check_steps(steps or 1)
    check_fits_sheet(1, 1 + 3 * len(columns))
    with progress.stage(0, 0.1):
        every = several.each_alone(columns, partial(Series.align, order=order, options=options, holes=True))
    leader = several.latest([series for series in every if isinstance(series, Series)])

    def forecast(series: Series) -> Forecast:
        model, behind = _fitted(series, options, known_x), several.steps_behind(series, leader)
        ahead: Floats | None = None
        if model.drivers and known_x:
            ahead = rows_ahead(series, model.drivers.blueprint, known_x)
            if new_x:
                ahead = np.vstack([ahead[:behind], model.drivers.read(new_x, leader.calendar, options.headers)])
        count = steps or (USUAL_STEPS if ahead is None else max(len(ahead) - behind, 1))
        return model.forecast(behind + count, options.level, ahead)

    with progress.stage(0.1, 1):
        results = several.each_alone(every, forecast)
    return several.side_by_side(columns, every, results, leader)


@worksheet_function(
    example="=SERIES_FORECAST(G1:G121, F1:F121, 5)",
    ja="トレンドと季節性を自動で見つけて先の値を予測し、日付または期、予測値、下限、上限を返します。",
)
def series_forecast(
    series: Several, order: Order, steps: Steps, options: ToFit, known_x: KnownDrivers, new_x: NewDrivers
) -> Table:
    """Finds the trend and the season, and forecasts: the date or step, the forecast and its limits."""
    return _forecasts(series, order, steps, options, known_x, new_x)


@worksheet_function(
    example="=SERIES_FIT(G1:G121, F1:F121)",
    ja="自動予測のモデルを当てはめ、MODEL_PREDICT と MODEL_INFO に渡せるモデルの表を返します。",
)
def series_fit(series: Values, order: Order, options: ToFit, known_x: KnownDrivers) -> Table:
    """Fits the automatic forecast, and returns a model table for MODEL_PREDICT and MODEL_INFO."""
    return _model_table(series, order, options, known_x)


@worksheet_function(
    example="=SERIES_BACKTEST(G1:G121, F1:F121, 5)",
    ja="過去の値だけで先を予測し、その誤差を「変化なし」「前の周期と同じ」とする予測と比べます。",
)
def series_backtest(series: Values, order: Order, steps: Steps, options: ToFit, known_x: KnownDrivers) -> Table:
    """Forecasts past values from earlier ones only, and compares the errors with "no change" and with last season."""
    return _backtested(series, order, steps or USUAL_STEPS, options, known_x)
