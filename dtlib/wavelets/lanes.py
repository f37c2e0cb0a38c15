"""A vector of float32 values that numba treats as one number.

The transform's rows are too short for LLVM to vectorise well by itself. This type fills one
register of AVX-512 or AVX2, or two of NEON.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

from dtlib.core.vectors import by_value, check_bounds, intrinsic, repeat, window

# The processor that numba compiles for, by which it also files its cache.
_, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
LANES = 16 if "+avx512f" in _FEATURES else 8
_VECTOR, _INT, _WIDTH = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32), cgutils.intp_t(LANES)


class _Lanes(types.Type):
    """numba's name for the type."""

    llvm = _VECTOR


by_value(_Lanes)
_lanes = _Lanes("lanes")


def _shuffle(builder: Any, a: Any, b: Any, order: Iterable[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, LANES)(list(order)))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + LANES]` of a contiguous float32 or uint8 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(window(context, builder, array, args[0], args[1], LANES), align=1)
        return builder.uitofp(values, _VECTOR) if array.dtype == types.uint8 else values

    return _lanes(array, types.intp), build


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any, count: Any) -> Any:
    """`array.flat[start : start + count] = values[:count]`, for a count from 1 to LANES."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = window(context, builder, array, args[0], args[1], LANES, used=args[3])
        counts = repeat(builder, builder.trunc(args[3], _INT), LANES)
        mask = builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        name = f"llvm.masked.store.v{LANES}f32.p0"
        _call(builder, name, ir.VoidType(), args[2], pointer, _INT(4), mask)

    return types.none(array, types.intp, _lanes, types.intp), build


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array.flat[index]` into the cache. An index out of bounds does no harm."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        pointer = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        read, second_level, not_code = _INT(0), _INT(2), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, read, second_level, not_code)

    return types.none(array, types.intp), build


@intrinsic
def permute(typing: Any, values: Any, order: Any, start: Any, first: Any) -> Any:
    """`values[order[start : start + LANES] - first]`, for int32 `order`, in one instruction."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = builder.load(window(context, builder, order, args[1], args[2], LANES), align=1)
        places, result = builder.sub(places, repeat(builder, args[3], LANES)), _VECTOR(None)
        for lane in map(_INT, range(LANES)):
            place = builder.extract_element(places, lane)
            check_bounds(context, builder, builder.sext(place, cgutils.intp_t), _WIDTH)
            result = builder.insert_element(result, builder.extract_element(args[0], place), lane)
        return result

    return _lanes(_lanes, order, types.intp, types.int32), build


@intrinsic
def fill(typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float32), lambda context, builder, _, args: repeat(builder, args[0], LANES)


@intrinsic
def sqrt(typing: Any, values: Any) -> Any:
    """The square root of each lane."""
    name = f"llvm.sqrt.v{LANES}f32"
    return _lanes(_lanes), lambda context, builder, _, args: _call(builder, name, _VECTOR, *args)


def _binary(emit: Callable[..., Any]) -> Any:
    """Make a function of two sets of lanes out of `emit(builder, a, b)`."""

    def typed(typing: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda context, builder, _, args: emit(builder, *args)

    return intrinsic(typed)


def _pick(order: Iterable[int]) -> Any:
    return _binary(lambda builder, a, b: _shuffle(builder, a, b, order))


def _operator(symbol: Any, instruction: str) -> None:
    @lower_builtin(symbol, _lanes, _lanes)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])

    type_callable(symbol)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)


lesser = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
evens, odds = _pick(range(0, 2 * LANES, 2)), _pick(range(1, 2 * LANES, 2))  # of a, then of b
_ALTERNATE = [i // 2 + i % 2 * LANES for i in range(2 * LANES)]  # a[0], b[0], a[1], b[1] ...
zip_start, zip_end = _pick(_ALTERNATE[:LANES]), _pick(_ALTERNATE[LANES:])
_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
