"""Lays text, tables and charts down a sheet, with row heights that hold the text and page breaks that cut no chart."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from xlregress.reports.figures import size_format
from xlregress.reports.sheet import BODY, HEADER, HEADING, NUMBER_HEADER, Area, Block, Chart, Content, Sheet, Style
from xlregress.reports.summary import Exhibit

ROW_HEIGHT = 15.0
PAGE_WIDTH = 175  # In characters: what a landscape page holds at about 8 points.
_TALLEST_ROW = 409.0
_TITLE_HEIGHT, _HEADING_HEIGHT = 26.0, 20.0
_A4_SHAPE = 1.38  # The printed height over the printed width, with some to spare.
_POINTS_PER_CHARACTER = 5.5


def text_width(text: str) -> float:
    """In characters of a column's width."""
    return sum(2.1 if unicodedata.east_asian_width(letter) in "WF" else 0.95 for letter in text)


def width_for(texts: Iterable[object], least: float = 12, most: float = 30) -> float:
    widest = max((text_width(text[:100]) for text in texts if isinstance(text, str)), default=0)
    return min(max(math.ceil(widest) + 3, least), most)


def height_for(text: str, width: float) -> float:
    """Excel does not fit the height of merged cells to their text."""
    return min(ROW_HEIGHT * max(math.ceil(text_width(text) / (width - 0.5)), 1) + 1.5, _TALLEST_ROW)


class Page:
    def __init__(self, name: str, widths: Sequence[float], text_columns: int = 0) -> None:
        """Paragraphs run across the first `text_columns`, or across all."""
        self.name, self.widths = name, widths
        self.row = 0
        self.blocks: list[Block] = []
        self.charts: list[Chart] = []
        self._text_columns = text_columns or len(widths)
        self._heights: dict[int, float] = {}
        self._merged: list[Area] = []
        self._sections: list[int] = []

    def title(self, text: str) -> None:
        self._heights[self.row] = _TITLE_HEIGHT
        self.rows([[text]], Style("title"))

    def section(self) -> None:
        """A section is printed on one page if it fits on one."""
        self._sections.append(self.row)

    def heading(self, text: str) -> None:
        self.row += 1
        self.section()
        self._heights[self.row] = _HEADING_HEIGHT
        self.rows([[text]], HEADING)

    def paragraph(self, text: str, style: Style = BODY) -> None:
        if text:
            if self._text_columns > 1:
                self._merged.append(Area(self.row, 0, self.row, self._text_columns - 1))
            # Bold letters are wider.
            width = sum(self.widths[: self._text_columns]) * (0.95 if style.role == "strong" else 1.0)
            self._heights[self.row] = height_for(text, width)
            self.rows([[text]], style._replace(wrap=True))

    def rows(self, rows: Sequence[Sequence[Content]], *styles: Style) -> None:
        self.blocks.append(Block(self.row, 0, rows, styles or (BODY,)))
        self.row += len(rows)

    def header(self, names: Sequence[Content], first: Style = HEADER, others: Style = NUMBER_HEADER) -> None:
        widths = (*self.widths, *[self.widths[-1]] * len(names))
        self._heights[self.row] = max(height_for(str(name), width) for name, width in zip(names, widths, strict=False))
        self.rows([names], first, others)

    def table(self, exhibit: Exhibit) -> Area:
        """Returns the cells under the header."""
        header, *rows = exhibit.rows
        self.header(header)
        for row in rows:
            formats = (exhibit.formats.get(column) or size_format([row[column]]) for column in range(1, len(row)))
            height = height_for(str(row[0]), self.widths[0])
            if wrap := height > 2 * ROW_HEIGHT:
                self._heights[self.row] = height
            self.rows([row], Style(wrap=wrap), *(Style("body", each, "right", wrap) for each in formats))
        return Area(self.row - len(rows), 0, self.row - 1, len(header) - 1)

    def sheet(self, **more: Any) -> Sheet:
        found = Sheet(self.name, self.blocks, self.widths, self._heights, self._merged, charts=self.charts)
        return replace(found, page_breaks=self._page_breaks(more.get("printed_columns")), **more)

    def _page_breaks(self, columns: int | None) -> list[int]:
        room = sum(self.widths[: columns or None]) * _POINTS_PER_CHARACTER * _A4_SHAPE
        breaks = [0]
        for start, stop in pairwise([*self._sections, self.row]):
            if sum(self._heights.get(row, ROW_HEIGHT) for row in range(breaks[-1], stop)) > room:
                breaks.append(start)
        return breaks[1:]
