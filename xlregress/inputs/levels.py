"""When two spellings are one level, or one name."""

import math
import re
from collections.abc import Iterable, Sequence

from xlregress.inputs.text import cased, folded, is_bare_word, is_code, is_gap, read_together

_PAIRS = re.compile(r"(?:([a-z])/?\1 ?)+")


def level_key(label: str) -> str | float:
    """Equal for two spellings of one level or name, such as "Low " and "low.", or "２" and 2."""
    if label.isascii() and label.isdigit() and len(label) <= 15:  # A column of groups may hold many thousands.
        return float(label)
    text = folded(label)
    if is_bare_word(text):
        return text
    [meanings] = read_together([text])
    # Long digit strings are codes, which a double cannot keep apart.
    if len(meanings) == 1 and not (len(text) > 15 and text.isdigit()):
        return meanings[0]
    return text if is_gap(text) else text.rstrip(".,。、") or text


def find_levels(labels: Sequence[str], keys: Sequence[str | float | None], known: Sequence[str]) -> list[float]:
    """Each label's place among the levels, by its key. NaN for another level, or for a gap, whose key is None.

    Levels that share a key, as 1.1 and 1.10 do, go by their spelling.
    """
    place = _places(map(level_key, known))
    found = [math.nan if key is None else place.get(key, math.nan) for key in keys]
    for spelling in (folded, cased):
        if len(place) == len(known):
            break
        place = _places(map(spelling, known))
        for at, (label, key) in enumerate(zip(labels, keys, strict=True)):
            if key is not None and math.isnan(found[at]):
                found[at] = place.get(spelling(label), math.nan)
    return found


def _places(keys: Iterable[str | float]) -> dict[str | float, float]:
    """NaN for a key that stands more than once."""
    place: dict[str | float, float] = {}
    for at, key in enumerate(keys):
        place[key] = math.nan if key in place else at
    return place


def with_alleles_apart(keys: list[str | float | None], labels: list[str]) -> list[str | float | None]:
    """Case counts in a column of genotypes, which shows by a pair of one letter in both cases, as in AA, Aa, aa."""
    pairs = {at: cased(labels[at]) for at, key in enumerate(keys) if isinstance(key, str) and _PAIRS.fullmatch(key)}
    if all(label.isupper() or label.islower() for label in pairs.values()):
        return keys
    return [pairs.get(at, key) for at, key in enumerate(keys)]


def rank_of(key: str | float) -> tuple[bool, str | float, str]:
    """Numbers and codes by their size, and then words."""
    is_word = isinstance(key, str) and not is_code(key)
    return is_word, key if is_word else float(key), str(key)
