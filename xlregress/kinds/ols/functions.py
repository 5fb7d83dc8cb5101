"""Least squares on any table."""

from dataclasses import replace
from typing import Annotated

from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid
from xlregress.kinds.ols import saved
from xlregress.kinds.ols.model import OlsModel, fit
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.ols.summary import Findings
from xlregress.models.options import PredictOptions
from xlregress.models.predictions import predictions
from xlregress.table import Table
from xlregress.worksheet.arguments import KnownX, KnownY, NewX, options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import worksheet_function

ToFit = Annotated[OlsOptions, options_argument("terms=log(a)|b*c; se=HC3", OlsOptions)]
ToPredict = Annotated[
    tuple[OlsOptions, PredictOptions], options_argument("interval=prediction; level=0.9", OlsOptions, PredictOptions)
]


@remembered
def _fitted(known_y: Grid, known_x: Grid, options: OlsOptions) -> OlsModel:
    return fit(Dataset.align(known_y, known_x, options), options)


@worksheet_function(
    example='=OLS_PREDICT(D2:D13, A2:C13, A16:C18, "interval=prediction")',
    ja="最小二乗法の回帰で、new_x の各行の y を予測します。",
)
def ols_predict(known_y: KnownY, known_x: KnownX, new_x: NewX, options: ToPredict) -> Table:
    """Predicts y for each row of new_x by least squares."""
    model = _fitted(known_y, known_x, options[0].without("level")).narrowed()
    known = replace(model.fitted.data, blueprint=model.blueprint)
    return predictions(model, known.every_row() if new_x is None else model.blueprint.read(new_x), options[1])


@worksheet_function(
    example="=OLS_FIT(D1:D13, A1:C13)",
    ja="最小二乗法で回帰分析を行います。結果の表は、MODEL_ で始まる関数にそのまま渡せます。",
)
def ols_fit(known_y: KnownY, known_x: KnownX, options: ToFit) -> Table:
    """Fits a regression by least squares. The report is also a model table for the MODEL_ functions."""
    return saved.write(Findings(_fitted(known_y, known_x, options)))
