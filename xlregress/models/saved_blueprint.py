"""A blueprint, and what fills its gaps, in a model table."""

from xlregress.host import say
from xlregress.inputs.blueprint import Blueprint, Predictor
from xlregress.inputs.date_columns import DateHabit
from xlregress.inputs.table_options import ReadOptions
from xlregress.models.model_table import Block, Figure, Figures, SavedModel, Section
from xlregress.table import Cell, Table


def blueprint_sections(blueprint: Blueprint, fills: dict[int, float]) -> list[Section]:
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
    rows: list[list[Cell]] = [[say("Column", "列"), say("Position", "位置"), say("Level", "水準")]]
    if any(predictor.dates for predictor in blueprint.predictors):
        rows[0] += [say("Order of dates", "日付の順序"), say("Two-digit years from", "2 桁の年の始まり")]
    for name, position, levels, dates, _ in blueprint.predictors:
        habit: list[Cell] = [dates.order, float(dates.first_year)] if dates else []
        rows += [[name, position + 1.0, level, *habit] for level in levels or [""]]
    sections: list[Section] = [
        Figures(say("Data", "データ"), figures),
        Block("columns", say("Predictors", "説明変数"), rows),
    ]
    if blueprint.fill_down:
        names: Table = [[name] for name in (say("Column", "列"), *blueprint.fill_down)]
        sections.append(Block("fill_down", say("Blanks take the value above", "空欄を上の値で埋める列"), names))
    if fills:
        header = [
            say("Column", "列"),
            say("Predictor", "説明変数の番号"),
            say("Fill (-1: no level)", "補う値（-1 は水準なし）"),
        ]
        filled: Table = [[blueprint.predictors[at].name, at + 1.0, fill] for at, fill in fills.items()]
        sections.append(Block("fills", say("Filled gaps", "欠損の補完"), [header, *filled]))
    return sections


def read_fills(saved: SavedModel) -> dict[int, float]:
    rows = saved.block("fills").numbers[1:, 1:].tolist() if "fills" in saved.items else []
    return {int(number) - 1: fill for number, fill in rows}


def read_blueprint(saved: SavedModel) -> Blueprint:
    block = saved.block("columns")
    levels: dict[tuple[str, int, DateHabit | None], list[str]] = {}
    for row in range(1, block.height):
        has_dates = block.width > 4 and block.filled[row, 4]
        dates = DateHabit(block.label(row, 3), int(block.numbers[row, 4])) if has_dates else None
        found = levels.setdefault((block.label(row, 0), int(block.numbers[row, 1]) - 1, dates), [])
        found += filter(None, [block.label(row, 2)])
    fills = read_fills(saved)
    predictors = tuple(
        Predictor(name, position, tuple(found), dates, gaps=at in fills)
        for at, ((name, position, dates), found) in enumerate(levels.items())
    )
    options = saved.options(ReadOptions, "headers", "missing")
    named, across = options.headers == "yes", saved.items["samples"] == "across"
    down = saved.block("fill_down") if "fill_down" in saved.items else None
    return Blueprint(
        str(saved.items["y_name"]),
        predictors,
        int(saved.number("x_width")),
        named,
        across,
        options.missing,
        "decimal_mark" in saved.items,
        tuple(down.label(row, 0) for row in range(1, down.height)) if down else (),
    )
