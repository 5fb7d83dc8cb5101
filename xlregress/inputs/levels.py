"""When two spellings are one level, or one name."""

import math
import re
import unicodedata
from collections.abc import Sequence

from xlregress.inputs.text import folded, is_bare_word, is_code, is_gap, read_together

_PAIRS = re.compile(r"(?:([a-z])/?\1 ?)+")


def level_key(label: str) -> str | float:
    """Equal for two spellings of one level or name, such as "Low " and "low.", or "２" and 2."""
    text = folded(label)
    if is_bare_word(text):
        return text
    [meanings] = read_together([text])
    # Long digit strings are codes, which a double cannot keep apart.
    if len(meanings) == 1 and not (len(text) > 15 and text.isdigit()):
        return meanings[0]
    return text if is_gap(text) else text.rstrip(".,。、") or text


def find_levels(labels: Sequence[str], known: Sequence[str]) -> list[float]:
    """Each label's place among the levels, or NaN. Levels that share a key, as 1.1 and 1.10 do, go by their spelling."""
    found = [math.nan] * len(labels)
    for form in (level_key, folded, cased):
        place: dict[str | float, float] = {}
        for at, key in enumerate(map(form, known)):
            place[key] = math.nan if key in place else at
        found = [
            place.get(form(label), math.nan) if math.isnan(at) else at for label, at in zip(labels, found, strict=True)
        ]
        if len(place) == len(known):
            break
    return found


def with_alleles_apart(keys: list[str | float | None], labels: list[str]) -> list[str | float | None]:
    """Case counts in a column of genotypes, which shows by a pair of one letter in both cases, as in AA, Aa, aa."""
    pairs = {at: cased(labels[at]) for at, key in enumerate(keys) if isinstance(key, str) and _PAIRS.fullmatch(key)}
    if all(label.isupper() or label.islower() for label in pairs.values()):
        return keys
    return [pairs.get(at, key) for at, key in enumerate(keys)]


def cased(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split())


def rank_of(key: str | float) -> tuple[bool, str | float, str]:
    """Numbers and codes by their size, and then words."""
    is_word = isinstance(key, str) and not is_code(key)
    return is_word, key if is_word else float(key), str(key)
