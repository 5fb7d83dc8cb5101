"""What a learned SVR and a textbook one have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.core import svr as core
from xlregress.core.learning import Process, Uncertainty
from xlregress.errors import UserError
from xlregress.inputs import notes
from xlregress.inputs.blueprint import Blueprint
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.svr.options import SvrOptions
from xlregress.kinds.svr.scaling import Scaling
from xlregress.models.predictions import RowModel
from xlregress.table import Floats, Mask

_NEIGHBOURS = 3
_DOMAIN_SHARE = 0.99
_LANDMARKS = 600


@dataclass(frozen=True, eq=False)
class SvrModel(RowModel):
    blueprint: Blueprint
    options: SvrOptions
    data: Dataset
    scaling: Scaling
    settings: core.Settings
    solution: core.Solution  # In scaled units.

    @abstractmethod
    def encode(self, x: Floats) -> Floats:
        """The rows as the kernel sees them."""

    @property
    @abstractmethod
    def fitted(self) -> Floats:
        """The training rows' predictions, from the solution."""

    @property
    @abstractmethod
    def process(self) -> Process:
        """The Gaussian process that is most like this SVR, on the scale of the response."""

    @abstractmethod
    def half_widths(self, x: Floats, level: float) -> Floats:
        """Of prediction intervals, on the scale of the response."""

    @cached_property
    def support_vectors(self) -> tuple[Floats, Floats]:
        """The encoded rows whose weight a - a* is not 0, and those weights."""
        used = self.solution.dual != 0
        return self.encode(self.data.x[used]), self.solution.dual[used]

    @property
    def doubts(self) -> list[str]:
        constant = self.scaling.constant_columns
        return self.options.idle_notes() + ([notes.columns_left_out(constant, notes.CONSTANT)] if constant else [])

    def kernel_sums(self, encoded: Floats) -> Floats:
        """With the intercept, in scaled units."""
        return core.predict(self.settings.kernel, *self.support_vectors, self.solution.intercept, encoded)

    def margin(self, x: Floats, interval: str, level: float) -> Floats:
        if interval == "confidence":
            raise UserError(
                "options: SVR has no confidence interval. Use interval=prediction.",
                "options: SVR に信頼区間はありません。interval=prediction にしてください。",
            )
        return self.half_widths(x, level)

    def uncertainty(self, x: Floats) -> Floats:
        return self._uncertainty.at(self.encode(x))

    def in_domain(self, x: Floats) -> Mask:
        """Whether a row is as near to the training rows as 99% of them are to one another.

        Every column counts alike, as one that had no effect in the data may have one outside them.
        """
        rows, neighbours, reach = self._domain
        return core.nearest_distance(rows, self.scaling.encode(x), neighbours) <= reach * (1 + 1e-9)

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return self.process.given(self.encode(self.data.x), _LANDMARKS)

    @cached_property
    def _domain(self) -> tuple[Floats, int, float]:
        # Replicates would make every row its own neighbour, and shrink the domain to the rows themselves.
        rows = np.unique(self.scaling.encode(self.data.x), axis=0)
        if len(rows) == 1:
            return rows, 1, 0.0
        neighbours = min(_NEIGHBOURS, len(rows) - 1)
        distances = core.nearest_distance(rows, rows, neighbours, exclude_self=True)
        return rows, neighbours, float(np.quantile(distances, _DOMAIN_SHARE, method="higher"))
