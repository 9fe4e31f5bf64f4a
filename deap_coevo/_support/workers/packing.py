"""Pickles what DEAP scripts hold, for another process.

cloudpickle carries lambdas, closures and the script's own functions. This adds DEAP's classes,
which must come back as themselves, and the things in a toolbox that belong to one process.
"""

import contextlib
import ctypes
import io
import marshal
import pickle
import pkgutil
import random
import sys
import uuid
import warnings
import weakref
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import cloudpickle
import numpy as np
from deap import creator, gp

# Each DEAP class travels as a token and its pickled definition.
_classes: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()
_definitions: weakref.WeakKeyDictionary[type, tuple[str, bytes]] = weakref.WeakKeyDictionary()
_GENERATORS = {
    id(vars(random)["_inst"]): "random:_inst",
    id(vars(np.random.mtrand)["_rand"]): "numpy.random.mtrand:_rand",
}
_POOLS = {"concurrent.futures": "Executor", "multiprocessing.pool": "Pool", "distributed": "Client"}
_CACHED: Any = type(lru_cache(abs))

loads = pickle.loads


class Pickler(cloudpickle.Pickler):
    """cloudpickle, with the cases that toolboxes need."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(
            type(thing), creator.MetaCreator
        ):  # An individual or its fitness, as is most.
            return NotImplemented
        if isinstance(thing, creator.MetaCreator | gp.MetaEphemeral):
            return _deap_class, _definition(thing)
        if id(thing) in _GENERATORS:  # A copy, as in `random.uniform`, would ignore seeds.
            return pkgutil.resolve_name, (_GENERATORS[id(thing)],)
        if isinstance(thing, partial | MethodType) and is_pool(owner(thing)):
            if "map" in getattr(unwrapped(thing), "__name__", ""):
                return partial, (map,)
        elif is_pool(thing):
            return type(None), ()
        if isinstance(thing, CodeType):  # cloudpickle drops the file name, which tracebacks need.
            return marshal.loads, (marshal.dumps(thing, 2),)
        if isinstance(thing, ctypes.CDLL):  # Its state is an address in this process.
            raise TypeError(f"cannot pickle {thing!r}")
        if isinstance(thing, _CACHED) and not _importable_name(thing):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) is partial:
            return _partial(thing)
        if hasattr(type(thing), "get_call_template") and (name := _importable_name(thing)):
            return pkgutil.resolve_name, (name,)  # numba's own pickle would compile again.
        reduced = super().reducer_override(thing)
        if isinstance(thing, FunctionType) and "py_func" in vars(thing) and type(reduced) is tuple:
            # `wraps` has copied the insides of a numba function onto its decorator.
            make, arguments, (_, slots), *rest = reduced
            return make, arguments, ({}, slots), *rest
        return reduced


def dumps(thing: object) -> bytes:
    """Return an object as bytes for `loads`."""
    buffer = io.BytesIO()
    Pickler(buffer).dump(thing)
    return buffer.getvalue()


def unwrapped(function: Any) -> Any:
    """Return the function inside any number of partials."""
    while isinstance(function, partial):
        function = function.func
    return function


def owner(function: Any) -> Any:
    """Return the object whose method this is, or None."""
    return getattr(unwrapped(function), "__self__", None)


def is_pool(thing: Any) -> bool:
    """Return whether something is a pool, an executor or a Dask client."""
    kinds = (getattr(sys.modules.get(module), name, ()) for module, name in _POOLS.items())
    return issubclass(type(thing), tuple(kinds))


def _partial(thing: "partial[Any]") -> Any:
    """Leave out the attributes that `register` copied from the function, which may not pickle."""
    copied = getattr(thing.func, "__dict__", {})
    own = {name: value for name, value in vars(thing).items() if name not in copied}
    return partial, (thing.func,), (thing.func, thing.args, thing.keywords, own)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _importable_name(function: Any) -> str | None:
    module, name = function.__module__, function.__name__
    found = module != "__main__" and getattr(sys.modules.get(module), name, None) is function
    return f"{module}:{name}" if found else None


def _definition(cls: Any) -> tuple[str, bytes]:
    if cls not in _definitions:
        token = uuid.uuid4().hex
        if isinstance(cls, gp.MetaEphemeral):
            definition = dumps((gp.MetaEphemeral, (cls.name, cls.func, cls.ret)))
        else:
            definition = dumps((creator.meta_create, cls.reduce_args))
        _classes[token], _definitions[cls] = cls, (token, definition)
    return _definitions[cls]


def _deap_class(token: str, definition: bytes) -> type:
    """Return the class that a token stands for, which is made on first sight."""
    cls = _classes.get(token)
    if cls is None:
        make, arguments = loads(definition)
        with warnings.catch_warnings(action="ignore"):  # DEAP's, that lambdas do not pickle.
            cls = _classes[token] = _twin(arguments) or make(*arguments)
    _definitions[cls] = token, definition
    return cls


def _twin(arguments: tuple[Any, ...]) -> Any:
    """Return the class in `creator` that has this definition, as after a fork or an import."""
    namesake: Any = getattr(creator, arguments[0], None)
    with contextlib.suppress(AttributeError, ValueError):  # Arrays do not compare.
        if namesake.reduce_args == arguments:
            return namesake
    return None
