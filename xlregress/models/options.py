"""The options that several kinds of model take."""

from dataclasses import dataclass

from xlregress.errors import UserError
from xlregress.inputs.options import Options, choice, option, whole, yes_or_no
from xlregress.inputs.table_options import SampleOptions, TableOptions
from xlregress.inputs.values import read_number
from xlregress.models.response import RESPONSES
from xlregress.table import Cell


def _level(value: Cell, name: str) -> float:
    level = read_number(value, name)
    if not 0 < level < 1:
        raise UserError(
            f"{name} is {level:g}. Enter a share between 0 and 1, such as 0.95.",
            f"{name} が {level:g} です。0.95 のように 0 と 1 の間の値にしてください。",
        )
    return level


@dataclass(frozen=True, kw_only=True)
class LevelOptions(Options):
    level: float = option(0.95, _level, "the intervals' coverage", "区間の水準")


@dataclass(frozen=True, kw_only=True)
class PredictOptions(LevelOptions):
    interval: str = option(
        "none",
        choice("none", "confidence", "prediction"),
        "`none`, `confidence` (OLS) or `prediction`",
        "区間（none、confidence、prediction）",
    )
    domain: bool = option(
        False,
        yes_or_no,
        "whether to add a column: TRUE where the row is like the training rows",
        "適用範囲内かどうかの列を加えるか",
    )


@dataclass(frozen=True, kw_only=True)
class FoldOptions(SampleOptions):
    folds: int = option(5, whole(2, 1000), "the number of folds", "交差検証の分割数")


@dataclass(frozen=True, kw_only=True)
class RowOptions(TableOptions, FoldOptions):
    """Of a model that predicts rows."""

    transform: str = option(
        "none", choice(*RESPONSES), "`none`, or `log` to fit the logarithm of y", "y の変換（none、log）"
    )
