import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.svm import SVR

from tests.support import column, pasted, reason
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import read_grid
from xlregress.inputs.table_options import TableOptions
from xlregress.models.folds import folds_for, scheme_for
from xlregress.models.options import FoldOptions
from xlregress.udfs import MODEL_CV, MODEL_IMPORTANCE, MODEL_PREDICT, MODEL_YRANDOM, OLS_FIT, SVR_FIT, SVR_TUNE

RANDOM = np.random.default_rng(2)
X = RANDOM.normal(size=(45, 3)) * [1, 100, 0.01]
Y = 3 * np.sin(X[:, 0]) + X[:, 1] / 100 + RANDOM.normal(0, 0.2, 45)
CELLS = column(Y.tolist()), X.tolist()


def standardised_svr(x, y, new):
    centre, unit = x.mean(axis=0), x.std(axis=0, ddof=1)
    fitted = SVR(C=4, gamma=1 / 3, tol=1e-10).fit((x - centre) / unit, (y - y.mean()) / y.std(ddof=1))
    return fitted.predict((new - centre) / unit) * y.std(ddof=1) + y.mean()


def test_leave_one_out_against_scikit_learn_with_the_scaling_relearned():
    learners = [
        standardised_svr,
        lambda x, y, new: LinearRegression().fit(x, y).predict(new),
        lambda x, y, new: [y.mean()],
    ]
    result = MODEL_CV(pasted(SVR_FIT(*CELLS, "C=4")), *CELLS, "folds=45")
    for row, learn in zip(result[1:4], learners, strict=True):
        predicted = [learn(np.delete(X, out, 0), np.delete(Y, out), X[[out]])[0] for out in range(45)]
        expected = [score(Y, predicted) for score in (r2_score, root_mean_squared_error, mean_absolute_error)]
        assert_allclose(row[1:], expected, rtol=1e-5)
    assert "not a test score" in result[-1][0]
    assert_allclose(MODEL_CV(OLS_FIT(*CELLS), *CELLS, "folds=45")[1][1:], result[2][1:])


def test_folds_follow_the_seed():
    model = SVR_FIT(*CELLS)
    assert MODEL_CV(model, *CELLS) == MODEL_CV(model, *CELLS, "seed=0; folds=5") != MODEL_CV(model, *CELLS, "seed=1")


@pytest.mark.parametrize("seed", range(10))
def test_every_row_is_held_out_once_and_groups_stay_whole(seed):
    groups = np.random.default_rng(seed).integers(0, 3 + seed, 45).astype(float)
    options = FoldOptions(groups="4", seed=seed)
    data = Dataset.align(
        read_grid(CELLS[0], "y"), read_grid(np.column_stack([X, groups]), "x"), options.to(TableOptions)
    )
    folds = np.array([fold.test for fold in folds_for(data, options, scheme_for(data, options))])
    assert (folds.sum(axis=0) == 1).all()
    assert folds.any(axis=1).all()
    assert all(folds[:, groups == group].any(axis=1).sum() == 1 for group in groups)
    assert data.x.shape[1] == 3


def test_groups_stop_replicates_from_leaking():
    random = np.random.default_rng(0)
    x, y = np.repeat(random.normal(size=(20, 4)), 4, axis=0), np.repeat(random.normal(size=20), 4)
    cells = column(y.tolist()), [[*row, f"plot {at // 4}"] for at, row in enumerate(x.tolist())]
    model = SVR_FIT(*cells, "C=100; ignore=5")
    assert MODEL_CV(model, *cells)[1][1] < 0.1
    assert MODEL_CV(model, *cells, "groups=5")[1][1] < 0.1
    assert MODEL_CV(pasted(SVR_FIT(*cells, "C=100; groups=5")), *cells)[1][1] < 0.1


def test_a_column_or_a_level_that_one_fold_lacks():
    x = [[*row, float(at == 0), "rare" if at == 1 else "pq"[at % 2]] for at, row in enumerate(X.tolist())]
    for fit in (SVR_FIT, OLS_FIT):
        assert MODEL_CV(fit(CELLS[0], x), CELLS[0], x)[1][1] > 0.5


def test_retuning_takes_away_the_flattery_of_tuning_on_noise():
    gaps = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        cells = column(random.normal(size=20).tolist()), random.normal(size=(20, 3)).tolist()
        search = "search=grid; C=0.1|10; epsilon=0.1; sigma=0.3|1|3"
        model = SVR_FIT(*cells, SVR_TUNE(*cells, search))
        nested = MODEL_CV(model, *cells, "retune=yes; " + search)
        assert nested[-1][0] == "Mean"
        gaps.append(MODEL_CV(model, *cells)[1][1] - nested[1][1])
    assert np.mean(gaps) > 0.03
    assert "retune=yes" in reason(MODEL_CV(model, *cells, "C=3"))


def test_intervals_keep_their_coverage_after_tuning_on_few_rows():
    def coverage(options):
        limits = np.array(MODEL_PREDICT(pasted(SVR_FIT(*cells, options)), x[12:].tolist(), "interval=prediction"))
        return np.mean((limits[:, 1] <= y[12:]) & (y[12:] <= limits[:, 2]))

    shares = []
    for seed in range(25):
        random = np.random.default_rng(seed)
        x = random.normal(size=(200, 3))
        y = np.sin(x[:, 0]) + x[:, 1] / 2 + random.normal(0, 0.4, 200)
        cells = column(y[:12].tolist()), x[:12].tolist()
        tuned = SVR_TUNE(*cells, "kernel=rbf")
        shares.append([coverage(tuned), coverage([row for row in tuned if row[0] != "retune"])])
    honest, flattered = np.mean(shares, axis=0)
    assert flattered < 0.91 < honest < 0.99


def test_a_tuned_model_has_intervals_where_a_fold_is_too_small_to_tune():
    cells = CELLS[0][:4], CELLS[1][:4]
    [[middle, lower, upper]] = MODEL_PREDICT(
        SVR_FIT(*cells, SVR_TUNE(*cells, "kernel=rbf")), CELLS[1][4:5], "interval=prediction"
    )
    assert lower < middle < upper


def test_importance_of_a_linear_model_is_what_theory_says():
    random = np.random.default_rng(1)
    x, level = random.normal(size=(3000, 3)), random.integers(0, 2, 3000)
    y = x @ [3, 1, 0] + 4 * level + random.normal(size=3000)
    cells = column(y.tolist()), [[*row, "pq"[at]] for row, at in zip(x.tolist(), level, strict=True)]
    names, increases = zip(*MODEL_IMPORTANCE(OLS_FIT(*cells), *cells)[1:], strict=True)
    assert names == ("x1", "x2", "x3", "x4")
    # Doing without a term of variance v adds v to the mean squared error, which starts at 1.
    assert_allclose(increases, np.sqrt(1 + np.array([9, 1, 0, 4])) - 1, rtol=0.06, atol=0.01)


def test_shuffled_y_tells_signal_from_noise():
    _, real, mean, best, p = MODEL_YRANDOM(SVR_FIT(*CELLS), *CELLS, "shuffles=19")
    assert real[1] > 0.7 > 0.3 > best[1] > mean[1]
    assert p[1] == 0.05
    noise = column(np.random.default_rng(3).normal(size=45).tolist()), CELLS[1]
    assert MODEL_YRANDOM(OLS_FIT(*noise), *noise)[4][1] > 0.1


def test_time_changes_the_folds_and_not_the_model():
    x = [["day", "batch", "a"], *([45000.0 + at, float(at % 9), a] for at, a in enumerate(X[:, 0].tolist()))]
    y = [["y"], *column((Y + np.arange(45) / 2).tolist())]
    model = pasted(OLS_FIT(y, x, "time=day; ignore=batch"))
    used = np.array(x[1:])[:, [0, 2]]
    assert_allclose(MODEL_PREDICT(model, x)[1:], LinearRegression().fit(used, y[1:]).predict(used))
    assert MODEL_CV(model, y, x)[-1][0].startswith("Forward")
    assert "grouped" in MODEL_CV(model, y, x, "groups=batch")[-1][0]


def test_a_predictor_that_groups_the_rows_stays_in_the_model():
    dose = np.arange(45) % 9 * 1.0
    cells = column((Y + 5 * dose).tolist()), np.column_stack([X, dose]).tolist()
    predicted = np.empty(45)
    for held_out in (dose == each for each in range(9)):
        fitted = LinearRegression().fit(np.array(cells[1])[~held_out], (Y + 5 * dose)[~held_out])
        predicted[held_out] = fitted.predict(np.array(cells[1])[held_out])
    assert MODEL_CV(OLS_FIT(*cells), *cells, "groups=4; folds=9")[1][1] == pytest.approx(
        r2_score(Y + 5 * dose, predicted)
    )
