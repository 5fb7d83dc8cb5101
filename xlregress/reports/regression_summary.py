"""The summary of an SVR or OLS model."""

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.inputs.notes import listed
from xlregress.models.importance import Importance
from xlregress.models.predictions import Scores
from xlregress.models.validation import Validation
from xlregress.reports import regression_warnings as warnings
from xlregress.reports.figures import in_words, size_format
from xlregress.reports.regression import Account, Regression
from xlregress.reports.summary import Exhibit, Summary, figures_exhibit
from xlregress.table import Table, number_cell

_MOST_RANKED, _MOST_NAMED = 12, 8
_NOTABLE = 0.005  # A rise in RMSE, as a share of it.


def summarise(analysis: Regression) -> Summary:
    data, validation, account = analysis.data, analysis.validation, analysis.account()
    method, doubts = account.method, account.doubts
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
        comparison, matters = _comparison(analysis, validation, account), _matters(analysis)
    name = shortened(data.blueprint.y_name)
    title = say(f"Predicting {name}", f"「{name}」の予測")
    doubts = [*doubts, *warnings.of_data(data)]
    return Summary(
        title,
        description,
        headline,
        doubts,
        comparison,
        matters,
        None,
        figures_exhibit(account.figures) if account.figures else None,
        account.notes,
        statistics=account.statistics,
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
    where = {
        "random": say("On rows that it has not seen", "学習に使っていない行で"),
        "grouped": say("On samples that it has not seen", "学習に使っていないサンプルで"),
        "forward": say("On later rows, which it has not seen", "学習に使っていない後の時点の行で"),
    }[validation.scheme.name]
    if not scores.r2 > warnings.USEFUL_R2:
        guess = in_words((validation.no_change_scores or validation.mean_scores).mae)
        naive = say('"no change"', "直前の値") if validation.no_change_scores else say("the mean alone", "平均値")
        return say(
            f"{where}, the model explains little or nothing of {name}. It is off by {error} on average, and {naive} by {guess}.",
            f"{where}は、{name}をほとんど説明できません。誤差は平均 {error} で、{naive}だけで予測しても {guess} です。",
        )
    what = say("the changes in", "変化") if validation.no_change_scores else say("the variation in", "ばらつき")
    share = f"{scores.r2:.0%}" if scores.r2 < 0.99 else f"{np.floor(scores.r2 * 1000 + 1e-9) / 10:g}%"
    text = say(
        f"{where}, the model explains {share} of {what} {name}, and is off by {error} on average.",
        f"{where}、{name}の{what}の {share} を説明でき、誤差は平均 {error} です。",
    )
    first, *others = (each for each in analysis.importance if each.leads)
    if others and first.rmse_increase > _NOTABLE * scores.rmse:
        name, count = listed([first.name]), len(first.together)
        text += say(f" {name} matters most", f"最も重要な列は{name}") + (
            say(
                f", with the {_counted(count, 'column')} that {'moves' if count == 1 else 'move'} with it.",
                f"と、それに連動する {count:,} 列です。",
            )
            if count
            else say(".", "です。")
        )
    return text


def _comparison(analysis: Regression, validation: Validation, account: Account) -> Exhibit:
    rivals = {account.label: validation.scores}
    if analysis.baseline_scores:
        rivals[say("Least squares (OLS)", "最小二乗法（OLS）")] = analysis.baseline_scores
    rivals[say("The mean alone", "平均値のみ")] = validation.mean_scores
    if validation.no_change_scores:
        rivals[say("No change", "変化なし")] = validation.no_change_scores
    rows = [[name, *map(number_cell, scores)] for name, scores in rivals.items()]
    note = validation.description + account.testing
    if validation.no_change_scores:
        note += say(
            ' "No change" repeats the last value before each block. It beats the mean here, so R² counts the gain on it.',
            "「変化なし」は各区間の直前の値をそのまま使う予測です。平均値より当たるため、R² はこれを基準にしています。",
        )
    note += say(
        " R² is 1 for perfect predictions. MAE is the average error, and RMSE weighs large errors more.",
        "R² は完全な予測で 1 です。MAE は誤差の平均、RMSE は大きな誤差を重く見た平均です。",
    )
    errors = size_format(rows[0][2:])
    table: Table = [[say("Method", "手法"), *Scores.labels()], *rows]
    return Exhibit(say("How well it predicts", "予測の精度"), table, note, {1: "0.000", 2: errors, 3: errors})


def _matters(analysis: Regression) -> Exhibit:
    ranked = [each for each in analysis.importance if each.leads]
    shown = ranked[:_MOST_RANKED]
    rows = [[_set_name(each), number_cell(each.rmse_increase)] for each in shown]
    note = say(
        "How much the test RMSE grows when the model must do without a column. At 0 or below, the other columns do as "
        "well. Importance is not cause.",
        "その列なしで予測したときの、検証の RMSE の増加です。0 以下なら、ほかの列だけで足ります。因果関係を示すものではありません。",
    )
    if len(ranked) > _MOST_RANKED:
        note += say(
            f" These are the top {_MOST_RANKED} of {len(ranked):,}.",
            f"{len(ranked):,} 件のうち上位 {_MOST_RANKED} 件です。",
        )
    if sets := [_members(analysis, each) for each in shown if each.together]:
        note += say(
            f" Columns that move together are left out together: {'; '.join(sets)}.",
            f"連動する列はまとめて除いています: {'、'.join(sets)}。",
        )
    table: Table = [[say("Column", "列"), say("Rise in RMSE", "RMSE の増加")], *rows]
    return Exhibit(say("What matters most", "重要な列"), table, note, {1: size_format(row[1] for row in rows)})


def _set_name(leader: Importance) -> str:
    count = len(leader.together)
    return leader.name + say(f" and {count:,} more", f" ほか {count:,} 列") * bool(count)


def _members(analysis: Regression, leader: Importance) -> str:
    names = [predictor.name for predictor in analysis.data.blueprint.predictors]
    places = sorted([names.index(leader.name), *leader.together])
    if len(places) > 3 and places[-1] - places[0] == len(places) - 1:
        return say(" to ", "から").join(listed([names[at]]) for at in (places[0], places[-1]))
    return listed([names[at] for at in places[:_MOST_NAMED]]) + " …" * (len(places) > _MOST_NAMED)
