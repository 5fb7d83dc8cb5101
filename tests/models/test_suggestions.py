"""MODEL_SUGGEST. Most cases use least squares on a known truth, so that the best answer is known too."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.support import column, pasted, reason
from xlregress.sample_data import CROP_HEADERS, CROPS
from xlregress.udfs import AR_FIT, MODEL_PREDICT, MODEL_SUGGEST, OLS_FIT, SVR_FIT


def table(**columns):
    return [list(columns), *map(list, zip(*(np.asarray(each).tolist() for each in columns.values()), strict=True))]


def fitted(known_x, y, options=None, fit=OLS_FIT, name="y"):
    return fit([[name], *column(np.asarray(y, float).tolist())], known_x, options)


def suggested(*arguments):
    header, *rows = result = MODEL_SUGGEST(*arguments)
    assert rows, result
    return dict(zip(header, map(np.array, zip(*rows, strict=True)), strict=True))


@pytest.fixture(scope="module")
def blend():
    """Shares typed to one decimal, so that their sums miss 100."""
    random = np.random.RandomState(0)
    a, b, c = np.round(100 * random.dirichlet([2, 2, 2], 150), 1).T
    heat, site = random.randint(100, 201, 150) * 1.0, random.choice(["North", "South", ">50K"], 150)
    known_x = table(a=a, b=b, **{"c (%)": c}, heat=heat, site=site)
    y = a / 10 - ((heat - 160) / 30) ** 2 + (site == "South") + random.normal(0, 0.1, 150)
    return fitted(known_x, y, "terms=a|b|c (%)|heat|heat^2|site"), known_x, fitted(known_x, a + heat / 10, name="cost")


@pytest.mark.parametrize("fit", [SVR_FIT, OLS_FIT])
def test_the_article_s_crop_wants_long_daylight_and_one_kind_of_feeding(fit):
    known_x = [[str(name) for name in CROP_HEADERS[:3]], *(list(row[:3]) for row in CROPS)]
    found = suggested(fitted(known_x, [row[3] for row in CROPS], fit=fit), known_x, "max")
    assert found["long daylight"].tolist() == [1, 1, 1, 0, 0]
    assert (found["fed fortnightly"] + found["fed weekly"] <= 1).all()


def test_the_data_s_own_rules_are_kept(blend):
    model, known_x, _ = blend
    found = suggested(model, known_x, "max")
    np.testing.assert_allclose(found["a"] + found["b"] + found["c (%)"], 100, rtol=1e-12)
    assert (found["heat"] % 1 == 0).all()
    for name, *values in list(zip(*known_x, strict=True))[:4]:
        assert min(values) <= found[name].min() and found[name].max() <= max(values)
    assert found["site"][0] == "South" and abs(found["heat"][0] - 160) < 10
    assert (np.diff(found["Predicted y"]) <= 0).all()


@pytest.mark.parametrize(
    ("limits", "holds"),
    [
        ("a<30; site=>50K", lambda a, b, heat, site: (a < 30) & (site == ">50K")),
        ("2a + 3*b <= 140, heat=150|160", lambda a, b, heat, site: (2 * a + 3 * b <= 140) & np.isin(heat, [150, 160])),
        ("a/b<=0.5\nsite<>south", lambda a, b, heat, site: (a / b <= 0.5) & (site != "South")),
        (
            "１２０≦HEAT＜１３０；ａ＝３３．３３３",
            lambda a, b, heat, site: (heat >= 120) & (heat < 130) & (a == 33.333),
        ),
        ([["a=2*b"], [None], ["c (%)>=40"]], lambda a, b, heat, site: np.isclose(a, 2 * b) & (a + b <= 60 + 1e-9)),
        ("a-b>=10.001; a-b<=10.002", lambda a, b, heat, site: np.abs(a - b - 10.0015) <= 0.00050001),
        (
            "y<=3; site=North|South",
            lambda a, b, heat, site: a / 10 - ((heat - 160) / 30) ** 2 + (site == "South") < 3.1,
        ),
    ],
)
@pytest.mark.parametrize("options", ["", "explore=yes"])
def test_limits_are_kept(blend, limits, holds, options):
    found = suggested(*blend[:2], "max", limits, options)
    assert holds(*(found[name] for name in ("a", "b", "heat", "site"))).all()
    assert np.abs(found["a"] + found["b"] + found["c (%)"] - 100).max() < 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_the_best_case_is_the_linear_programme_s(seed):
    random = np.random.RandomState(seed)
    x, gains, weights = random.uniform(size=(50, 4)), random.normal(size=4), random.uniform(0.2, 1, (2, 4)).round(2)
    known_x = table(**dict(zip("abcd", x.T, strict=True)))
    sums = ["+".join(f"{weight}*{name}" for weight, name in zip(row, "abcd", strict=True)) for row in weights]
    totals = weights.sum(axis=1).round(1) / 2
    limits = f"{sums[0]}<={totals[0]}; {sums[1]}={totals[1]}"
    found = suggested(fitted(known_x, x @ gains), known_x, "min", limits, "explore=yes")
    bounds = np.column_stack([x.min(axis=0), x.max(axis=0)])
    best = linprog(gains, weights[:1], totals[:1], weights[1:], totals[1:], bounds).fun
    cases = np.column_stack([found[name] for name in "abcd"])
    assert (cases @ weights[0] <= totals[0] + 1e-9).all()
    np.testing.assert_allclose(cases @ weights[1], totals[1], rtol=1e-10)
    assert best - 1e-9 <= found["Predicted y"][0] <= best + 0.01 * np.abs(gains).sum()


def test_an_equation_in_whole_numbers_with_one_solution():
    x = np.random.RandomState(0).randint(0, 101, (60, 3)) * 1.0
    known_x = table(a=x[:, 0], b=x[:, 1], c=x[:, 2])
    found = suggested(fitted(known_x, x.sum(axis=1)), known_x, "max", "1009*a+10007*b+100003*c=5453824")
    solutions = [
        each for each in product(range(101), repeat=3) if 1009 * each[0] + 10007 * each[1] + 100003 * each[2] == 5453824
    ]
    assert set(zip(found["a"], found["b"], found["c"], strict=True)) <= set(solutions)


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ("a>=60; heat<=150; b>=50", ['"a>=60; b>=50" cannot be met', "a+b+c (%)=100"]),
        ("heat>=500; a<50", ['"heat>=500" cannot be met', "from 100 to 200"]),
        ("heat=150.5", ["in whole numbers"]),
        ("site=North; site=South", ['"site=North; site=South" cannot be met']),
        ("cost<=5", ['"cost<=5" cannot be met', "nearest"]),
        ("cost=50", ["cannot be held at one value"]),
        ("haet<3", ['no column "haet"', '"heat"']),
        ("site=Nort", ['Did you mean "North"']),
        ("site<=2", ["is a category"]),
        ("a*b<3", ["is not a limit"]),
        ("a", ["is not a limit"]),
        ("a<=", ["is not a limit"]),
        ("a/0<=1", ["is not a limit"]),
        ("a<=1,500", ["1,500"]),
        ([["a<3"], ["#REF!"]], ["#REF!"]),
    ],
)
def test_limits_that_cannot_be_used_are_named(blend, limits, said):
    model, known_x, cost = blend
    message = reason(MODEL_SUGGEST(model, known_x, "max", limits, None, cost))
    assert all(each in message for each in said), message


def test_a_second_model_is_a_limit(blend):
    model, known_x, cost = blend
    found = suggested(model, known_x, "max", "cost<=50", None, cost)
    true_cost = found["a"] + found["heat"] / 10
    assert true_cost.max() <= 50 + 1e-9 and true_cost[0] > 49
    assert "other_model" in reason(MODEL_SUGGEST(model, known_x, "max", "cost<=50"))


def test_a_second_model_may_order_its_columns_and_levels_otherwise(blend):
    model, known_x, _ = blend
    own = [[row[4], row[0]] for row in known_x if row[4] != ">50K"]
    cost = fitted(own, [a + 100 * (site == "South") for site, a in own[1:]], name="cost")
    found = suggested(model, known_x, "max", "cost<=50", None, cost)
    assert set(found["site"]) == {"North"} and 48 < found["a"].max() <= 50
    assert "needs the column" in reason(MODEL_SUGGEST(cost, own, "max", "y<=5", None, model))


def test_a_target_is_met_in_different_ways(blend):
    found = suggested(*blend[:2], 4.0)
    np.testing.assert_allclose(found["Predicted y"], 4, atol=0.02)
    cases = np.column_stack(
        [found["a"] / 80, found["b"] / 80, found["heat"] / 100, *(found["site"] == each for each in ("North", "South"))]
    )
    assert min(np.linalg.norm(one - other) for one, other in combinations(cases, 2)) > 0.1


def test_it_stays_where_the_rows_are_and_exploring_does_not():
    random = np.random.RandomState(0)
    a = random.uniform(size=80)
    b = a + random.normal(0, 0.05, 80)
    known_x = table(a=a, b=b)
    model = fitted(known_x, 3 * a - 2 * b + random.normal(0, 0.05, 80), fit=SVR_FIT)
    found, trials = (suggested(model, known_x, "max", None, options) for options in ("", "explore=yes"))
    assert np.abs(found["a"] - found["b"]).max() < 0.25 < 0.5 < trials["a"][0] - trials["b"][0]
    header, first, *_ = MODEL_SUGGEST(model, known_x, "max", "a>=0.9; b<=0.1")
    assert len(header) == 6 and "Far from the known rows" in first[-1]


def test_true_values_lie_within_the_limits():
    inside = []
    for seed in range(20):
        random = np.random.RandomState(seed)
        a, b = random.uniform(size=(2, 25))
        known_x = table(a=a, b=b)
        model = fitted(known_x, a - 4 * (b - 0.5) ** 2 + random.normal(0, 0.3, 25), "terms=quadratic")
        found = suggested(model, known_x, "max", None, "level=0.8; count=1")
        measured = found["a"] - 4 * (found["b"] - 0.5) ** 2 + random.normal(0, 0.3, (200, 1))
        inside.append(np.mean((found["Lower 80%"] <= measured) & (measured <= found["Upper 80%"])))
    assert 0.73 < np.mean(inside) < 0.88


def test_the_result_is_repeatable_and_can_be_predicted(blend):
    model, known_x, _ = blend
    result = MODEL_SUGGEST(model, known_x, "max")
    assert MODEL_SUGGEST(model, [known_x[0], *known_x[:0:-1]], "最大") == result
    predicted = MODEL_PREDICT(pasted(model), result)
    assert [row[0] for row in predicted[1:]] == pytest.approx([row[5] for row in result[1:]])


def test_a_row_of_totals_does_not_stretch_the_ranges():
    a, b = np.random.RandomState(0).uniform(1, 2, (2, 20)).round(2)
    known_x = [*table(name=[f"s{at}" for at in range(20)], a=a, b=b), ["Total", float(a.sum()), float(b.sum())]]
    model = fitted(known_x, [*(a + b), (a + b).sum()])
    assert suggested(model, known_x, "max", None, "explore=yes")["a"].max() == a.max()


def test_gaps_derived_columns_and_numbers_as_headers():
    random = np.random.RandomState(0)
    celsius, dose = random.uniform(20, 80, 40).round(1), random.uniform(size=40)
    known_x = table(**{"400": celsius, "°F": 1.8 * celsius + 32, "dose": dose})
    known_x[3][2] = None
    model = fitted(known_x, celsius + dose, "gaps=fill; headers=yes")
    found = suggested(model, known_x, "max", "400<=50; [400]+dose<=50.2")
    np.testing.assert_allclose(found["°F"], 1.8 * found["400"] + 32, rtol=1e-9)
    assert 49 < found["400"].max() <= 50


def test_a_mixture_with_more_columns_than_rows():
    shares = np.random.RandomState(0).dirichlet(np.ones(9), 8)
    known_x = table(**{f"p{at}": each for at, each in enumerate(shares.T)})
    found = suggested(fitted(known_x, shares[:, 0], fit=SVR_FIT), known_x, "max", None, "explore=yes")
    np.testing.assert_allclose(sum(found[name] for name in known_x[0]), 1)


def test_a_mixture_less_one_part_stays_within_the_whole(blend):
    known_x = blend[1]
    model = fitted(known_x, [a + b for a, b, *_ in known_x[1:]], "ignore=c (%)")
    found = suggested(model, known_x, "max", None, "explore=yes")
    assert 99 < (found["a"] + found["b"]).max() <= 100 + 1e-9


@pytest.mark.parametrize("unit", [1e-200, 1e-7, 1e12])
def test_units_do_not_matter(unit):
    a, b = np.random.RandomState(0).uniform(size=(2, 30))
    known_x = table(a=a * unit, b=b)
    found = suggested(fitted(known_x, a + b), known_x, "max", "b<=0.5", "explore=yes")
    assert (found["a"][0] / unit, found["b"][0]) == pytest.approx((a.max(), 0.5), abs=0.01)


def test_a_column_of_true_and_false():
    dose, dried = np.random.RandomState(0).uniform(size=20), np.arange(20) % 2 == 0
    known_x = table(dose=dose, dried=dried)
    assert not suggested(fitted(known_x, dose + dried), known_x, "max", "dried=FALSE")["dried"].any()


def test_other_bad_arguments(blend):
    model, known_x, _ = blend
    assert "max, min, or a number" in reason(MODEL_SUGGEST(model, known_x, "best"))
    assert "SVR and OLS" in reason(MODEL_SUGGEST(AR_FIT(column([1.0, 3, 2, 5, 4, 7, 5, 9])), known_x, "max"))
    assert "no row" in reason(MODEL_SUGGEST(model, [known_x[0], [1.0, 2.0, 3.0, 4.0, "West"]], "max"))
    assert "満たせません" in reason(MODEL_SUGGEST(model, known_x, "max", "a>200", "language=ja"))
