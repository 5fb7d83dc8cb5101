"""A model table survives what a sheet does to it, and refuses what a person does to it."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support import ROOT, column, pasted, reason
from xlregress.host import calling_from
from xlregress.models.model_table import FORMAT
from xlregress.sample_data import generated_prices
from xlregress.table import ExcelError
from xlregress.udfs import AR_FIT, MODEL_INFO, MODEL_PREDICT, OLS_FIT, SERIES_FIT, SVR_FIT

X = [["size", "=1+1", 2024.0], *([float(row), "pqr"[row % 3], row * 7 % 5 / 3] for row in range(14))]
Y = [["kind"], *column([3 + np.sqrt(row) + row % 3 for row in range(14)])]
DATES, PRICES = map(column, zip(*generated_prices(40), strict=True))
FITS = {
    "SVR": (lambda options: SVR_FIT(Y, X, options + "; C=5"), X),
    "OLS": (lambda options: OLS_FIT(Y, X, options), X),
    "AR": (lambda options: AR_FIT(PRICES, DATES, options + "; lags=2; transform=logreturn"), 3.0),
    "SERIES": (lambda options: SERIES_FIT(PRICES[:9], DATES[:9], options), 3.0),
}
ASKED = "interval=prediction"

every_kind = pytest.mark.parametrize(("fit", "new_x"), FITS.values(), ids=FITS)


def numbers(model, new_x):
    return np.array(MODEL_PREDICT(model, new_x, ASKED)[1:], dtype=float)


@every_kind
def test_it_survives_rounding_and_the_other_language(fit, new_x):
    expected = numbers(fit(""), new_x)
    assert_allclose(numbers(pasted(fit("language=ja")), new_x), expected, rtol=1e-9)
    with calling_from("ja"):
        assert_allclose(numbers(pasted(fit("language=en")), new_x), expected, rtol=1e-9)
    assert fit("language=ja")[1][0] == "観測数"


@every_kind
def test_it_survives_a_generous_selection_and_retyping(fit, new_x):
    model = fit("")
    margin = [[None] * (len(model[0]) + 3)]
    # An array formula that is larger than its result fills the rest with #N/A.
    wider = [*margin, *([None, *row, "#N/A", "remark"] for row in model), ["#N/A"] * len(margin[0])]
    retyped = [[2024.0 if cell == "2024" else cell for cell in row] for row in model]
    for table in (wider, retyped):
        assert_allclose(numbers(table, new_x), numbers(model, new_x))


@every_kind
def test_a_cut_off_table_is_refused(fit, new_x):
    model = fit("")
    for rows in range(1, len(model)):
        assert "cut off" in reason(MODEL_PREDICT(model[:rows], new_x))
        assert "cut off" in reason(MODEL_INFO(model[rows:], "r2"))
    for columns in range(1, len(model[0])):
        assert "cut off" in reason(MODEL_PREDICT([row[:columns] for row in model], new_x))


@every_kind
def test_any_edit_is_refused(fit, new_x):
    model = fit("")
    for row, cells in enumerate(model):
        assert isinstance(MODEL_PREDICT([*model[:row], *model[row + 1 :]], new_x)[0][0], ExcelError)
        for place, cell in enumerate(cells):
            edits = [cell * (1 + 1e-7) or 1e-9, -cell or 1.0, None] if isinstance(cell, float) else [f"{cell}x", 1.5]
            for edit in edits if row < len(model) - 1 or place == 1 else []:
                edited = [*model[:row], [*cells[:place], edit, *cells[place + 1 :]], *model[row + 1 :]]
                assert reason(MODEL_PREDICT(edited, new_x)), (row, place, edit)


def test_a_newer_format_says_to_upgrade():
    model = [
        [FORMAT + 1.0 if row[2] == "format" and place == 1 else cell for place, cell in enumerate(row)]
        for row in SVR_FIT(Y, X)
    ]
    assert "newer xlregress" in reason(MODEL_INFO(model))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests" / "models" / "saved_models").glob("*.json")), ids=lambda path: path.stem
)
def test_tables_from_every_format_version_still_open(path):
    """These files stand for users' workbooks: they are never written again."""
    saved = json.loads(path.read_text(encoding="utf-8"))
    found, expected = np.array(numbers(saved["model"], saved["new_x"])), np.array(saved["predictions"])
    assert_allclose(found[:, 0], expected[:, 0], rtol=1e-8)
    # These limits come from learning again in each fold, where rounding can turn a near tie.
    learns_again = any(row[1:3] in (["yes", "retune"], ["auto", "kernel"]) for row in saved["model"])
    assert_allclose(found, expected, rtol=1e-2 if learns_again else 1e-8)
    for item in MODEL_INFO(saved["model"]):
        assert MODEL_INFO(saved["model"], item)[0][0] is not ExcelError.VALUE
