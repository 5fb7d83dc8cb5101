"""Autoregression on a series."""

from xlregress.host import Words
from xlregress.kinds.ar import functions, report, saved
from xlregress.kinds.ar.options import ArOptions
from xlregress.kinds.record import Button, Kind

__all__ = ["KIND", "functions"]

KIND = Kind(
    name="AR",
    read=saved.read,
    options=ArOptions,
    analyse=report.analyse,
    button=Button(
        "FitAr",
        "ChartTypeLineInsertGallery",
        Words("Fit AR", "自己回帰"),
        Words(
            "Fits an autoregression to a column of the table around the selection, and adds a report with a forecast.",
            "選択位置の表の 1 列に自己回帰モデルを当てはめ、予測つきのレポートを追加します。",
        ),
    ),
    command="ar",
    help="Fit an autoregression, and forecast.",
    flags=("order", "steps"),
)
