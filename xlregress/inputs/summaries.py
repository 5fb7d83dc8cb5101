"""Rows that sum up other rows, and so are not samples.

One measure decides: the chance that a sample's figures would equal a statistic of the rows beside it. A label says
which statistic to try, and proves nothing alone. Between sure and unlikely lies a doubt.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np

from xlregress.inputs.grid import Grid
from xlregress.inputs.text import folded, number_label
from xlregress.table import Floats, Indices, Mask

# The labels, from the least to the most ambiguous: 時計 is a clock, and Max is a name.
_LABELS = {
    "whole": "合計|総計|総数|全国(計|平均)?|grand total",
    "sum": r"(.*\b)?(sub)?(totals?|sum)\b.*|.*(summe|gesamt|ergebnis)|.*[合小総集]計|(.*[ 度期月])?計|all|overall|world|全体|世界",
    "mean": r"(.* )?(averages?|avg|means?|median|mittelwert|durchschnitt)\.?( .*)?|.*(平均|中央値)値?",
    "maybe sum": ".*計",
    "statistic": r"max(imum)?|min(imum)?|count|n|cv ?%?|s\.?[de]\.?m?|st(an)?d(ard)?\.? ?(dev|err)?\w*|var(iance)?"
    "|最[大小高低]値?|標準(偏差|誤差)|分散|件数|個数",
}
_LABEL = re.compile("|".join(f"(?P<_{at}>{pattern})" for at, pattern in enumerate(_LABELS.values())))
# Folding every text of a long table would cost more than reading it.
_HINT = re.compile(
    r"total|sum|gesamt|ergebnis|all|world|av[eg]|me[ad]|mitt|durch|^\W*[mcnsv]|[計総全均央最標散数世]", re.IGNORECASE
)
_SURE, _LIKELY = 1e-3, 0.2
_FOOT_ROWS = 12
_TRIED = 20  # Of the rows that share a label.

Statistic = Callable[[Floats], Any]
_CENTRES: Sequence[Statistic] = partial(np.mean, axis=0), partial(np.median, axis=0)
_SPREADS: Sequence[Statistic] = (
    *(partial(of, axis=0, ddof=ddof) for of in (np.std, np.var) for ddof in (0, 1)),
    lambda parts: parts.std(axis=0, ddof=1) / np.sqrt(len(parts)),
    lambda parts: np.array([len(parts)]),
    *(partial(of, axis=0) for of in (np.min, np.max)),
)


def summary_rows(grid: Grid, rows: Indices, figures: Floats, levels: Collection[int]) -> tuple[Mask, Mask]:
    """Which of `rows` surely are summaries, and which may be.

    `figures` has their numbers, with y first. The words in the columns `levels` are known to be no labels.
    """
    sure, doubtful = np.zeros((2, len(rows)), bool)
    marks = _marks(grid, rows, levels) if len(grid.texts) > 1 else {}
    has_text = grid.codes[rows[-_FOOT_ROWS - 1 :]] != 0
    if marks:
        _judge_labelled(grid, rows, figures, marks, sure, doubtful)
        sure[_pivot_headings(figures[:, 0], marks)] = True
    _judge_foot(figures, has_text, sure, doubtful)
    left = np.flatnonzero(~sure)
    kept = figures[left] if sure.any() else figures
    if len(left) > 3:  # Official statistics put a total above its parts.
        verdict = _bare_summary(kept[0], kept[1:], is_unnamed=False, is_foot=False)
        sure[left[0]], doubtful[left[0]] = verdict is True, doubtful[left[0]] or verdict is None
    for step in (1, -1) if has_text.any() and figures.shape[1] > 1 else ():
        doubtful[left[::step][_bare_subtotals(kept[::step])]] = True
    # A few rows under the table's only empty one, with figures of another size.
    if len(apart := np.flatnonzero(np.diff(rows[left]) > 1) + 1) == 1 and len(left) - apart[0] < min(apart[0] / 2, 6):
        is_outside = _outside(kept[apart[0] :], kept[: apart[0]]).sum(axis=0) > 0
        is_empty = not all(map(grid.filled_in, range(rows[left[apart[0] - 1]], rows[left[apart[0]]])))
        doubtful[left[apart[0] :]] |= is_empty and is_outside[0] and is_outside.mean() > 0.5
    return sure, doubtful & ~sure


def _outside(figures: Floats, others: Floats) -> Mask:
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    return (figures < 1.2 * low - 0.2 * high) | (figures > 1.2 * high - 0.2 * low)


def _judge_foot(figures: Floats, has_text: Mask, sure: Mask, doubtful: Mask) -> None:
    """The foot starts at the first of the last rows that sums up all the rows above it, whatever it is called."""
    count, y = len(figures), figures[:, 0]
    places = np.flatnonzero(~sure | (np.arange(count) >= count - _FOOT_ROWS))
    totals = np.cumsum(y * ~sure) - y * ~sure
    for at in places[-min(_FOOT_ROWS, len(places) // 3 + 1) :].tolist():
        above = at - np.count_nonzero(sure[:at])
        slack = 0.51 * _units(y[at : at + 1])[0] + 1e-3 * abs(y[at])
        is_near = min(abs(y[at] - totals[at]), abs(y[at] - totals[at] / max(above, 1))) <= slack
        if above < 3 or not (is_near or at == count - 1):
            continue
        parts = figures[:at][~sure[:at]] if above < at else figures[:at]
        is_unnamed = bool((has_text[max(at - count - 2, -len(has_text))] & ~has_text[at - count]).any())
        if (verdict := bool(sure[at]) or _bare_summary(figures[at], parts, is_unnamed, is_foot=True)) is False:
            continue
        rest = [row for row in range(at + 1, count) if not sure[row]]
        is_sum = abs(y[at] - totals[at]) < abs(y[at] - totals[at] / above)
        unknown = [
            row for row in rest if min(_chance(figures[row], parts, kind) for kind in ("mean", "statistic")) > _LIKELY
        ]
        # A subtotal may be followed by a part of the next group.
        if unknown and (
            sure[unknown[0] :].any() or (is_sum and (len(unknown) > 3 or not has_text[unknown[0] - count].any()))
        ):
            continue
        doubtful[at:] = True
        sure[np.setdiff1d([at, *rest], unknown)] = bool(verdict)
        return


def _bare_summary(row: Floats, parts: Floats, is_unnamed: bool, is_foot: bool) -> bool | None:
    """Whether a row with no such label holds the sums or the means of `parts`. None where that is in doubt."""
    chances = _sum_chances(row, parts, tolerance=1e-3, least=1.4)
    sums, chance = np.count_nonzero(chances < 1), chances.prod()
    if sums > 1 and chance < _SURE * (1 if len(parts) < 5 else 5):
        exact = _sum_chances(row, parts, tolerance=1e-3 if sums > 2 else 1e-4, least=1.4)
        return (
            True
            if len(parts) > 3 and (exact < 1).sum() > 1 and exact.prod() < _SURE * (1 if is_unnamed else 0.05)
            else None
        )
    is_alone = sums == np.count_nonzero(~np.isnan(row)) or is_unnamed
    if chances[0] < 1 and abs(row[0]) > 2.5 * np.abs(parts[:, 0]).max():
        is_exact = abs(row[0] - parts[:, 0].sum()) <= 1e-4 * abs(row[0])
        return None if is_exact and chance < ((0.05 if is_foot else 0.005) if is_alone else _SURE / 2) else False
    if (
        not is_foot
        or len(parts) < 4
        or abs(row[0] - parts[:, 0].mean()) > 0.51 * _units(row[:1])[0] + 1e-12 * abs(row[0])
    ):
        return False
    # With no label, the mean must stand in every column that has a figure.
    row, parts = row[~np.isnan(row)], np.ma.masked_invalid(parts[:, ~np.isnan(row)])
    if (np.abs(row - parts.mean(axis=0)) > 0.51 * _units(row) + 1e-12 * np.abs(row)).any():
        return False
    chance = np.minimum(_units(row) / (parts.std(axis=0) + 1e-300), 1).prod()
    return True if chance < _SURE**3 and len(row) > 1 else None if chance < _SURE / 10 else False


def _marks(grid: Grid, rows: Indices, levels: Collection[int]) -> dict[int, tuple[str, int, int]]:
    """For each row with such a label: its kind, its column and its code."""
    kinds = {}
    for code, text in enumerate(grid.texts):
        if len(text) <= 40 and _HINT.search(text):
            label = folded(text).strip("【】[]():")
            if found := _LABEL.fullmatch(label.replace(" ", "") if len(label) <= 5 else label):  # As in 合　計.
                kinds[code] = list(_LABELS)[int(str(found.lastgroup)[1:])]
    marks = {}
    for column in reversed(range(grid.width) if kinds else ()):
        codes = grid.codes[rows, column]
        places = np.flatnonzero(np.isin(codes, list(kinds)) & (column not in levels)).tolist()
        counts = Counter(codes[places].tolist())
        for at, code in zip(places, codes[places].tolist(), strict=True):
            if kinds[code] != "statistic" or counts[code] == 1 or at - 1 in marks:  # N and SE are levels too.
                marks[at] = kinds[code], column, code
    return dict(sorted(marks.items()))


def _judge_labelled(
    grid: Grid, rows: Indices, figures: Floats, marks: dict[int, tuple[str, int, int]], sure: Mask, doubtful: Mask
) -> None:
    plain = np.setdiff1d(np.arange(len(rows)), list(marks))
    if len(plain) < 2:
        return
    # Where a label is only a name, the rows on both sides of it belong together.
    bounds = [
        np.array([-1, *(at for at in marks if marks[at][0] in kinds), len(rows)])
        for kinds in (_LABELS, ("whole", "sum"))
    ]
    places: dict[tuple[str, int, int], list[int]] = {}
    for at, mark in marks.items():
        places.setdefault(mark, []).append(at)

    def chance_at(at: int) -> float:
        blocks = [figures[block] for edges in bounds for block in _blocks_beside(at, edges)]
        if not _FOOT_ROWS <= at < len(rows) - _FOOT_ROWS:
            blocks += [figures[plain], figures[: plain[-1] + 1]] if at > plain[-1] else [figures[plain]]
        return min((_chance(figures[at], parts, marks[at][0]) for parts in blocks if len(parts)), default=1.0)

    own = {}
    for found in places.values():
        if len(found) == 1:
            own[found[0]] = chance_at(found[0])
        elif min(map(chance_at, found[:3])) <= _LIKELY:  # Else the word is a level, such as a brand.
            chances = np.array([*map(chance_at, found[:_TRIED])])
            sure[found] = chances.max() <= _LIKELY and chances.prod() < _SURE**2
            doubtful[found] = np.mean(chances <= _LIKELY) > 0.5 and chances.prod() < _SURE
    last = int(np.setdiff1d(np.arange(len(rows)), list(own))[-1])
    fitting = [at for at in own if own[at] <= _LIKELY and (at > last or marks[at][0] != "statistic")]
    (sure if np.prod([own[at] for at in fitting]) < _SURE else doubtful)[fitting] = True

    others = figures[plain]
    centre, spread = np.ma.masked_invalid(others).mean(axis=0), np.ma.masked_invalid(others).std(axis=0)
    is_apart = last + 1 < len(rows) and rows[last + 1] > rows[last] + 1
    for at, (kind, column, _) in ((at, marks[at]) for at in own):
        outside = _outside(figures[at], others)
        is_central = not np.ma.filled(np.abs(figures[at] - centre) > spread, False).any()
        # At the head, a label over blank cells is a merged cell, which names the rows under it too.
        is_head = at < plain[0] and bool(grid.codes[rows[at + 1], column])
        if kind in ("statistic", "maybe sum"):
            doubtful[at] |= at > last and (is_apart or len(rows) - last > 2)
        elif at > last or is_head:
            # A rate is no sum, and no plain mean. Nothing else goes by these names, so it need only lie among the rest.
            sure[at] |= kind == "whole" and not outside.any() and abs(figures[at, 0] - centre[0]) <= 2 * spread[0]
            doubtful[at] |= is_apart or is_central or outside.any()
        else:
            doubtful[at] |= kind != "mean" and bool(outside[0])
    for verdict in (sure, doubtful):
        verdict[last + 1 :] = np.maximum.accumulate(verdict[last + 1 :])


def _blocks_beside(at: int, edges: Indices) -> list[slice]:
    """The nearest unlabelled rows above and below."""
    before = after = int(np.searchsorted(edges, at))
    if edges[before] != at:
        return []
    while before > 1 and edges[before - 1] == edges[before] - 1:
        before -= 1
    while after < len(edges) - 2 and edges[after + 1] == edges[after] + 1:
        after += 1
    return [slice(edges[before - 1] + 1, edges[before]), slice(edges[after] + 1, edges[after + 1])]


def _chance(row: Floats, parts: Floats, kind: str) -> float:
    """That a sample would come this close to what the label says of `parts`. 1 where it does not come close."""
    best = 1.0
    if kind not in ("mean", "statistic"):
        chances = _sum_chances(row, parts, tolerance=0.01, least=1.1)
        is_alone = len(parts) == 1 and row[0] == parts[0, 0] and np.mean(row == parts[0]) >= 0.5
        best = 0.0 if chances[0] < 1 or chances.prod() < 0.05 else _LIKELY if is_alone else 1.0
    if best and len(parts) > 1 and kind != "maybe sum":
        whole = ~np.isnan(parts).any(axis=0) & ~np.isnan(row)
        row, parts, units = row[whole], parts[:, whole], _units(row[whole])
        for statistic in _SPREADS if kind == "statistic" else _CENTRES:
            if (is_equal := np.abs(row - statistic(parts)) <= 0.51 * units + 1e-12 * np.abs(row))[0]:
                best = min(best, float(np.minimum(units / (parts.std(axis=0) + 1e-300), 1)[is_equal].prod()))
    return best


def _units(row: Floats) -> Floats:
    """Of each number's last digit."""
    return np.array([10.0 ** -len(number_label(value).partition(".")[2]) for value in row.tolist()])


def _sum_chances(row: Floats, parts: Floats, tolerance: float, least: float) -> Floats:
    """For each column. A sum under `least` times its largest term may be a doubling, and a copied column adds nothing."""
    sums = parts.sum(axis=0)
    sums = np.nansum(parts, axis=0) if np.isnan(sums).any() else sums
    if not (is_sum := np.abs(row - sums) <= tolerance * np.abs(sums)).any():
        return np.ones(len(row))
    is_sum &= np.abs(sums) > least * np.fmax.reduce(np.abs(parts), initial=0.0)
    is_sum &= np.isin(np.arange(len(row)), np.unique(row, return_index=True)[1])
    return np.where(is_sum, np.maximum(2 * np.abs(row - sums), _units(row)) / np.maximum(np.abs(sums), 1e-300), 1.0)


def _run_starts(y: Floats) -> Indices:
    """For each row, the first of the rows just above it that add up to it. -1 where there are none."""
    before = np.append(0, np.cumsum(y))[:-1]
    starts = np.searchsorted(before, before - y * (1 + 1e-9))
    return np.where(
        (np.abs(before - before[np.minimum(starts, len(y) - 1)] - y) <= 1e-9 * y) & (y.min() > 0), starts, -1
    )


def _bare_subtotals(figures: Floats) -> list[int]:
    """Rows such as "Asia", which add up the same rows above them in y and in another column."""
    starts, found = _run_starts(figures[:, 0]), []
    places = np.flatnonzero((starts >= 0) & (np.arange(len(starts)) - starts > 2))
    for at in places[np.argsort(-figures[places, 0])[:_TRIED]].tolist():
        parts = figures[starts[at] : at]
        is_multiple = np.isclose(parts * figures[at, 0], parts[:, :1] * figures[at], 1e-3).all(axis=0)
        chance = _sum_chances(figures[at], parts, tolerance=1e-9, least=1.4)[~is_multiple].prod()
        if chance < 0.02 and chance * _units(figures[at, :1])[0] / parts[:, 0].mean() * len(figures) < _SURE:
            found.append(at)
    return found


def _pivot_headings(y: Floats, marks: Collection[int]) -> list[int]:
    """A pivot table puts each group's sum above its rows, under the group's name. Its grand total gives that away."""
    for total, at in ((len(y) - 1, 0), (0, 1)):
        if total in marks and abs(y.sum() - 3 * y[total]) < 1e-4 * abs(y.sum()):
            headings, end = [], len(y) - 1 + at
            while at < end and len(sums := np.flatnonzero(np.isclose(y[at + 1 : end].cumsum(), y[at], 1e-4, 0))):
                headings.append(at)
                at += int(sums[0]) + 2
            return headings if at == end else []
    return []
