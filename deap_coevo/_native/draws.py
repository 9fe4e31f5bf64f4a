"""Draws from a numpy `Generator` inside kernels, which give the numbers that its methods would.

Passing the generator itself would cost numba more than a small kernel takes. So kernels get the
address of its `bitgen_t`, the structure through which numpy lets compiled code draw.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.random import Generator

from .jit import inlined
from .simd import Lowered

_unwrap = ctypes.PYFUNCTYPE(ctypes.c_ssize_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def source_of(rng: Generator) -> int:
    """Return what a kernel draws from. It is valid for as long as `rng` lives."""
    return int(_unwrap(rng.bit_generator.capsule, b"BitGenerator"))


def _member(index: int, returns: Any) -> Any:
    """Return a call of one of the structure's functions on its state, which comes first."""

    @intrinsic
    def draw(_: Any, source: Any) -> Lowered:
        def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
            address = ir.IntType(8).as_pointer()
            fields = builder.inttoptr(args[0], address.as_pointer())
            function = builder.load(builder.gep(fields, [args[0].type(index)]))
            kind = ir.FunctionType(context.get_value_type(returns), [address])
            return builder.call(
                builder.bitcast(function, kind.as_pointer()), [builder.load(fields)]
            )

        return returns(types.intp), lower

    return draw


word = _member(2, types.uint32)
"""Draw 32 bits, as `rng.integers(2**32, dtype=np.uint32)` does."""
uniform = _member(3, types.float64)
"""Draw what `rng.random()` does."""


@inlined
def below(source: int, count: int) -> int:
    """Draw what `rng.integers(count)` does, for a count from 1 to 2^31 (Lemire, 2019)."""
    if count == 1:
        return 0
    scaled = np.int64(word(source)) * count
    while scaled & 0xFFFFFFFF < count and scaled & 0xFFFFFFFF < (1 << 32) % count:
        scaled = np.int64(word(source)) * count
    return scaled >> 32  # type: ignore[return-value]
