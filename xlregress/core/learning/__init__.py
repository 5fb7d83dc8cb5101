"""An SVR that learns its transforms, widths, kernel, C and epsilon. docs/methods/learned-kernel.md describes the method."""

from xlregress.core.learning.fit import Form, learn
from xlregress.core.learning.sample import Links
from xlregress.core.learning.spread import Spread, error_quantile
from xlregress.core.learning.stretch import Curve, Stretch
from xlregress.core.learning.uncertainty import Process, Uncertainty

__all__ = ["Curve", "Form", "Links", "Process", "Spread", "Stretch", "Uncertainty", "error_quantile", "learn"]
