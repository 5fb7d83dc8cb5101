"""Limits as people type them: "cement<=250; age=28; a+b+c=1; water/cement<=0.5; site=North|South"."""

import ast
import difflib
import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlregress.errors import UserError
from xlregress.inputs.blueprint import Predictor
from xlregress.inputs.grid import shortened
from xlregress.inputs.levels import find_levels, level_key
from xlregress.inputs.notes import listed
from xlregress.inputs.text import cased, nearest
from xlregress.inputs.values import read_number
from xlregress.models.derived import Derived
from xlregress.table import Floats

MOST_LIMITS = 100
_SIGNS = {"≤": "<=", "≦": "<=", "=<": "<=", "≥": ">=", "≧": ">=", "=>": ">=", "==": "=", "≠": "<>", "!=": "<>"}
_SIGNS |= {"×": "*", "÷": "/", "−": "-"}
_SIGN = "|".join([*map(re.escape, _SIGNS), "<=|>=|<>|[-+*/()<>=]"])
_NUMBER = r"(?:true|false)\b|\d{4}[-/]\d\d?[-/]\d\d?|[\d.][\d.,]*(?:e[-+]?\d+)?%?"


class Rule(NamedTuple):
    """low <= weights · values <= high. The values are the columns, and then any predictions."""

    text: str
    weights: Floats
    low: float
    high: float
    strict: bool = False  # Whether `high` itself is ruled out.


class Choice(NamedTuple):
    """A column takes one of these numbers, or of these places among its levels."""

    text: str
    column: int
    values: Floats


Limit = Rule | Choice


class _NotLinear(Exception):
    pass


def read_limits(texts: Iterable[str], predictors: Sequence[Predictor], predicted: Sequence[str]) -> list[Limit]:
    """`predicted` names the y of each model. Of two with one name, the later is meant."""
    reader = _Reader(predictors, predicted)
    items = [item for text in texts for item in reader.split(text)]
    if len(items) > MOST_LIMITS:
        raise UserError(
            f"limits holds {len(items):,} limits, past the most of {MOST_LIMITS}. Select only the cells with limits.",
            f"limits に条件が {len(items):,} 個あり、上限の {MOST_LIMITS} 個を超えています。条件のセルだけを選んでください。",
        )
    return [limit for item in items for limit in reader.read(item)]


def quoted(limits: Iterable[Limit]) -> str:
    """For a message."""
    text = "; ".join(dict.fromkeys(limit.text for limit in limits))
    return text if len(text) <= 90 else text[:89] + "…"


class _Reader:
    def __init__(self, predictors: Sequence[Predictor], predicted: Sequence[str]) -> None:
        self.predictors = predictors
        self.names = [*(each.name for each in predictors), *predicted]
        # A header wins over the syntax, and a longer one over its start: "rent (yen)" is a name.
        places = sorted(range(len(self.names)), key=lambda at: (-len(cased(self.names[at])), -at))
        self.name = re.compile("|".join(f"(?P<v{at}>{_spellings(self.names[at])})" for at in places), re.IGNORECASE)

    def split(self, text: str) -> list[str]:
        """At semicolons, line breaks, and commas before a name, but never inside a name."""
        text, items, start, at = ";".join(map(cased, text.splitlines())), [], 0, 0
        while at < len(text):
            if name := self.name.match(text, at):
                at = name.end()
                continue
            if text[at] == ";" or (text[at] in ",、" and self.name.match(text[at + 1 :].lstrip())):
                items.append(text[start:at])
                start = at + 1
            at += 1
        return [item for each in [*items, text[start:]] if (item := each.strip(" ,、"))]

    def read(self, item: str) -> list[Limit]:
        name = self.name.match(item)
        listing = name and re.fullmatch(r" ?(==?|<>|!=|≠) ?(.+)", item[name.end() :])
        if name and listing and (at := int(str(name.lastgroup)[1:])) < len(self.predictors):
            is_kept = listing[1].startswith("=")
            if self.predictors[at].levels:
                return [self._levels(item, at, listing[2], is_kept)]
            if is_kept and "|" in listing[2]:
                return [Choice(item, at, np.unique([_number(each, item) for each in listing[2].split("|")]))]
        try:
            parts = re.split(r" (<=|>=|<|>|=) ", self._as_python(item))
            sides = [ast.parse(side.strip(), mode="eval").body for side in parts[::2]]
            pairs = zip(pairwise(sides), parts[1::2], strict=True)
            rules: list[Limit] = [rule for pair, sign in pairs for rule in self._compared(item, *pair, sign)]
        except (SyntaxError, RecursionError, MemoryError, _NotLinear):
            rules = []
        if not rules:
            shown = shortened(item)
            raise UserError(
                f'limits: "{shown}" is not a limit. Compare columns, sums or a ratio with <=, >= or =, as in '
                '"a<=250; 2*a+b>=40; a/b<=0.5; site=North".',
                f"limits: 「{shown}」は条件として読めません。列、列の和、比を <=、>=、= で比べて、"
                '"a<=250; 2*a+b>=40; a/b<=0.5; 地区=北" のように書いてください。',
            )
        return rules

    def _levels(self, item: str, at: int, typed: str, is_kept: bool) -> Choice:
        name, levels = self.predictors[at].name, self.predictors[at].levels
        for labels in ([typed], [each.strip(" \"'") for each in typed.split("|")]):
            places = find_levels(labels, list(map(level_key, labels)), levels)
            if not (unknown := [label for label, place in zip(labels, places, strict=True) if math.isnan(place)]):
                every = np.arange(float(len(levels)))
                return Choice(item, at, every[np.isin(every, places) == is_kept])
        shown, hint = shortened(unknown[0]), shortened(nearest(unknown[0], levels))
        raise UserError(
            f'limits, "{shortened(item)}": the model knows no level "{shown}" of "{shortened(name)}". Did you mean "{hint}"?',
            f"limits の「{shortened(item)}」: 「{shortened(name)}」に「{shown}」という水準はありません。「{hint}」ではありませんか。",
        )

    def _as_python(self, item: str) -> str:
        """With v0, v1, ... for the names, and a space around each sign. It is parsed, and never run."""
        words: list[str] = []
        at = 0
        while at < len(item):
            if found := self.name.match(item, at):
                self._check_numeric(item, int(str(found.lastgroup)[1:]))
                words += ["*"] * bool(words and words[-1][0].isdigit()) + [str(found.lastgroup)]
            elif found := re.compile(_NUMBER, re.IGNORECASE).match(item, at):
                words.append(repr(_number(found[0], item)))
            elif found := re.compile(_SIGN).match(item, at):
                words.append(_SIGNS.get(found[0], found[0]))
            else:
                unknown = re.split(_SIGN, item[at:])[0].strip()
                shown, names = shortened(unknown), listed(self.names[:4]) + "…" * (len(self.names) > 4)
                for near in difflib.get_close_matches(unknown, self.names, n=1):
                    names = listed([near])
                raise UserError(
                    f'limits, "{shortened(item)}": the model uses no column "{shown}". It has {names}. '
                    "To limit another property, give its model as other_model.",
                    f"limits の「{shortened(item)}」: モデルは「{shown}」という列を使っていません。{names}などが使えます。"
                    "別の特性を条件にするには、そのモデルを other_model に指定します。",
                )
            at = found.end() + item.startswith(" ", found.end())
        return " ".join(words)

    def _check_numeric(self, item: str, at: int) -> None:
        if at < len(self.predictors) and (levels := self.predictors[at].levels):
            name, level = shortened(self.names[at]), shortened(levels[0])
            raise UserError(
                f'limits, "{shortened(item)}": "{name}" is a category. Write {name}={level}, with | between levels, or <> to rule them out.',
                f"limits の「{shortened(item)}」: 「{name}」はカテゴリです。{name}={level} のように書きます。"
                "複数なら | でつなぎ、除くなら <> を使います。",
            )

    def _compared(self, item: str, left: ast.expr, right: ast.expr, sign: str) -> list[Rule]:
        if sign.startswith(">"):
            left, right = right, left
        (top, under), (other_top, other_under) = self._ratio(left), self._ratio(right)
        difference = _product(top, other_under) - _product(other_top, under)
        weights, bound = difference[:-1], -difference[-1]
        if not weights.any() or not np.isfinite(difference).all():
            raise _NotLinear
        if sign == "=" and weights[len(self.predictors) :].any():
            raise UserError(
                f'limits, "{shortened(item)}": a prediction cannot be held at one value. Give it a range, with <= or >=.',
                f"limits の「{shortened(item)}」: 予測値を 1 つの値には固定できません。<= や >= で範囲を指定してください。",
            )
        # Multiplying out keeps the sense only where the divisor is above 0.
        positive = [
            Rule(item, -each[:-1], -math.inf, each[-1], True) for each in (under, other_under) if each[:-1].any()
        ]
        return [Rule(item, weights, bound if sign == "=" else -math.inf, bound, sign in ("<", ">")), *positive]

    def _ratio(self, node: ast.expr) -> tuple[Floats, Floats]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and self._linear(node.right)[:-1].any():
            return self._linear(node.left), self._linear(node.right)
        return self._linear(node), self._linear(ast.Constant(1.0))

    def _linear(self, node: ast.expr) -> Floats:
        """A weight for each name, and then a constant."""
        match node:
            case ast.Name(id=name):
                return np.eye(1, len(self.names) + 1, int(name[1:]))[0]
            case ast.Constant(value=float(value)):
                return np.append(np.zeros(len(self.names)), value)
            case ast.UnaryOp(op=op, operand=operand):
                return self._linear(operand) * (-1 if isinstance(op, ast.USub) else 1)
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
                return self._linear(left) + self._linear(right) * (-1 if isinstance(op, ast.Sub) else 1)
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                return _product(self._linear(left), self._linear(right))
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                if (divisor := self._linear(right))[-1] and not divisor[:-1].any():
                    return self._linear(left) / divisor[-1]
        raise _NotLinear


def _spellings(name: str) -> str:
    """A pattern. Any name may stand in brackets, and one that is a number must, unless it opens the limit."""
    exact = " ?".join(map(re.escape, cased(name).split())) or "(?!)"
    bare = rf"^{exact}(?= ?[<>=≤≥≦≧])" if isinstance(level_key(name), float) else rf"{exact}(?![a-z0-9_])"
    return rf'\[{exact}\]|"{exact}"|{bare}'


def _product(one: Floats, other: Floats) -> Floats:
    if one[:-1].any() and other[:-1].any():
        raise _NotLinear
    return one * other[-1] if one[:-1].any() else other * one[-1]


def _number(text: str, item: str) -> float:
    return read_number(text.strip(), f'limits, "{shortened(item)}"')


def check_not_limited(derived: Sequence[Derived], limits: Sequence[Limit], predictors: Sequence[Predictor]) -> None:
    for each in derived:
        for limit in limits:
            if limit.weights[each.column] if isinstance(limit, Rule) else limit.column == each.column:
                text, formula = shortened(limit.text), shortened(each.text(predictors))
                raise UserError(
                    f'limits, "{text}": in every row {formula}, so that column follows the others. Limit those instead.',
                    f"limits, 「{text}」: すべての行で {formula} なので、この列はほかの列から決まります。元の列に条件を付けてください。",
                )
