"""Testing several coefficients at once."""

from typing import Annotated

from xlregress.errors import UserError
from xlregress.functions.model import Model, row_model
from xlregress.host import Words
from xlregress.inputs.grid import read_filled_grid
from xlregress.inputs.layout import MAX_COLUMNS
from xlregress.inputs.options import names
from xlregress.kinds.ols.inference import wald_test
from xlregress.kinds.ols.model import OlsModel
from xlregress.table import Table
from xlregress.worksheet.declaration import Argument, worksheet_function


def _read_terms(cells: object, name: str) -> list[str]:
    grid = read_filled_grid(cells, name)
    is_short = grid.numbers.size <= MAX_COLUMNS
    items = [item for row in grid.cells() for cell in row for item in names(cell, name)] if is_short else []
    if not items:
        raise UserError(
            f'{name} must list from 1 to {MAX_COLUMNS:,} terms, as in "age|age^2".',
            f'{name} には、"年齢|年齢^2" のように項を 1 個から {MAX_COLUMNS:,} 個まで指定してください。',
        )
    return items


TermList = Annotated[
    list[str],
    Argument(
        _read_terms,
        Words(
            'The terms to test, as "age|age^2" or a range of them. A category\'s name means all its levels.',
            '検定する項。"年齢|年齢^2" のような文字列か、項を並べた範囲。カテゴリの名前はその全水準を表します。',
        ),
    ),
]


@worksheet_function(
    example='=MODEL_TEST(OLS_FIT(D2:D13, A2:C13), "x1|x2")',
    ja="OLS モデルで、指定した項の係数がすべて 0 かどうかをワルド検定します。モデルの se= に従います。",
)
def model_test(model: Model, terms: TermList) -> Table:
    """Wald's test that the listed terms of an OLS model are all 0: F, its two degrees of freedom and p. It follows se=."""
    opened = row_model(model)
    if not isinstance(opened, OlsModel):
        raise UserError(
            "model is an SVR, which has no coefficients to test. Use OLS_FIT, or MODEL_IMPORTANCE.",
            "model は SVR のため、検定する係数がありません。OLS_FIT か MODEL_IMPORTANCE を使ってください。",
        )
    return wald_test(opened, terms)
