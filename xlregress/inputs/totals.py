"""Rows that sum up other rows, and so are not samples. A label alone proves nothing: the figure must fit too."""

import re
from collections.abc import Callable

import numpy as np

from xlregress.inputs.grid import Grid
from xlregress.inputs.text import folded
from xlregress.table import Floats, Indices, Mask

_TOTAL = re.compile(r"(.*\b)?(sub)?(totals?|sum)\b.*|.*(summe|gesamt|ergebnis)|.*[合小総集]計|(.*[ 度期月])?計")
_STATISTIC = re.compile(
    r"average|avg|mean|median|max(imum)?|min(imum)?|count|n|sd|st(an)?d(ard)?\.? ?dev(iation)?|mittelwert|durchschnitt"
    r"|(平均|最大|最小|中央)値?|標準偏差|件数|個数"
)
_STATISTICS: tuple[Callable[[Floats], float], ...] = (np.sum, np.mean, np.median)
_LONGEST_FOOTER = 12
_ROUNDED = 0.01


def total_rows(x: Grid | None, y: Floats, rows: Indices) -> Mask:
    """Which of `rows` are subtotals, or a footer of totals and averages. `y` is for `rows`."""
    found = np.zeros(len(rows), bool)
    if x and len(x.texts) > 1:
        _mark_subtotals(x, y, rows, found)
    rest = np.flatnonzero(~found)
    footer = (x and _labelled_footer(x, y[rest], rows[rest])) or _bare_footer(x, y[rest], rows[rest])
    found[rest[len(rest) - footer :]] = True
    return found


def _mark_subtotals(x: Grid, y: Floats, rows: Indices, found: Mask) -> None:
    # Folding every text of a long table would cost more than reading it.
    hint = re.compile("total|sum|gesamt|ergebnis|計", re.IGNORECASE)
    codes = [code for code, text in enumerate(x.texts) if hint.search(text) and _TOTAL.fullmatch(_label(text))]
    labelled = np.flatnonzero(np.isin(x.codes[rows], codes).any(axis=1)) if codes else rows[:0]
    groups = [(start, stop) for start, stop in zip([0, *(labelled + 1)], labelled, strict=False) if start < stop]
    # Where one such row is no sum, the word is a level, such as a brand.
    if len(groups) > 1 and all(np.isclose(y[stop], y[start:stop].sum(), _ROUNDED, 0) for start, stop in groups):
        found[[stop for _, stop in groups]] = True


def _labelled_footer(x: Grid, y: Floats, rows: Indices) -> int:
    count = len(rows)
    while count > max(len(rows) - _LONGEST_FOOTER, 2) and _has_label_of_its_own(x, rows[:count]):
        count -= 1
    if count == len(rows):
        return 0
    figures = [statistic(y[:count]) for statistic in _STATISTICS]
    return len(rows) - count if np.isclose(y[count:, None], figures, _ROUNDED, 0).any() else 0


def _has_label_of_its_own(x: Grid, rows: Indices) -> bool:
    """Whether the last row is called a total or a statistic, by a word that is no level of the rows above."""
    for column in x.codes[rows[-1]].nonzero()[0].tolist():
        code = x.codes[rows[-1], column]
        label = _label(x.texts[code])
        if (_TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label)) and code not in x.codes[rows[:-1], column]:
            return True
    return False


def _bare_footer(x: Grid | None, y: Floats, rows: Indices) -> int:
    """A row of exact sums, with or without one of means, whose labels lie outside the range."""
    for length in (2, 1):
        above = y[: len(y) - length]
        # A sum that is near its largest term may be a coincidence, or a doubling.
        if len(above) < 4 or not abs(above.sum()) > 2.5 * np.abs(above).max():
            continue
        divisors = np.where(np.abs(y[-length:]) > np.abs(above).max(), 1, len(above))
        if divisors.min() == 1 and np.allclose(y[-length:] * divisors, above.sum(), 1e-12, 0):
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
