"""Which way the leading columns move the prediction: as curves, and in words."""

import re
from typing import NamedTuple

import numpy as np

from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.grid import shortened
from xlregress.inputs.notes import listed
from xlregress.inputs.text import cased
from xlregress.models import effects
from xlregress.models.derived import Derived, derived_columns
from xlregress.models.mixture import find_mixture
from xlregress.reports.figures import in_words
from xlregress.reports.regression import Regression
from xlregress.table import Floats

MOST_ROWS = 400
_MOST_COLUMNS, _MOST_LEVELS, _MOST_PARTS = 6, 12, 20
_LEAST_SHARE = 0.02  # Of the first column's importance.
_SPECTRUM_COLUMNS, _SPECTRUM_CORRELATION = 20, 0.9
_SLIGHT = 0.2  # A turn of less than this share of a curve's height is not worth a word.


class Curve(NamedTuple):
    column: int
    values: Floats  # Numbers, or the places of the commonest levels.
    averages: Floats
    matters: bool  # Whether the test showed that the model needs the column.
    is_part: bool  # Of a mixture, whose other parts made room.


def spectrum(analysis: Regression) -> dict[int, float]:
    """The wavelength of each of a spectrum's columns: many, numbered in order, and each much like the next."""
    data = analysis.data
    families: dict[tuple[str, str], dict[int, float]] = {}
    for at, each in enumerate(data.blueprint.predictors):
        if not each.levels and (parts := re.fullmatch(r"(\D*)(\d+(?:\.\d+)?)(.*)", cased(each.name))):
            families.setdefault((parts[1], parts[3]), {})[at] = float(parts[2])
    found = max(families.values(), key=len, default={})
    if len(found) < _SPECTRUM_COLUMNS or abs(np.sign(np.diff(list(found.values()))).sum()) < len(found) - 1:
        return {}
    x = data.x[:MOST_ROWS, list(found)]
    x = np.nan_to_num(x - np.nanmean(data.x[:, list(found)], axis=0))
    sizes = np.linalg.norm(x, axis=0)
    alike = (x[:, 1:] * x[:, :-1]).sum(axis=0) > _SPECTRUM_CORRELATION * sizes[1:] * sizes[:-1]
    return found if alike.mean() > 0.5 else {}


def leading_curves(analysis: Regression) -> list[Curve]:
    """The most important first. One wavelength cannot be set without its neighbours, so a spectrum gets none."""
    data, ranked = analysis.data, [each for each in analysis.importance if each.leads]
    place = {each.name: at for at, each in enumerate(data.blueprint.predictors)}
    used = {place[each.name] for each in analysis.model.narrowed().blueprint.predictors} - set(spectrum(analysis))
    parts = list(mixture.columns) if (mixture := find_mixture(data)) else []
    least = _LEAST_SHARE * max(ranked[0].rmse_increase, 0) if ranked else 0
    sets = [([place[each.name], *each.together], each.rmse_increase > least) for each in ranked]
    x = data.x[np.sort(np.random.RandomState(0).permutation(len(data.x))[:MOST_ROWS])]
    derived = derived_columns(data.blueprint.predictors, x)
    sources = {each.column: each.sources for each in derived}
    curves: list[Curve] = []
    for columns, matters in sets or [([at], False) for at in sorted(used)]:
        # One column speaks for those that move with it. A mixture's parts each have their own say.
        own = dict.fromkeys(source for at in columns if at in used for source in sources.get(at, [at]))
        chosen = [at for at in own if at not in (curve.column for curve in curves)]
        chosen = [at for at in chosen if at in parts][:_MOST_PARTS] or chosen[:1]
        found = [curve for at in chosen if (curve := _curve(analysis, x, at, derived, parts, matters))]
        curves += sorted(found, key=lambda curve: -np.ptp(curve.averages))
        if len(curves) >= _MOST_COLUMNS:
            break
    return curves[:_MOST_COLUMNS]


def _curve(
    analysis: Regression, x: Floats, at: int, derived: list[Derived], parts: list[int], matters: bool
) -> Curve | None:
    predictor, column = analysis.data.blueprint.predictors[at], analysis.data.x[:, at]
    values = effects.values_to_try(predictor, column, effects.POINTS)
    if predictor.levels:
        values = values[np.sort(np.argsort(-level_counts(column, values), kind="stable")[:_MOST_LEVELS])]
    others = [part for part in parts if part != at and at in parts]
    averages = effects.averages(analysis.model, x, [at], [values], derived, others)
    return (
        Curve(at, values, averages, matters, bool(others)) if len(values) > 1 and np.isfinite(averages).all() else None
    )


def level_counts(column: Floats, places: Floats) -> Floats:
    return np.array([np.count_nonzero(column == place) for place in places], float)


def direction(analysis: Regression, curve: Curve) -> str:
    """One sentence. It leaves out the few rows at each end of a column, where a curve is least sure."""
    data, (at, values, averages, *_) = analysis.data, curve
    predictor = data.blueprint.predictors[at]
    x, y = listed([predictor.name]), listed([data.blueprint.y_name])
    if predictor.levels:
        best, worst = (
            shortened(predictor.levels[int(values[each])]) for each in (averages.argmax(), averages.argmin())
        )
        gap = in_words(np.ptp(averages))
        among = say("commonest ", "行数の多い水準の中では、") * (len(values) < len(predictor.levels))
        return say(
            f'Among the {among}levels of {x}, predicted {y} is highest for "{best}", and {gap} lower for "{worst}".',
            f"{among}{y}の予測値は、{x}が「{best}」のとき最も高く、「{worst}」ではそれより {gap} 低くなります。",
        )
    low, high = np.nanquantile(data.x[:, at], [0.05, 0.95], method="nearest")
    if (inner := (low <= values) & (values <= high)).sum() >= 5:
        values, averages = values[inner], averages[inner]
    if data.holds_dates(predictor):
        labels = list(map(Calendar(coding="serial").label, values))
    else:
        is_whole = not (values % 1).any()
        labels = [
            f"{each:.0f}" if is_whole else in_words(each, detail=min(abs(each) or np.inf, np.ptp(values)))
            for each in values
        ]
        labels = [re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", each) for each in labels]
    room = say(" and the other parts make room", "ほかの成分を同じ割合で減らしながら") * curve.is_part
    start = say(
        f"As {x} goes from {labels[0]} to {labels[-1]}{room}, predicted {y} ",
        f"{room}{x}を {labels[0]} から {labels[-1]} まで増やすと、{y}の予測値は",
    )
    return start + _shape(values, averages, labels)


def _shape(values: Floats, averages: Floats, labels: list[str]) -> str:
    height, change = float(np.ptp(averages)), float(averages[-1] - averages[0])
    if height <= 1e-9 * np.abs(averages).max():
        return say("does not change.", "変わりません。")
    peak = averages.max() - max(averages[0], averages[-1]) > _SLIGHT * height
    dip = min(averages[0], averages[-1]) - averages.min() > _SLIGHT * height
    size, top, bottom = in_words(height), labels[averages.argmax()], labels[averages.argmin()]
    if peak and dip:
        return say(
            f"goes up and down by {size}. It is highest near {top}.",
            f" {size} の幅で上下し、{top} 付近で最も高くなります。",
        )
    if peak:
        return say(
            f"rises to a peak near {top}, and then falls. It moves by {size}.",
            f" {top} 付近まで上がり、その後は下がります（幅は {size}）。",
        )
    if dip:
        return say(
            f"falls to a low near {bottom}, and then rises. It moves by {size}.",
            f" {bottom} 付近まで下がり、その後は上がります（幅は {size}）。",
        )
    size, most = in_words(abs(change)), int(np.argmax((averages - averages[0]) / change >= 1 - _SLIGHT))
    text = say(f"{'rises' if change > 0 else 'falls'} by {size}", f" {size} {'上' if change > 0 else '下'}がります")
    if values[most] - values[0] < np.ptp(values) / 2:
        text += say(f", mostly between {labels[0]} and {labels[most]}", f"（その大半は {labels[most]} まで）")
    return text + say(".", "。")
