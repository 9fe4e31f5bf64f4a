"""Finds the random generators that users' functions hold, so that a seed can fix those too."""

import random
from typing import Any

import numpy as np

from .._support.seeding import OwnGenerator
from . import _code
from ._digests import MOST_PARTS, is_code
from ._reach import Reach

_GLOBAL = getattr(random.random, "__self__", None), getattr(np.random.random, "__self__", None)


def own_generators(*things: object) -> list[OwnGenerator]:
    """Return the generators that these things reach, in the same order in every process.

    Example:
        >>> rng = np.random.default_rng(1)
        >>> own_generators({"noise": rng.normal}) == [rng]
        True
    """
    scout = _Scout(*things)
    # Code that copies a simulator for each use wants the same noise each time.
    return [each for each, is_named in scout.found.values() if is_named or not scout.copies]


def may_have_generators(reach: Reach) -> bool:
    """Return whether a survey met any generator, which spares most work a second search."""
    classes = reach.classes.union(map(type, reach.things.values()))
    return any(issubclass(kind, OwnGenerator) for kind in classes)


def rewinds_generators(function: object) -> bool:
    """Return whether a function's code may save a generator's state, and so hide its draws."""
    return _Scout(function).rewinds


class _Scout(Reach):
    """Goes where a fingerprint goes, but reads no bulk data and no files."""

    def __init__(self, *things: object) -> None:
        super().__init__()
        self.found: dict[int, tuple[OwnGenerator, bool]] = {}
        self.copies = self.rewinds = False
        for thing in things:
            self.add("", thing)
        self.finish()

    def add(
        self, name: str, thing: Any, note: str = "", depth: int = 0, source: Any = None
    ) -> None:
        if _is_generator(thing):
            self._note(thing, is_named=depth == 0 and "." not in name)
        else:
            super().add(name, thing, note, depth)

    def _note(self, generator: OwnGenerator, is_named: bool) -> None:
        if not any(generator is each for each in _GLOBAL):
            was_named = self.found.get(id(generator), (generator, False))[1]
            self.found[id(generator)] = generator, is_named or was_named

    def _digest(self, thing: Any, depth: int = 3) -> str:
        if is_code(thing):
            self._label(thing)
        elif _is_generator(thing):
            self._note(thing, is_named=False)
        elif depth and type(thing) in (list, tuple) and len(thing) <= MOST_PARTS:
            for each in thing:
                self._digest(each, depth - 1)
        return ""

    def _add_code(self, label: str, code: Any) -> None:
        names = _code.names(code)
        self.copies |= "deepcopy" in names
        self.rewinds |= not {"getstate", "get_state", "bit_generator"}.isdisjoint(names)

    def _add_files(self) -> None:
        pass


def _is_generator(thing: Any) -> bool:
    return issubclass(type(thing), OwnGenerator) and type(thing) is not random.SystemRandom
