"""The options that say how a table or a series is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlregress.errors import UserError
from xlregress.inputs.grid import shortened
from xlregress.inputs.levels import level_key
from xlregress.inputs.options import Options, as_text, choice, list_of, names, option, whole, yes_or_no
from xlregress.inputs.values import read_whole
from xlregress.table import SHEET_ROWS, Cell


def _marker(value: Cell, name: str) -> str:
    text = as_text(value)
    if "," in text and not isinstance(level_key(text), float):
        raise UserError(
            f'{name} is "{shortened(text)}". Join several markers with |, as in missing=99|999.',
            f"{name} が「{shortened(text)}」です。複数の値は missing=99|999 のように | でつないでください。",
        )
    return text


def _row_numbers(value: Cell, name: str) -> tuple[int, ...]:
    """From a list of rows and runs, such as 2|14-16."""
    runs = [[read_whole(end, name, 1, SHEET_ROWS) for end in run.split("-", 1)] for run in names(value, name)]
    return tuple(sorted({row for ends in runs for row in range(min(ends), max(ends) + 1)}))


@dataclass(frozen=True, kw_only=True)
class HeaderOptions(Options):
    headers: str = option(
        "auto",
        choice("auto", "yes", "no"),
        "`auto`, `yes` or `no`: whether the first row holds names",
        "先頭行が見出しかどうか（auto、yes、no）",
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions(HeaderOptions):
    missing: tuple[str, ...] = option(
        (), list_of(_marker), "more markers for a gap, such as 999", "欠損を表す値（999 など）", adds_up=True
    )
    skip_rows: tuple[int, ...] = option(
        (),
        _row_numbers,
        "rows to leave out, numbered as in messages: `2|14-16`",
        "除く行。メッセージと同じ行番号で 2|14-16 のように指定",
        adds_up=True,
    )
    as_is: bool = option(
        False,
        yes_or_no,
        "whether every row under the header is a sample, totals too",
        "見出しの下の行を、合計に見える行も含めてすべて使うか",
    )
    fill_down: tuple[str, ...] = option(
        (), names, "columns whose blank cells take the value above", "空欄を上の値で埋める列", adds_up=True
    )
    decimal: str = option(
        "", choice("point", "comma"), "`point` or `comma`: the decimal mark in text", "文字列の小数点（point、comma）"
    )
    seed: int = option(0, whole(0, 2**32 - 1), "the seed for folds and shuffles", "分割と並べ替えの乱数の種")


@dataclass(frozen=True, kw_only=True)
class SeriesOptions(ReadOptions):
    gaps: str = option(
        "error",
        choice("error", "skip"),
        "`error`, or `skip` to close holes in the series",
        "系列の欠落をエラーにするか詰めるか（error、skip）",
    )


@dataclass(frozen=True, kw_only=True)
class SampleOptions(ReadOptions):
    """How the rows belong together."""

    groups: str = option(
        "",
        as_text,
        "the column of known_x whose rows stay in one fold; not a predictor",
        "同じ分割にまとめる行を示す known_x の列",
    )
    time: str = option(
        "",
        as_text,
        "the column that orders the rows, for validation forward in time; `none` for independent rows",
        "行の時間順を示す列。時間に沿って検証します。行が独立なら none",
    )


@dataclass(frozen=True, kw_only=True)
class TableOptions(SampleOptions):
    columns: tuple[str, ...] = option(
        (), names, "the only columns to use, by name or number", "使う列（名前か番号）", adds_up=True
    )
    ignore: tuple[str, ...] = option((), names, "columns to leave out", "使わない列", adds_up=True)
    categories: tuple[str, ...] = option((), names, "columns to treat as levels", "カテゴリとして扱う列", adds_up=True)
    gaps: str = option(
        "",
        choice("skip", "fill"),
        "`skip` rows with gaps in x, or `fill` the gaps",
        "x に欠損のある行を除くか補うか（skip、fill）",
    )
    weights: str = ""  # A kind of model that takes weights declares this as an option.

    def needs(self, names: Sequence[str]) -> list[int]:
        """The predictors, where a kind's own options name them. They then stand in for `columns`, and may be `groups` too."""
        return []
