"""Short vectors for numba: 128 bytes of floats that are added, multiplied and compared as one value.

numba vectorises a plain loop only when it can prove that safe, and never an exponential or a search for a maximum.
LLVM maps these vectors onto whatever registers the processor has. Each lane is rounded as a scalar would be.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from xlregress.core.svr.kernels import LOWEST_POWER, POWER_SERIES

# Its type hints count the typing context among the arguments, which callers do not pass.
intrinsic: Any = numba.extending.intrinsic

BYTES = 128
# 2 ** x between -1/2 and 1/2, to float32's precision.
SINGLE_POWER_SERIES = (0.00133813025, 0.00966636852, 0.0555038101, 0.24022349, 0.693147181, 1.0)


def compiled(function: Callable[..., Any]) -> Any:
    """Compiles on first use, to run without the GIL. The code is kept on disk if any cache folder is writable."""
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:
        return numba.njit(function, nogil=True, error_model="numpy")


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


def _fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    name = f"llvm.fmuladd.v{a.type.count}{a.type.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(a.type, [a.type] * 3), name)
    return builder.call(function, [a, b, c])


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b), c) if a.type.element == ir.DoubleType() else _fused(builder, a, b, c)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c. In float64 it is rounded twice, so that it agrees with numpy."""
    return c(a, b, c), _lanewise(_multiply_add)


@intrinsic
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where the processor has it."""
    return c(a, b, c), _lanewise(_fused)


@intrinsic
def square_root(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        name = f"llvm.sqrt.v{x.type.count}{x.type.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(x.type, [x.type]), name), [x]
        )

    return lanes(lanes), _lanewise(emit)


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
def power_of_two(_: Any, lanes: Any) -> Any:
    """2 ** x for x up to 0. In float64 it is `kernels.power_of_two`, operation for operation."""
    return _power_of_two(lanes, _multiply_add)


@intrinsic
def fused_power_of_two(_: Any, lanes: Any) -> Any:
    return _power_of_two(lanes, _fused)


def _power_of_two(lanes: Any, emit_multiply_add: Callable[..., Any]) -> Any:
    bits = lanes.dtype.bitwidth
    # The lower limits keep products clear of subnormal numbers, which are many times slower.
    mantissa, lowest, series = (23, -50.0, SINGLE_POWER_SERIES) if bits == 32 else (52, LOWEST_POWER, POWER_SERIES)

    def emit(builder: Any, x: Any) -> Any:
        constant, integers = x.type, ir.VectorType(ir.IntType(bits), lanes.count)
        x = _greater_of(builder, x, constant(lowest))
        # Adding this rounds x to a whole number, and leaves that number in the lowest bits.
        shift = constant(1.5 * 2.0**mantissa)
        shifted = builder.fadd(x, shift)
        fraction = builder.fsub(x, builder.fsub(shifted, shift))
        power = constant(series[0])
        for coefficient in series[1:]:
            power = emit_multiply_add(builder, power, fraction, constant(coefficient))
        exponent = builder.shl(builder.bitcast(shifted, integers), integers(mantissa))
        return builder.bitcast(builder.add(builder.bitcast(power, integers), exponent), x.type)

    return lanes(lanes), _lanewise(emit)
