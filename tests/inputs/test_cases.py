"""Tables that could be misread give the clean table's result, or stop with advice that does, in formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.inputs.cases import BODY, CASES, FIT, HEADER, MONTHS, SERIES, A, B, C, dated, with_column
from tests.inputs.tables import X, Y, beside, estimates, innocent_table, notes
from tests.support import column, reason
from xlregress.errors import Doubt, UserError
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import read_grid
from xlregress.inputs.series import Series
from xlregress.inputs.table_options import SeriesOptions, TableOptions
from xlregress.table import ExcelError
from xlregress.udfs import AR_FORECAST, MODEL_INFO, MODEL_PREDICT, OLS_FIT, OLS_PREDICT


def calculated(case, options=""):
    y, options = [[row[case.y]] for row in case.rows], f"{case.options}; {options}"
    if case.kind == "ar":
        order = [row[case.order] for row in case.rows] if case.order.stop else None
        result = AR_FORECAST(y, order, 1, options)
        return result if len(result) == 1 else result[1][1]
    model = OLS_FIT(y, [row[: case.y] + row[case.y + 1 :] for row in case.rows], options)
    return model if len(model) == 1 else MODEL_INFO(model, "r2")[0][0]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_clean_result(case):
    if case.advice:
        assert f" {case.advice} " in reason(calculated(case))
    assert calculated(case, case.advice) == pytest.approx(case.expected, abs=6e-7 if case.kind == "ols" else 6e-5)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.advice])
@pytest.mark.parametrize("language", ["en", "ja"])
def test_as_is_settles_any_doubt(name, language):
    assert len(reason(calculated(CASES[name], f"language={language}"))) < 255
    result = calculated(CASES[name], "as_is=yes")
    assert isinstance(result, float) or "If so" not in reason(result)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["$10", "€20", "¥3000"] * 4, 'row 3, column "x": "€20" is in another currency'),
        (["58:30", "1:02:00", "59:10"] * 4, 'row 2, column "x": "58:30" could be minutes'),
        ([45293.0, 45324.0, "13/01/2024", "14/01/2024"] * 3, 'row 4, column "x": "13/01/2024" is text among dates'),
    ],
)
def test_a_column_of_mixed_meanings_stops(cells, said):
    case = with_column("x", cells, None)
    assert said in reason(calculated(case))
    assert 0 < calculated(case, "as_is=yes") < 1


def test_half_converted_dates_do_not_order_a_series():
    stamps = [(45293.0 + 31 * at,) for at in range(2)] + [(f"{day}/01/2024",) for day in range(13, 23)]
    assert "swapped their day and month" in reason(calculated(dated(["date"], stamps)))


def test_missing_years_are_a_hole():
    stamps = [(year, quarter) for year in (2018.0, 2019.0, 2022.0) for quarter in (1.0, 2.0, 3.0, 4.0)]
    assert "202001 is missing" in reason(calculated(dated(["Year", "Quarter"], stamps)))


@pytest.mark.parametrize("label", ["Average", "Total"])
def test_a_level_near_the_mean_is_never_dropped(label):
    y = [*C[:-1], round(C[:-1].mean(), 1)]
    x = column([*["Good", "Poor"] * 5, "Good", label])
    assert "skip_rows=12" in reason(OLS_FIT(column(y), x))
    assert "12 of 12" in notes(OLS_FIT(column(y), x, "categories=1"))


@pytest.mark.parametrize("names", [["a", "b"], ["a"]])
def test_ranges_that_are_a_row_apart(names):
    x = [row[: len(names)] for row in X]
    assert "a row apart" in reason(OLS_FIT(Y, [names, *x[:-1]]))
    assert "a row apart" in reason(OLS_FIT([["y"], *Y[:-1]], x))


def test_new_headers_cannot_be_matched_to_a_fit_without_any():
    assert "the fit had none" in reason(OLS_PREDICT(Y, X, [["b", "a"], [4.0, 2.5]]))


def test_a_real_name_wins_over_a_blank_header():
    y, x = [["y"], *Y], [[None, "x1", "x2"], *([name, *row] for name, row in zip("ppqqpqpq", X, strict=True))]
    assert_allclose(estimates(OLS_FIT(y, x, "columns=x1|x2")), [5, 2, -1])
    assert 'Column "x1" left out' in notes(OLS_FIT(y, x, "ignore=x1"))


def test_long_names_that_start_alike_are_not_matched_by_position():
    first, second = ("q" * 100 + end for end in "12")
    assert OLS_PREDICT([["y"], *Y], [[first, second], *X], [[second, first], [4.0, 2.5]])[1] == [pytest.approx(6)]


def test_any_row_of_the_head_names_a_column_and_results_line_up():
    y, x = [["y"], ["g"], *Y], [["a", "b"], ["mg", "degC"], *X]
    assert 'Column "b" left out' in notes(OLS_FIT(y, x, "ignore=degC"))
    for result in (OLS_PREDICT(y, x), OLS_PREDICT(y, x, x)):
        assert result[:2] == [["Predicted y"], [""]]
        assert_allclose(result[2:], Y)


def test_an_unseen_level_has_its_reason_beside_it():
    model = OLS_FIT([["y"], *Y], [["a", "b", "site"], *beside(X, "pqpqqppq")])
    first, second = MODEL_PREDICT(model, [[1.0, 7.0, "p"], [1.0, 7.0, "Kobe"]])
    assert first == [pytest.approx(0, abs=1e-9), ""]
    assert second == [ExcelError.NA, '"site" is "Kobe", a level that the fit did not see.']


@pytest.mark.parametrize("count", [6, 30])
def test_the_advice_on_gaps_works_when_pasted(count):
    random = np.random.default_rng(0)
    x = np.where(random.random((40, count)) < [0] + [0.6] * (count - 1), None, random.normal(size=(40, count)))
    y, x = column(["y", *random.normal(size=40)]), [[f"measurement number {at}" for at in range(count)], *x.tolist()]
    advice = reason(OLS_FIT(y, x))
    assert len(advice) < 255
    assert " of 40 rows used" in notes(OLS_FIT(y, x, advice[advice.index("ignore=") :]))


def test_skipped_rows_are_no_holes_and_must_exist():
    values = column([*SERIES[:5], 500.0, *SERIES[5:]])
    assert AR_FORECAST(values, None, 1, "skip_rows=6") == AR_FORECAST(column(SERIES), None, 1)
    assert "no row 60" in reason(AR_FORECAST(values, None, 1, "skip_rows=60"))


def test_as_is_keeps_a_total():
    case = CASES["a continent's sums"]
    assert calculated(case, "as_is=yes") > 0.9 > FIT


def test_innocent_tables_keep_every_row_and_are_seldom_doubted():
    doubts = 0
    for seed in range(600):
        rows, count = innocent_table(np.random.default_rng(seed))
        try:
            assert len(Dataset.from_table(read_grid(rows, "table"), len(rows[0]) - 1, TableOptions()).y) == count
        except Doubt:
            doubts += 1
    assert doubts < 3


def table(*extra, **options):
    rows = [[*row, *cells] for row, *cells in zip([HEADER, *BODY], *extra, strict=True)]
    may_fill = options.pop("may_fill", False)
    return Dataset.from_table(read_grid(rows, "table"), "c", TableOptions(**options), may_fill)


@pytest.mark.parametrize(
    ("gaps", "options", "kept"), [(1, {}, 11), (2, {}, 12), (2, {"gaps": "skip"}, 10), (1, {"gaps": "fill"}, 12)]
)
def test_gaps_are_filled_where_asked_or_where_skipping_loses_over_a_tenth(gaps, options, kept):
    data = table(["kind", *[None] * gaps, *("pq" * 6)[gaps:]], may_fill=True, **options)
    assert len(data.y) == kept
    assert [each.gaps for each in data.blueprint.predictors] == [False, False, kept == 12]
    assert ("gaps=fill" in " ".join(data.notes)) == (kept == 12)
    new = data.blueprint.read(read_grid([[1.0, 2.0, None], [None, 2.0, "p"], [1.0, 2.0, "z"]], "new_x"))
    assert new.usable.tolist() == [kept == 12, False, False]


def test_each_rows_time():
    days = ["day", *(f"2024-01-{day:02}" for day in range(12, 0, -1))]
    assert_array_equal(table(days).times, np.arange(45303, 45291, -1))
    assert_array_equal(table(days).take(np.array([0, 11])).times, [45303, 45292])
    assert table(days, time="none").times is table().times is None
    assert table(["Year", *[2020.0, 2021.0] * 6]).times is None
    assert_array_equal(table(time="a").times, A)
    assert [each.name for each in table(time="a").blueprint.predictors] == ["a", "b"]
    assert_array_equal(table(time="a", ignore=("a",)).times, A)


@pytest.mark.parametrize("labels", [MONTHS, [f"FY{year}" for year in range(10, 22)]])
def test_periods_that_fall_but_have_no_year_stop(labels):
    rows = [["period", "y"], *zip(labels[::-1], SERIES[::-1], strict=True)]
    with pytest.raises(UserError, match="falls from top to bottom"):
        Series.from_table(read_grid(rows, "table"), "y", None, SeriesOptions())


def test_known_rows_leave_out_units_totals_and_skipped_rows():
    rows = [HEADER[:3], [None, "kg", "kg"], *(row[:3] for row in BODY), ["Total", A.sum(), B.sum()]]
    known = table().blueprint.known_rows(read_grid(rows, "known_x"), TableOptions(skip_rows=(3,)))
    assert_array_equal(known, np.column_stack([A, B])[1:])


@pytest.mark.parametrize("first", ["2022年", "Growth", None])
def test_a_row_that_is_not_dated_like_the_rest_can_be_skipped(first):
    case = dated(["期"], [(first,), *((f"2023年{month}月",) for month in range(1, 13))], [95.5, *SERIES])
    assert "skip_rows=2" in reason(calculated(case))
    assert calculated(case, "skip_rows=2") == pytest.approx(case.expected, abs=6e-5)


def test_of_two_names_that_differ_in_case_the_typed_one_is_meant():
    grid = read_grid([["store", "A", "a", "c"], *BODY], "table")
    assert_array_equal(Dataset.from_table(grid, "a", TableOptions()).y, B)
    assert_array_equal(Dataset.from_table(grid, "c", TableOptions(ignore=("a",))).x[:, 0], A)
