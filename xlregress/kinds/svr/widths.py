"""How each column is transformed, and how much it counts."""

import numpy as np

from xlregress.core import svr as core
from xlregress.host import say
from xlregress.kinds.svr.learned import LearnedSvr
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import sigma_of
from xlregress.table import Cell, Floats, Table, number_cell

_MOST_ROWS = 5000


def power_name(power: float) -> str:
    names = {1.0: say("none", "なし"), 0.5: say("square root", "平方根"), 0.0: say("log", "対数")}
    return names.get(power, say(f"power {power:g}", f"{power:g} 乗"))


def widths(model: SvrModel) -> Table:
    """A width is the kernel's sigma along one column, as the kernel's scaling leaves it."""
    count, kernel = len(model.blueprint.predictors), model.settings.kernel
    transforms, sizes = (
        [power_name(1.0)] * count,
        np.full(count, sigma_of(kernel.gamma) if kernel.is_radial else np.nan),
    )
    shares = np.full(count, np.nan)
    if isinstance(model, LearnedSvr):
        stretch, shares = model.form.stretch, _shares(model)
        # Backwards, so that a column's own term comes after that of its gaps.
        for at, term in reversed(list(enumerate(model.used))):
            steps = [say("scaled within the row", "行ごとに標準化")] if stretch.spectrum[at] else []
            steps += [power_name(float(stretch.powers[at]))] if stretch.powers[at] != 1 or not steps else []
            transforms[term.column], sizes[term.column] = say(", ", "、").join(steps), 1 / stretch.weights[at]
    rows: list[list[Cell]] = [
        [say("Column", "列"), say("Transform", "変換"), say("Width", "幅"), say("Share", "寄与の割合")]
    ]
    for at, predictor in enumerate(model.blueprint.predictors):
        if model.scaling.units[at] or predictor.gaps:
            transform = say("category", "カテゴリ") if predictor.levels else transforms[at]
            rows.append(
                [
                    predictor.name,
                    transform,
                    *(number_cell(each[at]) if each[at] >= 0 else "" for each in (sizes, shares)),
                ]
            )
        else:
            rows.append([predictor.name, say("left out", "除外"), "", ""])
    return rows


def _shares(model: LearnedSvr) -> Floats:
    """Each predictor's part in how much two rows are expected to differ, by the kernel and by the trend."""
    columns, count = [term.column for term in model.used], len(model.blueprint.predictors)
    variances = model.encode(model.data.x[:: -(-len(model.data.y) // _MOST_ROWS)]).var(axis=0)
    apart = np.sqrt(2 * np.bincount(columns, variances, count))[:, None]
    alike = core.kernel_matrix(model.settings.kernel, apart, np.zeros((1, 1)))[:, 0]
    slopes, bends = model.form.slopes**2, model.form.bends
    slopes = slopes if bends is None else slopes + 2 * bends**2 @ variances
    parts = model.process.deviation**2 * (1 - alike) + np.bincount(columns, variances * slopes, count)
    return parts / (parts.sum() or 1.0)
