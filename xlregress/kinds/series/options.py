"""The options of the automatic forecast."""

from dataclasses import dataclass

from xlregress.core.forecast import LONGEST_PERIOD
from xlregress.errors import UserError
from xlregress.inputs.grid import shortened
from xlregress.inputs.options import as_text, choice, list_of, names, option, whole
from xlregress.inputs.table_options import SeriesOptions
from xlregress.inputs.text import folded
from xlregress.inputs.values import read_number
from xlregress.models.options import LevelOptions
from xlregress.table import Cell

MOST_STEPS = 10_000
_MOST_SEASONS = 3


def _season(value: Cell, name: str) -> tuple[float, ...] | None:
    if (text := folded(as_text(value))) in ("auto", "none"):
        return None if text == "auto" else ()
    periods = sorted(set(list_of(read_number)(value, name)) - {1})
    if len(periods) > _MOST_SEASONS or not all(2 <= period <= LONGEST_PERIOD for period in periods):
        raise UserError(
            f'{name} is "{shortened(text)}". Enter auto, 1 for none, or up to {_MOST_SEASONS} periods of 2 to '
            f"{LONGEST_PERIOD:,} steps, as in 12 or 24|168.",
            f"{name} が「{shortened(text)}」です。auto、季節性なしの 1、または 12 や 24|168 のように "
            f"2 から {LONGEST_PERIOD:,} の周期を {_MOST_SEASONS} つまで指定してください。",
        )
    return tuple(periods)


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(SeriesOptions, LevelOptions):
    season: tuple[float, ...] | None = option(
        None,
        _season,
        "`auto`, the steps in a season such as `12` or `24|168`, or `1` for none",
        "季節の周期（auto、12、24|168 など。季節性なしは 1）",
    )
    wild: str = option(
        "skip", choice("skip", "keep"), "`skip` wild values, or `keep` them", "異常値を除くか使うか（skip、keep）"
    )
    columns: tuple[str, ...] = option((), names, "the only drivers to use", "要因として使う列", adds_up=True)
    ignore: tuple[str, ...] = option((), names, "columns that are not drivers", "要因にしない列", adds_up=True)
    categories: tuple[str, ...] = option(
        (), names, "drivers to treat as levels", "カテゴリとして扱う要因", adds_up=True
    )


@dataclass(frozen=True, kw_only=True)
class ReportOptions(ForecastOptions):
    """With what a button has no other way to be told."""

    steps: int | None = option(None, whole(1, MOST_STEPS), "how many steps to forecast", "予測する期数")
    by: str = option("", as_text, "the column that names each row's series", "系列を区別する列")
