"""Support vector regression."""

from xlregress.host import Words
from xlregress.kinds.record import Button, Kind
from xlregress.kinds.svr import article, functions, report, saved
from xlregress.kinds.svr.options import ReportOptions

__all__ = ["KIND", "article", "functions"]

KIND = Kind(
    name="SVR",
    read=saved.read,
    options=ReportOptions,
    analyse=report.analyse,
    button=Button(
        "FitSvr",
        "ChartTypeXYScatterInsertGallery",
        Words("Fit SVR", "SVR を実行"),
        Words(
            "Learns and validates support vector regression on the table around the selection, and adds a report. "
            "On a sheet with a Func2 formula, solves for a and a* instead.",
            "選択位置の表でサポートベクトル回帰を学習・検証し、レポートを追加します。"
            "Func2 の数式があるシートでは、a と a* を求めます。",
        ),
    ),
    command="svr",
    help="Fit a support vector regression. With no setting, everything is learned.",
    flags=("predict", "suggest", "limits"),
)
