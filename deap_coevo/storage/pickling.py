"""Pickles users' objects, with their DEAP classes and their script's classes by name.

DEAP's own pickling rebuilds `creator` and ephemeral classes, so that loaded trees compare
unequal to live ones, and it fails on an ephemeral that was made from a lambda.
"""

import functools
import io
import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import cloudpickle
import numpy as np
from deap import creator, gp

from .._support.arrays import ByteArray
from ..model.species import UnsupportedError

Reference = tuple[Any, ...]  # A kind, a name, an age among namesakes, and perhaps a recipe.


def _reference(thing: Any) -> Reference | None:
    if isinstance(thing, creator.MetaCreator):
        return "creator class", thing.__name__, 0
    if isinstance(thing, gp.MetaEphemeral):
        return "ephemeral constant", thing.name, _ephemerals(thing.name).index(thing)
    return None


def _with_attributes(thing: Any) -> tuple[Any, ...] | None:
    """Return how to pickle a Counter or a defaultdict with its fitness, which they drop."""
    if not (isinstance(thing, Counter | defaultdict) and getattr(thing, "__dict__", None)):
        return None
    recipe: Any = thing.__reduce__()
    return *recipe[:2], vars(thing), *recipe[3:]


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        # A `persistent_id` would be called for every gene, and take most of the time.
        if isinstance(thing, type):
            return (_live_class, reference) if (reference := _reference(thing)) else NotImplemented
        return (isinstance(thing, dict) and _with_attributes(thing)) or NotImplemented


class _PicklerWithNames(_Pickler):
    names: Mapping[int, str]

    def persistent_id(self, thing: Any) -> str | None:
        return self.names.get(id(thing))


class _PicklerWithClasses(cloudpickle.Pickler):
    """Adds the recipes of classes that a trial made, which the reader may never have seen."""

    @functools.cached_property
    def _references(self) -> dict[type, Reference | None]:
        return {}

    def persistent_id(self, thing: Any) -> Reference | None:
        if not isinstance(thing, type):
            return None
        if thing not in self._references:
            self._references[thing] = _reference_with_recipe(thing)
        return self._references[thing]

    def reducer_override(self, thing: Any) -> Any:
        return _with_attributes(thing) or super().reducer_override(thing)


def _reference_with_recipe(kind: Any) -> Reference | None:
    if reference := _reference(kind):
        is_created = isinstance(kind, creator.MetaCreator)
        return *reference, kind.reduce_args if is_created else (kind.name, kind.func, kind.ret)
    if kind.__module__ in ("__main__", "__mp_main__") and "<locals>" not in kind.__qualname__:
        return "class", kind.__qualname__, 0
    return None


class _Unpickler(pickle.Unpickler):
    named: Mapping[str, Any]

    @functools.cached_property
    def _rebuilt(self) -> dict[int, tuple[Reference, Any]]:
        return {}

    def persistent_load(self, reference: Reference | str) -> Any:
        if isinstance(reference, str):
            return self.named[reference]
        kind, name, age, *recipe = reference
        namesakes = _namesakes(kind, name) if recipe else []
        if not recipe or (namesakes and not _weighs_differently(namesakes[0], recipe[0][2])):
            return _live_class(kind, name, age)
        if id(reference) not in self._rebuilt:
            make = creator.MetaCreator if kind == "creator class" else gp.MetaEphemeral
            self._rebuilt[id(reference)] = reference, make(*recipe[0])
        return self._rebuilt[id(reference)][1]


def _live_class(kind: str, name: str, age: int) -> Any:
    """Return the class that a reference means. Stored files call this function by its name."""
    if not (namesakes := _namesakes(kind, name)):
        raise UnsupportedError(f"the file holds the {kind} {name!r}; create it before loading")
    return namesakes[min(age, len(namesakes) - 1)]


def _weighs_differently(live: type, attributes: Any) -> bool:
    """Return whether a stored fitness would change its value in the live class of its name."""
    has_weights = isinstance(attributes, dict) and "weights" in attributes
    return has_weights and not np.array_equal(attributes["weights"], getattr(live, "weights", ()))


def _namesakes(kind: str, name: str) -> list[Any]:
    if kind == "ephemeral constant":
        return _ephemerals(name)
    found: Any = creator if kind == "creator class" else sys.modules["__main__"]
    for part in name.split("."):
        found = getattr(found, part, None)
    return [found] if isinstance(found, type) else []


def _ephemerals(name: str) -> list[Any]:
    """Return the classes of this name in all primitive sets, the newest first."""
    return [each for each in reversed(gp.MetaEphemeral.cache.values()) if each.name == name]


def dumps(thing: object, with_classes: bool = False) -> ByteArray:
    """Return an object as an array of bytes, optionally with the means to rebuild its classes."""
    buffer = io.BytesIO()
    try:
        (_PicklerWithClasses if with_classes else _Pickler)(buffer, protocol=4).dump(thing)
    except (AttributeError, pickle.PicklingError):
        if with_classes:
            raise
        return dumps(thing, with_classes=True)  # A lambda or a local class has no name to go by.
    return np.frombuffer(buffer.getvalue(), np.uint8)


def dumps_among(thing: object, names: Mapping[int, str]) -> bytes:
    """Return an object as bytes, in which the objects that have a name for their id are named."""
    buffer = io.BytesIO()
    pickler = _PicklerWithNames(buffer, protocol=4)
    pickler.names = names
    pickler.dump(thing)
    return buffer.getvalue()


def loads(data: ByteArray, named: Mapping[str, Any] | None = None) -> Any:
    """Undo `dumps` or `dumps_among`. This can run any code that the data holds."""
    unpickler = _Unpickler(io.BytesIO(data.tobytes()))
    unpickler.named = named or {}
    return unpickler.load()
