"""The kinds of model. Each is a folder, whose record gives its command and its button, and opens its model tables."""

from xlregress.kinds import ar, ols, series, svr

KINDS = (svr.KIND, ols.KIND, series.KIND, ar.KIND)
