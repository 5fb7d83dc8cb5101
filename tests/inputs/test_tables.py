"""Tables as people keep them, through the functions that Excel calls."""

from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.inputs.tables import LABELLED, ODD_Y, X, Y, beside, estimates, notes
from tests.support import column, first_column, pasted, reason
from xlregress.inputs.grid import read_grid
from xlregress.table import ExcelError, transposed
from xlregress.udfs import MODEL_INFO, MODEL_PREDICT, MODEL_SCORE, OLS_FIT, OLS_PREDICT, SVR_FIT, SVR_PREDICT

NA = ExcelError.NA
NAMED_X, NAMED_Y = [["a", "b"], *X], [["y"], *Y]
FIVE = column([1.0, 2.0, 3.0, 4.0, 5.0])

both_kinds = pytest.mark.parametrize("predict", [SVR_PREDICT, OLS_PREDICT])


def changed(table, row, place, value):
    table = [list(cells) for cells in table]
    table[row][place] = value
    return table


@pytest.mark.parametrize("gap", [None, "", " ", "#N/A", NA, NA.scode, "NA", "n/a", "NaN", ".", "-", float("nan")])
def test_a_gap_is_never_zero(gap):
    model = OLS_FIT(column([2.0, 4.0, gap, 8.0, 10.0]), FIVE)
    assert_allclose(estimates(model), [0, 2], atol=1e-12)
    assert "4 of 5 rows used" in notes(model)
    assert "row 3" in notes(model)


@pytest.mark.parametrize(
    ("cell", "shown"),
    [("#DIV/0!", "#DIV/0!"), (ExcelError.REF, "#REF!"), (-2146826243, "#SPILL!"), (-2146826281, "#DIV/0!"),
     ("12 m", "12 m"), ("1,234", "two different numbers"), (float("inf"), "limit"), ("01/02/2024", "month")],
)  # fmt: skip
@pytest.mark.parametrize("row", [1, 4, 8])
@both_kinds
def test_a_bad_cell_is_named(predict, row, cell, shown):
    text = reason(predict(NAMED_Y, changed(NAMED_X, row, 1, cell)))
    assert f'known_x, row {row + 1}, column "b"' in text
    assert shown in text
    assert f'known_y, row {row + 1}, column "y"' in reason(predict(changed(NAMED_Y, row, 0, cell), NAMED_X))


def test_a_column_with_its_unit_in_every_cell_is_neither_label_nor_category():
    assert '"7 m" is text' in reason(OLS_FIT(Y, [[a, f"{b:g} m"] for a, b in X]))
    assert MODEL_INFO(OLS_FIT(Y, beside(X, ["10 mg", "20 mg"] * 4)), "rows_used") == [[8]]
    assert "categories=" in reason(OLS_FIT(Y, beside(X, [1.0, 2.0, "3+", 1.0] * 2)))


def test_a_point_before_three_digits_is_ambiguous_beside_decimal_commas():
    assert "two different numbers" in reason(OLS_FIT(Y, [[f"{a:g}.250", f"{b:g},5"] for a, b in X]))
    assert_allclose(estimates(OLS_FIT(Y, [[f"{a:g}.250", f"{b:g}.5"] for a, b in X])), [5, 2, -1])


@pytest.mark.parametrize("sign", ["₽", "｣", "Â£", "ﾂ･"])
def test_amounts_behind_an_unknown_sign_are_not_dropped_as_labels(sign):
    assert "is text" in reason(OLS_FIT(Y, beside(X, [f"{sign}{100 + row**2}" for row in range(8)])))


@pytest.mark.parametrize("prefix", ["ID", "#", "No.", "第", "P-"])
def test_numbered_names_are_labels(prefix):
    assert "a label" in notes(OLS_FIT(Y, beside(X, [f"{prefix}{100 + row**2}" for row in range(8)])))


def test_months_with_a_point_are_not_taken_for_decimals():
    months = column(["11.2023", "12.2023", "01.2024", "02.2024", "03.2024"])
    assert 'row 1, column 1: "11.2023" could be a month' in reason(OLS_FIT(FIVE, months))
    assert OLS_PREDICT(FIVE, column([f"2024-0{month}" for month in range(1, 6)]), "06.2024") == [[NA]]
    decimals = column(["1.2023", "2.2023", "3.2023", "4.2023", "5.2023"])
    assert_allclose(estimates(OLS_FIT(FIVE, decimals)), [-0.2023, 1])


def test_a_slip_in_the_first_row_is_not_taken_for_a_header():
    assert "known_y, row 1" in reason(OLS_FIT(changed(Y, 0, 0, "12 m"), X))
    assert "known_x, row 1, column 2" in reason(OLS_FIT(Y, changed(X, 0, 1, "seven")))
    assert "known_y, row 1" in reason(OLS_FIT(changed(Y, 0, 0, "lost"), beside(X, "pqpqqppq")))


def test_a_broken_formula_counts_in_a_row_without_y_but_not_in_an_ignored_column():
    x = changed(NAMED_X, 3, 1, "#REF!")
    assert "#REF!" in reason(OLS_FIT(changed(NAMED_Y, 3, 0, None), x))
    assert MODEL_INFO(OLS_FIT(NAMED_Y, x, "ignore=b"), "rows_used") == [[8]]


def test_a_column_of_gaps_is_named_for_ignoring():
    x = beside(NAMED_X, ["sparse", 1.0, None, None, 2.0, None, None, 4.0, None])
    assert "ignore=sparse" in reason(OLS_FIT(NAMED_Y, x))
    assert_allclose(estimates(OLS_FIT(NAMED_Y, x, "ignore=sparse")), [5, 2, -1])


@both_kinds
def test_numbers_in_any_dress(predict):
    typed = [
        "1,234.5",
        " 12 ",
        "１２",
        "$3.50",
        "$1,200",
        "5%",
        "(7)",
        "▲7",
        True,
        3,
        Decimal("2.5"),
        datetime(1900, 3, 1),
    ]
    clean = [1234.5, 12.0, 12.0, 3.5, 1200.0, 0.05, -7.0, -7.0, 1.0, 3.0, 2.5, 61.0]
    y = column(np.arange(12.0).tolist())
    assert predict(y, column(typed)) == predict(y, column(clean))


@both_kinds
def test_spellings_of_one_level_are_one_level(predict):
    messy = ["low", "Low ", "high", "ＨＩＧＨ", " low", "High", "LOW.", "high"]
    clean = ["low", "low", "high", "high", "low", "high", "low", "high"]
    assert predict(Y, beside(X, messy)) == predict(Y, beside(X, clean))


def test_categories_predict_their_means():
    levels = column(["a", "b", "a", "b", "c", "c"])
    result = OLS_PREDICT(column([1.0, 10.0, 3.0, 12.0, 7.0, 9.0]), levels, column(["B", "z", "a", None, "c"]))
    assert first_column(result) == [pytest.approx(11), NA, pytest.approx(2), NA, pytest.approx(8)]


def test_numbers_as_levels():
    y, x = column([1.0, 10.0, 3.0, 12.0, 7.0, 9.0]), column([1.0, 2.0, "1", "２", 3.0, 3.0])
    model = pasted(OLS_FIT(y, x, "categories=1"))
    assert first_column(MODEL_PREDICT(model, column([2.0, "3", 2.5]))) == [pytest.approx(11), pytest.approx(8), NA]


@pytest.mark.parametrize("codes", [("1.1", "1.10", "1.2"), ("7", "007", "07")])
def test_text_codes_that_are_one_number_stay_apart(codes):
    y, x = column([1.0, 10.0, 20.0, 3.0, 12.0, 24.0]), column(codes * 2)
    model = pasted(OLS_FIT(y, x, "categories=1"))
    assert_allclose(first_column(MODEL_PREDICT(model, column(codes))), [2, 11, 22])
    assert MODEL_PREDICT(model, f"00{codes[1]}")[0][0] is NA
    svr = pasted(SVR_FIT(y, x, "categories=1; C=100"))
    assert_allclose(first_column(MODEL_PREDICT(svr, column(codes))), [2, 11, 22], atol=1.1)


def test_only_padded_spellings_are_codes_and_each_can_be_the_base():
    y, x = column([1.0, 2.0, 3.0, 10.0, 12.0]), column([7.0, "7", "7.0", "007", "007"])
    assert_allclose(estimates(OLS_FIT(y, x, "categories=1; base=7")), [2, 9])
    assert_allclose(estimates(OLS_FIT(y, x, "categories=1; base=007")), [11, -9])


def test_a_code_beside_its_own_number_is_ambiguous():
    y, x = column([1.0, 10.0, 3.0, 12.0]), column([1.1, "1.10", 1.1, "1.10"])
    assert 'row 2, column 1: "1.10" could be the number 1.1' in reason(OLS_FIT(y, x, "categories=1"))
    model = OLS_FIT(y, column(["2.50", "01", "2.50", 1.0]), "categories=1")
    assert_allclose(first_column(MODEL_PREDICT(model, column([2.5, 1.0]))), [2, 11])


def test_na_among_words_is_a_level_and_the_notes_say_so():
    x = beside(NAMED_X, ["region", "NA", "EU", "NA", "EU", "EU", "NA", "n/a", "EU"])
    assert "7 of 8" in notes(OLS_FIT(NAMED_Y, x))
    assert "missing=NA" in notes(OLS_FIT(NAMED_Y, x))
    assert "4 of 8" in notes(SVR_FIT(NAMED_Y, x, "missing=NA"))


@pytest.mark.parametrize(
    ("extra", "note"),
    [(["name", *"pqrstuvw"], '"name" left out: a label'), (["spare", *[None] * 8], '"spare" left out: no values'),
     (["site", *["Kobe"] * 8], '"site'), (["one", *[1.0] * 8], '"one"')],
)  # fmt: skip
@pytest.mark.parametrize(("fit", "predict"), [(SVR_FIT, SVR_PREDICT), (OLS_FIT, OLS_PREDICT)])
def test_a_column_that_is_no_predictor_is_left_out_and_named(fit, predict, extra, note):
    x = [[value, *row] for value, row in zip(extra, NAMED_X, strict=True)]
    assert_allclose(predict(NAMED_Y, x)[1:], predict(NAMED_Y, NAMED_X)[1:], atol=1e-9)
    assert note in notes(fit(NAMED_Y, x))


def test_row_numbers_under_a_blank_header_are_labels():
    x = [[number, *row] for number, row in zip([None, 3.0, 0.0, 7.0, 1.0, 2.0, 9.0, 4.0, 5.0], NAMED_X, strict=True)]
    assert_allclose(estimates(OLS_FIT(NAMED_Y, x)), [5, 2, -1])


def test_markers_for_gaps_are_replayed():
    model = pasted(SVR_FIT(NAMED_Y, changed(changed(NAMED_X, 2, 0, 999.0), 3, 1, "lost"), "missing=999|lost"))
    assert MODEL_INFO(model, "rows_used") == [[6]]
    assert first_column(MODEL_PREDICT(model, [[999.0, 1.0], [2.0, 1.0]]))[0] is NA


def test_years_as_headers():
    expected = estimates(OLS_FIT(column(ODD_Y), LABELLED))
    for header in (["city", 2023.0], ["city", "area"]):
        assert estimates(OLS_FIT(column([2024.0, *ODD_Y]), [header, *LABELLED])) == expected


def test_numeric_names_in_new_x_are_not_predicted():
    assert '"410"' in reason(OLS_PREDICT(NAMED_Y, [[400.0, 410.0], *X], [[400.0, 600.0], [3.0, 1.0]]))
    assert OLS_PREDICT(NAMED_Y, [[400.0], *column(first_column(X))], [[400.0], [3.0]])[0] == ["Predicted y"]


def test_values_that_equal_small_numeric_names_move_no_column():
    model = OLS_FIT(NAMED_Y, [[1.0, 2.0], *X])
    assert_allclose(MODEL_PREDICT(model, [[1.0, 2.0]]), [[5]])
    assert_allclose(MODEL_PREDICT(model, [[2.0, 1.0]]), [[8]])
    assert_allclose(MODEL_PREDICT(model, [["New rows", None], [2.0, 1.0], [4.0, 6.0]])[2:], [[13]])
    assert_allclose(MODEL_PREDICT(model, [["id", 2.0, 1.0], ["p", 4.0, 6.0]])[1:], [[13]])
    assert_allclose(MODEL_PREDICT(model, [[1.0, 4.0, 5.0], [2.0, 6.0, 1.0]])[0][1:], [7, 14])
    assert_allclose(MODEL_PREDICT(model, [[1.0, 2.0], [2.0, 1.0]])[1:], [[8]])
    assert "headers in another order, or values" in reason(MODEL_PREDICT(model, [[2.0, 1.0], [4.0, 6.0]]))
    assert_allclose(MODEL_PREDICT(model, [[2.0, 1.0], [4.0, 6.0]], "headers=yes")[1:], [[13]])
    assert MODEL_SCORE(model, [[5.0], *Y], [[1.0, 2.0], *X])[-1][1] == len(X) + 1
    assert MODEL_SCORE(model, [[None], *Y], [[2.0, 1.0], *(row[::-1] for row in X)])[0][1] == pytest.approx(1)
    year = [[4.0], *Y], [[1.0, 2.0], *X]
    assert MODEL_SCORE(OLS_FIT(*year, "headers=yes"), *year)[-1][1] == len(X)


def test_a_label_that_equals_a_name_is_not_a_header():
    assert OLS_PREDICT(column(["y", *ODD_Y]), [["name", "a"], *LABELLED], LABELLED) == OLS_PREDICT(
        column(ODD_Y), LABELLED
    )


def test_thousands_points_are_never_read_as_decimals():
    for typed in (["950 €", "1.200 €", "2.501 €"], ["950", "1.200", "2.501"]):
        assert "two different numbers" in reason(OLS_FIT(FIVE[:3], column(typed)))
    model = pasted(OLS_FIT(column([1.2, 2.5005, 0.95]), column(["1.200", "2.500,5", "950"])))
    assert MODEL_PREDICT(model, "3.001") == [[pytest.approx(3.001)]]


@both_kinds
def test_new_columns_are_matched_by_name(predict):
    expected = predict(NAMED_Y, NAMED_X, [[2.5, 4.0]])
    assert predict(NAMED_Y, NAMED_X, [["note", "B ", "a"], ["any", 4.0, 2.5]]) == [["Predicted y"], *expected]
    assert '"b"' in reason(predict(NAMED_Y, NAMED_X, [["a", "c"], [2.5, 4.0]]))
    assert '"a"' in reason(predict(NAMED_Y, NAMED_X, [["c", "d"], [2.5, 4.0]]))
    assert "1 column," in reason(predict(NAMED_Y, NAMED_X, [[2.5], [4.0]]))


@both_kinds
def test_new_rows_may_come_with_or_without_the_columns_left_out(predict):
    x = [[name, *row] for name, row in zip("pqrstuvw", X, strict=True)]
    assert predict(Y, x, [["Kobe", 2.5, 4.0]]) == predict(Y, x, [[2.5, 4.0]]) == predict(Y, X, [[2.5, 4.0]])


@pytest.mark.parametrize("bad", [None, "12 m", "#DIV/0!", "#N/A", 1e300])
@pytest.mark.parametrize("row", [0, 1, 2])
@both_kinds
def test_a_row_that_cannot_be_predicted_affects_no_other(predict, row, bad):
    expected = predict(Y, X, X[:3])
    expected[row] = [NA]
    assert predict(Y, X, changed(X[:3], row, 1, bad)) == expected


@both_kinds
def test_a_blank_new_x_is_not_an_omitted_one(predict):
    assert predict(Y, column(first_column(X)), [[None]]) == [[NA]]


def test_fitted_values_line_up_and_cover_rows_without_y():
    result = OLS_PREDICT(changed(NAMED_Y, 2, 0, None), changed(NAMED_X, 4, 0, None))
    assert result[0] == ["Predicted y"]
    assert first_column(result)[1:] == [NA if row == 3 else pytest.approx(y) for row, [y] in enumerate(Y)]


@both_kinds
def test_numeric_headers_follow_the_header_of_y(predict):
    x = [[400.0, 410.0], *X]
    assert predict(NAMED_Y, x)[1:] == predict(Y, X)
    assert predict(NAMED_Y, x, [[410.0, 400.0], [4.0, 2.5]])[1:] == predict(Y, X, [[2.5, 4.0]])
    assert predict([[2024.0], *Y], NAMED_X)[1:] == predict(Y, X)
    assert predict([[2024.0], *Y], x, None, "headers=yes")[1:] == predict(Y, X)


@both_kinds
def test_lengths_that_differ_are_both_given(predict):
    assert "known_y has 9 rows, but known_x has 8" in reason(predict(NAMED_Y, X))


@both_kinds
def test_whole_columns_with_a_title_and_a_footnote(predict):
    y = [["Yields"], [None], *NAMED_Y, [None], ["Source: generated"], *[[None]] * 50_000]
    x = [[None, None], [None, None], *NAMED_X, *[[None, None]] * 50_002]
    assert predict(y, x) == [[""], [""], *predict(NAMED_Y, NAMED_X)]


@both_kinds
def test_samples_that_run_across(predict):
    new = [["b", "a"], [4.0, 2.5], [1.0, 1.0], [2.0, 3.0]]
    expected = transposed(predict(NAMED_Y, NAMED_X, new))
    assert predict(transposed(NAMED_Y), transposed(NAMED_X), transposed(new)) == expected
    assert predict(NAMED_Y, NAMED_X, transposed(new)) == expected
    assert predict(transposed(Y), transposed(X)) == transposed(predict(Y, X))
    assert 'known_x, column 3, row "b"' in reason(predict(transposed(NAMED_Y), transposed(changed(NAMED_X, 2, 1, "x"))))


@both_kinds
def test_the_layout_changes_no_digit(predict):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(300, 4)).tolist(), column(random.normal(size=300))
    clean = first_column(predict(y, x, x[:5]))
    assert first_column(predict([*y[:9], [None], *y[9:]], [*x[:9], x[0], *x[9:]], x[:5])) == clean
    assert list(predict(transposed(y), transposed(x), transposed(x[:5]))[0]) == clean


def test_columns_by_name_or_number_and_repeated_headers():
    x = beside(NAMED_X, ["a", 1.0, 5.0, 2.0, 2.0, 9.0, 4.0, 0.0, 3.0])
    for options in ("columns=a|b", "columns=1|2", "ignore=a (2)", "ignore=3"):
        assert_allclose(estimates(OLS_FIT(NAMED_Y, x, options)), [5, 2, -1])
    assert 'Did you mean "b"' in reason(OLS_FIT(NAMED_Y, x, "ignore=bb"))


def test_scoring_finds_the_header_that_the_fit_was_told_of():
    y, x = [[2024.0], *Y], [[400.0, 410.0], *X]
    assert MODEL_SCORE(OLS_FIT(y, x, "headers=yes"), y, x)[0][1] == pytest.approx(1)


def test_one_row_of_levels_is_not_a_header():
    x = [list(levels) for levels in zip("ppqqppqq", "rsrsrsrs", strict=True)]
    assert MODEL_SCORE(OLS_FIT(Y, x), Y[:1], x[:1])[-1] == ["Observations", 1]


def test_a_list_that_changes_in_place_is_read_again():
    x = np.random.default_rng(0).normal(size=(60, 2)).tolist()
    y = column([a + b for a, b in x])
    before = SVR_PREDICT(y, x)
    x[30][1] += 1.0
    assert SVR_PREDICT(y, x) != before


@pytest.mark.parametrize("seed", range(4))
def test_a_long_range_reads_as_its_rows_do_one_by_one(seed):
    random = np.random.default_rng(seed)
    odd = [None, "", " ", "low", "high", 3, True, NA, NA.scode, "12", datetime(2024, 1, 5), Decimal("1.5")]
    rows = [[random.normal(), ["low", "high", ""][at % 3], float(at), random.normal()] for at in range(4000)]
    for row in random.integers(0, 3999, 40):
        rows[row][random.integers(4)] = odd[random.integers(len(odd))]
    if seed % 2:
        rows[2500] = rows[2500][:2]
    expected = [read_grid([row], "x").extended(1, 4).cells()[0] for row in rows]
    assert read_grid(rows, "x").cells() == expected


def test_dates_to_predict_keep_the_fits_order_of_day_and_month():
    days = column(["01/01/2024", "11/01/2024", "21/01/2024", "31/01/2024", "10/02/2024"])
    model = pasted(OLS_FIT(FIVE, days))
    assert "dates, from 2024-01-01 to 2024-02-10" in notes(model)
    assert_allclose(MODEL_PREDICT(model, [["01/03/2024"], ["02/01/2024"]]), [[7], [1.1]])
    assert_allclose(MODEL_PREDICT(model, [["03/21/2024"]]), [[9]])


def test_genotypes_keep_their_case_and_other_levels_say_that_they_do_not():
    y = column([10.0, 15.0, 20.0, 11.0, 16.0, 21.0])
    model = pasted(OLS_FIT(y, column(["AA", "Aa", "aa"] * 2), "base=aa"))
    assert_allclose(estimates(model), [20.5, -10, -5])
    assert first_column(MODEL_PREDICT(model, column(["aa", "Aa ", "aA"]))) == [
        pytest.approx(20.5),
        pytest.approx(15.5),
        NA,
    ]
    hidden = OLS_FIT(y, column(["AA", "Aa", "aa", "AA", "Aa\u200b", "aa"]), "base=aa")
    assert_allclose(estimates(hidden), [20.5, -10, -5])
    model = OLS_FIT(y, column(["FF", "ff", "FR"] * 2))
    assert_allclose(estimates(model), [13, 7.5])
    assert '"FF", "ff" are read as one category' in notes(model)


@pytest.mark.parametrize(("years", "asked"), [(range(1935, 2011, 5), 1938), (range(2010, 2026), 2038)])
@pytest.mark.parametrize("beside_it", [[], ["15-Mar-08"], ["15-Mar-55"], ["15-Mar-80"]])
def test_years_to_predict_keep_the_fits_century(years, asked, beside_it):
    y, days = column(map(float, years)), column(f"15-Mar-{year % 100:02}" for year in years)
    model = pasted(OLS_FIT(y, days))
    assert MODEL_PREDICT(model, column(["15-Mar-38", *beside_it]))[0] == [pytest.approx(asked, abs=0.01)]
    assert MODEL_SCORE(model, y, days)[0][1] == pytest.approx(1)


def test_a_second_header_of_years_is_no_sample():
    model = OLS_FIT([["y"], [2023.0], *Y], [["a", "b"], [2022.0, 2023.0], *X])
    assert_allclose(estimates(model), [5, 2, -1])
    assert "second header" in notes(model)


@pytest.mark.parametrize("name", ["carbon number", "原子番号", "week no", "acid", "price index"])
def test_a_quantity_that_counts_up_is_a_predictor(name):
    x = [[name, "a"], *([at + 1.0, row[1]] for at, row in enumerate(X))]
    y = [["y"], *([3 * count + a] for count, a in x[1:])]
    assert_allclose(estimates(OLS_FIT(y, x)), [0, 3, 1], atol=1e-9)


@pytest.mark.parametrize("name", ["Sample No.", "PassengerId", "patientid", "試料No.", "run", "#"])
def test_a_count_of_records_is_a_label(name):
    assert "a label" in notes(OLS_FIT(NAMED_Y, [[name, "a"], *([at + 1.0, row[0]] for at, row in enumerate(X))]))


@pytest.mark.parametrize("fit", [OLS_FIT, SVR_FIT])
def test_a_model_fills_down_as_its_fit_did(fit):
    whole = [["site", "a"], *(["PQ"[at // 4], row[0]] for at, row in enumerate(X))]
    once = [[None if at % 4 != 1 and at else site, a] for at, (site, a) in enumerate(whole)]
    model = pasted(fit(NAMED_Y, once, "fill_down=site"))
    assert_allclose(MODEL_PREDICT(model, once)[1:], MODEL_PREDICT(pasted(fit(NAMED_Y, whole)), whole)[1:])
    assert MODEL_SCORE(model, NAMED_Y, once) == MODEL_SCORE(model, NAMED_Y, whole)


def test_a_word_in_y_is_not_offered_as_a_level():
    assert reason(OLS_FIT([*NAMED_Y[:-2], ["x"], ["x"]], NAMED_X)).endswith("add missing=x to the options.")
