"""Testing a model on rows that it has not seen."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from xlregress.functions.model import Model, row_model
from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.inputs.options import Options, option, whole
from xlregress.inputs.table_options import TableOptions
from xlregress.kinds.ols.model import baseline
from xlregress.kinds.svr.options import SearchOptions
from xlregress.models import validation
from xlregress.models.importance import Importance, importance
from xlregress.models.options import FoldOptions
from xlregress.models.predictions import Refitting, Scores
from xlregress.table import Cell, Table, number_cell
from xlregress.worksheet.arguments import KnownX, KnownY, options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import worksheet_function

_EXAMPLE_ARGUMENTS = "SVR_FIT(D1:D13, A1:C13), D1:D13, A1:C13"
_NO_SEARCH = SearchOptions()


@dataclass(frozen=True, kw_only=True)
class ShuffleOptions(Options):
    shuffles: int = option(20, whole(1, 1000), "how many times y is shuffled", "y を並べ替える回数")


ToValidate = Annotated[
    tuple[FoldOptions, SearchOptions], options_argument("folds=10; retune=yes", FoldOptions, SearchOptions)
]
ToRank = Annotated[FoldOptions, options_argument("folds=10", FoldOptions)]
ToShuffle = Annotated[tuple[FoldOptions, ShuffleOptions], options_argument("shuffles=50", FoldOptions, ShuffleOptions)]


@remembered
def _validated(
    model: Grid, known_y: Grid, known_x: Grid, folds: FoldOptions, search: SearchOptions
) -> tuple[validation.Validation, Refitting]:
    opened = row_model(model)
    own = opened.options
    # Time comes before groups, so the model's own would overrule groups that are asked for here.
    folds = replace(folds, groups=folds.groups or own.groups, time=folds.time or ("" if folds.groups else own.time))
    reading = folds.to(TableOptions, weights=own.weights)
    data = Dataset.align(known_y, known_x, reading, opened.blueprint)
    opened.response.check(data)  # Names a bad cell, which a fold could no longer do.
    data.refuse(opened.undefined(data.x))
    refitting = opened.refitting(folds, search)
    return validation.cross_validate(refitting.learn, data, folds), refitting


@remembered
def _importances(model: Grid, known_y: Grid, known_x: Grid, folds: FoldOptions) -> list[Importance]:
    return importance(_validated(model, known_y, known_x, folds, _NO_SEARCH)[0], folds)


@remembered
def _shuffled(model: Grid, known_y: Grid, known_x: Grid, folds: FoldOptions, shuffles: int) -> list[Scores]:
    real, refitting = _validated(model, known_y, known_x, folds, _NO_SEARCH)
    return real.shuffled_scores(refitting.learn, shuffles, folds.seed)


def _score_row(label: str, scores: Scores) -> list[Cell]:
    return [label, *map(number_cell, scores)]


def _remarks(result: validation.Validation, refitting: Refitting) -> Table:
    remarks = [refitting.caution, result.description * (result.scheme.name != "random")]
    return [[remark] for remark in remarks if remark]


@worksheet_function(
    example=f'=MODEL_CV({_EXAMPLE_ARGUMENTS}, "folds=4")',
    ja="交差検証の成績を、最小二乗法および平均値による予測と並べて返します。retune=yes では分割ごとに調整し直します。",
    slow_from=0,
)
def model_cv(model: Model, known_y: KnownY, known_x: KnownX, options: ToValidate) -> Table:
    """Cross-validated scores, beside OLS and the mean. With retune=yes, an SVR is tuned again in each fold."""
    result, refitting = _validated(model, known_y, known_x, *options)
    folds, rows = len(result.folds), np.count_nonzero(result.tested)
    return [
        [say(f"{folds} folds, {rows:,} rows", f"{folds} 分割、{rows:,} 行"), *Scores.labels()],
        _score_row(refitting.label, result.scores),
        _score_row(say("OLS", "最小二乗法"), result.scores_of(baseline(result.models[0]))),
        _score_row(say("Mean", "平均値"), result.mean_scores),
        *([_score_row(say("No change", "変化なし"), result.no_change_scores)] if result.no_change_scores else []),
        *_remarks(result, refitting),
    ]


@worksheet_function(
    example=f"=MODEL_IMPORTANCE({_EXAMPLE_ARGUMENTS})",
    ja="各列なしで予測したときに、交差検証の RMSE がどれだけ増えるかを返します。連動する列はまとめて除きます。",
    slow_from=0,
)
def model_importance(model: Model, known_y: KnownY, known_x: KnownX, options: ToRank) -> Table:
    """For each column, how much the cross-validated RMSE grows without it. Columns that move together go as one set."""
    found = _importances(model, known_y, known_x, options)
    rows: list[list[Cell]] = [[say("Column", "列"), say("Increase in RMSE", "RMSE の増加")]]
    rows += [[each.name, number_cell(each.rmse_increase)] for each in found]
    if any(each.together for each in found):
        rows[0].append(say("In the set of", "まとめて除いた組"))
        for leader in (each for each in found if each.leads and each.together):
            for at in (found.index(leader), *leader.together):
                rows[at + 1].append(leader.name)
    return rows


@worksheet_function(
    example=f'=MODEL_YRANDOM({_EXAMPLE_ARGUMENTS}, "shuffles=10")',
    ja="交差検証の成績を、y を無作為に並べ替えた場合の成績と並べて返します。",
    slow_from=0,
)
def model_yrandom(model: Model, known_y: KnownY, known_x: KnownX, options: ToShuffle) -> Table:
    """The cross-validated score beside the scores on shuffled y, which chance alone gives."""
    real, refitting = _validated(model, known_y, known_x, options[0], _NO_SEARCH)
    shuffled = _shuffled(model, known_y, known_x, options[0], options[1].shuffles)
    as_good = sum(not scores.rmse > real.scores.rmse for scores in shuffled)
    return [
        [say(f"{len(shuffled)} shuffles", f"並べ替え {len(shuffled)} 回"), *Scores.labels()],
        _score_row(say("Real y", "実際の y"), real.scores),
        _score_row(say("Shuffled y, mean", "並べ替えた y の平均"), Scores(*np.mean(shuffled, axis=0))),
        _score_row(say("Shuffled y, best", "並べ替えた y の最良"), min(shuffled, key=lambda scores: scores.rmse)),
        [say("p-value", "P-値"), (as_good + 1) / (len(shuffled) + 1)],
        *_remarks(real, refitting),
    ]
