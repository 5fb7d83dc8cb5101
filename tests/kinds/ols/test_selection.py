"""select=, against trying every subset."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kinds.ols.helpers import Staff, figure, fit, notes, terms
from tests.support import column, pasted
from xlregress.udfs import MODEL_CV, MODEL_INFO, MODEL_PREDICT, OLS_FIT, OLS_PREDICT


def best_of_each_size(y, candidates, penalty, fixed, needs=None, weights=1.0):
    """The criterion and the names, by size."""
    best, roots = {}, np.sqrt(weights * np.ones(len(y)))
    for size in range(not fixed, len(candidates) + 1):
        for names in combinations(candidates, size):
            if all(set((needs or {}).get(name, ())) <= set(names) for name in names):
                design = np.column_stack([*fixed, *map(candidates.get, names)]) * roots[:, None]
                solution, _, rank, _ = np.linalg.lstsq(design, y * roots, rcond=1e-11)
                variance = np.mean(np.square(y * roots - design @ solution))
                score = len(y) * (np.log(2 * np.pi * variance) + 1) - 2 * np.log(roots).sum() + penalty * rank
                best[size] = min(best.get(size, (np.inf,)), (score, "|".join(names)))
    return best


def listed(model, criterion):
    return {int(row[0]): (row[3 + (criterion == "bic")], row[6]) for row in MODEL_INFO(model, "selection")[1:]}


@pytest.mark.parametrize("seed", range(6))
def test_each_size_has_its_best_subset(seed):
    random, criterion, intercept = np.random.default_rng(seed), ["aic", "bic"][seed % 2], seed % 3 > 0
    x = random.normal(size=(40, 11)) @ (np.eye(11) + random.normal(size=(11, 11)) * (seed % 3) / 3)
    y = x @ (np.ones(11) if seed < 3 else random.normal(size=11) * (random.random(11) < 0.5)) + random.normal(size=40)
    candidates = {f"x{at + 1}": values for at, values in enumerate(x.T)}
    best = best_of_each_size(y, candidates, 2 if criterion == "aic" else np.log(40), [np.ones(40)] * intercept)
    model = fit(y, x, f"select={criterion}; intercept={intercept}")
    found = listed(model, criterion)
    assert found.keys() == best.keys()
    assert_allclose([found[size][0] for size in best], [score for score, _ in best.values()], rtol=1e-9)
    assert "|".join(terms(model)[intercept:]) == min(best.values())[1]
    assert "No other subset scores better" in notes(model)
    assert "flatter" in notes(model)


def test_terms_that_matter_equally_need_the_closer_bound_and_keep_the_best():
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 15))
    y = x.sum(axis=1) + random.normal(size=2000)
    gram, found = np.cov(np.column_stack([x, y]).T), listed(fit(y, x, "select=bic"), "bic")
    for size in range(1, 16):
        subsets = np.array(list(combinations(range(15), size)))
        cross = gram[subsets, -1][..., None]
        explained = (cross * np.linalg.solve(gram[subsets[:, :, None], subsets[:, None]], cross)).sum(axis=(1, 2))
        assert found[size][1] == "|".join(f"x{at + 1}" for at in subsets[explained.argmax()])


@pytest.mark.parametrize("seed", range(3))
def test_a_category_enters_whole_and_an_interaction_with_its_parts(seed):
    s = Staff(seed=seed)
    firms = (s.firm[:, None] == np.arange(1, 15)).astype(float)
    candidates = {
        "age": s.age,
        "age^2": s.age**2,
        "sex": s.male,
        "school": s.school,
        "site": s.sites[:, 1:],
        "firm": firms,
    }
    candidates |= {"sex:school": s.male * s.school, "site:age": s.sites[:, 1:] * s.age[:, None]}
    needs = {"age^2": ["age"], "sex:school": ["sex", "school"], "site:age": ["site", "age"]}
    best = best_of_each_size(s.y, candidates, 2, [s.ones], needs, s.weight)
    model = s.fit("terms=age|age^2|sex*school|site*age|firm; select=aic; weights=w")
    assert [names for _, names in listed(model, "aic").values()][1:] == [names for _, names in best.values()][1:]
    assert figure(model, "aic") == pytest.approx(min(best.values())[0], rel=1e-12)


def test_a_redundant_column_can_be_chosen_in_place_of_those_that_give_it():
    random = np.random.default_rng(0)
    x = np.column_stack([random.dirichlet([1, 1, 1], 60), np.full(60, 3.0)])
    assert terms(fit(4 * x[:, 2] + random.normal(0, 0.1, 60), x, "select=bic")) == ["Intercept", "x3"]


def test_a_category_that_stands_in_for_the_intercept_stays():
    found = terms(Staff().fit("terms=sex|w|age|age^2; intercept=no; select=bic"))
    assert found == ["sex:F", "sex:M", "age", "age^2"]


@pytest.mark.parametrize(("rows", "columns"), [(300, 80), (40, 100)])
def test_many_terms_get_a_stated_search(rows, columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    model = fit(x[:, [3, 50, 77]] @ [3, -2, 2] + random.normal(size=rows), x, "select=bic")
    assert listed(model, "bic")[3][1] == "x4|x51|x78"
    assert "forward selection" in notes(model)
    assert ("half as many" in notes(model)) == (rows < columns)


def test_validation_selects_again_and_so_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    cells = column(random.normal(size=50).tolist()), random.normal(size=(50, 25)).tolist()
    model = pasted(OLS_FIT(*cells, "select=aic"))
    kept = pasted(OLS_FIT(*cells, "terms=" + "|".join(terms(model)[1:])))
    assert MODEL_CV(model, *cells)[1][1] < 0 < MODEL_CV(kept, *cells)[1][1]


def test_a_row_to_predict_needs_only_the_chosen_columns():
    s, options = Staff(), "terms=school:w|w|age|age^2; select=bic"
    model, expected = pasted(s.fit(options)), np.polyval(np.polyfit(s.age, s.y, 2), 30)
    assert terms(model) == ["Intercept", "age", "age^2"]
    for new_x in ([["age"], [30.0]], [s.known_x[0], [None, 30.0]], [[1.0, 30.0, 1.0, "F", "E", "f1", 1.0]]):
        assert MODEL_PREDICT(model, new_x)[-1][0] == pytest.approx(expected)
        assert OLS_PREDICT(s.known_y, s.known_x, new_x, options)[-1][0] == pytest.approx(expected)


def test_the_intercept_alone_may_win():
    x, y = [[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]], [1, 3, 2, 2, 3, 1]
    model = fit(y, x, "select=bic")
    assert terms(model) == ["Intercept"]
    assert MODEL_PREDICT(pasted(model), [[9.0]]) == [[2.0]]
