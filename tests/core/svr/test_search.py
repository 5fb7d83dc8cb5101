from itertools import product

import numpy as np
import pytest
from sklearn.svm import SVR

from tests.core.svr.problems import smooth
from xlregress.core.svr import Fold, Kernel, Settings, tune
from xlregress.errors import FitError

RBF = Kernel("rbf", 0.5)


def folds_of(x, y, count=3):
    tests = [np.arange(len(y)) % count == part for part in range(count)]
    return [Fold(x[~test], y[~test], x[test], y[test], 1.0 + part) for part, test in enumerate(tests)]


def libsvm_predictions(folds, settings):
    peer = SVR(kernel=settings.kernel.kind, gamma=settings.kernel.gamma, C=settings.cost, epsilon=settings.epsilon)
    return [peer.set_params(tol=1e-6).fit(fold.train_x, fold.train_y).predict(fold.test_x) for fold in folds]


def libsvm_rmse(folds, settings):
    pairs = zip(folds, libsvm_predictions(folds, settings), strict=True)
    return np.sqrt(np.mean(np.concatenate([(values - fold.test_y) * fold.y_unit for fold, values in pairs]) ** 2))


@pytest.mark.parametrize("rows", [30, 300])
@pytest.mark.parametrize("kind", ["rbf", "linear", "poly"])
def test_the_grid_finds_what_libsvm_finds(kind, rows):
    folds, lists = folds_of(*smooth(rows, 2)), ((0.1, 3.0), (0.0, 0.3), (0.05, 0.5))
    best = min(libsvm_rmse(folds, Settings(Kernel(kind, g), c, e)) for c, e, g in product(*lists))
    tuned = tune(folds, Kernel(kind, 0.5), *lists, "grid")
    assert tuned.rmse == pytest.approx(best, rel=0.01)
    assert libsvm_rmse(folds, tuned.settings) == pytest.approx(best, rel=0.01)


def test_the_fast_search_is_as_good_as_the_full_grid():
    folds = folds_of(*smooth(240, 2))
    fast, grid = (tune(folds, RBF, (), (), (), kind) for kind in ("fast", "grid"))
    assert libsvm_rmse(folds, fast.settings) < 1.02 * libsvm_rmse(folds, grid.settings)


@pytest.mark.parametrize("kind", ["fast", "grid"])
def test_given_settings_are_kept(kind):
    settings = tune(folds_of(*smooth(90, 2)), RBF, (3.3,), (0.0, 0.77), (), kind).settings
    assert settings.cost == 3.3
    assert settings.epsilon in (0.0, 0.77)


@pytest.mark.parametrize("kind", ["rbf", "linear", "poly"])
def test_the_search_follows_the_units_of_unscaled_data(kind):
    x, y = smooth(90, 2)
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), y / y.std()
    plain = tune(folds_of(x, y), Kernel(kind, 0.5), (), (), (), "fast")
    unscaled = tune(folds_of(x * 1024, y / 65536 + 7), Kernel(kind, 0.5), (), (), (), "fast")
    assert unscaled.rmse * 65536 == pytest.approx(plain.rmse, rel=0.02)


def test_a_search_on_a_sample_of_many_rows_comes_near_the_noise():
    folds = folds_of(*smooth(3300, 2, noise=0.3))
    settings = tune(folds, RBF, (), (), (), "fast").settings
    assert libsvm_rmse(folds[:1], settings) < 1.1 * 0.3


@pytest.mark.parametrize("rows", [30, 150])
def test_settings_that_cannot_be_fitted_are_passed_over(rows):
    folds = folds_of(*smooth(rows, 1))
    assert tune(folds, RBF, (1.0, 1e15), (0.1,), (0.5,), "grid").settings.cost == 1
    with pytest.raises(FitError, match="None of the settings"):
        tune(folds, RBF, (1e15,), (0.1,), (0.5,), "fast")


@pytest.mark.parametrize("rows", [6, 90])
def test_constant_y(rows):
    assert tune(folds_of(smooth(rows, 2)[0], np.full(rows, 4.0)), RBF, (), (), (), "fast").rmse == 0
