"""Kernels that make and count lattices."""

import numpy as np

from .._native.draws import word
from .._native.jit import kernel
from .._support.arrays import ByteArray, IntArray


@kernel
def count_ones(ics: ByteArray) -> IntArray:
    """Return the number of ones in each row."""
    ones = np.empty(len(ics), np.intp)
    for ic in range(len(ics)):
        total = np.uint32(0)
        for cell in range(ics.shape[1]):
            total = np.uint32(total + ics[ic, cell])
        ones[ic] = total
    return ones


@kernel
def scatter_ones(ones: IntArray, source: int, ics: ByteArray) -> None:
    """Place exactly `ones` in each row, all placements equally likely (selection sampling)."""
    count, cells = ics.shape
    for ic in range(count):
        left = ones[ic]
        for cell in range(cells):
            placed = (np.int64(word(source)) * (cells - cell)) >> 32 < left
            ics[ic, cell] = placed
            left -= placed
