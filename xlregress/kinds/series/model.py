"""The automatic forecast's model as far as forecasting needs it, which is all that is read back from a model table."""

from dataclasses import dataclass

from xlregress.core import forecast as core
from xlregress.errors import FitError, UserError
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.grid import Grid
from xlregress.kinds.series.drivers import Drivers
from xlregress.kinds.series.options import MOST_STEPS
from xlregress.models.forecasts import Forecast, check_size, future_stamps, level_to_predict, steps_to_predict
from xlregress.models.options import PredictOptions
from xlregress.table import Floats, Table


@dataclass(frozen=True, eq=False)
class SeriesModel:
    core: core.Model
    calendar: Calendar
    drivers: Drivers | None

    def forecast(self, steps: int, level: float, ahead: Floats | None = None) -> Forecast:
        """`ahead` has the drivers as they were read, from step 1."""
        check_steps(steps)
        stamps, x = future_stamps(self.calendar, steps), None
        if self.drivers:
            if ahead is None or not len(ahead):
                raise UserError(
                    "The drivers have no future values. Give them in new_x or --predict, or in rows after the series' last value.",
                    "要因の将来の値がありません。new_x か --predict で指定するか、系列の最後の値に続く行に入れてください。",
                )
            x = self.drivers.ahead(ahead, steps, self.calendar)
        columns = self.core.forecast(steps, level, x)
        check_size(columns)
        return Forecast(self.calendar, level, stamps, *columns)

    def answer(self, new_x: Grid, headers: str, options: PredictOptions) -> Table:
        if self.drivers and new_x.numbers.size == 1 < len(self.drivers.blueprint.predictors):
            raise UserError(
                "new_x: this model has drivers, so it needs their future values, a row for each step, and not a number of steps.",
                "new_x: このモデルには要因があるため、期数ではなく、要因の将来の値（1 期につき 1 行）を指定してください。",
            )
        ahead = self.drivers.read(new_x, self.calendar, headers) if self.drivers else None
        steps = steps_to_predict(new_x) if ahead is None else len(ahead)
        return self.forecast(steps, level_to_predict(options), ahead).table()


def check_steps(steps: int) -> None:
    if steps > MOST_STEPS:
        raise FitError(
            f"{steps:,} steps are past the limit of {MOST_STEPS:,}. Use fewer steps.",
            f"{steps:,} 期は上限の {MOST_STEPS:,} 期を超えています。期数を減らしてください。",
        )
