"""Operations on vectors of bytes.

A table lookup is one x86 instruction where the CPU has it. Elsewhere it is spelled out
lane by lane, and LLVM picks the best instructions that it knows.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .jit import cpu_features
from .simd import Lowered

_INDEX = ir.IntType(32)


def _splat(vector_type: Any, value: int) -> Any:
    return ir.Constant(vector_type, [value] * vector_type.count)


def _call(builder: Any, name: str, *args: Any) -> Any:
    function_type = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


def _slice(builder: Any, low: Any, high: Any, start: int, count: int) -> Any:
    lanes = ir.Constant(ir.VectorType(_INDEX, count), list(range(start, start + count)))
    return builder.shuffle_vector(low, high, lanes)


def _piecewise(builder: Any, lanes: int, operation: Callable[..., Any], args: Any) -> Any:
    """Apply an operation on `lanes` lanes to longer vectors."""
    count = args[0].type.count
    if count == lanes:
        return operation(*args)
    low, high = (
        _piecewise(builder, lanes, operation, [_slice(builder, a, a, at, count // 2) for a in args])
        for at in (0, count // 2)
    )
    return _slice(builder, low, high, 0, count)


def _lane_by_lane(builder: Any, table: Any, indices: Any) -> Any:
    indices = builder.and_(indices, _splat(indices.type, table.type.count - 1))
    result = ir.Constant(indices.type, ir.Undefined)
    for lane in map(_INDEX, range(indices.type.count)):
        index = builder.zext(builder.extract_element(indices, lane), _INDEX)
        result = builder.insert_element(result, builder.extract_element(table, index), lane)
    return result


@intrinsic
def lookup16(_: Any, tables: Any, indices: Any) -> Lowered:
    """Look up indices below 16. Each group of 16 lanes reads its own part of `tables`."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if "avx2" in cpu_features():
            return _piecewise(builder, 32, partial(_call, builder, "llvm.x86.avx2.pshuf.b"), args)
        return _piecewise(builder, 16, partial(_lane_by_lane, builder), args)

    return indices(tables, indices), lower


@intrinsic
def lookup64(_: Any, table: Any, indices: Any) -> Lowered:
    """Look up the low six bits of 64 indices."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if "avx512vbmi" in cpu_features():
            return _call(builder, "llvm.x86.avx512.permvar.qi.512", *args)
        return _lane_by_lane(builder, *args)

    return indices(table, indices), lower


@intrinsic
def lookup128(_: Any, low: Any, high: Any, indices: Any) -> Lowered:
    """Look up the low seven bits of 64 indices in a table given as two halves."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if "avx512vbmi" in cpu_features():
            return _call(builder, "llvm.x86.avx512.vpermi2var.qi.512", args[0], args[2], args[1])
        return _lane_by_lane(builder, _slice(builder, args[0], args[1], 0, 128), args[2])

    return indices(low, high, indices), lower


@intrinsic
def average(_: Any, left: Any, right: Any) -> Lowered:
    """Return `(left + right + 1) >> 1` without overflow, which is one instruction."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if "avx2" in cpu_features():
            return _piecewise(builder, 32, partial(_call, builder, "llvm.x86.avx2.pavg.b"), args)
        wide = ir.VectorType(ir.IntType(16), left.lanes)
        total = builder.add(builder.zext(args[0], wide), builder.zext(args[1], wide))
        one = _splat(wide, 1)
        return builder.trunc(builder.lshr(builder.add(total, one), one), args[0].type)

    return left(left, right), lower


def _word_shift(instruction: str) -> Callable[..., Any]:
    @intrinsic(prefer_literal=True)
    def shift(_: Any, vector: Any, bits: Any) -> Lowered:
        if not isinstance(bits, types.IntegerLiteral):
            return None

        def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
            words = builder.bitcast(args[0], ir.VectorType(ir.IntType(16), vector.lanes // 2))
            shifted = getattr(builder, instruction)(words, _splat(words.type, bits.literal_value))
            return builder.bitcast(shifted, args[0].type)

        return vector(vector, bits), lower

    return shift


# x86 shifts 16 bits at the least, so the bits that enter a byte may be its neighbor's.
shift_down = _word_shift("lshr")
shift_up = _word_shift("shl")
