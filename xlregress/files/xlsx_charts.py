"""Charts as XlsxWriter's options."""

from collections.abc import Callable
from typing import Any

from xlregress.reports.sheet import Area, Axis, Chart, Series

_BLUE, _ORANGE, _GREY, _INK = "#2F5597", "#D9730D", "#8C8C8C", "#404040"
_NO_LINE = {"none": True}
_FEW_POINTS = 200

CellsOf = Callable[[Area], tuple[list[Any], list[Any]]]  # An area's reference for XlsxWriter, and its values.


def make_chart(book: Any, chart: Chart, cells_of: CellsOf) -> Any:
    """Bars and bands are one XlsxWriter chart and the lines over them another, which it combines."""
    layers: dict[str, Any] = {}
    for series in chart.series:
        kind = {"bars": chart.kind, "base": "area", "band": "area"}.get(series.mark)
        kind = kind or ("scatter" if chart.kind == "scatter" else "line")
        if kind not in layers:
            subtype = {"area": "stacked", "scatter": "straight_with_markers"}.get(kind)
            layers[kind] = book.add_chart({"type": kind} | ({"subtype": subtype} if subtype else {}))
        layers[kind].add_series(_series(series, cells_of))
    made, *others = layers.values()
    for other in others:
        made.combine(other)

    x, y = _axis(chart.x), _axis(chart.y)
    y |= {"major_gridlines": {"visible": True, "line": {"color": "#E8E8E8"}}}
    if chart.kind == "scatter":
        x["crossing"] = y["crossing"] = "min"
    elif "yy" in chart.x.number_format and ":" not in chart.x.number_format:
        x |= _date_axis(chart.x, cells_of(chart.series[0].x)[1])
    else:
        x |= {"interval_unit": x.pop("major_unit"), "major_tick_mark": "none", "text_axis": True}
    if chart.kind == "bar":
        # XlsxWriter names the axes of a bar chart by where they lie.
        x, y = y | {"label_position": "next_to"}, x | {"reverse": True, "crossing": "max"}
    made.set_x_axis(x)
    made.set_y_axis(y)
    if chart.kind == "line" and chart.x.step != 1 and "date_axis" not in x:
        # Left to itself, a spreadsheet slants labels until they are as tall as the plot, and at an angle of exactly 0
        # LibreOffice piles them up. This is the file's least angle, a 60,000th of a degree, which no option can set.
        made.x_axis["num_font"]["rotation"] = 1
    title = {"name": _plain(chart.title), "name_font": {"size": 11, "color": _INK}}
    made.set_title(title if chart.title else {"none": True})
    unnamed = [place for place, series in enumerate(chart.series) if not series.name]
    legend = {"position": "bottom", "font": {"size": 9, "color": _INK}, "delete_series": unnamed}
    made.set_legend(legend if chart.legend else {"none": True})
    made.set_chartarea({"border": {"color": "#D9D9D9"}})
    return made


def _date_axis(axis: Axis, days: list[float]) -> dict[str, Any]:
    """Every spreadsheet keeps to the spacing of labels on an axis of dates, which knows no hours."""
    apart = (axis.step or 1) * (days[-1] - days[0]) / max(len(days) - 1, 1)
    unit, length = ("days", 1.0) if "dd" in axis.number_format else ("months", 30.44)
    font = _axis(axis)["num_font"] | {"rotation": 0}
    return {"date_axis": True, "major_unit": max(round(apart / length), 1), "major_unit_type": unit, "num_font": font}


def _series(series: Series, cells_of: CellsOf) -> dict[str, Any]:
    (x, x_values), (y, y_values) = cells_of(series.x), cells_of(series.y)
    colour = _ORANGE if series.mark.startswith("accent") else _BLUE
    look: dict[str, Any]
    # A line through one value would show nothing.
    if series.mark.endswith("points") or (series.mark == "accent line" and len(y_values) - y_values.count(None) == 1):
        size, transparency = (6, 20) if len(y_values) <= _FEW_POINTS else (3, 50)
        fill = {"color": colour, "transparency": transparency}
        look = {"line": _NO_LINE, "marker": {"type": "circle", "size": size, "fill": fill, "border": _NO_LINE}}
    elif series.mark.endswith("line"):
        look = {"line": {"color": colour, "width": 1.5}, "marker": {"type": "none"}}
    elif series.mark == "guide":
        look = {"line": {"color": _GREY, "width": 1, "dash_type": "dash"}, "marker": {"type": "none"}}
    elif series.mark == "bars":
        look = {"fill": {"color": colour}, "gap": 60}
    else:
        look = {"fill": {"color": "#F8DFC4"} if series.mark == "band" else {"none": True}, "border": _NO_LINE}
    cells = {"categories": x, "categories_data": x_values, "values": y, "values_data": y_values}
    return {"name": _plain(series.name) or None} | cells | look


def _axis(axis: Axis) -> dict[str, Any]:
    return {
        "name": _plain(axis.title) or None,
        "name_font": {"size": 9, "bold": False, "color": _INK},
        "num_font": {"size": 9, "color": _INK},
        "num_format": axis.number_format,
        "min": axis.low,
        "max": axis.high,
        "major_unit": axis.step,
        "label_position": "low",
        "line": {"color": "#BFBFBF"},
        "major_gridlines": {"visible": False},
    }


def _plain(text: str) -> str:
    """XlsxWriter takes a name such as "a!B1" for a reference, unless an invisible joiner follows the "!"."""
    return "".join(letter if letter.isprintable() else " " for letter in text[:200]).replace("!", "!\u2060")
