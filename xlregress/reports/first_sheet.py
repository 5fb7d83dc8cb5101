"""The first sheet: a summary, with each chart beside the figures that it shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.reports.figures import round_axis
from xlregress.reports.page import Page
from xlregress.reports.sheet import NOTE, Area, Axis, Chart, Series, Sheet, Style
from xlregress.reports.summary import Exhibit, Summary

_WIDTHS = (31, 15, 15, 15, 15, 15, 15)
_MARK_WIDTH = 5
_HALVES = (0, 2), (3, 6)  # Of equal width.
_SQUARE_ROWS, _WIDE_ROWS = 20, 17
UNPLACED = Area(0, 0, 0, 0)  # For a chart that this sheet is still to place.


def regression_sheet(name: str, summary: Summary, charts: Sequence[Sequence[Chart]], notes: Sequence[str]) -> Sheet:
    page = _opening(name, summary)
    _listed(page, say("What each column does", "各列の効果"), summary.directions, Style())
    for exhibit in (summary.comparison, *summary.statistics):
        _exhibit(page, exhibit)
    if summary.statistics:
        page.heading(say("Errors and residuals", "誤差と残差"))
    for row in charts:
        page.section()
        _charts(page, row, _SQUARE_ROWS if row[1:] else _WIDE_ROWS)
    if matters := summary.matters:
        page.heading(matters.title)
        top, _, bottom, _, _ = page.table(matters)
        page.row = max(page.row, top + 4 + len(matters.rows) * 2 // 3) + 1
        bars = Series("", Area(top, 0, bottom, 0), Area(top, 1, bottom, 1), "bars")
        (_, measure), *ranked = matters.rows
        # A rise below 0 is chance, and gets no bar.
        axis = round_axis(
            str(measure), np.array([0.0, *(max(rise, 0) for _, rise in ranked if isinstance(rise, float))])
        )
        page.charts.append(Chart("bar", "", Area(top - 1, 3, page.row - 1, 6), [bars], Axis(), axis))
        page.paragraph(matters.note, NOTE)
    return _closing(page, summary, notes)


class Gallery(NamedTuple):
    """Charts under a heading, a row of one or two at a time."""

    heading: str
    rows: Sequence[Sequence[Chart]]
    note: str


def series_sheet(
    name: str, summary: Summary, forecast: Chart | None, gallery: Gallery | None, notes: Sequence[str]
) -> Sheet:
    page = _opening(name, summary)
    if forecast:
        _charts(page, [forecast], _WIDE_ROWS)
    _exhibit(page, summary.matters)
    _exhibit(page, summary.comparison)
    if gallery:
        page.heading(gallery.heading)
        for charts in gallery.rows:
            _charts(page, charts, _WIDE_ROWS - 3)
        page.paragraph(gallery.note, NOTE)
    return _closing(page, summary, notes)


def _opening(name: str, summary: Summary) -> Page:
    has_marks = any(len(each.rows[0]) > len(_WIDTHS) for each in summary.exhibits)
    page = Page(name, [*_WIDTHS, *[_MARK_WIDTH] * has_marks])
    page.title(summary.title)
    page.paragraph(summary.description, NOTE)
    page.row += 1
    page.paragraph(summary.headline, Style("strong"))
    _listed(page, say("Warnings", "注意点"), summary.warnings, Style("warning"))
    return page


def _closing(page: Page, summary: Summary, notes: Sequence[str]) -> Sheet:
    _exhibit(page, summary.coefficients)
    _exhibit(page, summary.figures)
    _listed(page, say("Notes", "注記"), [*summary.notes, *notes], Style())
    return page.sheet()


def _listed(page: Page, heading: str, lines: Sequence[str], style: Style) -> None:
    if lines:
        page.heading(heading)
    for line in lines:
        page.paragraph(say("• ", "・") + line, style)


def _exhibit(page: Page, exhibit: Exhibit | None) -> None:
    if exhibit:
        page.heading(exhibit.title)
        page.table(exhibit)
        page.paragraph(exhibit.note, NOTE)


def _charts(page: Page, charts: Sequence[Chart], rows: int) -> None:
    """One across the page, or two side by side."""
    spans = _HALVES if len(charts) == 2 else [(0, len(_WIDTHS) - 1)]
    for chart, (left, right) in zip(charts, spans, strict=True):
        page.charts.append(chart._replace(cells=Area(page.row + 1, left, page.row + rows, right)))
    page.row += rows + 1
