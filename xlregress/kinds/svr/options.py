"""An SVR's options, and the settings that they give the solver."""

import math
from dataclasses import dataclass
from typing import Literal

from xlregress.core import svr as core
from xlregress.errors import FitError, UserError
from xlregress.inputs.options import Options, choice, list_of, option, whole, yes_or_no
from xlregress.inputs.values import read_non_negative, read_positive
from xlregress.models.options import FoldOptions, LevelOptions, RowOptions

MAX_ROWS = 100_000
SETTINGS = ("C", "epsilon", "sigma", "gamma")
_LONGEST_LIST = 100


def _has_width(options: "SvrOptions") -> bool:
    return options.kernel != "linear"


def _is_polynomial(options: "SvrOptions") -> bool:
    return options.kernel == "poly"


@dataclass(frozen=True, kw_only=True)
class SettingOptions(Options):
    """Each setting is a tuple: empty where it is not given, and longer for a search."""

    C: tuple[float, ...] = option(
        (),
        list_of(read_positive),
        "the cost of an error beyond epsilon; 1 for a named kernel, unless tuned",
        "epsilon を超えた誤差の重み。カーネル指定時の既定は 1",
    )
    epsilon: tuple[float, ...] = option(
        (),
        list_of(read_non_negative),
        "the error that costs nothing; 0.1 for a named kernel, unless tuned",
        "無視する誤差の幅。カーネル指定時の既定は 0.1",
    )
    sigma: tuple[float, ...] = option(
        (),
        list_of(read_positive),
        "the kernel's width: gamma = 1 / (2 sigma²)",
        "カーネルの幅。gamma = 1 / (2 sigma²)",
        _has_width,
    )
    gamma: tuple[float, ...] = option(
        (),
        list_of(read_positive),
        "in place of sigma; 1 / number of columns for a named kernel, unless tuned",
        "sigma の代わりに指定。カーネル指定時の既定は 1 / 列数",
        _has_width,
    )
    retune: bool = option(
        False,
        yes_or_no,
        "whether SVR is tuned again in each fold, for scores or intervals",
        "成績や予測区間のため、分割ごとに SVR を調整し直すか",
    )

    @property
    def gammas(self) -> tuple[float, ...]:
        return self.gamma or tuple(map(gamma_of, self.sigma))

    def check(self) -> None:
        if self.sigma and self.gamma:
            raise UserError(
                "options gives both sigma and gamma, which are one setting. Keep one.",
                "options に sigma と gamma の両方がありますが、同じ設定です。どちらか一方にしてください。",
            )
        if max(len(getattr(self, key)) for key in SETTINGS) > _LONGEST_LIST:
            raise FitError(
                f"options lists more than {_LONGEST_LIST} values for one setting. List fewer.",
                f"options の 1 つの設定に {_LONGEST_LIST} 個を超える値があります。減らしてください。",
            )


@dataclass(frozen=True, kw_only=True)
class SearchOptions(SettingOptions):
    search: Literal["fast", "grid"] = option(
        "fast",
        choice("fast", "grid"),
        "`fast`, or `grid` to try every combination",
        "探索法（fast、grid）",
        lambda options: options.is_open,
    )


@dataclass(frozen=True, kw_only=True)
class SvrOptions(SettingOptions, RowOptions):
    kernel: Literal["auto", "rbf", "linear", "poly"] = option(
        "auto",
        choice("auto", "rbf", "linear", "poly"),
        "`auto` learns everything; or `rbf`, `linear` or `poly`. `rbf` once any setting is given",
        "カーネル（auto、rbf、linear、poly）。auto はすべて学習。設定を 1 つでも指定すると rbf",
    )
    degree: int = option(3, whole(1, 20), "the polynomial kernel's degree", "多項式カーネルの次数", _is_polynomial)
    coef0: float = option(
        0.0, read_non_negative, "the polynomial kernel's constant", "多項式カーネルの定数項", _is_polynomial
    )
    scale: bool = option(
        True, yes_or_no, "whether y and numeric columns are standardised", "y と数値の列を標準化するか"
    )

    def __post_init__(self) -> None:
        if self.kernel == "auto" and "kernel" not in self.given and self._textbook_keys:
            object.__setattr__(self, "kernel", "rbf")

    @property
    def _textbook_keys(self) -> list[str]:
        keys = [key for key in SETTINGS if getattr(self, key)] + sorted(self.given & {"degree", "coef0"})
        return keys + ["scale=no"] * (not self.scale) + ["search=grid"] * (getattr(self, "search", "") == "grid")

    @property
    def is_learned(self) -> bool:
        return self.kernel == "auto"

    @property
    def learns_transform(self) -> bool:
        return self.is_learned and "transform" not in self.given

    @property
    def is_open(self) -> bool:
        """Whether any of the textbook model's settings is left to be chosen."""
        counts = len(self.C), len(self.epsilon), len(self.gammas) if _has_width(self) else 1
        return not self.is_learned and counts != (1, 1, 1)

    def check(self) -> None:
        super().check()
        if self.is_learned and (keys := self._textbook_keys):
            raise UserError(
                f"options gives {', '.join(keys)}, but kernel=auto learns every setting. Remove one or the other.",
                f"options に {'、'.join(keys)} がありますが、kernel=auto は設定をすべて学習します。どちらかを削除してください。",
            )

    def searching(self, folds: FoldOptions, search: SearchOptions) -> "TuneOptions":
        """With the search's settings in place of these."""
        choices = {key: getattr(search, key) for key in (*SETTINGS, "search")}
        return self.to(TuneOptions, given=self.given - {"kernel"}, folds=folds.folds, seed=folds.seed, **choices)

    def settings(self, default_gamma: float) -> core.Settings:
        """The first of each setting given, and the textbook's defaults for the rest."""
        assert self.kernel != "auto"
        kernel = core.Kernel(self.kernel, (self.gammas or (default_gamma,))[0], self.degree, self.coef0)
        return core.Settings(kernel, (self.C or (1.0,))[0], (self.epsilon or (0.1,))[0])


@dataclass(frozen=True, kw_only=True)
class TuneOptions(SvrOptions, SearchOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class ReportOptions(TuneOptions, LevelOptions):
    pass


def gamma_of(sigma: float) -> float:
    return 1 / (2 * sigma * sigma)


def sigma_of(gamma: float) -> float:
    return math.sqrt(0.5 / gamma)


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise FitError(
            f"There are {rows:,} rows, past SVR's limit of {MAX_ROWS:,}. Fit a sample of them, or use OLS.",
            f"{rows:,} 行あり、SVR の上限の {MAX_ROWS:,} 行を超えています。行を間引くか、OLS を使ってください。",
        )
