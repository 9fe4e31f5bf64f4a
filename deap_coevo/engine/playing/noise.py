"""Gives each game random numbers of its own, from every generator that it may draw from.

`random.seed` takes as long as several quick games, so a Mersenne Twister's words are written
straight into its memory instead. Most games read only the first few, so those are a source of
their own, and the rest need not be written until some game has reached them.
"""

import contextlib
import ctypes
import functools
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from ..._native import kernels, splitmix
from ..._support.arrays import IntArray
from ..._support.seeding import OwnGenerator, reseed, state_of

_WORDS, _FIRST_WORDS = 624, 32
_PAIRS_AT_ONCE = 10_000  # They fit in the cache.


class Source(Protocol):
    """Something that a game may draw from."""

    def seeding(self, seeds: IntArray) -> Iterator[None]:
        """Seed it for the next game at each step."""

    def state(self) -> object:
        """Return something that changes when a game draws from it."""


Sources = dict[int, Source]


class _Twister(NamedTuple):
    """The memory of a Mersenne Twister, and what drops a normal deviate that it has stored."""

    stream: int
    words: memoryview
    position: memoryview
    forget: Callable[[], object]


class _FirstWords(_Twister):
    def seeding(self, seeds: IntArray) -> Iterator[None]:
        stream, words, position, forget = self
        for rows, length in _rows(seeds, stream, _FIRST_WORDS // 2 + 1):
            for start in range(1, len(rows), length):
                if position[0] > _FIRST_WORDS:  # Leaves a trace for `_LaterWords.state`.
                    words[-1] = (words[-1] + 1) % 2**32
                words[:_FIRST_WORDS], position[0] = rows[start : start + _FIRST_WORDS], 0
                forget()
                yield

    def state(self) -> object:
        return self.position[0], self.words[:_FIRST_WORDS].tobytes()


class _LaterWords(_Twister):
    def seeding(self, seeds: IntArray) -> Iterator[None]:
        for rows, length in _rows(seeds, self.stream, splitmix.PAIRS):
            for start in range(1, len(rows), length):
                self.words[_FIRST_WORDS:] = rows[start + _FIRST_WORDS : start + _WORDS]
                yield

    def state(self) -> object:
        return self.position[0] > _FIRST_WORDS, self.words[_FIRST_WORDS:].tobytes()


class _Own(NamedTuple):
    """A generator that the user made."""

    stream: int
    generator: OwnGenerator

    def seeding(self, seeds: IntArray) -> Iterator[None]:
        for rows, length in _rows(seeds, self.stream, splitmix.PAIRS):
            for words in np.asarray(rows).reshape(-1, length):
                reseed(self.generator, _Words(words))
                yield

    def state(self) -> object:
        return pickle.dumps(state_of(self.generator))


class _Words(ISpawnableSeedSequence):
    """Seeds a bit generator with words that need no more mixing."""

    def __init__(self, words: Any) -> None:
        self._words, self._spawned = words, 0

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return self._words.view(dtype)[:n_words]

    def spawn(self, n_children: int) -> Any:
        parent = np.random.SeedSequence(self._words[-4:], n_children_spawned=self._spawned)
        self._spawned += n_children
        return parent.spawn(n_children)


def sources(own: Sequence[OwnGenerator] = ()) -> Sources:
    """Rewind all that a game may draw from, and return it by number, in the order of seeding."""
    twisters = list(_globals())
    if "numba" in sys.modules:  # Otherwise no function could be drawing from its generators.
        for stream, state in enumerate(kernels("deap_coevo._native.twisters").states(), 2):
            words = state.view(np.uint32).data
            forget = functools.partial(words.__setitem__, -1, 0)
            twisters.append(_Twister(stream, words[1:-1], words[:1], forget))
    found: Sources = {stream: _Own(stream, each) for stream, each in enumerate(own, 4)}
    for each in twisters:
        each.position[0] = 0  # So that the draws of a game, and only those, move it.
        each.forget()
        found[each.stream], found[~each.stream] = _FirstWords(*each), _LaterWords(*each)
    return found


def seed_all(found: Sources, seed: int) -> None:
    """Seed these for one game."""
    for source in found.values():
        next(source.seeding(np.array([seed])))


@contextlib.contextmanager
def watching(found: Sources, drew: set[int]) -> Iterator[None]:
    """Add to `drew` the numbers of those sources that are used meanwhile."""
    before = {stream: source.state() for stream, source in found.items()}
    try:
        yield
    finally:
        drew.update(stream for stream, source in found.items() if source.state() != before[stream])


@functools.cache
def _globals() -> tuple[_Twister, _Twister]:
    """Return those of `random` and `numpy.random`."""
    python: Any = random.random.__self__  # type: ignore[attr-defined]
    # CPython keeps the position and then the words right after the object's header.
    ours = _memory(id(python) + object.__basicsize__)
    if (*ours[1:], ours[0]) != python.getstate()[1]:
        raise RuntimeError(f"the generator of `random` has an unknown layout in {sys.version}")
    bits = np.random.MT19937(0)
    numpys = _memory(bits.ctypes.state_address)
    install = functools.partial(np.random.set_bit_generator, bits)  # type: ignore[attr-defined]
    return (
        _Twister(0, ours[1:], ours[:1], functools.partial(setattr, python, "gauss_next", None)),
        _Twister(1, numpys[:-1], numpys[-1:], install),
    )


def _memory(address: int) -> memoryview:
    words = (ctypes.c_uint32 * (_WORDS + 1)).from_address(address)
    return memoryview(words).cast("B").cast("I")


def _rows(seeds: IntArray, stream: int, pairs: int) -> Iterator[tuple[memoryview, int]]:
    """Yield the words of some games after another, end to end, and how many each game has."""
    indices, games = np.arange(pairs, dtype=np.uint64), _PAIRS_AT_ONCE // pairs
    for first in range(0, len(seeds), games):
        some = seeds[first : first + games, None].astype(np.uint64)
        table = splitmix.pair(some, np.array([stream], np.uint64), indices)
        yield table.view(np.uint32).ravel().data, 2 * pairs
