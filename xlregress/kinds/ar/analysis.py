"""An autoregression with its forecast and its backtest."""

from dataclasses import dataclass
from functools import cached_property, partial

from xlregress.errors import UserError
from xlregress.kinds.ar.backtesting import Backtest, backtest
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.models.forecasts import Forecast
from xlregress.reports.forecasts import backtested


@dataclass(frozen=True, eq=False)
class Autoregression:
    source: str
    model: FittedAr
    forecast: Forecast

    @cached_property
    def backtest(self) -> Backtest | UserError:
        """Or why there is none."""
        return backtested(partial(backtest, self.model.series, self.model.options))
