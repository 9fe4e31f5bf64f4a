"""Array types, and the protocol of a population."""

from __future__ import annotations

import math
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
ByteArray = NDArray[np.uint8]
IntArray = NDArray[np.intp]
FloatArray = NDArray[np.float64]
Losses = NDArray[np.number[Any]]
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class Genomes(Protocol):
    """A population, indexed by arrays of sites as a numpy array is. Reading copies."""

    def __len__(self) -> int: ...

    def __getitem__(self, sites: IntArray, /) -> Any: ...

    def __setitem__(self, sites: IntArray, genomes: Any, /) -> None: ...


def picked(genomes: Any, sites: IntArray) -> Any:
    """Return `genomes[sites]`. For rows of an array, `take` is three times as quick."""
    return genomes.take(sites, 0) if type(genomes) is np.ndarray else genomes[sites]


def joined(first: Genomes, second: Genomes) -> Genomes:
    """Return one population after the other. The first must not be empty."""
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return np.concatenate([first, second])
    sites = np.arange(len(first) + len(second))
    both: Genomes = first[sites % len(first)]
    both[sites[len(first) :]] = second
    return both


def has_nan(values: NDArray[Any]) -> bool:
    """Return whether any value is NaN, without making a table of flags."""
    if values.dtype.kind != "f" or not values.size:
        return False
    flat = values.ravel("K")
    return math.isnan(flat.item(flat.argmin()))  # `argmin` stops at the first NaN.


def representatives(keys: NDArray[Any]) -> tuple[IntArray, IntArray]:
    """Return the first index of each distinct key, in order of the keys, and which each one is.

    The rows of a table are compared as bytes.
    """
    if keys.ndim == 2:
        keys = np.ascontiguousarray(keys).view(f"V{keys.shape[1] * keys.itemsize}").ravel()
    _, first, kind_of = np.unique(keys, return_index=True, return_inverse=True)
    return first, kind_of


def dense_ranks(values: NDArray[Any]) -> tuple[int, IntArray]:
    """Return the number of distinct values, and for each value how many of them are less.

    Looking them up by a hash is several times as fast as the inverse that `np.unique` gives.
    """
    ascending = np.sort(values)
    levels = np.append(ascending[:1], ascending[1:].compress(ascending[1:] != ascending[:-1]))
    bits = (4 * len(levels) + 255).bit_length()

    def buckets(numbers: NDArray[Any]) -> IntArray:
        digests = numbers.astype(np.float64, copy=False).view(np.uint64) * _SCRAMBLE
        digests >>= np.uint64(64 - bits)
        return digests.view(np.intp)

    table = np.zeros(1 << bits, np.intp)
    table[buckets(levels)] = np.arange(len(levels))
    ranks = table.take(buckets(values))
    (collided,) = (levels.take(ranks) != values).nonzero()
    ranks[collided] = levels.searchsorted(values[collided])
    return len(levels), ranks
