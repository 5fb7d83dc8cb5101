"""Options: "C=40; epsilon=0.1" as text, or keys beside values in a range."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, Self, TypeVar

from xlregress.errors import UserError
from xlregress.host import Language, Words, say
from xlregress.inputs.grid import read_grid, shortened
from xlregress.inputs.text import folded, is_broken, nearest, number_label
from xlregress.inputs.values import read_whole
from xlregress.table import Cell, ExcelError

Parser = Callable[[Cell, str], Any]

_SYNONYMS = {"true": "yes", "1": "yes", "はい": "yes", "false": "no", "0": "no", "いいえ": "no"}


def as_text(value: Cell, name: str = "") -> str:
    return number_label(value) if isinstance(value, float) else str(value).strip()


def choice(*choices: str) -> Parser:
    def parse(value: Cell, name: str) -> str:
        text = folded(as_text(value))
        for each in choices:
            if each.casefold() == _SYNONYMS.get(text, text):
                return each
        shown = shortened(as_text(value))
        raise UserError(
            f'{name} is "{shown}". Use one of: {", ".join(choices)}.',
            f"{name} が「{shown}」です。{'、'.join(choices)} のいずれかにしてください。",
        )

    return parse


def yes_or_no(value: Cell, name: str) -> bool:
    return choice("yes", "no")(value, name) == "yes"


def whole(least: int, most: int) -> Parser:
    return lambda value, name: read_whole(value, name, least, most)


def list_of(parse: Parser) -> Parser:
    def parse_all(value: Cell, name: str) -> tuple[Any, ...]:
        items = re.split("[|｜]", value) if isinstance(value, str) else [value]
        return tuple(dict.fromkeys(parse(item, name) for item in items if as_text(item)))

    return parse_all


def option(
    default: Any, parse: Parser, en: str, ja: str, applies: Callable[[Any], object] = bool, adds_up: bool = False
) -> Any:
    """A field of `Options`. `applies` tells from the other options whether this one can take effect.

    A list that `adds_up` may be given twice, so that a message's advice can be pasted after what is typed.
    """
    return field(
        default=default, metadata={"parse": parse, "help": Words(en, ja), "applies": applies, "adds_up": adds_up}
    )


names = list_of(as_text)

# Of every class of options, so that a key for another function can be told from a misspelling.
_keys_by_folded = {"language": "language"}
Chosen = TypeVar("Chosen", bound="Options")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field that `option` makes is a key. Whatever takes options declares them in a class derived from this."""

    given: frozenset[str] = frozenset()  # The keys that were typed, also with their defaults.
    language: Literal["en", "ja"] | None = option(
        None, choice("en", "ja"), "`en` or `ja`; in Excel, Excel's own", "表示言語（en、ja）。省略時は Excel の言語"
    )

    def __init_subclass__(cls) -> None:
        _keys_by_folded.update({key.casefold(): key for key, value in vars(cls).items() if isinstance(value, Field)})

    @classmethod
    @cache
    def declared(cls) -> dict[str, Field[Any]]:
        """The most particular options first."""
        every = {each.name: each for each in fields(cls) if each.metadata}
        return {
            key: every[key] for base in cls.__mro__ for key in vars(base).get("__annotations__", ()) if key in every
        }

    def check(self) -> None:
        """Refuses values that contradict one another."""

    def idle_notes(self) -> list[str]:
        """Names the options that were given but cannot take effect."""
        idle = [
            key for key, each in self.declared().items() if key in self.given and not each.metadata["applies"](self)
        ]
        note = say(
            f"With these settings, {', '.join(idle)} {'has' if len(idle) == 1 else 'have'} no effect.",
            f"この設定では {'、'.join(idle)} は結果に影響しません。",
        )
        return [note] if idle else []

    def to(self, other: type[Chosen], **changes: Any) -> Chosen:
        """The options that both classes have, with these changes."""
        shared = {each.name: getattr(self, each.name) for each in fields(other) if hasattr(self, each.name)}
        return other(**shared | changes)

    def without(self, *keys: str) -> Self:
        """With these options back at their defaults."""
        defaults: dict[str, Any] = {key: self.declared()[key].default for key in keys}
        return replace(self, given=self.given - set(keys), **defaults)

    def cell(self, key: str) -> Cell:
        """The option's value as a cell that reads back as the same value."""
        value = getattr(self, key)
        if isinstance(value, tuple):
            return value[0] if len(value) == 1 else "|".join(map(str, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return float(value) if isinstance(value, int) else "" if value is None else value


def read_options(cells: object, wanted: type[Chosen]) -> Chosen:
    return options_from(_pairs(cells), wanted)


def read_each(cells: object, classes: Sequence[type[Options]]) -> tuple[Any, ...]:
    """One text as several classes of options. A key goes to every class that has it."""
    keys = [key for each in classes for key in each.declared()]
    pairs = [(_known_key(typed, keys), value) for typed, value in _pairs(cells)]
    return tuple(options_from((pair for pair in pairs if pair[0] in each.declared()), each) for each in classes)


def options_from(pairs: Iterable[tuple[str, Cell]], wanted: type[Chosen]) -> Chosen:
    declared = wanted.declared()
    values: dict[str, Any] = {}
    for typed, value in pairs:
        key = _known_key(typed, list(declared))
        if isinstance(value, ExcelError):
            raise _broken(value)
        if value == "":
            continue
        parsed = declared[key].metadata["parse"](value, f"options, {key}")
        if declared[key].metadata["adds_up"]:
            values[key] = tuple(dict.fromkeys(values.get(key, ()) + parsed))
        elif values.setdefault(key, parsed) != parsed:
            raise UserError(
                f"options gives {key} twice. Keep one, or join several values with |.",
                f"options に {key} が 2 回あります。1 つにするか、複数の値を | でつないでください。",
            )
    options = wanted(given=frozenset(values), **values)
    options.check()
    return options


def stated_language(cells: object) -> Language | None:
    """The language that options ask for. It is read apart, so that errors in the other options come in it too."""
    with suppress(UserError):
        for key, value in _pairs(cells):
            if folded(key) == "language":
                return options_from([(key, value)], Options).language
    return None


def _known_key(typed: str, keys: Sequence[str]) -> str:
    key = _keys_by_folded.get(folded(typed))
    if key is None:
        raise UserError(
            f'options has the unknown key "{shortened(typed)}". Did you mean {nearest(typed, keys)}?',
            f"options の「{shortened(typed)}」というキーはありません。{nearest(typed, keys)} ではありませんか。",
        )
    if key not in keys:
        raise UserError(
            f"options: {key} does not apply to this function. Remove it.",
            f"options: {key} はこの関数では使えません。削除してください。",
        )
    return key


def _pairs(cells: object) -> Iterable[tuple[str, Cell]]:
    if cells is None or isinstance(cells, str):
        yield from _pairs_in(cells or "")
        return
    grid = read_grid(cells, "options")
    if grid.numbers.size > 1000:
        raise UserError(
            f"options is {grid.height:,} x {grid.width:,} cells. Select only the keys and their values.",
            f"options が {grid.height:,} 行 {grid.width:,} 列あります。キーと値だけを選んでください。",
        )
    if grid.height == 2 < grid.width:
        grid = grid.turned()
    # A column of values that are all blank has been trimmed.
    rows = grid.extended(0, min(grid.given[1], 2)).cells()
    # Excel 2016 fills an array formula's range with #N/A below a result that is shorter, as SVR_TUNE's may be.
    while len(rows) > 2 and rows[-1] == [ExcelError.NA] * 2:
        rows.pop()
    for row in rows:
        if len(row) == 2 and not re.search("[=＝]", str(row[0])):
            if row != ["", ""]:
                yield _checked(as_text(row[0])), row[1]
        else:
            yield from (pair for cell in row for pair in _pairs_in(as_text(cell)))


def _pairs_in(text: str) -> Iterable[tuple[str, str]]:
    # Besides ";", a comma or a space ends a value where another key follows. Elsewhere a comma may be a decimal mark.
    separator = rf"(?i)[;；\n]|[,，、\s](?=(?:{'|'.join(_keys_by_folded)})\s*[=＝])"
    return (_pair(item) for item in re.split(separator, text) if item.strip())


def _pair(item: str) -> tuple[str, str]:
    key, *value = re.split("[=＝]", _checked(item), maxsplit=1)
    if not value:
        shown = shortened(item.strip())
        raise UserError(
            f'options: "{shown}" is not key=value. Write options as "C=40; epsilon=0.1", and lists as 1|4|16.',
            f'options: 「{shown}」が キー=値 の形ではありません。"C=40; epsilon=0.1" のように書き、複数の値は 1|4|16 とします。',
        )
    return key.strip(), value[0].strip().rstrip(",，、")


def _checked(text: str) -> str:
    if is_broken(folded(text)) or text == str(ExcelError.NA):
        raise _broken(text)
    return text


def _broken(error: object) -> UserError:
    return UserError(
        f"options holds the error {error}. Repair the formula that gives it.",
        f"options にエラー {error} があります。元の数式を直してください。",
    )
