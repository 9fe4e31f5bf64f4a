"""The user's variables that the work itself changes, such as a step size that shrinks.

Fingerprints show which they are. A checkpoint keeps their values, and a resume puts them back.
"""

import collections
import contextlib
import copy
import functools
import tempfile
import types
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from .._support.arrays import ByteArray
from . import fingerprint, pickling, plain
from ._code import PACKAGE
from ._contents import ATOMS, package_of
from ._digests import MOST_PARTS
from ._places import CONTAINERS, CONTENTS, ITSELF, MISSING, Place, Places, Slot, slot_of
from ._reach import Reach
from ._script import assigned_in_loop
from ._statements import setups

__all__ = ["Place", "Stored", "Values", "Variables", "assigned_in_loop", "differing"]

Values = dict[Place, Any]  # Each is an atom, `MISSING`, `_Packed`, or `_UNSTORABLE`.
_UNSTORABLE = object()
_SMALL_ARRAY = 4096


class _Packed(bytes):
    """A value in the form that a checkpoint holds."""


class Stored(NamedTuple):
    """The values in a checkpoint, and the digests of the variables that it cannot hold."""

    values: dict[Place, ByteArray]
    unkept: dict[str, str]


class Variables:
    """Follows the variables in a survey that was taken before any work.

    Attributes:
        moved: The places of those that the work has changed, with the names of their entries.
    """

    def __init__(self, first: Reach, pickles: bool) -> None:
        self._first, self._now, self._pickles = first, first, pickles
        self.moved: dict[Place, set[str]] = {}
        self._unplaced: set[str] = set()
        self._altered: set[int] = set()  # The objects that changed inside, so a name will not do.

    def update(self, now: Reach, fingerprints: Sequence[Mapping[str, str]]) -> None:
        """Take in a new survey, and the first and the latest fingerprint."""
        self._now, self.moved, self._unplaced, self._altered = now, {}, set(), set()
        vars(self).pop("_places", None)
        first, last = fingerprints[0], fingerprints[-1]
        for name in (name for name in now.things if first.get(name) != last.get(name)):
            if self._places.matters(name) and not self._places.is_frame(name):
                place = self._places.of(name)
                (self.moved.setdefault(place, set()) if place else self._unplaced).add(name)
                self._altered.update(self._places.altered(name, place))

    def copy(self) -> Values:
        """Return the values that have moved, and the user's small ones, which may yet."""
        slots = self._small | {place: slot_of(self._first, place) for place in self.moved}
        return {place: self._frozen(slot) for place, slot in slots.items()}

    def are_in(self, values: Values) -> bool:
        """Return whether a copy has every variable that has moved."""
        return self.moved.keys() <= values.keys()

    def changed(self, since: Values, until: Values | None = None) -> set[str]:
        """Return the names of the entries that may differ between two copies, or one and now."""
        until = self._current() if until is None else until
        same = (since.keys() & until.keys()) - differing(since, until)
        return set().union(*(names for place, names in self.moved.items() if place not in same))

    def has_any(self, words: set[str]) -> bool:
        """Return whether code knows any variable that bears on results by one of these names."""
        named = (name for name, source in self._now.sources.items() if source.word in words)
        return any(map(self._places.matters, named))

    def stored(self, values: Values | None = None) -> Stored:
        """Return what a checkpoint keeps of the present values, or of a copy."""
        values = self._current() if values is None else values
        places = [place for place in self.moved if values[place] is not MISSING]
        opened = self._opened(list(filter(self._was_unset, places)), values)
        places = [place for place in places if place not in opened]
        unkept = self._unplaced.union(*(self.moved[p] for p in places if values[p] is _UNSTORABLE))
        packed = {
            place: value if type(value) is _Packed else self._packed(value)
            for place in places
            if (value := values[place]) is not _UNSTORABLE
        }
        return Stored(
            {place: np.frombuffer(data, np.uint8) for place, data in packed.items()},
            {name: self._now.digests[name] for name in sorted(unkept)},
        )

    def started_otherwise(self, stored: Stored, saved: Sequence[Mapping[str, str]]) -> list[str]:
        """Return the named numbers that this process did not start as the stored work did."""
        things, digests = self._first.things, self._first.digests
        return [
            name
            for name, part in stored.values
            if part == ITSELF and type(things.get(name)) in (int, float)
            if all(each.get(name) != digests[name] for each in saved)
        ]

    def put_back(self, what: str, stored: Stored, survey: Callable[[], Reach]) -> list[str]:
        """Give the variables their stored values and return their names, or change none."""
        with contextlib.ExitStack() as undo:
            for place, data in stored.values.items():
                try:
                    slot, value = slot_of(self._first, place), self._unpacked(data)
                    earlier = copy.copy(slot.get()) if slot.key is CONTENTS else slot.get()
                    slot.set(value)
                    undo.callback(slot.set, earlier)
                except Exception as error:
                    raise _cannot_put_back(what, place.entry) from error
            now = survey().digests if stored.unkept else {}
            for name, digest in stored.unkept.items():
                if now.get(name, digest) != digest:
                    raise _cannot_put_back(what, name)
            undo.pop_all()
        return self._words(stored.values)

    def put_back_numbers(self, stored: Stored, edited: Collection[str]) -> list[str]:
        """Restore only the numbers that were not edited. A cache would answer for the old code."""
        restored = []
        for place, data in stored.values.items():
            with contextlib.suppress(Exception):  # The variable may be gone.
                slot, value = slot_of(self._first, place), self._unpacked(data)
                is_number = all(isinstance(v, int | float | np.number) for v in (value, slot.get()))
                if is_number and not fingerprint.is_among(place.entry, edited):
                    slot.set(value)
                    restored.append(place)
        return self._words(restored)

    @functools.cached_property
    def _places(self) -> Places:
        return Places(self._first, self._now)

    @functools.cached_property
    def _small(self) -> dict[Place, Slot]:
        names = [
            name
            for name, thing in self._now.things.items()
            if package_of(type(self._now.sources[name].holder)) != PACKAGE and _is_small(thing)
        ]
        places = filter(None, map(self._places.of, filter(self._places.matters, names)))
        return {
            place: slot
            for place in places
            if _is_small((slot := slot_of(self._first, place)).get())
        }

    def _current(self) -> Values:
        return {place: self._frozen(slot_of(self._first, place)) for place in self.moved}

    def _frozen(self, slot: Slot) -> Any:
        value = slot.get()
        if type(value) in (type(None), bool, int, float, str) or value is MISSING:
            return value
        if slot.key is CONTENTS and not getattr(value, "__dict__", None):
            # Without its class, since a `defaultdict` often holds a lambda, which does not pickle.
            value = dict(value) if isinstance(value, dict) else value
            value = list(value) if isinstance(value, collections.deque) else value
        names = self._places.lasting
        if id(value) in names and (slot.key is CONTENTS or id(value) in self._altered):
            names = {key: name for key, name in names.items() if key != id(value)}
        try:
            return self._packed(value, names)
        except Exception:
            return _UNSTORABLE

    def _packed(self, value: Any, names: Mapping[int, str] | None = None) -> _Packed:
        data = pickling.dumps_among(value, names or {}) if self._pickles else plain.dumps(value)
        return _Packed(data)

    def _unpacked(self, data: ByteArray) -> Any:
        return pickling.loads(data, self._first.things) if self._pickles else plain.loads(data)

    def _was_unset(self, place: Place) -> bool:
        """Return whether a variable was undefined, None or False at first."""
        name = place.entry
        if place.part not in (ITSELF, CONTENTS):
            name = min(self.moved[place], key=len)
        first = self._first.things.get(name)
        return first is None or (
            type(first) in (bool, str, dict, list) and first in (False, "undefined", {}, [])
        )

    def _opened(self, unset: list[Place], values: Values) -> set[Place]:
        """Return what each process opens anew, and what would tell it that it has done so."""
        handles = {at for at in unset if values[at] is _UNSTORABLE and self._is_handle(at)}
        things = self._now.things
        local = handles | {at for at in unset for n in self.moved[at] if _is_temporary(things[n])}
        for names in setups(self._now.codes) if local else ():
            if names.intersection(self._words(local)):
                handles |= {at for at in unset if names.intersection(self._words([at]))}
        return handles

    def _is_handle(self, place: Place) -> bool:
        """Return whether a variable holds something that cannot leave this process."""
        value = slot_of(self._first, place).get()
        if isinstance(value, types.GeneratorType):
            return False
        try:
            pickling.dumps(value)
        except Exception:
            return True
        return False

    def _words(self, places: Collection[Place]) -> list[str]:
        sources = self._first.sources
        words = (
            sources[name].word if part in (ITSELF, CONTENTS) else part for name, part in places
        )
        return list(dict.fromkeys(filter(None, words)))


def differing(first: Values, second: Values) -> set[Place]:
    """Return the places that two copies both have, with other values."""
    shared = first.keys() & second.keys()
    return {at for at in shared if first[at] is not second[at] and first[at] != second[at]}


def _is_small(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.size <= _SMALL_ARRAY and not thing.dtype.hasobject
    if isinstance(thing, (*CONTAINERS, tuple)):
        members = thing.values() if isinstance(thing, dict) else thing
        return len(thing) <= MOST_PARTS and all(map(_is_atom, members))
    return _is_atom(thing)


def _is_atom(thing: Any) -> bool:
    return type(thing) in ATOMS or isinstance(thing, np.generic)


def _is_temporary(thing: Any) -> bool:
    if isinstance(thing, str | PurePath):
        return PurePath(thing).is_relative_to(tempfile.gettempdir())
    return isinstance(thing, tempfile.TemporaryDirectory)


def _cannot_put_back(what: str, name: str) -> ValueError:
    return ValueError(
        f"{what} cannot put back {name}: it had another value when the run was saved. Keep what "
        "changes during a run in numbers, lists, dicts or arrays, or pass allow_changes=True to "
        "go on with the present value."
    )
