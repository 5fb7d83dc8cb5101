"""The options of least squares."""

from dataclasses import dataclass

from xlregress.inputs.options import as_text, choice, names, option, whole, yes_or_no
from xlregress.models.options import LevelOptions, RowOptions


@dataclass(frozen=True, kw_only=True)
class OlsOptions(RowOptions, LevelOptions):
    intercept: bool = option(True, yes_or_no, "whether to fit an intercept", "切片を含めるか")
    degree: int = option(1, whole(1, 20), "the highest power of each numeric column", "数値の列の最高次数")
    se: str = option(
        "classical",
        choice("classical", "HC1", "HC3", "HAC"),
        "standard errors: `classical`, `HC1`, `HC3` or `HAC`",
        "標準誤差（classical、HC1、HC3、HAC）",
    )
    weights: str = option("", as_text, "the column of known_x that holds weights", "重みの入った known_x の列")
    base: tuple[str, ...] = option((), names, "base levels, as `sex:Female`", "基準の水準（性別:女 など）")
