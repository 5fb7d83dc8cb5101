"""From terms and y to what the kernel sees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.svr.options import SvrOptions
from xlregress.models.response import RESPONSES, Response
from xlregress.models.terms import Gap, Terms, column_terms, learn_fills, with_fills
from xlregress.table import Floats


@dataclass(frozen=True, eq=False)
class Scaling:
    """A number becomes (x - centre) / unit. The 0/1 term of a level or a gap is not scaled."""

    predictors: tuple[Predictor, ...]
    fills: dict[int, float]
    centres: Floats  # For each predictor.
    units: Floats  # 0 marks a constant column, which is left out.
    response: Response
    y_centre: float
    y_unit: float

    @staticmethod
    def learn(data: Dataset, options: SvrOptions) -> "Scaling":
        predictors, fills, response = data.blueprint.predictors, learn_fills(data), RESPONSES[options.transform]
        numeric = np.array([not predictor.levels for predictor in predictors])
        x = with_fills(data.x, fills)
        means, ranges = _mean_and_range(x)
        # RBF and linear fits do not depend on the origin, so they are centred even unscaled: timestamps need it.
        centres = np.where(numeric & (options.scale or options.kernel != "poly"), means, 0.0)
        units, y_centre, y_unit = np.sign(ranges), 0.0, 1.0
        y = response.of(data)[:, None]
        if options.scale:
            units = np.where(numeric, _deviations(x, means, ranges), units)
            y_mean, y_range = _mean_and_range(y)
            y_centre, y_unit = y_mean.item(), _deviations(y, y_mean, y_range).item() or 1.0
        return Scaling(predictors, fills, centres, units, response, y_centre, y_unit)

    @property
    def constant_columns(self) -> list[str]:
        return [each.name for each, unit in zip(self.predictors, self.units, strict=True) if not (unit or each.gaps)]

    @property
    def default_gamma(self) -> float:
        """A category counts once: two rows differ in it by 2 at most, as they do on average in a standardised column."""
        return 1 / max(int(np.count_nonzero(self.units)), 1)

    @cached_property
    def scaled_terms(self) -> tuple[Terms, Floats, Floats]:
        """The terms that the kernel sees, with the centre and the unit of each."""
        scales = {
            term: (0.0, 1.0) if isinstance(term, Gap) else (self.centres[term.column], self.units[term.column])
            for term in column_terms(self.predictors)
        }
        # A kernel needs a term, also where all are constant. This one is always 0.
        scales = {term: scale for term, scale in scales.items() if scale[1]} or {Gap(0): (0.0, 1.0)}
        centres, units = np.array(list(scales.values())).T
        return Terms(self.predictors, list(scales), self.fills), centres, units

    def encode(self, x: Floats) -> Floats:
        terms, centres, units = self.scaled_terms
        centred = np.subtract(terms.values(x), centres, order="C")
        return np.divide(centred, units, out=centred)

    def encode_y(self, y: Floats) -> Floats:
        return (self.response.apply(y) - self.y_centre) / self.y_unit

    def decode_y(self, scaled: Floats) -> Floats:
        return self.response.undo(scaled * self.y_unit + self.y_centre)


def _mean_and_range(x: Floats) -> tuple[Floats, Floats]:
    """The range is 0 where a column differs only past the 15 digits that a sheet shows."""
    low, high = x.min(axis=0), x.max(axis=0)
    varies = high - low > 2e-15 * np.maximum(np.abs(low), np.abs(high))
    return np.where(varies, x.mean(axis=0), low), varies * (high - low)


def _deviations(x: Floats, means: Floats, ranges: Floats) -> Floats:
    """Sample standard deviations, from shares of the range, whose squares cannot vanish."""
    shares = x - means
    shares /= np.where(ranges > 0, ranges, 1.0)
    return ranges * np.sqrt(np.square(shares, out=shares).sum(axis=0) / max(len(x) - 1, 1))
