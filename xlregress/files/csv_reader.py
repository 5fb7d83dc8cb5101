"""A delimited text file as the cells that Excel would make of it."""

import csv
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import chardet

from xlregress.errors import UserError
from xlregress.files.contents import Content
from xlregress.files.delimiters import find_delimiter, records
from xlregress.files.limits import within_limits
from xlregress.host import say
from xlregress.inputs.column import ambiguous
from xlregress.inputs.date_columns import dotted_months
from xlregress.inputs.text import folded, is_code, is_word, readings

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "cp1252"]
_MARKED = re.compile(r"[.,]\d")  # The ordinal "1." says nothing of the decimal mark.


class TextTable(NamedTuple):
    texts: list[list[str]]
    cells: list[list[float | str | None]]
    has_decimal_comma: bool

    def reread(self, index: int, content: Content) -> int:
        """Corrects a column whose content is known, where its text alone has misled. Counts the cells changed."""
        changed = 0
        for texts, cells in zip(self.texts, self.cells, strict=True):
            if index < len(texts) and (cell := self._as(content, texts[index], cells[index])) is not cells[index]:
                cells[index], changed = cell, changed + 1
        return changed

    def _as(self, content: Content, text: str, cell: float | str | None) -> float | str | None:
        if content == "numbers":  # Such text differs from its cell only where it was taken for a month.
            return float(text) if isinstance(cell, str) and cell != text and is_code(text) else cell
        if content == "dates":  # One sure month settles the others.
            return dotted_months(["01.2000", text]).get(text, cell)
        return text if is_code(text) and (text.isdigit() or not self.has_decimal_comma) else cell


def read_csv(path: Path, encoding: str | None, column: str, needs_several: bool) -> TextTable:
    text = _decoded(path, encoding)
    # Excel takes the delimiter from a first line such as "sep=;". The line stays, empty, to keep the row numbers.
    stated = re.match(r'"?sep=(.)"?(?=[\r\n])', text)
    text = text[stated.end() :] if stated else text
    try:
        delimiter = stated[1] if stated else find_delimiter(text, path.name, column, needs_several)
        rows = list(within_limits(records(text, delimiter), path.name))
    except csv.Error as error:
        raise UserError(
            f"{path.name} cannot be read as CSV ({error}). Look for a quotation mark that is never closed.",
            f"{path.name} を CSV として読めません（{error}）。閉じていない引用符がないか確かめてください。",
        ) from error
    _check_fields(rows, delimiter, path.name, column, text.startswith('"'))
    dated = _with_months(rows, delimiter)
    convention = _decimal_convention(dated, delimiter, path.name)
    return TextTable(rows, _with_numbers(dated, convention), convention == "comma")


def _decoded(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    encoding = (
        encoding
        or (
            chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="cp932", max_bytes=len(data) + 1)[
                "encoding"
            ]
        )
    )
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise UserError(
            f"{path.name} cannot be read as text in {encoding or 'UTF-8'}. Name its encoding with --encoding.",
            f"{path.name} を {encoding or 'UTF-8'} の文字として読めません。--encoding で文字コードを指定してください。",
        ) from error


def _check_fields(rows: list[list[str]], delimiter: str, name: str, column: str, is_quoted: bool) -> None:
    """A row whose cells have slipped into the wrong columns would be misread without a sign."""
    [(width, _)] = Counter(len(row) for row in rows if len(row) > 1).most_common(1) or [(1, 0)]
    top = next((row for row in rows if len(row) >= max(width - 1, 2)), [])
    most = max(width, len(top))
    has_full_header = len(top) == most and is_word(column) and folded(column) in map(folded, top)
    if delimiter == "," and not (is_quoted or has_full_header) and _has_split_numbers(rows, top, most):
        width = most = most - 1
    elif len(top) == width - 1 and all(row[-1] for row in rows if len(row) == width):
        top.insert(0, "")  # R's write.table puts no field over the row names.
    last = max((number for number, row in enumerate(rows, 1) if len(row) == width), default=0)
    for number, row in enumerate(rows, 1):
        if len(row) > most and any(row[width:]) and (number <= last or readings(folded(row[-1]))):
            raise UserError(
                f"{name}, row {number} has {len(row)} fields, but the table has {width}. Put quotation marks around a value "
                f"that holds {delimiter!r}.",
                f"{name} の {number} 行目は項目が {len(row)} 個ありますが、表は {width} 列です。{delimiter!r} を含む値は引用符で囲んでください。",
            )
        if row and len(row) < width and row[-1].count("\n") > 1 and delimiter in row[-1]:
            raise UserError(
                f"{name}, row {number} opens a quotation mark that is not closed on its line. Close or remove it.",
                f"{name} の {number} 行目の引用符が閉じていません。閉じるか削除してください。",
            )


def _has_split_numbers(rows: list[list[str]], top: list[str], width: int) -> bool:
    """Whether the header or a row of numbers is one field short, and each full row could hold a number cut in two."""

    def could_be_cut(row: list[str]) -> bool:
        return any(readings(folded(f"{left},{right}")) for left, right in pairwise(row))

    is_uneven = any(len(row) == width - 1 > 1 and (row is top or row[-1][-1:].isdigit()) for row in rows)
    full = [row for row in rows if len(row) == width]
    has_row_numbers = len(full) > 3 and all(row[0] == str(number) for number, row in enumerate(full, 1))
    return is_uneven and not (has_row_numbers and len(top) < width) and all(map(could_be_cut, full))


def _with_months(rows: list[list[str]], delimiter: str) -> list[list[str]]:
    """A month such as 01.2024 would pass for a number, and for proof that the decimal mark is a point."""
    for index in range(max(map(len, rows), default=0)):
        texts = (row[index] for row in rows if index < len(row) and row[index])
        if months := dotted_months(texts, are_likely=delimiter == ";"):
            rows = [[months.get(text, text) if at == index else text for at, text in enumerate(row)] for row in rows]
    return rows


def _with_numbers(rows: list[list[str]], convention: str) -> list[list[float | str | None]]:
    """A file has one decimal mark, so any column settles it for the others. Where none does, the text is kept."""

    @cache
    def interpreted(text: str) -> float | str | None:
        return readings(folded(text)).get(convention, text) if text else None

    def cell(text: str) -> float | str | None:
        if convention == "point" and text[-1:].isdigit() and "_" not in text:
            with suppress(ValueError):
                return float(text)
        return interpreted(text)

    def cells(row: list[str]) -> list[float | str | None]:
        if convention == "point" and "_" not in "".join(row):
            with suppress(ValueError):
                return list(map(float, row))
        return list(map(cell, row))

    return list(map(cells, rows))


def _decimal_convention(rows: list[list[str]], delimiter: str, name: str) -> str:
    """Either "point" or "comma"; or "" where the file does not show one, and each column must speak for itself."""
    has_commas = any("," in "".join(row) for row in rows)
    if delimiter == "," and not has_commas:
        return "point"
    proven: set[str] = set()
    unsettled = None
    for number, row in enumerate(rows, 1):
        for text in row:
            if _MARKED.search(text) and (found := readings(folded(text))).keys() & {"point", "comma"}:
                if len(found) == 1:
                    proven.update(found)
                elif len(set(found.values())) > 1:
                    unsettled = unsettled or (number, text)
        if proven and not has_commas:
            break
    if proven:
        return proven.pop() if len(proven) == 1 else ""
    if unsettled and delimiter == ";":
        raise ambiguous(say(f"{name}, row {unsettled[0]}", f"{name} の {unsettled[0]} 行目"), unsettled[1])
    # A comma separates fields only where the decimal mark is a point.
    return "point" if delimiter == "," or not (has_commas or any("." in "".join(row) for row in rows)) else ""
