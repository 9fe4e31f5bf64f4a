"""numba's own copies of the generators behind `random` and `numpy.random`."""

import ctypes
import functools
import importlib

import numpy as np
from numpy.typing import NDArray

from . import splitmix
from .jit import borrowing

_helperlib = importlib.import_module("numba._helperlib")
_pair, _PAIRS = borrowing(splitmix.pair), splitmix.PAIRS
Pairs = NDArray[np.uint64]


def states() -> tuple[Pairs, Pairs]:
    """Return this thread's two, each a position, 624 words, and a flag for a stored deviate."""
    # After a fork, asking for the addresses also keeps numba from seeding them later.
    return _at(_helperlib.rnd_get_py_state_ptr()), _at(_helperlib.rnd_get_np_state_ptr())


@functools.lru_cache(maxsize=64)
def _at(address: int) -> Pairs:
    return np.ctypeslib.as_array((ctypes.c_uint64 * _PAIRS).from_address(address))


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
