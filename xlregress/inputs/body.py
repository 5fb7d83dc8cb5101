"""A table's body: the rows between its head and its foot, without the summaries among them."""

from dataclasses import replace

import numpy as np

from xlregress.errors import UserError
from xlregress.host import say
from xlregress.inputs import doubts, notes
from xlregress.inputs.column import Column
from xlregress.inputs.grid import Grid, shortened
from xlregress.inputs.head import DATE, NUMBER, SLIP, WORD, find_head, kind_of, kinds_at
from xlregress.inputs.layout import HEAD_ROWS, Layout, cell_named, column_names, find_column
from xlregress.inputs.levels import level_key
from xlregress.inputs.summaries import summary_rows
from xlregress.inputs.table_options import ReadOptions
from xlregress.inputs.text import folded, is_broken
from xlregress.inputs.workbook import filled_down
from xlregress.table import Floats, Indices

_SUMMED_COLUMNS = 12  # So many beside y are evidence enough of a summary,
_SUMMED_CELLS = 50_000  # and fewer will do where the sums are large.


class Body:
    """`grid` holds y, as its column `target`, and the columns that go with it."""

    def __init__(self, grid: Grid, target: int, options: ReadOptions, header: int | None = None) -> None:
        self.grid, self.target, self.options = grid, target, options
        self.head = find_head(grid, options, target, header)
        self.names = column_names(grid, self.head.rows)
        self.y_name = (self.head.header is not None and self._label(target)) or "y"
        self.decimal = options.decimal or grid.decimal.removeprefix("open") or "as is" * options.as_is
        self.notes: list[str] = []
        self.rows = np.arange(self.head.start, grid.height)  # With those that have no y.
        if self.head.header is not None and not np.any(np.delete(grid.codes[self.head.header], target)):
            self.notes.append(notes.header_row(self.head.header + grid.first_row))
        if more := sorted(row for row in self.head.rows[1:] if row > self.head.rows[0]):
            self.note_rows(np.array(more), str(notes.HEAD))
        self._skip()
        self._cut_foot()
        self.summaries = 0
        if columns := self.named("fill_down"):
            self.grid = filled_down(grid, columns, self.rows)

    @staticmethod
    def in_table(table: Grid, y: str | int, options: ReadOptions) -> "Body":
        """`y` is the index of a column, or what the user calls it."""
        if isinstance(y, int):
            return Body(table, y, options)
        if options.headers != "no" and (found := cell_named(table, y)):
            row, column = found
            if not runs_across(table, row, column):
                return Body(table, column, options, row)
            top = find_head(table, options).header or 0
            return Body(table.part(slice(top, None)).turned(), row - top, options, column)
        names = column_names(table, find_head(table, options).rows)
        return Body(table, find_column(names, y, table.name), options)

    @property
    def layout(self) -> Layout:
        """Rows to predict may follow the last sample, and so a result goes on to the last row that has an x."""
        end = self.rows[-1] + 1 if len(self.rows) else self.head.start
        beside = np.delete(self.grid.part(slice(end, None)).filled, self.target, axis=1).any(axis=1)
        height = max(self._end, end + int(np.flatnonzero(beside).max(initial=-1)) + 1)
        return Layout(int(height), self.head.header, self.grid.across, self.head.start)

    def column(self, index: int, rows: Indices | None = None) -> Column:
        rows = self.rows if rows is None else rows
        # A slice selects without a copy.
        is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and bool(np.all(np.diff(rows) > 0))
        header = "" if self.head.header is None else self.y_name if index == self.target else self.names[index]
        return Column(
            self.grid,
            index,
            slice(rows[0], rows[-1] + 1) if is_run else rows,
            header,
            self.options.missing,
            self.decimal,
        )

    def numbers(self, column: Column) -> Floats:
        """Of a column that is to be fitted."""
        values = column.numbers()
        if not self.options.as_is:
            doubts.check_values(column, values)
        return values

    def find(self, wanted: str, asked_by: str) -> int:
        """The column with this name in any row of the head, or with this number."""
        names = self.names[: self.grid.width - self.grid.is_joined]
        for row in self.head.rows[:1]:  # Of IOD and iod, the one that was typed.
            if wanted in (labels := [self.grid.label(row, index) for index in range(len(names))]):
                return labels.index(wanted)
        if level_key(wanted) not in map(level_key, names) and isinstance(key := level_key(wanted), str):
            for row in range(self.head.start - 1, -1, -1):
                if key in (keys := [level_key(self.grid.label(row, index)) for index in range(len(names))]):
                    return keys.index(key)
            if self.head.header is None:
                raise UserError(
                    f"{asked_by} names a column that cannot be found, as {self.grid.origin(0).name} has no header. Include the header row.",
                    f"{self.grid.origin(0).name} に見出しがないため、{asked_by} の列が見つかりません。見出しの行を含めてください。",
                )
        return find_column(names, wanted, asked_by)

    def named(self, key: str) -> list[int]:
        """The columns that an option names."""
        wanted = getattr(self.options, key, ())
        return [
            self.find(name, f"options, {key}") for name in (wanted if isinstance(wanted, tuple) else [wanted]) if name
        ]

    def read_y(self) -> Floats:
        """For `rows`, which lose their summaries here. NaN for a gap."""
        y = replace(self.column(self.target), is_y=True).numbers()
        if np.isnan(y).all():
            raise UserError(
                f'{self.grid.name} holds no numbers for "{self.y_name}". Select the cells that hold the values to predict.',
                f"{self.grid.name} に「{self.y_name}」の数値がありません。予測したい値の入ったセルを選んでください。",
            )
        if self.options.as_is:
            return y
        known = (
            np.isin(self.rows + self.grid.first_row, list(self.grid.totals))
            if self.grid.totals
            else np.zeros(len(y), bool)
        )
        places = np.flatnonzero(~np.isnan(y) & ~known)
        rows = self.rows[places]
        if len(hidden := rows[np.isin(rows + self.grid.first_row, list(self.grid.hidden))] if self.grid.hidden else ()):
            where = self.grid.where_rows(hidden)
            question = say(
                f"{where}: a filter hides these. Are only the visible rows meant?",
                f"{where}はフィルターで非表示です。表示中の行だけを使いますか。",
            )
            raise doubts.about_rows(self.grid, hidden, question)
        sure, doubtful = summary_rows(self.grid, rows, self._figures(rows, y[places]), self.named("categories"))
        if doubtful.any():
            where, shown = self.grid.where_rows(rows[doubtful]), self._shown(rows[doubtful][0])
            question = say(
                f'{where}: is "{shown}" a total or other summary, and not a sample?',
                f"{where}: 「{shown}」はデータではなく、合計などの集計ですか。",
            )
            raise doubts.about_rows(self.grid, rows[doubtful], question)
        known[places[sure]] = True
        self.note_rows(self.rows[known], str(notes.TOTAL))
        self.rows, y, self.summaries = self.rows[~known], y[~known], int(known.sum())
        doubts.check_values(self.column(self.target), y, is_y=True)
        return y

    def note_rows(self, rows: Indices, why: str) -> None:
        if len(rows):
            self.notes.append(notes.rows_left_out(rows + self.grid.first_row, why))

    def _label(self, index: int) -> str:
        return next(filter(None, (self.grid.label(row, index)[:100] for row in self.head.rows)), "")

    def _shown(self, row: int) -> str:
        return shortened(", ".join(self.grid.label(row, index) for index in self.grid.filled_in(row)[:9]))

    def _figures(self, rows: Indices, y: Floats) -> Floats:
        others = [index for index in np.flatnonzero(self.head.numeric).tolist() if index != self.target]
        others = others[: max(_SUMMED_CELLS // max(len(rows), 1), 2)][:_SUMMED_COLUMNS]
        figures = np.empty((len(rows), len(others) + 1), order="F")
        figures[:, 0], cells = y, self.column(0, rows)
        for at, index in enumerate(others if len(rows) else (), 1):
            is_typed = kind_of(self.grid.texts[self.grid.codes[rows[len(rows) // 2], index]]) == NUMBER
            column = replace(cells, index=index)
            figures[:, at] = column.usable_numbers() if is_typed else column.cells
        return figures

    def _skip(self) -> None:
        if not self.options.skip_rows:
            return
        first, last = self.grid.first_row, self.grid.first_row + max(self.grid.given[0], self.grid.height) - 1
        if not any(first <= row <= last for row in self.options.skip_rows):
            raise UserError(
                f"options, skip_rows: {self.grid.name} has no row {self.options.skip_rows[0]}. Its rows are {first} to {last}.",
                f"options, skip_rows: {self.grid.name} に {self.options.skip_rows[0]} 行目はありません。行番号は {first} から {last} です。",
            )
        is_skipped = np.isin(self.rows + first, self.options.skip_rows)
        self.note_rows(self.rows[is_skipped], str(notes.SKIPPED))
        self.rows = self.rows[~is_skipped]

    def _cut_foot(self) -> None:
        """Words where y should be are a note, a second header, or a slip. Only a slip has values beside it."""
        grid, y, rows = self.grid, self.target, self.rows
        self._end = grid.height
        codes = grid.codes[rows, y]
        if not codes.any() or not (has_y := np.flatnonzero(~np.isnan(self.column(y).usable_numbers()))).size:
            return
        places = np.setdiff1d(np.flatnonzero(codes), has_y)[:HEAD_ROWS]
        kinds = kinds_at(grid, rows[places], self.options.missing)
        is_words = (kinds[:, y] >= SLIP) & ~np.isin(kinds[:, self.head.numeric], (NUMBER, DATE)).any(axis=1)
        for at, row in zip(places[is_words].tolist(), kinds[is_words], strict=True):
            label, count = grid.label(rows[at], y), np.count_nonzero(row >= SLIP)
            empty = [place for place in range(max(at - 8, has_y[0]), at) if not grid.filled_in(rows[place])]
            is_repeated = label == self.y_name
            if is_broken(folded(label)) or at < has_y[0]:
                continue
            if at > has_y[-1] and (empty or is_repeated or count == 1 < grid.width):
                self.rows = rows[: max(empty[0] if empty else at, has_y[-1] + 1)]
                self._end = self.rows[-1] + 1
                break
            if at < has_y[-1] and (is_repeated or (row[self.head.numeric] == WORD).sum() > 1 or (empty and count > 1)):
                start = empty[0] + 1 if empty else at
                self._cut_second_table(start, at, places[is_words], bool(empty) and not is_repeated)
                break

    def _cut_second_table(self, start: int, header: int, headers: Indices, is_other: bool) -> None:
        """It is surely another table if it is set apart and has other names. Else it may go on with this one."""
        rows, below = self.rows, np.arange(self.rows[start], self.grid.height)
        if self.options.as_is:
            self.note_rows(rows[headers], str(notes.HEAD))
            self.rows = np.delete(rows, headers)
        elif is_other and start > len(rows) / 3 and np.isnan(self.grid.numbers[rows[start], self.target]):
            self.note_rows(below, str(notes.SECOND_TABLE))
            self.rows, self._end = rows[:start], rows[start]
        else:
            where, shown = self.grid.where_rows([rows[header]]), self._shown(rows[header])
            question = say(
                f'{where}: does "{shown}" head a second table, which is no part of this one?',
                f"{where}: 「{shown}」は、この表とは別の 2 つ目の表の見出しですか。",
            )
            raise doubts.about_rows(self.grid, below, question)


def runs_across(table: Grid, row: int, column: int) -> bool:
    """Whether a name stands among other names, with its numbers beside it and not under it."""
    kinds = kinds_at(table, np.arange(row, min(row + 20, table.height)))[:, column:]
    return row > 0 and kinds[0, 0] == WORD and NUMBER not in kinds[:, 0] and bool((kinds[0] == NUMBER).sum() > 3)
