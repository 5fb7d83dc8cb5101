"""An autoregression with its forecast and its backtest."""

from dataclasses import dataclass
from functools import cached_property

from xlregress import progress
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.kinds.ar.backtesting import Backtest, backtest
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.kinds.ar.model import Forecast
from xlregress.reports.analysis import FITTED, RANKED


@dataclass(frozen=True, eq=False)
class Autoregression:
    source: str
    model: FittedAr
    forecast: Forecast

    @cached_property
    def backtest(self) -> Backtest | UserError:
        """Or why there is none."""
        with progress.stage(FITTED, RANKED, say("Backtesting", "過去のデータで検証中")):
            try:
                return backtest(self.model.series, self.model.options)
            except UserError as error:
                return error
