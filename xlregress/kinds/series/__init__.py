"""The automatic forecast of a series."""

from xlregress.host import Words
from xlregress.kinds.record import Button, Kind
from xlregress.kinds.series import functions, report, saved
from xlregress.kinds.series.options import ReportOptions

__all__ = ["KIND", "functions"]

KIND = Kind(
    name="SERIES",
    read=saved.read,
    options=ReportOptions,
    analyse=report.analyse,
    button=Button(
        "FitSeries",
        "ChartTypeAreaInsertGallery",
        Words("Forecast", "時系列予測"),
        Words(
            "Forecasts a column of the table around the selection, with its trend and season, and adds a report.",
            "選択位置の表の 1 列について、トレンドと季節性を見つけて先を予測し、レポートを追加します。",
        ),
    ),
    command="forecast",
    help="Forecast a series, or many, automatically.",
    flags=("order", "steps", "by", "predict"),
)
