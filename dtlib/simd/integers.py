"""Vectors of WIDTH lanes, for the walks: mostly bytes, and wider for pixels and addresses."""

import operator
from functools import reduce
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from dtlib.simd.jit import REGISTER_BYTES
from dtlib.simd.vectors import Vector, by_value, check_bounds, intrinsic, lowered, pick, window

WIDTH = 4 * REGISTER_BYTES  # several registers, so that their instructions overlap
BYTES = Vector(types.uint8, WIDTH)


class Rows(types.Type):
    """`count` vectors on the stack, read and written by index."""

    def __init__(self, row: Vector, count: int) -> None:
        self.row, self.count, self.llvm = row, count, row.llvm.as_pointer()
        super().__init__(f"Rows({row}, {count})")


by_value(Rows)


@intrinsic
def byte(typing: Any, value: Any) -> Any:
    """The same byte in every lane."""
    return BYTES(BYTES), lowered(lambda builder, values: values)


@intrinsic
def widen(typing: Any, values: Any, array: Any) -> Any:
    """Bytes, in lanes as wide as the array's elements."""
    kind = Vector(array.dtype, WIDTH)
    return kind(values, array), lowered(lambda builder, x, _: builder.zext(x, kind.llvm))


def _dealing(kind: Vector) -> tuple[int, Any]:
    """How many wide lanes WIDTH bytes make, and the place that `pack` gives each lane's byte."""
    part = WIDTH * 8 // kind.dtype.bitwidth
    return part, kind.llvm([lane // part * 8 for lane in range(WIDTH)])


@intrinsic
def pack(typing: Any, values: Any) -> Any:
    """The lowest byte of each lane, in another order: the vector's parts are laid over each other.

    Shifts do that. To keep the order, bytes would cross their registers, which is slower.
    """
    part, shifts = _dealing(values)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        moved = builder.shl(builder.and_(args[0], values.llvm([255] * WIDTH)), shifts)
        parts = (pick(builder, moved, moved, range(i, i + part)) for i in range(0, WIDTH, part))
        return builder.bitcast(reduce(builder.or_, parts), BYTES.llvm)

    return BYTES(values), lower


@intrinsic
def unpack(typing: Any, values: Any, array: Any) -> Any:
    """As `widen`, but it restores the order that `pack` changed."""
    kind = Vector(array.dtype, WIDTH)
    part, shifts = _dealing(kind)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = builder.bitcast(args[0], Vector(array.dtype, part).llvm)
        copies = pick(builder, wide, wide, [lane % part for lane in range(WIDTH)])
        return builder.and_(builder.lshr(copies, shifts), kind.llvm([255] * WIDTH))

    return kind(values, array), lower


@intrinsic
def as_bits(typing: Any, mask: Any) -> Any:
    """A mask with one bit for each lane, in WIDTH / 64 words."""
    kind, zero = Vector(types.uint64, WIDTH // 64), BYTES.llvm(None)
    return kind(mask), lowered(lambda b, m: b.bitcast(b.icmp_signed("<", m, zero), kind.llvm))


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """array[start : start + WIDTH], of a flat, contiguous array."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(window(context, builder, array, args[0], args[1], WIDTH), align=1)

    return Vector(array.dtype, WIDTH)(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    """array[start : start + len(values)] = values."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        place = window(context, builder, array, args[0], args[1], values.width)
        builder.store(args[2], place, align=1)

    return types.void(array, types.intp, values), lower


@intrinsic(prefer_literal=True)
def rows(typing: Any, count: Any, like: Any) -> Any:
    """Room for `count` (a constant) vectors of `like`'s type, until the caller returns."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, like.llvm, size=count.literal_value)

    return Rows(like, count.literal_value)(count, like), lower


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    check_bounds(context, builder, index, index.type(signature.args[0].count))
    return builder.gep(args[0], [index])


type_callable(operator.getitem)(lambda c: lambda a, i: a.row if type(a) is Rows else None)
type_callable(operator.setitem)(lambda c: lambda a, i, _: types.void if type(a) is Rows else None)


@lower_builtin(operator.getitem, Rows, types.Integer)
def _get_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_row(context, builder, signature, args))


@lower_builtin(operator.setitem, Rows, types.Integer, types.Any)
def _set_row(context: Any, builder: Any, signature: Any, args: Any) -> None:
    value = context.cast(builder, args[2], signature.args[2], signature.args[0].row)
    builder.store(value, _row(context, builder, signature, args))
