"""The hot loops of `plain`, in numba. Only `engines` imports this package."""

from xlregress.core.svr.compiled.evaluation import Values
from xlregress.core.svr.compiled.nearest import nearest_squares
from xlregress.core.svr.compiled.pairs import optimise

__all__ = ["Values", "nearest_squares", "optimise"]
