"""The options of an autoregression."""

from dataclasses import dataclass
from typing import Literal

from xlregress.core.ar import TRANSFORMS
from xlregress.errors import UserError
from xlregress.inputs.options import as_text, choice, option, whole
from xlregress.inputs.table_options import SeriesOptions
from xlregress.inputs.text import folded
from xlregress.inputs.values import read_whole
from xlregress.models.options import LevelOptions
from xlregress.table import Cell

_MOST_LAGS = 500


def _lags(value: Cell, name: str) -> int | str:
    return "auto" if folded(as_text(value)) == "auto" else read_whole(value, name, 0, _MOST_LAGS)


def _chooses_order(options: "ArOptions") -> bool:
    return options.lags == "auto"


@dataclass(frozen=True, kw_only=True)
class ArOptions(SeriesOptions, LevelOptions):
    lags: int | Literal["auto"] = option(1, _lags, "the number of lags, or `auto`", "ラグの数、または auto")
    max_lags: int | None = option(
        None, whole(0, _MOST_LAGS), "the most lags that `auto` tries", "auto で試すラグの上限", _chooses_order
    )
    criterion: str = option(
        "bic", choice("bic", "aic"), "`bic` or `aic`, for `lags=auto`", "次数の基準（bic、aic）", _chooses_order
    )
    method: str = option(
        "ols",
        choice("ols", "yw", "yw_adjusted", "burg"),
        "`ols`, `yw`, `yw_adjusted` or `burg`",
        "推定法（ols、yw、yw_adjusted、burg）",
    )
    transform: str = option(
        "none", choice(*TRANSFORMS), "`none`, `log`, `diff` or `logreturn`", "系列の変換（none、log、diff、logreturn）"
    )
    limits: str = option(
        "estimated",
        choice("estimated", "textbook"),
        "`estimated`, or `textbook` for forecast limits that take the coefficients as known",
        "予測区間に係数の推定誤差を含めるか（estimated）、含めないか（textbook）",
    )

    def check(self) -> None:
        if self.max_lags is not None and self.lags == 1:
            raise UserError(
                "options: max_lags is for choosing the order, but lags is 1. Add lags=auto, or remove max_lags.",
                "options: max_lags は次数を選ぶときの設定ですが、lags が 1 です。lags=auto を加えるか、max_lags を削除してください。",
            )
