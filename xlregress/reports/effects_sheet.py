"""A chart of what each leading column does, all on one scale; and for a spectrum, where along it the model looks."""

from collections.abc import Sequence

import numpy as np

from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.reports.directions import MOST_ROWS, Curve, level_counts, spectrum
from xlregress.reports.figures import date_axis, date_format, round_axis, spread_format
from xlregress.reports.first_sheet import UNPLACED
from xlregress.reports.page import Page
from xlregress.reports.regression import Regression
from xlregress.reports.sheet import NOTE, NUMBER_HEADER, Area, Axis, Block, Chart, Series, Sheet, Style
from xlregress.table import Cell, number_cell

_HALF, _CHART_ROWS = 4, 15
_MARKS = 100  # Under a curve, each for an equal share of the rows.


class _Figures:
    """The charts' figures, which stand right of the printed page."""

    def __init__(self, page: Page) -> None:
        self.page, self.left = page, 2 * _HALF + 1

    def add(self, header: str, cells: Sequence[Cell], number_format: str = "General") -> Area:
        top, self.left = self.page.row, self.left + 1
        self.page.blocks += [
            Block(top, self.left - 1, [[header]], [NUMBER_HEADER._replace(wrap=False)]),
            Block(top + 1, self.left - 1, [[cell] for cell in cells], [Style("body", number_format, "right")]),
        ]
        return Area(top + 1, self.left - 1, top + len(cells), self.left - 1)


def effects_sheet(name: str, analysis: Regression, curves: Sequence[Curve], words: Sequence[str]) -> Sheet:
    page = Page(name, [*[14.5] * 2 * _HALF, 4, *[18] * (4 * len(curves) + 3)], 2 * _HALF)
    y_name = shortened(analysis.data.blueprint.y_name)
    page.title(say(f"What moves {y_name}", f"「{y_name}」への各列の効果"))
    for line in words:
        page.paragraph(say("• ", "・") + line)
    if curves and not words:
        doubt = say(
            "The model has not shown that it can predict, so these curves may be chance.",
            "このモデルは予測できることが確かめられていないため、曲線は偶然によるものかもしれません。",
        )
        page.paragraph(doubt, Style("warning"))
    page.paragraph(_explanation(len(analysis.data.y)) if curves else "", NOTE)
    wavelengths = spectrum(analysis)
    bands = say(
        "Neighbouring wavelengths carry the same information, so importance is measured for bands of them.",
        "隣り合う波長は同じ情報を持つため、重要度は波長帯ごとに求めています。",
    )
    page.paragraph(bands * bool(wavelengths and analysis.importance), NOTE)
    page.row += 1
    figures = _Figures(page)
    rows = [[chart] for chart in _spectrum_charts(analysis, wavelengths, figures)]
    if curves:
        every = np.concatenate([curve.averages for curve in curves])
        # Room under the lowest curve, for the marks.
        floor = np.array([every.min() - np.ptp(every) / 20])
        axis = round_axis(say(f"Predicted {y_name}", f"予測値: {y_name}"), every, floor)
        charts = [_chart(analysis, curve, axis, figures) for curve in curves]
        rows += [charts[at : at + 2] for at in range(0, len(charts), 2)]
    for row in rows:
        page.section()
        width = _HALF if row[1:] or row[0].title else 2 * _HALF
        for left, chart in zip((0, _HALF), row, strict=False):
            page.charts.append(chart._replace(cells=Area(page.row, left, page.row + _CHART_ROWS - 1, left + width - 1)))
        page.row += _CHART_ROWS
    return page.sheet(printed_columns=2 * _HALF, printed_rows=page.row)


def _explanation(rows: int) -> str:
    among = (
        say(f"a random {MOST_ROWS} rows", f"無作為に選んだ {MOST_ROWS} 行")
        if rows > MOST_ROWS
        else say("all rows", "全行")
    )
    return say(
        f"Each chart sets one column to one value in {among}, and averages the predictions. All share one scale. Blue dots "
        "along the bottom show where the rows lie, and a level has its count of rows. These are patterns in the data, not "
        "proof of cause, and columns that move together cannot really be changed one at a time.",
        f"各グラフは、{among}で 1 つの列だけを同じ値に置き換えたときの予測値の平均で、縦軸はすべて共通です。下端の青い点はデータのある位置、"
        "水準の後の数字は行数です。データ上の傾向であり、因果関係の証明ではありません。連動する列は、実際には 1 つだけ変えられません。",
    )


def _chart(analysis: Regression, curve: Curve, y_axis: Axis, figures: _Figures) -> Chart:
    data, (at, values, averages, *_) = analysis.data, curve
    predictor, column = data.blueprint.predictors[at], data.x[:, at]
    title, is_dated = shortened(predictor.name), not predictor.levels and data.holds_dates(predictor)
    shown = date_format() if is_dated else "General"
    labels: list[Cell] = values.tolist()
    if predictor.levels:
        counts = zip(values, level_counts(column, values), strict=True)
        labels = [f"{shortened(predictor.levels[int(place)])} ({count:,.0f})" for place, count in counts]
    x = figures.add(title, labels, shown)
    y = figures.add(say("Average prediction", "予測値の平均"), averages.tolist(), spread_format(data.y))
    if predictor.levels:
        if (count := len(predictor.levels)) > len(values):
            title += say(
                f": the commonest {len(values)} of {count:,}", f"（{count:,} 水準のうち多い {len(values)} 個）"
            )
        return Chart("line", title, UNPLACED, [Series("", x, y, "accent points")], Axis(step=1), y_axis)
    places = np.nanquantile(column, np.linspace(0, 1, min(_MARKS, len(column))), method="nearest")
    marks = (
        figures.add(say("Where rows lie", "データの位置"), places.tolist(), shown),
        figures.add(say("Drawn at", "描く高さ"), [y_axis.low or 0.0] * len(places)),
    )
    x_axis = (date_axis if is_dated else round_axis)("", values)
    if len(values) == 2 and not is_dated:
        x_axis = Axis("", shown, values[0], values[1], float(np.ptp(values)))
    return Chart(
        "scatter", title, UNPLACED, [Series("", *marks, "points"), Series("", x, y, "accent line")], x_axis, y_axis
    )


def _spectrum_charts(analysis: Regression, wavelengths: dict[int, float], figures: _Figures) -> list[Chart]:
    if not wavelengths:
        return []
    data, along = analysis.data, np.array(list(wavelengths.values()))
    x_axis = round_axis(say("Wavelength, as in the headers", "波長（見出しの数値）"), along)
    lines = {say("Average spectrum", "平均スペクトル"): np.nanmean(data.x[:, list(wavelengths)], axis=0)}
    if rises := {each.name: each.rmse_increase for each in analysis.importance}:
        found = np.array([rises[data.blueprint.predictors[at].name] for at in wavelengths])
        lines = {say("Importance (rise in RMSE)", "重要度（RMSE の増加）"): np.fmax(found, 0)} | lines
    x = figures.add(say("Wavelength", "波長"), along.tolist())
    charts = []
    for (title, values), mark in zip(lines.items(), ("accent line", "line"), strict=False):
        y = figures.add(title, list(map(number_cell, values)))
        axis = round_axis(title, values[np.isfinite(values)])
        charts.append(Chart("scatter", "", UNPLACED, [Series("", x, y, mark)], x_axis, axis))  # type: ignore[arg-type]
    return charts
