"""LibreOffice recalculates the committed samples through our functions."""

import numpy as np
import pytest
from sklearn.svm import SVR

from tests.host.libreoffice import running
from tests.samples.cells import differences, saved_values, tolerance_for
from tests.samples.rebuild import FOLDERS
from xlregress import udfs
from xlregress.host import calling_from
from xlregress.reports.sheet import Area, at
from xlregress.sample_data import CROPS

CALLED = {
    "svr_article.xlsx": {"Func1", "Func2", "Funcb", "Funcb2m", "Funcf", "SVR_INTERCEPT", "SVR_PREDICT"},
    "next_experiments.xlsx": {"SVR_FIT", "MODEL_EFFECT", "MODEL_SUGGEST"},
    "svr_walkthrough.xlsx": {"MODEL_INFO", "SVR_FIT", "MODEL_CV", "MODEL_IMPORTANCE", "MODEL_PREDICT"},
    "ols_cities.xlsx": {"OLS_FIT", "OLS_PREDICT", "MODEL_INFO"},
    "forecast_sales.xlsx": {"SERIES_FORECAST"},
    "ar_prices.xlsx": {"LOG_RETURNS", "AR1_STATS", "AR_FORECAST"},
}


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running(tmp_path_factory.mktemp("profile"), with_functions=True) as started:
        yield started


def cells(rows, address):
    top, left, bottom, right, _ = Area.of(address)
    return np.array([row[left : right + 1] for row in rows[top : bottom + 1]], object)


@pytest.mark.parametrize("language", FOLDERS)
@pytest.mark.parametrize("name", CALLED)
def test_recalculating_gives_the_saved_values(office, name, language):
    with calling_from(language):
        office.open(FOLDERS[language] / name)
        office.called.clear()
        office.calculate()
    assert set(office.called) == CALLED[name]
    for sheet, saved in saved_values(FOLDERS[language] / name).items():
        rows = office.read(sheet)
        # A cell that is only formatted counts for openpyxl, but not for LibreOffice.
        assert not any(cell != "" for row in saved[len(rows) :] for cell in row)
        assert not differences(rows, [row[: len(rows[0])] for row in saved[: len(rows)]], tolerance_for(name)), sheet


@pytest.mark.parametrize(
    ("sigma", "cost", "epsilon", "free"),
    [
        (1, 5, 0.3, "over five"),
        (0.5, 1000, 0.2, "over five"),
        (3, 100, 0.6, "some"),
        (2, 0.01, 0.1, "none"),
        (2, 40, 20, "none"),
    ],
)
def test_the_article_sheet_follows_any_fit(office, sigma, cost, epsilon, free):
    office.open(FOLDERS["en"] / "svr_article.xlsx")
    office.write("SVR", *at("O8"), [[sigma], [cost], [epsilon]])
    office.calculate()
    rows = office.read("SVR")
    # What Fit SVR does.
    solution = udfs.SVR_DUAL(cells(rows, "B14:M25").tolist(), cells(rows, "B8:M8").tolist(), cost, epsilon)
    office.write("SVR", *at("B2"), solution)
    office.write("SVR_PREDICT", *at("H5"), [[cost], [epsilon], [sigma]])
    office.calculate()
    rows = office.read("SVR")

    x, y = np.array(CROPS)[:, :3], np.array(CROPS)[:, 3]
    peer = SVR(C=cost, epsilon=epsilon, gamma=1 / (2 * sigma**2), tol=1e-9).fit(x, y)
    assert cells(rows, "S13:AD13")[0].tolist() == pytest.approx(peer.predict(x), abs=1e-4)
    assert cells(office.read("SVR_PREDICT"), "E5:E16")[:, 0].tolist() == pytest.approx(peer.predict(x), abs=1e-4)
    [[intercept]] = cells(rows, "Q11")
    assert intercept == pytest.approx(peer.intercept_[0], abs=1e-4)

    weights = np.add(solution[0][::2], solution[0][1::2])
    samples = (np.flatnonzero((weights > 0) & (weights < cost)) + 1).tolist()
    assert free == ("none" if not samples else "some" if len(samples) <= 5 else "over five")
    shown = samples[:5]
    blanks = [""] * (5 - len(shown))
    assert cells(rows, "P5:P9")[:, 0].tolist() == shown + blanks
    assert cells(rows, "Q5:Q9")[:, 0].tolist() == [pytest.approx(intercept, abs=1e-7)] * len(shown) + blanks


def test_the_walk_through_beats_least_squares_with_no_setting(office):
    office.open(FOLDERS["en"] / "svr_walkthrough.xlsx")
    office.calculate()
    [[svr], [ols]] = cells(office.read("Formulas"), "C17:C18")
    assert svr < 0.6 * ols
