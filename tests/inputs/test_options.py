import pytest

from xlregress.errors import UserError
from xlregress.inputs.options import read_options
from xlregress.kinds.svr.options import ReportOptions
from xlregress.table import ExcelError

EXPECTED = ReportOptions(C=(40.0,), epsilon=(0.5,), scale=False, given=frozenset({"C", "epsilon", "scale"}))


@pytest.mark.parametrize(
    "cells",
    [
        "C=40; epsilon=0.5; scale=no",
        " c = 40 ;EPSILON=0,5;Scale=FALSE; ",
        "C=40, epsilon=0.5, scale=no",
        "C=40 epsilon=0,5 scale=no",
        "Ｃ＝４０；epsilon＝０．５；scale＝いいえ",
        "C=40\nepsilon=5e-1\nscale=no; sigma=",
        [["C", 40.0], ["epsilon", "0.5"], [None, None], ["scale", False], ["sigma", None]],
        [["C", "epsilon", "scale"], [40.0, 0.5, "no"]],
        [["C", 40.0], ["epsilon", 0.5], ["scale", "no"], *[[ExcelError.NA.scode] * 2] * 2],
        [["C=40"], ["epsilon=0.5; scale=no"]],
    ],
)
def test_ways_to_write_options(cells):
    assert read_options(cells, ReportOptions) == EXPECTED


@pytest.mark.parametrize("cells", [None, "", [[None]], [[None, None]], [["C", None], ["sigma", None]]])
def test_no_options(cells):
    assert read_options(cells, ReportOptions) == ReportOptions()


def test_lists():
    options = read_options("C=1|0,5|16; ignore=unit price|重さ; level=90%", ReportOptions)
    assert (options.C, options.ignore, options.level) == ((1, 0.5, 16), ("unit price", "重さ"), 0.9)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ("epslion=1", "Did you mean epsilon?"),
        ("lags=2", "does not apply"),
        ("missing=99,999", "99|999"),
        ("coef0=-1", "0 or more"),
        ("C=0", "above 0"),
        ("C=1,000", "two different numbers"),
        ("C=1; C=2", "twice"),
        ("sigma=1; gamma=1", "both"),
        ("kernel=gauss", "rbf, linear, poly"),
        ("degree=2.5", "whole number"),
        ("transform=diff", "none, log"),
        (40.0, "not key=value"),
        ([["C", "#REF!"]], "#REF!"),
        ("#N/A", "#N/A"),
        ([[ExcelError.NA.scode] * 2] * 5, "#N/A"),
    ],
)
def test_bad_options(cells, said):
    with pytest.raises(UserError) as caught:
        read_options(cells, ReportOptions)
    assert said in str(caught.value)
