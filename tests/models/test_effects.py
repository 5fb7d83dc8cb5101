import numpy as np
import pytest

from tests.reports.tables import analysed
from tests.support import column, first_column, reason
from xlregress.udfs import MODEL_EFFECT, MODEL_PREDICT, OLS_FIT, SVR_FIT

random = np.random.RandomState(0)
A, B, KIND = random.uniform(size=60), random.randint(1, 4, 60) * 1.0, random.choice(["p", "q"], 60)
KNOWN_X = [
    ["id", "a", "b", "kind"],
    *([f"r{at}", *row] for at, row in enumerate(zip(A, B, KIND.tolist(), strict=True))),
]
KNOWN_Y = [["y"], *column(1 + A * B + 2 * (KIND == "q"))]
EXACT = OLS_FIT(KNOWN_Y, KNOWN_X, "terms=a*b|kind")


def test_a_number_s_effect_is_the_true_average():
    header, *rows = MODEL_EFFECT(EXACT, KNOWN_X, "A")
    values, averages = np.array(rows).T
    assert header == ["a", "Average predicted y"]
    assert (len(values), values[0], values[-1]) == (21, A.min(), A.max())
    np.testing.assert_allclose(averages, 1 + values * B.mean() + 2 * (KIND == "q").mean())


def test_a_two_way_table():
    header, *rows = MODEL_EFFECT(EXACT, KNOWN_X, "b|4")
    assert header == ["b | kind", "p", "q"]
    np.testing.assert_allclose(rows, [[b, 1 + A.mean() * b, 3 + A.mean() * b] for b in (1, 2, 3)])


@pytest.mark.parametrize("options", ["", "transform=log; kernel=rbf"])
def test_it_is_the_average_of_predictions(options):
    model = SVR_FIT(KNOWN_Y, KNOWN_X, options)
    for level, average in MODEL_EFFECT(model, KNOWN_X, "kind")[1:]:
        rows = [KNOWN_X[0], *([*row[:3], level] for row in KNOWN_X[1:])]
        assert average == pytest.approx(np.mean(first_column(MODEL_PREDICT(model, rows)[1:])))


@pytest.mark.parametrize(
    ("asked", "said"), [("knid", '"kind"'), (1.0, "uses no column 1"), ("a|a", "two different"), ("a|b|kind", "two")]
)
def test_a_column_that_cannot_be_used(asked, said):
    assert said in reason(MODEL_EFFECT(EXACT, KNOWN_X, asked))


def test_a_square_made_by_hand_follows_its_column():
    x = [["a", "a2", "b"], *np.column_stack([A, A**2, B]).tolist()]
    y = [["y"], *column((A - A**2 + B).tolist())]
    values, averages = np.array(MODEL_EFFECT(OLS_FIT(y, x), x, "a")[1:]).T
    np.testing.assert_allclose(averages, values - values**2 + B.mean())
    summary = analysed("ols", [[*row, *value] for row, value in zip(x, y, strict=True)]).summary
    assert any('"a"' in line and "peak" in line for line in summary.directions)
    assert not any("a2" in line for line in summary.directions)
