"""What shows that rows are not independent. A category's column holds the places of its levels."""

from xlregress.core.dependence.replicates import find_replicates
from xlregress.core.dependence.sequence import find_times, y_persists

__all__ = ["find_replicates", "find_times", "y_persists"]
