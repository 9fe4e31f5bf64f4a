"""SIMD vectors as numba values, so that a vector kernel is ordinary Python.

Nothing here checks bounds. Offsets count elements from the start of a contiguous array.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lowered = tuple[Any, Callable[..., Any]] | None


class Vector(types.Type):
    """The type of `lanes` values of one dtype, held in registers."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype} x {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, to: Any) -> Any:
    """Return the address of an element, as a pointer to the LLVM type `to`."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _broadcast(context: Any, builder: Any, value: Any, source: Any, vector: Vector) -> Any:
    if isinstance(source, Vector):
        return value
    undefined = ir.Constant(context.get_value_type(vector), ir.Undefined)
    scalar = context.cast(builder, value, source, vector.dtype)
    first = builder.insert_element(undefined, scalar, ir.IntType(32)(0))
    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), vector.lanes), None)
    return builder.shuffle_vector(first, undefined, lane_zero)


class _VolatileLoad(ir.LoadInstr):
    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("load", "load volatile", 1)


def _loader(is_volatile: bool) -> Any:
    @intrinsic(prefer_literal=True)
    def load(_: Any, array: Any, offset: Any, lanes: Any) -> Lowered:
        if not isinstance(lanes, types.IntegerLiteral):
            return None
        vector = Vector(array.dtype, lanes.literal_value)

        def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
            value_type = context.get_value_type(vector)
            address = pointer(context, builder, array, args[0], args[1], value_type)
            loaded = builder.load(address, align=1)
            if is_volatile:  # llvmlite has no option for it.
                loaded.__class__ = _VolatileLoad
            return loaded

        return vector(array, types.intp, lanes), lower

    return load


load = _loader(is_volatile=False)
"""Read a constant number of elements as a vector."""
reload = _loader(is_volatile=True)
"""As `load`, but on every pass of a loop, where LLVM would copy it to the unaligned stack."""


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Lowered:
    """Write a vector into an array."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = pointer(context, builder, array, args[0], args[1], args[2].type)
        builder.store(args[2], address, align=1)

    return types.void(array, types.intp, vector), lower


@intrinsic
def filled(_: Any, like: Any, value: Any) -> Lowered:
    """Return a vector of the same type as `like`, with `value` in every lane."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _broadcast(context, builder, args[1], value, like)

    return like(like, value), lower


def _chooser(relation: str) -> Any:
    @intrinsic
    def where(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Lowered:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            a, b, yes, no = (
                _broadcast(context, builder, value, kind, left)
                for value, kind in zip(args, signature.args, strict=True)
            )
            compare = builder.fcmp_ordered if left.dtype == types.float64 else builder.icmp_unsigned
            return builder.select(compare(relation, a, b), yes, no)

        return left(left, right, then, otherwise), lower

    return where


where_equal = _chooser("==")
"""Choose lane by lane, like `numpy.where(left == right, then, otherwise)`."""
where_greater = _chooser(">")
"""The same for `left > right`."""


@intrinsic
def equal_lanes(_: Any, vector: Any, value: Any) -> Lowered:
    """Return an int64 whose bit i says that integer lane i equals `value`."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wanted = _broadcast(context, builder, args[1], value, vector)
        bits = builder.bitcast(
            builder.icmp_unsigned("==", args[0], wanted), ir.IntType(vector.lanes)
        )
        return builder.zext(bits, ir.IntType(64))

    return types.int64(vector, value), lower


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Lowered:
    """Return the position of the lowest set bit of a non-zero int64."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Give vectors an operator. A scalar on the right is broadcast."""

    @type_callable(symbol)
    def typing(_: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(symbol, Vector, types.Any)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, other = signature.args
        right = _broadcast(context, builder, args[1], other, vector)
        return getattr(builder, instruction)(args[0], right)


# Bit operators are for integer lanes, and arithmetic for float lanes.
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
