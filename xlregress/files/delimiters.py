"""What separates the fields of a text file, where a comma may also be a part of a number."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from xlregress.errors import UserError
from xlregress.inputs.grid import shortened
from xlregress.inputs.text import folded, is_word, readings

_DELIMITERS = "\t;|,"  # In a tie the first wins: a comma may also be a decimal mark.


def records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(map(str.strip, lines) if delimiter == " " else lines, delimiter=delimiter, skipinitialspace=True)


def has_number(fields: list[str]) -> bool:
    return any(re.search(r"\d", text) and not is_word(text) for text in fields)


def find_delimiter(lines: list[str], name: str, column: str, needs_several: bool) -> str:
    """`column` is the one that the user has asked for, and `needs_several` says that one column would not do."""
    rows = [line for line in lines if not line.startswith("# ")][:200]
    counts = {candidate: _regularity(rows, candidate) for candidate in _DELIMITERS}
    delimiter = max(counts, key=counts.__getitem__)
    # Spaces also stand inside one date or one number, and beside a decimal comma.
    is_named = is_word(column) and any(folded(column) in folded(line).split() for line in lines)
    apart = [row for row in rows if re.search(r"(^|\s)-?\d+([.,]\d+)?(\s|$)", row)]
    apart = [row for row in apart if is_named or not readings(folded(row))]
    is_spaced = _regularity(apart, " ") >= max(2, len(rows) / 3) and _regularity(rows, " ") > counts[delimiter]
    if is_spaced and not (is_word(column) and any(folded(column) in map(folded, row.split(delimiter)) for row in rows)):
        return " "
    if delimiter == "," and _is_one_column(
        [folded(line) * (line[:2] != "# ") for line in lines], name, folded(column), needs_several
    ):
        return _DELIMITERS[0]
    return delimiter


def _regularity(lines: list[str], delimiter: str) -> int:
    """How many lines the delimiter splits into one number of fields. csv.Sniffer fails under a title."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(fields) for fields in records(lines, delimiter) if len(fields) > 1)
    return max(widths.values(), default=0)


def _is_one_column(lines: list[str], name: str, column: str, needs_several: bool) -> bool:
    """Whether the commas of lines such as 1,5 are inside numbers."""
    numbers = []
    for at, line in enumerate(lines):
        if readings(line).keys() & {"point", "comma"}:
            numbers.append(at)
        elif "," in line and not _is_prose(line):
            return False
    split = [at for at in numbers if "," in lines[at]]
    if not split:
        return False
    above = [line.strip('"') for line in lines[: numbers[0]] if line]
    header = above[-1] if above else ""
    if column == header:
        return True
    # A row of a table would keep its comma, and its whole numbers would not start with 0.
    looks_single = len(split) < len(numbers) or any(re.search(r",0\d|^-0,", lines[at]) for at in split)
    if "," in header and (needs_several or not (looks_single and ", " in header)):  # "Price, EUR" may be one name.
        return False
    if "," not in header and (looks_single or bool(header)) != needs_several:
        return not needs_several
    row, shown = split[0] + 1, shortened(lines[split[0]])
    raise UserError(
        f'{name}, row {row}: "{shown}" could be one number or two columns. Put a header over the values: one name, '
        'as "y", for one column, or two, as "x,y".',
        f"{name} の {row} 行目: 「{shown}」が 1 つの数か 2 列か分かりません。値の上に見出しを付けてください。"
        "1 列なら「y」、2 列なら「x,y」のように書きます。",
    )


def _is_prose(line: str) -> bool:
    """Whether a line with commas is a title, a header or a note, and not a row of values."""
    first, second, *_ = line.split(",")
    return is_word(first) and (is_word(second) or second.startswith(" "))
