"""Which columns beside y are predictors, and whether each holds numbers or levels."""

import re
from collections.abc import Collection

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs import doubts, notes
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.body import Body
from xlregress.inputs.calendars import Calendar
from xlregress.inputs.column import Column, plain_columns
from xlregress.inputs.table_options import TableOptions
from xlregress.inputs.text import folded, is_gap, share_a_unit
from xlregress.inputs.times import are_typed_dates
from xlregress.table import Floats

_MANY_LEVELS = 20
_TELLING_ROWS = 200
# A carbon number, a week number or an acid also counts 1, 2, 3, and is a predictor.
_RECORD = "obs|observation|row|case|subject|sample|specimen|run|record|item|serial|student|patient|customer"
_NOT_A_QUANTITY = "(?!原子|週|月|日|世代|サイクル)"
_IDENTIFIER = re.compile(rf"(.*[ _.]|.*[^\x00-\x7f])?id|row ?names?|unnamed: 0|{_NOT_A_QUANTITY}.*番号|連番")
_COUNTER = re.compile(
    rf"(({_RECORD})[ _.]?|{_NOT_A_QUANTITY}.*[^\x00-\x7f] ?)?(no|nr|num|number|index|id|#)\.?|({_RECORD})\.?|実験|s/n|番|順"
)


def learn_predictors(body: Body, taken: Collection[int]) -> dict[Predictor, Floats]:
    """Each with its values for the body's rows. `taken` are the columns that serve another purpose."""
    needed = body.options.needs(body.names) if isinstance(body.options, TableOptions) else []
    needed = [index for index in needed if index != body.target]
    asked, as_levels = needed or body.named("columns"), body.named("categories")
    others = set(range(body.grid.width)) - {body.target, *set(taken).difference(needed)}
    candidates = sorted(others.intersection(asked or others) - set(body.named("ignore")))
    left_out = {notes.BY_OPTIONS: sorted(others - set(candidates)), notes.EMPTY: [], notes.LABELS: []}
    numbers = body.grid.numbers[body.column(0).rows]
    is_plain = plain_columns(numbers, (*body.options.missing, *doubts.placeholders_in(numbers))).tolist()
    read = {}
    counters = [at for at in candidates if at not in asked + as_levels and _numbers_rows(body, at, numbers[:, at])]
    counters = counters[:-1] if counters == candidates else counters  # With nothing else, a count is what was meant.
    for index in candidates:
        name, position = body.names[index], index - (index > body.target)
        if index in counters:
            left_out[notes.LABELS].append(index)
            continue
        if is_plain[index] and index not in as_levels:
            read[Predictor(name, position)] = numbers[:, index]
            continue
        column = body.column(index)
        if index not in as_levels and _are_many_labels(body, column):
            left_out[notes.LABELS].append(index)
            continue
        column.check_formulas()
        is_words = index not in as_levels and column.holds_words()
        if not body.options.as_is:
            doubts.check_written_once(column, is_first=is_words and position == 0)
        values, levels = column.levels() if is_words or index in as_levels else (body.numbers(column), ())
        count = int(np.count_nonzero(~np.isnan(values)))
        are_labels = is_words and len(levels) > max(1, min(0.85 * count, max(count / 2, _MANY_LEVELS)))
        if is_words and (are_labels or len(levels) > _MANY_LEVELS) and share_a_unit(levels):
            column.numbers()  # These are measurements, and this names the first: "12 m" is neither label nor level.
        if are_labels or not count:
            left_out[notes.LABELS if count else notes.EMPTY].append(index)
        else:
            read[_noted(body, column, Predictor(name, position, levels), values)] = values
    reasons = [notes.columns_left_out([body.names[i] for i in which], why) for why, which in left_out.items() if which]
    if not read:
        raise no_predictor(body.grid.origin(0).name, reasons)
    body.notes += reasons
    return read


def _are_many_labels(body: Body, column: Column) -> bool:
    """Judged by the first rows, as reading each of a million names would take longer than the fit."""
    if not column.slots.max() > max(len(body.rows) / 2, _TELLING_ROWS):
        return False
    top = body.column(column.index, body.rows[:_TELLING_ROWS])
    return top.holds_words() and not share_a_unit(top.texts[1:])


def _noted(body: Body, column: Column, predictor: Predictor, values: Floats) -> Predictor:
    """With a note where its text was read in a way that the writer may not have meant."""
    name, _, levels, *_ = predictor
    if not levels and are_typed_dates(body.grid, column.index, body.rows[~np.isnan(values)]):
        ends = map(Calendar(coding="serial").label, (np.nanmin(values), np.nanmax(values)))
        body.notes.append(notes.as_dates(name, *ends))
        return predictor._replace(dates=column.date_habit())
    body.notes += [notes.gap_as_level(name, level) for level in levels if is_gap(folded(level))]
    if levels and (spellings := column.merged_by_case()):
        body.notes.append(notes.one_level(name, spellings))
    return predictor


def _numbers_rows(body: Body, index: int, values: Floats) -> bool:
    """Whether distinct whole numbers are an ID by their name. R and pandas save theirs under a blank header."""
    if body.head.header is None:
        return False
    name = folded(re.sub("(?<=[a-z])I[dD]$", " id", body.grid.label(body.head.header, index)))
    is_id = bool(_IDENTIFIER.fullmatch(name)) or (not name and index == (body.target == 0))
    if not (is_id or _COUNTER.fullmatch(name)) or (values % 1 != 0).any():
        return False
    steps = np.diff(np.sort(values))
    return (
        len(steps) > 1
        and bool(steps.all())
        and (is_id or np.mean(np.abs(np.diff(values)) == 1) > 0.7 or steps.max() == 1)
    )


def no_predictor(name: str, reasons: list[str]) -> UserError:
    return UserError(
        f"{name} has no column to predict from. Add one with numbers or categories. {' '.join(reasons)}".strip(),
        f"{name} に説明変数に使える列がありません。数値かカテゴリの列を加えてください。{''.join(reasons)}",
    )
