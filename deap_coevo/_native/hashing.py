"""Open-addressing hash tables for kernels. A bucket holds an index, or -1 while it is empty."""

import numpy as np
from numpy.typing import NDArray

from .jit import inlined

Buckets = NDArray[np.int32]
_SCRAMBLE = 0x2545F4914F6CDD1D


@inlined
def empty_buckets(entries: int) -> Buckets:
    """Return a table that this many entries leave at least half empty."""
    size = 2
    while size < 2 * entries:
        size *= 2
    return np.full(size, -1, np.int32)


@inlined
def mixed(digest: int, word: int) -> int:
    """Add one word of a key to its digest."""
    return (digest + (digest >> 29) + word) * _SCRAMBLE


@inlined
def first_bucket(buckets: Buckets, digest: int) -> int:
    """Scale the digest's high half, which depends on all of the key, to the table."""
    return (digest >> 32 & 0xFFFFFFFF) * len(buckets) >> 32


@inlined
def next_bucket(buckets: Buckets, bucket: int) -> int:
    """Return the bucket to try after one that holds another key."""
    return (bucket + 1) & (len(buckets) - 1)
