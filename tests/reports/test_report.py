import re
from itertools import combinations, groupby

import numpy as np
import pytest
from openpyxl import load_workbook

from tests.reports.tables import GIVEN, analysed, mixed_table, numeric_table
from tests.samples.cells import saved_values
from xlregress import progress, udfs
from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import calling_from
from xlregress.reports.figures import in_words, round_axis, size_format, spread_format
from xlregress.reports.plots import MOST_POINTS
from xlregress.reports.sheet import Area
from xlregress.sample_data import generated_prices

NATIVE = {
    *(
        "AND",
        "NOT",
        "OR",
        "COUNT",
        "COUNTA",
        "COUNTIF",
        "EXACT",
        "EXP",
        "IF",
        "IFERROR",
        "INDEX",
        "ISNUMBER",
        "LN",
        "LOWER",
    ),
    *("MATCH", "MMULT", "NA", "SQRT", "SUMPRODUCT", "SUMSQ", "TRANSPOSE", "TRIM"),
}
PRICES = [["date", "=1+1"], *generated_prices(120)]
CASES = {"svr": (mixed_table(), GIVEN), "ols": (mixed_table(), ""), "ar": (PRICES, "transform=logreturn")}


def saved_report(folder, analysis):
    sheets = analysis.sheets()
    write_workbook(sheets, folder / "report.xlsx")
    return sheets, folder / "report.xlsx"


def overlap(a, b):
    return a.top <= b.bottom and b.top <= a.bottom and a.left <= b.right and b.left <= a.right


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("kind", CASES)
def test_a_report_can_be_copied_into_any_workbook(kind, language, tmp_path):
    with calling_from(language):
        sheets, path = saved_report(tmp_path, analysed(kind, *CASES[kind]))
    book = load_workbook(path)
    assert not book.defined_names
    assert not any(sheet.tables for sheet in book)
    formulas = [(sheet, cell) for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert {sheet.title for sheet, _ in formulas} == {sheets[1].name}
    text = "".join(getattr(cell.value, "text", cell.value) for _, cell in formulas)
    assert set(re.findall(r"(\w+)\(", text)) <= NATIVE
    assert "1+1" not in text


@pytest.mark.parametrize("kind", CASES)
def test_no_chart_covers_a_cell_or_is_cut_by_a_page(kind):
    first = analysed(kind, *CASES[kind]).sheets()[0]
    charts = [chart.cells for chart in first.charts]
    filled = [Area(top, left, top + len(rows) - 1, left + len(rows[0]) - 1) for top, left, rows, _ in first.blocks]
    assert len(charts) == (5 if kind == "ols" else 3)
    assert not any(overlap(chart, cells) for chart in charts for cells in [*filled, *first.merged])
    assert not any(overlap(a, b) for a, b in combinations(charts, 2))
    assert not any(chart.top < row <= chart.bottom for chart in charts for row in first.page_breaks)


@pytest.mark.parametrize("kind", CASES)
def test_the_model_sheet_passes_its_check_at_the_address_that_the_summary_gives(kind, tmp_path):
    table, options = CASES[kind]
    _, path = saved_report(tmp_path, analysed(kind, table, options))
    [cells] = re.findall(r"MODEL_PREDICT\('Model'!([^,]+),", str(saved_values(path)["Summary"]).replace("\\", ""))
    model = [[cell.value for cell in row] for row in load_workbook(path)["Model"][cells.replace("$", "")]]
    if kind == "ar":
        dates, prices = ([[row[at]] for row in table] for at in (0, 1))
        found, expected = udfs.MODEL_PREDICT(model, 5), udfs.AR_FORECAST(prices, dates, 5, options)
    else:
        y, x = [row[-1:] for row in table], [row[:-1] for row in table]
        found, expected = udfs.MODEL_PREDICT(model, x), getattr(udfs, f"{kind.upper()}_PREDICT")(y, x, x, options)
    np.testing.assert_allclose(found[1:], expected[1:], rtol=1e-12)


def test_sheet_names_avoid_those_taken():
    analysis = analysed("ols", numeric_table(30, 2))
    names = [sheet.name for sheet in analysis.sheets(["Data", "SUMMARY", "model 2"])]
    assert names == ["Summary 3", "Predict 3", "Effects 3", "Rows 3", "Model 3", "Constants 3", "Points 3"]


def test_a_tuned_svr_is_scored_by_nested_cross_validation():
    table, lists = numeric_table(40, 3), "search=grid; C=4|6|9; epsilon=0.1|0.15; gamma=0.04|0.06|0.09"
    y, x = [row[-1:] for row in table], [row[:-1] for row in table]
    model = udfs.SVR_FIT(y, x, udfs.SVR_TUNE(y, x, lists))
    nested, flattering = udfs.MODEL_CV(model, y, x, f"retune=yes; {lists}"), udfs.MODEL_CV(model, y, x)
    shown = [row[1:] for row in analysed("svr", table, lists).summary.comparison.rows[1:]]
    np.testing.assert_allclose(shown, [row[1:] for row in nested[1:4]])
    assert shown[0][1] != pytest.approx(flattering[1][2])


def test_the_rows_sheet_agrees_with_the_summary(tmp_path):
    table = numeric_table(50, 2)
    table[7][0] = None
    analysis = analysed("svr", table, GIVEN)
    sheets, path = saved_report(tmp_path, analysis)
    rows = saved_values(path)["Rows"][sheets[3].frozen_rows :]
    number, actual, predicted, residual, fitted, a, a_star = np.array([row[:7] for row in rows]).T
    assert number.tolist() == [row for row in range(2, 52) if row != 8]
    assert actual.tolist() == [table[int(row) - 1][-1] for row in number]
    np.testing.assert_allclose(residual, actual - predicted)
    assert analysis.summary.comparison.rows[1][2] == pytest.approx(np.sqrt(np.mean(residual**2)))
    assert (actual > fitted)[a > 0].all()
    assert (actual < fitted)[a_star > 0].all()
    assert a.sum() == pytest.approx(a_star.sum()) != 0


def test_the_diagonal_is_true_and_a_sample_is_stated(tmp_path):
    sheets, path = saved_report(tmp_path, analysed("ols", numeric_table(MOST_POINTS + 500, 2)))
    chart, saved = sheets[0].charts[0], saved_values(path)
    points, diagonal = chart.series

    def values(area):
        return [row[area.left] for row in saved[area.sheet][area.top : area.bottom + 1]]

    assert values(diagonal.x) == values(diagonal.y) == [chart.x.low, chart.x.high] == [chart.y.low, chart.y.high]
    assert len(values(points.x)) == MOST_POINTS
    assert all(chart.x.low <= value <= chart.x.high for value in values(points.x) + values(points.y))
    assert "a random 2,000 of the 2,500 rows" in str(saved["Summary"])


def test_the_fit_alone_pays_for_no_test_and_the_stages_follow_one_another():
    seen = []
    with progress.watch(lambda share, label: seen.append((share, label))):
        analysis = analysed("svr", numeric_table(40, 2), "C=1|10; epsilon=0.1; gamma=0.5")
        assert analysis.model_table[0][1] == "SVR"
        assert {label for _, label in seen} == {"", "Fitting"}
        analysis.sheets()
    stages = [next(reports) for _, reports in groupby(seen, key=lambda report: report[1])]
    assert [label.split()[0] for _, label in stages[1:]] == [
        "Fitting",
        "Cross-validating",
        "Ranking",
        "Writing",
    ]
    assert np.diff([share for share, _ in stages[1:]]).min() > 0


def changed(table, change):
    return [table[0], *(change(at, list(row)) for at, row in enumerate(table[1:]))]


NOISE = np.random.RandomState(1).randn(400).tolist()
LINEAR = changed(numeric_table(200, 2), lambda at, row: [*row[:2], row[0] + row[1] + NOISE[at] / 3])


@pytest.mark.parametrize(
    ("kind", "table", "warning"),
    [
        ("ols", LINEAR, None),
        ("svr", LINEAR, "not clearly better than least squares"),
        ("ols", changed(LINEAR, lambda at, row: [*row[:2], NOISE[at]]), "little better than a naive guess"),
        ("ols", LINEAR[:15], "only 14 rows"),
        ("ols", changed(LINEAR, lambda at, row: [None, *row[1:]] if at % 4 == 0 else row), "25% of the rows were left"),
        ("ols", changed(LINEAR, lambda at, row: [*row[:2], row[2] + 9 * (at == 40)]), "RMSE in row 42."),
        ("ols", changed(LINEAR, lambda at, row: [row[0], row[0] + NOISE[at] / 50, row[2]]), '"x0", "x1" (VIF'),
        ("ols", changed(LINEAR, lambda at, row: [*row[:2], 9 * row[1] + NOISE[at] * np.exp(row[0])]), "Breusch-Pagan"),
        ("ols", numeric_table(40, 24), "on unseen ones"),
        ("ols", LINEAR[:4], "at least 4 complete rows"),
        ("ar", PRICES, "transform=diff"),
        ("ar", PRICES[:7], "could not be tested"),
    ],
)
def test_warnings(kind, table, warning):
    warnings = analysed(kind, table, GIVEN * (kind == "svr")).summary.warnings
    assert any(warning in each for each in warnings) if warning else not warnings


def test_what_matters_comes_first():
    summary = analysed("ols", numeric_table(300, 20)).summary
    assert summary.matters.rows[1][0] == "x0"
    assert '"x0" matters most' in summary.headline
    assert "top 12 of 20" in summary.matters.note


@pytest.mark.parametrize("kind", CASES)
@pytest.mark.parametrize(
    "y",
    [
        lambda at: 5.0,
        lambda at: 0.0,
        lambda at: 2.0 * at,
        lambda at: 1e-90 * NOISE[at],
        lambda at: 1e90 * NOISE[at],
        lambda at: 1e9 + NOISE[at] / 100,
        lambda at: float(at == 3),
    ],
)
@pytest.mark.parametrize("rows", [4, 25])
def test_degenerate_data_still_gets_a_report(kind, y, rows, tmp_path):
    table = [["x", "same", "y"], *([float(at), 1.0, y(at)] for at in range(rows))]
    sheets, path = saved_report(tmp_path, analysed(kind, table, GIVEN * (kind == "svr")))
    assert not re.search(r"\b(nan|inf)\b", str(saved_values(path)))
    assert all(
        axis.low < axis.high for chart in sheets[0].charts for axis in (chart.x, chart.y) if axis.low is not None
    )


def test_figures_suit_their_size():
    assert [in_words(value) for value in (123456.7, 1.23456, 0.00123456, 1.5e-12)] == [
        "123,457",
        "1.23",
        "0.00123",
        "1.5e-12",
    ]
    assert [size_format([value]) for value in (3.0, 12.345, 1e-9, 1e20)] == [
        "#,##0",
        "#,##0.00",
        "0.000E+00",
        "0.000E+00",
    ]
    assert spread_format(1e6 + np.linspace(0, 1, 9)) == "#,##0.000"
    assert round_axis("", np.array([49.0, 62.0]))[1:] == ("#,##0", 48, 62, 2)


def test_dates_among_the_inputs_are_shown_as_dates(tmp_path):
    rows = ([f"2024/1/{day}", 45000.0 + day**2, 45000.0 + day**3, day % 7 + 0.5] for day in range(1, 21))
    _, path = saved_report(tmp_path, analysed("ols", [["opened", "sale date", "price", "y"], *rows]))
    typical = next(row for row in load_workbook(path, data_only=True)["Predict"].iter_rows() if row[3].value == "OK")
    assert [cell.is_date for cell in typical[4:7]] == [True, True, False]


def test_an_hourly_forecast_keeps_its_clock_at_midnight():
    table = [["time", "y"], *([45292 + hour / 24, float(hour**2 % 11)] for hour in range(23))]
    summary = analysed("ar", table, steps=2).summary
    assert [row[0] for row in summary.matters.rows[1:]] == ["2024-01-01 23:00", "2024-01-02 00:00"]
    assert "From 2024-01-01 00:00 to 2024-01-01 22:00, every hour." in summary.notes


def test_a_backtest_at_uneven_dates_shows_them(tmp_path):
    table = [["date", "y"], *([45292 + day * 9 + day**2 % 5, float(day**2 % 11)] for day in range(30))]
    _, path = saved_report(tmp_path, analysed("ar", table, "gaps=skip"))
    assert load_workbook(path)["Backtest"]["A4"].is_date
