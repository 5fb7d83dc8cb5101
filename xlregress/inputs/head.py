"""Where a table's body starts, and which of the rows above it names the columns.

The body starts at the first row whose cells agree in kind with the columns under them. A row of words over numbers
belongs to the head. So does a row of numbers that count or date the columns.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from xlregress.errors import Answer, Doubt, UserError
from xlregress.host import say
from xlregress.inputs import doubts
from xlregress.inputs.dates import RECENT_SERIALS
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.layout import HEAD_ROWS
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.text import folded, is_broken, is_gap, is_quantity, readings
from xlregress.table import Floats, Indices, Mask

_TELLING_ROWS = 32  # So many rows with numbers tell the kinds of the columns.
# A slip is a broken formula, or text that starts like a number, as "12 m" does.
GAP, NUMBER, DATE, SLIP, WORD = range(5)
_ABOUT_COLUMNS = ("code", "weight", "unit", "コード", "ウエイト", "ウェイト", "単位")


@dataclass(frozen=True)
class Head:
    header: int | None  # The row of names.
    rows: tuple[int, ...]  # Every row that may name a column, the header first.
    start: int  # Of the body.
    numeric: Mask  # The columns of numbers or dates.


@lru_cache(maxsize=4096)
def kind_of(text: str) -> int:
    text = folded(text)
    if is_gap(text):
        return GAP
    if found := readings(text):
        return NUMBER if found.keys() & {"point", "comma"} else DATE
    return SLIP if is_quantity(text) or is_broken(text) else WORD


def kinds_at(grid: Grid, rows: Indices, missing: tuple[str, ...] = ()) -> Indices:
    kinds = np.where(np.isnan(grid.numbers[rows]), GAP, NUMBER)
    codes = grid.codes[rows]
    if (has_text := codes != 0).any():
        markers = set(map(folded, missing))
        texts = map(grid.texts.__getitem__, codes[has_text].tolist())
        kinds[has_text] = [GAP if markers and folded(text) in markers else kind_of(text) for text in texts]
    return kinds


def find_head(grid: Grid, options: ReadOptions, y: int | None = None, header: int | None = None) -> Head:
    """`y` is the column to predict, and `header` a row that is known by its names. Without `y`, nothing is doubted."""
    rows = np.arange(min(grid.height, HEAD_ROWS))
    if options.skip_rows:
        rows = rows[~np.isin(rows + grid.first_row, options.skip_rows)]
    top = _Top(grid, rows[rows >= (header or 0)], options, y)
    if options.headers == "no" or not len(top.rows):
        return Head(None, (), 0, top.numeric)
    naming, start = top.naming_rows(is_named=header is not None)
    if not naming:
        return Head(None, (), start, top.numeric)
    # Titles have fewer names than the header, and so have the labels of groups of columns. Units come after it.
    names = {row: len({grid.label(row, at) for at in grid.filled_in(row)}) for row in naming}
    if header is None:
        blank = [row for row in range(naming[0], naming[-1]) if not grid.filled_in(row)]
        header = max(naming, key=lambda row: (names[row], sum(row > each for each in blank)))
    above = [header - 1] if header and len(grid.filled_in(header - 1)) > 1 else []
    return Head(header, (header, *(row for row in naming if row > header), *above), start, top.numeric)


class _Top:
    """The first rows of a table, by the kinds of their cells. Rows are counted among these, and not in the grid."""

    def __init__(self, grid: Grid, rows: Indices, options: ReadOptions, y: int | None) -> None:
        self.grid, self.options, self.y = grid, options, y
        for count in (2 * _TELLING_ROWS, HEAD_ROWS):
            self.rows, kinds = rows[:count], kinds_at(grid, rows[:count], options.missing)
            values = (kinds == NUMBER) | (kinds == DATE)
            counts = values.sum(axis=1)
            self.telling = values[:, y] if y is not None else 2 * counts > counts.max(initial=0)
            if self.telling.sum() >= _TELLING_ROWS or count >= len(rows):
                break
        told = kinds[self.telling]
        self.numeric = values[self.telling].sum(axis=0) > (told >= SLIP).sum(axis=0)
        # A date names a column of amounts, but is one more value in a column of dates or their serials.
        dates = kinds == DATE
        if dates.any():
            numbers = grid.numbers[self.rows[self.telling]]
            serials = (numbers > RECENT_SERIALS[0]) & (numbers < RECENT_SERIALS[1]) & (np.arange(grid.width) != y)
            dates &= 2 * ((told == DATE) | serials).sum(axis=0) < len(told)
        self.kinds = np.where(dates, WORD, kinds)
        self.odd = (self.kinds >= SLIP) & self.numeric
        self.even = values & ~dates & self.numeric

    def naming_rows(self, is_named: bool) -> tuple[list[int], int]:
        """The rows of the head that hold names, and where the body starts, both in the grid."""
        samples = self.telling & ~self.odd.any(axis=1)
        first = int(np.argmax(samples if samples.any() else self.telling)) if self.telling.any() else len(self.rows)
        first = first if is_named else self._under_details(first)
        naming = [at for at in range(first) if self._is_words(at)] if self.numeric.any() else self._first_words()
        naming = sorted({0, *naming}) if is_named else naming
        filled = [at for at in range(min(first + 4, len(self.rows))) if self.grid.filled_in(self.rows[at])]
        width = len(self.grid.filled_in(self.rows[first])) if first < len(self.rows) else 1
        has_header = is_named or any(len(self.grid.filled_in(self.rows[at])) >= min(width, 2) for at in naming)
        start = naming[-1] + 1 if naming else 0
        if not has_header:  # An empty row sets titles apart, whatever they hold.
            start = max([start, *(at + 1 for at in range(first) if at not in filled)])
        for at in filled:
            if at < start or (not self.kinds[at, self.numeric].any() and self.numeric.any()):
                continue
            if not ((self.options.headers == "yes" and not has_header) or self._heads_columns(at, has_header)):
                self._check_first_sample(at, has_header)
                break
            naming, start, has_header = [*naming * has_header, at], at + 1, True
        if self.y is not None and not has_header:  # A title can still name y.
            naming = [at for at in naming if self.odd[at, self.y] and at == start - 1]
        return self.rows[naming].tolist(), int(self.rows[start - 1]) + 1 if start else 0

    def _first_words(self) -> list[int]:
        """With no numbers to go by, a table starts with its names."""
        return np.flatnonzero((self.kinds == WORD).any(axis=1))[:1].tolist() * (self.y is not None)

    def _under_details(self, first: int) -> int:
        """A detail such as "Latitude, 35.6" passes for a sample, but for the header that follows an empty row."""
        for at in np.flatnonzero(self.odd.any(axis=1) & ~self.even.any(axis=1)).tolist():
            is_apart = at > first and not self.grid.filled_in(self.rows[at - 1])
            if is_apart and self.telling[:at].sum() < self.telling[at:].sum() and self.grid.width > 1:
                widths = [len(self.grid.filled_in(row)) for row in self.rows[: at + 1].tolist()]
                if max(widths[:-1]) < widths[-1] or not self.odd[:first].any():
                    return at + int(np.argmax(self.telling[at:]))
        return first

    def _is_words(self, at: int) -> bool:
        """Whether a row has names and no values. One odd cell may be a slip, above all beside a level."""
        odd = self.kinds[at, self.odd[at]]
        if self.even[at].any() or not len(odd) or all(map(is_broken, self._labels(at, self.odd[at]))):
            return False
        return len(odd) > 1 or (odd[0] == WORD and not self._has_level(at))

    def _has_level(self, at: int) -> bool:
        codes = self.grid.codes[self.rows]
        return bool(((codes[at + 1 :][self.telling[at + 1 :]] == codes[at]) & (self.kinds[at] >= SLIP)).any())

    def _labels(self, at: int, columns: Mask) -> list[str]:
        return [folded(self.grid.label(self.rows[at], index)) for index in np.flatnonzero(columns).tolist()]

    def _heads_columns(self, at: int, has_header: bool) -> bool:
        """Whether a row with numbers holds names all the same."""
        if has_header and self.options.as_is:
            return False
        grid, row = self.grid, int(self.rows[at])
        numbers = grid.numbers[row, self.even[at]]
        for place in np.flatnonzero(np.isnan(numbers)).tolist():
            numbers[place] = max(readings(self._labels(at, self.even[at])[place]).values())
        words = int(np.count_nonzero(self.kinds[at, self.odd[at]] == WORD))
        if not len(numbers) or not (words or _count(numbers) or _are_periods(numbers)):
            return False
        under = grid.numbers[self.rows[at + 1 :][self.telling[at + 1 :]]][:, self.even[at]]
        far, is_heading = _as_headings(numbers, under)
        if is_heading or (words and is_heading is None and not has_header):
            return True
        if not has_header and words and (words > 1 or not self._has_level(at)):
            names_y = self.y is not None and self.odd[at, self.y]
            if not (names_y or words > 1 or len(numbers) == 1 or far):
                return False
            is_run = _count(numbers) or (len(numbers) > 2 and np.ptp(np.diff(np.sort(numbers))) == 0)
            if grid.is_joined and self.y is not None and not (far or is_run):
                is_one_sided = words == 1 if names_y else len(numbers) == 1 and self.even[at, self.y]
                if is_one_sided:
                    raise _a_row_apart(grid, row, int(np.argmax(self.odd[at])), int(np.argmax(self.even[at])))
            return True
        if is_heading is None and self.y is not None and not self.options.as_is:
            shown, where = shortened(", ".join(self._labels(at, self.even[at]))), grid.where_rows([row])
            question = say(
                f"{where}: are {shown} headings, and not values?", f"{where}: {shown} は値ではなく見出しですか。"
            )
            if has_header:
                raise doubts.about_rows(grid, [row], question)
            raise Doubt(
                question, Answer(say("Headings", "見出し"), "headers=yes"), Answer(say("Values", "値"), "headers=no")
            )
        return False

    def _check_first_sample(self, at: int, has_header: bool) -> None:
        """Rows of codes or weights have numbers, but start with a word where the samples have their period."""
        if not self.y or not has_header or self.options.as_is or self.kinds[at, 0] != WORD or not self.telling[at]:
            return
        places = at + np.flatnonzero(self.telling[at:])
        stubs = [folded(self.grid.label(row, 0)) for row in self.rows[places].tolist()]
        count = int(np.argmax(self.kinds[places, 0] != WORD))
        if not (self.numeric[0] or sum(stub[:4].isdigit() for stub in stubs[count:]) > max(count, len(stubs) / 2)):
            y = self.grid.numbers[self.rows[places], self.y]
            low, high = np.fmin.reduce(y[4:], initial=np.inf), np.fmax.reduce(y[4:], initial=-np.inf)
            about = [
                stub.endswith(_ABOUT_COLUMNS) and not low <= y[place] <= high for place, stub in enumerate(stubs[:4])
            ]
            count = len(about) - about[::-1].index(True) if any(about) else 0
        rows = self.rows[places[:count]].tolist()
        if rows:
            where, shown = self.grid.where(rows[0], 0), shortened(self.grid.label(rows[0], 0))
            question = say(
                f'{where}: does "{shown}" start rows that describe the columns, and are not samples?',
                f"{where}: 「{shown}」からの行は、データではなく列の説明ですか。",
            )
            raise doubts.about_rows(self.grid, range(rows[0], rows[-1] + 1), question)


def _count(numbers: Floats) -> bool:
    """Whether these are 1, 2, 3, or (1), (2), (3), which a sheet takes for negative. y may stand apart."""
    sizes = np.sort(np.abs(numbers))
    return len(sizes) > 1 and sizes[0] in (0, 1, 2) and bool(np.all(np.diff(sizes) == 1))


def _are_periods(numbers: Floats) -> bool:
    low, high = numbers.min(), numbers.max()
    spans = (1900, 2100), RECENT_SERIALS, (1900_01, 2100_12), (1900_01_01, 2100_12_31)
    return any(first <= low and high <= last for first, last in spans) and not (numbers % 1).any()


def _as_headings(numbers: Floats, under: Floats) -> tuple[bool, bool | None]:
    """Whether all are far from the values under them, and whether they are headings. None where that is in doubt."""
    if len(under) < 3 or np.isnan(under).all():
        return False, False
    low, high, count = np.fmin.reduce(under), np.fmax.reduce(under), len(numbers)
    outside = not ((numbers >= low) & (numbers <= high)).any()
    is_near = (numbers <= 2 * high - low) & (numbers >= 2 * low - high) & ~(4 * np.abs(numbers) < low)
    far = not is_near.any() and not (numbers % 0.5).any() and (count > 2 or numbers.min() >= 100)
    if _count(numbers):
        if numbers.max() < 0 <= np.nanmin(under) or (far and count > 2):
            return far, True
        is_unlike = (outside and count > 3) or np.mean(under % 1 > 0) > 0.7
        return far, None if count > 2 and is_unlike else False
    if not _are_periods(numbers) or 2 * sum(map(_are_periods, np.nan_to_num(under))) > len(under):
        return far, False
    steps = np.diff(np.sort(numbers))
    is_year = numbers.max() < 3000
    usual = (1, 2, 5, 10) if is_year else (1, 7, 28, 29, 30, 31, 89, 90, 91, 92, 100, 365, 366)
    is_regular = count > 1 and bool(np.isin(steps, usual).all())
    if (is_regular and (outside or (count > 2 and np.ptp(steps) <= 3))) or (is_year and far and count > 1):
        return far, True
    is_recent = numbers.min() >= 1990 and numbers.max() <= 2035
    return far, None if (is_recent and (far or is_regular)) or (is_regular and count > 2) else False


def _a_row_apart(grid: Grid, row: int, named: int, other: int) -> UserError:
    where, name, value = grid.where(row, named), shortened(grid.label(row, named)), shortened(grid.label(row, other))
    beside = grid.origin(other).name
    return UserError(
        f'{where}: "{name}" is text, but {beside} starts with the value {value}. Are the ranges a row apart? '
        f"Select the same rows for both. If {value} is a name, add headers=yes",
        f"{where}: 「{name}」は文字列ですが、{beside} は値 {value} から始まっています。範囲が 1 行ずれていませんか。"
        f"同じ行を選んでください。{value} が見出しなら headers=yes を加えてください。",
    )
