"""What the tests with and without Wine share."""

import os

import pytest

# a - a* for the article's crops, with C = 40, epsilon = 0.1 and sigma = 2.
ARTICLE_OPTIMUM = [
    -38.6949355780,
    40,
    -40,
    7.1277594863,
    25.1640000580,
    -40,
    -40,
    40,
    -6.5795429316,
    40,
    -27.0172810347,
    40,
]

# A script that prints the VBA which the stock xlwings add-in would import.
GENERATE_WRAPPERS = """
import sys, types
from unittest.mock import MagicMock
import {first}, xlwings, xlregress.udfs
if sys.platform != "win32":
    sys.modules.update(dict.fromkeys(["pythoncom", "pywintypes", "win32com", "win32com.client"], MagicMock()))
from xlwings.udfs import generate_vba_wrapper
generate_vba_wrapper("xlregress.udfs", xlregress.udfs, sys.stdout, types.SimpleNamespace(Name="book.xlsm"))
"""


def lacking(message):
    """A test that needs a missing program is skipped, except in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)
