"""The plots of a regression's errors."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.times import holds_dates
from xlregress.models.validation import Validation
from xlregress.reports.figures import date_axis, round_axis
from xlregress.reports.plots import Plot
from xlregress.reports.regression import Regression
from xlregress.reports.sheet import Axis
from xlregress.table import Floats, Indices

_LAST_YEAR = 3000  # A table's own dates are serials, or years.


def error_plots(analysis: Regression) -> list[Plot]:
    """Of the rows that were tested, or of all where there was no test."""
    data, validation = analysis.data, analysis.validation
    if isinstance(validation, UserError):
        predicted, name, title = analysis.fitted, say("Fitted", "当てはめ値"), say("Residuals", "残差")
    else:
        predicted, name = validation.predicted, say("Cross-validated prediction", "交差検証の予測値")
        title = say("Cross-validated residuals", "交差検証の残差")
    drawn = np.isfinite(predicted)
    actual, predicted = data.y[drawn], predicted[drawn]
    errors, y_name = actual - predicted, shortened(data.blueprint.y_name)
    both = round_axis(name, actual, predicted)
    of_errors = round_axis(say("Actual − predicted", "実測値 − 予測値"), errors, -errors)
    of_actual = both._replace(title=say(f"Actual {y_name}", f"実測値: {y_name}"))
    plots = [
        Plot(say("Actual against predicted", "実測値と予測値"), predicted, actual, both, of_actual, 1),
        Plot(title, predicted, errors, round_axis(name, predicted), of_errors, 0),
    ]
    if isinstance(validation, Validation) and validation.scheme.name == "forward":
        when, axis = _times(analysis, drawn.nonzero()[0])
        plots.append(Plot(say("Errors over time", "誤差の推移"), when, errors, axis, of_errors, 0, is_wide=True))
    return plots


def _times(analysis: Regression, rows: Indices) -> tuple[Floats, Axis]:
    data = analysis.data
    if data.times is None:
        numbers = data.rows[rows].astype(float)
        return numbers, round_axis(say("Row", "行"), numbers)
    times, title = data.times[rows], shortened(analysis.options.time) or say("Time", "時点")
    assert data.source
    names, named = data.source.names, analysis.options.time
    are_dates = (
        holds_dates(data.source, names.index(named)) if named in names else not named and times.min() > _LAST_YEAR
    )
    return times, (date_axis if are_dates else round_axis)(title, times)
