"""Series and calls that the autoregression tests share."""

from datetime import date

import numpy as np

from tests.support import column
from xlregress import udfs


def serial(text):
    return float((date.fromisoformat(text) - date(1899, 12, 30)).days)


def serials(texts):
    return [serial(text) for text in texts.split()]


def simulated(count, slopes=(0.6,), seed=0, mean=50.0):
    noise = np.random.default_rng(seed).normal(size=count + 50)
    values = np.zeros(count + 50)
    for at in range(len(slopes), count + 50):
        values[at] = sum(slope * values[at - lag] for lag, slope in enumerate(slopes, 1)) + noise[at]
    return (mean + values[50:]).tolist()


def walk(count, seed=0):
    return (100 * np.exp(np.random.default_rng(seed).normal(0, 0.01, count).cumsum())).tolist()


def _order(order):
    return column(order) if isinstance(order, list) else order


def fit(values, options=None, order=None):
    return udfs.AR_FIT(column(values), _order(order), options)


def forecast(values, steps=3, options=None, order=None):
    return udfs.AR_FORECAST(column(values), _order(order), steps, options)


def numbers(table):
    """The rows under a header, which must all be numbers."""
    assert len(table) > 1, table
    return np.array(table[1:], float)


def info(model, item):
    return udfs.MODEL_INFO(model, item)[0][0]


def coefficients(model):
    """Estimates and standard errors."""
    return np.array([row[1:3] for row in udfs.MODEL_INFO(model, "coefficients")[1:]], float).T


def notes(model):
    return " ".join(row[0] for row in udfs.MODEL_INFO(model, "notes"))
