"""Support vector regression on any table."""

from typing import Annotated

import numpy as np

from xlregress.functions.arguments import KNOWN_Y_HELP, KnownX, NewX, options_argument
from xlregress.functions.cache import remembered
from xlregress.functions.declaration import Argument, worksheet_function
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import Grid, read_filled_grid
from xlregress.inputs.options import FOLD_KEYS, KEYS, PREDICT_KEYS, SVR_KEYS, TABLE_KEYS, Options
from xlregress.models import svr
from xlregress.models.predictions import predictions
from xlregress.table import Table

FIT_KEYS = (*SVR_KEYS, *TABLE_KEYS, *FOLD_KEYS)


def _read_y(cells: object, name: str) -> Grid:
    """Too many rows are refused here, before the much larger known_x is read. One number may be a header."""
    y = read_filled_grid(cells, name)
    if (count := np.count_nonzero(~np.isnan(y.numbers))) > svr.MAX_ROWS + 1:
        svr.check_row_count(int(count))
    return y


SvrY = Annotated[Grid, Argument(_read_y, KNOWN_Y_HELP)]
FitOptions = Annotated[Options, options_argument(FIT_KEYS, "C=10; epsilon=0.1; sigma=2")]
PredictOptions = Annotated[Options, options_argument((*FIT_KEYS, *PREDICT_KEYS), "C=10; interval=prediction")]
TuneOptions = Annotated[Options, options_argument((*FIT_KEYS, "search"), "search=grid; C=1|4|16")]


@remembered
def _fitted(known_y: Grid, known_x: Grid, options: Options) -> svr.SvrModel:
    return svr.fit(Dataset.align(known_y, known_x, options), options)


@remembered
def _tuned(known_y: Grid, known_x: Grid, options: Options) -> Options:
    return svr.tune(Dataset.align(known_y, known_x, options), options)


@worksheet_function(
    example='=SVR_PREDICT(D2:D13, A2:C13, A16:C18, "C=40; epsilon=0.1; sigma=2; scale=no")',
    ja="サポートベクトル回帰で、new_x の各行の y を予測します。",
)
def svr_predict(known_y: SvrY, known_x: KnownX, new_x: NewX, options: PredictOptions) -> Table:
    """Predicts y for each row of new_x by support vector regression."""
    model = _fitted(known_y, known_x, options.without(PREDICT_KEYS))
    return predictions(model, model.data.every_row() if new_x is None else model.blueprint.read(new_x), options)


@worksheet_function(
    example='=SVR_FIT(D1:D13, A1:C13, "C=10")',
    ja="サポートベクトル回帰を当てはめ、MODEL_ で始まる関数に渡せるモデルの表を返します。",
)
def svr_fit(known_y: SvrY, known_x: KnownX, options: FitOptions) -> Table:
    """Fits a support vector regression, and returns a model table for the MODEL_ functions."""
    return svr.write(_fitted(known_y, known_x, options))


@worksheet_function(
    example="=SVR_TUNE(D1:D13, A1:C13)",
    ja="交差検証で C、epsilon、sigma を選びます。結果はそのまま options に使えます。",
)
def svr_tune(known_y: SvrY, known_x: KnownX, options: TuneOptions) -> Table:
    """Chooses C, epsilon and sigma by cross-validation. The result works as options as it stands."""
    tuned = _tuned(known_y, known_x, options)
    keys = [key for key in FIT_KEYS if key == "kernel" or getattr(tuned, key) != KEYS[key].default]
    return [[key, tuned.cell(key)] for key in sorted(keys, key=lambda key: key == "retune")]
