"""Copying and comparing runs of elements, which for short runs is faster than a loop.

Nothing here checks bounds. Offsets count elements from the start of a contiguous array.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .jit import borrowing
from .simd import Lowered, load, pointer

_BYTE = ir.IntType(8)


def _size(context: Any, array: Any) -> int:
    return int(context.get_abi_sizeof(context.get_data_type(array.dtype)))


@intrinsic
def copy(_: Any, source: Any, start: Any, target: Any, target_start: Any, count: Any) -> Lowered:
    """Copy `count` elements to a place that does not overlap them."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        old = pointer(context, builder, source, args[0], args[1], _BYTE)
        new = pointer(context, builder, target, args[2], args[3], _BYTE)
        cgutils.raw_memcpy(builder, new, old, args[4], _size(context, source))

    return types.void(source, types.intp, target, types.intp, types.intp), lower


@intrinsic
def _store_uncached(_: Any, array: Any, offset: Any, vector: Any) -> Lowered:
    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = pointer(context, builder, array, args[0], args[1], args[2].type)
        hint = builder.module.add_metadata([ir.IntType(32)(1)])
        builder.store(args[2], address, align=64).set_metadata("nontemporal", hint)

    return types.void(array, types.intp, vector), lower


@borrowing
def copy_uncached(source: Any, start: int, target: Any, target_start: int, count: int) -> None:
    """As `copy`, for floats that would only push others out of the cache."""
    head = min(count, int(-(np.intp(target.ctypes.data) // 8 + target_start) & 7))
    tail = count - (count - head) % 8
    copy(source, start, target, target_start, head)
    for at in range(head, tail, 8):
        _store_uncached(target, target_start + at, load(source, start + at, 8))
    copy(source, start + tail, target, target_start + tail, count - tail)


@intrinsic
def same(_: Any, array: Any, start: Any, other_start: Any, count: Any) -> Lowered:
    """Return whether two runs of `count` elements have the same bits."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        runs = [pointer(context, builder, array, args[0], at, _BYTE) for at in args[1:3]]
        size = builder.mul(args[3], args[3].type(_size(context, array)))
        kind = ir.FunctionType(ir.IntType(32), [runs[0].type, runs[1].type, size.type])
        memcmp = cgutils.get_or_insert_function(builder.module, kind, "memcmp")
        return cgutils.is_null(builder, builder.call(memcmp, [*runs, size]))

    return types.boolean(array, types.intp, types.intp, types.intp), lower
