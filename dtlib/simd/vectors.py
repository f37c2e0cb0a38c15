"""A vector that numba treats as one number, with NumPy's operators, `min` and `max`.

A loop that the compiler may vectorise can silently stay scalar. These types map straight onto
LLVM's portable vectors, which become the widest instructions that the processor has. Beside a
vector, a plain number stands for itself in every lane. `floats` and `integers` add the rest.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.datamodel import default_manager
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # its stub does not know that numba supplies `typing`


class Vector(types.Type):
    """`width` numbers of one type, held in registers."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.llvm = ir.VectorType(default_manager[dtype].get_value_type(), width)
        super().__init__(f"{dtype}x{width}")

    def can_convert_from(self, typing: Any, other: Any) -> Any:
        return Conversion.unsafe if isinstance(other, types.Number) else None


def by_value(cls: type) -> None:
    """Have numba hold each type of this class as one LLVM value, of the type's `llvm`."""
    register_model(cls)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


by_value(Vector)


def pick(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    """Some lanes of `a` and `b`, which are numbered one after the other."""
    return builder.shuffle_vector(a, b, ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes)))


def repeat(builder: Any, value: Any, width: int) -> Any:
    """A vector with `value` in each of `width` lanes."""
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, cgutils.int32_t(0))
    return pick(builder, one, one, [0] * width)


@lower_cast(types.Number, Vector)
def _spread(context: Any, builder: Any, kind: Any, like: Vector, value: Any) -> Any:
    """Wherever a signature asks for a vector, numba puts a plain number in every lane."""
    return repeat(builder, context.cast(builder, value, kind, like.dtype), like.width)


def lowered(emit: Callable[..., Any]) -> Any:
    """Build a call as `emit(builder, *arguments)`."""
    return lambda context, builder, signature, args: emit(builder, *args)


def _define(function: Any, emit: Callable[..., Any], mask: bool = False) -> None:
    """Let a function of two numbers take vectors. It returns their type, or a mask of bytes."""

    def typer(a: Any, b: Any) -> Any:
        like = a if isinstance(a, Vector) else b
        if not isinstance(like, Vector):
            return None
        result = Vector(types.uint8, like.width) if mask else like
        return result(like, like)

    type_callable(function)(lambda context: typer)
    lower_builtin(function, Vector, Vector)(lowered(emit))


def _arithmetic(name: str, builder: Any, a: Any, b: Any) -> Any:
    """Integers wrap around. A product of floats may be fused with a sum."""
    if isinstance(a.type.element, ir.IntType):
        return getattr(builder, name)(a, b)
    return getattr(builder, f"f{name}")(a, b, flags=["contract"])


def _holds(sign: str, builder: Any, a: Any, b: Any) -> Any:
    whole = isinstance(a.type.element, ir.IntType)
    return (builder.icmp_unsigned if whole else builder.fcmp_ordered)(sign, a, b)


def _mask(sign: str, builder: Any, a: Any, b: Any) -> Any:
    """Bytes that are 255 where a comparison holds, and 0 elsewhere."""
    return builder.sext(_holds(sign, builder, a, b), ir.VectorType(ir.IntType(8), a.type.count))


def _is_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, mask.type(None))


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """As numpy.where; `no` must be a vector."""
    return no(mask, no, no), lowered(lambda b, m, x, y: b.select(_is_set(b, m), x, y))


@intrinsic
def count(typing: Any, mask: Any) -> Any:
    """In how many lanes a mask holds."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_is_set(builder, args[0]), ir.IntType(mask.width))
        return builder.trunc(builder.ctpop(bits), cgutils.int32_t)

    return types.int32(mask), build


for _name in "add", "sub", "mul", "truediv", "and_", "or_", "xor", "lshift", "rshift":
    _instruction = {"truediv": "div", "lshift": "shl", "rshift": "lshr"}.get(_name, _name)
    for _form in _name, "i" + _name.rstrip("_"):
        _define(getattr(operator, _form), partial(_arithmetic, _instruction))
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "ge": ">="}.items():
    _define(getattr(operator, _name), partial(_mask, _sign), mask=True)
_define(min, lambda builder, a, b: builder.select(_holds("<", builder, a, b), a, b))
_define(max, lambda builder, a, b: builder.select(_holds("<", builder, b, a), a, b))


def check_bounds(context: Any, builder: Any, index: Any, size: Any) -> None:
    """Obey NUMBA_BOUNDSCHECK, as numba's own indexing does."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, size)


def window(
    context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int, used: Any = None
) -> Any:
    """A pointer to `array.flat[start : start + width]` as one vector.

    All of it must lie within the array, unless only its first `used` lanes are touched.
    """
    array = context.make_array(kind)(context, builder, array)
    stop = builder.add(start, start.type(width) if used is None else used)
    for index in (start, builder.sub(stop, start.type(1))):
        check_bounds(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())
