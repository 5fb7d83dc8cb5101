"""The sentences that account for rows and columns that a fit left out."""

from collections.abc import Sequence

from xlregress.host import Words, say
from xlregress.inputs.grid import runs, shortened
from xlregress.table import Indices

BY_OPTIONS = Words("as the options ask", "オプションの指定による")
EMPTY = Words("no values", "値がない")
LABELS = Words(
    "a label that differs in nearly every row, not a predictor", "ほぼ行ごとに異なるラベルで、説明変数ではない"
)
TOTAL = Words("a total or other summary of other rows", "ほかの行の集計である")
HEAD = Words("a second header", "2 行目以降の見出しである")
SECOND_TABLE = Words("another table", "別の表である")
SKIPPED = Words("as skip_rows= asks", "skip_rows= で指定された")
CONSTANT = Words("constant", "値が一定")

_RUNS_SHOWN = 12


def rows_used(used: int, offered: int) -> str:
    return say(f"{used:,} of {offered:,} rows used.", f"{offered:,} 行中 {used:,} 行を使用しました。")


def header_row(row: int) -> str:
    return say(
        f"Row {row} is read as the header. If it holds data, add headers=no.",
        f"{row} 行目を見出しとして読みました。データであれば headers=no を指定してください。",
    )


def rows_left_out(rows: Indices, why: str) -> str:
    shown = ", ".join((found := runs(rows))[:_RUNS_SHOWN]) + ", …" * (len(found) > _RUNS_SHOWN)
    count = "1 row" if len(rows) == 1 else f"{len(rows):,} rows"
    return say(
        f"{count} left out ({why}): {'row' if len(rows) == 1 else 'rows'} {shown}.",
        f"{why}ため、{len(rows):,} 行を除きました（{shown} 行目）。",
    )


def columns_left_out(names: Sequence[str], why: Words) -> str:
    return say(
        f"{'Column' if len(names) == 1 else 'Columns'} {listed(names)} left out: {why}.",
        f"{listed(names)}列を除きました（{why}）。",
    )


def gaps_filled(names: Sequence[str], rows: int, by_itself: bool) -> str:
    en, ja = (
        " Skipping them would lose over a tenth of the rows; gaps=skip does so.",
        "除くと 1 割を超える行を失うためです。除くには gaps=skip を指定します。",
    )
    shown = listed(names[:3]) + "…" * (len(names) > 3)
    return say(
        f"Gaps in {shown} are filled (gaps=fill), which keeps {rows:,} rows.{en * by_itself}",
        f"{shown}列の欠損を補い（gaps=fill）、{rows:,} 行を残しました。{ja * by_itself}",
    )


def gap_as_level(name: str, level: str) -> str:
    return say(
        f'In {listed([name])}, "{level}" is read as a category. If it marks a gap, add missing={level}.',
        f"{listed([name])}列の「{level}」はカテゴリとして読みました。欠損であれば missing={level} を指定してください。",
    )


def one_level(name: str, spellings: Sequence[str]) -> str:
    return say(
        f"In {listed([name])}, {listed(spellings)} are read as one category, as case does not count.",
        f"{listed([name])}列の{listed(spellings)}は、大文字と小文字を区別せず 1 つのカテゴリとして読みました。",
    )


def as_dates(name: str, first: str, last: str) -> str:
    return say(
        f"The text in {listed([name])} is read as dates, from {first} to {last}.",
        f"{listed([name])}列の文字列は日付として読みました（{first} から {last} まで）。",
    )


def listed(names: Sequence[str]) -> str:
    """Names in the quotation marks of the caller's language."""
    return say(", ".join(f'"{shortened(name)}"' for name in names), "".join(f"「{shortened(name)}」" for name in names))
