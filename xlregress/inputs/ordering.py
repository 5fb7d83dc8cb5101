"""What puts a series in order: a word, or the columns that a table is searched for."""

import re
from itertools import pairwise

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.body import Body
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.notes import listed
from xlregress.inputs.periods import as_periods, numbers_in
from xlregress.inputs.text import folded
from xlregress.inputs.times import (
    TYPED_ROWS,
    Order,
    are_sorted,
    are_years,
    coding_of,
    joined_parts,
    ordered_by,
    part_named,
    time_columns,
)
from xlregress.table import Floats, Indices

_DIRECTIONS = {
    "newest_first": "newest_first",
    "新しい順": "newest_first",
    "oldest_first": "oldest_first",
    "古い順": "oldest_first",
}


def direction_named(text: str) -> str | None:
    return _DIRECTIONS.get(re.sub("[ -]", "_", folded(text)))


def direction_of(order: Grid | None) -> str | None:
    """The direction that an `order` argument names. None where it is omitted, or a range."""
    if order is None or order.numbers.size > 1:
        return None
    text = order.label(0, 0) if order.height else ""
    if direction := direction_named(text):
        return direction
    shown = shortened(text)
    if not text:
        en, ja = "order is blank.", "order が空です。"
    elif re.search("[=＝]", text):
        en = f'order is "{shown}", which belongs in options, the last argument.'
        ja = f"order が「{shown}」ですが、これは最後の引数 options に書くものです。"
    elif order.codes[0, 0]:
        en, ja = f'order is "{shown}".', f"order が「{shown}」です。"
    else:
        en = f"order is {shown}, but it is the order in time, not a number of lags (the option lags=) or of steps."
        ja = f"order が {shown} ですが、order は時間の並び順です。ラグの数（オプション lags=）や期数ではありません。"
    raise UserError(
        f'{en} Give the range of dates or "newest_first", or leave order out for oldest first.',
        f'{ja}日付の範囲か "newest_first" を指定するか、古い順なら order を省略してください。',
    )


def find_order(body: Body, rows: Indices) -> Order:
    """The table's dates, from one column or from their parts. Failing that, the direction of these rows."""
    found = time_columns(body, rows, by_values=True) if len(rows) > 1 else {}
    # One date in two notations, as e-Stat gives a code beside its text, is one column.
    firsts = {stamps[:TYPED_ROWS].tobytes() or index: index for index, stamps in reversed(found.items())}
    found = {index: found[index] for index in sorted(firsts.values())}
    # A year or a month beside the date repeats, and cannot order the rows. Full dates that repeat are an error.
    fine = [index for index, stamps in found.items() if _can_order(stamps)]
    dates = [index for index, stamps in found.items() if not len(stamps) or coding_of(stamps) != "plain"]
    if not set(fine) & set(dates) and (joined := joined_parts(body, rows, found)).note:
        return joined
    for chosen in ([index for index in fine if index in dates], fine, dates):
        if len(chosen) == 1:
            return Order(as_periods(body.grid, chosen[0], True), None, ordered_by(body, chosen))

    found = found or _dated_labels(body, rows)
    falling = [index for index, stamps in found.items() if _trend(stamps) < 0]
    if not falling or any(_trend(stamps) > 0 for stamps in found.values()):
        return Order(
            note=say(
                "The table has no single column of dates, so its rows are taken as oldest first. If they are not, give the order.",
                "日付の列を 1 つに特定できないため、行は古い順とみなしました。違う場合は並び順（order）を指定してください。",
            )
        )
    name = listed([body.names[falling[0]]])
    if all(np.mean(np.diff(found[index]) < 0) < 0.75 for index in falling):
        raise UserError(
            f"{body.grid.name}: {name} falls from top to bottom, but does not give each row its date. "
            "Add a column of dates, or give the order as newest_first or oldest_first.",
            f"{body.grid.name}: {name}列は下へ向かって小さくなりますが、各行の日付が分かりません。"
            "日付の列を加えるか、order を newest_first か oldest_first にしてください。",
        )
    note = say(
        f"The rows are taken as newest first, because {name} falls from top to bottom.",
        f"{name}列が下へ向かって小さくなるため、行は新しい順とみなしました。",
    )
    return Order(None, "newest_first", note)


def _dated_labels(body: Body, rows: Indices) -> dict[int, Floats]:
    """Labels such as "H1 2024" keep no calendar that is known here, but their numbers show which way they run."""
    found = {}
    for index in np.flatnonzero(body.grid.codes[rows[0]]).tolist():
        labels = (folded(body.grid.label(row, index)) for row in rows[:TYPED_ROWS].tolist())
        numbers = [numbers_in(label) for label in labels]
        if all(parts and 1900 <= parts[0] <= 2100 for parts in numbers):
            found[index] = np.array([year + sum(rest[:1]) / 100 for year, *rest in numbers])
        elif len(numbers) > 2 and all(numbers) and (index == 0 or part_named(body.names[index])):
            # With no year, they only show that the rows may be newest first, which this repeat makes an error.
            falls = np.mean([first > second for first, second in pairwise(numbers)])
            found |= {index: np.array([2.0, 1.0, 1.0])} if falls > 0.7 else {}
    return found


def _trend(stamps: Floats) -> int:
    """1 if they rise, -1 if they fall, else 0. Dates may turn back now and then, as from 2024.9 to 2024.10."""
    gaps = np.diff(stamps)
    fewer, more = sorted([np.count_nonzero(gaps > 0), np.count_nonzero(gaps < 0)])
    is_clear = more > 4 * fewer and (not fewer or 1900 < stamps.min() <= stamps.max() < 2100)
    return int(np.sign(np.sign(gaps).sum())) * bool(is_clear)


def _can_order(stamps: Floats) -> bool:
    if not len(stamps):
        return True
    if 4 * len(np.unique(stamps)) <= 3 * len(stamps):
        return False
    # Other numbers out of order may be durations, or months that pass the turn of the year.
    return coding_of(stamps) != "plain" or are_years(stamps) or are_sorted(stamps)
