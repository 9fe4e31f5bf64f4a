"""Takes any object apart into what it holds, leaving out what differs between processes."""

import array
import collections
import contextlib
import copyreg
import dataclasses
import enum
import functools
import inspect
import itertools
import operator
import os
import random
import sys
import types
import warnings
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from deap import base, creator, gp

from . import ids
from ._code import PACKAGE, is_users

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
Contents = tuple[list[Any], dict[str, Any]]

# Objects of these packages say where and how work is done, and not what the work is.
_MACHINERY = {
    *("_io", "_thread", "asyncio", "concurrent", "logging", "multiprocessing", "queue"),
    *("socket", "sqlite3", "subprocess", "tempfile", "threading", "_pytest", "distributed"),
    *("ipykernel", "joblib", "loky", "matplotlib", "mpi4py", "pebble", "ray", "scoop", "tqdm"),
}


def is_users_class(kind: type) -> bool:
    """Return whether the user wrote a class, or had DEAP make it."""
    if isinstance(kind, creator.MetaCreator | gp.MetaEphemeral):
        return True
    module = sys.modules.get(kind.__module__)
    return is_users(vars(module) if module else {"__name__": kind.__module__})


def library_name(thing: Any) -> str | None:
    """Return the name under which an installed library offers this very object, if one does."""
    if not callable(thing):
        return None
    with contextlib.suppress(Exception):
        module = sys.modules[thing.__module__]
        found = functools.reduce(getattr, thing.__qualname__.split("."), module)
        if found is thing and not is_users(vars(module)):
            return lasting_name(thing)
    return None


def lasting_name(thing: Any) -> str:
    """Return a name for a library's class or function that an upgrade is unlikely to change."""
    return f"{package_of(thing)}.{ids.id_of(thing) or thing.__qualname__}"


def package_of(thing: Any) -> str:
    """Return the top package of a class or function."""
    return str(thing.__module__).partition(".")[0]


def contents(thing: Any) -> Contents:
    """Return an object's unnamed contents, and its attributes by name."""
    try:
        return _special(thing) or _ordinary(thing)
    except Exception:  # It cannot be pickled or read, so only its class can count.
        return [type(thing)], {}


def _special(thing: Any) -> Contents | None:
    """Take apart the kinds of object whose pickles hold too much or too little."""
    kind = type(thing)
    if isinstance(thing, functools.partial):
        is_plain = isinstance(thing.func, types.FunctionType | type)
        return [thing.func if is_plain else None, sorted(thing.keywords), len(thing.args)], {
            **({} if is_plain else {"func": thing.func}),  # Such as a method, with its object.
            **{f"args[{index}]": each for index, each in enumerate(thing.args)},
            **thing.keywords,
        }
    if isinstance(thing, types.MethodType):
        return [thing.__func__], {"self": thing.__self__}
    if isinstance(thing, property):
        return [thing.fget, thing.fset], {}
    if isinstance(thing, functools.cached_property):
        return [thing.func], {}
    if isinstance(thing, staticmethod | classmethod):
        return [kind, thing.__func__], {}
    if isinstance(thing, enum.Enum):
        return [kind, thing.name, thing.value], {}
    if isinstance(thing, weakref.ref):
        return [thing()], {}
    if isinstance(thing, base.Toolbox):
        aliases = {alias: each for alias, each in vars(thing).items() if alias != "map"}
        return [sorted(aliases)], aliases
    if isinstance(thing, gp.PrimitiveSetTyped):
        nodes = [
            (name, node if isinstance(node, type) else (getattr(node, "args", ()), node.ret))
            for name, node in thing.mapping.items()
        ]
        return [nodes, thing.arguments, thing.ins, thing.ret], {"context": thing.context}
    if isinstance(thing, np.random.Generator):
        # Its state moves on, and only a seed that the system drew is as long as 128 bits.
        seed = getattr(thing.bit_generator.seed_seq, "entropy", None)
        return [kind, seed if np.max(seed or 0) < 2**64 else None], {}
    if is_users_class(kind):
        return None
    if kind is itertools.repeat and operator.length_hint(thing, -1) < 0:  # As in DeltaPenalty.
        return [kind, next(thing)], {}
    if isinstance(thing, random.Random | np.random.RandomState) or thing is os.environ:
        return [kind], {}
    if isinstance(thing, Iterator):
        return [kind, _position(thing)], {}
    if package_of(kind) == "pandas" and hasattr(thing, "to_numpy"):
        if thing.ndim == 2:
            return [thing.columns, thing.index, *(each.to_numpy() for _, each in thing.items())], {}
        return [getattr(thing, "index", None), thing.to_numpy()], {}
    if hasattr(kind, "__dlpack__") and not isinstance(thing, np.ndarray):  # A tensor.
        return [np.asarray(thing.detach().cpu() if hasattr(thing, "detach") else thing)], {}
    if hasattr(thing, "_numba_type_") and hasattr(thing._numba_type_, "jit_methods"):
        fields = {name: getattr(thing, name) for name in thing._numba_type_.struct}
        return [dict(thing._numba_type_.jit_methods)], fields
    if callable(thing):  # Compiled, vectorized or cached: the wrapper fills up as it is used.
        for name in ("py_func", "pyfunc", "__wrapped__"):
            if hasattr(thing, name):
                return [getattr(thing, name)], {}
    is_machinery = package_of(kind) in _MACHINERY and kind.__module__ != "matplotlib.path"
    return (["machinery"], {}) if is_machinery else None


def _position(iterator: Any) -> Any:
    """Return how far an iterator has come, if it tells. An open file does not."""
    if frame := getattr(iterator, "gi_frame", None):
        numbers = [each for each in frame.f_locals.values() if isinstance(each, int | float)]
        return [inspect.getgeneratorstate(iterator), numbers]
    if type(iterator).__module__ not in ("builtins", "itertools"):
        return None
    with warnings.catch_warnings(action="ignore"):  # That itertools will cease to pickle.
        return iterator.__reduce__()[1:]


def _ordinary(thing: Any) -> Contents:
    kind = type(thing)
    held = _items(thing)
    is_ours = package_of(kind) == PACKAGE
    if not (is_ours or is_users_class(kind)):
        return _pickled(thing) if held is None else ([kind, held], {})
    attributes = _attributes(object.__getstate__(thing))
    describes_itself = hasattr(kind, "describe_settings")
    if is_ours and (describes_itself or dataclasses.is_dataclass(thing)):
        settings = ids.settings_of(thing)
        return [kind, sorted(settings)], settings
    if describes_itself:
        if library_name(kind.describe_settings):  # Our base class speaks for its private parts.
            attributes = {name: each for name, each in attributes.items() if name[0] != "_"}
        attributes |= ids.settings_of(thing)
    lasting = [name for name in attributes if not is_cached(kind, name)]
    return [kind, held, None if is_ours else sorted(lasting)], attributes


def _items(thing: Any) -> Any:
    """Return what an instance of a built-in type, or of a subclass of one, holds."""
    if "numpy.ma" in sys.modules and isinstance(thing, np.ma.MaskedArray):  # Slow to import.
        return [np.asarray(thing), np.ma.getmaskarray(thing)]
    if isinstance(thing, np.ndarray | array.array | bytearray):
        return np.asarray(thing)
    if isinstance(thing, collections.OrderedDict):
        return list(thing.items())
    if isinstance(thing, collections.defaultdict):
        return [thing.default_factory, dict(thing)]
    if isinstance(thing, dict | types.MappingProxyType):
        return dict(thing)
    if isinstance(thing, list | tuple | collections.deque):
        return list(thing)
    if isinstance(thing, os.PathLike):
        return os.fspath(thing)
    plain: tuple[Any, ...] = (set, frozenset, float, int, str, bytes)
    return next((kind(thing) for kind in plain if isinstance(thing, kind)), None)


def _pickled(thing: Any) -> Contents:
    """Take a library's object apart as pickle would."""
    kind = type(thing)
    reducer: Any = copyreg.dispatch_table.get(kind)
    recipe = reducer(thing) if reducer else thing.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [recipe], {}
    _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
    held = [kind, arguments, list(items or ()), list(pairs or ())]
    if not isinstance(state, dict):
        return [*held, state], {}
    return held, {
        str(name): each
        for name, each in state.items()
        if not is_cached(kind, str(name)) and not str(name).endswith(("cache__", "_version"))
    }


def _attributes(state: Any) -> dict[str, Any]:
    """Merge the dict and the slots of an object."""
    groups: tuple[Mapping[str, Any] | None, ...] = state if isinstance(state, tuple) else (state,)
    return {name: each for group in groups for name, each in (group or {}).items()}


def is_cached(kind: type, name: str) -> bool:
    """Return whether an attribute is a cached property."""
    return isinstance(getattr(kind, name, None), functools.cached_property)
