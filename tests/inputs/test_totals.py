"""Rows of totals are not samples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.inputs.tables import LABELLED, ODD_Y, X, Y, beside, estimates, notes
from tests.support import column
from xlregress.udfs import OLS_FIT

RANDOM = np.random.default_rng(0)
PEOPLE, HOMES, RATE = (
    RANDOM.integers(500, 9000, 24) * 1.0,
    RANDOM.integers(200, 4000, 24) * 1.0,
    RANDOM.uniform(20, 35, 24),
)
REGIONS = [[f"region {chr(97 + at)}", *row] for at, row in enumerate(np.column_stack([PEOPLE, HOMES, RATE]).tolist())]


def fitted(rows, y):
    return OLS_FIT([[row[y]] for row in rows], [row[:y] + row[y + 1 :] for row in rows])


def total(label, rows):
    """Sums that rounding has left off by one, and a rate that is no plain mean."""
    return [label, sum(row[1] for row in rows) + 1, sum(row[2] for row in rows) - 1, 25.0]


@pytest.mark.parametrize(
    "footer",
    [
        [("Total", 24, 56), ("Average", 4, 9.33), ("Max", 9, 20)],
        [("合　計", 24, 56), ("平　均", 4, 9.3)],
        [("Mittelwert", 4, 9.33)],
        [("集計", 4, 56)],
        [(None, 24, 56), (None, 4, 56 / 6)],
    ],
)
def test_a_footer_of_statistics_is_left_out(footer):
    model = OLS_FIT(column(ODD_Y + [y for *_, y in footer]), LABELLED + [row[:2] for row in footer])
    assert_allclose(estimates(model), np.polyfit([x for _, x in LABELLED], ODD_Y, 1)[::-1])


def test_subtotals_are_left_out_but_levels_with_such_names_are_not():
    x = [*LABELLED[:3], ["East Total", 6.0], *LABELLED[3:], ["West Total", 18.0], ["Grand Total", 24.0]]
    assert "rows 4, 8-9" in notes(OLS_FIT(column([*ODD_Y[:3], 16.0, *ODD_Y[3:], 40.0, 56.0]), x))
    y = column([10.0, 12.0, 14.0, 11.0, 13.0, 12.0, 12.0])
    for levels in ("Poor Average Good Poor Good Good Average", "Shell BP Total BP Shell Total BP"):
        assert "7 of 7" in notes(OLS_FIT(y, column(levels.split())))


@pytest.mark.parametrize("label", ["Total", "合計", None])
def test_a_total_row_is_not_a_sample(label):
    y = [[row[0] + noise] for row, noise in zip(Y, [0.1, -0.2, 0, 0.3, 0, -0.1, 0.2, 0], strict=True)]
    x = beside([*X, np.sum(X, axis=0).tolist()], [*"pqrstuvw", label])
    model = OLS_FIT([*y, np.sum(y, axis=0).tolist()], x)
    assert estimates(model) == estimates(OLS_FIT(y, X))
    assert "total" in notes(model)


@pytest.mark.parametrize("label", ["全国", "総数", "合計", "Total"])
@pytest.mark.parametrize("at", [0, len(REGIONS)])
@pytest.mark.parametrize("y", [2, 3])
def test_a_total_at_the_head_or_the_foot_whether_y_is_a_count_or_a_rate(label, at, y):
    rows = [*REGIONS[:at], total(label, REGIONS), *REGIONS[at:]]
    assert estimates(fitted(rows, y)) == estimates(fitted(REGIONS, y))


def test_a_row_of_sums_under_any_name():
    assert estimates(fitted([total("Japan", REGIONS), *REGIONS], 2)) == estimates(fitted(REGIONS, 2))


def test_the_national_rate_among_rates():
    rates = [[name, rate / 2 + at % 3, rate] for at, (name, *_, rate) in enumerate(REGIONS)]
    assert estimates(fitted([["全国", 13.0, 25.0], *rates], 2)) == estimates(fitted(rates, 2))


def test_a_merged_label_or_a_name_at_the_head_is_a_sample():
    y = column([10.0, 9.0, 11.0, 8.0, 12.0, 10.0])
    for labels in (["全国", None, None, "東京", None, None], ["Max", "Ann", "Bob", "Eve", "Joe", "Kim"]):
        assert "6 of 6" in notes(OLS_FIT(y, beside(column(labels), ODD_Y), "ignore=1"))


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("labels", [("東日本計", "西日本計"), ("総数", "総数")])
@pytest.mark.parametrize("foot", [[], [total("総計", REGIONS)]])
def test_subtotals_above_or_below_their_rows(above, labels, foot):
    rows = []
    for label, part in zip(labels, (REGIONS[:12], REGIONS[12:]), strict=True):
        rows += [total(label, part), *part] if above else [*part, total(label, part)]
    rows += foot
    assert estimates(fitted(rows, 2)) == estimates(fitted(REGIONS, 2))


@pytest.mark.parametrize("at_head", [False, True])
def test_a_pivot_table_whose_subtotals_bear_only_their_groups_names(at_head):
    rows = []
    for label, part in (("East", REGIONS[:9]), ("West", REGIONS[9:10]), ("North", REGIONS[10:])):
        rows += [[label, 0.0, sum(row[2] for row in part), 25.0], *part]
    rows.insert(0 if at_head else len(rows), total("Grand Total", REGIONS))
    assert estimates(fitted(rows, 2)) == estimates(fitted(REGIONS, 2))


def test_one_subtotal_before_a_part_year():
    rows = [*REGIONS[:12], total("2021年合計", REGIONS[:12]), *REGIONS[12:18]]
    assert estimates(fitted(rows, 2)) == estimates(fitted(REGIONS[:18], 2))


def test_a_total_takes_the_statistics_under_it_along():
    rows = [*REGIONS, total("Total", REGIONS), ["Max", 8900.0, 3900.0, 35.0]]
    assert estimates(fitted(rows, 2)) == estimates(fitted(REGIONS, 2))


@pytest.mark.parametrize("at", [0, 9, 23])
@pytest.mark.parametrize("label", ["Total", "時計", "会計"])
def test_a_label_without_fitting_figures_is_a_sample(label, at):
    rows = [[label, *row[1:]] if place == at else row for place, row in enumerate(REGIONS)]
    assert "24 of 24" in notes(fitted(rows, 2))


def test_sorted_skewed_data_keeps_its_largest_row():
    for seed in range(200):
        random = np.random.default_rng(seed)
        y = np.sort(np.ceil(random.pareto(1.0, 12)))[::-1]
        assert "12 of 12" in notes(OLS_FIT(column(y), column(np.ceil(y * random.uniform(50, 150, 12)))))
