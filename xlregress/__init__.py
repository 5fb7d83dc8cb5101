"""Support vector regression, least squares and autoregression for Excel."""

__version__ = "0.2.0"
