"""Short vectors for numba: some dozens of floats that are added, multiplied and compared as one value.

numba vectorises a plain loop only when it can prove that safe, and never an exponential or a search for a maximum.
LLVM maps these vectors onto whatever registers the processor has.

numba's cache sees only a change in a function's own file. So whoever changes this file must change those that use it.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

# Its type hints count the typing context among the arguments, which callers do not pass.
intrinsic: Any = numba.extending.intrinsic

# Four registers of the widest kind, so that two sums fill the pipelines. numba's cache is kept by the same features.
_config: Any = numba.core.config
_FEATURES = get_host_cpu_features() if _config.CPU_FEATURES is None else _config.CPU_FEATURES
BYTES = 256 if "+avx512f" in _FEATURES else 128
WIDTH = BYTES // 4  # In float32.
# 2 ** x between -1/2 and 1/2, to the precision of float32 and of float64. The highest power comes first.
SINGLE_POWER_SERIES = (0.00133813025, 0.00966636852, 0.0555038101, 0.24022349, 0.693147181, 1.0)
POWER_SERIES = (
    4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07, 1.321544258792169e-06,
    1.525273382983612e-05, 0.0001540353044173605, 0.0013333558146416936, 0.009618129107606888,
    0.0555041086648216, 0.24022650695910097, 0.6931471805599453, 1.0,
)  # fmt: skip


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compiles on first use, to run without the GIL. The code is kept on disk if any cache folder is writable."""
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True, **options)
    except RuntimeError:
        return numba.njit(function, nogil=True, error_model="numpy", **options)


# For loops that allocate nothing. Otherwise each inlined call counts references to its arrays, which can double the time.
compiled_bare = partial(compiled, _nrt=False)


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        self.count = BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _spread(context: Any, builder: Any, value: Any, kind: types.Type, lanes: Lanes) -> Any:
    """The value as lanes: a number is copied into each."""
    if kind == lanes:
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, signature.return_type) for pair in pairs))

    return lower


def _lanes_among(*kinds: types.Type) -> Lanes | None:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


for _function, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    type_callable(_function)(lambda context: lambda a, b: _lanes_among(a, b))
    for _kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(_function, *_kinds)(_lanewise(_emit))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    start = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(start, context.get_value_type(Lanes(kind.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at a flat index of a contiguous array. As everywhere in numba, bounds are not checked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return Lanes(array.dtype)(array, types.intp), lower


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Asks memory for lanes that will be loaded soon. Asking past the array's end does no harm."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start, number = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch")
        for line in range(0, BYTES, 64):
            builder.call(function, [builder.gep(start, [number(line)]), number(0), number(3), number(1)])

    return types.void(array, types.intp), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), lower


@intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """Lanes that all hold the number, in the precision of an array or of other lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[1], number, signature.return_type)

    return Lanes(like.dtype)(like, number), lower


@intrinsic
def where_greater(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return a(a, b, yes, no), _lanewise(emit)


def _greater_of(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def greater_of(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), _lanewise(_greater_of)


def _lesser_of(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@intrinsic
def lesser_of(_: Any, a: Any, b: Any) -> Any:
    return a(a, b), _lanewise(_lesser_of)


def _llvm(name: str, builder: Any, *values: Any) -> Any:
    kind = values[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(values)), name)
    return builder.call(function, values)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the processor has it."""
    return c(a, b, c), _lanewise(partial(_llvm, "fmuladd"))


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    return lanes(lanes), _lanewise(partial(_llvm, "sqrt"))


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        [vector] = values
        while vector.type.count > 1:
            half = vector.type.count // 2
            mask = ir.VectorType(ir.IntType(32), half)
            a, b = (builder.shuffle_vector(vector, vector, mask(list(range(at, at + half)))) for at in (0, half))
            vector = _greater_of(builder, a, b)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return lanes.dtype(lanes), lower


@intrinsic
def decay(_: Any, lanes: Any) -> Any:
    """exp(-x) for x from 0, as a whole power of two times a fraction of one."""
    bits = lanes.dtype.bitwidth
    # The limits keep products clear of subnormal numbers, which are many times slower.
    mantissa, most, series = (23, 35.0, SINGLE_POWER_SERIES) if bits == 32 else (52, 200.0, POWER_SERIES)

    def emit(builder: Any, x: Any) -> Any:
        constant, integers = x.type, ir.VectorType(ir.IntType(bits), lanes.count)
        x, rate = _lesser_of(builder, x, constant(most)), constant(-math.log2(math.e))
        # Adding this rounds to a whole number, and leaves that number in the lowest bits.
        shift = constant(1.5 * 2.0**mantissa)
        shifted = _llvm("fmuladd", builder, x, rate, shift)
        fraction = _llvm("fmuladd", builder, x, rate, builder.fsub(shift, shifted))
        power = constant(series[0])
        for coefficient in series[1:]:
            power = _llvm("fmuladd", builder, power, fraction, constant(coefficient))
        exponent = builder.shl(builder.bitcast(shifted, integers), integers(mantissa))
        return builder.bitcast(builder.add(builder.bitcast(power, integers), exponent), x.type)

    return lanes(lanes), _lanewise(emit)
