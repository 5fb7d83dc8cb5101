"""Describes a function to xlwings without importing it: its decorators record nothing off Windows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from xlregress.table import ExcelError, Table, fitting_a_cell

Exposed = TypeVar("Exposed", bound=Callable[..., Any])


def expose(function: Exposed, arguments: Sequence[Mapping[str, object]], converter: object = "raw") -> Exposed:
    """Gives `function` the record that `xlwings.func` would. Each argument has a name, a doc and maybe "optional"."""
    described = [
        {"pos": position, "vba": None, "vararg": False, "options": {"convert": converter}, **argument}
        for position, argument in enumerate(arguments)
    ]
    function.__dict__["__xlfunc__"] = {
        "name": function.__name__,
        "sub": False,
        "args": described,
        "argmap": {argument["name"]: argument for argument in described},
        "ret": {"doc": function.__doc__, "options": {"convert": converter}},
        "category": "xlregress",
        "call_in_wizard": True,
        "volatile": not described,  # With no inputs, nothing else would bring it up to date.
        "async_mode": None,
    }
    return function


def as_rows(result: Table | float | ExcelError) -> Table:
    return [[result]] if isinstance(result, float | ExcelError) else result


def for_excel(table: Table) -> tuple[Table, list[tuple[int, int, ExcelError]]]:
    """The cells with long text cut and a gap for each error, and the errors by row and column.

    pywin32 cannot send an error value.
    """
    rows, errors = list(table), []
    for row, cells in enumerate(table):
        if not {str, ExcelError}.isdisjoint(map(type, cells)):
            rows[row] = sent = list(cells)
            for column, cell in enumerate(cells):
                if isinstance(cell, ExcelError):
                    errors.append((row, column, cell))
                    sent[column] = ""
                elif cell and isinstance(cell, str):
                    sent[column] = fitting_a_cell(cell)
    return rows, errors


class StockCells:
    """An xlwings converter for the stock add-in. xlwings' own visits every cell, and turns an error into a blank."""

    @classmethod
    def reader(cls, _: object) -> Callable[[Any], None]:
        return cls._read

    @classmethod
    def router(cls, *_: object) -> "type[StockCells]":
        return cls

    @classmethod
    def writer(cls, _: object) -> Callable[[Any], None]:
        return cls._write

    @staticmethod
    def _read(conversion: Any) -> None:
        cells = conversion.value if conversion.range is None else conversion.range.raw_value
        conversion.value = [[None]] if cells is None else cells  # None alone would be an omitted argument.

    @staticmethod
    def _write(conversion: Any) -> None:
        rows, errors = for_excel(as_rows(conversion.value))
        if errors:
            from xlregress.addin.error_cells import object_worth

            conversion.value = [[object_worth(rows, errors)]]
        else:
            conversion.value = list(map(list, rows))  # pywin32 would take a tuple for several results.
