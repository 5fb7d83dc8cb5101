"""xlregress, from cells to cells, beside its peers. A ratio is the peer's time over ours."""

import warnings
from functools import partial
from itertools import product

import numpy as np
import statsmodels.api as sm
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVR
from statsmodels.tsa.ar_model import ar_select_order

from tests.benchmarks.datasets import SPEED
from tests.benchmarks.timing import afresh, cells, heading, in_new_process, ratios, row, seconds, shown
from xlregress import udfs
from xlregress.sample_data import CROPS


def described(dataset, x):
    return f"{dataset.name}{' (held out)' * dataset.held_out}, {len(x):,} x {x.shape[1]}"


def kernels():
    heading("Linear and polynomial fits, C = 1 / 10", "Data", "Kernel", "Our time", "Times scikit-learn")
    for dataset, kernel in product(SPEED, ("linear", "poly")):
        x, y = dataset.load(2000)
        ours, plain = [], []
        for cost in (1, 10):
            ours.append(seconds(afresh(udfs.SVR_FIT, cells(y), cells(x), f"C={cost}; scale=no; kernel={kernel}")))
            plain.append(seconds(partial(SVR(kernel=kernel, C=cost, gamma="auto", cache_size=2000).fit, x, y)))
        row(described(dataset, x), kernel, " / ".join(map(shown, ours)), ratios(np.divide(plain, ours)))


def tuning():
    heading("Tuning: 75 settings, 5 folds", "Data", "Our time", "Times `GridSearchCV(n_jobs=2)`", "Default search")
    # Starting the peer's worker processes is no part of its time.
    GridSearchCV(SVR(), {"C": [1, 10]}, n_jobs=2).fit(*SPEED[0].load(300))
    for dataset in SPEED:
        x, y = dataset.load(1500)
        gammas = [4.0**power / x.shape[1] for power in range(-3, 2)]
        grid = {"C": [0.25, 1, 4, 16, 64], "epsilon": [0.03, 0.1, 0.3], "gamma": gammas}
        lists = "; ".join(f"{key}={'|'.join(map(str, values))}" for key, values in grid.items())
        ours = seconds(afresh(udfs.SVR_TUNE, cells(y), cells(x), f"search=grid; {lists}"))
        folds = KFold(5, shuffle=True, random_state=0)
        search = GridSearchCV(
            SVR(cache_size=2000), grid, cv=folds, scoring="neg_mean_squared_error", n_jobs=2, refit=False
        )
        speed = seconds(partial(search.fit, x, y)) / ours
        row(
            described(dataset, x),
            shown(ours),
            ratios([speed]),
            shown(seconds(afresh(udfs.SVR_TUNE, cells(y), cells(x), "kernel=rbf"))),
        )


def predicting():
    heading("Predicting 10,000 rows from a model table", "Model", "Our time", "Times scikit-learn")
    for dataset in SPEED:
        x, y = dataset.load()
        new = x[np.arange(10_000) % len(x)] + np.random.default_rng(0).normal(0, 0.1, (10_000, x.shape[1]))
        model = tuple(map(tuple, udfs.SVR_FIT(cells(y), cells(x), "C=1; scale=no")))
        ours = seconds(afresh(udfs.MODEL_PREDICT, model, cells(new)))
        peer = SVR(gamma=1 / x.shape[1], cache_size=2000).fit(x, y)
        row(described(dataset, x), shown(ours), ratios([seconds(partial(peer.predict, new)) / ours]))


def others():
    heading("Least squares, autoregression and start-up", "Work", "Peer", "Our time", "Times the peer")

    def compare(work, peer_name, ours, theirs):
        our_time = seconds(ours, budget=4)
        row(work, peer_name, shown(our_time), ratios([seconds(theirs, budget=4) / our_time]))

    def regression(known_y, known_x):
        return str(sm.OLS(np.array(known_y), sm.add_constant(np.array(known_x))).fit().summary())

    random = np.random.default_rng(0)
    for rows, columns in [(100_000, 20), (1_000_000, 20), (500, 5)]:
        x = random.normal(size=(rows, columns))
        known = cells(x.sum(axis=1) + random.normal(size=rows)), cells(x)
        work = f"`OLS_FIT`, {rows:,} x {columns}"
        compare(
            work,
            "statsmodels' fit and summary, from the same cells",
            afresh(udfs.OLS_FIT, *known),
            partial(regression, *known),
        )
    for points in (20_000, 200_000):
        series = np.convolve(random.normal(size=points), 0.7 ** np.arange(30))[:points]
        ours = afresh(udfs.AR_FIT, cells(series), None, "lags=auto; max_lags=40")
        with warnings.catch_warnings(action="ignore"):
            compare(
                f"`AR_FIT`, 40 lags on {points:,} points",
                "`ar_select_order`",
                ours,
                partial(ar_select_order, series, 40),
            )
    data = f"x, y = {[crop[:3] for crop in CROPS]}, {[crop[3] for crop in CROPS]}"
    ours = f"from xlregress.udfs import SVR_PREDICT; {data}; SVR_PREDICT([[v] for v in y], x, None, 'C=40; sigma=2; scale=no')"
    theirs = f"from sklearn.svm import SVR; {data}; SVR(C=40, gamma=0.125).fit(x, y).predict(x)"
    work = "First answer on the article's table, in a new process"
    compare(work, "importing scikit-learn and fitting", partial(in_new_process, ours), partial(in_new_process, theirs))
