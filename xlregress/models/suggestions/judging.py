"""How good a case is: whether it meets the limits on predictions, has data behind it, and serves the goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.grid import shortened
from xlregress.inputs.levels import find_levels, level_key
from xlregress.inputs.text import folded, read_together
from xlregress.inputs.values import read_number, read_scalar
from xlregress.models.derived import Derived, worked_out
from xlregress.models.predictions import RowModel
from xlregress.models.suggestions.limits import Choice, Rule
from xlregress.models.suggestions.support import Support
from xlregress.table import Floats

# In standard deviations of a model's own error: what counts against a case, what an experiment may gain, and the
# room that a limit on a prediction keeps where it can.
_CAUTION, _HOPE, _ROOM = 2.0, 2.0, 1.0
_MAX, _MIN = (
    ("max", "maximum", "maximise", "maximize", "最大", "最大化"),
    ("min", "minimum", "minimise", "minimize", "最小", "最小化"),
)

FAR = 2  # The lack of support from which a case is remarked on.
Goal = str | float  # "max", "min", or a value to come close to.


def read_goal(cells: object, name: str) -> Goal:
    cell = read_scalar(cells, name)
    text = folded(str(cell))
    if text in _MAX + _MIN:
        return "max" if text in _MAX else "min"
    if isinstance(cell, float) or read_together([text])[0]:
        return read_number(cell, name)
    raise UserError(
        f'{name} is "{shortened(str(cell))}". Enter max, min, or a number to come close to.',
        f"{name} が「{shortened(str(cell))}」です。max（最大）、min（最小）、または近づけたい数値を入れてください。",
    )


def shortfall(goal: Goal, y: Floats) -> Floats:
    """Lower is better."""
    return np.abs(y - goal) if isinstance(goal, float) else -y if goal == "max" else y


class Property(NamedTuple):
    """A model, with the way from the searched columns to its own."""

    model: RowModel
    columns: list[int]
    places: dict[int, Floats]  # For each of its categories, its own place for each searched level. NaN for none.

    @staticmethod
    def of(model: RowModel, searched: Blueprint) -> "Property":
        column_of = {level_key(each.name): at for at, each in enumerate(searched.predictors)}
        columns, places = [], {}
        for own, each in enumerate(model.blueprint.predictors):
            at = column_of.get(level_key(each.name))
            if at is None or bool(each.levels) != bool(levels := searched.predictors[at].levels):
                raise UserError(
                    f'other_model needs the column "{shortened(each.name)}", which model lacks or reads differently. Fit both on the same columns.',
                    f"other_model に必要な「{shortened(each.name)}」列が、model にないか、読み方が違います。同じ列で両方のモデルを作ってください。",
                )
            columns.append(at)
            if levels:
                places[own] = np.array(find_levels(levels, list(map(level_key, levels)), each.levels))
        return Property(model, columns, places)

    def known_levels(self, text: str) -> list[Choice]:
        return [
            Choice(text, self.columns[own], np.flatnonzero(each >= 0).astype(float))
            for own, each in self.places.items()
        ]

    def rows(self, x: Floats) -> Floats:
        rows = x[:, self.columns]
        for own, places in self.places.items():
            rows[:, own] = places[rows[:, own].astype(np.intp)]
        return rows


@dataclass(frozen=True)
class Judge:
    properties: Sequence[Property]  # The first is the goal's.
    rules: Sequence[Rule]  # Over the columns, and then the properties.
    goal: Goal
    explore: bool
    support: Support
    most_doubt: float  # More than this adds no hope, or experiments would go to the corners, where it is greatest.
    derived: Sequence[Derived]

    def __call__(self, x: Floats) -> Floats:
        """For each row: how far it breaks the rules, its lack of support, whether it is near a rule's end, its loss.

        An experiment needs no support. Its second fault is to have been tried already.
        """
        x = worked_out(self.derived, x)
        is_undefined, is_beyond = np.zeros(len(x), bool), np.zeros(len(x), bool)
        for column in (each.column for each in self.derived):
            low, span = self.support.low[column], self.support.span[column]
            is_undefined |= ~np.isfinite(x[:, column])
            x[is_undefined, column] = low
            is_beyond |= np.abs(x[:, column] - low - span / 2) > span * 0.51  # The known values may be rounded.
        models = [(each.model, each.rows(x)) for each in self.properties]
        centres = [model.centre(rows) for model, rows in models]
        doubts = [np.nan_to_num(model.uncertainty(rows)) for model, rows in models]

        if self.explore:
            doubts[0] = np.minimum(doubts[0], self.most_doubt)

        def predicted(shift: float) -> Floats:
            parts = zip(models, centres, doubts, strict=True)
            return np.column_stack([model.response.undo(centre + shift * doubt) for (model, _), centre, doubt in parts])

        y = predicted(0)
        broken, is_near = np.zeros(len(x)), np.zeros(len(x), bool)
        for rule in self.rules:
            inputs, outputs = np.split(rule.weights, [x.shape[1]])
            room = rule.high - x @ inputs
            broken += np.maximum(y @ outputs - room, 0)
            is_near |= np.maximum(predicted(_ROOM) * outputs, predicted(-_ROOM) * outputs).sum(axis=1) > room
        broken[is_undefined | ~np.isfinite(y).all(axis=1)] = np.inf
        if self.explore:
            loss = self._loss(y[:, 0], predicted(-_HOPE)[:, 0], predicted(_HOPE)[:, 0])
            return np.column_stack([broken, self.support.is_known(x) | is_beyond, np.zeros(len(x)), loss])
        is_outside = is_beyond | np.any([~model.in_domain(rows) for model, rows in models], axis=0)
        loss = self._loss(y[:, 0], predicted(-_CAUTION)[:, 0], predicted(_CAUTION)[:, 0])
        return np.column_stack([broken, self.support.remoteness(x) + FAR * is_outside, is_near, loss])

    def _loss(self, y: Floats, low: Floats, high: Floats) -> Floats:
        """A suggestion is judged by the worse end of what may be true, and an experiment by the better."""
        if isinstance(self.goal, float):
            return shortfall(self.goal, y) + (high - low) * (-1 / 8 if self.explore else 1 / 2)
        return (np.minimum if self.explore else np.maximum)(shortfall(self.goal, low), shortfall(self.goal, high))
