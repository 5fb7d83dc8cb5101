"""The summary of an automatic forecast."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.notes import listed
from xlregress.kinds.series import saved
from xlregress.kinds.series.backtesting import Backtest, method_names
from xlregress.kinds.series.fitting import FittedSeries
from xlregress.models.forecasts import Forecast
from xlregress.reports.figures import size_format
from xlregress.reports.forecasts import forecast_exhibit, forecast_headline, untested
from xlregress.reports.summary import Exhibit, Summary, chosen, figures_exhibit
from xlregress.table import Cell


def summarise(source: str, model: FittedSeries, forecast: Forecast, backtest: Backtest | UserError) -> Summary:
    name, count = shortened(model.series.name), np.count_nonzero(~np.isnan(model.series.values))
    periods = [f"{period:g}" for period in model.seasons]
    found = say(f"a season of {' and one of '.join(periods)} steps", f"周期 {' と '.join(periods)} の季節性があります")
    found = found if periods else say("no clear season", "はっきりした季節性はありません")
    description = say(
        f"An automatic forecast from {count:,} values of {source}, with {found}.",
        f"{source} の {count:,} 個の値による自動予測です。{found}。",
    )
    if model.drivers:
        names = listed([each.name for each in model.drivers.blueprint.predictors])
        description += say(f" It allows for {names}.", f"要因として{names}を使いました。")
    headline, warnings, comparison = forecast_headline(forecast), model.warnings(), None
    if isinstance(backtest, UserError):
        warnings.append(untested(backtest))
    else:
        headline += say(" ", "") + backtest.verdict
        comparison = _comparison(backtest)
    return Summary(
        say(f"Forecasting {name}", f"「{name}」の予測"),
        description,
        headline,
        warnings,
        comparison,
        forecast_exhibit(forecast, model.series.values),
        _effects(model) if model.drivers else None,
        figures_exhibit(chosen(saved.figures(model), "season", "power")),
        model.notes(),
    )


def _comparison(backtest: Backtest) -> Exhibit:
    header: list[Cell] = [say("Method", "手法"), "RMSE", "MAE", backtest.coverage_label]
    scores = zip(method_names(), backtest.rmse, backtest.mae.tolist(), [backtest.coverage, "", ""], strict=True)
    rows: list[list[Cell]] = [list(row) for row in scores if not np.isnan(row[2])]  # type: ignore[arg-type]
    note = backtest.method + say(
        " MAE is the average error, and RMSE weighs large errors more.",
        "MAE は誤差の平均、RMSE は大きな誤差を重く見た平均です。",
    )
    errors = size_format(backtest.rmse[:1])
    return Exhibit(say("How well it forecasts", "予測の精度"), [header, *rows], note, {1: errors, 2: errors, 3: "0%"})


def _effects(model: FittedSeries) -> Exhibit:
    note = say(
        "What one unit more adds to the series at its present level, with the rest unchanged. A level is compared "
        "with the one that is not listed. Where the limits include 0, the effect may be chance.",
        "ほかを変えずに要因を 1 増やしたときの、現在の水準での系列の増分です。カテゴリは、表にない水準との差です。"
        "区間が 0 を含む効果は、偶然の可能性があります。",
    )
    return Exhibit(say("Effects of the drivers", "要因の効果"), saved.effects(model), note)
