"""xlregress.udfs under xlwings' own wrapper generator. tests/host takes it through the real call_udf."""

import subprocess
import sys

import pytest
import pyvbaanalysis

from tests.host.common import GENERATE_WRAPPERS
from xlregress import udfs
from xlregress.functions import FUNCTIONS


def output(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("first", ["xlwings", "xlregress.udfs"])
def test_xlwings_generates_a_wrapper_for_every_function(first):
    vba = output(GENERATE_WRAPPERS.format(first=first))
    assert vba.count("End Function") == len(FUNCTIONS)
    assert "Function SVR_PREDICT(known_y, known_x, Optional new_x, Optional options)" in vba
    assert [found for found in pyvbaanalysis.analyze_module(vba) if found.severity.value == "error"] == []


def test_importing_the_functions_loads_nothing_heavy():
    loaded = output("import sys, xlregress.udfs, xlregress.addin.server; print(*sys.modules)").split()
    assert not {"xlwings", "pythoncom", "numba", "openpyxl", "xlsxwriter", "pyopenvba"} & set(loaded)


def test_an_error_cell_reads_as_excel_spells_it():
    assert str(udfs.Func1("#N/A", 1, 1)) == "#VALUE!"
    assert str(udfs.SVR_PREDICT([[1], [2], [3]], [[1], [2], [4]], [[None], [2]])[0][0]) == "#N/A"


def test_the_addin_command_starts_without_numpy_so_that_it_can_explain_its_absence():
    assert "numpy" not in output("import sys, xlregress.cli; print(*sys.modules)").split()
