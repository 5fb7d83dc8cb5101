"""The kinds of argument that the functions of a series take."""

from typing import Annotated

from xlregress.host import Words
from xlregress.inputs.grid import Grid, read_filled_grid
from xlregress.models.forecasts import read_steps
from xlregress.worksheet.arguments import read_optional_grid
from xlregress.worksheet.declaration import Argument

USUAL_STEPS = 10

Values = Annotated[
    Grid,
    Argument(
        read_filled_grid,
        Words(
            "The values in time: one column or row, with or without its header.",
            "時系列の値。1 列または 1 行で、見出しを含めても構いません。",
        ),
    ),
]
Order = Annotated[
    Grid | None,
    Argument(
        read_optional_grid,
        Words(
            'Optional. The dates or periods beside the values, in any order, or "newest_first". Omitted, the oldest is first.',
            '省略可。値に対応する日付や年の範囲（順不同）、または新しい順なら "newest_first"。省略すると古い順です。',
        ),
        optional=True,
    ),
]


def steps_argument(most: int) -> Argument:
    """Gives None where it is omitted."""
    return Argument(
        lambda cells, name: None if cells is None else read_steps(cells, name),
        Words(
            f"Optional. How many steps to forecast: {USUAL_STEPS} if omitted, {most:,} at most.",
            f"省略可。予測する期数。省略すると {USUAL_STEPS}、上限は {most:,} です。",
        ),
        optional=True,
    )
