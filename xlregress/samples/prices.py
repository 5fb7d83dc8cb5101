"""The lecture's AR(1) sheet on generated prices: prices in E, newest first, returns in G and results in H1:H6."""

from xlregress.host import say
from xlregress.reports.figures import date_format
from xlregress.reports.sheet import (
    BODY,
    HEADING,
    NUMBER_HEADER,
    Area,
    Sheet,
    Style,
)
from xlregress.sample_data import generated_prices
from xlregress.samples.draft import Draft
from xlregress.samples.linked_chart import linked_chart

_COUNT, _SHOWN, _STEPS = 120, 60, 10
_PRICES, _DATES = f"E2:E{_COUNT + 1}", f"D2:D{_COUNT + 1}"
_PRICE = Style(number_format="#,##0.0")


def sheets() -> list[Sheet]:
    sheet, dates = Draft(say("Prices", "価格")), Style(number_format=date_format())
    sheet.write("A1", say("AR(1) on generated prices", "生成した価格データの AR(1)"), HEADING)
    about = say(
        "These prices are generated: they are no real share's. Their log returns were drawn from an AR(1) with a slope of 0.35.\n\n"
        "Column E has the prices, newest first. LOG_RETURNS fills column G, and AR1_STATS fills H1:I6.\n\n"
        "AR_FORECAST, in K2, carries the same model forward.",
        "この価格は生成したもので、実在の銘柄ではありません。対数収益率は傾き 0.35 の AR(1) から発生させました。\n\n"
        "E 列が価格（新しい順）です。G 列は LOG_RETURNS、H1:I6 は AR1_STATS の結果です。\n\n"
        "K2 の AR_FORECAST は、同じモデルで先を予測します。",
    )
    sheet.write("A2", about, Style(wrap=True))
    sheet.put("D1", [[say("date", "日付"), say("price (generated)", "価格（生成データ）")]], NUMBER_HEADER)
    sheet.put("D2", generated_prices(_COUNT)[::-1], dates, _PRICE)
    sheet.write("G1", say("log return", "対数収益率"), NUMBER_HEADER)
    sheet.write("G2", sheet.table("LOG_RETURNS", _PRICES, '"newest_first"'), Style(number_format="0.00000"))
    sheet.put("H1", [[sheet.table("AR1_STATS", _PRICES, '"newest_first"')]], Style("result", "0.00000000"), BODY)
    sheet.write("K1", say("Forecast", "予測"), HEADING)
    forecast = sheet.table("AR_FORECAST", _PRICES, _DATES, str(_STEPS), '"transform=logreturn; method=yw_adjusted"')
    sheet.put_result("K2", forecast, NUMBER_HEADER, dates, Style("result", _PRICE.number_format), _PRICE)

    past = [(f"D{row}", f"E{row}") for row in range(_SHOWN + 1, 1, -1)]
    points, chart = linked_chart(
        sheet, past, "K2", forecast.values, say("price (generated)", "価格（生成データ）"), dates, _PRICE
    )
    widths = [20, 16, 2, 12, 19, 2, 13, 14, 25, 2, 12, 12, 12, 12]
    return [
        Sheet(
            sheet.name,
            sheet.blocks,
            widths,
            {0: 18},
            [Area.of("A2:B18")],
            charts=[chart._replace(cells=Area.of("I14:N33"))],
            landscape=True,
        ),
        points,
    ]
