"""A delimited text file as a grid. It is read in chunks, so only the grid is ever held whole."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from pathlib import Path

import chardet
import numpy as np

from xlregress import progress
from xlregress.errors import UserError
from xlregress.files.contents import Area, Content
from xlregress.files.delimiters import find_delimiter, has_number, records
from xlregress.inputs.date_columns import dotted_months
from xlregress.inputs.grid import Grid, check_cell_count, trimmed
from xlregress.inputs.layout import HEAD_ROWS
from xlregress.inputs.text import folded, is_code, is_word, readings

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "cp1252"]
_DETECTED_BYTES = 1 << 25
_CHUNK_CELLS = 100_000
# What is a plain number under each decimal mark. Anything else stays text, to be read with its column.
_NUMBERS = {"point": r"(\d+\.?\d*|\.\d+)", "comma": r"\d+(,\d+)?", "open": r"\d+", "": r"\d+"}


class TextFile:
    """The first lines settle the delimiter, the table's width and the decimal mark."""

    def __init__(self, path: Path, encoding: str | None, column: str, needs_several: bool) -> None:
        self.path = path
        with path.open("rb") as file:
            start = file.read(_DETECTED_BYTES + 1)
        self.encoding = (
            encoding
            or chardet.detect(
                start, max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS, no_match_encoding="cp932"
            )["encoding"]
        )
        self.stated, self.end = "", math.inf
        lines = list(islice(self._lines(), HEAD_ROWS))
        self.delimiter = self.stated or find_delimiter(lines, path.name, column, needs_several)
        top = list(islice(self._records(), HEAD_ROWS))
        self._find_width(top, column, is_quoted="".join(lines[:1]).startswith('"'))
        columns = list(zip_longest(*map(self._fields, top, range(len(top))), fillvalue=""))
        self.widest = max(len(columns), self.most)
        self.months = {
            at for at, texts in enumerate(columns) if dotted_months(filter(None, texts), self.delimiter == ";")
        }
        self.decimal = self._decimal_mark(
            [text for at, texts in enumerate(columns) if at not in self.months for text in texts]
        )
        self._number = re.compile(rf"[+-]?{_NUMBERS[self.decimal]}([eE][+-]?\d+)? *", re.ASCII)

    def grid(self, area: Area, contents: Mapping[int, Content], most: int | None = None) -> Grid:
        """`contents` goes by the columns of the area. At `most` so many rows are read."""
        rows = islice((self._fields(row, at) for at, row in enumerate(self._records())), area.top, area.bottom)
        height = sum(1 for _ in islice(self._lines(), area.top, most + area.top if most else area.bottom))
        width = len(range(self.widest if area.right else self.most)[area.columns])
        try:
            check_cell_count(self.path.name, height, width)
        except UserError:  # Lines are quick to count, but one may be empty, or a part of a cell.
            for count, row in enumerate(islice(self._records(), area.top, area.bottom), 1):
                if any(row):
                    check_cell_count(self.path.name, height := count, width)
        numbers, codes = np.empty((height, width), order="F"), np.zeros((height, width), np.int32, order="F")
        code_of, done = {"": 0}, 0
        while chunk := list(islice(rows, min(_CHUNK_CELLS // self.most + 1, height - done))):
            progress.report(done / height)
            span = slice(done, done := done + len(chunk))
            numbers[span] = np.nan
            for at, texts in enumerate(list(zip_longest(*chunk, fillvalue=""))[area.columns][:width]):
                content = contents.get(at) or ("dates" if at + area.left in self.months else "numbers")
                self._read_cells(texts, content, numbers[span, at], codes[span, at], code_of)
        grid = Grid(
            self.path.name,
            numbers[:done],
            codes[:done],
            tuple(code_of),
            (done, width),
            area.top + 1,
            decimal=self.decimal,
        )
        return trimmed(grid)

    def _read_cells(
        self, texts: Sequence[str], content: Content, numbers: np.ndarray, codes: np.ndarray, code_of: dict[str, int]
    ) -> None:
        if content == "numbers" and self.decimal == "point" and "_" not in "".join(texts):
            with suppress(ValueError):
                if np.isfinite(plain := np.array(texts, float)).all():
                    numbers[:] = plain
                    return
        found = {}
        for text in dict.fromkeys(texts):
            # One sure month settles the others.
            cell = dotted_months(["01.2000", text]).get(text, text) if content == "dates" else text
            is_kept = content == "codes" and is_code(text) and (text.isdigit() or self.decimal != "comma")
            if self._number.fullmatch(cell) and not is_kept:
                found[text] = float(cell.replace(",", ".")), 0
            else:
                found[text] = np.nan, code_of.setdefault(cell, len(code_of)) if cell.strip() else 0
        numbers[:], codes[:] = zip(*map(found.__getitem__, texts), strict=True)

    def _lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding or "utf-8", newline="") as file:
                first = file.readline().removeprefix("\ufeff")
                # Excel takes the delimiter from a line such as "sep=;". It stays, empty, to keep the row numbers.
                if stated := re.fullmatch(r'"?sep=(.)"?.?[\r\n]*', first):
                    self.stated, first = stated[1], "\n"
                yield first
                yield from file
        except (UnicodeError, LookupError) as error:
            raise UserError(
                f"{self.path.name} cannot be read as text in {self.encoding or 'UTF-8'}. Name its encoding with --encoding.",
                f"{self.path.name} を {self.encoding or 'UTF-8'} の文字として読めません。--encoding で文字コードを指定してください。",
            ) from error

    def _records(self) -> Iterator[list[str]]:
        try:
            yield from records(self._lines(), self.delimiter)
        except csv.Error as error:
            raise UserError(
                f"{self.path.name} cannot be read as CSV ({error}). Look for a quotation mark that is never closed.",
                f"{self.path.name} を CSV として読めません（{error}）。閉じていない引用符がないか確かめてください。",
            ) from error

    def _find_width(self, rows: list[list[str]], column: str, is_quoted: bool) -> None:
        """Sets `width`, that of most rows; `most`, which a longer header may raise; and the header's row, `top`."""
        full = [at for at, row in enumerate(rows) if has_number(row) and not _is_note(row)] or range(len(rows))
        [(width, _)] = Counter(len(rows[at]) for at in full if len(rows[at]) > 1).most_common(1) or [(1, 0)]
        first = next((at for at in full if len(rows[at]) >= width - 1), 0)
        wide = [at for at, row in enumerate(rows[: first + 1]) if len(row) >= max(width - 1, 2)]
        named = [
            at for at in wide if is_word(column) and folded(column) in map(folded, self._uncommented(rows[at], at))
        ]
        self.top = (named or [at for at in wide if at < first and not _is_note(rows[at])] or [first])[-1]
        rows, top = rows[self.top :], self._uncommented(rows[self.top], self.top) if rows else []
        self.width, self.most, self.has_row_names = width, max(width, len(top)), False
        has_full_header = len(top) == self.most and is_word(column) and folded(column) in map(folded, top)
        if self.delimiter == "," and not (is_quoted or has_full_header) and _has_split_numbers(rows, self.most):
            self.width = self.most = self.most - 1
        elif len(top) == width - 1 > 0 and not has_number(top):
            # R's write.table puts no field over the row names, which are distinct: words, or a count.
            names = [row[0] for row in rows if len(row) == width and row[-1]]
            are_names = all(name.isdigit() or is_word(name) for name in names) or is_quoted
            self.has_row_names = are_names and len(set(names)) == sum(len(row) == width for row in rows)

    def _uncommented(self, row: list[str], at: int) -> list[str]:
        """Programs write their header as the last of the comments. In the first line, "# of rooms" is a name."""
        if self.delimiter == " " and row[:1] == ["#"]:
            return row[1:]
        return [re.sub(r"^# ?(?=.)", "", row[0]), *row[1:]] if row and at else row

    def _fields(self, row: list[str], at: int) -> list[str]:
        """A row whose cells have slipped into the wrong columns would be misread without a sign."""
        if at == self.top and row and not has_number(row):
            return [""] * self.has_row_names + self._uncommented(row, at)
        if len(row) == self.width or not self.top <= at < self.end or not row:
            return row
        name, delimiter = self.path.name, self.delimiter
        if len(row) > self.most and not has_number(row):
            self.end = at  # Another table starts.
        is_short = delimiter == " " and at > self.top and len(row) < self.width and not is_word(row[0])
        if (is_short or (len(row) > self.most and any(row[self.width :]))) and has_number(row) and not _is_note(row):
            raise UserError(
                f"{name}, row {at + 1} has {len(row)} fields, but the table has {self.width}. Put quotation marks around a "
                f"value that holds {delimiter!r}{', and write NA for a gap' if is_short else ', or give every column a header'}.",
                f"{name} の {at + 1} 行目は項目が {len(row)} 個ありますが、表は {self.width} 列です。"
                f"{delimiter!r} を含む値は引用符で囲{'み、欠損は NA と書いて' if is_short else 'むか、すべての列に見出しを付けて'}ください。",
            )
        if len(row) < self.width and row[-1].count("\n") > 1 and delimiter in row[-1]:
            raise UserError(
                f"{name}, row {at + 1} opens a quotation mark that is not closed on its line. Close or remove it.",
                f"{name} の {at + 1} 行目の引用符が閉じていません。閉じるか削除してください。",
            )
        return row

    def _decimal_mark(self, texts: list[str]) -> str:
        """A file has one, so any number can settle it. Where none does, each column must speak for itself."""
        if self.delimiter == "," and not any("," in text for text in texts):
            return "point"
        # The ordinal "1." says nothing.
        marked = {text: readings(folded(text)) for text in texts if re.search(r"[.,]\d", text)}
        marked = {text: found for text, found in marked.items() if found.keys() & {"point", "comma"}}
        proven = {mark for found in marked.values() if len(found) == 1 for mark in found}
        if proven or not marked or self.delimiter == ",":
            return "" if len(proven) > 1 else proven.pop() if proven else "point" * (self.delimiter != ";")
        # Semicolons go with decimal commas, and thousands would leave some number without its comma.
        has_whole = any(text.strip().lstrip("-").isdigit() for text in texts)
        return "" if self.delimiter != ";" else "open" if has_whole or any("." in text for text in marked) else "comma"


def _is_note(row: list[str]) -> bool:
    return bool(re.match(r"#$|[#*※(]\D|(?i:sources?|notes?|出典|注|資料)\b", row[0]))


def _has_split_numbers(rows: list[list[str]], width: int) -> bool:
    """Whether the header or a row of numbers is one field short, and each full row could hold a number cut in two."""

    def could_be_cut(row: list[str]) -> bool:
        return any(readings(folded(f"{left},{right}")) for left, right in pairwise(row))

    is_uneven = any(len(row) == width - 1 > 1 and (row is rows[0] or row[-1][-1:].isdigit()) for row in rows)
    full = [row for row in rows if len(row) == width]
    has_row_numbers = len(full) > 3 and all(row[0] == str(number) for number, row in enumerate(full, 1))
    return is_uneven and not (has_row_numbers and len(rows[0]) < width) and all(map(could_be_cut, full))
