"""Kernels that change one random stretch of each row, in place.

`draws` has two rows of uniform numbers, which choose the two cuts of each stretch.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native.jit import inlined, kernel
from .._support.arrays import FloatArray, IntArray


@inlined
def _stretch(draws: FloatArray, row: int, genes: int) -> tuple[int, int]:
    """Return two different places from 0 to `genes`, in order."""
    one, other = int(draws[0, row] * (genes + 1)), int(draws[1, row] * genes)
    other += other >= one
    return min(one, other), max(one, other)


@kernel
def take(genomes: NDArray[Any], draws: FloatArray, mates: NDArray[Any]) -> None:
    """Take the stretch from the mate."""
    for row in range(len(genomes)):
        start, end = _stretch(draws, row, genomes.shape[1])
        for gene in range(genomes.shape[1]):  # All of them, so that no branch depends on the cuts.
            own, other = genomes[row, gene], mates[row, gene]
            genomes[row, gene] = other if (start <= gene) & (gene < end) else own


@kernel
def reverse(genomes: IntArray, draws: FloatArray) -> None:
    """Reverse the stretch."""
    for row in range(len(genomes)):
        start, end = _stretch(draws, row, genomes.shape[1])
        for step in range((end - start) // 2):
            left, right = start + step, end - 1 - step
            genomes[row, left], genomes[row, right] = genomes[row, right], genomes[row, left]


@kernel
def reorder_the_rest(genomes: IntArray, draws: FloatArray, mates: IntArray) -> None:
    """Keep the stretch of a permutation, and put the other items in the mate's order."""
    genes = genomes.shape[1]
    kept_in, others = np.full(genes, -1), np.empty(genes + 1, genomes.dtype)
    for row in range(len(genomes)):
        (start, end), count = _stretch(draws, row, genes), 0
        for gene in range(start, end):
            kept_in[genomes[row, gene]] = row
        for gene in range(genes):
            others[count] = mates[row, gene]
            count += kept_in[mates[row, gene]] != row
        for place in range(genes - (end - start)):
            genomes[row, place + (end - start) * (place >= start)] = others[place]
