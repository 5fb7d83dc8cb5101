"""The worksheet functions that take any model. Each kind declares its own, and `FUNCTIONS` has them all."""

from xlregress.functions import about, decisions, hypothesis, model, validation
from xlregress.worksheet.declaration import declared as FUNCTIONS

__all__ = ["FUNCTIONS", "about", "decisions", "hypothesis", "model", "validation"]
