"""The model table: a model as plain cells.

It is a run of sections, with one empty row between them. Column C holds the keys that `MODEL_INFO` takes, so labels
are free to change with the language or the release.

    title |       |          a section of figures           title |     | key      a block
    label | value | key                                     any cells ...

The first figure is `kind`. The last section gives `format`, the table's width as `width`, and `check`.
"""

import math
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from xlregress.core.threads import share, turns
from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs.grid import Codes, Grid, read_grid
from xlregress.inputs.options import Chosen, Options, options_from
from xlregress.table import Cell, Floats, Indices, Table, fitting_a_cell, number_cell, padded

FORMAT = 2
_KEY_COLUMN = 2
_LONGEST_NOTE = 250
# Multiples of an irrational number never repeat modulo 1, so cells that swap places change the check value.
_DOWN, _ACROSS = 0.6180339887498949, 0.41421356237309515


class Figure(NamedTuple):
    key: str
    label: str
    value: Cell

    @property
    def cell(self) -> Cell:
        """#N/A for a number that is not finite."""
        return number_cell(self.value) if isinstance(self.value, int | float | np.number) else self.value


class Figures(NamedTuple):
    title: str
    figures: Sequence[Figure]


class Block(NamedTuple):
    key: str
    title: str
    rows: Table  # None of them is wholly empty.


Section = Figures | Block


def option_figure(options: Options, key: str, label: str) -> Figure:
    """A setting that `SavedModel.options` reads back."""
    return Figure(key, label, options.cell(key))


def write_model(
    kind: str, rows_used: int, notes: Iterable[str], sections: Iterable[Section], bulk: Grid | None = None
) -> Table:
    """The table, with the kind, the rows used and the notes ahead of the sections.

    `bulk` continues the last block, with rows that are too many to read back from cells for the check value.
    """
    lines = [[line] for note in notes for line in textwrap.wrap(note, _LONGEST_NOTE)]
    rows: list[Sequence[Cell]] = [
        [say("xlregress model", "xlregress モデル"), kind, "kind"],
        [say("Observations", "観測数"), float(rows_used), "rows_used"],
    ]
    for section in (Block("notes", say("Notes", "注記"), lines), *sections):
        if isinstance(section, Block):
            rows += [[], [section.title, "", section.key], *section.rows]
        else:
            rows += [[], [section.title], *([each.label, each.cell, each.key] for each in section.figures)]
    # Cut here, and not on the way to Excel, so that the check value is of what the sheet will hold.
    rows = [[fitting_a_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    bulk = bulk and replace(bulk, texts=tuple(map(fitting_a_cell, bulk.texts)))
    width = max(map(len, rows))
    ending: Table = [
        [],
        [say("Format version", "形式のバージョン"), float(FORMAT), "format"],
        [say("Columns", "列数"), float(width), "width"],
    ]
    top, bottom = len(rows), len(rows) + (bulk.height if bulk else 0)
    check = _check_of_rows([*rows, *ending], np.r_[:top, bottom : bottom + len(ending)])
    if bulk:
        check += _check_value(bulk, top)
    table = padded(
        [*rows, *ending, [say("Check value (end of the model)", "検査値（モデルの終わり）"), check, "check"]]
    )
    return [*table[:top], *bulk.cells(), *table[top:]] if bulk else table


def _check_of_rows(rows: Table, places: Indices) -> float:
    """A blank adds nothing, so rows of any lengths are read as one row, without their padding."""
    lengths = np.array(list(map(len, rows)))
    columns = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    grid = read_grid([list(chain.from_iterable(rows))], "model")
    terms = _terms(grid.numbers, grid.codes, _text_terms(grid))
    return float((terms[0] * _weights(np.repeat(places, lengths), _DOWN) * _weights(columns, _ACROSS)).sum())


def _check_value(grid: Grid, top: int = 0) -> float:
    """A sum that rounding to 15 digits barely moves, but that any edit or lost cell does.

    A hash would not survive rounding. Each cell adds its own weight times a term: for a number the logarithm of its
    size, so that only its relative change counts, and for text a CRC.
    """
    of_texts, across = _text_terms(grid), _weights(np.arange(grid.width), _ACROSS)

    def row_sums(rows: slice) -> Floats:
        return np.einsum("ij,j->i", _terms(grid.numbers[rows], grid.codes[rows], of_texts), across)

    sums = np.concatenate(share(turns(grid.height, 100 * grid.numbers.size), row_sums))
    return float((sums * _weights(top + np.arange(grid.height), _DOWN)).sum())


def _weights(places: Indices, step: float) -> Floats:
    return 1 + ((places + 1) * step) % 1


def _terms(numbers: Floats, codes: Codes, of_texts: Floats) -> Floats:
    terms = _number_terms(numbers)
    if (is_text := np.isnan(numbers)).any():
        terms[is_text] = of_texts[codes[is_text]]
    return terms


def _number_terms(numbers: Floats) -> Floats:
    terms = np.abs(numbers)
    # A sheet turns the tiniest numbers into 0, which counts as an unlikely number.
    terms[terms < 1e-300] = 0.18431972506817
    np.log(terms, out=terms)
    terms *= 0.25
    terms += 1.0
    terms += numbers <= -1e-300
    return terms


def _text_terms(grid: Grid) -> Floats:
    return np.array(list(map(_text_term, grid.texts)))


def _text_term(text: str) -> float:
    """A name such as "2024" may come back as the number, and then counts the same."""
    if not text[:1].isalpha():
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return float(_number_terms(np.array([number]))[0])
    return zlib.crc32(" ".join(text.split()).encode(errors="replace")) / 2**32


@dataclass(frozen=True)
class SavedModel:
    """A model table that has passed its check."""

    items: dict[str, Cell | Grid]

    @property
    def kind(self) -> str:
        return str(self.items["kind"])

    def number(self, key: str) -> float:
        """NaN for #N/A."""
        value = self.items[key]
        return value if isinstance(value, float) else np.nan

    def block(self, key: str) -> Grid:
        """All of a block's rows, as wide as the widest."""
        block = self.items[key]
        assert isinstance(block, Grid)
        return block

    def options(self, wanted: type[Chosen], *keys: str) -> Chosen:
        """From the figures under these keys."""
        pairs = ((key, value) for key in keys if not isinstance(value := self.items.get(key, ""), Grid))
        return options_from(pairs, wanted)


def read_model(grid: Grid) -> SavedModel:
    grid = _checked(grid)
    breaks = np.flatnonzero(~grid.filled.any(axis=1)).tolist()
    items: dict[str, Cell | Grid] = {}
    for start, stop in zip([0, *(row + 1 for row in breaks)], [*breaks, grid.height], strict=True):
        if (key := grid.label(start, _KEY_COLUMN)) and not grid.filled[start, 1]:
            body = slice(start + 1, stop)
            items[key] = grid.part(body, slice(0, np.flatnonzero(grid.filled[body].any(axis=0)).max(initial=0) + 1))
        else:
            items |= {key: grid.cell(row, 1) for row in range(start, stop) if (key := grid.label(row, _KEY_COLUMN))}
    del items["width"]
    return SavedModel(items)


def _checked(grid: Grid) -> Grid:
    """The table alone, without its last row or any cells around it."""
    starts = [(row, column) for row, column in _places_of("kind", grid) if column >= _KEY_COLUMN]
    if not starts:
        raise UserError(
            f"{grid.name} is not a model table, or its top or sides are cut off. Select the whole result of SVR_FIT "
            "or another _FIT function, as in A1#.",
            f"{grid.name} がモデルの表ではないか、上か横が欠けています。SVR_FIT など _FIT で終わる関数の結果全体を A1# のように選んでください。",
        )
    top, keys = starts[0]
    ends = (row for row, column in _places_of("check", grid) if column == keys and row > top + 2)
    end = next(
        (row for row in ends if grid.cell(row - 1, keys) == "width" and grid.cell(row - 2, keys) == "format"), None
    )
    if end is None:
        raise UserError(
            f"{grid.name} is cut off before its last row, the check value. Select the whole table, as in A1#.",
            f"{grid.name} が最終行（検査値）の手前で切れています。表全体を A1# のように選んでください。",
        )
    version, width, check = grid.numbers[end - 2 : end + 1, keys - 1].tolist()
    if version > FORMAT:
        raise UserError(
            f"{grid.name} has format version {version:g}, from a newer xlregress. Upgrade xlregress to open it.",
            f"{grid.name} は新しい xlregress の形式（バージョン {version:g}）です。xlregress を更新してください。",
        )
    left = keys - _KEY_COLUMN
    if left + width > grid.width:
        raise UserError(
            f"{grid.name} is cut off: it has {grid.width - left:,} of its {width:,.0f} columns. Select the whole table, as in A1#.",
            f"{grid.name} が切れています（{width:,.0f} 列のうち {grid.width - left:,} 列）。表全体を A1# のように選んでください。",
        )
    table = grid.part(slice(top, end), slice(left, left + int(width) if width > _KEY_COLUMN else None))
    # Cutting every number to 15 digits moves a term by 2.5e-15 at most, and its weight is below 4.
    if not abs(_check_value(table) - check) <= 2e-14 * (table.numbers.size + abs(check)) + 1e-11:
        raise UserError(
            f"{grid.name} does not match its check value: a cell was edited, rounded or lost. Copy the table again, "
            "or fit again.",
            f"{grid.name} が検査値と合いません。セルが変更、丸め、または削除されています。表をコピーし直すか、作り直してください。",
        )
    return table


def _places_of(text: str, grid: Grid) -> list[list[int]]:
    return np.argwhere(grid.codes == grid.texts.index(text)).tolist() if text in grid.texts else []
