"""Support vector regression, least squares and forecasting for Excel."""

__version__ = "0.2.0"
