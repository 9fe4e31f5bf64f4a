"""Data as JSON that gives back what went in, without running any stored code."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from deap import tools

from .._support.arrays import ByteArray

_TAG = "__kind__"
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def dumps(thing: object) -> ByteArray:
    """Return plain data as an array of bytes, or refuse what would come back changed."""
    return np.frombuffer(json.dumps(encode(thing, _refuse)).encode(), np.uint8)


def loads(data: ByteArray) -> Any:
    """Undo `dumps`."""
    return json.loads(data.tobytes(), object_hook=decode)


def encode(thing: Any, other: Callable[[Any], Any]) -> Any:
    """Return data in JSON's types. `other` does the same for any object that is not plain."""
    kind = type(thing)
    if thing is None or kind in (bool, int, float, str):
        return thing
    if kind is list:
        return [encode(each, other) for each in thing]
    if kind is dict and _TAG not in thing and all(type(key) is str for key in thing):
        return {key: encode(value, other) for key, value in thing.items()}
    if kind in (dict, Counter):
        return tagged(kind.__name__.lower(), encode(list(thing.items()), other))
    if kind in _COLLECTIONS.values():
        return tagged(kind.__name__, encode(list(thing), other))
    if isinstance(thing, np.generic) and _fits_json(thing.dtype):
        return thing.item()
    if kind is np.ndarray and _fits_json(thing.dtype):
        return tagged("array", thing.tolist()) | {"dtype": thing.dtype.str, "shape": thing.shape}
    if kind is bytes:
        return tagged("bytes", thing.hex())
    if kind is tools.Logbook:
        state = vars(thing) | {"chapters": dict(thing.chapters)}
        return tagged("logbook", encode(list(thing), other)) | {"state": encode(state, other)}
    return other(thing)


def tagged(kind: str, items: Any) -> dict[str, Any]:
    """Return the form in which JSON holds a type that it lacks."""
    return {_TAG: kind, "items": items}


def decode(stored: dict[str, Any], **others: Callable[[Any], Any]) -> Any:
    """Undo `encode`, as JSON's `object_hook`. `others` rebuild further kinds from their items."""
    if _TAG not in stored:
        return stored
    kind, items = stored[_TAG], stored["items"]
    if kind == "array":
        return np.array(items, stored["dtype"]).reshape(stored["shape"])
    if kind == "logbook":
        logbook = tools.Logbook()
        logbook.extend(items)
        logbook.chapters.update(stored["state"].pop("chapters"))
        vars(logbook).update(stored["state"])
        return logbook
    if kind == "bytes":
        return bytes.fromhex(items)
    if kind == "counter":
        return Counter(dict(items))
    builders: dict[str, Callable[[Any], Any]] = {"dict": dict, **_COLLECTIONS, **others}
    return builders[kind](items)


def _fits_json(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "U" or (dtype.kind in "biuf" and dtype.itemsize <= 8)


def _refuse(thing: Any) -> Any:
    if isinstance(thing, int | float | str):  # A subclass, such as an IntEnum, keeps its value.
        return thing
    raise TypeError(
        f"this problem's log cannot be saved with a {type(thing).__name__} in it; use numbers, "
        "text, lists, tuples, sets, dicts, Counters, numeric arrays and Logbooks"
    )
