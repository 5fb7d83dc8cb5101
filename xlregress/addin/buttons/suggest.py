"""The Suggest button. Its sheets carry the model and the rows, so they work in whichever workbook they end up."""

from collections.abc import Collection
from functools import partial

from xlregress.addin import orders
from xlregress.addin.buttons.table_fit import Sheets
from xlregress.addin.conversations import Orders
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.models.suggestions import Goal, SuggestOptions, case_cells, read_goal, suggest
from xlregress.reports.analysis import Analysis, free_names
from xlregress.reports.listing import case_columns, listing_sheet
from xlregress.reports.model_sheet import model_sheet
from xlregress.reports.regression import Regression
from xlregress.reports.sheet import NOTE, Area, Sheet, Style
from xlregress.reports.suggest_sheet import Wish, suggest_sheet
from xlregress.table import Table


def ask_goal() -> Orders[Sheets]:
    """Asks again after an answer that is no goal."""
    prompt = say(
        "What do you want of that column? Type max, min, or a number to come close to.",
        "その列をどうしたいですか。max（最大）、min（最小）、または近づけたい数値を入力してください。",
    )
    while True:
        try:
            return partial(_sheets, read_goal((yield from orders.ask_text(prompt, "max")), say("The goal", "目標")))
        except UserError as error:
            prompt = str(error)


def _sheets(goal: Goal, analysis: Analysis, taken_names: Collection[str]) -> list[Sheet]:
    assert isinstance(analysis, Regression)
    names = [say("Suggest", "提案"), say("Suggest rows", "提案用データ"), say("Suggest model", "提案用モデル")]
    first, rows, model = free_names(names, taken_names)
    data, table, summary = analysis.data, analysis.model_table, analysis.summary
    predictors = data.blueprint.predictors
    known: Table = [[each.name for each in predictors], *case_cells(predictors, data.x)]
    wish = Wish(
        str(Area(0, 0, len(table) - 1, len(table[0]) - 1, model)),
        Area(int(not data.blueprint.named), 0, len(data.y), len(predictors) - 1, rows),
        goal,
        (),
        False,
        suggest(analysis.model, data.x, goal, (), SuggestOptions()),
    )
    advice = say(
        " Change a yellow cell, and the suggestions follow. After you add rows to your table, press Suggest again.",
        "黄色のセルを変えると提案が更新されます。元の表に行を加えたときは、もう一度 [提案] を押してください。",
    )
    opening = [(summary.description + advice, NOTE), (summary.headline, Style("strong"))]
    opening += [(say("• ", "・") + warning, Style("warning")) for warning in summary.warnings]
    listing = listing_sheet(rows, case_columns(data, known))
    return [suggest_sheet(first, data, wish, opening), listing, model_sheet(model, table)]
