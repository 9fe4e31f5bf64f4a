"""Copying users' individuals, so that no operator or game can change a population."""

import collections
import contextlib
import copy
import functools
import itertools
import operator
import pickle
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._support.arrays import IntArray, representatives
from ..model.species import Loan
from .deep_copies import deep_copy, is_plain_fitness, plain_base
from .individuals import ATOMS, Individuals, as_array

Clone = Callable[[Any], Any]
_ATTRIBUTES, _FITNESS = operator.attrgetter("__dict__"), operator.attrgetter("fitness.wvalues")
_HOLDS_OBJECTS, _LAYOUT = (
    operator.attrgetter("dtype.hasobject"),
    operator.attrgetter("shape", "dtype"),
)


def clones(individuals: Iterable[Any], clone: Clone) -> list[Any]:
    """Return a clone of each individual."""
    originals = list(individuals)
    if clone is not deep_copy or not originals or not _are_flat(originals):
        return list(map(clone, originals))
    twins = _copy_flat(originals)
    if any(values := list(map(_FITNESS, originals))):
        for twin, wvalues in zip(twins, values, strict=True):
            twin.fitness.wvalues = wvalues
    return twins


def lend(individuals: Individuals, sites: IntArray, shared: bool, clone: Clone) -> Loan:
    """Return a copy for each entry of `sites`, or with `shared`, one for each individual."""
    used = np.flatnonzero(np.bincount(sites))
    # An array of objects holds their ids, which spares a Python call for each.
    first, kind_of = representatives(np.frombuffer(individuals[used].tobytes(), np.intp))
    distinct = individuals[used[first]].tolist()
    originals = distinct if shared else individuals[sites].tolist()
    if _are_flat(distinct):
        twins = _copy_flat(originals)
        watch = functools.partial(_watch_flat, twins, originals)
    else:
        memo: dict[int, Any] | None = {} if shared else None  # What all refer to is copied once.
        try:  # The toolbox's clone may be a shallow one, through which a game reaches the original.
            twins = [deep_copy(each, memo) for each in originals]
        except TypeError:  # They hold a lock or a connection, which only that clone can handle.
            twins = list(map(clone, originals))
        watch = functools.partial(_watch_pickles, twins)
    if not shared:
        return Loan(twins, watch)
    twin_at = np.empty(len(individuals), np.intp)
    twin_at[used] = kind_of
    return Loan(as_array(twins)[twin_at[sites]].tolist(), watch)


def _are_flat(individuals: list[Any]) -> bool:
    """Return whether all are rows of numbers or trees, with no attribute but a plain fitness."""
    first = individuals[0]
    parent = plain_base(first.__class__)
    is_plain = parent not in (None, object) and is_plain_fitness(first.fitness.__class__)
    if not (is_plain and _are_bare(individuals, type(first))):
        return False
    if parent is np.ndarray:
        return not any(map(_HOLDS_OBJECTS, individuals))
    with contextlib.suppress(Exception):
        # Only numbers add up to one, and adding is several times quicker than looking at types.
        if parent is not list or (
            _starts_with_a_number(first) and type(sum(map(sum, individuals))) in (int, float)
        ):
            return True
    return ATOMS.issuperset(map(type, itertools.chain(*individuals)))


def _starts_with_a_number(individual: Any) -> bool:
    return type(individual[0]) in (bool, int, float)


def _are_bare(individuals: list[Any], kind: type) -> bool:
    """Return whether all are of one class, and have no attribute but their fitness."""
    attributes = sum(map(len, map(_ATTRIBUTES, individuals)))
    return attributes == len(individuals) == operator.countOf(map(type, individuals), kind)


def _copy_flat(originals: list[Any]) -> list[Any]:
    """Copy in bulk, since games make most of a run's copies. The copies have no valid fitness."""
    kind, fitness, count = type(originals[0]), type(originals[0].fitness), len(originals)
    kinds, fitnesses = itertools.repeat(kind, count), map(object.__new__, [fitness] * count)
    if issubclass(kind, list):
        twins: list[Any] = list(map(list.__new__, kinds))
        collections.deque(map(list.extend, twins, originals), 0)
    elif issubclass(kind, np.ndarray):
        twins = list(map(np.ndarray.copy, originals))
    else:
        twins = list(map(kind.__new__, kinds, originals))
    collections.deque(map(setattr, twins, itertools.repeat("fitness"), fitnesses), 0)
    return twins


def _watch_flat(twins: list[Any], originals: list[Any]) -> Callable[[], bool]:
    def unchanged() -> bool:
        with contextlib.suppress(Exception):  # A game may have put anything in them.
            same = _genes(twins) == _genes(originals) and _are_bare(twins, type(originals[0]))
            return same and not any(map(_FITNESS, twins))
        return False

    return unchanged


def _genes(flat: list[Any]) -> list[Any]:
    """Return something that `==` can compare."""
    if isinstance(flat[0], np.ndarray):
        return [*map(np.ndarray.tobytes, flat), *map(_LAYOUT, flat)]
    return flat


def _watch_pickles(twins: list[Any]) -> Callable[[], bool]:
    def contents() -> object:
        with contextlib.suppress(Exception):
            return pickle.dumps(list(map(_contents, twins)))
        return object()  # What does not pickle counts as changed.

    before = contents()
    return lambda: contents() == before


def _contents(individual: Any) -> object:
    """Return all that a game could change, without the classes, which are slow to pickle."""
    kind, attributes = individual.__class__, vars(individual)
    parent = plain_base(kind)
    if parent is None or not is_plain_fitness(individual.fitness.__class__):
        return individual, attributes
    genes: Any = None
    if parent is np.ndarray and not individual.dtype.hasobject:
        genes = _genes([individual])
    elif parent is not object:
        genes = list(individual)
    return id(kind), genes, attributes | {"fitness": individual.fitness.wvalues}


def cloner(toolbox: Any) -> Clone:
    """Return the toolbox's `clone`, made safe for any individual."""
    own = getattr(toolbox, "clone", copy.deepcopy)
    if getattr(own, "func", own) is copy.deepcopy:
        return deep_copy

    def clone(individual: Any) -> Any:
        fitness = individual.fitness
        unevaluated = not fitness.valid
        if unevaluated:  # A clone that copies `fitness.values` fails without them.
            fitness.values = (0.0,) * len(fitness.weights)
        try:
            twin = own(individual)
        finally:
            if unevaluated:
                del fitness.values
        if twin is individual:
            raise ValueError("clone must return a copy, but returned the individual itself")
        if getattr(twin, "fitness", fitness) is fitness:
            twin.fitness = copy.deepcopy(fitness)
        if unevaluated:
            del twin.fitness.values
        return twin

    return clone


def unshared(individuals: Iterable[Any], clone: Clone, taken: Iterable[Any] = ()) -> list[Any]:
    """Replace by a clone each individual that repeats an earlier one, or is in `taken`."""
    seen, result = set(map(id, taken)), list(individuals)
    repeats = []
    for index, identity in enumerate(map(id, result)):
        if identity in seen:
            repeats.append(index)
        seen.add(identity)
    for index, twin in zip(repeats, clones(map(result.__getitem__, repeats), clone), strict=True):
        result[index] = twin
    return result
