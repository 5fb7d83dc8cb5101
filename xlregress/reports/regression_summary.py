"""The summary of an SVR or OLS model."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.notes import listed
from xlregress.models import svr
from xlregress.models.predictions import Scores
from xlregress.models.svr.settings import sigma_of
from xlregress.models.validation import Validation
from xlregress.reports import regression_warnings as warnings
from xlregress.reports.analysis import Regression
from xlregress.reports.figures import in_words, size_format
from xlregress.reports.summary import Exhibit, Summary, coefficients_exhibit, figures_exhibit, reopened
from xlregress.table import Cell, Table, number_cell

_MOST_RANKED = 12


def summarise(analysis: Regression) -> Summary:
    model, data, validation = analysis.model, analysis.data, analysis.validation
    if isinstance(model, svr.SvrModel):
        method = say("Support vector regression", "サポートベクトル回帰")
        figures, coefficients = _svr_figures(model), None
        notes, doubts = [*data.notes, _tuning_note(analysis)], model.notes[len(data.notes) :]
    else:
        saved = reopened(analysis.model_table)
        method = say("Least-squares regression", "最小二乗法による回帰")
        keys = ("r2", "adj_r2", "residual_sd", "f", "aic")
        figures = [list(row[:2]) for row in analysis.model_table if row[2] in keys]
        coefficients = coefficients_exhibit(saved)
        notes, doubts = [str(line) for [line] in saved.block("notes").cells()], warnings.of_least_squares(model, saved)
    rows, columns = data.x.shape
    description = say(
        f"{method} on {_counted(columns, 'column')}, fitted to {_counted(rows, 'row')} of {analysis.source}.",
        f"{analysis.source} の {rows:,} 行を使い、{columns:,} 個の説明変数で{method}を行いました。",
    )
    if isinstance(validation, UserError):
        headline = say(
            "The model is fitted, but could not be tested on rows that it had not seen.",
            "モデルは作成できましたが、学習に使っていない行での検証はできませんでした。",
        )
        doubts, comparison, matters = [str(validation), *doubts], None, None
    else:
        headline = _headline(analysis, validation)
        doubts = [*warnings.of_validation(analysis, validation), *doubts]
        comparison, matters = _comparison(analysis, validation), _matters(analysis)
    name = shortened(data.blueprint.y_name)
    title = say(f"Predicting {name}", f"「{name}」の予測")
    doubts += warnings.of_data(data)
    return Summary(
        title, description, headline, doubts, comparison, matters, coefficients, figures_exhibit(figures), notes
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _headline(analysis: Regression, validation: Validation) -> str:
    scores, name = validation.scores, listed([analysis.data.blueprint.y_name])
    if np.isnan(scores.r2):
        return say(
            f"{name} is constant, so there is nothing to predict.", f"{name}は一定のため、予測するものがありません。"
        )
    error = in_words(scores.mae)
    if not scores.r2 > warnings.USEFUL_R2:
        guess = in_words(validation.mean_scores.mae)
        return say(
            f"On rows that it has not seen, the model explains little or nothing of {name}. It is off by {error} on "
            f"average, and the mean alone by {guess}.",
            f"学習に使っていない行では、{name}をほとんど説明できません。誤差は平均 {error} で、平均値だけで予測しても {guess} です。",
        )
    share = f"{scores.r2:.0%}" if scores.r2 < 0.99 else f"{np.floor(scores.r2 * 1000 + 1e-9) / 10:g}%"
    text = say(
        f"On rows that it has not seen, the model explains {share} of the variation in {name}, and is off by {error} on average.",
        f"学習に使っていない行で、{name}のばらつきの {share} を説明でき、誤差は平均 {error} です。",
    )
    if len(analysis.importance) > 1 and analysis.importance[0].rmse_increase > 0:
        first = listed([analysis.importance[0].name])
        text += say(f" {first} matters most.", f"最も重要な列は{first}です。")
    return text


def _comparison(analysis: Regression, validation: Validation) -> Exhibit:
    options, plain = analysis.options, say("Least squares (OLS)", "最小二乗法（OLS）")
    if isinstance(analysis.model, svr.SvrModel):
        rivals = {"SVR": validation.scores, plain: validation.ols_scores}
    elif (options.degree or 1) > 1 or options.weights or not options.intercept:
        rivals = {say("This model", "このモデル"): validation.scores, plain: validation.ols_scores}
    else:
        rivals = {plain: validation.scores}
    rivals[say("The mean alone", "平均値のみ")] = validation.mean_scores
    rows = [[name, *map(number_cell, scores)] for name, scores in rivals.items()]
    folds = len(validation.folds)
    note = say(
        f"{folds}-fold cross-validation: each row is predicted by a model fitted without it.",
        f"{folds} 分割の交差検証で、各行を、その行を使わずに作ったモデルで予測しました。",
    )
    if analysis.is_tuned:
        note += say(" The settings were tuned without it too.", "設定の調整にもその行は使っていません。")
    if options.groups:
        group = listed([options.groups])
        note += say(f" Rows with the same {group} stay together.", f"{group}が同じ行は同じ分割に入れています。")
    note += say(
        " R² is 1 for perfect predictions. MAE is the average error, and RMSE weighs large errors more.",
        "R² は完全な予測で 1 です。MAE は誤差の平均、RMSE は大きな誤差を重く見た平均です。",
    )
    errors = size_format(rows[0][2:])
    table: Table = [[say("Method", "手法"), *Scores.labels()], *rows]
    return Exhibit(say("How well it predicts", "予測の精度"), table, note, {1: "0.000", 2: errors, 3: errors})


def _matters(analysis: Regression) -> Exhibit:
    ranked = analysis.importance
    rows = [[name, number_cell(increase)] for name, increase in ranked[:_MOST_RANKED]]
    note = say(
        "How much the RMSE grows when a column's values are shuffled. Columns that carry the same information can "
        "hide or inflate one another, and importance is not cause.",
        "列の値を並べ替えたときの RMSE の増加です。同じ情報を持つ列どうしでは過小にも過大にもなります。因果関係を示すものではありません。",
    )
    if len(ranked) > _MOST_RANKED:
        note += say(
            f" These are the top {_MOST_RANKED} of {len(ranked):,} columns.",
            f"{len(ranked):,} 列のうち上位 {_MOST_RANKED} 列です。",
        )
    table: Table = [[say("Column", "列"), say("Rise in RMSE", "RMSE の増加")], *rows]
    return Exhibit(say("What matters most", "重要な列"), table, note, {1: size_format(row[1] for row in rows)})


def _svr_figures(model: svr.SvrModel) -> list[list[Cell]]:
    settings, options = model.settings, model.options
    kernel = settings.kernel
    figures: list[list[Cell]] = [
        [say("Kernel", "カーネル"), kernel.kind],
        ["C", settings.cost],
        ["epsilon", settings.epsilon],
    ]
    if kernel.kind == "rbf":
        figures.append(["sigma", sigma_of(kernel.gamma)])
    elif kernel.kind == "poly":
        figures += [["gamma", kernel.gamma], [say("Degree", "次数"), float(kernel.degree)], ["coef0", kernel.coef0]]
    if options.transform != "none":
        figures.append([say("Transform of y", "y の変換"), options.transform])
    return [
        *figures,
        [say("Support vectors", "サポートベクトルの数"), float(np.count_nonzero(model.solution.dual))],
        [say("R² on the training rows", "学習データでの R²"), number_cell(warnings.training_r2(model, model.data))],
    ]


def _tuning_note(analysis: Regression) -> str:
    if analysis.is_tuned:
        how = say(
            "The settings that were not given were chosen by cross-validation.",
            "指定のない設定は交差検証で選びました。",
        )
    else:
        how = say(
            "The settings are as given. If they were chosen on these rows, the scores are too hopeful.",
            "設定は指定どおりです。このデータを見て選んだ設定なら、精度は実際より良く出ます。",
        )
    return (
        how
        + say(" They apply to standardised data.", "設定値は標準化したデータに対するものです。")
        * analysis.options.scale
    )
