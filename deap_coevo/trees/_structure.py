"""Kernels on the shape of packed trees, which are lists of nodes in prefix order."""

import numpy as np
from numpy.typing import NDArray

from .._native.hashing import empty_buckets, first_bucket, mixed, next_bucket
from .._native.jit import borrowing, kernel
from .._native.memory import copy, same
from .._support.arrays import FloatArray, IntArray

Codes = NDArray[np.uint16]
Nodes = tuple[Codes, FloatArray]
_SPREAD = 0x5851F42D4C957F2D  # Gives each position in a tree an unrelated weight.


@kernel
def positions(keys: IntArray, known: IntArray) -> Codes:
    """Return the index of each key in `known`, or the length of that for a stranger."""
    buckets = empty_buckets(16 * len(known))
    for index in range(len(known)):
        bucket = first_bucket(buckets, mixed(0, known[index]))
        while buckets[bucket] >= 0:
            bucket = next_bucket(buckets, bucket)
        buckets[bucket] = index
    found = np.empty(len(keys), np.uint16)
    for index in range(len(keys)):
        bucket = first_bucket(buckets, mixed(0, keys[index]))
        while buckets[bucket] >= 0 and known[buckets[bucket]] != keys[index]:
            bucket = next_bucket(buckets, bucket)
        found[index] = buckets[bucket] if buckets[bucket] >= 0 else len(known)
    return found


@borrowing
def subtree_size(codes: Codes, arities: IntArray, root: int, end: int) -> int:
    """Return the size of the subtree at a root, or -1 if it is still open at `end`."""
    node, missing = root, 1
    while missing and node < end:
        missing += arities[codes[np.uintp(node)]] - 1
        node += 1
    return -1 if missing else node - root


@kernel
def subtree_sizes(codes: Codes, arities: IntArray, roots: IntArray, ends: IntArray) -> IntArray:
    """Return the `subtree_size` of each root."""
    sizes = np.empty_like(roots)
    for tree in range(len(roots)):
        sizes[tree] = subtree_size(codes, arities, roots[tree], ends[tree])
    return sizes


@kernel
def copy_spans(
    even: Nodes, odd: Nodes, spans: IntArray, new: Nodes, cursor: int, placed: IntArray
) -> None:
    """Copy each tree's pieces to `cursor` and on, and note its start and its size in `placed`."""
    for tree in range(spans.shape[2]):
        placed[0, tree] = cursor
        for piece in range(spans.shape[1]):
            start, size = spans[0, piece, tree], spans[1, piece, tree]
            if size and piece % 2:
                _copy_nodes(odd, start, new, cursor, size)
            elif size:
                _copy_nodes(even, start, new, cursor, size)
            cursor += size
        placed[1, tree] = cursor - placed[0, tree]


@borrowing
def _copy_nodes(old: Nodes, start: int, new: Nodes, cursor: int, size: int) -> None:
    copy(old[0], start, new[0], cursor, size)
    copy(old[1], start, new[1], cursor, size)


@borrowing
def _digest(codes: Codes, bits: IntArray, start: int, size: int) -> int:
    """Hash a tree. The terms are independent, so that the loop runs on vectors."""
    total = 0
    for offset in range(np.uintp(size)):
        node = np.uintp(start) + offset
        word = bits[node] + codes[node]
        total += (word ^ word >> 32) * ((np.intp(offset) + 1) * _SPREAD ^ _SPREAD >> 7)
    return mixed(total, size)


@kernel
def equal_trees(
    codes: Codes, values: FloatArray, starts: IntArray, sizes: IntArray
) -> tuple[IntArray, IntArray, IntArray]:
    """Number the sets of equal trees in order of appearance.

    Returns each tree's number, each set's first tree, and for each tree another of its set.
    Following those others from a first tree visits its whole set, and ends with -1.
    """
    buckets, bits = empty_buckets(2 * len(sizes)), values.view(np.int64)
    labels, firsts, others = np.empty_like(sizes), np.empty_like(sizes), np.full_like(sizes, -1)
    digests, count = np.empty_like(sizes), 0
    for tree in range(len(sizes)):
        start, size = starts[tree], sizes[tree]
        digests[tree] = _digest(codes, bits, start, size)
        bucket = first_bucket(buckets, digests[tree])
        first = buckets[bucket]
        while first >= 0 and not (
            digests[first] == digests[tree]
            and sizes[first] == size
            and same(codes, starts[first], start, size)
            and same(bits, starts[first], start, size)
        ):
            bucket = next_bucket(buckets, bucket)
            first = buckets[bucket]
        if first < 0:
            labels[tree], buckets[bucket], firsts[count] = count, tree, tree
            count += 1
        else:
            labels[tree], others[tree], others[first] = labels[first], others[first], tree
    return labels, firsts[:count], others
