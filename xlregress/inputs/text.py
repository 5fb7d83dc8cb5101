"""What a piece of text means: a gap, a number, a date, or a word."""

import difflib
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from xlregress.inputs.date_columns import DateHabit, settled_years
from xlregress.inputs.dates import date_readings, has_short_year
from xlregress.table import fitting_a_cell

UNSAVED = "#UNSAVED!"  # Stands for a formula in a file that holds no value for it.
# A file has its errors in the language of the Excel that saved it: #VALUE!, #WERT!, #スピル!.
_BROKEN = re.compile(r"#([^\W\d]+(/0)?[!?]|getting_data|#+)")
_GAPS = {"", "#n/a", "#nv", "n/a", "n.a.", "nan", "null", "<na>", ".", "..", "...", "?", "欠測", "欠損"}
# Among categories these can be levels: North America, no treatment, a negative test.
_GAPS_AMONG_NUMBERS = _GAPS | {"na", "nd", "n.d.", "none", "missing", "-", "--", "---", "–", "—", "―", "ー", "不明"}
_GAPS_AMONG_NUMBERS |= {"***", "****", ":"}

_SIGNS = {"Sc", "Pd", "Pe", "Pf", "Po"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_PLAIN = re.compile(r"[+-]?(\d+|(0?|\d{4,})\.\d+|\d+\.(\d{0,2}|\d{4,}))(e[+-]?\d+)?", re.ASCII)
# A backslash is the yen sign of Shift-JIS.
_DRESSED = re.compile(
    r"'?(?P<open>\()?(?P<sign>[-+−–▲△])? ?(?P<before>[$¥€£₹₩\\])? ?(?P<late_sign>[-−(])?"
    r"(?P<digits>[\d.,]+(?:[ '’]\d[\d.,]*)*)(?P<exponent>e[+-]?\d+)? ?(?P<after>[%€$円])?(?P<close>\))?",
    re.ASCII,
)
_MULTIPLE = re.compile(r"([-+]?[$¥€£]?\d[\d.,]*)([kKMB千万億]|[bm]n)")
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "mn": 6, "bn": 9, "千": 3, "万": 4, "億": 8}
_CONVENTIONS = {
    "point": (re.compile(r"(\d*|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"), "."),
    "comma": (re.compile(r"(\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d+)?"), ","),
}


def folded(text: str) -> str:
    """The form in which two spellings of one name or level are equal: width, case and spacing are dropped."""
    return cased(text).casefold()


def cased(text: str) -> str:
    """`folded`, but with the case kept."""
    text = fitting_a_cell(text)  # As a model table holds it.
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def nearest(typed: str, known: Iterable[str]) -> str:
    """The known name that a mistyped one is most like."""
    by_folded = {folded(name): name for name in known}
    return by_folded[difflib.get_close_matches(folded(typed)[:100], by_folded, n=1, cutoff=0)[0]]


def number_label(value: float) -> str:
    """A number that serves as a name or a level, to the 15 digits that a sheet keeps."""
    return f"{value + 0.0:.15g}"


def is_broken(text: str) -> bool:
    """Whether folded text is the error of a broken formula."""
    return text.startswith("#") and _BROKEN.fullmatch(text) is not None


def is_gap(text: str, among_numbers: bool = True) -> bool:
    """Whether folded text says "no value"."""
    return text in (_GAPS_AMONG_NUMBERS if among_numbers else _GAPS)


def is_quantity(text: str) -> bool:
    """Whether folded text starts like a number, as "12 m" and "<0.5" do."""
    return re.match(r"[-+<>~≤≥約]? ?\.?\d", text) is not None


def share_a_unit(texts: Iterable[str]) -> bool:
    """Whether each text is a number with the same unit after it, or the same sign before it."""
    parts = [re.fullmatch(r"[-+]?[\d.,]+ ?(\D+\d?)|(\D+)[\d.,]+", folded(text)) for text in texts]
    if not all(parts) or len(units := {part.groups() for part in parts if part}) != 1:
        return False
    # Letters before a number make an ID. A currency is a symbol, or punctuation if a file's encoding was mistaken.
    [(after, before)] = units
    return bool(after) or any(not mark.isascii() and unicodedata.category(mark) in _SIGNS for mark in before)


def with_multiples(texts: Sequence[str]) -> Sequence[str]:
    """If a column's words are all amounts such as 1.20K and 3.5M, each as 1.20e3. Alone, 3B or 0.5M may be a level."""
    found = {text: _MULTIPLE.fullmatch(text.strip()) for text in texts if text.rstrip().endswith(tuple(_POWERS))}
    if not all(found.values()) or not any(re.search(r"[^MB]$|\.\d\d|[$¥€£]", text) for text in found):
        return texts
    if any(is_word(text) for text in texts if text not in found):
        return texts
    return [f"{parts[1]}e{_POWERS[parts[2]]}" if (parts := found.get(text)) else text for text in texts]


def is_bare_word(text: str) -> bool:
    """A quick test of folded text, which most names and levels pass: it can be no number and no date."""
    return text.isascii() and text.isidentifier() and text not in ("true", "false")


def is_code(text: str) -> bool:
    """Whether text is bare digits, whose zeros may tell it from another level, as in "007" and "1.10"."""
    return re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) is not None


def is_word(text: str) -> bool:
    """Whether text is neither a gap, an error, a number nor a date."""
    text = folded(text)
    return not (is_gap(text) or is_broken(text) or readings(text))


def readings(text: str) -> dict[str, float]:
    """The number that folded text stands for under each convention that allows it. Empty for a word."""
    if is_bare_word(text):
        return {}
    if text in ("true", "false"):
        return dict.fromkeys(_CONVENTIONS, float(text == "true"))
    if _PLAIN.fullmatch(text):
        return {"point": float(text)} if "." in text else dict.fromkeys(_CONVENTIONS, float(text))
    return _number_readings(text) or date_readings(text)


def _number_readings(text: str) -> dict[str, float]:
    parts = _DRESSED.fullmatch(text)
    if not parts or not parts["digits"].strip(".,"):
        return {}
    signs = [parts[name] for name in ("open", "sign", "late_sign") if parts[name]]
    if len(signs) > 1 or ("(" in signs) != bool(parts["close"]):
        return {}
    sign = -1.0 if signs and signs != ["+"] else 1.0
    exponent = int((parts["exponent"] or "e0")[1:8]) - (2 if parts["after"] == "%" else 0)
    found = {}
    for convention, (pattern, mark) in _CONVENTIONS.items():
        if pattern.fullmatch(parts["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(mark, ".")
            found[convention] = sign * float(f"{digits}e{exponent}")
    # Whoever writes yen, pounds, a leading dollar or a triangle for minus groups thousands with commas.
    if "point" in found and (parts["before"] not in (None, "€") or parts["after"] == "円" or signs in (["▲"], ["△"])):
        return {"point": found["point"]}
    return found


def read_together(
    texts: Sequence[str], is_doubtful: Callable[[], bool] = bool, habit: DateHabit | None = None
) -> list[tuple[float, ...]]:
    """The numbers that each folded text of one column can mean: none for a word, several where it is ambiguous.

    The column settles what a cell leaves open: "1,234" beside "2.5" is a thousand, 01/02/2024 beside 25/02/2024 is
    in February. "1.234" is a decimal, unless the column or the caller has cause to doubt it. `habit` is that of
    the fit that these cells are for.
    """
    found = [readings(text) for text in texts]
    allowed = {frozenset(reading) for reading in found if reading}
    agreed = frozenset.intersection(*allowed) if allowed else frozenset()
    order, first_year = habit or DateHabit()
    agreed = frozenset([order]) if order in agreed else agreed
    is_open = "comma" in agreed and any("." in text for text in texts)
    point_is_usual = not (is_open and (_look_grouped(texts) or is_doubtful()))
    meanings: list[tuple[float, ...]] = []
    for text, reading in zip(texts, found, strict=True):
        if point_is_usual and "point" in agreed and "point" in reading and "," not in text:
            meanings.append((reading["point"],))
        else:
            meanings.append(tuple({reading[name] for name in agreed or reading if name in reading}))
    has_dates = any(each - _CONVENTIONS.keys() for each in allowed)
    return _with_years_settled(texts, meanings, first_year) if has_dates else meanings


def _with_years_settled(
    texts: Sequence[str], meanings: list[tuple[float, ...]], first_year: int
) -> list[tuple[float, ...]]:
    pairs = list(zip(texts, meanings, strict=True))
    settled = settled_years(
        {text: found[0] for text, found in pairs if len(found) == 1 and has_short_year(text)}, first_year
    )
    return [
        found if text not in settled else (*found, math.nan) if math.isnan(settled[text]) else (settled[text],)
        for text, found in pairs
    ]


def _look_grouped(texts: Sequence[str]) -> bool:
    """Euros, or "1.234" beside "955", or "1.200" beside "7": whoever fills three decimals does so on every number."""
    has_filling_zero = any(re.search(r"\.\d\d0$", text) for text in texts)
    return any("€" in text or re.fullmatch(r"-?\d+" if has_filling_zero else r"-?\d{3}", text) for text in texts)


def has_decimal_comma(texts: Iterable[str]) -> bool:
    return any(readings(folded(text)).keys() == {"comma"} for text in texts if "," in text)
