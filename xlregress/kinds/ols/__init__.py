"""Least squares."""

from xlregress.host import Words
from xlregress.kinds.ols import functions, inference, report, saved
from xlregress.kinds.ols.options import OlsOptions
from xlregress.kinds.record import Button, Kind

__all__ = ["KIND", "functions"]

KIND = Kind(
    name="OLS",
    read=saved.read,
    options=OlsOptions,
    analyse=report.analyse,
    button=Button(
        "FitOls",
        "ChartTrendline",
        Words("Fit OLS", "回帰分析"),
        Words(
            "Fits least squares to the table around the selection, and adds a report.",
            "選択位置の表で最小二乗法による回帰分析を行い、レポートを追加します。",
        ),
    ),
    command="ols",
    help="Fit least squares.",
    flags=("predict", "suggest", "limits"),
    derived={"covariance": inference.covariance},
)
