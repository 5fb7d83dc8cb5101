"""The automatic forecast on generated monthly sales, which have a trend, a season and promotions."""

from xlregress.host import say
from xlregress.reports.sheet import BODY, HEADING, NUMBER_HEADER, Area, Sheet, Style
from xlregress.sample_data import generated_sales
from xlregress.samples.draft import Draft
from xlregress.samples.linked_chart import linked_chart

_COUNT, _STEPS = 60, 12
_DATES, _SALES, _PROMOTIONS = (f"{column}1:{column}{_COUNT + _STEPS + 1}" for column in "CDE")
_WHOLE = Style(number_format="#,##0")


def sheets() -> list[Sheet]:
    sheet, months = Draft(say("Sales", "売上")), Style(number_format=say("yyyy-mm", "yyyy/mm"))
    name = say("sales (generated)", "売上（生成データ）")
    sheet.write("A1", say("Forecasting monthly sales", "月次の売上を予測する"), HEADING)
    about = say(
        "These sales are generated. They grow, peak in summer and in December, and are 15% higher in a promotion.\n\n"
        "SERIES_FORECAST, in G2, finds all three by itself.\n\n"
        "The last 12 rows have no sales yet, only the promotions that are planned. Type 1 or 0 there, and the forecast follows.\n\n"
        "For a report, select a cell of column D and press Forecast.",
        "この売上は生成したものです。増加傾向があり、夏と 12 月に多く、販促の月は 15% 増えます。\n\n"
        "G2 の SERIES_FORECAST は、この 3 つを自動で見つけます。\n\n"
        "最後の 12 行には売上がなく、販促の予定だけがあります。1 か 0 を入力すると、予測が変わります。\n\n"
        "レポートを作るには、D 列のセルを選んで [時系列予測] を押します。",
    )
    sheet.write("A2", about, Style(wrap=True))
    rows = generated_sales(_COUNT + _STEPS)
    sheet.put("C1", [[say("month", "年月"), name, say("promotion", "販促")]], NUMBER_HEADER)
    sheet.put("C2", rows[:_COUNT], months, _WHOLE, BODY)
    sheet.put(
        f"C{_COUNT + 2}", [[month, "", planned] for month, _, planned in rows[_COUNT:]], months, BODY, Style("input")
    )
    sheet.write("G1", say("Forecast", "予測"), HEADING)
    forecast = sheet.table("SERIES_FORECAST", _SALES, _DATES, str(_STEPS), '"level=0.95"', _PROMOTIONS)
    sheet.put_result("G2", forecast, NUMBER_HEADER, months, Style("result", _WHOLE.number_format), _WHOLE)
    past = [(f"C{row}", f"D{row}") for row in range(2, _COUNT + 2)]
    points, chart = linked_chart(sheet, past, "G2", forecast.values, name, months, _WHOLE)
    charts, widths = [chart._replace(cells=Area.of("G16:L34"))], [34, 2, 10, 19, 11, 2, *[12] * 6]
    return [
        Sheet(sheet.name, sheet.blocks, widths, {0: 18}, [Area.of("A2:A22")], charts=charts, landscape=True),
        points,
    ]
