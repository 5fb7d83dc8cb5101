"""Support vector regression on a data set."""

from xlregress.models.svr.model import SvrModel, fit
from xlregress.models.svr.saved import read, write
from xlregress.models.svr.settings import MAX_ROWS, check_row_count
from xlregress.models.svr.tuning import tune

__all__ = ["MAX_ROWS", "SvrModel", "check_row_count", "fit", "read", "tune", "write"]
