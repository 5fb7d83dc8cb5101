"""terms=, against designs that are built by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kinds.ols.helpers import Staff, block, figure, notes, numbers, terms
from tests.support import column, pasted, reason
from xlregress.table import ExcelError
from xlregress.udfs import MODEL_CV, MODEL_PREDICT, MODEL_RESIDUALS, MODEL_SCORE, OLS_FIT, OLS_PREDICT

S = Staff()
DESIGNS = {
    "log(income)|age|age^2|sex*school": {
        "log(income)": np.log(S.income),
        "age": S.age,
        "age^2": S.age**2,
        "sex:M": S.male,
        "school": S.school,
        "sex:M:school": S.male * S.school,
    },
    "age^2 + LN(Income) + I(age)": {"age": S.age, "age^2": S.age**2, "log(income)": np.log(S.income)},
    "ａｇｅ²｜sqrt（income）": {"age^2": S.age**2, "sqrt(income)": np.sqrt(S.income)},
    "income^-1|age^(1/3)|log10(school-7)": {
        "income^-1": 1 / S.income,
        "age^0.333333333333333": np.cbrt(S.age),
        "log10(school-7)": np.log10(S.school - 7),
    },
    "log(age)^2|log(age)|(school-12)^2": {
        "log(age)": np.log(S.age),
        "log(age)^2": np.log(S.age) ** 2,
        "(school-12)^2": (S.school - 12) ** 2,
    },
    "sex:age": {"sex:F:age": (1 - S.male) * S.age, "sex:M:age": S.male * S.age},
    "age:school|school:age|age:age": {"age^2": S.age**2, "age:school": S.age * S.school},
    "sex*site": {
        "sex:M": S.male,
        "site:N": S.sites[:, 1],
        "site:S": S.sites[:, 2],
        "sex:M:site:N": S.male * S.sites[:, 1],
        "sex:M:site:S": S.male * S.sites[:, 2],
    },
    "sex*(age+school)": {
        "sex:M": S.male,
        "age": S.age,
        "school": S.school,
        "sex:M:age": S.male * S.age,
        "sex:M:school": S.male * S.school,
    },
    "quadratic; columns=age|school|sex": {
        "age": S.age,
        "age^2": S.age**2,
        "school": S.school,
        "school^2": S.school**2,
        "sex:M": S.male,
        "age:school": S.age * S.school,
        "age:sex:M": S.age * S.male,
        "school:sex:M": S.school * S.male,
    },
}


@pytest.mark.parametrize(("written", "columns"), DESIGNS.items(), ids=range(len(DESIGNS)))
def test_terms_are_the_columns_that_one_would_build(written, columns):
    model, design = S.fit(f"terms={written}"), np.column_stack([S.ones, *columns.values()])
    expected = np.linalg.lstsq(design, S.y)[0]
    assert terms(model) == ["Intercept", *columns]
    assert_allclose(block(model, "coefficients")[:, 0], expected, rtol=1e-8)
    assert_allclose(numbers(MODEL_PREDICT(pasted(model), S.known_x)[1:])[:, 0], design @ expected, rtol=1e-10)
    by_hand = S.known_y, [list(columns), *design[:, 1:].tolist()]
    scores = MODEL_CV(pasted(model), S.known_y, S.known_x)[1][1:]
    if "site" not in written:  # Rows that repeat change the folds.
        assert_allclose(scores, MODEL_CV(OLS_FIT(*by_hand), *by_hand)[1][1:], rtol=1e-8)


@pytest.mark.parametrize("name", ["rent (yen)", "a*b", "log(b)", "a:b", "b^2", "area (m²)", "quadratic", "A+B", "1990"])
def test_a_header_wins_over_the_syntax(name):
    x = [[name, "a", "b"], *np.column_stack([S.income, S.age, S.school]).tolist()]
    model = OLS_FIT(S.known_y, x, f"terms={name}|log({name})|{name}:a; headers=yes")
    design = np.column_stack([S.ones, S.income, np.log(S.income), S.income * S.age])
    assert_allclose(block(model, "coefficients")[:, 0], np.linalg.lstsq(design, S.y)[0], rtol=1e-9)


def test_other_columns_cost_no_rows_and_are_not_asked_for():
    x = [S.known_x[0], *([None, *row[1:]] if at % 3 else row for at, row in enumerate(S.known_x[1:]))]
    model = OLS_FIT(S.known_y, x, "terms=age|age^2")
    assert figure(model, "rows_used") == len(S.y)
    assert MODEL_PREDICT(model, [["age"], [30.0]])[1][0] == pytest.approx(np.polyval(np.polyfit(S.age, S.y, 2), 30))


def test_a_gap_is_filled_before_its_logarithm_and_marked():
    income = np.where(np.arange(len(S.y)) % 7, S.income, np.nan)
    x = [["income", "age"], *np.where(np.isnan(both := np.column_stack([income, S.age])), None, both).tolist()]
    model = OLS_FIT(S.known_y, x, "terms=log(income)|age; gaps=fill")
    logarithm = np.log(np.nan_to_num(income, nan=np.nanmedian(income)))
    design = np.column_stack([S.ones, logarithm, S.age, np.isnan(income)])
    assert_allclose(block(model, "coefficients")[:, 0], np.linalg.lstsq(design, S.y)[0])
    assert_allclose(numbers(MODEL_PREDICT(pasted(model), x)[1:])[:, 0], design @ np.linalg.lstsq(design, S.y)[0])


@pytest.mark.parametrize(
    ("term", "bad"), [("log(income)", 0), ("sqrt(income)", -1), ("income^-1", 0), ("income^0.2", -32)]
)
def test_a_value_outside_the_domain_is_named(term, bad):
    x = [row.copy() for row in S.known_x]
    x[5][0] = float(bad)
    said = f'known_x, row 6, column "income": {term} has no value at {bad}.'
    options = f"terms={term}|age; transform=log"
    model = S.fit(options)
    assert reason(OLS_FIT(S.known_y, x, options)).startswith(said)
    for function in (MODEL_SCORE, MODEL_RESIDUALS, MODEL_CV):
        assert reason(function(model, S.known_y, x)).startswith(said)
    for found in (
        MODEL_PREDICT(model, x, "domain=yes"),
        OLS_PREDICT(S.known_y, S.known_x, x, options + "; domain=yes"),
    ):
        assert found[5] == [ExcelError.NA, ExcelError.NA, f"{term} has no value at {bad}."]
        assert isinstance(found[6][0], float)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("terms=log(incme)", 'no column "incme". Did you mean "income"'),
        ("terms=log(site)", '"site" is a category'),
        ("terms=log(wage)", "use transform=log"),
        ("terms=age|income; ignore=age", '"age" is ignored'),
        ("terms=age; degree=2", "degree= cannot add"),
        ("terms=age^0", "not 0"),
        ("terms=age^21", "from -20 to 20"),
        *(
            (f"terms={each}", "cannot be read")
            for each in ["exp(age)", "age/school", "log(age", "age*", "(age+school)^2"]
        ),
        ("terms=" + "(" * 200 + "age", "cannot be read"),
        ("terms=" + "*".join(f"log(age+{at})" for at in range(12)), "past the limit"),
    ],
)
def test_what_cannot_be_fitted_says_why(options, said):
    assert said in reason(S.fit(options))


def mixture(digits):
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 30)
    y = shares @ [5, 7, 2] + 9 * shares[:, 0] * shares[:, 1] + np.random.default_rng(1).normal(0, 0.1, 30)
    return shares, y, ([["y"], *column(y.tolist())], [["a", "b", "c"], *shares.round(digits).tolist()])


def test_a_mixture_says_what_is_redundant():
    shares, y, cells = mixture(17)
    scheffe = np.column_stack([shares, shares[:, [0, 0, 1]] * shares[:, [1, 2, 2]]])
    expected = np.linalg.lstsq(scheffe, y)[0]
    model = OLS_FIT(*cells, "terms=quadratic")
    assert "In every row, c = 1 − a − b." in notes(model)
    assert "add up to 1, as in a mixture" in notes(model)
    assert_allclose(numbers(MODEL_PREDICT(model, cells[1])[1:])[:, 0], scheffe @ expected)
    model = OLS_FIT(*cells, "terms=quadratic; intercept=no")
    assert terms(model) == ["a", "b", "c", "a:b", "a:c", "b:c"]
    assert_allclose(block(model, "coefficients")[:, 0], expected)


def test_a_rounded_mixture_is_known_for_one():
    cells = mixture(2)[2]
    assert "but for rounding" in notes(OLS_FIT(*cells))
    assert terms(OLS_FIT(*cells, "terms=quadratic; intercept=no")) == ["a", "b", "c", "a:b", "a:c", "b:c"]
    assert "mixture" not in notes(S.fit(""))
