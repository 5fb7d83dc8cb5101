"""A column that was worked out by hand follows its sources in a suggestion."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support import column, pasted, reason
from xlregress.udfs import MODEL_SUGGEST, OLS_FIT, SVR_FIT

RANDOM = np.random.default_rng(0)
A, B = RANDOM.uniform(1, 9, (2, 40)).round(1)
NOISE = RANDOM.normal(0, 0.3, 40)


def suggested(fit, y, limits=None, options=None, **columns):
    x = [list(columns), *np.column_stack(list(columns.values())).tolist()]
    return MODEL_SUGGEST(pasted(fit([["y"], *column(y.tolist())], x)), x, "max", limits, options)


def numbers(table, width):
    return np.array([row[:width] for row in table[1:]]).T


@pytest.mark.parametrize("fit", [OLS_FIT, SVR_FIT])
def test_the_peak_of_a_parabola_made_by_hand(fit):
    a, square, predicted = numbers(suggested(fit, 10 * A - A**2 + NOISE, a=A, square=A**2), 3)
    assert_allclose(square, a**2)
    assert_allclose([a[0], predicted[0]], [5, 25], atol=0.4)


@pytest.mark.parametrize("options", ["", "explore=yes"])
@pytest.mark.parametrize("formula", [np.multiply, lambda a, b: 100 * a / b, lambda a, b: np.log(b)])
def test_a_rounded_column_follows_its_sources(formula, options):
    made = formula(A, B).round(2)
    y = A - B + 3 * made / made.std() + NOISE
    a, b, found = numbers(suggested(OLS_FIT, y, "a<=6", options, a=A, b=B, made=made), 3)
    assert_allclose(found, formula(a, b))
    assert a.max() <= 6
    assert found.max() <= made.max() + np.ptp(made) / 100


def test_a_ratio_before_its_sources():
    ratio, a, b = numbers(suggested(OLS_FIT, A / B + NOISE, "b>=2", ratio=A / B, a=A, b=B), 3)
    assert_allclose(ratio, a / b)


def test_a_limit_on_it_names_the_formula():
    assert "square=a^2" in reason(suggested(OLS_FIT, A + NOISE, "square<=9", a=A, square=A**2))


def test_the_generator_of_a_fractional_design_is_a_factor_of_its_own():
    a, b, c = (np.arange(8)[:, None] >> np.arange(3) & 1).T * 2.0 - 1
    assert numbers(suggested(OLS_FIT, a + b + c - a * b + NOISE[:8], "d=-1", a=a, b=b, c=c, d=a * b), 4)[3].max() == -1
