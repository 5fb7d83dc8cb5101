"""An autoregression with its forecast and its backtest."""

from dataclasses import dataclass
from functools import cached_property, partial

from xlregress import progress
from xlregress.errors import UserError
from xlregress.kinds.ar.backtesting import Backtest, backtest
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.kinds.series.backtesting import one_step_rivals
from xlregress.models.forecasts import Forecast
from xlregress.reports.analysis import RANKED, TESTED
from xlregress.reports.forecasts import backtested
from xlregress.table import Floats


@dataclass(frozen=True, eq=False)
class Autoregression:
    source: str
    model: FittedAr
    forecast: Forecast

    @cached_property
    def backtest(self) -> Backtest | UserError:
        """Or why there is none."""
        return backtested(partial(backtest, self.model.series, self.model.options))

    @cached_property
    def rivals(self) -> dict[str, Floats]:
        """Other methods' forecasts of the values that the backtest tests, by name."""
        tested = 0 if isinstance(self.backtest, UserError) else len(self.backtest.actual)
        with progress.stage(TESTED, RANKED):
            return one_step_rivals(self.model.series, len(self.model.series.values) - tested) if tested else {}
