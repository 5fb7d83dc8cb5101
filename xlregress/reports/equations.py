"""A model of rows as native formulas, which every spreadsheet has.

A row's inputs become terms: scaled numbers, and a 1 or a 0 for each level. The constants stand on a sheet of their
own, with a column for each term, so the formula of a prediction is as short for 2,000 terms as for one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from xlregress.host import say
from xlregress.models.terms import Inputs
from xlregress.reports.page import Page
from xlregress.reports.sheet import Area, Style
from xlregress.table import Cell, Floats

_LABEL = Style("strong")


@dataclass(frozen=True)
class Equation:
    labels: list[str]  # Of the terms.
    formulas: Callable[
        [Inputs[Sequence[str]], Sequence[str]], list[str]
    ]  # From a row's inputs, and the terms' own cells.
    values: Callable[[Floats], Floats]
    fills: dict[int, float]
    centre: str  # The formula of the prediction, on the scale of the response. {z} is the range of a row's terms.
    margin: str | None  # From there to each limit. {centre} is the cell of that prediction.
    warning: str = ""
    domains: dict[int, str] = field(
        default_factory=dict
    )  # By predictor: what is an error around a {0} that it refuses.


def constant(page: Page, label: str, value: float) -> Area:
    return constant_row(page, label, [value])[0]


def constant_row(page: Page, label: str, values: Sequence[Cell]) -> list[Area]:
    page.rows([[label, *values]], _LABEL, Style())
    return [Area(page.row - 1, column, page.row - 1, column, page.name) for column in range(1, len(values) + 1)]


def whole(cells: Sequence[Area]) -> Area:
    return cells[0]._replace(right=cells[-1].right)


def constant_matrix(page: Page, first: Sequence[Cell], rows: Floats) -> Area:
    page.rows([[start, *row] for start, row in zip(first, rows.tolist(), strict=True)])
    return Area(page.row - len(rows), 1, page.row - 1, rows.shape[1], page.name)


def scales(page: Page, labels: Sequence[str], centres: Floats, units: Floats) -> Callable[[Sequence[str]], list[str]]:
    """Writes each term's centre and unit, and returns what applies them to the terms' formulas."""
    page.header(["", *labels])
    cells = (
        constant_row(page, say("Centre", "中心"), centres.tolist()),
        constant_row(page, say("Unit", "尺度"), units.tolist()),
    )
    return lambda formulas: [f"({each}-{centre})/{unit}" for each, centre, unit in zip(formulas, *cells, strict=True)]
