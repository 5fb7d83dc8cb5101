"""The options of least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlregress.errors import UserError
from xlregress.inputs.options import as_text, choice, names, option, whole, yes_or_no
from xlregress.kinds.ols.syntax import Syntax
from xlregress.models.options import LevelOptions, RowOptions


@dataclass(frozen=True, kw_only=True)
class OlsOptions(RowOptions, LevelOptions):
    terms: tuple[str, ...] = option(
        (),
        names,
        "the whole right-hand side, as `log(income)|age|age^2|sex*education`, or `quadratic`",
        "右辺の項すべて（log(所得)|年齢|年齢^2|性別*学歴 など）。完全 2 次モデルは quadratic",
        adds_up=True,
    )
    select: str = option(
        "none",
        choice("none", "bic", "aic"),
        "`none`, or `bic` or `aic` to choose among the terms",
        "項を選択する基準（none、bic、aic）",
    )
    intercept: bool = option(True, yes_or_no, "whether to fit an intercept", "切片を含めるか")
    degree: int = option(1, whole(1, 20), "the highest power of each numeric column", "数値の列の最高次数")
    se: str = option(
        "classical",
        choice("classical", "HC1", "HC3", "HAC", "cluster"),
        "standard errors: `classical`, `HC1`, `HC3`, `HAC`, or `cluster` with `groups=`",
        "標準誤差（classical、HC1、HC3、HAC、または groups= とともに cluster）",
    )
    weights: str = option("", as_text, "the column of known_x that holds weights", "重みの入った known_x の列")
    base: tuple[str, ...] = option((), names, "base levels, as `sex:Female`", "基準の水準（性別:女 など）")

    def check(self) -> None:
        if self.terms and self.degree > 1:
            raise UserError(
                "options: terms= is the whole right-hand side, so degree= cannot add to it. Write the powers as x|x^2.",
                "options: terms= は右辺のすべてを表すため、degree= と同時には使えません。べき乗は x|x^2 のように書いてください。",
            )
        if self.se == "cluster" and not self.groups:
            raise UserError(
                "options: se=cluster needs the column that tells the clusters. Add it, as in groups=firm.",
                "options: se=cluster には、クラスターを示す列が必要です。groups=企業 のように指定してください。",
            )

    def needs(self, names: Sequence[str]) -> list[int]:
        syntax = Syntax(names, "options, terms")
        if any(map(syntax.is_quadratic, self.terms)):
            return []
        return [factor.column for item in self.terms for entry in syntax.read(item) for factor in entry]
