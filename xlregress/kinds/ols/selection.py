"""select=: which entries stay in the model, and the account of that choice."""

from typing import NamedTuple

import numpy as np

from xlregress.core import ols as core
from xlregress.core.ols import statistics
from xlregress.core.ols.selection import EXACT
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.ols.entries import Entry, entry_label, parts_of
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.terms import RightSide
from xlregress.models.model_table import Block
from xlregress.table import LONGEST_TEXT, Cell, Floats, number_cell


class Choice(NamedTuple):
    offered: RightSide
    free: list[int]  # The entry of each candidate.
    found: core.Selection

    def entries(self, members: frozenset[int]) -> list[Entry]:
        dropped = set(self.free) - {self.free[member] for member in members}
        return [entry for at, entry in enumerate(self.offered.entries) if at not in dropped]


def choose(offered: RightSide, data: Dataset, y: Floats, options: OlsOptions, each_size: bool) -> Choice | None:
    """None if no entry can be fitted. A category that stands in for the intercept is always kept."""
    free = [at for at in range(len(offered.entries)) if at != offered.constant]
    place, parts = {at: candidate for candidate, at in enumerate(free)}, parts_of(offered.entries)
    contest = core.Contest.of(
        offered.terms.lazily(data.x),
        y,
        options.intercept,
        data.weights,
        offered.powers,
        [place.get(owner, -1) for owner in offered.owners],
        [frozenset(place[part] for part in parts[at] if part in place) for at in free],
        np.log(len(y)) if options.select == "bic" else 2.0,
    )
    found = core.select(contest, each_size)
    return Choice(offered, free, found) if found else None


def selection_block(choice: Choice, fit: core.Fit, r2: float) -> Block:
    """The figures of each model follow from those of the chosen one, and from how much each leaves unexplained."""
    found, rows_used = choice.found, len(fit.scaled_y)
    aic, bic = statistics.information_criteria(fit)
    counts = [say("Terms", "項の数"), say("Coefficients", "係数の数")]
    best = (
        say("Best model", "最良のモデル") if found.is_each_exact else say("Best model found", "見つかった最良のモデル")
    )
    rows: list[list[Cell]] = [[*counts, "R²", "AIC", "BIC", say("Chosen", "採用"), best]]
    above: list[str] = []
    for before, subset in zip([None, *found.by_size], found.by_size, strict=False):
        if before and subset.rank == before.rank and np.isclose(subset.score, before.score, 1e-9, 0):
            continue  # It only adds a redundant term.
        ratio = max(subset.unexplained, EXACT) / max(found.best.unexplained, EXACT)
        more, change = subset.rank - found.best.rank, rows_used * np.log(ratio)
        share = 1 - (subset.unexplained if fit.is_exact else (1 - r2) * ratio)
        figures = share * (share > EXACT), aic + change + 2 * more, bic + change + np.log(rows_used) * more
        labels = [entry_label(entry, choice.offered.terms.predictors) for entry in choice.entries(subset.members)]
        mark = "◆" * (subset is found.best)
        rows.append(
            [float(len(labels)), float(fit.rank + more), *map(number_cell, figures), mark, _listed(labels, above)]
        )
        above = labels
    return Block("selection", say("The best model of each size", "項の数ごとの最良のモデル"), rows)


def _listed(labels: list[str], above: list[str]) -> str:
    """As terms= takes them, or as changes where a cell is too short for that."""
    if len(whole := "|".join(labels)) <= LONGEST_TEXT:
        return whole or say("(the intercept alone)", "（切片のみ）")
    added, dropped = set(labels) - set(above), set(above) - set(labels)
    changes = [f" + {each}" for each in labels if each in added] + [f" − {each}" for each in above if each in dropped]
    return say("as above", "上と同じ") + "".join(changes)


def selection_notes(choice: Choice, criterion: str) -> list[str]:
    found, name = choice.found, criterion.upper()
    kept, offered = len(choice.entries(found.best.members)), len(choice.offered.entries)
    how = (
        say("No other subset scores better.", "すべての組み合わせの中で最良です。")
        if found.is_exact
        else say(
            "The subsets are too many to rule out, so the search was forward selection, then dropping, adding and "
            "exchanging one term at a time. A better subset may exist.",
            "組み合わせが多すぎるため、変数増加法のあと、1 項ずつの削除、追加、入れ替えで探索しました。より良い組み合わせがあるかもしれません。",
        )
    )
    capped = say(
        " With so many terms, a model may have only half as many coefficients as there are rows.",
        "項が多いため、係数の数は行数の半分までとしました。",
    )
    return [
        say(
            f"{name} chose {kept:,} of {offered:,} terms. ",
            f"{name} により、{offered:,} 項から {kept:,} 項を選びました。",
        )
        + how
        + capped * found.is_capped,
        say(
            "P-values, limits and R² after selection flatter the model, as the same rows chose the terms. "
            "Judge it by cross-validation, which selects again in each fold.",
            "同じデータで項を選んだため、P-値、区間、R2 は実際より良く出ます。分割ごとに項を選び直す交差検証で評価してください。",
        ),
    ]
