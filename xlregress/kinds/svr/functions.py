"""Support vector regression on any table."""

from typing import Annotated

import numpy as np

from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid, read_filled_grid
from xlregress.kinds.svr import saved
from xlregress.kinds.svr.fitting import fit
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import MAX_ROWS, SETTINGS, SvrOptions, TuneOptions, check_row_count
from xlregress.kinds.svr.tuning import tune
from xlregress.models.options import PredictOptions
from xlregress.models.predictions import predictions
from xlregress.table import Table
from xlregress.worksheet.arguments import KNOWN_Y_HELP, KnownX, NewX, options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, worksheet_function

_SLOW_ROWS = 2_000


def _read_y(cells: object, name: str) -> Grid:
    """Too many rows are refused here, before the much larger known_x is read. One number may be a header."""
    y = read_filled_grid(cells, name)
    if (count := np.count_nonzero(~np.isnan(y.numbers))) > MAX_ROWS + 1:
        check_row_count(int(count))
    return y


SvrY = Annotated[Grid, Argument(_read_y, KNOWN_Y_HELP)]
ToFit = Annotated[SvrOptions, options_argument("C=10; epsilon=0.1; sigma=2", SvrOptions)]
ToPredict = Annotated[
    tuple[SvrOptions, PredictOptions], options_argument("interval=prediction", SvrOptions, PredictOptions)
]
ToTune = Annotated[TuneOptions, options_argument("kernel=rbf; C=1|4|16", TuneOptions)]


@remembered
def _fitted(known_y: Grid, known_x: Grid, options: SvrOptions) -> SvrModel:
    return fit(Dataset.align(known_y, known_x, options), options)


@remembered
def _tuned(known_y: Grid, known_x: Grid, options: TuneOptions) -> TuneOptions:
    return tune(Dataset.align(known_y, known_x, options), options)


@worksheet_function(
    example="=SVR_PREDICT(D2:D13, A2:C13, A16:C18)",
    ja="サポートベクトル回帰で、new_x の各行の y を予測します。設定を省くとすべて学習します。",
    slow_from=_SLOW_ROWS,
)
def svr_predict(known_y: SvrY, known_x: KnownX, new_x: NewX, options: ToPredict) -> Table:
    """Predicts y for each row of new_x by support vector regression. With no setting, everything is learned."""
    model = _fitted(known_y, known_x, options[0])
    return predictions(model, model.data.every_row() if new_x is None else model.blueprint.read(new_x), options[1])


@worksheet_function(
    example="=SVR_FIT(D1:D13, A1:C13)",
    ja="サポートベクトル回帰を当てはめ、MODEL_ で始まる関数に渡せるモデルの表を返します。",
    slow_from=_SLOW_ROWS,
)
def svr_fit(known_y: SvrY, known_x: KnownX, options: ToFit) -> Table:
    """Fits a support vector regression, and returns a model table for the MODEL_ functions."""
    return saved.write(_fitted(known_y, known_x, options))


@worksheet_function(
    example='=SVR_TUNE(D1:D13, A1:C13, "kernel=rbf")',
    ja="指定したカーネルについて、交差検証で C、epsilon、sigma を選びます。結果はそのまま options に使えます。",
    slow_from=0,
)
def svr_tune(known_y: SvrY, known_x: KnownX, options: ToTune) -> Table:
    """Chooses C, epsilon and sigma for a named kernel, by cross-validation. The result works as options as it stands."""
    tuned = _tuned(known_y, known_x, options)
    keys = [
        key
        for key, each in SvrOptions.declared().items()
        if key not in ("kernel", "retune")
        and (getattr(tuned, key) != each.default or (key == "transform" and key in tuned.given))
    ]
    keys.sort(key=lambda key: key not in SETTINGS)
    return [[key, tuned.cell(key)] for key in ("kernel", *keys, *["retune"] * tuned.retune)]
