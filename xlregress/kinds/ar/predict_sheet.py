"""A sheet that forecasts from typed values with native formulas alone."""

import numpy as np

from xlregress.core.ar import TRANSFORMS
from xlregress.host import say
from xlregress.inputs.grid import shortened
from xlregress.kinds.ar.analysis import Autoregression
from xlregress.models.coefficients import limit_labels
from xlregress.reports.figures import series_format, size_format
from xlregress.reports.page import Page
from xlregress.reports.sheet import NUMBER_HEADER, Area, Block, Content, Formula, Sheet, Style

_MOST_STEPS = 1_000
_SLOPES = 8  # The column of the constants.


def series_predict_sheet(name: str, analysis: Autoregression) -> Sheet:
    """Columns: step, value, lower, upper; then the value as modelled and the limits' half-width; then the constants."""
    model = analysis.model
    forecast = model.forecast(min(len(analysis.forecast.values), _MOST_STEPS))
    logs, differences = transform = TRANSFORMS[model.transform]
    recent = model.recent[-max(model.lags + differences, 1) :]

    page = Page(name, [9, 16, 16, 16, 4, 14, 14, 12, 18], 7)
    page.title(say(f"Forecast {shortened(model.name)}", f"「{shortened(model.name)}」を予測する"))
    page.paragraph(
        say(
            "The yellow cells hold the latest values, oldest first. Type newer ones over them to forecast from those, "
            "with the same coefficients and margins. This sheet needs no add-in.",
            "黄色のセルは直近の値（古い順）です。新しい値に書き換えると、同じ係数と区間の幅でその先を予測します。このシートはアドインなしで動きます。",
        )
    )
    page.row += 1
    check, top = f"$B${page.row + 1}", page.row + 3
    inputs = Area(top, 1, top + len(recent) - 1, 1)
    usable = f'COUNTIF({inputs},">0")' if logs else f"COUNT({inputs})"
    advice = say("Enter a number above 0 in each yellow cell", "黄色のセルすべてに正の数を入れてください")
    advice = advice if logs else say("Enter a number in each yellow cell", "黄色のセルすべてに数値を入れてください")
    status = Formula(f'=IF(AND(COUNT({inputs})={len(recent)},{usable}={len(recent)}),"OK","{advice}")', "OK")
    page.rows([[say("Check", "確認"), status], []], Style("strong"), Style("warning"))
    working = [say("As modelled", "変換後の値"), say("Half-width", "区間の半幅"), "", say("Constants", "定数")]
    page.header([say("Step", "期"), say("Value", "値"), *limit_labels(model.level), "", *working], NUMBER_HEADER)
    page.blocks.append(Block(top - 1, 4, [[""]]))

    def guarded(formula: str, value: float) -> Formula:
        return Formula(f'=IF({check}="OK",{formula},NA())', value)

    values = np.concatenate([recent, forecast.values])
    modelled = [np.nan] * differences + transform.apply(values).tolist()
    small = Style("note", size_format(modelled))
    known: list[list[Content]] = []
    for at, value in enumerate(recent.tolist()):
        now, before = f"B{top + at + 1}", f"B{top + at}"
        change = (f"{now}/{before}" if logs else f"{now}-{before}") if differences else now
        cell = guarded(f"LN({change})" if logs else change, modelled[at]) if at >= differences else ""
        known.append([float(at + 1 - len(recent)), value, "", "", "", cell])
    page.rows(known, Style(), Style("input"), Style(), Style(), Style(), small)

    # The slopes run from the longest lag down to lag 1, as the values that they multiply do.
    intercept, slopes = Area(top, _SLOPES, top, _SLOPES), Area(top + 1, _SLOPES, top + model.lags, _SLOPES)
    margins = np.log(forecast.upper / forecast.values) if logs else forecast.upper - forecast.values
    ahead: list[list[Content]] = []
    for step, (value, lower, upper, margin) in enumerate(
        np.column_stack([forecast.values, forecast.lower, forecast.upper, margins]).tolist()
    ):
        row = page.row + step + 1
        lagged = f"+SUMPRODUCT({slopes},F{row - model.lags}:F{row - 1})" * bool(model.lags)
        undone = (f"EXP(F{row})" if logs else f"F{row}") + f"{'*' if logs else '+'}B{row - 1}" * differences
        limits = (f"=B{row}*EXP({sign}G{row})" if logs else f"=B{row}{sign}G{row}" for sign in "-+")
        path = guarded(f"{intercept}{lagged}", modelled[len(recent) + step])
        ahead.append(
            [step + 1.0, Formula(f"={undone}", value), *map(Formula, limits, (lower, upper)), "", path, margin]
        )
    shown = series_format(model.series.values)
    page.rows(ahead, Style(), Style("result", shown), *[Style(number_format=shown)] * 2, small)

    constants: list[list[Content]] = [
        [say(f"Lag {lag}", f"ラグ {lag}"), float(model.slopes[lag - 1])] for lag in range(model.lags, 0, -1)
    ]
    rows: list[list[Content]] = [[say("Intercept", "切片"), model.intercept], *constants]
    page.blocks.append(Block(top, _SLOPES - 1, rows, [Style("note", align="right")]))
    return page.sheet()
