"""Pickles users' individuals with their DEAP classes by name.

DEAP's own pickling rebuilds `creator` and ephemeral classes, so that loaded trees compare
unequal to live ones, and it fails on an ephemeral that was made from a lambda.
"""

import io
import pickle
from typing import Any

import numpy as np
from deap import creator, gp

from ..core.arrays import ByteArray


class _Pickler(pickle.Pickler):
    def persistent_id(self, thing: Any) -> tuple[str, str] | None:
        if isinstance(thing, creator.MetaCreator):
            return "creator class", thing.__name__
        if isinstance(thing, gp.MetaEphemeral):
            return "ephemeral constant", thing.name
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        ephemerals = {each.name: each for each in gp.MetaEphemeral.cache.values()}
        self._classes = {"creator class": vars(creator), "ephemeral constant": ephemerals}

    def persistent_load(self, reference: tuple[str, str]) -> Any:
        kind, name = reference
        if name not in self._classes[kind]:
            raise ValueError(f"the checkpoint holds the {kind} {name!r}; create it before loading")
        return self._classes[kind][name]


def dumps(thing: object) -> ByteArray:
    """Return an object as an array of bytes."""
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(thing)
    return np.frombuffer(buffer.getvalue(), np.uint8)


def loads(data: ByteArray) -> Any:
    """Undo `dumps`. This can run any code that the data holds."""
    return _Unpickler(data.tobytes()).load()
