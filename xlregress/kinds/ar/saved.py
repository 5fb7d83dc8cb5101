"""An autoregression in a model table."""

import numpy as np

from xlregress.host import say
from xlregress.kinds.ar import diagnostics
from xlregress.kinds.ar.fitting import FittedAr
from xlregress.kinds.ar.model import ArModel, Sample
from xlregress.models.coefficients import coefficient_block
from xlregress.models.forecasts import calendar_section, read_calendar
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section, option_figure, write_model
from xlregress.models.predictions import Scores, root_mean_square
from xlregress.table import Table, number_cell, number_rows


def write(model: FittedAr) -> Table:
    sections: list[Section] = [
        Figures(say("Settings", "設定"), settings(model)),
        Figures(_fit_title(model.transform), fit_figures(model)),
        coefficients(model),
        Block("diagnostics", say("Diagnostics", "診断"), _tests(model)),
        Block("acf", say("Autocorrelations", "自己相関"), _correlations(model)),
    ]
    if model.scores is not None:
        criterion = model.options.criterion.upper()
        header = [say("Lags", "ラグの数"), say(f"{criterion} above the lowest", f"{criterion}（最小値との差）")]
        rows = np.column_stack([np.arange(len(model.scores)), model.scores]).tolist()
        sections.append(Block("orders", say("Orders compared", "次数の比較"), [header, *rows]))
    recent = np.column_stack([np.arange(-model.lags, 1), model.recent]).tolist()
    sections += [
        Block("recent", say("Last values", "直近の値"), [[say("Step", "期"), say("Value", "値")], *recent]),
        calendar_section(model.calendar),
    ]
    notes = diagnostics.fit_notes(model) + diagnostics.fit_warnings(model)
    return write_model("AR", len(model.series.values), notes, sections)


def coefficients(model: FittedAr) -> Block:
    estimate = model.estimate
    terms = [say("Intercept", "切片"), *(say(f"Lag {lag}", f"ラグ {lag}") for lag in range(1, model.lags + 1))]
    return coefficient_block(terms, estimate.coefficients, estimate.errors, estimate.degrees_of_freedom, model.level)


def settings(model: FittedAr) -> list[Figure]:
    return [
        Figure("series", say("Series", "系列"), model.name),
        Figure("lags", say("Lags", "ラグの数（次数）"), float(model.lags)),
        option_figure(model.options, "method", say("Method", "推定法")),
        option_figure(model.options, "transform", say("Transform", "変換")),
        option_figure(model.options, "level", say("Level of the limits", "区間の水準")),
        option_figure(model.options, "limits", say("Forecast limits", "予測区間の求め方")),
    ]


def _fit_title(transform: str) -> str:
    return {
        "none": say("Fit to the values", "値への当てはまり"),
        "log": say("Fit to the logarithms", "対数への当てはまり"),
        "diff": say("Fit to the differences", "差分への当てはまり"),
        "logreturn": say("Fit to the log returns", "対数収益率への当てはまり"),
    }[transform]


def fit_figures(model: FittedAr) -> list[Figure]:
    residuals, actual = model.estimate.residuals, model.modelled[model.lags :]
    scores = Scores.of(actual, actual - residuals)
    rmse, count = root_mean_square(residuals), len(residuals)
    deviance = count * (np.log(2 * np.pi) + 2 * np.log(rmse) + 1) if rmse else np.nan
    parameters = np.count_nonzero(~np.isnan(model.estimate.coefficients)) + 1
    return [
        Figure("fitted_rows", say("Values fitted", "当てはめた値の数"), float(count)),
        *map(Figure, scores._fields, scores.labels(), scores._replace(rmse=rmse)),
        Figure("noise_sd", say("Standard deviation of the noise", "ノイズの標準偏差"), model.noise_sd),
        Figure("intercept", say("Intercept", "切片"), model.intercept),
        Figure("mean", say("Mean of the process", "過程の平均"), diagnostics.process_mean(model)),
        Figure("sample_mean", say("Mean of the sample", "標本平均"), float(model.modelled.mean())),
        Figure("aic", "AIC", deviance + 2 * parameters),
        Figure("bic", "BIC", deviance + np.log(count) * parameters),
        Figure("largest_root", say("Largest root", "根の絶対値の最大"), model.largest_root),
        Figure("unit_root_p", say("P-value of a unit root (ADF)", "単位根の P-値（ADF 検定）"), model.unit_root.p),
        Figure("stationary", say("Stationary", "定常"), diagnostics.stationarity(model)),
    ]


def _tests(model: FittedAr) -> Table:
    tests = {
        say("Ljung-Box, residuals", "Ljung-Box（残差）"): diagnostics.ljung_box(model.estimate.residuals, model.lags),
        say("Ljung-Box, before the fit", "Ljung-Box（当てはめ前）"): diagnostics.ljung_box(model.modelled),
    }
    return [
        [
            say("Test", "検定"),
            say("Statistic", "統計量"),
            say("P-value", "P-値"),
            say("Lags", "ラグの数"),
            say("df", "自由度"),
        ],
        *(
            [name, *map(number_cell, (test.statistic, test.p, test.lags, test.degrees_of_freedom))]
            for name, test in tests.items()
        ),
        [say("Unit root (ADF)", "単位根（ADF 検定）"), *map(number_cell, model.unit_root)],
    ]


def _correlations(model: FittedAr) -> Table:
    lags, acf, pacf, bound = diagnostics.correlogram(model)
    share = f"{100 * model.level:g}%"
    header = [say("Lag", "ラグ"), "ACF", "PACF", say(f"White noise, {share} (±)", f"白色雑音の {share} 範囲（±）")]
    return [header, *number_rows(np.column_stack([lags, acf, pacf, np.full(len(lags), bound)]))]


def read(saved: SavedModel) -> ArModel:
    items = saved.items
    estimates = np.nan_to_num(saved.block("coefficients").numbers[1:, 1])
    return ArModel(
        str(items["series"]),
        str(items["transform"]),
        float(estimates[0]),
        estimates[1:],
        saved.number("noise_sd"),
        saved.block("recent").numbers[1:, 1],
        read_calendar(saved),
        saved.number("level"),
        # Format 1 has no such key, and had the textbook's limits.
        Sample(saved.number("sample_mean"), int(saved.number("fitted_rows")))
        if items.get("limits") == "estimated"
        else None,
    )
