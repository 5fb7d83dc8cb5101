"""The periods of a series that has no calendar. A quick test proposes them and the model judges."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlregress import progress
from xlregress.core.forecast.fitting import fit_at, window
from xlregress.table import Floats, Indices

_LATEST, _LONGEST = 8_000, 2_016  # The values searched, and the longest period sought: a week of five minutes.
_JUDGED = 400  # The values on which the model judges a period.
_WEEKS = (168, 336, 672, 1008, 2016)
_USUAL = (4, 5, 7, 12, 24, 48, 52, 96, 144, 288, 365, *_WEEKS)
# The gain in log likelihood that a period needs: one that calendars give, any of the many others, and a second one.
_USUAL_GAIN, _OTHER_GAIN, _SECOND_GAIN = 2.5, 7.0, 4.0


def find_periods(values: Floats, x: Floats) -> tuple[float, ...]:
    """None, one or two, in ascending order."""
    known = np.flatnonzero(~np.isnan(values))
    known = known[known > known[-1] - _LATEST]
    if len(known) < 8 or not np.ptp(values[known]):
        return ()
    span = slice(known[0], known[-1] + 1)
    values, x = _tamed(values[span] / np.abs(values[known]).max()), x[span]
    found: tuple[float, ...] = ()
    for turn in range(2):
        if not (proposed := _proposals(values, found)):
            break
        with progress.stage(turn / 2, (turn + 1) / 2):
            if not (best := _judged(values, x, found, proposed)):
                break
        found = tuple(sorted((*found, best)))
    # A week's season holds the day's, which is seen seven times as often.
    return (found[0] / 7, found[0]) if len(found) == 1 and found[0] in _WEEKS else found


def _judged(values: Floats, x: Floats, found: tuple[float, ...], proposed: list[float]) -> float | None:
    """The period that adds most to those found, if it adds enough."""
    places = window(values, (*found, *proposed), x, _JUDGED)
    choices = [found, *((*found, period) for period in proposed)]
    without, *fits = progress.each(choices, lambda periods: fit_at(places, values, periods, x, True))
    # A period also changes the prior of the other parts, so its own parts must gain too.
    gains = [min(fit.evidence - without.evidence, fit.model.season_gain(len(found))) for fit in fits]
    hurdles = _hurdles(np.array(proposed), found)
    scores = np.where(gains > hurdles, [fit.evidence for fit in fits] - hurdles, -np.inf)
    return proposed[scores.argmax()] if np.isfinite(scores.max()) else None


def _hurdles(periods: Floats, found: tuple[float, ...]) -> Floats:
    return np.where(np.isin(periods, _USUAL), _USUAL_GAIN, _OTHER_GAIN) + _SECOND_GAIN * len(found)


def _tamed(values: Floats) -> Floats:
    """With the few values that are furthest from their neighbours brought in, so that a wild one hides no season."""
    known = np.flatnonzero(~np.isnan(values))
    middle = np.sort(sliding_window_view(np.pad(values[known], 2, "reflect"), 5))[:, 2]
    away = values[known] - middle
    reach = 2 * np.sort(np.abs(away))[-2 - len(known) // 500]
    values[known] = np.where(np.abs(away) > reach, middle + np.sign(away) * reach, values[known])
    return values


def _proposals(values: Floats, found: tuple[float, ...]) -> list[float]:
    """The periods whose phases differ most: in the changes, which show a sharp season, and about a line."""
    times, known = np.arange(len(values)), ~np.isnan(values)
    slope, intercept = np.polyfit(times[known], values[known], 1)
    views = np.array([np.diff(values, prepend=np.nan), values - intercept - slope * times])
    seen = ~np.isnan(views)
    views = np.nan_to_num(views)
    for period in (1, *map(round, found)):
        sums, counts = _by_phase(np.pad([views, seen], [(0, 0), (0, 0), (0, period)]), len(values), period)
        views -= seen * (sums / np.maximum(counts, 1))[:, times % period]
    periods = np.arange(2, min(len(values) // 2, _LONGEST) + 1)
    gains = _gains(views, seen, periods) - _hurdles(periods.astype(float), found)
    # About a line, any series that wanders has phases that differ. A season also comes back.
    products = np.fft.irfft(np.abs(np.fft.rfft(views[1], 2 * len(values))) ** 2)[: periods[-1] + 1]
    gains[1, (products - np.minimum.accumulate(products))[periods] < 0.3 * products[0]] = 0
    gains[1, products[periods] < 0] = 0
    best = set()
    for among in (gains, gains * np.isin(periods, _USUAL)):
        best |= set(periods[among.argmax(axis=1)[among.max(axis=1) > 0]].tolist())
    return sorted(set(map(float, best)) - set(found))


def _gains(views: Floats, seen: Floats, periods: Indices) -> Floats:
    """For each view and period, the log likelihood gained by giving the phases random means."""
    padded = np.pad([views, seen], [(0, 0), (0, 0), (0, int(periods[-1]))])
    between = np.empty((len(periods), 2))
    for at, period in enumerate(periods):
        sums, counts = _by_phase(padded, views.shape[1], int(period))
        between[at] = (sums**2 / np.maximum(counts, 1)).sum(axis=1)
    total, count = np.square(views).sum(axis=1), seen.sum(axis=1)
    share = np.clip(between / np.where(total > 1e-24, total, np.inf), 1e-12, 1 - 1e-12)
    chance = np.minimum((periods[:, None] - 1) / np.maximum(count - 1, 1), 1 - 1e-12)
    gains = -(count - 1) / 2 * (chance * np.log(share / chance) + (1 - chance) * np.log((1 - share) / (1 - chance)))
    return np.where(share > chance, gains, 0.0).T


def _by_phase(padded: Floats, length: int, period: int) -> Floats:
    return padded[..., : length + -length % period].reshape(2, 2, -1, period).sum(axis=2)
