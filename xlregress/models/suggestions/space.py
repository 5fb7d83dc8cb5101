"""The cases that may be suggested: inside the rows' ranges and patterns, and the user's limits."""

import math
from collections.abc import Sequence

import numpy as np

from xlregress.errors import FitError
from xlregress.host import say
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.grid import shortened
from xlregress.models.suggestions.limits import Choice, Limit, Rule, quoted
from xlregress.models.suggestions.patterns import patterns, usual_total
from xlregress.table import Floats, Mask

_STEPS = 300  # A column has at least this many round values, unless it holds whole numbers.
_SWEEPS = 6
_TOLERANCE = 1e-11


class Space:
    """A level counts as the whole number of its place."""

    def __init__(self, predictors: Sequence[Predictor], x: Floats, limits: Sequence[Limit]) -> None:
        self.is_level = np.array([bool(each.levels) for each in predictors])
        self.is_whole = np.count_nonzero(x % 1 > 0, axis=0) == 0
        self.low, self.high = np.nanmin(x, axis=0), np.nanmax(x, axis=0)
        self.step = _steps(x, self.low, self.high, self.is_whole)
        self.choices = {at: np.unique(x[~np.isnan(x[:, at]), at]) for at in np.flatnonzero(self.is_level).tolist()}
        rules = []
        for limit in limits:
            if isinstance(limit, Choice):
                self.choices[limit.column] = np.intersect1d(self.choices.get(limit.column, limit.values), limit.values)
            elif np.count_nonzero(limit.weights) == 1:
                self._narrow(limit)
            else:
                margin = limit.strict * (np.abs(limit.weights) * self.step)[limit.weights != 0].min() / 100
                rules.append(limit._replace(high=limit.high - margin))
        self.low = np.where(self.is_whole, np.ceil(self.low), self.low)
        self.high = np.where(self.is_whole, np.floor(self.high), self.high)
        for at, values in self.choices.items():
            kept = (self.low[at] <= values) & (values <= self.high[at]) & ~(self.is_whole[at] & (values % 1 > 0))
            self.choices[at] = values[kept]
            self.low[at], self.high[at] = values[kept].min(initial=math.inf), values[kept].max(initial=-math.inf)
        self.span = np.maximum(self.high - self.low, 0)
        self.step = np.minimum(self.step, _steps(x, self.low, self.low + self.span, self.is_whole))
        self.weights = np.array([rule.weights for rule in rules]).reshape(len(rules), len(predictors))
        self.least, self.most = np.array([rule.low for rule in rules]), np.array([rule.high for rule in rules])

    def _narrow(self, rule: Rule) -> None:
        [at] = np.flatnonzero(rule.weights).tolist()
        weight = rule.weights[at]
        ends = rule.low / weight, rule.high / weight - rule.strict * np.sign(weight) * self._strict_step(at, rule)
        low, high = sorted(float(f"{end:.15g}") for end in ends)
        self.low[at], self.high[at] = max(self.low[at], low), min(self.high[at], high)

    def _strict_step(self, at: int, rule: Rule) -> float:
        """What keeps a column off the end of a < or >."""
        return float(rule.high / rule.weights[at] % 1 == 0) if self.is_whole[at] else self.step[at]

    def holds(self, x: Floats) -> Mask:
        totals, slack = x @ self.weights.T, _TOLERANCE * (np.abs(x) @ np.abs(self.weights.T))
        kept = ((self.low <= x) & (x <= self.high) & ~(self.is_whole & (x % 1 > 0))).all(axis=1)
        for at, values in self.choices.items():
            kept &= np.isin(x[:, at], values)
        return kept & ((self.least - slack <= totals) & (totals <= self.most + slack)).all(axis=1)

    def settle(self, x: Floats, random: np.random.RandomState) -> Floats:
        """Moves each row to a near one with round values that most likely `holds`."""
        x = np.clip(x, self.low, self.high)
        for at, values in self.choices.items():
            other = ~np.isin(x[:, at], values)
            x[other, at] = random.choice(values, int(other.sum()))
        reach = self.span.copy()
        reach[list(self.choices)] = 0
        for _ in range(_SWEEPS):
            for weights, least, most in zip(self.weights, self.least, self.most, strict=True):
                totals = x @ weights
                lack = (np.clip(totals, least, most) - totals)[:, None]
                # Only the columns that have not reached their end can help.
                way = weights * reach**2 * np.where(lack * weights > 0, x < self.high, x > self.low)
                power = (way @ weights)[:, None]
                x = np.clip(x + way * lack / np.where(power > 0, power, 1), self.low, self.high)
        # Rounding at random lets two columns at one half fall either way.
        steps = np.floor(x / self.step + random.uniform(0.01, 0.99, x.shape))
        x = np.where((reach > 0) & (self.low < x) & (x < self.high), self._tidy(steps * self.step), x)
        return self._balanced(np.clip(x, self.low, self.high), reach, random)

    def _balanced(self, x: Floats, reach: Floats, random: np.random.RandomState) -> Floats:
        """A few columns take up what rounding did to the equations. Those of whole numbers are asked last."""
        equal = self.least == self.most
        weights = self.weights[equal]
        order = np.argsort(self.is_whole + random.uniform(size=len(reach)))
        taking: list[int] = []
        for at in order[weights.any(axis=0)[order] & (reach[order] > 0)].tolist():
            if len(taking) < len(weights) and np.linalg.matrix_rank(weights[:, [*taking, at]]) > len(taking):
                taking.append(at)
        if taking:
            x[:, taking] += (self.most[equal] - x @ weights.T) @ np.linalg.pinv(weights[:, taking]).T
            x[:, taking] = self._tidy(x)[:, taking]
        return x

    def _tidy(self, x: Floats) -> Floats:
        """Without the last digits' noise: 0.3 and not 0.30000000000000004."""
        sizes = np.maximum(np.maximum(np.abs(self.low), np.abs(self.high)), self.step)
        scale = 10.0 ** np.maximum(12 - np.floor(np.log10(sizes)), 0)
        return np.round(x * scale) / scale + 0.0

    def some(self, near: Floats, random: np.random.RandomState) -> Floats:
        """Cases that hold, near these rows if need be with more digits. Empty only if there is none."""
        if (self.low > self.high).any():
            return near[:0]
        for _ in range(3):
            found = np.concatenate([self.settle(part, random) for part in np.array_split(near, 4)])
            if (kept := self.holds(found)).any():
                return found[kept]
            self.step = np.where(self.is_whole, 1, self.step / 1000)
        found = self._solved()
        return found[self.holds(found)]

    def _solved(self) -> Floats:
        """One case by integer programming, which also proves that there is none."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        unit = np.where(self.is_whole | (self.span == 0), 1, self.span)
        sizes, at_low = np.abs(self.weights * unit).max(axis=1), self.weights @ self.low
        rules = LinearConstraint(
            self.weights * unit / sizes[:, None], (self.least - at_low) / sizes, (self.most - at_low) / sizes
        )
        found = milp(
            np.zeros(len(unit)),
            constraints=rules,
            integrality=self.is_whole,
            bounds=Bounds(0, self.span / unit),
            options={"node_limit": 2000},
        ).x
        if found is None:
            return np.empty((0, len(unit)))
        x = self._tidy(self.low + unit * np.where(self.is_whole, np.round(found), found))
        return np.clip(x, self.low, self.high)[None]


def _steps(x: Floats, low: Floats, high: Floats, is_whole: Mask) -> Floats:
    """A power of ten for each column. One that spans several orders of size needs finer steps at its crowded end."""
    crowded = 10 * (np.nanmedian(x, axis=0) - np.nanmin(x, axis=0))
    spans = np.where(crowded > 0, np.minimum(high - low, crowded), high - low)
    steps = 10.0 ** np.floor(np.log10(np.where(spans > 0, spans / _STEPS, 1)))
    # One digit more than the rows were typed with is as fine as anyone will set a column.
    for digits in (3, 2, 1):
        is_typed = np.count_nonzero(np.abs(np.round(x, digits) - x) > 1e-12, axis=0) == 0
        steps = np.where(is_typed & (spans >= 10.0**-digits), np.maximum(steps, 10.0 ** -(digits + 1)), steps)
    return np.where(is_whole, np.maximum(steps, 1), steps)


def open_space(
    predictors: Sequence[Predictor], x: Floats, limits: Sequence[Limit], near: Floats, random: np.random.RandomState
) -> tuple[Space, Floats]:
    """The space, and cases in it to start from. Limits that leave none are an error that names them."""
    shown = patterns(predictors, x)
    exact = [
        each._replace(low=(total := usual_total(each)), high=total) if each.low > -math.inf else each for each in shown
    ]
    for own in (exact, shown):
        space = Space(predictors, x, [*own, *limits])
        if len(found := space.some(near, random)):
            return space, found
    # Drops each limit that the conflict does not need.
    needed: list[Limit] = [*shown, *limits]
    for limit in needed.copy():
        others = [each for each in needed if each is not limit]
        if not len(Space(predictors, x, others).some(near[:8], random)):
            needed = others
    raise _conflict(predictors, x, [each for each in needed if any(each is limit for limit in limits)], needed)


def _conflict(predictors: Sequence[Predictor], x: Floats, typed: list[Limit], needed: list[Limit]) -> FitError:
    facts = [each.text for each in needed if not any(each is limit for limit in typed)]
    columns = [[each.column] if isinstance(each, Choice) else np.flatnonzero(each.weights).tolist() for each in typed]
    for at in list(dict.fromkeys(at for each in columns for at in each if not predictors[at].levels))[:3]:
        name, low, high = shortened(predictors[at].name), np.nanmin(x[:, at]), np.nanmax(x[:, at])
        whole = say(" in whole numbers", " の整数") * (not (x[:, at] % 1 > 0).any())
        facts.append(say(f"{name} runs from {low:g} to {high:g}{whole}", f"{name} は {low:g}～{high:g}{whole}"))
    return FitError(
        f'limits: "{quoted(typed)}" cannot be met. Loosen the limits.'
        + f" In known_x, {'; '.join(facts)}." * bool(facts),
        f"limits: 「{quoted(typed)}」は満たせません。条件をゆるめてください。"
        + f"known_x では、{'、'.join(facts)} です。" * bool(facts),
    )
