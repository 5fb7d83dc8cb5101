"""What a report says of each column, and the names and inputs beside its rows."""

import numpy as np
import pytest
from openpyxl import load_workbook

from tests.reports.tables import analysed
from tests.samples.cells import saved_values
from xlregress.files.xlsx_writer import write_workbook
from xlregress.host import calling_from

random = np.random.RandomState(0)
X, SITE = random.uniform(0, 10, (200, 4)).round(1), random.choice(["north", "south"], 200)
Y = 3 * X[:, 0] - 2 * X[:, 1] - 0.6 * (X[:, 2] - 5) ** 2 + 8 * (SITE == "south") + random.normal(0, 0.3, 200)
TABLE = [["sample", "up", "down", "hill", "idle", "site", "y"]]
TABLE += [[f"S-{at}", *X[at].tolist(), str(SITE[at]), float(Y[at])] for at in range(200)]


@pytest.fixture(scope="module")
def analysis():
    return analysed("svr", TABLE)


def test_the_summary_says_which_way_each_column_goes(analysis):
    said = {line.split('"')[1]: line for line in analysis.summary.directions}
    assert next(iter(said)) == "up" and "idle" not in said
    assert "rises by 2" in said["up"] and "falls by 1" in said["down"]
    assert 4 < float(said["hill"].split("peak near ")[1].split(",")[0]) < 6
    assert 'highest for "south"' in said["site"]


def test_noise_gets_no_sentences():
    with calling_from("ja"):
        noise = analysed("ols", [TABLE[0], *([*row[:-1], random.normal()] for row in TABLE[1:])])
        assert not noise.summary.directions


def test_the_charts_share_a_scale_and_show_the_rows(analysis, tmp_path):
    sheets = analysis.sheets()
    write_workbook(sheets, tmp_path / "report.xlsx")
    cells, charts = saved_values(tmp_path / "report.xlsx")["Effects"], sheets[2].charts
    assert {chart.title for chart in charts} == {"up", "down", "hill", "site", "idle"}
    assert len({chart.y for chart in charts}) == 1
    marks, curve = (
        np.array([[row[area.left] for row in cells[area.top : area.bottom + 1]] for area in series[1:3]])
        for series in charts[0].series
    )
    assert np.isin(marks[0], X[:, 0]).all()
    assert np.polyfit(*curve, 1)[0] == pytest.approx(3, abs=0.1)

    rows = load_workbook(tmp_path / "report.xlsx")["Rows"]
    header, first, *_ = ([cell.value for cell in row] for row in rows[rows.auto_filter.ref])
    assert header[:2] + header[-5:] == ["Row", *TABLE[0][:-1]]
    assert first[:3] + first[-5:] == [2, "S-0", TABLE[1][-1], *TABLE[1][1:-1]]
    assert len(rows[rows.auto_filter.ref]) == 201


def test_a_mixture_s_other_parts_make_room():
    shares = 100 * np.random.RandomState(1).dirichlet([2, 2, 2], 60)
    y = shares @ [0.5, 0.1, 0.1] + np.random.RandomState(2).normal(0, 0.01, 60)
    report = analysed("ols", [["a", "b", "c", "y"], *np.column_stack([shares, y]).tolist()])
    first, *others = report.curves
    np.testing.assert_allclose(first.averages, 10 + 0.4 * first.values, atol=0.02)
    assert len(others) == 2 and all(each.averages[-1] < each.averages[0] for each in others)
    assert "the other parts make room" in report.summary.directions[0]


def test_importance_along_a_spectrum():
    along, amounts = np.arange(400, 700, 10.0), random.uniform(size=(120, 3))
    spectra = amounts @ np.exp(-np.square((along - [[450], [550], [650]]) / 25)) + random.normal(0, 0.002, (120, 30))
    table = [[*(f"{each:g} nm" for each in along), "y"], *np.column_stack([spectra, amounts[:, 2]]).tolist()]
    report = analysed("ols", table)
    sheet = report.sheets()[2]
    figures = {block.left: [row[0] for row in block.rows] for block in sheet.blocks if len(block.rows) == 30}
    [importance], _ = (chart.series for chart in sheet.charts)
    assert figures[importance.x.left] == along.tolist()
    assert along[np.argmax(figures[importance.y.left])] >= 590
    assert not report.summary.directions
