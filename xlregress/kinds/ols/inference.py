"""The covariance of a saved model's coefficients, and tests of several of them at once.

Both come from the basis: a square of covariances would make every model table as wide, and inverting it would lose
the digits that the basis keeps.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from xlregress.core.ols import statistics
from xlregress.errors import FitError, UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.text import cased, folded, nearest
from xlregress.kinds.ols.entries import entry_label
from xlregress.kinds.ols.model import Estimates, OlsModel
from xlregress.kinds.ols.syntax import Syntax
from xlregress.table import Floats, Table, number_cell, number_rows


def covariance(model: OlsModel) -> Table:
    """With the terms along the top and down the side. #N/A for a redundant one."""
    estimates, labels = model.estimates, model.labels
    exponents = estimates.basis.term_exponents[estimates.kept, None]
    root = np.ldexp(_to_terms(model) @ model.error_factor * estimates.residual_sd, -exponents)
    values = np.full((len(labels), len(labels)), np.nan)
    values[np.ix_(estimates.kept, estimates.kept)] = root @ root.T
    return [
        [say("Term", "項"), *labels],
        *([label, *row] for label, row in zip(labels, number_rows(values), strict=True)),
    ]


def wald_test(model: OlsModel, items: Sequence[str]) -> Table:
    from scipy.special import fdtrc

    estimates = model.estimates
    tested = np.isin(estimates.kept, [at for item in items for at in _named(model, item)])
    count, freedom = int(tested.sum()), estimates.test_freedom
    if not count:
        raise UserError(
            "terms: these terms are constant or redundant, and have no coefficient to test. See the model's notes.",
            "terms: これらの項は一定か冗長で、検定する係数がありません。モデルの注記をご覧ください。",
        )
    if model.options.se == "cluster" and count > freedom:
        raise FitError(
            f"terms: {freedom + 1:,} clusters can test {freedom:,} coefficients at most, but these are {count:,}. Test fewer.",
            f"terms: クラスターが {freedom + 1:,} 個では係数を {freedom:,} 個までしか検定できませんが、{count:,} 個あります。減らしてください。",
        )
    rows = _to_terms(model)[tested]
    used = rows.any(axis=0)
    directions = np.linalg.qr(rows[:, used].T)[0].T
    # In units in which the classical errors of the tested directions are independent, and of one size.
    turn, upper = np.linalg.qr((directions @ estimates.inverse[used]).T)
    effects = np.linalg.solve(upper.T, directions @ estimates.coordinates[used]) / (estimates.residual_sd or np.nan)
    root = estimates.robust_root
    f = statistics.wald(effects, turn if root is None else root @ turn)
    return [
        [f_label(model.options.se), number_cell(f)],
        [say("Numerator df", "分子の自由度"), float(count)],
        [say("Denominator df", "分母の自由度"), float(freedom)],
        [say("P-value", "P-値"), number_cell(fdtrc(count, freedom, f))],
    ]


def f_label(se: str) -> str:
    return say("F", "観測された分散比") if se == "classical" else say(f"Wald F ({se})", f"ワルド F 値（{se}）")


def _named(model: OlsModel, item: str) -> list[int]:
    """The coefficients that an item means: as terms= would read it, or else by their label in the table."""
    side, first = model.side, int(model.options.intercept)
    places = {frozenset(entry): at for at, entry in enumerate(side.entries)}
    with suppress(UserError, KeyError):
        entries = Syntax([predictor.name for predictor in side.terms.predictors], "terms").read(item)
        wanted = {places[frozenset(entry)] for entry in entries}
        return [first + at for at, owner in enumerate(side.owners) if owner in wanted]
    if first and folded(item) in ("intercept", "切片"):
        return [0]
    for spelling in (cased, folded):  # Case counts only where it tells levels apart.
        if len(found := [at for at, label in enumerate(model.labels) if spelling(label) == spelling(item)]) == 1:
            return found
    raise _not_a_term(model, item)


def _not_a_term(model: OlsModel, item: str) -> UserError:
    known = [*(entry_label(entry, model.blueprint.predictors) for entry in model.side.entries), *model.labels]
    shown, hint = shortened(item), shortened(nearest(item, known))
    return UserError(
        f'terms: "{shown}" is not a term of this model. Did you mean "{hint}"? Join several terms with |.',
        f"terms: 「{shown}」はこのモデルの項ではありません。「{hint}」ではありませんか。複数の項は | でつなぎます。",
    )


def _to_terms(model: OlsModel) -> Floats:
    """From coordinates to the coefficients of the kept terms, each term divided by 2 to its exponent."""
    estimates = model.estimates
    assert isinstance(estimates, Estimates)
    if estimates.to_terms is not None:
        return estimates.to_terms
    if estimates.basis.skips_a_power(estimates.kept):
        raise UserError(
            "model is from an earlier xlregress, whose table does not hold enough for this. Fit it again.",
            "model は以前の xlregress の表で、この計算に必要な値がありません。モデルを作り直してください。",
        )
    return estimates.basis.as_powers(estimates.basis.ranges).high[np.ix_(estimates.kept, estimates.kept)]
