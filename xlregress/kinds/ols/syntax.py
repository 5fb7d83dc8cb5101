"""Reading an item of terms=, such as `log(income)`, `age^2` or `sex*education`.

    sum     = crossed ("+" crossed)*        a+b is the same as a|b
    crossed = product ("*" product)*        a*b is a, b and a:b
    product = power (":" power)*
    power   = atom ("^" number)?
    atom    = name | function? "(" (name ("+" | "-") number | sum) ")"

Wherever a name may stand, the longest header that fits is taken first, whatever signs it holds.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from xlregress.errors import FitError, UserError
from xlregress.host import Words
from xlregress.inputs.grid import shortened
from xlregress.inputs.layout import MAX_COLUMNS
from xlregress.inputs.levels import level_key
from xlregress.inputs.text import folded, nearest
from xlregress.kinds.ols.entries import FUNCTIONS, Entry, Factor, multiplied
from xlregress.table import LONGEST_TEXT

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_SIGN = re.compile(r"[-+*×:^)]|$")
_OPENING = re.compile(rf"({'|'.join(FUNCTIONS)}|ln|i|) ?\(")
_SHIFT = re.compile(rf"([-+]) ?({_NUMBER}) ?\)")
_POWER = re.compile(rf"(?:\^|\*\*) ?(?:(-?{_NUMBER})|\( ?(-?{_NUMBER}) ?(?:/ ?([1-9]\d?) ?)?\))")
_SYNONYMS = {"ln": "log", "i": ""}  # R writes a power as I(x^2).
_HIGHEST_POWER, _MOST_BRACKETS = 20, 10
_SYNTAX = Words(
    "Write terms as log(a), sqrt(a), a^2, a:b or a*b, and join them with |.",
    "項は log(a)、sqrt(a)、a^2、a:b、a*b のように書き、| でつないでください。",
)


class Syntax:
    """A factor's column is a place among `names`."""

    def __init__(self, names: Sequence[str], asked_by: str) -> None:
        self._names, self._asked_by = names, asked_by
        self._places = {level_key(name): at for at, name in enumerate(names)}

    def is_quadratic(self, item: str) -> bool:
        return folded(item) == "quadratic" and "quadratic" not in self._places

    def read(self, item: str) -> list[Entry]:
        if (column := self._places.get(level_key(item))) is not None:
            return [(Factor(column),)]
        # Folding makes x² into x2, which suits a header such as "area (m²)" but not a power.
        raised = re.sub("[²³]", lambda found: f"^{folded(found[0])}", item)
        try:
            return self._whole(item, raised)
        except UserError:
            if raised == item:
                raise
            return self._whole(item, item)

    def _whole(self, item: str, text: str) -> list[Entry]:
        self._item, self._depth = item, 0
        self._rest = " ".join(map(folded, text.replace("−", "-").split()))
        entries = self._sum()
        if self._rest:
            raise self._unreadable()
        return entries

    def _sum(self) -> list[Entry]:
        return self._joined(self._crossed, r"\+", lambda left, right: left + right)

    def _crossed(self) -> list[Entry]:
        return self._joined(self._product, "[*×]", lambda left, right: left + right + self._pairs(left, right))

    def _product(self) -> list[Entry]:
        return self._joined(self._power, ":", self._pairs)

    def _joined(
        self, read: Callable[[], list[Entry]], sign: str, join: Callable[[list[Entry], list[Entry]], list[Entry]]
    ) -> list[Entry]:
        entries = read()
        while self._take(sign):
            entries = join(entries, read())
        return entries

    def _pairs(self, left: list[Entry], right: list[Entry]) -> list[Entry]:
        if len(left) * len(right) > MAX_COLUMNS:
            raise too_many_terms(len(left) * len(right))
        return [entry for first in left for second in right if (entry := multiplied(first, second))]

    def _power(self) -> list[Entry]:
        entries = self._atom()
        if not (found := self._take(_POWER)):
            return entries
        power = float(f"{float(found[1] or found[2]) / float(found[3] or 1):.15g}")
        factor = self._single(entries)
        if not 0 < abs(power) <= _HIGHEST_POWER or factor.power != 1:
            raise self._error(
                f"Give a column one power, from -{_HIGHEST_POWER} to {_HIGHEST_POWER} and not 0.",
                f"べき指数は 1 つだけ、-{_HIGHEST_POWER} から {_HIGHEST_POWER} の 0 以外の数にしてください。",
            )
        return [(replace(factor, power=power),)]

    def _atom(self) -> list[Entry]:
        if (column := self._name()) is not None:
            return [(Factor(column),)]
        if not (opening := self._take(_OPENING)):
            raise self._unknown()
        function, inside = _SYNONYMS.get(opening[1], opening[1]), self._rest
        if (column := self._name()) is not None and (shift := self._take(_SHIFT)):
            return [(Factor(column, function, float(f"{float(shift[1] + shift[2]):.15g}")),)]
        self._rest, self._depth = inside, self._depth + 1
        entries = self._sum() if self._depth < _MOST_BRACKETS else []
        if not entries or not self._take(r"\)"):
            raise self._unreadable()
        self._depth -= 1
        if not function:
            return entries
        if (factor := self._single(entries)) != Factor(factor.column):
            raise self._unreadable()
        return [(Factor(factor.column, function),)]

    def _name(self) -> int | None:
        for end in reversed([sign.start() for sign in _SIGN.finditer(self._rest, 1, LONGEST_TEXT)]):
            if (column := self._places.get(level_key(self._rest[:end]))) is not None:
                self._rest = self._rest[end:]
                return column
        return None

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.match(pattern, self._rest):
            self._rest = self._rest[found.end() :].lstrip()
        return found

    def _single(self, entries: list[Entry]) -> Factor:
        if len(entries) != 1 or len(entries[0]) != 1:
            raise self._unreadable()
        return entries[0][0]

    def _unknown(self) -> UserError:
        name = re.split(r"[+*×:^]|\)" if self._depth else "[+*×:^]", self._rest)[0].strip()
        hint = nearest(name, self._names)
        if not name or (
            re.search("[(/,~]", name) and not (re.search("[(/,~]", folded(hint)) and folded(hint)[0] == name[0])
        ):
            return self._unreadable()
        return UserError(
            f'{self._asked_by}: there is no column "{shortened(name)}". Did you mean "{shortened(hint)}"?',
            f"{self._asked_by}: 「{shortened(name)}」という列はありません。「{shortened(hint)}」ではありませんか。",
        )

    def _unreadable(self) -> UserError:
        return self._error(*_SYNTAX)

    def _error(self, en: str, ja: str) -> UserError:
        item = shortened(self._item)
        return UserError(
            f'{self._asked_by}: "{item}" cannot be read as a term. {en}',
            f"{self._asked_by}: 「{item}」は項として読めません。{ja}",
        )


def too_many_terms(count: int) -> FitError:
    return FitError(
        f"options: degree= or terms= makes {count:,} terms, past the limit of {MAX_COLUMNS:,}. "
        "Use fewer powers or products, or choose fewer columns with columns=.",
        f"options: degree= か terms= の指定で項が {count:,} 個になり、上限の {MAX_COLUMNS:,} 個を超えます。"
        "べき乗や積を減らすか、columns= で列を絞ってください。",
    )
