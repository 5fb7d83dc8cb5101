"""--suggest and --limits."""

from typing import NamedTuple

from xlregress import progress
from xlregress.cli.printing import table_text
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.calendars import Calendar
from xlregress.models.suggestions import Goal, SuggestOptions, read_goal, suggest
from xlregress.reports.analysis import Analysis
from xlregress.reports.listing import case_columns, listing_sheet
from xlregress.reports.regression import Regression
from xlregress.reports.sheet import Sheet
from xlregress.table import Cell, Table


def goal_of(typed: str | None, limits: str) -> Goal | None:
    if typed is None and limits:
        raise UserError(
            "--limits needs a goal. Add --suggest with max, min or a number.",
            "--limits には目標が必要です。--suggest に max、min、または数値を指定してください。",
        )
    return None if typed is None else read_goal(typed, "--suggest")


class Suggested(NamedTuple):
    analysis: Regression
    wish: str
    table: Table

    @staticmethod
    def by(analysis: Analysis, goal: Goal, limits: str, options: SuggestOptions) -> "Suggested":
        assert isinstance(analysis, Regression)
        with progress.stage(0, 0, say("Searching", "探索中")):
            table = suggest(analysis.model, analysis.data.x, goal, [limits], options)
        shown = f"{goal:g}" if isinstance(goal, float) else goal
        within = say(f", within {limits}", f"、条件: {limits}") * bool(limits)
        return Suggested(
            analysis, say(f"Suggestions for the goal {shown}{within}", f"提案（目標: {shown}{within}）"), table
        )

    def text(self) -> str:
        return f"{self.wish}\n{table_text([self.table[0], *self._rows()])}"

    def json(self) -> list[dict[str, object]]:
        names = [each.name for each in self.analysis.data.blueprint.predictors]
        keys = "prediction", "lower", "upper", "note"
        return [
            {"inputs": dict(zip(names, row, strict=False)), **dict(zip(keys, row[len(names) :], strict=False))}
            for row in self._rows()
        ]

    def sheet(self) -> Sheet:
        name = say("Suggestions", "提案")
        return listing_sheet(name, case_columns(self.analysis.data, self.table), name, [self.wish])

    def _rows(self) -> list[list[Cell]]:
        """With dates as text."""
        data, rows = self.analysis.data, [list(row) for row in self.table[1:]]
        for at, each in enumerate(data.blueprint.predictors):
            for row in rows if not each.levels and data.holds_dates(each) else ():
                row[at] = Calendar(coding="serial").label(float(str(row[at])))
        return rows
