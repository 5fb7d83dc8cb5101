"""A report's prediction sheet, recalculated in a LibreOffice that does not have our functions."""

from dataclasses import replace

import numpy as np
import pytest

from tests.host.libreoffice import running
from tests.kinds.ols.helpers import Staff
from tests.reports.tables import GIVEN, analysed, mixed_table, numeric_table
from tests.samples.cells import differences, saved_values
from xlregress import udfs
from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import calling_from
from xlregress.reports.predict_sheet import FIRST_INPUT, INPUT_ROWS
from xlregress.sample_data import generated_prices


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running(tmp_path_factory.mktemp("profile"), with_functions=False) as started:
        yield started


class Report:
    """Opens a report, and checks that recalculating it changes no saved value."""

    def __init__(self, office, folder, analysis, taken=()):
        self.office, self.sheets = office, analysis.sheets(taken)
        self.name = self.sheets[1].name
        self.top = next(
            block.top for block in self.sheets[1].blocks if any(each.role == "input" for each in block.styles)
        )
        write_workbook(self.sheets, folder / "report.xlsx")
        office.open(folder / "report.xlsx")
        office.calculate()
        rows, saved = office.read(self.name), saved_values(folder / "report.xlsx")[self.name]
        assert not differences(rows, [row[: len(rows[0])] for row in saved[: len(rows)]])

    def after_typing(self, rows, column=FIRST_INPUT):
        self.office.write(self.name, self.top, column, rows)
        self.office.calculate()
        return [row[:FIRST_INPUT] for row in self.office.read(self.name)[self.top :]]


def assert_predicts_as_the_add_in(office, folder, analysis, new_table):
    header, *rows = (row[:-1] for row in new_table)
    report = Report(office, folder, analysis)
    found = np.array([row[:3] for row in report.after_typing(rows)[: len(rows)]], float)
    expected = udfs.MODEL_PREDICT(analysis.model_table, [header, *rows], "interval=prediction")[1:]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_levels_that_differ_only_in_case(office, tmp_path):
    table = [["gene", "y"], *([["AA", "Aa", "aa"][at % 3], at % 3 * 5 + at / 10] for at in range(12))]
    assert_predicts_as_the_add_in(office, tmp_path, analysed("ols", table), table[:4])


@pytest.mark.parametrize("transform", ["none", "log"])
@pytest.mark.parametrize(
    "kernel", [GIVEN, "kernel=linear; C=1; epsilon=0.1", f"kernel=poly; coef0=1; {GIVEN}", f"scale=no; {GIVEN}"]
)
def test_svr(office, tmp_path, kernel, transform):
    analysis = analysed("svr", mixed_table(), f"{kernel}; transform={transform}")
    assert_predicts_as_the_add_in(office, tmp_path, analysis, mixed_table(INPUT_ROWS, seed=1))


def test_a_large_c_differs_only_by_the_rounding_of_its_terms(office, tmp_path):
    analysis = analysed("svr", numeric_table(300, 3), "C=10000; epsilon=0.05; gamma=0.1")
    rows = [row[:-1] for row in numeric_table(INPUT_ROWS, 3, seed=1)[1:]]
    found = [row[:1] for row in Report(office, tmp_path, analysis).after_typing(rows)[:INPUT_ROWS]]
    floor = 2e-16 * np.abs(analysis.model.solution.dual).sum() * analysis.data.y.std(ddof=1)
    np.testing.assert_allclose(found, udfs.MODEL_PREDICT(analysis.model_table, rows), rtol=0, atol=floor)


@pytest.mark.parametrize("options", ["", "degree=4; transform=log", "se=HC3; base=abc", "intercept=no; degree=2"])
def test_ols(office, tmp_path, options):
    table, new = mixed_table(), mixed_table(INPUT_ROWS, seed=1)
    if "intercept" in options:
        table, new = ([row[1:] for row in each] for each in (table, new))
    assert_predicts_as_the_add_in(office, tmp_path, analysed("ols", table, options), new)


@pytest.mark.parametrize(
    ("kind", "rows", "columns", "options"),
    [
        ("svr", 40, 1, GIVEN),
        ("svr", 40, 2, "C=1; epsilon=100; gamma=1"),
        ("svr", 30, 300, "C=1; epsilon=0.1; gamma=0.001"),
        ("svr", 1500, 3, "C=1; epsilon=0.01; gamma=0.3"),
        ("ols", 40, 1, "intercept=no"),
        ("ols", 200, 60, ""),
    ],
)
def test_narrow_wide_and_long_tables(office, tmp_path, kind, rows, columns, options):
    analysis = analysed(kind, numeric_table(rows, columns), options)
    assert_predicts_as_the_add_in(office, tmp_path, analysis, numeric_table(3, columns, seed=1))


@pytest.mark.parametrize("kind", ["svr", "ols"])
@pytest.mark.parametrize("levels", [["only"], [1.0, 2.5, 10.0]])
def test_a_category_alone(office, tmp_path, kind, levels):
    table = [["kind", "y"], *([levels[at % len(levels)], 5.0 + at % 6] for at in range(30))]
    analysis = analysed(kind, table, "categories=kind; " + GIVEN * (kind == "svr"))
    assert_predicts_as_the_add_in(office, tmp_path, analysis, table[:4])


@pytest.mark.parametrize("kind", ["svr", "ols"])
def test_a_blank_or_unknown_input_gives_no_number(office, tmp_path, kind):
    table = mixed_table()
    report = Report(office, tmp_path, analysed(kind, table, GIVEN * (kind == "svr")), taken=["Constants"])
    good = table[5][:-1]

    def changed(column, value):
        return [value if at == column else cell for at, cell in enumerate(good)]

    typed = [
        good,
        changed(1, " ABC "),
        changed(2, ""),
        changed(2, "12 m"),
        changed(1, "*"),
        changed(1, ""),
        changed(2, 9.0),
    ]
    rows = report.after_typing(typed)
    assert rows[0] == rows[1]
    assert rows[0][3] == "OK"
    assert rows[2:6] == [["#N/A"] * 3 + [f"Check {name}"] for name in ("=1+1", "=1+1", "{=1}", "{=1}")]
    assert isinstance(rows[6][0], float)
    assert rows[6][3] == "Outside the training range"
    assert rows[7] == [""] * 4

    office.copy_row(report.name, report.top, report.top + INPUT_ROWS + 5)
    assert report.after_typing([typed[6]])[INPUT_ROWS + 5] == rows[0]


@pytest.mark.parametrize("lags", [0, 1, 3])
@pytest.mark.parametrize("transform", ["none", "log", "diff", "logreturn"])
def test_ar(office, tmp_path, transform, lags):
    """The sheet keeps the margins of the fit, and only the textbook's do not depend on the latest values."""
    analysis = analysed(
        "ar", [["date", "price"], *generated_prices(150)], f"transform={transform}; lags={lags}; limits=textbook"
    )
    report = Report(office, tmp_path, analysis)
    newer = np.array([905.0, 921.5, 899.0, 910.25])[-lags - 1 :]
    count = max(lags + (transform in ("diff", "logreturn")), 1)
    rows = report.after_typing(newer[-count:, None].tolist(), column=1)
    forecast = replace(analysis.model, recent=newer).forecast(12)
    expected = np.column_stack([forecast.values, forecast.lower, forecast.upper])
    np.testing.assert_allclose([row[1:] for row in rows[count : count + 12]], expected, rtol=1e-12)

    for unusable in ["", "text", *[-1.0] * transform.startswith("log")]:
        assert {cell for row in report.after_typing([[unusable]], 1)[count : count + 12] for cell in row[1:]} == {
            "#N/A"
        }


@pytest.mark.parametrize("language", ["en", "ja"])
def test_charts_and_the_model_table_arrive(office, tmp_path, language):
    table = mixed_table()
    with calling_from(language):
        analysis = analysed("ols", table)
        sheets = Report(office, tmp_path, analysis).sheets
    assert office.charts(sheets[0].name) == 5
    model = office.read(sheets[4].name)
    assert "#N/A" in {cell for row in model for cell in row}
    np.testing.assert_allclose(udfs.MODEL_PREDICT(model, table)[1:], analysis.model.predict(analysis.data.x)[:, None])


@pytest.mark.parametrize(
    "options",
    [
        "terms=log(income)|age|age^2|sex*school|site:sqrt(age-10)|income^-0.4; transform=log",
        "terms=log(income)*site|(age-40)^2|log10(school)^2; groups=firm; se=cluster",
        "terms=quadratic; ignore=firm; select=bic",
    ],
)
def test_terms_are_worked_out_from_the_raw_columns(office, tmp_path, options):
    staff = Staff()
    analysis = analysed("ols", [x + y for x, y in zip(staff.known_x, staff.known_y, strict=True)], options)
    used = [each.position for each in analysis.model.narrowed().blueprint.predictors]
    assert_predicts_as_the_add_in(
        office, tmp_path, analysis, [[*(row[at] for at in used), ""] for row in staff.known_x[:9]]
    )


def test_a_number_outside_a_terms_domain_is_named(office, tmp_path):
    staff = Staff()
    table = [x + y for x, y in zip(staff.known_x, staff.known_y, strict=True)]
    report = Report(office, tmp_path, analysed("ols", table, "terms=log(income)|age^0.2|school^-1"))
    found = report.after_typing([[0.0, 30.0, 12.0], [20.0, -32.0, 12.0], [20.0, 30.0, 0.0], [20.0, 30.0, 12.0]])
    assert [row[3] for row in found[:4]] == ["Check income", "Check age", "Check school", "OK"]
    assert {str(cell) for row in found[:3] for cell in row[:3]} == {"#N/A"}
