"""Finds out whether rows stand in time order.

In a log, a row is more like the next one than like those a few rows on. Sorting independent rows makes a slow trend
at most, and that only through the columns that they were sorted by. Batches, such as the houses of one town, change in jumps.
"""

import numpy as np

from xlregress.table import Floats, Indices, Mask

_FEWEST_ROWS = 20
_MOST_ROWS, _MOST_COLUMNS = 5_000, 50  # That are looked at.
_FAR = range(4, 13)  # Rows apart.
# Neighbours differ by less than this share of what those rows do, in squares. Batches of like rows seldom pass 0.5.
_SLIGHTLY, _CLEARLY, _STRONGLY = 0.7, 0.5, 0.35
_STEADY = 0.4  # A step's mean size squared, over its mean square: 0.64 for a normal walk, and less for rare jumps.
_SURE = 3.0  # In standard errors.
_ROUGH_ROWS = 50


def find_times(x: Floats, is_category: Mask, y: Floats) -> Floats | None:
    """Each row's place in time, or None where the rows do not show one."""
    if len(y) < _FEWEST_ROWS:
        return None
    keys, panels = _sort_keys(np.column_stack([x, y]), np.append(is_category, False))
    if x.shape[1] in keys:
        return None
    part = slice(-_MOST_ROWS, None)
    others = [at for at in range(x.shape[1]) if at not in keys and not is_category[at] and np.ptp(x[part, at])]
    trend = _trend(x[part, [at for at in keys if not is_category[at]]])

    def beyond_sorting(values: Floats) -> Floats:
        if not keys:
            return values
        within = values - (np.bincount(panels[part], values) / np.maximum(np.bincount(panels[part]), 1))[panels[part]]
        return within - trend @ np.linalg.lstsq(trend, within)[0]

    def share_of(columns: list[Floats], bound: float, steadiness: float = 0.0) -> float:
        return sum(_persists(beyond_sorting(each), panels[part], bound, steadiness) for each in columns) / (
            len(columns) or 1
        )

    ranked = [_ranks(x[part, at]) for at in others[:_MOST_COLUMNS]]
    # Among many columns, one may seem to persist by chance.
    if share_of(ranked, _SLIGHTLY) > 0.1:
        numbers = x[part, [at for at in [*keys, *others] if not is_category[at]]]
        of_y, *of_residuals = _with_residuals(numbers, y[part])
        # Where most columns walk, less is asked of y: a fit through unrelated walks leaves little that persists.
        most_walk = share_of(ranked, _STRONGLY, _STEADY) >= 0.5
        shown = bool(share_of([of_y, *of_residuals], _SLIGHTLY) if most_walk else share_of(of_residuals, _CLEARLY))
    else:
        shown = len(keys) == 1 and _is_even(x[:, keys[0]]) and _wanders(y[part])
    if not shown:
        return None
    # Series that are stacked under their names share their times.
    starts, sizes = np.searchsorted(panels, panels), np.bincount(panels)[panels]
    return (np.arange(len(y)) - starts + 1) / sizes


def y_persists(x: Floats, y: Floats) -> bool:
    """Whether y, or what a simple fit leaves of it, carries over from each of these rows to the next."""
    x, y = x[-_MOST_ROWS:], y[-_MOST_ROWS:]
    return len(y) >= _FEWEST_ROWS and any(
        _persists(each, np.zeros(len(y), np.intp), _SLIGHTLY) for each in _with_residuals(x, y)
    )


def _sort_keys(table: Floats, is_category: Mask) -> tuple[list[int], Indices]:
    """The columns that the rows are sorted by, also within earlier ones' ties, and the runs of the categories among them."""
    keys: list[int] = []
    tied, is_new_panel = np.ones(len(table) - 1, bool), np.zeros(len(table) - 1, bool)
    # With few ties left, any column would be sorted within them by chance.
    while tied.sum() >= max(len(table) / 4, _FEWEST_ROWS / 2):
        found = [at for at, column in enumerate(table.T) if _is_sorted(column, tied, is_category[at])]
        if not found:
            break
        for at in found:
            changes = np.diff(table[:, at]) != 0
            is_new_panel |= changes & is_category[at] & (not keys or is_new_panel.any())
        keys += found
        tied &= ~np.diff(table[:, found], axis=0).any(axis=1)
    return keys, np.append(0, is_new_panel.cumsum())


def _is_sorted(column: Floats, tied: Mask, is_category: bool) -> bool:
    steps = np.diff(column)[tied]
    if not steps.any():
        return False
    if is_category:
        runs = np.append(0, np.cumsum(~tied))
        return np.count_nonzero(steps) + runs[-1] + 1 == len(np.unique(runs * (column.max() + 2) + column))
    return bool(steps.min() >= 0 or steps.max() <= 0)


def _trend(keys: Floats) -> Floats:
    """Cubics in the ranks of the numbers that the rows are sorted by."""
    powers = (_ranks(key)[:, None] ** np.arange(1, 4) for key in keys.T[:3])
    return np.column_stack([np.ones(len(keys)), *powers])


def _ranks(values: Floats) -> Floats:
    """From 0 to 1, so that one wild value decides nothing."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places] / len(values)


def _with_residuals(x: Floats, y: Floats) -> list[Floats]:
    """A column that jumps from row to row can hide a drift in y, so a line and a parabola are taken off too."""
    most, reach = min(len(y) // 5, _MOST_COLUMNS), np.ptp(x, axis=0)
    shares = (x - x.mean(axis=0))[:, :most] / np.where(reach, reach, 1)[:most]
    line = np.column_stack([np.ones(len(y)), shares])
    designs = line, np.column_stack([line, np.square(shares[:, : len(y) // 20])])
    left = (y - design @ np.linalg.lstsq(design, y)[0] for design in designs)
    return [_ranks(y), *(_ranks(each) for each in left if np.ptp(each) > 1e-9 * np.ptp(y))]


def _persists(values: Floats, panels: Indices, bound: float, steadiness: float = 0.0) -> bool:
    def squares(lag: int) -> Floats:
        return np.square(values[lag:] - values[:-lag])[panels[lag:] == panels[:-lag]]

    near, far = squares(1), np.concatenate(list(map(squares, _FAR)))
    if min(len(near), len(far)) < _FEWEST_ROWS - 1 or far.mean() < 1e-12:
        return False
    is_steady = np.sqrt(near).mean() ** 2 >= steadiness * near.mean()
    return bool(is_steady and near.mean() < far.mean() * min(bound, 1 - _SURE / np.sqrt(len(near) + _SURE**2)))


def _is_even(key: Floats) -> bool:
    steps = np.diff(key)
    return len(key) >= _ROUGH_ROWS and np.ptp(steps) < 0.01 * abs(steps[0])


def _wanders(y: Floats) -> bool:
    """Like a random walk, whose second differences grow as the root of the lag.

    Those of noise do not grow, and those of a smooth curve grow as its square, so their sum is flat and then steep.
    """
    sizes = [np.abs(y[2 * lag :] - 2 * y[lag:-lag] + y[: -2 * lag]).mean() for lag in (1, 2, 4)]
    return bool(1.2 * sizes[0] < sizes[1] < 1.8 * sizes[0] and 1.1 * sizes[1] < sizes[2] < 1.8 * sizes[1])
