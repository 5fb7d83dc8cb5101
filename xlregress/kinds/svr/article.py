"""The functions of the article's sheet, where each step of an SVR stands in cells. Nothing is scaled.

`a` holds a1, a1*, a2, a2*, ..., and g is the sum over i of (a_i - a_i*) k_i.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from xlregress.core import svr as core
from xlregress.errors import FitError, UserError
from xlregress.host import Words
from xlregress.inputs.grid import Grid, check_cell_count, read_filled_grid
from xlregress.inputs.options import Options, choice, option
from xlregress.inputs.values import (
    complete_numbers,
    read_matrix,
    read_non_negative,
    read_number,
    read_positive,
    read_vector,
)
from xlregress.kinds.svr.options import gamma_of
from xlregress.table import Floats, Table
from xlregress.worksheet.arguments import options_argument
from xlregress.worksheet.cache import remembered
from xlregress.worksheet.declaration import Argument, worksheet_function

Sample = Annotated[Floats, Argument(read_vector, Words("One sample's x values.", "1 つのサンプルの x の値。"))]
Samples = Annotated[Floats, Argument(read_matrix, Words("The x values, without headers.", "x の値（見出しなし）。"))]
Sigma = Annotated[float, Argument(read_positive, Words("The kernel's width.", "カーネルの幅。"))]
Pairs = Annotated[Floats, Argument(read_vector, Words("a1, a1*, a2, a2*, ...", "a1, a1*, a2, a2*, … の並び。"))]
Gram = Annotated[Grid, Argument(read_filled_grid, Words("The kernel matrix.", "カーネル行列。"))]
KernelColumn = Annotated[
    Floats,
    Argument(
        read_vector, Words("The kernel between each sample and one point.", "各サンプルと 1 点との間のカーネルの値。")
    ),
]
Targets = Annotated[Floats, Argument(read_vector, Words("The y values.", "y の値。"))]
Target = Annotated[float, Argument(read_number, Words("That row's y.", "そのサンプルの y。"))]
Cost = Annotated[float, Argument(read_positive, Words("The upper bound of a and a*.", "a と a* の上限。"))]
Epsilon = Annotated[float, Argument(read_non_negative, Words("The error that costs nothing.", "無視する誤差の幅。"))]
Intercept = Annotated[float, Argument(read_number, Words("The intercept.", "切片。"))]


@dataclass(frozen=True, kw_only=True)
class DirectionOptions(Options):
    samples: str = option("down", choice("down", "across"), "`down` or `across`", "サンプルの向き（down、across）")


KernelOptions = Annotated[DirectionOptions, options_argument("samples=across", DirectionOptions)]

_KERNEL = "SVR_KERNEL(A2:C13, 2)"


@worksheet_function(
    name="Func1", example="=Func1(A2:C2, A4:C4, 2)", ja="2 つのサンプルの間の RBF カーネルの値を返します。"
)
def func1(x_i: Sample, x_j: Sample, sigma: Sigma) -> float:
    """The RBF kernel of two samples: exp(-squared distance / (2 sigma^2))."""
    _check_length("x_j", x_j, len(x_i), "x_i", len(x_i))
    return math.exp(-np.square((x_i - x_j) / sigma).sum() / 2)


@worksheet_function(
    name="Func2", example=f"=Func2(I2:I25, {_KERNEL}, D2:D13, 0.1)", ja="SVR の双対問題の目的関数の値を返します。"
)
def func2(a: Pairs, K: Gram, y: Targets, epsilon: Epsilon) -> float:
    """The dual objective of SVR, which the optimal a and a* maximise."""
    dual = _dual(a, "y", len(y))
    return float(dual @ (y - _gram(K, y) @ dual / 2) - epsilon * a.sum())


@worksheet_function(
    name="Funcb", example="=Funcb(I2:I25, K2:K13, D5, 0.1)", ja="0 < a < C のサンプルから切片を求めます。"
)
def funcb(a: Pairs, k: KernelColumn, y_i: Target, epsilon: Epsilon) -> float:
    """The intercept from a row with 0 < a < C."""
    return y_i - _kernel_sum(a, k) - epsilon


@worksheet_function(
    name="Funcb2m", example="=Funcb2m(I2:I25, J2:J13, D2, 0.1)", ja="0 < a* < C のサンプルから切片を求めます。"
)
def funcb2m(a: Pairs, k: KernelColumn, y_i: Target, epsilon: Epsilon) -> float:
    """The intercept from a row with 0 < a* < C."""
    return y_i - _kernel_sum(a, k) + epsilon


@worksheet_function(
    name="Funcf", example="=Funcf(I2:I25, J2:J13, 55.7584801759)", ja="1 点での SVR の予測値を返します。"
)
def funcf(a: Pairs, k: KernelColumn, b: Intercept) -> float:
    """The prediction at one point: the sum of (a - a*) k, plus b."""
    return _kernel_sum(a, k) + b


@worksheet_function(example=f"={_KERNEL}", ja="RBF カーネル行列の全体を返します。")
def svr_kernel(x: Samples, sigma: Sigma, options: KernelOptions) -> Table:
    """The whole RBF kernel matrix. Samples run down unless samples=across."""
    samples = x.T if options.samples == "across" else x
    check_cell_count("SVR_KERNEL", len(samples), len(samples))
    return core.kernel_matrix(core.Kernel("rbf", gamma_of(sigma)), samples, samples).tolist()


@worksheet_function(
    example=f"=SVR_DUAL({_KERNEL}, D2:D13, 40, 0.1)",
    ja="最適な a1, a1*, a2, a2*, … を 1 行で返します。ソルバーの手順を数式にしたものです。",
)
def svr_dual(K: Gram, y: Targets, C: Cost, epsilon: Epsilon) -> Table:
    """The optimal a1, a1*, a2, a2*, ... as one row: the Solver step as a formula."""
    dual = _solved(K, y.tobytes(), C, epsilon)
    return [np.column_stack([np.where(dual > 0, dual, 0), np.where(dual < 0, -dual, 0)]).ravel().tolist()]


@worksheet_function(
    example=f"=SVR_INTERCEPT(I2:I25, {_KERNEL}, D2:D13, 40, 0.1)",
    ja="切片 b を返します。0 と C の間にある a や a* がなくても求まります。",
)
def svr_intercept(a: Pairs, K: Gram, y: Targets, C: Cost, epsilon: Epsilon) -> float:
    """The intercept b, also when no row is strictly inside its bounds."""
    dual = _dual(a, "y", len(y))
    # Solver meets its constraints to 1e-6.
    slack = 1e-5 * max(C, 1)
    if a.min() < -slack or a.max() > C + slack:
        raise FitError(
            f"a runs from {a.min():g} to {a.max():g}, outside 0 to C = {C:g}. Fit again with this C.",
            f"a が {a.min():g} から {a.max():g} まであり、0 から C = {C:g} の範囲を外れています。この C で解き直してください。",
        )
    return core.intercept(dual, y - _gram(K, y) @ dual, C, epsilon)


@remembered
def _solved(gram: Grid, y_bytes: bytes, cost: float, epsilon: float) -> Floats:
    y = np.frombuffer(y_bytes).copy()
    return core.solve_gram(_gram(gram, y), y, cost, epsilon).dual


def _gram(grid: Grid, y: Floats) -> Floats:
    if grid.numbers.shape != (len(y), len(y)):
        raise UserError(
            f"K is {grid.height:,} x {grid.width:,} cells, but y has {len(y):,} values. Select a row and a column for each.",
            f"K は {grid.height:,} 行 {grid.width:,} 列ですが、y は {len(y):,} 個です。y と同じ数の行と列を選んでください。",
        )
    return complete_numbers(grid)


def _kernel_sum(a: Floats, k: Floats) -> float:
    return float(_dual(a, "k", len(k)) @ k)


def _dual(a: Floats, counted_by: str, count: int) -> Floats:
    _check_length("a", a, 2 * count, counted_by, count)
    return a[::2] - a[1::2]


def _check_length(name: str, values: Floats, needed: int, other: str, count: int) -> None:
    if len(values) != needed:
        raise UserError(
            f"{name} has {len(values):,} values, but needs {needed:,} for the {count:,} of {other}. Check both ranges.",
            f"{name} の値は {len(values):,} 個ですが、{other} の {count:,} 個に対して {needed:,} 個必要です。両方の範囲を確かめてください。",
        )
