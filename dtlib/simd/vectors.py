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
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # its stub does not know that numba supplies `typing`


class Vector(types.Type):
    """`width` numbers of one type, held in registers."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.llvm = ir.VectorType(default_manager[dtype].get_value_type(), width)
        super().__init__(f"{dtype}x{width}")


def by_value(cls: type) -> None:
    """Have numba hold each type of this class as one LLVM value, of the type's `llvm`."""
    register_model(cls)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


by_value(Vector)


def pick(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    """Some lanes of `a` and `b`, which are numbered one after the other."""
    return builder.shuffle_vector(a, b, ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes)))


def repeat(builder: Any, value: Any, width: int) -> Any:
    """A vector with `value` in each of `width` lanes."""
    zeros = ir.VectorType(value.type, width)(None)
    one = builder.insert_element(zeros, value, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, width)(None))


def among(*kinds: Any) -> Any:
    """The type of the last vector among some arguments, if there is one."""
    return next((kind for kind in reversed(kinds) if isinstance(kind, Vector)), None)


def lanewise(emit: Callable[..., Any]) -> Any:
    """Build a call as `emit(builder, *vectors)`, once the plain numbers have been spread out."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        like, vectors = among(*signature.args), list(args)
        for i, kind in enumerate(signature.args):
            if not isinstance(kind, Vector):
                number = context.cast(builder, args[i], kind, like.dtype)
                vectors[i] = repeat(builder, number, like.width)
        return emit(builder, *vectors)

    return build


def _define(function: Any, emit: Callable[..., Any], mask: bool = False) -> None:
    """Let a function of two numbers take vectors. It returns their type, or a mask of bytes."""

    def typer(a: Any, b: Any) -> Any:
        like = among(a, b)
        if like and all(kind == like or isinstance(kind, types.Number) for kind in (a, b)):
            return Vector(types.uint8, like.width) if mask else like
        return None

    type_callable(function)(lambda context: typer)
    for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *kinds)(lanewise(emit))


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


def _if_less(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    return builder.select(_holds("<", builder, a, b), yes, no)


@intrinsic
def if_less(typing: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes if a < b else no`, in each lane."""
    return among(a, b, yes, no)(a, b, yes, no), lanewise(_if_less)


for _name in "add", "sub", "mul", "truediv", "and_", "or_", "xor", "lshift", "rshift":
    _instruction = {"truediv": "div", "lshift": "shl", "rshift": "lshr"}.get(_name, _name)
    for _form in _name, "i" + _name.rstrip("_"):
        _define(getattr(operator, _form), partial(_arithmetic, _instruction))
for _name, _sign in {"eq": "==", "ne": "!=", "le": "<=", "ge": ">="}.items():
    _define(getattr(operator, _name), partial(_mask, _sign), mask=True)
_define(min, lambda builder, a, b: _if_less(builder, a, b, a, b))
_define(max, lambda builder, a, b: _if_less(builder, b, a, a, b))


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
