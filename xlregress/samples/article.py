"""The article's sheet, where each step of an SVR stands in cells, and the same fit in one formula."""

from xlregress.reports.sheet import (
    HEADER,
    HEADING,
    NOTE,
    NUMBER_HEADER,
    TITLE,
    Area,
    Axis,
    Chart,
    Formula,
    Series,
    Sheet,
    Style,
    at,
    letters,
)
from xlregress.sample_data import CROP_HEADERS, CROPS
from xlregress.samples.draft import Draft
from xlregress.table import transposed

_COLUMNS = [letters(column) for column in range(1, len(CROPS) + 1)]  # B to M: a sample each.
_NUMBERS = [float(number) for number in range(1, len(CROPS) + 1)]
_NAMES = [f"{header.ja} {header.en}" for header in CROP_HEADERS]
_A, _K, _Y, _SIGMA, _C, _EPSILON = "$B$2:$Y$2", "$B$14:$M$25", "$B$8:$M$8", "$O$8", "$O$9", "$O$10"
_FREE_ROWS_SHOWN = 5
_CHART_RANGE = 45.0, 65.0

_LABEL, _RIGHT_LABEL = Style("strong"), Style("strong", align="right")
_FIGURE, _RESULT, _INPUT = Style(number_format="0.0000"), Style("result", "0.0000"), Style("input")


def sheets() -> list[Sheet]:
    return [_step_by_step(), _one_formula()]


def _step_by_step() -> Sheet:
    sheet = Draft("SVR")
    _put_inputs(sheet)
    _put_weights(sheet)
    _put_intercept(sheet)
    sheet.put("R11", [["サンプル sample", *_NUMBERS]], NUMBER_HEADER)
    actual = [sheet.link(f"{column}8") for column in _COLUMNS]
    sheet.put("R12", [["実測値 actual", *actual]], _RIGHT_LABEL, Style())
    predicted = [sheet.number("Funcf", _A, f"{column}$14:{column}$25", "$Q$11") for column in _COLUMNS]
    sheet.put("R13", [["予測値 predicted", *predicted]], _RIGHT_LABEL, Style("result", "0.000"))
    # The article's predictions are off the first screen, so they stand under the data too.
    shown = [sheet.link(f"{letters(at('S13')[1] + place)}13") for place in range(len(CROPS))]
    sheet.put("A12", [["予測値 predicted", *shown]], _LABEL, Style("result", "0.0"))
    sheet.put("T15", [["対角線 diagonal", "", *_CHART_RANGE]], NOTE)
    sheet.write("A27", "使い方 How to use this sheet", HEADING)
    sheet.put(
        "A28",
        [
            ["1. 黄色のセルの sigma、C、epsilon を変えます。 Change sigma, C or epsilon in the yellow cells."],
            ["2. 「SVR を実行」を押すと、B2:Y2 に a と a* が入ります。 Press Fit SVR on the xlregress tab: it writes a and a* in B2:Y2."],
            ["3. 切片と予測値が更新されます。 The intercept and the predictions follow."],
        ],
    )  # fmt: skip
    sheet.put(
        "A32",
        [
            ["Q5:Q9 は、0 < a < C か 0 < a* < C のサンプル（先頭の 5 つ）から求めた切片です。Q11 は、そのようなサンプルがなくても求まります。"],
            ["Q5:Q9 give the intercept from the first five free samples, where 0 < a < C or 0 < a* < C. Q11 gives it even when none is free."],
            ["記事は切片の式でカーネルの和を足していますが、正しくは引きます。そのため、切片と予測値は記事より 1.877 大きくなります。"],
            ["The article adds the kernel sum in the intercept, where it must be subtracted. So its intercept and predictions are 1.877 lower."],
        ],
        NOTE,
    )  # fmt: skip
    widths = [25, *[6.3] * 12, 18, 9.5, 15, 9, 16, *[7] * 12]
    chart = _chart(Area.of("O15:S26"), Area.of("B8:M8"), Area.of("S13:AD13"), Area.of("V15:W15"))
    return Sheet(sheet.name, sheet.blocks, widths, charts=[chart], landscape=True)


def _put_inputs(sheet: Draft) -> None:
    *x, y = transposed(CROPS)
    sheet.put("A7", [["サンプル sample", *_NUMBERS]], HEADER, NUMBER_HEADER)
    sheet.put(
        "A8", [[name, *row] for name, row in zip([_NAMES[-1], *_NAMES[:-1]], [y, *x], strict=True)], _LABEL, Style()
    )
    sheet.put("N7", [["設定 settings", ""]], NUMBER_HEADER)
    sheet.put("N8", [["sigma", 2.0], ["C", 40.0], ["epsilon", 0.1]], _RIGHT_LABEL, _INPUT)
    sheet.put("A13", [["カーネル行列 kernel matrix", *_NUMBERS]], HEADER, NUMBER_HEADER)
    kernel = [
        [
            number,
            *(sheet.number("Func1", f"${down}$9:${down}$11", f"{across}$9:{across}$11", _SIGMA) for across in _COLUMNS),
        ]
        for number, down in zip(_NUMBERS, _COLUMNS, strict=True)
    ]
    sheet.put("A14", kernel, _RIGHT_LABEL, Style(number_format="0.000"))


def _put_weights(sheet: Draft) -> None:
    [pairs] = sheet.table("SVR_DUAL", _K, _Y, _C, _EPSILON).values
    names = [f"a{number:g}{star}" for number in _NUMBERS for star in ("", "*")]
    sheet.put("A1", [["変数 variables", *names]], HEADER, NUMBER_HEADER)
    sheet.put("A2", [["解 solution", *pairs]], _LABEL, Style("result", "0.00"))
    [pairs], [[cost]] = sheet.read(_A), sheet.read(_C)
    differences, counts, free = [], [], 0.0
    for place, column in enumerate(_COLUMNS):
        difference = pairs[2 * place] - pairs[2 * place + 1]
        differences.append(Formula(f"={letters(2 * place + 1)}2-{letters(2 * place + 2)}2", difference))
        free += (is_free := 0 < abs(difference) < cost)
        text = f'=IF(AND({column}4<>0,ABS({column}4)<{_C}),COUNT($A5:{letters(place)}5)+1,"")'
        counts.append(Formula(text, free if is_free else ""))
    sheet.put("A4", [["a − a*", *differences]], _LABEL, Style(number_format="0.00"))
    sheet.put("A5", [["0 と C の間 free samples", *counts]], _LABEL, Style())
    sheet.put(
        "N5", [["合計 sum of a − a*", Formula("=SUM(B4:M4)", sum(sheet.read("B4:M4")[0]))]], _RIGHT_LABEL, _FIGURE
    )
    sheet.put(
        "N13",
        [["目的関数 objective", sheet.number("Func2", "B2:Y2", "B14:M25", "B8:M8", "O10")]],
        _RIGHT_LABEL,
        _RESULT,
    )


def _put_intercept(sheet: Draft) -> None:
    """Which samples are free changes with every fit, so P5:P9 look them up."""
    [differences], [counts] = sheet.read("B4:M4"), sheet.read("B5:M5")
    sheet.put("P4", [["サンプル sample", "切片 b"]], NUMBER_HEADER)
    for count in range(1, _FREE_ROWS_SHOWN + 1):
        cell, place = f"P{count + 4}", counts.index(count)
        sample = Formula(f'=IFERROR(MATCH({count},$B$5:$M$5,0),"")', place + 1.0)
        arguments = f"({_A},INDEX({_K},0,{cell}),INDEX({_Y},{cell}),{_EPSILON})"
        text = f'=IF({cell}="","",IF(INDEX($B$4:$M$4,{cell})>0,Funcb{arguments},Funcb2m{arguments}))'
        name, column = "Funcb" if differences[place] > 0 else "Funcb2m", _COLUMNS[place]
        intercept = sheet.number(name, _A, f"{column}14:{column}25", f"{column}8", _EPSILON)
        sheet.put(cell, [[sample, intercept._replace(text=text)]], Style(), _FIGURE)
    intercept = sheet.number("SVR_INTERCEPT", "B2:Y2", "B14:M25", "B8:M8", "O9", "O10")
    sheet.put("P11", [["切片 intercept", intercept]], _RIGHT_LABEL, _RESULT)


def _one_formula() -> Sheet:
    sheet = Draft("SVR_PREDICT")
    sheet.write("A1", "数式 1 つで同じ計算 The same fit in one formula", TITLE)
    sheet.put("A4", [[*(f"{each.ja}\n{each.en}" for each in CROP_HEADERS), "予測値\npredicted"]], NUMBER_HEADER)
    sheet.put("A5", CROPS)
    sheet.put("G4", [["設定 settings", ""]], HEADER)
    sheet.put(
        "G5", [["C", 40.0], ["epsilon", 0.1], ["sigma", 2.0], ["scale", "no"]], _LABEL, Style("input", align="right")
    )
    formula = sheet.table("SVR_PREDICT", "D5:D16", "A5:C16", "A5:C16", "G5:H8")
    sheet.write("E5", formula, _RESULT)
    sheet.write("A2", f"E5:E16  {formula.text}   設定を変えると再計算されます。 It follows the settings at once.", NOTE)
    sheet.put("G10", [["対角線 diagonal", _CHART_RANGE[0]], ["", _CHART_RANGE[1]]], NOTE)
    chart = _chart(Area.of("A18:E38"), Area.of("D5:D16"), Area.of("E5:E16"), Area.of("H10:H11"))
    return Sheet(sheet.name, sheet.blocks, [15, 12, 14, 11, 11, 3, 16, 9], {3: 32}, charts=[chart])


def _chart(cells: Area, actual: Area, predicted: Area, diagonal: Area) -> Chart:
    series = [Series("", diagonal, diagonal, "guide"), Series("", predicted, actual, "points")]
    x, y = (Axis(title, "0", *_CHART_RANGE, 5) for title in ("予測値 predicted", "実測値 actual"))
    return Chart("scatter", "作物高さ Crop height", cells, series, x, y)
