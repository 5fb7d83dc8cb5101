"""Generated series, whose truth is known."""

from datetime import date

import numpy as np

SEASON = np.array([-12, -15, 3, 0, 2, 14, 25, 24, 8, -9, -24, -16.0])


def months(count):
    """Serials from January 2018."""
    return [float((date(2018 + at // 12, at % 12 + 1, 1) - date(1899, 12, 30)).days) for at in range(count)]


def truth(count):
    return 200 + np.arange(count) + np.resize(SEASON, count)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def sales(count, seed=0):
    return (truth(count) + noise(count, seed)).tolist()


def driven(count):
    """Sales, their expected values, and rows of a price and an event that is mostly blank."""
    price, is_event = (10 + noise(count, 1)).round(2), noise(count, 2) > 0.8
    expected = truth(count) - 6 * price + 30 * is_event
    rows = [[each, "fair" if event else None] for each, event in zip(price.tolist(), is_event, strict=True)]
    return (expected + noise(count)).tolist(), expected, rows


def numbers(table):
    """The rows under a header, which must all be numbers."""
    assert len(table) > 1, table
    return np.array(table[1:], float)
