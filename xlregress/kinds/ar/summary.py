"""The summary of an autoregression."""

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.kinds.ar import saved
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.kinds.ar.backtesting import Backtest
from xlregress.kinds.ar.diagnostics import fit_notes, fit_warnings
from xlregress.kinds.ar.model import Forecast
from xlregress.reports.figures import in_words, series_format, size_format
from xlregress.reports.summary import Exhibit, Summary, chosen, coefficients_exhibit, figures_exhibit
from xlregress.table import Cell

_MOST_STEPS = 24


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
    headline, comparison = _last_forecast(analysis.forecast), None
    if isinstance(backtest, UserError):
        warnings.append(
            say(f"The forecasts could not be tested. {backtest}", f"予測を検証できませんでした。{backtest}")
        )
    else:
        headline += say(" ", "") + backtest.verdict
        comparison = _comparison(backtest)
    keys = ("lags", "method", "r2", "noise_sd", "mean", "stationary")
    figures = figures_exhibit(chosen([*saved.settings(model), *saved.fit_figures(model)], *keys))
    coefficients = coefficients_exhibit(saved.coefficients(model))
    title = say(f"Forecasting {name}", f"「{name}」の予測")
    return Summary(
        title, description, headline, warnings, comparison, _forecasts(analysis), coefficients, figures, notes
    )


def _last_forecast(forecast: Forecast) -> str:
    ends = [float(column[-1]) for column in (forecast.values, forecast.lower, forecast.upper)]
    value, lower, upper = (in_words(end, detail=min(ends[2] - ends[1], abs(ends[0]))) for end in ends)
    when, share = forecast.calendar.label(forecast.stamps[-1]), f"{100 * forecast.level:g}%"
    en, ja = (f"step {when}", f"{when} 期先") if forecast.calendar.unit == "step" else (when, f"{when} ")
    return say(
        f"The forecast for {en} is {value}, with {share} limits of {lower} and {upper}.",
        f"{ja}の予測値は {value} で、{share} 予測区間は {lower} から {upper} です。",
    )


def _comparison(backtest: Backtest) -> Exhibit:
    model, no_change = backtest.scores
    rows: list[list[Cell]] = [
        [say("Method", "手法"), "RMSE", "MAE"],
        [say("Autoregression", "自己回帰"), model.rmse, model.mae],
        [say("No change", "変化なし"), no_change.rmse, no_change.mae],
    ]
    count, errors = len(backtest.actual), size_format([model.rmse])
    note = say(
        f'Each of the last {count:,} values was forecast one step ahead, from earlier values only. "No change" repeats '
        "the value before. MAE is the average error, and RMSE weighs large errors more.",
        f"直近の {count:,} 個の値を、それより前の値だけから 1 期ずつ予測しました。「変化なし」は直前の値をそのまま使う予測です。"
        "MAE は誤差の平均、RMSE は大きな誤差を重く見た平均です。",
    )
    return Exhibit(say("How well it forecasts", "予測の精度"), rows, note, {1: errors, 2: errors})


def _forecasts(analysis: Autoregression) -> Exhibit:
    """Dates are text here, so that the table reads the same when printed."""
    calendar, (header, *rows) = analysis.forecast.calendar, analysis.forecast.table()
    stamps = analysis.forecast.stamps[:_MOST_STEPS].tolist()
    shown = [[calendar.label(stamp), *row[1:]] for stamp, row in zip(stamps, rows, strict=False)]
    note = say(
        f"These are the first {_MOST_STEPS} of {len(rows):,} steps.",
        f"{len(rows):,} 期のうち、先頭の {_MOST_STEPS} 期です。",
    )
    formats = dict.fromkeys((1, 2, 3), series_format(analysis.model.series.values))
    return Exhibit(say("Forecast", "予測"), [header, *shown], note * (len(rows) > _MOST_STEPS), formats)
