"""From a raw table to a tuned and tested SVR: by the ribbon, and by formulas."""

from xlregress.host import say
from xlregress.reports.page import Page
from xlregress.reports.sheet import BODY, HEADER, HEADING, NOTE, NUMBER_HEADER, TITLE, ArrayFormula, Sheet, Style
from xlregress.samples import flats
from xlregress.samples.draft import Draft

_HEADER_ROW = 4
_YEN, _INPUT = Style(number_format="#,##0"), Style("input", align="right")


def sheets() -> list[Sheet]:
    table = _table()
    formulas = _formulas(table)
    return [
        _guide(table.name, formulas.name),
        Sheet(table.name, table.blocks, [11, 12, 12, 12, 12, 14, 8, 12], frozen_rows=_HEADER_ROW, gridlines=True),
        Sheet(formulas.name, formulas.blocks, [26, 15, 12, 12, 14, 8, 3, 22, 12, 12, 13], landscape=True),
    ]


def _guide(table: str, formulas: str) -> Sheet:
    page = Page(say("Start here", "はじめに"), [95])
    page.title(say("From a raw table to a model that a colleague can use", "生の表から、同僚に渡せるモデルまで"))
    page.paragraph(
        say(
            f'The sheet "{table}" lists {flats.COUNT} flats to let. The data is generated, and describes no real place. It has '
            "a column of labels, two of categories, and some gaps. None of that needs cleaning.",
            f"シート「{table}」は、賃貸物件 {flats.COUNT} 件の表です。データは生成したもので、実在の物件ではありません。"
            "物件番号の列、カテゴリの列、欠損がありますが、そのまま使えます。",
        )
    )
    page.heading(say("With the ribbon", "リボンから"))
    steps = [
        say(f'Select any cell of the table on "{table}".', f"シート「{table}」の表の中のセルを選びます。"),
        say(
            "Press Fit SVR on the xlregress tab, and click a cell in the column of rents.",
            "xlregress タブの「SVR を実行」を押し、家賃の列のセルをクリックします。",
        ),
        say(
            'Read the new sheet "Summary": how well the model predicts beside least squares, what matters most, and which rows were left out.',
            "追加されたシート「概要」で、最小二乗法と比べた精度、重要な列、除かれた行を確かめます。",
        ),
        say(
            'Type a flat on the sheet "Predict". That sheet works without the add-in, so you can pass the workbook on.',
            "シート「予測」に物件の条件を入力します。このシートはアドインなしで動くため、ブックをそのまま人に渡せます。",
        ),
    ]
    for number, step in enumerate(steps, 1):
        page.paragraph(f"{number}. {step}")
    page.heading(say("With formulas", "数式で"))
    page.paragraph(
        say(
            f'The sheet "{formulas}" takes the same steps in four formulas, which follow the table when it changes.',
            f"シート「{formulas}」は、同じ手順を 4 つの数式で行います。表を書き換えると結果も更新されます。",
        )
    )
    return page.sheet()


def _table() -> Draft:
    sheet = Draft(say("Flats", "物件"))
    sheet.write("A1", say("Flats to let", "賃貸物件"), TITLE)
    sheet.write(
        "A2", say("Generated data: these flats do not exist.", "生成したデータで、実在の物件ではありません。"), NOTE
    )
    sheet.put(f"A{_HEADER_ROW}", [flats.header()], *[HEADER] * 3, NUMBER_HEADER)
    styles = [*[BODY] * 3, Style(number_format="0.0"), Style(align="right"), BODY, BODY, _YEN]
    sheet.put(f"A{_HEADER_ROW + 1}", flats.flats(), *styles)
    return sheet


def _formulas(table: Draft) -> Draft:
    sheet, last = Draft(say("Formulas", "数式"), table), _HEADER_ROW + flats.COUNT
    y, x = f"{table.name}!H{_HEADER_ROW}:H{last}", f"{table.name}!A{_HEADER_ROW}:G{last}"

    def step(row: int, heading: str, formula: ArrayFormula) -> ArrayFormula:
        sheet.write(f"A{row}", heading, HEADING)
        sheet.write(f"A{row + 1}", formula.text, NOTE)
        return formula

    sheet.write("A1", say("The same job in four formulas", "同じ手順を 4 つの数式で"), TITLE)
    model = sheet.table("SVR_FIT", y, x)
    heading = say("1. Fit, and see what was learned of each column", "1. 当てはめて、列ごとの学習結果を見る")
    widths = step(3, heading, sheet.table("MODEL_INFO", model, '"widths"'))
    sheet.put_result("A5", widths, HEADER, BODY, BODY, Style(number_format="0.0"), Style(number_format="0%"))

    heading = say("2. Test on unseen rows, learning again in each fold", "2. 分割ごとに学習し直して検証する")
    scores = step(14, heading, sheet.table("MODEL_CV", model, y, x))
    sheet.put_result("A16", scores, HEADER, BODY, Style(number_format="0.000"), _YEN)
    ranking = step(21, say("3. See what matters", "3. 重要な列を調べる"), sheet.table("MODEL_IMPORTANCE", model, y, x))
    sheet.put_result("A23", ranking, HEADER, BODY, _YEN)

    first, second, *_ = (row[1:3] for row in flats.flats() if all(row[1:3]))
    sheet.put("A33", [flats.header()[1:-1]], NUMBER_HEADER)
    sheet.put(
        "A34", [[*first, 25.0, 5.0, 4.0, 2.0], [*second, 55.0, 25.0, 12.0, 1.0], [*first, 200.0, 5.0, 4.0, 2.0]], _INPUT
    )
    predicted = sheet.table("MODEL_PREDICT", model, "A33:F36", '"interval=prediction; domain=yes"')
    step(31, say("4. Predict new flats", "4. 新しい物件を予測する"), predicted)
    sheet.put_result("H33", predicted, NUMBER_HEADER, Style("result", "#,##0"), _YEN, _YEN, Style(align="right"))
    caution = say(
        "No flat in the table is like the last one, so the model is guessing there, and the last column says so.",
        "最後の物件は表のどの物件とも似ていないため、予測は当てになりません。右端の列がそれを示しています。",
    )
    sheet.write("A37", caution, NOTE)
    return sheet
