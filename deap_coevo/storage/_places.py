"""Finds where a value of the user's is held, so that it can be read and put back there."""

import array
import collections
import functools
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from deap import base

from . import _statements
from ._code import PACKAGE
from ._contents import ATOMS, is_cached, package_of
from ._reach import Reach

CONTAINERS = (dict, set, list, collections.deque, array.array, bytearray, np.ndarray)
ITSELF, CONTENTS = "=", "[:]"
MISSING: Any = object()


class Place(NamedTuple):
    """An entry of the first fingerprint, and `ITSELF`, its `CONTENTS` or one of its attributes."""

    entry: str
    part: str


class Slot(NamedTuple):
    """A key of a dict, an attribute of an object, or the `CONTENTS` of a container."""

    holder: Any
    key: Any

    def get(self) -> Any:
        """Return what is there, or `MISSING`."""
        if self.key is CONTENTS:
            return self.holder
        if type(self.holder) is dict:
            return self.holder.get(self.key, MISSING)
        if isinstance(self.holder, type):
            return vars(self.holder).get(self.key, MISSING)
        return getattr(self.holder, self.key, MISSING)

    def set(self, value: Any) -> None:
        """Put a value there. A container is filled, since others may hold it too."""
        holder = self.holder
        if self.key is CONTENTS:
            if isinstance(holder, dict | set | collections.deque):
                holder.clear()
                (holder.extend if isinstance(holder, collections.deque) else holder.update)(value)
            else:
                holder[... if isinstance(holder, np.ndarray) else slice(None)] = value
            getattr(holder, "__dict__", {}).update(getattr(value, "__dict__", {}))
        elif type(holder) is dict:
            holder.pop(self.key, None) if value is MISSING else holder.update({self.key: value})
        elif value is MISSING:
            delattr(holder, self.key)
        else:  # Past any `__setattr__`, as of a frozen dataclass.
            (setattr if isinstance(holder, type) else object.__setattr__)(holder, self.key, value)


def slot_of(reach: Reach, place: Place) -> Slot:
    """Return the slot that a place stands for in this process."""
    if place.part == ITSELF:
        return Slot(*reach.sources[place.entry][:2])
    thing = reach.things[place.entry]
    if place.part == CONTENTS:
        return Slot(thing, CONTENTS)
    return Slot(thing.keywords if isinstance(thing, functools.partial) else thing, place.part)


class Places:
    """Relates what the work reaches now to what it reached at first.

    Attributes:
        lasting: By id, a name for each object that is still where it was at first.
    """

    def __init__(self, first: Reach, now: Reach) -> None:
        self._first, self._now = first, now
        self.lasting = {
            id(thing): name
            for name, thing in reversed(now.things.items())
            if type(thing) not in ATOMS and first.things.get(name) is thing
        }

    def of(self, name: str) -> Place | None:
        """Return the place whose value brings an entry back, if there is one."""
        things, sources = self._now.things, self._now.sources
        for each in self._upward(name):
            thing, source = things[each], sources[each]
            if id(thing) in self.lasting and isinstance(thing, CONTAINERS):
                is_swapped = each == name and thing is not self._first.things.get(name)
                if not is_swapped:
                    return Place(self.lasting[id(thing)], CONTENTS)
            if id(thing) in self.lasting and package_of(type(thing)) == PACKAGE:
                return None  # The run holds it too, so a copy would not do.
            if id(thing) not in self.lasting and id(thing) in self._aliases:
                return self._aliases[id(thing)]
            if not source.parent:
                is_held = source.holder is not None and each in self._first.things
                return Place(each, ITSELF) if is_held else None
            if id(source.holder) in self.lasting and source.key:
                place = Place(self.lasting[id(source.holder)], source.key)
                if slot_of(self._first, place).get() is thing:
                    return place
        return None

    def altered(self, name: str, place: Place | None) -> Iterator[int]:
        """Yield the id of the object at an entry's place, if it is the first one still."""
        value = slot_of(self._first, place).get() if place else MISSING
        if any(self._first.things.get(each) is value for each in self._upward(name)):
            yield id(value)

    def matters(self, name: str) -> bool:
        """Return whether an entry can bear on results, as a counter or a cached property cannot."""
        for each in self._upward(name):
            thing, source = self._now.things[each], self._now.sources[each]
            if source.parent and is_cached(type(source.holder), source.key):
                return False
            if self._is_tally(each):
                return id(thing) in self._consulted
            if each != name and id(thing) in self._consulted and id(thing) in self.lasting:
                break
        return True

    def is_frame(self, name: str) -> bool:
        """Return whether an entry only lists attributes, which have entries of their own."""
        thing = self._now.things[name]
        if name.startswith("the class ") or isinstance(thing, types.MethodType):
            return name.startswith("the class ") or thing == self._first.things.get(name)
        is_same = thing is self._first.things.get(name) and name in self._parents
        return is_same and not isinstance(thing, CONTAINERS)

    def _upward(self, name: str) -> Iterator[str]:
        while name:
            yield name
            name = self._now.sources[name].parent

    def _is_tally(self, name: str) -> bool:
        is_data = isinstance(self._now.things[name], (*CONTAINERS, int, float, np.number))
        return is_data and self._now.sources[name].word in self._tallies

    @functools.cached_property
    def _tallies(self) -> set[str]:
        return _statements.tallies(self._now.codes)

    @functools.cached_property
    def _aliases(self) -> dict[int, Place]:
        """The place of each registered function, which our settings give without its toolbox."""
        things = self._now.things
        return {
            id(function): Place(name, alias)
            for name in self.lasting.values()
            if isinstance(things[name], base.Toolbox)
            for alias, function in vars(things[name]).items()
        }

    @functools.cached_property
    def _parents(self) -> set[str]:
        return {source.parent for source in self._now.sources.values()}

    @functools.cached_property
    def _consulted(self) -> set[int]:
        """The ids of the objects that have a name by which code may read them."""
        return {
            id(thing)
            for name, thing in self._now.things.items()
            if not isinstance(thing, int | float | np.number)
            and not any(map(self._is_tally, self._upward(name)))
        }
