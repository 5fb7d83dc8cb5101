"""What xlwings serves: every function under its worksheet name. Importable on any system."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from xlregress.addin.exposure import StockCells, expose
from xlregress.functions import FUNCTIONS
from xlregress.worksheet.declaration import WorksheetFunction


def _udf(function: WorksheetFunction) -> Callable[..., Any]:
    signature = Signature(
        [
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None if kind.optional else Parameter.empty)
            for name, kind in function.parameters.items()
        ]
    )

    def udf(*cells: object, **named: object) -> Any:
        given = signature.bind(*cells, **named).arguments
        return function(*map(given.get, function.parameters))

    udf.__dict__["__signature__"] = signature
    udf.__name__ = udf.__qualname__ = function.name
    udf.__doc__ = function.help.en
    arguments = [
        {"name": name, "doc": kind.help.en} | ({"optional": None} if kind.optional else {})
        for name, kind in function.parameters.items()
    ]
    return expose(udf, arguments, StockCells)


globals().update({name: _udf(function) for name, function in FUNCTIONS.items()})
