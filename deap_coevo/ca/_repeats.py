"""Kernels that find the games that need playing only once."""

import numpy as np

from .._native.hashing import empty_buckets, first_bucket, mixed, next_bucket
from .._native.jit import inlined, kernel
from .._native.simd import equal_lanes, load
from .._support.arrays import ByteArray, IntArray

_LANES = 64


@inlined
def _first_copies(keys: IntArray) -> IntArray:
    """Return, for each row, the index of the first row that equals it."""
    buckets, firsts = empty_buckets(2 * len(keys)), np.empty(len(keys), np.intp)
    for row in range(len(keys)):
        digest = 0
        for word in range(keys.shape[1]):
            digest = mixed(digest, keys[row, word])
        bucket = first_bucket(buckets, digest)
        while buckets[bucket] >= 0:
            difference = 0
            for word in range(keys.shape[1]):
                difference |= keys[row, word] ^ keys[buckets[bucket], word]
            if not difference:
                break
            bucket = next_bucket(buckets, bucket)
        if buckets[bucket] < 0:
            buckets[bucket] = row
        firsts[row] = buckets[bucket]
    return firsts


@inlined
def _packed(rows: ByteArray) -> IntArray:
    """Return each row of bits as words. The last word may overlap the one before."""
    width = rows.shape[1]
    keys = np.zeros((len(rows), -(-width // _LANES)), np.intp)
    for row in range(len(rows)):
        if width < _LANES:
            for bit in range(width):
                keys[row, 0] |= np.intp(rows[row, bit]) << bit
        else:
            for word in range(keys.shape[1]):
                first = row * width + min(word * _LANES, width - _LANES)
                keys[row, word] = equal_lanes(load(rows, first, _LANES), 1)
    return keys


@inlined
def _numbered(firsts: IntArray) -> IntArray:
    """Turn first copies into numbers from 0, in place. Return the first row of each number."""
    originals, count = np.empty_like(firsts), 0
    for row in range(len(firsts)):
        first, firsts[row], originals[count] = firsts[row], count, row
        firsts[row] = firsts[first]  # Without a branch, which would be a coin toss.
        count += first == row
    return originals[:count]


@kernel
def distinct_rows(rows: ByteArray) -> tuple[IntArray, IntArray]:
    """Return the first of each distinct row of bits, and which of those each row is."""
    copies = _first_copies(_packed(rows))
    return _numbered(copies), copies


@kernel
def drop_repeats(
    rules: ByteArray, ics: ByteArray, opponents: IntArray, fewer: IntArray, copies: IntArray
) -> None:
    """List in `fewer` each rule's games that repeat no earlier one, and then -1.

    `copies` gets the place in `fewer` of every game. A repeat is missed if another game has
    taken its bucket since, which costs less than the branch that would find it.
    """
    same_rule, same_ic = _first_copies(_packed(rules)), _first_copies(_packed(ics))
    buckets, keys = empty_buckets(2 * opponents.size), np.full(opponents.size + 1, -1)
    listed, width = fewer.reshape(-1), opponents.shape[1]
    listed[:] = -1
    for rule in range(len(opponents)):
        place = rule * width
        for column in range(width):
            ic = opponents[rule, column]
            key = same_rule[rule] << 32 | same_ic[np.uintp(ic)]
            bucket = np.uintp(first_bucket(buckets, mixed(0, key)))
            earlier = np.intp(buckets[bucket])
            is_repeat = -np.intp(keys[np.uintp(earlier + 1)] == key)
            copies[rule, column] = buckets[bucket] = place + (earlier - place & is_repeat)
            listed[np.uintp(place)], keys[np.uintp(place + 1)] = ic | is_repeat, key | is_repeat
            place += 1 + is_repeat
