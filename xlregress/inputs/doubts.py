"""Values and rows that can be read in two ways. Each stops the fit, and names the options that settle it."""

import re
from collections.abc import Iterable

import numpy as np

from xlregress.errors import Answer, Doubt, UserError
from xlregress.host import say
from xlregress.inputs.calendars import as_dates
from xlregress.inputs.column import Column
from xlregress.inputs.dates import RECENT_SERIALS, date_readings, day_offset
from xlregress.inputs.grid import Grid, runs, shortened
from xlregress.inputs.text import number_label
from xlregress.table import Floats

_NINES = [nines + part for nines in (99, 999, 9999, 99_999, 999_999, 9_999_999, 99_999_999) for part in (0, 0.9, 0.99)]
_PLACEHOLDERS = {-9, *_NINES, *(-nines for nines in _NINES)}
_CURRENCIES = str.maketrans("円\\", "¥¥")


def _as_it_stands() -> Answer:
    return Answer(say("Use as it stands", "そのまま使う"), "as_is=yes")


def about_rows(grid: Grid, rows: Iterable[int], question: str) -> Doubt:
    skip = "skip_rows=" + "|".join(runs(np.array([*rows]) + grid.first_row))
    return Doubt(question, Answer(say("Leave out", "除く"), skip), _as_it_stands())


def placeholders_in(numbers: Floats) -> list[str]:
    """The ends of these columns that might mark a gap."""
    ends = {*numbers.max(axis=0).tolist(), *numbers.min(axis=0).tolist()}
    return [number_label(end) for end in ends & _PLACEHOLDERS]


def check_values(column: Column, values: Floats, is_y: bool = False) -> None:
    """For a column of numbers that is to be fitted."""
    _check_placeholders(column, values, is_y)
    if not column.has_text:
        return
    signs = [re.search(r"[$¥€£₹₩]|$", text.translate(_CURRENCIES))[0] for text in column.texts]  # type: ignore[index]
    if len(set(signs) - {""}) > 1:
        first = column.first([bool(sign) for sign in signs])
        other = column.first([sign not in ("", signs[column.slots[first]]) for sign in signs])
        _stop(
            column,
            first,
            other,
            "is in another currency than",
            "とは通貨が違います",
            "Convert them to one",
            "通貨をそろえて",
        )
    short, long = (
        [bool(re.fullmatch(shape, text)) for text in column.texts] for shape in (r"\d+:\d\d", r"\d+:\d\d:.+")
    )
    if any(short) and any(long):
        cause = "could be minutes and seconds, or hours and minutes, beside", "と並ぶと、分と秒とも時と分とも読めます"
        _stop(column, column.first(long), column.first(short), *cause, "Write all as 0:58:30", "0:58:30 の形にそろえて")
    clocks = [text for text, is_short in zip(column.texts, short, strict=True) if is_short]
    are_shares = all(sum(map(int, text.split(":"))) == 100 for text in clocks)
    if len(clocks) > 1 and (are_shares or all(text.startswith("1:") for text in clocks)):
        where, shown = column.where(at := column.first(short)), column.shown(at)
        question = say(
            f'{where}: is "{shown}" a ratio, and not a time?', f"{where}: 「{shown}」は時刻ではなく比ですか。"
        )
        raise Doubt(question, Answer(say("Ratios", "比"), f"categories={column.option_name}"), _as_it_stands())
    check_swapped_dates(column)


def check_swapped_dates(column: Column) -> None:
    """An Excel that expects the other order converts the dates up to the 12th, wrongly, and leaves the rest as text."""
    serials = column.cells[(column.cells > RECENT_SERIALS[0]) & (column.cells < RECENT_SERIALS[1])]
    if not len(serials) or not column.has_text:
        return
    dates = as_dates(serials + day_offset())
    left = [bool(re.match(r"\d\d?[-/.]\d\d?[-/.]", text) and date_readings(text)) for text in column.texts]
    if any(left) and (dates - dates.astype("M8[M]")).astype(int).max() < 12:
        where, shown = column.where(at := column.first(left)), column.shown(at)
        raise UserError(
            f'{where}: "{shown}" is text among dates, so Excel may have swapped their day and month. Import the column '
            "again as text. If they are right, add as_is=yes",
            f"{where}: 「{shown}」が文字列のまま日付と混在しており、Excel がほかの日付の月と日を取り違えたおそれがあります。"
            "列を文字列として取り込み直してください。正しければ as_is=yes を加えてください。",
        )


def _check_placeholders(column: Column, values: Floats, is_y: bool) -> None:
    """A run of nines, far from every other value."""
    for end in (np.fmax.reduce(values), np.fmin.reduce(values)):
        if end not in _PLACEHOLDERS:
            continue
        count, rest = np.count_nonzero(values == end), values[(values != end) & ~np.isnan(values)]
        # A score can be 99 by right, a predictor's top class 999, and any one value an outlier.
        times = 1 if count > 1 and (end < -9 or (is_y and end > 99)) else 10
        is_only_negative = end < 0 and (count > 1 or end < -9) and rest.min(initial=0) == 0
        if len(rest) > 2 and (is_only_negative or np.abs(rest - end).min() > times * np.ptp(rest) > 0):
            where, shown = column.where(int(np.argmax(values == end))), number_label(end)
            question = say(
                f"{where}: {shown}, in {count:,} of the rows, is far from every other value. Does it mark a gap?",
                f"{where}: {count:,} 行にある {shown} は、ほかの値からかけ離れています。欠損を表す値ですか。",
            )
            raise Doubt(question, Answer(say("A gap", "欠損"), f"missing={shown}"), _as_it_stands())


def check_written_once(column: Column, is_first: bool) -> None:
    """A value that heads its group, as a merged cell does, leaves blanks under it that are no gaps."""
    filled = np.flatnonzero(~np.isnan(column.cells) | (column.slots > 0))
    lengths = np.diff([*filled, len(column.cells)])
    if len(filled) < 2 or filled[0] or np.median(lengths) < 2:
        return
    distinct = len({column.shown(at) for at in filled[:50]})
    is_regular = len(filled) > 2 and np.ptp(lengths) == 0 and distinct > 1
    if is_regular or (is_first and distinct == len(filled[:50])):
        where, shown = column.where(int(filled[0])), column.shown(int(filled[0]))
        question = say(
            f'{where}: does "{shown}" hold for the blank cells under it too, as in a merged cell?',
            f"{where}: 「{shown}」は、結合セルのように下の空欄にも当てはまる値ですか。",
        )
        raise Doubt(
            question, Answer(say("Fill down", "下へ埋める"), f"fill_down={column.option_name}"), _as_it_stands()
        )


def _stop(column: Column, first: int, at: int, en: str, ja: str, fix_en: str, fix_ja: str) -> None:
    where, shown, other = column.where(at), column.shown(at), shortened(column.shown(first))
    raise UserError(
        f'{where}: "{shown}" {en} "{other}". {fix_en}, or add as_is=yes',
        f"{where}: 「{shown}」は「{other}」{ja}。{fix_ja}ください。このまま使うなら as_is=yes を加えます。",
    )
