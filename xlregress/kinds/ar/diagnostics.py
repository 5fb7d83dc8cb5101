"""How well an autoregression fits, and what its reader should be warned of."""

import math
from typing import NamedTuple

import numpy as np

from xlregress.core import ar as core
from xlregress.host import say
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.kinds.ar.model import normal_quantile
from xlregress.table import Floats

_UNIT_ROOT = 1 - 1e-9
_SIGNIFICANCE = 0.05
_FEW_DEGREES_OF_FREEDOM = 25


class Correlogram(NamedTuple):
    """Of the transformed series, from lag 1. NaN where it is constant."""

    lags: Floats
    acf: Floats
    pacf: Floats
    bound: float  # White noise stays within plus or minus this, at the model's level.


class LjungBox(NamedTuple):
    statistic: float
    lags: int
    degrees_of_freedom: int
    p: float


def correlogram(model: FittedAr) -> Correlogram:
    count = len(model.modelled)
    lags = min(max(int(10 * math.log10(count)), 10, model.lags), count - 1)
    acf = core.autocorrelations(model.modelled, lags)
    bound = normal_quantile(model.level) / math.sqrt(count)
    return Correlogram(np.arange(1.0, lags + 1), acf, core.partial_autocorrelations(acf), bound)


def ljung_box(values: Floats, fitted_lags: int = 0) -> LjungBox:
    from scipy.special import chdtrc

    lags = min(10 if fitted_lags < 10 else 2 * fitted_lags, len(values) - 1)
    statistic = core.ljung_box(core.autocorrelations(values, lags), len(values))
    freedom = lags - fitted_lags
    return LjungBox(statistic, lags, freedom, float(chdtrc(freedom, statistic)))


def settles(model: FittedAr) -> bool:
    return model.largest_root < _UNIT_ROOT


def may_wander(model: FittedAr) -> bool:
    """Whether the values could be a random walk's, whose estimated root is nearly always below 1 too."""
    return model.unit_root.p >= _SIGNIFICANCE


def stationarity(model: FittedAr) -> str:
    return (
        say("no", "いいえ")
        if not settles(model)
        else say("not shown", "判断できない")
        if may_wander(model)
        else say("yes", "はい")
    )


def process_mean(model: FittedAr) -> float:
    """Of the transformed series. Least squares implies one only where the process settles."""
    if model.options.method != "ols":
        return float(model.modelled.mean())
    return model.intercept / (1 - model.slopes.sum()) if settles(model) else np.nan


def fit_notes(model: FittedAr) -> list[str]:
    """What was read, and which order was chosen."""
    if model.scores is None:
        return [*model.series.notes, *model.options.idle_notes()]
    criterion, most = model.options.criterion.upper(), len(model.scores) - 1
    choice = say(
        f"{criterion} chose lags={model.lags}, from 0 to {most}.",
        f"{criterion} により、0 から {most} の中から lags={model.lags} を選びました。",
    )
    return [*model.series.notes, choice]


def fit_warnings(model: FittedAr) -> list[str]:
    estimate = model.estimate
    if not np.ptp(model.modelled):
        return [
            say(
                "The values modelled are constant, so lags and tests are undefined, and the limits have no width.",
                "モデル化する値が一定のため、ラグの係数と検定は定義できず、区間の幅は 0 です。",
            )
        ]
    found = []
    if model.scores is not None and model.lags == len(model.scores) - 1 > 0:
        found.append(
            say(
                "The order chosen is the highest that was tried, so try a higher max_lags.",
                "選ばれた次数が試した上限のため、max_lags を増やしてみてください。",
            )
        )
    if redundant := ", ".join(map(str, np.flatnonzero(np.isnan(estimate.coefficients))[:20])):
        found.append(
            say(
                f"Lags that the earlier ones make redundant are left out, and shown as #N/A: {redundant}.",
                f"ラグ {redundant} はそれより前のラグで説明できるため除き、#N/A と表示しました。",
            )
        )
    if not estimate.noise_sd:
        found.append(
            say(
                "The fit is exact, so the tests are undefined and the limits have no width.",
                "完全に当てはまるため、検定は定義できず、区間の幅は 0 です。",
            )
        )
    elif not model.sample and estimate.degrees_of_freedom < _FEW_DEGREES_OF_FREEDOM:
        found.append(
            say(
                "The series is short. With limits=textbook the coefficients are taken as known, so the limits are too narrow here.",
                "系列が短く、limits=textbook の予測区間は係数の推定誤差を含まないため、実際より狭くなります。",
            )
        )
    if not settles(model):
        found.append(
            say(
                f"The model is not stationary: its largest root is {model.largest_root:.4g}, so forecasts do not settle.",
                f"モデルは定常ではありません。根の絶対値の最大が {model.largest_root:.4g} で、予測は収束しません。",
            )
        )
    if _wanders(model):
        advice = {"none": "transform=diff", "log": "transform=logreturn"}[model.transform]
        en, ja = (
            (", or transform=logreturn for prices", "（価格なら transform=logreturn）")
            if model.transform == "none"
            else ("", "")
        )
        found.append(
            say(
                f"The series drifts like a random walk or a trend, which inflates R² and t. Try {advice}{en}.",
                f"系列がランダムウォークやトレンドのように動いており、R² と t が過大になります。{advice}{ja}をお試しください。",
            )
        )
    if (p := ljung_box(estimate.residuals, model.lags).p) < 0.05:
        en, ja = (
            ("lags=auto", "lags=auto をお試しください")
            if model.scores is None
            else ("more lags", "ラグを増やしてみてください")
        )
        found.append(
            say(
                f"The residuals are still autocorrelated (Ljung-Box p = {p:.2g}). Try {en}.",
                f"残差に自己相関が残っています（Ljung-Box 検定の P-値 {p:.2g}）。{ja}。",
            )
        )
    return found


def _wanders(model: FittedAr) -> bool:
    if core.TRANSFORMS[model.transform].differences:
        return False
    persistence = model.slopes.sum() if model.lags else core.autocorrelations(model.modelled, 1)[0]
    # A short series passes for a random walk whatever it is, so the slope must be high as well.
    return bool(persistence > 0.6 and (may_wander(model) or not settles(model)))
