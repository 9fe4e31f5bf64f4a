"""numba's own copies of the generators behind `random` and `numpy.random`."""

import contextlib
import ctypes
import functools
import importlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from . import splitmix
from .jit import borrowing

_helperlib = importlib.import_module("numba._helperlib")
_pair, _PAIRS = borrowing(splitmix.pair), splitmix.PAIRS
_STREAMS, _INDICES = np.array([[2], [3]], np.uint64), np.arange(_PAIRS, dtype=np.uint64)
Pairs = NDArray[np.uint64]


def states(pairs: int = _PAIRS) -> tuple[Pairs, Pairs]:
    """Return this thread's two, each a position, 624 words, and a flag for a stored deviate."""
    # After a fork, asking for the addresses also keeps numba from seeding them later.
    python, numpy = _helperlib.rnd_get_py_state_ptr(), _helperlib.rnd_get_np_state_ptr()
    return _at(python, pairs), _at(numpy, pairs)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed this thread's two for a while, and put their state back afterwards."""
    python, numpy = states(_PAIRS + 1)  # With the stored deviate.
    before = python.copy(), numpy.copy()
    rows = splitmix.pair(np.array([seed % 2**64], np.uint64), _STREAMS, _INDICES)
    rows.view(np.uint32)[:, :: 2 * _PAIRS - 1] = 0  # The position and the flag.
    python[:_PAIRS], numpy[:_PAIRS] = rows
    try:
        yield
    finally:
        python[:], numpy[:] = before


@functools.lru_cache(maxsize=64)
def _at(address: int, pairs: int) -> Pairs:
    return np.ctypeslib.as_array((ctypes.c_uint64 * pairs).from_address(address))


@borrowing
def position(state: Pairs) -> int:
    """Return a number that changes with every draw."""
    return state[0] ^ state[_PAIRS - 1]  # type: ignore[no-any-return]


@borrowing
def fill(state: Pairs, seed: int, stream: int) -> None:
    """Give a compiled generator the state that a game's seed gives Python's."""
    for index in range(_PAIRS):
        state[index] = _pair(np.uint64(seed), np.uint64(stream), np.uint64(index))
    state[0] &= np.uint64(0xFFFFFFFF00000000)
    state[_PAIRS - 1] &= np.uint64(0xFFFFFFFF)
