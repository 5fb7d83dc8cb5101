"""The largest tables, and arbitrary small ones."""

import tracemalloc

import numpy as np
import pytest

from tests.support import column, pasted, reason
from xlregress import udfs
from xlregress.core import ols
from xlregress.models.terms import Level, Terms
from xlregress.table import SHEET_ROWS, ExcelError


def test_a_full_sheet_needs_less_memory_than_its_design_matrix():
    random = np.random.default_rng(0)
    groups = random.integers(30, size=SHEET_ROWS - 1)
    y = groups + random.normal(size=len(groups))
    x = groups[:, None].astype(float)
    tracemalloc.start()
    try:
        found = ols.fit(Terms((), [Level(0, level) for level in range(30)], {}).lazily(x), y, intercept=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 15 * y.nbytes
    np.testing.assert_allclose(found.coefficients, np.bincount(groups, y) / np.bincount(groups), atol=1e-11)


def test_a_wide_model_keeps_a_narrow_table():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 300)), random.normal(size=400)
    model = udfs.OLS_FIT(column(y.tolist()), x.tolist(), "se=HC1")
    assert len(model[0]) == 7
    design = np.column_stack([np.ones(400), x])
    found = udfs.MODEL_PREDICT(pasted(model), x.tolist())
    np.testing.assert_allclose(np.ravel(found), design @ np.linalg.lstsq(design, y)[0], atol=1e-11)


def awkward_column(random, rows):
    columns = [
        random.normal(size=rows) * 10.0 ** random.integers(-100, 99),
        random.integers(0, 3, rows) * 1.0,
        np.full(rows, random.choice([0, 0.1])),
        1.7e9 + np.arange(rows),
        0.1 * np.arange(rows),
        10.0 ** random.uniform(-30, 30, rows),
        random.normal(size=rows) * 1e-305,
    ]
    return columns[random.integers(len(columns))]


@pytest.mark.parametrize("seed", range(4))
def test_any_small_table_gives_finite_numbers_or_a_reason(seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        rows = random.integers(2, 14)
        y, first, second, weights = (awkward_column(random, rows).tolist() for _ in range(4))
        x = list(zip(first, second, random.choice(["a", "b"], rows).tolist(), map(abs, weights), strict=True))
        options = (
            f"degree={random.choice([1, 2, 7])}; intercept={random.random() < 0.7}; headers=no; "
            f"se={random.choice(['classical', 'HC1', 'HC3', 'HAC'])}; {random.choice(['weights', 'ignore'])}=4"
        )
        results = [model := udfs.OLS_FIT(column(y), x, options)]
        if len(model) > 1:
            results += [
                udfs.MODEL_PREDICT(pasted(model), x, "interval=prediction; domain=yes"),
                udfs.MODEL_RESIDUALS(pasted(model), column(y), x),
            ]
        for result in results:
            if len(result) == 1 and isinstance(result[0][0], ExcelError):
                assert reason(result)
            assert all(np.isfinite(cell) for row in result for cell in row if isinstance(cell, float))
