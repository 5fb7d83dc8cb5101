"""From 20 generated experiments on a reaction to the next five, with room to add their results."""

import math
import random

from xlregress.host import Words, say
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.grid import read_grid
from xlregress.inputs.table_options import TableOptions
from xlregress.reports.sheet import BODY, HEADER, HEADING, NOTE, NUMBER_HEADER, TITLE, Area, Sheet, Style
from xlregress.reports.suggest_sheet import Wish, suggest_sheet
from xlregress.samples.draft import Draft
from xlregress.table import Cell

COUNT, _ROOM = 20, 25
_SOLVENTS = Words("ethanol", "エタノール"), Words("toluene", "トルエン")
_X, _Y = f"$B$5:$E${5 + COUNT + _ROOM}", f"$F$5:$F${5 + COUNT + _ROOM}"


def true_yield(temperature: float, minutes: float, catalyst: float, is_toluene: bool) -> float:
    """A hotter reaction needs less time, and too much of either spoils the product."""
    heat, time = (temperature - 95) / 40, (minutes - 65) / 50
    return 72 - 18 * heat**2 - 10 * time**2 - 8 * heat * time + 7 * math.log(catalyst) + 5 * is_toluene


def experiments() -> list[list[Cell]]:
    """Each column takes evenly spaced values, in an order of its own."""
    # Python promises the same stream from random() in every version, which it does not for shuffle() or gauss().
    uniform = random.Random(3).random
    rows: list[list[Cell]] = []
    for number, places in enumerate(
        zip(*(sorted(range(COUNT), key=lambda _: uniform()) for _ in range(4)), strict=True)
    ):
        temperature, minutes, catalyst = 50.0 + 4 * places[0], 10.0 + 5 * places[1], round(0.2 + 0.1 * places[2], 1)
        result = true_yield(temperature, minutes, catalyst, bool(places[3] % 2)) + sum(uniform() for _ in range(12)) - 6
        rows.append([number + 1.0, temperature, minutes, catalyst, str(_SOLVENTS[places[3] % 2]), round(result, 1)])
    return rows


def sheets() -> list[Sheet]:
    sheet = Draft(say("Experiments", "実験"))
    sheet.write("A1", say("20 experiments on a reaction", "ある反応の 20 回の実験"), TITLE)
    notes = [
        say(
            "The data is generated. The next sheet proposes five more experiments.",
            "生成したデータです。次のシートで、続く 5 回の実験を提案します。",
        ),
        say(
            "Type their results in the yellow rows, and it proposes the five after those.",
            "その結果を黄色の行に入力すると、さらに次の 5 回が提案されます。",
        ),
    ]
    sheet.put("A2", [[note] for note in notes], NOTE)
    time = say("time (min)", "時間（分）")
    header = [say("run", "実験"), say("temperature (°C)", "温度（℃）"), time, say("catalyst (mol%)", "触媒（mol%）")]
    sheet.put("A5", [[*header, say("solvent", "溶媒"), say("yield (%)", "収率（%）")]], NUMBER_HEADER)
    right = Style(align="right")
    sheet.put("A6", experiments(), BODY, BODY, BODY, Style(number_format="0.0"), right, Style(number_format="0.0"))
    sheet.put(f"A{6 + COUNT}", [[""] * 6] * _ROOM, Style("input", align="right"))

    sheet.write("H4", say("What the solvent does, by MODEL_EFFECT", "溶媒の効果（MODEL_EFFECT）"), HEADING)
    effect = sheet.table("MODEL_EFFECT", sheet.table("SVR_FIT", _Y, _X), _X, "4")
    sheet.put_result("H5", effect, HEADER, BODY, Style(number_format="0.0"))

    own, limits = Draft("", sheet), [f"{time}<=90"]
    x, y = f"{sheet.name}!{_X}", f"{sheet.name}!{_Y}"
    model = own.table("SVR_FIT", y, x)
    result = own.table("MODEL_SUGGEST", model, x, '"max"', f'"{limits[0]}"', '"explore=yes"').values
    data = Dataset.align(read_grid(sheet.read(_Y), "known_y"), read_grid(sheet.read(_X), "known_x"), TableOptions())
    wish = Wish(model.text[1:], Area.of(_X.replace("$", ""), sheet.name), "max", limits, True, result)
    opening = say(
        "The experiments that may gain most, by MODEL_SUGGEST. Change a yellow cell, and they follow. When you have run enough, "
        "set Explore to no for the best conditions that the data supports.",
        "改善の見込みが大きい実験を MODEL_SUGGEST で提案します。黄色のセルを変えると更新されます。実験を終えたら、"
        "探索を「いいえ」にすると、データに裏付けのある最良の条件が得られます。",
    )
    return [
        Sheet(sheet.name, sheet.blocks, [7, 18, 13, 17, 13, 12, 4, 16, 30]),
        suggest_sheet(say("Next five", "次の実験"), data, wish, [(opening, BODY)]),
    ]
