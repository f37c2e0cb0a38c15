"""Vectors of LANES floats, for the wavelets and their divergence.

The transform's rows are too short for LLVM to vectorise well by itself, and it will not keep the
divergence's sums in registers. A vector of float32 fills one register of AVX-512 or AVX2. One of
float64 fills two, whose chains of operations then run side by side.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from dtlib.simd.jit import REGISTER_BYTES, inline_kernel
from dtlib.simd.vectors import Vector, check_bounds, intrinsic, lowered, pick, repeat, window

LANES = REGISTER_BYTES // 4
ZERO = np.float32(-0.0)  # starts a sum: unlike +0, it folds away
_INT, _INTP = cgutils.int32_t, cgutils.intp_t


def _floats(made_of: Any) -> Vector:
    return Vector(types.float64 if made_of == types.float64 else types.float32, LANES)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + LANES]` of a contiguous array of floats or of uint8."""
    kind = _floats(array.dtype)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(window(context, builder, array, args[0], args[1], LANES), align=1)
        return builder.uitofp(values, kind.llvm) if array.dtype == types.uint8 else values

    return kind(array, types.intp), build


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any, count: Any) -> Any:
    """`array.flat[start : start + count] = values[:count]`, for a count from 1 to LANES."""
    kind = _floats(array.dtype)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = window(context, builder, array, args[0], args[1], LANES, used=args[3])
        counts = repeat(builder, builder.trunc(args[3], _INT), LANES)
        mask = builder.icmp_signed("<", counts.type(list(range(LANES))), counts)
        name = f"llvm.masked.store.v{LANES}f{kind.dtype.bitwidth}.p0"
        _call(builder, name, ir.VoidType(), args[2], pointer, _INT(4), mask)

    return types.none(array, types.intp, kind, types.intp), build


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
        places, result = builder.sub(places, repeat(builder, args[3], LANES)), values.llvm(None)
        for lane in map(_INT, range(LANES)):
            place = builder.extract_element(places, lane)
            check_bounds(context, builder, builder.sext(place, _INTP), _INTP(LANES))
            result = builder.insert_element(result, builder.extract_element(args[0], place), lane)
        return result

    return values(values, order, types.intp, types.int32), build


@intrinsic
def fill(typing: Any, value: Any) -> Any:
    """The same float32 or float64 in every lane."""
    kind = _floats(value)
    return kind(kind), lowered(lambda builder, values: values)


@intrinsic
def sqrt(typing: Any, values: Any) -> Any:
    """The square root of each lane."""
    name = f"llvm.sqrt.v{LANES}f{values.dtype.bitwidth}"
    return values(values), lowered(lambda builder, x: _call(builder, name, values.llvm, x))


@intrinsic
def shift_bits(typing: Any, values: Any, places: Any) -> Any:
    """Each float64 lane with its bits moved to the left."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.VectorType(ir.IntType(64), LANES))
        return builder.bitcast(builder.shl(bits, repeat(builder, args[1], LANES)), values.llvm)

    return values(values, types.int64), build


def _shuffler(order: Sequence[int]) -> Any:
    """A function that takes two vectors, and returns two that hold their lanes in this order."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        pair = pick(builder, a, b, order[:LANES]), pick(builder, a, b, order[LANES:])
        return cgutils.pack_array(builder, pair)

    return intrinsic(lambda typing, a, b: (types.UniTuple(a, 2)(a, b), lowered(emit)))


interleave = _shuffler([i // 2 + i % 2 * LANES for i in range(2 * LANES)])  # a[0], b[0], a[1] ...
deinterleave = _shuffler([*range(0, 2 * LANES, 2), *range(1, 2 * LANES, 2)])  # even lanes, then odd


@inline_kernel
def load_four(array: Any, start: int, step: int) -> tuple:
    """Four vectors, `step` apart."""
    a, b = load(array, start), load(array, start + step)
    return a, b, load(array, start + 2 * step), load(array, start + 3 * step)
