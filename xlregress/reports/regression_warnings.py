"""What an analyst would point out before handing a regression over."""

import numpy as np

from xlregress.host import say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.notes import runs
from xlregress.models.predictions import Scores
from xlregress.models.validation import Validation
from xlregress.reports.regression import Regression

USEFUL_R2 = 0.05
_FEW_ROWS = 30
_MANY = 0.1  # Of the rows.
_OVERFIT = 0.2  # In R².
_OUTLIER = 5  # In RMSEs. Normal errors pass it twice in three million rows.
_MOST_NAMED = 5


def of_validation(analysis: Regression, validation: Validation) -> list[str]:
    data, scores, found = analysis.data, validation.scores, []
    if np.isnan(scores.r2):
        return []
    if not scores.r2 > USEFUL_R2:
        found.append(
            say(
                "The model predicts little better than a naive guess, or worse. Do not rely on it.",
                "単純な予測と大差ないか、それ以下です。このモデルには頼らないでください。",
            )
        )
    if (
        not validation.no_change_scores
        and (trained := Scores.of(data.y, analysis.fitted).r2) - max(scores.r2, 0) > _OVERFIT
    ):
        found.append(
            say(
                f"R² is {trained:.2f} on the training rows but {scores.r2:.2f} on unseen ones. Expect the lower figure.",
                f"R² は学習データで {trained:.2f}、学習に使っていない行で {scores.r2:.2f} です。実際の精度は低いほうと考えてください。",
            )
        )
    errors = np.nan_to_num(np.abs(data.y - validation.predicted))
    if scores.r2 < 1 - 1e-12 and (count := np.count_nonzero(errors > _OUTLIER * scores.rmse)):
        worst = np.sort(data.rows[np.argsort(-errors)[: min(count, _MOST_NAMED)]])
        rows = ", ".join(map(str, worst)) + ", …" * int(count > _MOST_NAMED)
        found.append(
            say(
                f"The error is over {_OUTLIER} times the RMSE in {'row' if count == 1 else 'rows'} {rows}. Check the values there.",
                f"{rows} 行目は、誤差が RMSE の {_OUTLIER} 倍を超えています。値に誤りがないか確かめてください。",
            )
        )
    return found


def of_data(data: Dataset) -> list[str]:
    count, found = len(data.y), []
    if count < _FEW_ROWS:
        found.append(
            say(
                f"With only {count} rows, the scores and the ranking of the columns are rough.",
                f"{count} 行しかないため、精度と重要度はおおよその目安です。",
            )
        )
    if (lost := 1 - count / data.offered) > _MANY:
        assert data.source
        layout, first = data.source.layout, data.source.grid.first_row
        left = runs(np.setdiff1d(np.arange(layout.height)[layout.body] + first, data.rows))
        rows = ", ".join(left[:_MOST_NAMED]) + ", …" * (len(left) > _MOST_NAMED)
        found.append(
            say(
                f"{lost:.0%} of the rows were left out ({rows}). If they differ from the rest, the model may not suit rows like them.",
                f"{lost:.0%} の行（{rows}）を除いています。除いた行に偏りがあると、同じような行には当てはまらないおそれがあります。",
            )
        )
    return found
