"""The Predict sheet of a learned SVR, recalculated in a LibreOffice that does not have our functions."""

import numpy as np
import pytest

from tests.host.test_libreoffice_reports import Report, office  # noqa: F401
from tests.reports.tables import analysed, mixed_table, numeric_table
from xlregress import udfs


def skewed_table(rows, seed=0, power=0.0):
    random = np.random.RandomState(seed)
    x = np.column_stack([random.lognormal(size=rows), random.poisson(2, rows) ** 2, random.randn(rows)])
    level = 4 + np.log(x[:, 0]) + np.sqrt(x[:, 1]) / 2 + np.sin(x[:, 2]) + random.randn(rows) / 5
    y = (level + 1) ** (1 / power) if power else np.exp(level)
    return [["a", "b", "c", "y"], *np.column_stack([x, y]).tolist()]


def spectra(rows, seed=0):
    """A constant column stands in the middle."""
    random = np.random.RandomState(seed)
    shares = random.dirichlet([4] * 8, rows)
    clean = shares @ np.exp(-(((np.linspace(0, 1, 30) - np.c_[0:1:8j]) / 0.15) ** 2))
    x = np.insert(clean * random.lognormal(0, 0.3, (rows, 1)) + random.randn(rows, 1), 12, 1.0, axis=1)
    return [[*(f"nm {at}" for at in range(31)), "y"], *np.column_stack([x, shares[:, 0]]).tolist()]


def with_gaps(table):
    table[2][2] = table[3][1] = table[9][2] = ""
    return table


FAR = [[1e-6, -3.0, 9.0, 0.0], [1e4, 400.0, -9.0, 0.0], [0.0, 0.0, 0.0, 0.0]]
CASES = {
    "categories": (mixed_table(), mixed_table(9, 1), "", None),
    "gaps": (with_gaps(mixed_table()), with_gaps(mixed_table(9, 1)), "gaps=fill", None),
    "given logarithm": (mixed_table(), mixed_table(9, 1), "transform=log; level=0.8", None),
    "logarithms": (skewed_table(200), skewed_table(9, 1) + FAR, "", lambda form: form.curve.power == 0),
    "roots": (skewed_table(200, 0, 0.5), skewed_table(9, 1) + FAR, "", lambda form: 0 < form.curve.power < 1),
    "few rows": (numeric_table(20, 3), numeric_table(9, 3, 1), "", lambda form: form.bends is not None),
    "one column": (numeric_table(30, 1), numeric_table(9, 1, 1), "", None),
    "spectra": (spectra(40), spectra(9, 1), "", lambda form: form.stretch.spectrum.all()),
}


@pytest.mark.parametrize("case", CASES)
def test_it_gives_the_predictions_and_limits_of_the_functions(office, tmp_path, case):  # noqa: F811
    table, new_table, options, has_the_form = CASES[case]
    analysis = analysed("svr", table, options)
    assert has_the_form is None or has_the_form(analysis.model.form)
    header, *rows = (row[:-1] for row in new_table)
    found = np.array([row[:3] for row in Report(office, tmp_path, analysis).after_typing(rows)[: len(rows)]], float)
    asked = f"interval=prediction; level={analysis.level}"
    np.testing.assert_allclose(found, udfs.MODEL_PREDICT(analysis.model_table, [header, *rows], asked)[1:], rtol=1e-7)
