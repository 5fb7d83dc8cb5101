"""terms=, select= and se=cluster through the formulas, beside statsmodels."""

import numpy as np
import statsmodels.api as sm

from tests.benchmarks.timing import afresh, cells, heading, row, seconds, shown
from xlregress import udfs


def _table(rows, columns, shared=0.0):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)) + shared * random.normal(size=(rows, 1))
    return x, x @ random.normal(size=columns) + 3 * random.normal(size=rows)


def _cases(rows):
    """Ours and the peer's work, both from cells."""
    x, y = _table(rows, 20)
    groups = np.arange(rows) % (rows // 20)
    known_y, known_x, with_groups, six = cells(y), cells(x), cells(np.column_stack([x, groups])), cells(x[:, :6])

    def peer(design, **more):
        return str(sm.OLS(np.array(known_y), sm.add_constant(design)).fit(**more).summary())

    def clustered():
        values = np.array(with_groups)
        return peer(values[:, :-1], cov_type="cluster", cov_kwds={"groups": values[:, -1].astype(int)})

    def quadratic():
        values, (first, second) = np.array(six), np.triu_indices(6)
        return peer(np.column_stack([values, values[:, first] * values[:, second]]))

    yield "20 columns", afresh(udfs.OLS_FIT, known_y, known_x), lambda: peer(np.array(known_x))
    yield "20 columns, `se=cluster`", afresh(udfs.OLS_FIT, known_y, with_groups, "se=cluster; groups=21"), clustered
    yield "6 columns, `terms=quadratic`", afresh(udfs.OLS_FIT, known_y, six, "terms=quadratic"), quadratic


def least_squares():
    heading("`OLS_FIT`", "Rows", "Model", "xlregress", "statsmodels", "Times as fast")
    for rows in (500, 100_000):
        for name, *works in _cases(rows):
            ours, theirs = map(seconds, works)
            row(f"{rows:,}", name, shown(ours), shown(theirs), f"{theirs / ours:.1f}")

    heading("`select=bic`, with the best model of each size", "Rows", "Terms", "Effects", "Time", "Proved best")
    for rows, columns, alike in (
        (500, 25, False),
        (500, 25, True),
        (100_000, 25, False),
        (500, 40, False),
        (2000, 200, False),
    ):
        x, y = _table(rows, columns, shared=1.0)
        y = x.sum(axis=1) + np.random.default_rng(1).normal(size=rows) if alike else y
        work = afresh(udfs.OLS_FIT, cells(y), cells(x), "select=bic")
        is_exact = "No other subset" in str(udfs.MODEL_INFO(work(), "notes"))
        row(f"{rows:,}", columns, "all equal" if alike else "random", shown(seconds(work)), "yes" if is_exact else "no")
