"""What `copy.deepcopy` gives, several times faster for the usual kinds of individual."""

import array
import collections
import copy
import functools
from typing import Any

import numpy as np
from deap import base, creator, gp

from .individuals import ATOMS

_BASES: dict[Any, Any] = {
    creator.class_replacers.get(each, each): each
    for each in (list, gp.PrimitiveTree, np.ndarray, array.array, object)
}
_WAYS_TO_CHANGE_A_COPY = {
    *("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"),
    *("__new__", "__slots__", "__setattr__", "__iter__", "append", "extend"),
}


def deep_copy(individual: Any, memo: dict[int, Any] | None = None) -> Any:
    """Return a copy of an individual that shares nothing with it that could change."""
    parent, memo = plain_base(individual.__class__), {} if memo is None else memo
    if parent is None or "__deepcopy__" in vars(individual) or _holds_objects(individual):
        twin = copy.deepcopy(individual, memo)
        if isinstance(individual, dict | collections.deque):  # A Counter drops its attributes.
            twin.__dict__.update(copy.deepcopy(vars(individual)))
        return twin
    if parent is np.ndarray:
        twin = np.ndarray.copy(individual)
    elif parent is array.array:
        twin = type(individual).__new__(type(individual), individual)
    else:
        twin = parent.__new__(type(individual))
    memo[id(individual)] = twin
    if isinstance(twin, list):  # Its class may have another meaning for `+=`.
        list.extend(twin, individual if parent is gp.PrimitiveTree else _items(individual, memo))
    for name, value in vars(individual).items():
        twin.__dict__[name] = _copied(value, memo)
    return twin


@functools.lru_cache(maxsize=64)
def plain_base(kind: type) -> Any:
    """Return which usual class this one extends, or None if it has a say in how it is copied."""
    usual = next(each for each in kind.__mro__ if each in _BASES)
    added = (vars(each) for each in kind.__mro__ if each not in usual.__mro__)
    is_plain = kind.__dictoffset__ and all(map(_WAYS_TO_CHANGE_A_COPY.isdisjoint, added))
    return _BASES[usual] if is_plain else None


@functools.lru_cache(maxsize=64)
def is_plain_fitness(kind: type) -> bool:
    """Return whether a class adds only its weights to DEAP's `Fitness`."""
    _, parent, added = vars(kind).get("reduce_args", ("", None, {}))
    return parent is base.Fitness and added.keys() == {"weights"}


def _holds_objects(individual: Any) -> bool:
    return isinstance(individual, np.ndarray) and individual.dtype.hasobject


def _items(values: Any, memo: dict[int, Any]) -> Any:
    if ATOMS.issuperset(map(type, values)):
        return values
    return [_copied(value, memo) for value in values]


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    kind: Any = type(value)
    if kind in ATOMS or (kind is tuple and ATOMS.issuperset(map(type, value))):
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is list:
        twin: Any = memo.setdefault(id(value), [])
        twin += _items(value, memo)
    elif is_plain_fitness(kind):
        twin = memo[id(value)] = object.__new__(kind)
        twin.wvalues = value.wvalues
    else:
        twin = copy.deepcopy(value, memo)
    return twin
