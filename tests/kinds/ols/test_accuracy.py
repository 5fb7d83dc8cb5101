"""Digits, against NIST's certified values and against rational arithmetic."""

import numpy as np
import pytest
from scipy.special import stdtrit

from tests.kinds.ols.helpers import Exact, block, digits, exact_powers, figure, fit, predicted
from tests.support import reference
from xlregress.core import ols
from xlregress.core.ols.design import Design

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{n}" for n in range(1, 6))]


def nist(name):
    case = reference("nist_least_squares")[name]
    return case, np.array(case["x"], dtype=float), np.array(case["y"], dtype=float)


@pytest.mark.parametrize("as_terms", [False, True])
@pytest.mark.parametrize("name", NIST)
def test_nist_to_13_digits(name, as_terms):
    case, x, y = nist(name)
    degree = case["degree"] or 1
    terms = "|".join(f"x{column + 1}^{power + 1}" for column in range(x.shape[1]) for power in range(degree)[::-1])
    model = fit(y, x, (f"terms={terms}" if as_terms else f"degree={degree}") + f"; intercept={case['intercept']}")
    table = block(model, "coefficients")
    assert digits(table[:, 0], case["coef"]) >= 13
    assert digits(table[:, 1], case["se"]) >= 13
    for item in ("residual_sd", "r2", "f"):
        assert (
            np.isnan(figure(model, item)) if case[item] == "Infinity" else digits(figure(model, item), case[item]) >= 13
        )


def test_filip_with_powers_typed_into_the_sheet_keeps_every_column():
    _, x, y = nist("Filip")
    typed = x ** np.arange(1, 11)
    table, exact = block(fit(y, typed), "coefficients"), Exact(exact_powers(typed), y)
    assert digits(table[:, 0], exact.coefficients) >= 13
    assert digits(table[:, 1], exact.errors) >= 13


def hard_case(name):
    random = np.random.default_rng(1)
    if name == "filip":
        return *nist("Filip")[1:], 10
    x, degree = {
        "timestamps": (1.7e9 + np.arange(40.0), 3),
        "milliseconds": (1.7e12 + np.arange(40.0), 1),
        "years": (np.arange(1980.0, 2020), 8),
        "degree 20": (np.arange(40.0), 20),
        "long tail": (np.round(random.lognormal(0, 2.5, 40), 2), 6),
        "outlier": (np.append(np.arange(39.0), 1e5), 4),
        "skewed": (np.round(random.lognormal(0, 1, 40), 2), 6),
    }[name]
    return x[:, None], np.sin(np.arange(40) / 7) + 0.1 * random.normal(size=40), degree


@pytest.mark.parametrize(
    "name", ["filip", "timestamps", "milliseconds", "years", "degree 20", "skewed", "long tail", "outlier"]
)
def test_a_rounded_table_predicts_with_intervals(name):
    x, y, degree = hard_case(name)
    model, exact = fit(y, x, f"degree={degree}"), Exact(exact_powers(x, degree), y)
    assert digits(block(model, "coefficients")[:, :2].T, [exact.coefficients, exact.errors]) >= 13
    new = np.vstack([x[::5], (x[:3] + x[1:4]) / 2])
    middle, errors = exact.predict(exact_powers(new, degree))
    margin = stdtrit(len(y) - degree - 1, 0.975) * errors
    right = np.column_stack([middle, middle - margin, middle + margin])
    np.testing.assert_allclose(predicted(model, new, "interval=confidence"), right, rtol=1e-11, atol=1e-11)
    assert predicted(model, x, "domain=yes")[:, 1].all()


def random_problem(seed):
    """Every path: few rows and many, and from independent columns to nearly equal ones."""
    random = np.random.default_rng(seed)
    rows, columns = random.choice([25, 1100]), random.integers(1, 4)
    degree = random.integers(1, 5 - columns)
    x = random.normal(size=(rows, 1)) + 10 ** random.uniform(-9, 1) * random.normal(size=(rows, columns))
    x += random.choice([0, 3, 1000])
    y = (
        x @ random.normal(size=columns)
        + random.choice([0, 1e6])
        + 10 ** random.uniform(-6, 2) * random.normal(size=rows)
    )
    weights = random.integers(1, 100, rows).astype(float) if seed % 3 == 0 else None
    return x, y, int(degree), seed % 4 != 1, weights


@pytest.mark.parametrize("seed", range(24))
def test_random_problems_against_rational_arithmetic(seed):
    x, y, degree, intercept, weights = random_problem(seed)
    terms = [ols.Term(column, power + 1) for column in range(x.shape[1]) for power in range(degree)]
    found, exact = ols.fit(x, y, intercept, weights, terms), Exact(exact_powers(x, degree, intercept), y, weights)
    assert digits(found.standard_errors, exact.errors) >= 13
    assert np.all(np.abs(found.coefficients - exact.coefficients) <= 1e-13 * np.hypot(exact.coefficients, exact.errors))


def test_well_conditioned_data_stays_in_plain_doubles(monkeypatch):
    monkeypatch.delattr(Design, "precise_blocks")
    random = np.random.default_rng(0)
    x = random.normal(50, 10, size=(5000, 8))
    y = x @ np.arange(8.0) + 20 * random.normal(size=5000)
    design = np.column_stack([np.ones(5000), x])
    found = ols.fit(x, y)
    np.testing.assert_allclose(found.coefficients, np.linalg.lstsq(design, y)[0], rtol=1e-9)
    variances = found.residual_sd**2 * np.diag(np.linalg.inv(design.T @ design))
    np.testing.assert_allclose(found.standard_errors**2, variances, rtol=1e-8)
    np.testing.assert_allclose(found.residuals, y - design @ found.coefficients, atol=1e-10)


@pytest.mark.parametrize("x_unit", [1e-100, 1.0, 1e99])
@pytest.mark.parametrize("y_unit", [1e-100, 1e99])
@pytest.mark.parametrize("options", ["degree=2", "se=HC3; weights=3", "intercept=no; se=HAC"])
def test_units_change_nothing(x_unit, y_unit, options):
    random = np.random.default_rng(2)
    x = random.uniform(1, 2, size=(30, 3))
    y = x.sum(axis=1) + random.normal(size=30)
    plain, scaled = fit(y, x, options), fit(y * y_unit, x * x_unit, options)
    np.testing.assert_allclose(block(scaled, "coefficients")[:, 2:4], block(plain, "coefficients")[:, 2:4], rtol=1e-10)
    for item in ("vif", "diagnostics"):
        np.testing.assert_allclose(block(scaled, item), block(plain, item), rtol=1e-10)
    assert figure(scaled, "f") == pytest.approx(figure(plain, "f"), rel=1e-10)
    asked = "interval=confidence"
    np.testing.assert_allclose(predicted(scaled, x * x_unit, asked) / y_unit, predicted(plain, x, asked), rtol=1e-10)
