"""Gives each game random numbers of its own, from every generator that it may draw from.

`random.seed` takes as long as several quick games, so a Mersenne Twister's words are written
straight into its memory instead.
"""

import contextlib
import ctypes
import functools
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from ..._native import kernels, splitmix
from ..._support.arrays import IntArray
from ..._support.seeding import OwnGenerator, reseed, state_of

_GAMES_AT_ONCE = 32  # Their words fit in the cache.
_BYTES = 4 * 625  # The words, and the position among them.
_ROW = 8 * splitmix.PAIRS
_INDICES = np.arange(splitmix.PAIRS, dtype=np.uint64)


class Twister(NamedTuple):
    """The `memory` of a Mersenne Twister, which starts at `offset` in a row of words.

    `prepare` drops the normal deviate that it may have stored.
    """

    memory: memoryview
    offset: int = 0
    prepare: Callable[[], object] = lambda: None

    def seeding(self, seeds: IntArray, stream: int) -> Iterator[None]:
        """Seed it for the next game at each step."""
        (memory, offset, prepare), size = self, len(self.memory)
        for first in range(0, len(seeds), _GAMES_AT_ONCE):
            words = _pairs(seeds[first : first + _GAMES_AT_ONCE], stream).view(np.uint32)
            words[:, 0] = words[:, -1] = 0  # The position comes first or last.
            rows = words.data.cast("B")
            for start in range(offset, len(rows), _ROW):
                memory[:] = rows[start : start + size]
                prepare()
                yield

    def state(self) -> bytes:
        """Return something that changes with every draw."""
        return self.memory.tobytes()


class Own(NamedTuple):
    """A generator that the user made."""

    generator: OwnGenerator

    def seeding(self, seeds: IntArray, stream: int) -> Iterator[None]:
        """Seed it for the next game at each step."""
        for first in range(0, len(seeds), _GAMES_AT_ONCE):
            for pairs in _pairs(seeds[first : first + _GAMES_AT_ONCE], stream):
                reseed(self.generator, _Words(pairs))
                yield

    def state(self) -> bytes:
        """Return something that changes with every draw."""
        return pickle.dumps(state_of(self.generator))


class _Words(ISeedSequence):
    """Seeds a bit generator with words that need no more mixing."""

    def __init__(self, pairs: Any) -> None:
        self._pairs = pairs

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return self._pairs.view(dtype)[:n_words]


def sources(own: Sequence[OwnGenerator] = ()) -> dict[int, Twister | Own]:
    """Return the generators that a game may draw from, by the number of their stream."""
    found: dict[int, Twister | Own] = dict(enumerate(_globals()))
    if "numba" in sys.modules:  # Otherwise no function could be drawing from its generators.
        states = kernels("deap_coevo._native.twisters").states()
        found |= {stream: Twister(state.data.cast("B")) for stream, state in enumerate(states, 2)}
    return found | dict(enumerate(map(Own, own), 4))


def seed_all(found: dict[int, Twister | Own], seed: int) -> None:
    """Seed these generators for one game."""
    for stream, source in found.items():
        next(source.seeding(np.array([seed]), stream))


@contextlib.contextmanager
def watching(found: dict[int, Twister | Own], drew: set[int]) -> Iterator[None]:
    """Add to `drew` the streams of those generators that are used meanwhile."""
    before = {stream: source.state() for stream, source in found.items()}
    try:
        yield
    finally:
        drew.update(stream for stream, source in found.items() if source.state() != before[stream])


@functools.cache
def _globals() -> tuple[Twister, Twister]:
    """Return those of `random` and `numpy.random`."""
    python: Any = random.random.__self__  # type: ignore[attr-defined]
    # CPython keeps the position and then the words right after the object's header.
    memory = _memory(id(python) + object.__basicsize__)
    *words, position = python.getstate()[1]
    if memory.cast("I").tolist() != [position, *words]:
        raise RuntimeError(f"the generator of `random` has an unknown layout in {sys.version}")
    bits = np.random.MT19937(0)
    install = functools.partial(np.random.set_bit_generator, bits)  # type: ignore[attr-defined]
    return (
        Twister(memory, 0, functools.partial(setattr, python, "gauss_next", None)),
        Twister(_memory(bits.ctypes.state_address), 4, install),
    )


def _memory(address: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * _BYTES).from_address(address)).cast("B")


def _pairs(seeds: IntArray, stream: int) -> Any:
    return splitmix.pair(seeds.astype(np.uint64)[:, None], np.array([stream], np.uint64), _INDICES)
