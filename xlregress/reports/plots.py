"""Scatter plots, and the sheet that holds their points. They stand apart from the rows, which users sort and filter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.reports.first_sheet import UNPLACED
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Axis, Block, Chart, Series, Sheet, Style
from xlregress.table import Floats

MOST_POINTS = 2_000
_COLUMNS = 5  # Of a plot: its points, the ends of its dashed line, and a space.


class Plot(NamedTuple):
    title: str
    x: Floats
    y: Floats
    x_axis: Axis
    y_axis: Axis
    slope: float  # Of a dashed line through the origin.
    is_wide: bool = False


def plots_sheet(name: str, plots: Sequence[Plot]) -> tuple[Sheet, list[list[Chart]], list[str]]:
    """The sheet, the charts in rows of one or two, and what the first sheet should say of them."""
    page = Page(name, [16, 16, 12, 12, 3] * len(plots), _COLUMNS)
    page.title(say("Points of the charts", "グラフのデータ"))
    charts = [_chart(page, _COLUMNS * at, plot) for at, plot in enumerate(plots)]
    square = [chart for chart, plot in zip(charts, plots, strict=True) if not plot.is_wide]
    rows = [square[at : at + 2] for at in range(0, len(square), 2)]
    rows += [[chart] for chart, plot in zip(charts, plots, strict=True) if plot.is_wide]
    count = max(len(plot.x) for plot in plots)
    note = say(
        f"The charts show a random {MOST_POINTS:,} of the {count:,} rows. The scores use all of them.",
        f"グラフには {count:,} 行から無作為に選んだ {MOST_POINTS:,} 行を示しています。精度の計算にはすべての行を使いました。",
    )
    return page.sheet(landscape=True), rows, [note] * (count > MOST_POINTS)


def _chart(page: Page, left: int, plot: Plot) -> Chart:
    points = np.column_stack([plot.x, plot.y])
    points = points[np.isfinite(points).all(axis=1)]
    points = points[np.sort(np.random.RandomState(0).permutation(len(points))[:MOST_POINTS])]
    ends = [[end, end * plot.slope] for end in (plot.x_axis.low or 0.0, plot.x_axis.high or 0.0)]
    line, top = say("Line", "破線"), page.row + 3
    page.blocks += [
        Block(top - 2, left, [[plot.title]], [Style("strong")]),
        Block(top - 1, left, [["x", "y", f"{line}: x", f"{line}: y"]], [NUMBER_HEADER]),
        Block(top, left, points.tolist()),
        Block(top, left + 2, ends, [NOTE]),
    ]
    x, y, line_x, line_y = (
        Area(top, left + at, top + rows - 1, left + at, page.name)
        for at, rows in enumerate([len(points)] * 2 + [2] * 2)
    )
    series = [Series("", x, y, "points"), Series("", line_x, line_y, "guide")]
    return Chart("scatter", plot.title, UNPLACED, series, plot.x_axis, plot.y_axis)
