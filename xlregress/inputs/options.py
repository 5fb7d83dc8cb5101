"""Options: "C=40; epsilon=0.1" as text, or keys beside values in a range."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from xlregress.errors import FitError, UserError
from xlregress.host import Language, Words
from xlregress.inputs.grid import read_grid, shortened
from xlregress.inputs.levels import level_key
from xlregress.inputs.text import folded, is_broken, nearest, number_label
from xlregress.inputs.values import read_non_negative, read_number, read_positive, read_whole
from xlregress.table import Cell, ExcelError

Parser = Callable[[Cell, str], Any]

_MOST_LAGS = 500
_LONGEST_LIST = 100
_SYNONYMS = {"true": "yes", "1": "yes", "はい": "yes", "false": "no", "0": "no", "いいえ": "no"}


def _text(value: Cell, name: str = "") -> str:
    return number_label(value) if isinstance(value, float) else str(value).strip()


def _choice(*choices: str) -> Parser:
    def parse(value: Cell, name: str) -> str:
        text = folded(_text(value))
        for choice in choices:
            if choice.casefold() == _SYNONYMS.get(text, text):
                return choice
        shown = shortened(_text(value))
        raise UserError(
            f'{name} is "{shown}". Use one of: {", ".join(choices)}.',
            f"{name} が「{shown}」です。{'、'.join(choices)} のいずれかにしてください。",
        )

    return parse


def _yes_or_no(value: Cell, name: str) -> bool:
    return _choice("yes", "no")(value, name) == "yes"


def _whole(least: int, most: int) -> Parser:
    return lambda value, name: read_whole(value, name, least, most)


def _list_of(parse: Parser) -> Parser:
    def parse_all(value: Cell, name: str) -> tuple[Any, ...]:
        items = re.split("[|｜]", value) if isinstance(value, str) else [value]
        return tuple(dict.fromkeys(parse(item, name) for item in items if _text(item)))

    return parse_all


def _marker(value: Cell, name: str) -> str:
    text = _text(value)
    if "," in text and not isinstance(level_key(text), float):
        raise UserError(
            f'{name} is "{shortened(text)}". Join several markers with |, as in missing=99|999.',
            f"{name} が「{shortened(text)}」です。複数の値は missing=99|999 のように | でつないでください。",
        )
    return text


def _lags(value: Cell, name: str) -> int | str:
    return "auto" if folded(_text(value)) == "auto" else read_whole(value, name, 0, _MOST_LAGS)


def _level(value: Cell, name: str) -> float:
    level = read_number(value, name)
    if not 0 < level < 1:
        raise UserError(
            f"{name} is {level:g}. Enter a share between 0 and 1, such as 0.95.",
            f"{name} が {level:g} です。0.95 のように 0 と 1 の間の値にしてください。",
        )
    return level


def _option(default: Any, parse: Parser, en: str, ja: str) -> Any:
    return field(default=default, metadata={"parse": parse, "help": Words(en, ja)})


_names = _list_of(_text)


@dataclass(frozen=True)
class Options:
    """Every option, under its key. An SVR setting is a tuple: empty where it is not given, longer for a search."""

    # fmt: off
    headers: str = _option("auto", _choice("auto", "yes", "no"),
        "`auto`, `yes` or `no`: whether the first row holds names", "先頭行が見出しかどうか（auto、yes、no）")
    columns: tuple[str, ...] = _option((), _names, "the only columns to use, by name or number", "使う列（名前か番号）")
    ignore: tuple[str, ...] = _option((), _names, "columns to leave out", "使わない列")
    categories: tuple[str, ...] = _option((), _names, "columns to treat as levels", "カテゴリとして扱う列")
    missing: tuple[str, ...] = _option((), _list_of(_marker), "more markers for a gap, such as 999", "欠損を表す値（999 など）")
    language: Literal["en", "ja"] | None = _option(None, _choice("en", "ja"),
        "`en` or `ja`; in Excel, Excel's own", "表示言語（en、ja）。省略時は Excel の言語")
    seed: int = _option(0, _whole(0, 2**32 - 1), "the seed for folds and shuffles", "分割と並べ替えの乱数の種")

    kernel: Literal["rbf", "linear", "poly"] = _option("rbf", _choice("rbf", "linear", "poly"),
        "`rbf`, `linear` or `poly`", "カーネル（rbf、linear、poly）")
    C: tuple[float, ...] = _option((), _list_of(read_positive),
        "the cost of an error beyond epsilon; 1 unless given or tuned", "epsilon を超えた誤差の重み。既定は 1")
    epsilon: tuple[float, ...] = _option((), _list_of(read_non_negative),
        "the error that costs nothing; 0.1 unless given or tuned", "無視する誤差の幅。既定は 0.1")
    sigma: tuple[float, ...] = _option((), _list_of(read_positive),
        "the kernel's width: gamma = 1 / (2 sigma²)", "カーネルの幅。gamma = 1 / (2 sigma²)")
    gamma: tuple[float, ...] = _option((), _list_of(read_positive),
        "in place of sigma; 1 / number of columns unless given or tuned", "sigma の代わりに指定。既定は 1 / 列数")
    degree: int | None = _option(None, _whole(1, 20),
        "the polynomial's degree: 3 for SVR, 1 for OLS", "多項式の次数。既定は SVR が 3、OLS が 1")
    coef0: float = _option(0.0, read_non_negative, "the polynomial kernel's constant", "多項式カーネルの定数項")
    scale: bool = _option(True, _yes_or_no, "whether y and numeric columns are standardised", "y と数値の列を標準化するか")
    transform: str = _option("none", _choice("none", "log", "diff", "logreturn"),
        "`none` or `log`; for AR also `diff` or `logreturn`", "y の変換（none、log。AR では diff、logreturn も）")

    intercept: bool = _option(True, _yes_or_no, "whether to fit an intercept", "切片を含めるか")
    se: str = _option("classical", _choice("classical", "HC1", "HC3", "HAC"),
        "standard errors: `classical`, `HC1`, `HC3` or `HAC`", "標準誤差（classical、HC1、HC3、HAC）")
    weights: str = _option("", _text, "the column of known_x that holds weights", "重みの入った known_x の列")
    base: tuple[str, ...] = _option((), _names, "base levels, as `sex:Female`", "基準の水準（性別:女 など）")

    lags: int | Literal["auto"] = _option(1, _lags, "the number of lags, or `auto`", "ラグの数、または auto")
    max_lags: int | None = _option(None, _whole(0, _MOST_LAGS), "the most lags that `auto` tries", "auto で試すラグの上限")
    criterion: str = _option("bic", _choice("bic", "aic"), "`bic` or `aic`, for `lags=auto`", "次数の基準（bic、aic）")
    method: str = _option("ols", _choice("ols", "yw", "yw_adjusted", "burg"),
        "`ols`, `yw`, `yw_adjusted` or `burg`", "推定法（ols、yw、yw_adjusted、burg）")
    gaps: str = _option("error", _choice("error", "skip"),
        "`error`, or `skip` to close holes in the series", "系列の欠落をエラーにするか詰めるか（error、skip）")

    interval: str = _option("none", _choice("none", "confidence", "prediction"),
        "`none`, `confidence` (OLS) or `prediction`", "区間（none、confidence、prediction）")
    level: float = _option(0.95, _level, "the intervals' coverage", "区間の水準")
    domain: bool = _option(False, _yes_or_no,
        "whether to add a column: TRUE where the row is like the training rows", "適用範囲内かどうかの列を加えるか")

    folds: int = _option(5, _whole(2, 1000), "the number of folds", "交差検証の分割数")
    groups: str = _option("", _text,
        "the column of known_x whose rows stay in one fold; not a predictor", "同じ分割にまとめる行を示す known_x の列")
    search: Literal["fast", "grid"] = _option("fast", _choice("fast", "grid"),
        "`fast`, or `grid` to try every combination", "探索法（fast、grid）")
    retune: bool = _option(False, _yes_or_no,
        "whether SVR is tuned again in each fold, for scores or intervals", "成績や予測区間のため、分割ごとに SVR を調整し直すか")
    shuffles: int = _option(20, _whole(1, 1000), "how many times y is shuffled", "y を並べ替える回数")
    samples: str = _option("down", _choice("down", "across"), "`down` or `across`", "サンプルの向き（down、across）")
    # fmt: on

    def without(self, keys: Iterable[str]) -> "Options":
        """With these options back at their defaults."""
        return replace(self, **{key: getattr(_DEFAULTS, key) for key in keys})

    def cell(self, key: str) -> Cell:
        """The option's value as a cell that reads back as the same value."""
        value = getattr(self, key)
        if isinstance(value, tuple):
            return value[0] if len(value) == 1 else "|".join(map(str, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return float(value) if isinstance(value, int) else "" if value is None else value


KEYS = {option.name: option for option in fields(Options)}
TABLE_KEYS = ("headers", "columns", "ignore", "categories", "missing", "language", "seed")
FOLD_KEYS = ("folds", "groups")
SVR_KEYS = ("kernel", "C", "epsilon", "sigma", "gamma", "degree", "coef0", "scale", "transform", "retune")
OLS_KEYS = ("intercept", "degree", "se", "weights", "base", "transform", "level")
AR_KEYS = ("lags", "max_lags", "criterion", "method", "transform", "gaps", "level")
SERIES_KEYS = ("gaps", "headers", "missing", "language", "seed")
PREDICT_KEYS = ("interval", "level", "domain")

_KEY_BY_FOLDED = {key.casefold(): key for key in KEYS}
# Besides ";", a comma or a space ends a value where another key follows. Elsewhere a comma may be a decimal mark.
_SEPARATOR = re.compile(rf"[;；\n]|[,，、\s](?=(?:{'|'.join(KEYS)})\s*[=＝])", re.IGNORECASE)


def read_options(cells: object, keys: Collection[str]) -> Options:
    """Reads options, of which only `keys` apply here."""
    return options_from(_pairs(cells), keys)


def options_from(pairs: Iterable[tuple[str, Cell]], keys: Collection[str]) -> Options:
    values: dict[str, Any] = {}
    for typed, value in pairs:
        key = _known_key(typed, keys)
        if isinstance(value, ExcelError):
            raise _broken(value)
        if value == "":
            continue
        parsed = KEYS[key].metadata["parse"](value, f"options, {key}")
        if values.setdefault(key, parsed) != parsed:
            raise UserError(
                f"options gives {key} twice. Keep one, or join several values with |.",
                f"options に {key} が 2 回あります。1 つにするか、複数の値を | でつないでください。",
            )
    options = Options(**values) if values else _DEFAULTS
    _check_together(options, keys)
    return options


_DEFAULTS = Options()


def stated_language(cells: object) -> Language | None:
    """The language that options ask for. It is read apart, so that errors in the other options come in it too."""
    with suppress(UserError):
        for key, value in _pairs(cells):
            if folded(key) == "language":
                return options_from([(key, value)], ["language"]).language
    return None


def _check_together(options: Options, keys: Collection[str]) -> None:
    if options.sigma and options.gamma:
        raise UserError(
            "options gives both sigma and gamma, which are one setting. Keep one.",
            "options に sigma と gamma の両方がありますが、同じ設定です。どちらか一方にしてください。",
        )
    if options.transform in ("diff", "logreturn") and "lags" not in keys:
        raise UserError(
            f"options: transform={options.transform} is for the AR functions. Use none or log here.",
            f"options: transform={options.transform} は AR の関数用です。ここでは none か log にしてください。",
        )
    if max(map(len, (options.C, options.epsilon, options.sigma, options.gamma))) > _LONGEST_LIST:
        raise FitError(
            f"options lists more than {_LONGEST_LIST} values for one setting. List fewer.",
            f"options の 1 つの設定に {_LONGEST_LIST} 個を超える値があります。減らしてください。",
        )


def _known_key(typed: str, keys: Collection[str]) -> str:
    key = _KEY_BY_FOLDED.get(folded(typed))
    if key is None:
        raise UserError(
            f'options has the unknown key "{shortened(typed)}". Did you mean {nearest(typed, keys)}?',
            f"options の「{shortened(typed)}」というキーはありません。{nearest(typed, keys)} ではありませんか。",
        )
    if key not in keys:
        raise UserError(
            f"options: {key} does not apply to this function. Remove it.",
            f"options: {key} はこの関数では使えません。削除してください。",
        )
    return key


def _pairs(cells: object) -> Iterable[tuple[str, Cell]]:
    if cells is None or isinstance(cells, str):
        yield from _pairs_in(cells or "")
        return
    grid = read_grid(cells, "options")
    if grid.numbers.size > 1000:
        raise UserError(
            f"options is {grid.height:,} x {grid.width:,} cells. Select only the keys and their values.",
            f"options が {grid.height:,} 行 {grid.width:,} 列あります。キーと値だけを選んでください。",
        )
    if grid.height == 2 < grid.width:
        grid = grid.turned()
    # A column of values that are all blank has been trimmed.
    for row in grid.extended(0, min(grid.given[1], 2)).cells():
        if len(row) == 2 and not re.search("[=＝]", str(row[0])):
            if row != ["", ""]:
                yield _checked(_text(row[0])), row[1]
        else:
            yield from (pair for cell in row for pair in _pairs_in(_text(cell)))


def _pairs_in(text: str) -> Iterable[tuple[str, str]]:
    return (_pair(item) for item in _SEPARATOR.split(text) if item.strip())


def _pair(item: str) -> tuple[str, str]:
    key, *value = re.split("[=＝]", _checked(item), maxsplit=1)
    if not value:
        shown = shortened(item.strip())
        raise UserError(
            f'options: "{shown}" is not key=value. Write options as "C=40; epsilon=0.1", and lists as 1|4|16.',
            f'options: 「{shown}」が キー=値 の形ではありません。"C=40; epsilon=0.1" のように書き、複数の値は 1|4|16 とします。',
        )
    return key.strip(), value[0].strip().rstrip(",，、")


def _checked(text: str) -> str:
    if is_broken(folded(text)) or text == str(ExcelError.NA):
        raise _broken(text)
    return text


def _broken(error: object) -> UserError:
    return UserError(
        f"options holds the error {error}. Repair the formula that gives it.",
        f"options にエラー {error} があります。元の数式を直してください。",
    )
