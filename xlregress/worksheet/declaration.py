"""One declaration gives a function's xlwings entry, its VBA wrapper, its Function Wizard help and its reference."""

import inspect
from collections import deque
from collections.abc import Callable
from dataclasses import Field, dataclass
from typing import Any, get_type_hints

import numpy as np

from xlregress.errors import FitError, UserError
from xlregress.host import Words, calling_from, say
from xlregress.inputs.options import Options, stated_language
from xlregress.table import LONGEST_TEXT, SHEET_COLUMNS, SHEET_ROWS, ExcelError, Table, padded


@dataclass(frozen=True)
class Argument:
    """A kind of argument: `Annotated[type, Argument(...)]`. `parse` takes the cells and the parameter's name."""

    parse: Callable[[Any, str], Any]
    help: Words
    optional: bool = False
    options: tuple[type[Options], ...] = ()  # For options: the ones that apply.


@dataclass(frozen=True)
class WorksheetFunction:
    name: str
    help: Words
    parameters: dict[str, Argument]
    example: str  # A formula on the sheet of functions/examples.py.
    returns_number: bool
    body: Callable[..., Any]
    slow_from: float  # The rows of known_y from which it takes too long to run at every keystroke.

    def __call__(self, *cells: object) -> Table | float | ExcelError:
        """What Excel gets for these arguments. An omitted one is None, or left off the end."""
        given = dict.fromkeys(self.parameters) | dict(zip(self.parameters, cells, strict=False))
        with calling_from(stated_language(given.get("options"))), np.errstate(all="ignore"):
            try:
                result = self.body(*(kind.parse(given[name], name) for name, kind in self.parameters.items()))
                return _finite(result) if self.returns_number else _fitting_a_sheet(result)
            except Exception as error:
                code, reason = explained(error)
                latest_errors.appendleft((self.name, reason))
                return code if self.returns_number else [[code, reason]]


declared: dict[str, WorksheetFunction] = {}
latest_errors: deque[tuple[str, str]] = deque(maxlen=10)


def worksheet_function(
    *, example: str, ja: str, name: str = "", slow_from: float = np.inf
) -> Callable[[Callable[..., Any]], WorksheetFunction]:
    """Declares a function. Its docstring is the English help, and `ja` the Japanese."""

    def declare(body: Callable[..., Any]) -> WorksheetFunction:
        hints = get_type_hints(body, include_extras=True)
        returns = hints.pop("return")
        function = WorksheetFunction(
            name=name or body.__name__.upper(),
            help=Words(" ".join((inspect.getdoc(body) or "").split()), ja),
            parameters={parameter: hint.__metadata__[0] for parameter, hint in hints.items()},
            example=example,
            returns_number=returns is float,
            body=body,
            slow_from=slow_from,
        )
        declared[function.name] = function
        return function

    return declare


def declared_options() -> list[Field[Any]]:
    """Of every function, by key. Two kinds may each declare a key, with a meaning of their own."""
    classes = [each for function in declared.values() for kind in function.parameters.values() for each in kind.options]
    found = dict.fromkeys(option for each in classes for option in each.declared().values())
    return sorted(found, key=lambda option: option.name.casefold())


def explained(error: Exception) -> tuple[ExcelError, str]:
    """The error cell and the reason to show for any failure."""
    if isinstance(error, UserError):
        code, reason = ExcelError[error.code], str(error)
    elif isinstance(error, MemoryError):
        code = ExcelError.NUM
        reason = say(
            "There is not enough memory. Use fewer rows or columns.", "メモリが足りません。行か列を減らしてください。"
        )
    elif isinstance(error, ImportError):
        code = ExcelError.VALUE
        reason = say(
            f'A library does not load. Run "xlregress addin check" in a terminal to see why. ({error})',
            f"ライブラリを読み込めません。ターミナルで xlregress addin check を実行すると、原因がわかります。（{error}）",
        )
    else:
        code = ExcelError.VALUE
        reason = say("Internal error, please report it: ", "内部エラーです。ご報告ください: ") + repr(error)
    return code, reason if len(reason) <= LONGEST_TEXT else reason[: LONGEST_TEXT - 1] + "…"


def check_fits_sheet(rows: int, columns: int) -> None:
    if rows > SHEET_ROWS or columns > SHEET_COLUMNS:
        raise FitError(
            f"The result would have {rows:,} rows and {columns:,} columns, but a sheet has "
            f"{SHEET_ROWS:,} and {SHEET_COLUMNS:,}. Use a smaller range.",
            f"結果が {rows:,} 行 {columns:,} 列になり、シートの上限（{SHEET_ROWS:,} 行 {SHEET_COLUMNS:,} 列）を"
            "超えます。範囲を小さくしてください。",
        )


def _fitting_a_sheet(result: Table) -> Table:
    result = padded(result)
    check_fits_sheet(len(result), len(result[0]))
    return result


def _finite(result: float) -> float:
    if not np.isfinite(result):
        raise FitError(
            "The result is too large for a cell. Use smaller units.",
            "結果がセルに入らないほど大きくなります。単位を変えて値を小さくしてください。",
        )
    return float(result)
