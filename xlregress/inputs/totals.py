"""Rows that sum up other rows, and so are not samples. A label alone proves nothing: the figures must fit too."""

import re

import numpy as np

from xlregress.inputs.grid import Grid
from xlregress.inputs.text import folded
from xlregress.table import Floats, Indices, Mask

_TOTAL = re.compile(
    r"(.*\b)?(sub)?(totals?|sum)\b.*|.*(summe|gesamt|ergebnis)|.*[合小総集]計|(.*[ 度期月])?計|総数|全国(計|平均)?"
)
_ANY_SUM = re.compile(rf"{_TOTAL.pattern}|.*計")  # As 東日本計, but also 時計 and 会計.
# Folding every text of a long table would cost more than reading it.
_HINT = re.compile("total|sum|gesamt|ergebnis|計|総数|全国", re.IGNORECASE)
# Nothing else goes by these names, so a rate in such a row need only lie among the other rows' rates.
_WHOLE = re.compile("合計|総計|総数|全国(計|平均)?|grand total")
_AVERAGE = re.compile("average|avg|mean|median|mittelwert|durchschnitt|(平均|中央)値?")
# These go with a total or an average. Alone they may be a name, or a treatment.
_STATISTIC = re.compile(
    r"max(imum)?|min(imum)?|count|n|sd|st(an)?d(ard)?\.? ?dev(iation)?|最[大小]値?|標準偏差|件数|個数"
)
_LONGEST_FOOTER = 12
_ROUNDED = 0.01


def total_rows(x: Grid | None, y: Floats, rows: Indices) -> Mask:
    """Which of `rows` are subtotals, or totals and averages at the foot or the head. `y` is for `rows`.

    Official statistics put a total above its parts, so the table is read from the bottom up too.
    """
    found = np.zeros(len(rows), bool)
    if x and len(x.texts) > 1:
        found[_group_headings(x, y, rows)] = True
        labels = {code: _label(text) for code, text in enumerate(x.texts) if _HINT.search(text)}
        for step in (1, -1):
            rest = np.flatnonzero(~found)[::step]
            found[rest[_subtotals(x, y[rest], rows[rest], labels)]] = True
    for step in (1, -1):
        left = np.flatnonzero(~found)[::step] if found.any() else slice(None, None, step)
        footer = x and (_labelled_footer(x, y[left], rows[left]) or _is_near_sum(x, y[left], rows[left]))
        if footer := footer or (step == 1 and _bare_footer(x, y[left], rows[left])):
            found[np.arange(len(rows))[left][-footer:]] = True
    return found


def _subtotals(x: Grid, y: Floats, rows: Indices, labels: dict[int, str]) -> list[int]:
    """`labels` holds the texts that might name a total, by their codes."""
    for pattern in (_ANY_SUM, _TOTAL):
        if not (codes := [code for code, label in labels.items() if pattern.fullmatch(label)]):
            break
        labelled = np.flatnonzero(np.isin(x.codes[rows], codes).any(axis=1)).tolist()
        groups = [(start + 1, stop) for start, stop in zip([-1, *labelled], labelled, strict=False) if start + 1 < stop]
        # A lone total that ends the table, or heads its statistics, is left to be found with them.
        if len(groups) == 1 and _label_of_its_own(x, rows[: groups[0][1] + 2]):
            break
        figures = np.column_stack([y, x.numbers[rows]])
        # Where one such row is no sum, the word is a level, such as a brand.
        fit = [
            _are_sums(figures[stop], figures[start:stop], _ROUNDED).any()
            or (len(groups) > 1 and _are_near(y[stop], y[start:stop].sum()))
            for start, stop in groups
        ]
        if fit and all(fit):
            return [stop for _, stop in groups]
    return []


def _group_headings(x: Grid, y: Floats, rows: Indices) -> list[int]:
    """A pivot table puts each group's sum above its rows, under the group's name. Its grand total gives that away."""
    for step, at in ((1, 0), (-1, 1)):  # With the total at the foot, or at the head.
        if abs(y.sum() - 3 * y[::step][-1]) < 1e-4 * abs(y.sum()) and _label_of_its_own(x, rows[::step]):
            headings, end = [], len(y) - 1 + at
            while at < end:
                sums = np.flatnonzero(np.isclose(y[at + 1 : end].cumsum(), y[at], 1e-4, 0))
                if not len(sums):
                    return []
                headings.append(at)
                at += int(sums[0]) + 2
            return headings
    return []


def _labelled_footer(x: Grid, y: Floats, rows: Indices) -> int:
    count = len(rows)
    labels: list[str] = []
    while count > max(len(rows) - _LONGEST_FOOTER, 2) and (label := _label_of_its_own(x, rows[:count])):
        labels.append(label)
        count -= 1
    if all(map(_STATISTIC.fullmatch, labels)):
        return 0
    above, footer = y[:count], y[count:]
    if _are_near(footer, above.sum()) or _are_sums(x.numbers[rows[count:]], x.numbers[rows[:count]], _ROUNDED).any():
        return len(footer)
    # At the head, a label over blank cells is a merged cell, which names the rows under it too.
    if rows[0] > rows[-1] and (x.codes[rows[count]].astype(bool) & ~x.filled[rows[count - 1]]).any():
        return 0
    is_among = any(map(_WHOLE.fullmatch, labels)) and ((above.min() <= footer) & (footer <= above.max())).any()
    return len(footer) if is_among or _are_near(footer, above.mean()) or _are_near(footer, np.median(above)) else 0


def _are_near(values: Floats, figure: float) -> bool:
    return bool(np.isclose(values, figure, _ROUNDED, 0).any())


def _label_of_its_own(x: Grid, rows: Indices) -> str:
    """What calls the last row a total or a statistic, if it is no level of the rows above."""
    for column in x.codes[rows[-1]].nonzero()[0].tolist():
        code = x.codes[rows[-1], column]
        label = _label(x.texts[code])
        if (
            any(kind.fullmatch(label) for kind in (_TOTAL, _AVERAGE, _STATISTIC))
            and code not in x.codes[rows[:-1], column]
        ):
            return label
    return ""


def _is_near_sum(x: Grid, y: Floats, rows: Indices) -> bool:
    """Whatever the last row is called, chance does not make it the sum of the rest both in y and in another column."""
    if len(y) <= 8 or not abs(y.sum() - 2 * y[-1]) <= 1e-4 * abs(y[-1]) or not _are_sums(y[-1], y[:-1], 1e-4):
        return False
    last = x.numbers[rows[-1]]
    return bool((_are_sums(last, x.numbers[rows[:-1]], 1e-4) & (last != y[-1])).any())


def _are_sums(totals: Floats, parts: Floats, tolerance: float) -> Mask:
    """For each column. A sum that is near its largest term may be a coincidence, or a doubling."""
    sums, largest = np.nansum(parts, axis=0), np.fmax.reduce(np.abs(parts), initial=0.0)
    return (np.abs(totals - sums) <= tolerance * np.abs(sums)) & (np.abs(sums) > 2.5 * largest) & (len(parts) >= 4)


def _bare_footer(x: Grid | None, y: Floats, rows: Indices) -> int:
    """A row of exact sums, with or without one of means, whose labels lie outside the range."""
    for length in (2, 1):
        above = y[: len(y) - length]
        divisors = np.where(np.abs(y[-length:]) > np.abs(above).max(initial=0.0), 1, len(above))
        if divisors.min() == 1 and _are_sums(y[-length:] * divisors, above, 1e-12).all():
            if not x:
                return length
            cells = x.numbers[rows[-length:]] * divisors[:, None]
            if (np.isnan(cells) | np.isclose(cells, np.nansum(x.numbers[rows[:-length]], axis=0), 1e-12, 0)).all():
                return length
    return 0


def _label(text: str) -> str:
    """Japanese spaces a short label out, as in 合　計."""
    label = folded(text).strip("【】[]():")
    return label.replace(" ", "") if len(label) <= 5 and not label.isascii() else label
