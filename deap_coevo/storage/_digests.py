"""Digests of data, which are the same in every process."""

import functools
import hashlib
import itertools
import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ._contents import ATOMS, contents, library_name

_CONTAINERS = (list, tuple, dict, set, frozenset)
_NUMBERS = ATOMS - {str}
MOST_PARTS = 64  # A larger container is one entry.


class Digester(NamedTuple):
    """Digests data. Code in them counts by its `label`, and text by its `portable` form."""

    label: Callable[[Any], str]
    portable: Callable[[str], str]

    def __call__(self, thing: Any) -> str:
        if type(thing) in _NUMBERS:
            return hashlib.sha256(_spell(thing)).hexdigest()[:16]
        return hashlib.sha256(b"".join(self._tokens(thing))).hexdigest()[:16]

    def _tokens(self, root: Any, glance: bool = False) -> Iterator[bytes]:
        """Spell an object out. A glance only serves to sort, and follows no code or set."""
        stack, seen = [root], dict[int, tuple[int, Any]]()
        while stack:
            thing = stack.pop()
            kind = type(thing)
            if kind in ATOMS:
                yield _spell(self.portable(thing) if kind is str else thing)
            elif is_code(thing):
                yield _spell([thing.__name__ if glance else self.label(thing)])
            elif kind in (list, tuple) and _are_plain(thing):
                yield _spell(thing)
            elif id(thing) in seen:
                yield _spell({"again": seen[id(thing)][0]})
            elif kind is np.ndarray or issubclass(kind, np.generic):
                if thing.dtype.hasobject:
                    stack += [thing.shape, thing.tolist()]
                else:
                    yield _array_digest(thing)
            else:
                if kind is not tuple:
                    seen[id(thing)] = len(seen), thing
                members = self._members(thing, glance)
                yield _spell((kind.__name__ if kind in _CONTAINERS else "", len(members)))
                stack += reversed(members)

    def _members(self, thing: Any, glance: bool) -> Sequence[Any]:
        kind = type(thing)
        if kind in (list, tuple):
            return list(thing)
        if kind not in _CONTAINERS:
            return [name] if (name := library_name(thing)) else contents(thing)
        if _are_plain(thing):
            keys = sorted(thing, key=_spell)
        elif glance:
            return []
        else:
            keys = sorted(
                thing, key=lambda key: list(itertools.islice(self._tokens(key, True), 99))
            )
        return [keys, [thing[key] for key in keys]] if kind is dict else [keys]


def file_digest(path: str) -> str:
    """Return a digest of a file's content. A large one is read again only if it was touched."""
    status = os.stat(path)
    digest = _file_digest if status.st_size > 2**20 else _file_digest.__wrapped__
    return digest(os.path.abspath(path), status.st_size, status.st_ctime_ns)


@functools.lru_cache(maxsize=256)
def _file_digest(path: str, *stamp: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def split(thing: Any) -> tuple[Any, dict[str, Any]]:
    """Return what an object's own entry covers, and the parts that get entries of their own."""
    kind = type(thing)
    if kind in ATOMS:
        return thing, {}
    if kind is dict and len(thing) <= MOST_PARTS and {str, int}.issuperset(map(type, thing)):
        return set(thing), {f"[{key!r}]": thing[key] for key in sorted(thing, key=str)}
    if kind in (list, tuple) and len(thing) <= MOST_PARTS and not _are_plain(thing):
        return (kind, len(thing)), {f"[{index}]": each for index, each in enumerate(thing)}
    is_whole = kind in _CONTAINERS or kind is np.ndarray or is_code(thing)
    if is_whole or issubclass(kind, np.generic) or library_name(thing):
        return thing, {}
    held, attributes = contents(thing)
    return held, {f".{name}": attributes[name] for name in sorted(attributes)}


def is_code(thing: Any) -> bool:
    """Return whether this is a function, a class or a module."""
    return issubclass(type(thing), FunctionType | type | ModuleType)


def _are_plain(things: Any) -> bool:
    """Return whether these are all numbers, or too many atoms to look for paths among."""
    return (_NUMBERS if len(things) <= MOST_PARTS else ATOMS).issuperset(map(type, things))


def _spell(plain: Any) -> bytes:
    return marshal.dumps(plain, 2)  # Later versions also record which objects are shared.


def _array_digest(array: Any) -> bytes:
    kind = array.dtype.descr if array.dtype.names else array.dtype.str
    digest = hashlib.sha256(repr((kind, array.shape)).encode())
    digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.digest()
