"""All that the rest of the package knows of a kind of model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xlregress.host import Words
from xlregress.inputs.table_options import ReadOptions
from xlregress.models.model_table import SavedModel
from xlregress.models.predictions import Model
from xlregress.reports.analysis import Analysis, Request
from xlregress.table import Table


class Button(NamedTuple):
    id: str
    image: str  # One of Office's own.
    label: Words
    tip: Words


@dataclass(frozen=True)
class Kind:
    name: str  # As its model table gives it.
    read: Callable[[SavedModel], Model]
    options: type[ReadOptions]  # Of its button and its command.
    analyse: Callable[[Request], Analysis]
    button: Button
    command: str
    help: str
    flags: tuple[str, ...]  # Those of cli/fit.py that its command takes, beside the common ones.
    derived: Mapping[str, Callable[[Any], Table]] = field(default_factory=dict)  # MODEL_INFO works these out.

    @property
    def takes_order(self) -> bool:
        """A series needs an order in time, and no other column."""
        return "order" in self.flags
