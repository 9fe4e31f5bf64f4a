"""Where random numbers come from."""

import contextlib
import enum
import random
import sys
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.random import Generator

from .._native import kernels
from . import checks

OwnGenerator = Generator | np.random.RandomState | random.Random
_ADOPTED: ContextVar[Sequence[OwnGenerator]] = ContextVar("adopted generators", default=())
_NUMPY: Any = np.random.random.__self__  # type: ignore[attr-defined]


class Stream(enum.IntEnum):
    """A seed's independent streams."""

    EVOLUTION = 0
    MEASUREMENT = 1
    VERDICT = 2
    ANALYSIS = 3
    USERS = 4


def resolve_seed(seed: int | None) -> int:
    """Return the seed, or one from `random`, so that `random.seed(n)` alone fixes a run."""
    return random.getrandbits(63) if seed is None else checks.whole("seed", seed, 0)


def generator(seed: int | Generator | None = None) -> Generator:
    """Return a generator as it is, or make one from a seed."""
    return seed if isinstance(seed, Generator) else np.random.default_rng(resolve_seed(seed))


def stream(seed: int, *key: int) -> Generator:
    """Return the generator for one purpose, which depends on nothing drawn before."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def seed_globals(seed: int) -> None:
    """Seed `random` and `numpy.random`, from which users' code draws."""
    random.seed(seed)
    # Both are Mersenne Twisters, so the same key would give them the same numbers.
    np.random.seed([random.getrandbits(32), random.getrandbits(32)])


def state_of(own: OwnGenerator) -> Any:
    """Return the state of a generator that a user made."""
    if isinstance(own, Generator):  # `spawn`, which scipy's samplers call, changes only the second.
        return own.bit_generator.state, own.bit_generator.seed_seq
    return own.getstate() if isinstance(own, random.Random) else own.get_state(legacy=False)


def _set_state(own: OwnGenerator, state: Any) -> None:
    if isinstance(own, Generator):
        reseed(own, state[1])
        own.bit_generator.state = state[0]
    elif isinstance(own, random.Random):
        own.setstate(state)
    else:
        if state["bit_generator"] == "MT19937":  # numpy reads a list ten times as fast.
            state["state"]["key"] = state["state"]["key"].tolist()
        own.set_state(state)


def seed_own(generators: Sequence[OwnGenerator], *key: int) -> None:
    """Give each generator that a user made a stream of its own."""
    for index, own in enumerate(generators):
        reseed(own, np.random.SeedSequence(key, spawn_key=(Stream.USERS, index)))


def reseed(own: OwnGenerator, seeds: Any) -> None:
    """Seed a generator that a user made from a seed sequence."""
    if isinstance(own, random.Random):
        own.seed(seeds.generate_state(4).tobytes())
    elif isinstance(own, Generator):
        own.bit_generator.__init__(seeds)  # type: ignore[misc]
    else:
        _set_state(own, type(own._bit_generator)(seeds).state)


@contextlib.contextmanager
def adopted(generators: Sequence[OwnGenerator], *key: int) -> Iterator[None]:
    """Seed a user's generators, now and wherever the global ones are, and restore them after."""
    states, token = list(map(state_of, generators)), _ADOPTED.set(generators)
    seed_own(generators, *key)
    try:
        yield
    finally:
        _ADOPTED.reset(token)
        for own, state in zip(generators, states, strict=True):
            _set_state(own, state)


@contextlib.contextmanager
def seeded_globals(source: int | Generator) -> Iterator[None]:
    """Seed `random` and `numpy.random` for a while, and put their state back afterwards."""
    python_state, numpy_state = random.getstate(), state_of(_NUMPY)
    numpy_bits = _NUMPY._bit_generator  # Games put another in its place.
    seed = int(source.integers(2**63)) if isinstance(source, Generator) else source
    seed_globals(seed)
    try:
        with adopted(_ADOPTED.get(), seed), _seeded_in_numba(seed):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_bit_generator(numpy_bits)  # type: ignore[attr-defined]
        _set_state(_NUMPY, numpy_state)


def _seeded_in_numba(seed: int) -> Any:
    """Seed the generators that those two names stand for in compiled code, if there can be any."""
    if "numba" not in sys.modules:
        return contextlib.nullcontext()
    return kernels("deap_coevo._native.twisters").seeded(seed)
