"""A blueprint in a model table."""

from xlregress.host import say
from xlregress.inputs.blueprint import Blueprint, Predictor
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section
from xlregress.table import Cell


def blueprint_sections(blueprint: Blueprint) -> list[Section]:
    figures = [
        Figure("y_name", say("Predicted column", "目的変数"), blueprint.y_name),
        Figure("x_width", say("Columns of known_x", "known_x の列数"), float(blueprint.width)),
        Figure("headers", say("Headers", "見出し"), "yes" if blueprint.named else "no"),
        Figure("samples", say("Samples run", "サンプルの向き"), "across" if blueprint.across else "down"),
    ]
    if blueprint.missing:
        figures.append(Figure("missing", say("Markers for a gap", "欠損を表す値"), "|".join(blueprint.missing)))
    if blueprint.decimal_comma:
        figures.append(Figure("decimal_mark", say("Decimal mark in text", "文字列の小数点"), "comma"))
    if blueprint.day_order:
        figures.append(Figure("day_order", say("Order of dates in text", "文字列の日付の順序"), blueprint.day_order))
    rows: list[list[Cell]] = [[say("Column", "列"), say("Position", "位置"), say("Level", "水準")]]
    for name, position, levels in blueprint.predictors:
        rows += [[name, position + 1.0, level] for level in levels or [""]]
    return [Figures(say("Data", "データ"), figures), Block("columns", say("Predictors", "説明変数"), rows)]


def read_blueprint(saved: SavedModel) -> Blueprint:
    block = saved.block("columns")
    levels: dict[tuple[str, int], list[str]] = {}
    for row in range(1, block.height):
        found = levels.setdefault((block.label(row, 0), int(block.numbers[row, 1]) - 1), [])
        found += filter(None, [block.label(row, 2)])
    predictors = tuple(Predictor(name, position, tuple(found)) for (name, position), found in levels.items())
    options = saved.options("headers", "samples", "missing")
    named, across = options.headers == "yes", options.samples == "across"
    return Blueprint(
        str(saved.items["y_name"]),
        predictors,
        int(saved.number("x_width")),
        named,
        across,
        options.missing,
        "decimal_mark" in saved.items,
        str(saved.items.get("day_order", "")),
    )
