"""The summary of an autoregression."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.kinds.ar import saved
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.kinds.ar.backtesting import Backtest
from xlregress.kinds.ar.diagnostics import fit_notes, fit_warnings, may_wander
from xlregress.models.predictions import Scores
from xlregress.reports.figures import size_format
from xlregress.reports.forecasts import forecast_exhibit, forecast_headline, untested
from xlregress.reports.summary import Exhibit, Summary, chosen, coefficients_exhibit, figures_exhibit
from xlregress.table import Cell, Floats

_MUCH_LOWER = 0.8


def summarise(analysis: Autoregression) -> Summary:
    model, backtest = analysis.model, analysis.backtest
    name, count = shortened(model.name), len(model.series.values)
    modelled = {
        "none": say("the values", "値"),
        "log": say("the logarithms", "対数"),
        "diff": say("the differences", "差分"),
        "logreturn": say("the log returns", "対数収益率"),
    }[model.transform]
    description = say(
        f"Autoregression AR({model.lags}) of {modelled}, fitted to {count:,} values of {analysis.source}.",
        f"{analysis.source} の {count:,} 個の値を使い、{modelled}に自己回帰モデル AR({model.lags}) を当てはめました。",
    )
    notes, warnings = fit_notes(model), fit_warnings(model)
    headline, comparison = forecast_headline(analysis.forecast), None
    if isinstance(backtest, UserError):
        warnings.append(untested(backtest))
    else:
        headline += say(" ", "") + backtest.verdict
        comparison = _comparison(backtest, analysis.rivals)
        warnings += _outdone(backtest, analysis.rivals)
    keys = ("lags", "method", "r2", "noise_sd", "unit_root_p", "stationary", *["mean"] * (not may_wander(model)))
    figures = figures_exhibit(chosen([*saved.settings(model), *saved.fit_figures(model)], *keys))
    coefficients = coefficients_exhibit(saved.coefficients(model))
    title = say(f"Forecasting {name}", f"「{name}」の予測")
    return Summary(
        title,
        description,
        headline,
        warnings,
        comparison,
        forecast_exhibit(analysis.forecast, model.series.values),
        coefficients,
        figures,
        notes,
    )


def _outdone(backtest: Backtest, rivals: dict[str, Floats]) -> list[str]:
    own, automatic = backtest.scores[0].rmse, Scores.of(backtest.actual, next(iter(rivals.values()))).rmse
    if not 1e-9 * np.ptp(backtest.actual) + automatic < _MUCH_LOWER * own:
        return []
    gain = f"{100 * (1 - automatic / own):.0f}%"
    return [
        say(
            f"The automatic forecast's errors were {gain} smaller. For it, use the Forecast button, SERIES_FORECAST or xlregress forecast.",
            f"自動予測のほうが誤差が {gain} 小さくなりました。[時系列予測] ボタン、SERIES_FORECAST、xlregress forecast で使えます。",
        )
    ]


def _comparison(backtest: Backtest, rivals: dict[str, Floats]) -> Exhibit:
    model, no_change = backtest.scores
    rows: list[list[Cell]] = [
        [say("Method", "手法"), "RMSE", "MAE"],
        [say("Autoregression", "自己回帰"), model.rmse, model.mae],
        [say("No change", "変化なし"), no_change.rmse, no_change.mae],
    ]
    for name, forecasts in rivals.items():
        rows.append([name, *Scores.of(backtest.actual, forecasts)[1:]])
    count, errors = len(backtest.actual), size_format([model.rmse])
    note = say(
        f'Each of the last {count:,} values was forecast one step ahead, from earlier values only. "No change" repeats '
        "the value before. MAE is the average error, and RMSE weighs large errors more.",
        f"直近の {count:,} 個の値を、それより前の値だけから 1 期ずつ予測しました。「変化なし」は直前の値をそのまま使う予測です。"
        "MAE は誤差の平均、RMSE は大きな誤差を重く見た平均です。",
    )
    return Exhibit(say("How well it forecasts", "予測の精度"), rows, note, {1: errors, 2: errors})
