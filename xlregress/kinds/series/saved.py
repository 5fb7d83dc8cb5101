"""The automatic forecast's model in a model table."""

import numpy as np

from xlregress.core import forecast as core
from xlregress.host import say
from xlregress.kinds.series.drivers import Drivers
from xlregress.kinds.series.fitting import FittedSeries
from xlregress.kinds.series.model import SeriesModel
from xlregress.kinds.series.seasons import season_cell, season_name
from xlregress.models.coefficients import limit_labels
from xlregress.models.forecasts import calendar_section, past_stamps, read_calendar
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section, write_model
from xlregress.models.saved_blueprint import blueprint_sections, read_blueprint
from xlregress.table import Floats, Table, number_rows


def write(model: FittedSeries) -> Table:
    fit, drivers, (_, stamps) = model.core, model.drivers, past_stamps(model.series)
    sections: list[Section] = [Figures(say("The model", "モデルの概要"), figures(model))]
    if drivers:
        sections.append(Block("effects", say("Effects of the drivers", "要因の効果"), effects(model)))
    if len(model.wild):
        rows = np.column_stack([stamps, model.series.values])[model.wild].tolist()
        header = [past_stamps(model.series)[0].heading, say("Value", "値")]
        sections.append(Block("wild", say("Wild values", "異常値"), [header, *rows]))
    names, columns = components(model)
    labels = drivers.terms.labels if drivers else []
    used = np.column_stack([fit.times, fit.values, fit.x]).tolist()
    sections += [
        Block("components", say("Components", "成分"), [names, *number_rows(columns)]),
        Block("variances", say("Relative variances", "分散の比"), _variances(fit, labels)),
        Block("values", say("Values used", "使った値"), [[say("Step", "期"), say("Value", "値"), *labels], *used]),
        calendar_section(model.calendar),
    ]
    if drivers:
        order = Figure("order", say("Rows run", "行の並び"), "newest_first" if drivers.runs_back else "oldest_first")
        sections += [
            Figures(say("Drivers", "要因"), [order]),
            *blueprint_sections(drivers.blueprint, drivers.terms.fills),
        ]
    return write_model("SERIES", len(fit.values), model.notes() + model.warnings(), sections)


def figures(model: FittedSeries) -> list[Figure]:
    return [
        Figure("series", say("Series", "系列"), model.series.name),
        Figure("season", say("Steps in a season (1: none)", "季節の周期（1 はなし）"), season_cell(model.seasons)),
        Figure("power", say("Power of the values (0: logarithm)", "べき変換の指数（0 は対数）"), model.core.power),
        Figure(
            "negative", say("Forecasts may be negative", "予測値が負になりうる"), "yes" if model.core.floor else "no"
        ),
    ]


def effects(model: FittedSeries) -> Table:
    assert model.drivers
    level = model.options.level
    header = [say("Driver", "要因"), say("Effect of 1 more", "1 増の効果"), *limit_labels(level)]
    rows = number_rows(model.core.effects(level))
    return [header, *([label, *row] for label, row in zip(model.drivers.terms.labels, rows, strict=True))]


def components(model: FittedSeries) -> tuple[list[str], Floats]:
    """The names and the columns: the stamp, the value, and the parts that add up to it."""
    (calendar, stamps), (trend, seasons, drivers) = past_stamps(model.series), model.components
    values = model.series.values[-len(trend) :]
    columns = {
        calendar.heading: stamps[-len(trend) :],
        say("Actual", "実測値"): values,
        say("Trend", "トレンド"): trend,
        **dict(zip(map(season_name, model.core.periods), seasons, strict=True)),
        **({say("Drivers", "要因"): drivers} if model.drivers else {}),
        say("Remainder", "残り"): values - trend - seasons.sum(axis=0) - drivers,
    }
    return list(columns), np.column_stack(list(columns.values()))


def _variances(fit: core.Model, labels: list[str]) -> Table:
    """In the order of core/forecast/parts.py. A season's parts have its period beside them."""
    unseasonal = [
        say("Noise", "ノイズ"),
        say("Short swings", "短期の変動"),
        say("Slow swings", "緩やかな変動"),
        say("Level", "水準"),
        say("Bends in the trend", "傾きの変化"),
    ]
    seasonal = [
        say("Smooth season", "滑らかな季節性"),
        say("Sharp season", "鋭い季節性"),
        say("Changing season", "変化する季節性"),
    ]
    parts: list[tuple[str, float | str]] = [
        *((name, "") for name in unseasonal),
        *((name, period) for period in fit.periods for name in seasonal),
        *((name, "") for name in [say("Drift", "一定の傾き"), *labels]),
    ]
    rows = ([name, variance, period] for (name, period), variance in zip(parts, fit.variances.tolist(), strict=True))
    return [[say("Part", "成分"), say("Variance", "分散"), say("Period", "周期")], *rows]


def read(saved: SavedModel) -> SeriesModel:
    used, (variances, periods) = saved.block("values").numbers[1:], saved.block("variances").numbers[1:, 1:].T
    fit = core.Model(
        used[:, 0].astype(np.intp),
        used[:, 1],
        used[:, 2:],
        tuple(dict.fromkeys(periods[~np.isnan(periods)].tolist())),
        saved.number("power"),
        variances,
        -np.inf if saved.items["negative"] == "yes" else 0.0,
    )
    drivers = Drivers(read_blueprint(saved), saved.items["order"] == "newest_first") if "order" in saved.items else None
    return SeriesModel(fit, read_calendar(saved), drivers)
