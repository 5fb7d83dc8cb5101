"""One column of a grid, read as numbers or as levels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.errors import Answer, Doubt, FitError, UserError
from xlregress.host import say
from xlregress.inputs.date_columns import DateHabit, dotted_months
from xlregress.inputs.dates import has_short_year
from xlregress.inputs.grid import Grid, runs, shortened
from xlregress.inputs.levels import find_levels, level_key, rank_of, with_alleles_apart
from xlregress.inputs.text import (
    UNSAVED,
    cased,
    folded,
    is_broken,
    is_code,
    is_gap,
    is_quantity,
    number_label,
    read_together,
    readings,
    with_multiples,
)
from xlregress.table import Floats, Indices, Mask

LARGEST_NUMBER = 1e100  # Sums of squares of anything smaller stay finite.
_SETTLING = {"point": "0.5", "comma": "0,5"}
_MONTH = re.compile(r"\d\d?\.\d{4}")


@dataclass(frozen=True, eq=False)
class Column:
    """The cells of one column, at `rows`. Each distinct text is interpreted once."""

    grid: Grid
    index: int
    rows: slice | Indices
    header: str = ""
    missing: tuple[str, ...] = ()  # The user's own markers for a gap.
    decimal: str = ""  # The decimal mark, where the user, the file or a fit has settled it; "as is" for either.
    dates: DateHabit | None = None  # Of the fit that these cells are for.
    is_y: bool = False  # Which cannot be a category.

    def numbers(self) -> Floats:
        """NaN for a gap. Anything else that is not one number is an error that names its cell."""
        self.check_formulas()
        if self.has_text:
            self._check_text()
        values = self._values
        if max(np.fmax.reduce(values, initial=0.0), -np.fmin.reduce(values, initial=0.0)) >= LARGEST_NUMBER:
            at = int(np.argmax(np.abs(values) >= LARGEST_NUMBER))
            raise too_large(self.where(at), values[at])
        return values

    def usable_numbers(self) -> Floats:
        """NaN for every cell that is not one number, as predicting needs: a bad row must not stop the others."""
        return np.where(np.abs(self._values) < LARGEST_NUMBER, self._values, np.nan)

    def gaps(self, among_numbers: bool) -> Mask:
        """The cells that say "no value", as against those that cannot be read."""
        is_marked = np.array([is_gap(text, among_numbers) for text in self.texts])[self.slots]
        return np.where(np.isnan(self.cells), is_marked, np.isin(self.cells, _numbers_among(self.missing)))

    def holds_words(self) -> bool:
        """Whether this is a column of words, and not one of numbers with slips such as "12 m"."""
        if not self.has_text:
            return False
        words = self._is_word[self.slots]
        numbers = np.count_nonzero(~np.isnan(self._values))
        slips = np.count_nonzero(words & np.array([is_quantity(text) for text in self.texts])[self.slots])
        return bool(np.count_nonzero(words) > (numbers + 2 * slips if numbers else 0))

    def levels(self) -> tuple[Floats, tuple[str, ...]]:
        """Each row's place among the levels (NaN for a gap), and the levels: numbers first, then text, in order."""
        labels, slots = self._labels
        spelling: dict[str | float, str] = {}
        keys = with_alleles_apart(self._with_codes_apart(self._keys), labels)
        for key, label in zip(keys, labels, strict=True):
            if key is not None:
                spelling.setdefault(key, label)
        ordered = sorted(spelling, key=rank_of)
        place = {key: float(at) for at, key in enumerate(ordered)}
        places = np.array([np.nan if key is None else place[key] for key in keys])
        return places[slots], tuple(spelling[key] for key in ordered)

    def places_among(self, known: Sequence[str]) -> Floats:
        """Each row's place among levels that a fit learned: NaN for a gap or another level."""
        labels, slots = self._labels
        return np.array(find_levels(labels, self._keys, known), float)[slots]

    def date_habit(self) -> DateHabit:
        return DateHabit.of(self.texts, np.nanmin(self._values), np.nanmax(self._values))

    def merged_by_case(self) -> list[str]:
        """The first spellings that are one level although their case differs."""
        labels, _ = self._labels
        spellings: dict[object, dict[str, str]] = {}
        for key, label in zip(with_alleles_apart(self._keys, labels), labels, strict=True):
            if isinstance(key, str):
                spellings.setdefault(folded(label) + key, {}).setdefault(cased(label), label)
        return next((list(found.values())[:4] for found in spellings.values() if len(found) > 1), [])

    def check_formulas(self) -> None:
        if self.has_text and any(broken := [is_broken(text) for text in self.texts]):
            at = self.first(broken)
            if self.shown(at) == UNSAVED:
                raise UserError(
                    f"{self.where(at)}: the formula has no saved value. Open the file in Excel and save it.",
                    f"{self.where(at)}: 数式の値が保存されていません。ファイルを Excel で開いて保存し直してください。",
                )
            raise UserError(
                f"{self.where(at)}: the cell shows {self.shown(at)}. Repair its formula, or clear it to skip this row.",
                f"{self.where(at)}: セルが {self.shown(at)} になっています。数式を直すか、この行を除くならセルを空にしてください。",
            )

    def where(self, at: int) -> str:
        return self.grid.where(self._row(at), self.index, self.header)

    @property
    def option_name(self) -> str:
        """What an option can call this column."""
        is_plain = self.header and len(self.header) <= 30 and not re.search("[|｜;；=＝]", self.header)
        return self.header if is_plain else str(self.grid.origin(self.index).number)

    def _check_text(self) -> None:
        if self._is_word.any():
            at = self.first(self._is_word)
            where, shown, name = self.where(at), self.shown(at), self.option_name
            rows = np.arange(self.grid.height)[self.rows][self._is_word[self.slots]] + self.grid.first_row
            # A word that recurs is no slip of the hand, and nor is a sign.
            if np.count_nonzero(self.slots == self.slots[at]) > 1 or not any(map(str.isalnum, shown)):
                en, ja = (
                    f"If it marks a gap, add missing={shown} to the options.",
                    f"欠損ならオプション missing={shown} を加えます。",
                )
                if not self.is_y:
                    en, ja = f"{en} If a level, categories={name}", f"{ja}水準なら categories={name} を加えます。"
            elif len(rows) <= 5:
                skip = "skip_rows=" + "|".join(runs(rows))
                en, ja = (
                    f"Enter a number, or add the option {skip}",
                    f"数値を入れるか、オプション {skip} を加えてください。",
                )
            else:
                en, ja = "Enter numbers without words or units.", "単位や語を付けずに数値を入れてください。"
            count = np.count_nonzero(~np.isnan(self._values))
            others = f", but {count:,} other {'cell is a number' if count == 1 else 'cells are numbers'}"
            raise UserError(
                f'{where}: "{shown}" is text{others * bool(count)}. {en}',
                f"{where}: 「{shown}」は文字列です{f'が、ほかの {count:,} 個のセルは数値です' * bool(count)}。{ja}",
            )
        if any(is_open := [len(meanings) > 1 for meanings in self._meanings]):
            where, shown = self.where(at := self.first(is_open)), self.shown(at)
            if {"point", "comma"} <= readings(folded(shown)).keys() and self.decimal not in _SETTLING:
                mark, other = ("comma", "point") if "," in shown else ("point", "comma")
                question = say(
                    f'{where}: "{shown}" could be two different numbers. Does its mark set off decimals?',
                    f"{where}: 「{shown}」は 2 通りの数に読めます。区切りは小数点ですか。",
                )
                decimals = Answer(say("Decimals", "小数点"), f"decimal={mark}")
                raise Doubt(question, decimals, Answer(say("Thousands", "桁区切り"), f"decimal={other}"))
            raise ambiguous(where, shown)

    def _with_codes_apart(self, keys: list[str | float | None]) -> list[str | float | None]:
        """Text that spells one number in two ways, as "1.1" and "1.10" or "7" and "007" do, holds two codes."""
        labels, slots = self._labels
        numbers = len(labels) - len(self._codes)
        texts = {at: folded(labels[at]) for at in range(numbers, len(labels))}
        codes = {at: re.sub(r"\.0+$", "", text) for at, text in texts.items() if is_code(text)}  # "1.0" is only 1.
        spellings: Counter[object] = Counter(map(float, set(codes.values())))
        for at, code in codes.items():
            if re.search(r"\.\d*[1-9]0+$", code) and keys[at] in keys[:numbers] and keys[at] is not None:
                where, number = self.where(int(np.argmax(slots == at))), number_label(float(code))
                raise UserError(
                    f'{where}: "{code}" could be the number {number}, which the column also holds, or a code of its own. '
                    "Enter both as numbers for one level, or both as text for two.",
                    f"{where}: 「{code}」は同じ列にある数値 {number} とも、別のコードとも読めます。"
                    "同じ水準なら両方を数値で、別の水準なら両方を文字列で入力してください。",
                )
        padded = {at: code for at, code in codes.items() if code != number_label(float(code))}
        return [padded[at] if at in padded and spellings[key] > 1 else key for at, key in enumerate(keys)]

    def _row(self, at: int) -> int:
        return range(self.grid.height)[self.rows][at] if isinstance(self.rows, slice) else int(self.rows[at])

    def shown(self, at: int) -> str:
        return shortened(self.grid.label(self._row(at), self.index))

    def first(self, by_text: Sequence[bool] | Mask) -> int:
        """The first row whose text is marked."""
        return int(np.asarray(by_text)[self.slots].argmax())

    @cached_property
    def cells(self) -> Floats:
        """Those that are numbers as they stand."""
        return np.ascontiguousarray(self.grid.numbers[self.rows, self.index])

    @cached_property
    def has_text(self) -> bool:
        return len(self.grid.texts) > 1 and bool(self.grid.codes[self.rows, self.index].any())

    @cached_property
    def _codes(self) -> Indices:
        """The distinct codes, always with 0 for "no text"."""
        return np.union1d([0], self.grid.codes[self.rows, self.index])

    @cached_property
    def slots(self) -> Indices:
        return np.searchsorted(self._codes, self.grid.codes[self.rows, self.index])

    @cached_property
    def _labels(self) -> tuple[list[str], Indices]:
        """The distinct numbers and then the distinct texts, and each row's place among them."""
        numbers = self.cells
        distinct = np.unique(numbers[~np.isnan(numbers)])
        labels = [number_label(value) for value in distinct.tolist()]
        labels += [" ".join(self.grid.texts[code].split()) for code in self._codes.tolist()]
        return labels, np.where(np.isnan(numbers), len(distinct) + self.slots, np.searchsorted(distinct, numbers))

    @cached_property
    def _keys(self) -> list[str | float | None]:
        """Of the labels. None for a gap."""
        markers = {level_key(marker) for marker in self.missing}
        return [
            None
            if key in markers or (isinstance(key, str) and (is_gap(key, among_numbers=False) or is_broken(key)))
            else key
            for key in map(level_key, self._labels[0])
        ]

    @cached_property
    def texts(self) -> list[str]:
        """The distinct ones, folded. `slots` has each row's place among them."""
        markers = {folded(marker) for marker in self.missing}
        texts = [self.grid.texts[code] for code in self._codes.tolist()]
        texts = ["" if folded(text) in markers else text for text in texts] if markers else texts
        return list(map(folded, with_multiples(texts)))

    @cached_property
    def _meanings(self) -> list[tuple[float, ...]]:
        texts = list(self.texts)
        if any(re.search(r"[.,]\d{3}(?!\d)", text) for text in texts):
            # One more cell in the known convention settles the column as any other would. Without one, a whole number
            # such as 955 is cause to doubt "1.234".
            own = "comma" if any("," in text for text in texts) else "point"
            whole = np.abs(self.cells[(self.cells % 1 == 0) & (np.abs(self.cells) < 1000)])
            hint = _SETTLING.get(own if self.decimal == "as is" else self.decimal)
            texts.append(hint or (number_label(whole.max()) if len(whole) else ""))
        meanings = read_together(texts, lambda: self.grid.has_decimal_comma, self.dates)
        # Such a month cannot simply be read: among the rows to predict, a lone 11.2024 would pass for a number.
        months = dotted_months(self.texts)
        return [
            (*found, np.nan) if text in months and _MONTH.fullmatch(text) else found
            for text, found in zip(self.texts, meanings, strict=False)
        ]

    @cached_property
    def _is_word(self) -> Mask:
        return np.array(
            [not (meanings or is_gap(text)) for text, meanings in zip(self.texts, self._meanings, strict=True)]
        )

    @cached_property
    def _values(self) -> Floats:
        values = self.cells
        if self.has_text:
            typed = np.array([meanings[0] if len(meanings) == 1 else np.nan for meanings in self._meanings])
            values = np.where(np.isnan(values), typed[self.slots], values)
        if markers := _numbers_among(self.missing):
            values = np.where(np.isin(values, markers), np.nan, values)
        return values


def plain_columns(numbers: Floats, missing: Sequence[str]) -> Mask:
    """Which columns hold a usable number in every row. Most do, and need no reading one by one."""
    plain = np.maximum(numbers.max(axis=0, initial=0.0), -numbers.min(axis=0, initial=0.0)) < LARGEST_NUMBER
    return plain & ~np.isin(numbers, markers).any(axis=0) if (markers := _numbers_among(missing)) else plain


def _numbers_among(markers: Sequence[str]) -> list[float]:
    return [key for marker in markers if isinstance(key := level_key(marker), float)]


def ambiguous(where: str, text: str) -> UserError:
    if _MONTH.fullmatch(text):
        return UserError(
            f'{where}: "{text}" could be a month or a number. Write months year first, as 2024-01, or enter a number.',
            f"{where}: 「{text}」は年月とも数値とも読めます。年月なら 2024-01 のように年から書き、数値なら数値として入力してください。",
        )
    if has_short_year(folded(text)):
        return UserError(
            f'{where}: "{text}" could be several dates, as no year of four digits shows. Write the dates as 2024-01-05.',
            f"{where}: 「{text}」は 4 桁の年がなく、どの日付か決められません。日付は 2024-01-05 のように書いてください。",
        )
    if "," in text or text.count(".") == 1:
        return UserError(
            f'{where}: "{text}" could be two different numbers, as its mark may set off thousands or decimals. '
            "Enter it as a number, without a thousands separator.",
            f"{where}: 「{text}」は区切りが桁区切りか小数点か分からず、2 通りの数に読めます。桁区切りなしの数値で入力してください。",
        )
    return UserError(
        f'{where}: in "{text}" the day and the month cannot be told apart. Write the dates year first, as 2024-01-05.',
        f"{where}: 「{text}」は月と日の区別がつきません。日付は 2024-01-05 のように年から書いてください。",
    )


def too_large(where: str, value: float) -> FitError:
    return FitError(
        f"{where}: {value:g} is past the limit of {LARGEST_NUMBER:g}. Correct it, or change the units.",
        f"{where}: {value:g} は上限の {LARGEST_NUMBER:g} を超えています。値か単位を見直してください。",
    )
