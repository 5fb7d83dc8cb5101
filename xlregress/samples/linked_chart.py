"""A sample's chart of a forecast, whose cells follow the series and the formula."""

from collections.abc import Sequence

import numpy as np

from xlregress.host import say
from xlregress.reports.figures import round_axis
from xlregress.reports.forecasts import forecast_chart, forecast_header
from xlregress.reports.sheet import NUMBER_HEADER, Area, Axis, Chart, Content, Formula, Sheet, Style, address, at
from xlregress.samples.draft import Draft
from xlregress.table import Table


def linked_chart(
    source: Draft, past: Sequence[tuple[str, str]], corner: str, forecast: Table, name: str, dates: Style, values: Style
) -> tuple[Sheet, Chart]:
    """`past` has the cells of each date and value, oldest first. The `forecast` stands at `corner`."""
    points, (top, left) = Draft(say("Chart data", "グラフ用"), source), at(corner)
    points.put("A1", [forecast_header(forecast)], NUMBER_HEADER)
    rows: list[list[Content]] = []
    for cells in past:
        date, value = (points.link(f"{source.name}!{cell}") for cell in cells)
        rows.append([date, value, "", "", "", value, 0.0])
    for row, (low, high) in enumerate(np.array(forecast[1:])[:, 2:].tolist(), top + 1):
        date, value, lower, upper = (points.link(f"{source.name}!{address(row, left + at)}") for at in range(4))
        rows.append([date, "", value, lower, upper, lower, Formula(f"=E{len(rows) + 2}-D{len(rows) + 2}", high - low)])
    points.put("A2", rows, dates, values)
    base, height = np.array(points.read(f"F2:G{len(rows) + 1}")).T
    x, y = Axis(say("Date", "日付"), dates.number_format), round_axis(name, base, base + height)
    chart = forecast_chart(Area(1, 0, len(rows), 6, points.name), 0.95, x, y)
    return Sheet(points.name, points.blocks, [13] * 7, frozen_rows=1), chart
