"""Follows functions, classes and modules to all the code and data that they use."""

import collections
import contextlib
import enum
import itertools
import os
import re
import sys
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from . import _code, _statements, _surroundings
from ._contents import ATOMS, is_users_class, lasting_name, library_name
from ._digests import MOST_PARTS, Digester, file_digest, split

CODE, FILE = "the code of ", "the file "
_SUNDER = re.compile(r"_[^_].*_$|__new__")  # What `enum` adds to a class.
_TEMPORARY = re.compile(r"(?<=/)tmp[a-z0-9_]{8}\b")  # A name that `tempfile` drew.
_DEEPEST = 8  # All that lies deeper than this below a variable is one entry.


class Source(NamedTuple):
    """Where an entry was found: under a key of a namespace, or as a part of another entry."""

    holder: Any = None
    key: Any = None
    word: str = ""  # What code calls it.
    parent: str = ""


_NOWHERE = Source()


class Reach:
    """Visits all that is reachable without recursion, since users' data can be deep.

    Attributes:
        digests, things, sources: Those of each entry, by its name.
        codes: The user's code.
        classes: The libraries' classes that were met, or whose instances were.
    """

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.things: dict[str, Any] = {}
        self.sources: dict[str, Source] = {}
        self.codes: list[CodeType] = []
        self.classes: set[type] = set()
        self._queue: collections.deque[tuple[str, str, Any, int, str]] = collections.deque()
        # Both keep their objects alive, so that no id is used twice.
        self._labels: dict[int, tuple[str, Any]] = {}
        self._known: dict[int, tuple[str, Any]] = {}
        self._namesakes: collections.Counter[str] = collections.Counter()
        self._name = self._file = ""  # The entry in hand, and the file of its module.
        self._reads_files = False
        # All text that may name a file, by the module that holds it, and that of code that writes.
        self._texts: collections.defaultdict[str, list[str]] = collections.defaultdict(list)
        self._outputs: set[str] = set()

    def add(
        self, name: str, thing: Any, note: str = "", depth: int = 0, source: Source = _NOWHERE
    ) -> None:
        """Queue an entry. The names of its parts go between its `name` and its `note`."""
        self.things[name + note], self.sources[name + note] = thing, source
        self._queue.append((name, note, thing, depth, self._file))

    def hold(self, name: str, thing: Any) -> None:
        """Name an object that holds some entries, without counting all else in it."""
        self.things[name], self.sources[name] = thing, _NOWHERE

    def finish(self) -> dict[str, str]:
        """Return the digests of all that was added, and of all that it reaches."""
        while self._queue:
            name, note, thing, depth, self._file = self._queue.popleft()
            self._name = name
            self._texts[self._file] += _texts(
                thing if type(thing) in (list, tuple) and len(thing) <= MOST_PARTS else [thing]
            )
            if type(thing) in ATOMS:
                digest = self._digest(thing)
            elif id(thing) not in self._known:
                whole, parts = (thing, {}) if depth >= _DEEPEST else split(thing)
                self._known[id(thing)] = self._digest(whole), thing
                for suffix, part in parts.items():
                    word = suffix[1:] if suffix[0] == "." else ""
                    source = Source(thing, word, word, name + note)
                    self.add(name + suffix, part, note, depth + 1, source)
                digest = self._known[id(thing)][0]
                if parts:  # Any other name for this object says which one it is.
                    self._known[id(thing)] = self._digest(name + note), thing
            else:
                digest = self._known[id(thing)][0]
            self.digests[name + note] = digest
        self._add_files()
        return self.digests

    def _digest(self, thing: Any) -> str:
        return Digester(self._label, self._portable)(thing)

    def _portable(self, text: str) -> str:
        """Return a path beside the user's code without the folder, which may be moved."""
        if os.sep not in text:
            return text
        text = _TEMPORARY.sub("tmp", text)
        for file in (self._file, getattr(sys.modules["__main__"], "__file__", None)):
            if file and os.path.isabs(text):
                folder = os.path.dirname(os.path.abspath(file))
                if text == os.path.abspath(file):
                    return "__file__"
                if (text + os.sep).startswith(folder + os.sep):
                    return text.removeprefix(folder)
        return text

    def _label(self, thing: Any) -> str:
        """Name a function, class or module, and queue the user's code in it the first time."""
        if id(thing) in self._labels:
            return self._labels[id(thing)][0]
        if isinstance(thing, ModuleType):
            if not _code.is_users(vars(thing)):
                return thing.__name__
        elif isinstance(thing, type) and hasattr(thing, "class_type"):  # Compiled by numba.
            pass
        elif isinstance(thing, type) and not is_users_class(thing):
            self.classes.add(thing)
            return lasting_name(thing)
        elif isinstance(thing, FunctionType) and (name := library_name(thing)):
            return name
        label = getattr(thing, "__qualname__", thing.__name__).rpartition("<locals>.")[2]
        label = label.replace("__mp_main__", "__main__")
        if label == "<lambda>":
            label = f"the lambda in {self._name}"
        self._namesakes[label] += 1
        if self._namesakes[label] > 1:
            label += f" #{self._namesakes[label]}"
        self._labels[id(thing)] = label, thing
        outer = self._file
        if isinstance(thing, FunctionType):
            self._add_function(label, thing)
        elif isinstance(thing, type):
            self._add_class(label, thing)
        else:
            self._add_module(label, thing, set(vars(thing)), "")
        self._file = outer
        return label

    def _add_function(self, label: str, function: FunctionType) -> None:
        code, scope, note = function.__code__, function.__globals__, f", which {label} uses"
        enclosed = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # The variable has no value yet.
                enclosed[name] = cell.cell_contents
                source = Source(cell, "cell_contents", name)
                self.add(f"the variable {name}", enclosed[name], note, source=source)
        if not _code.is_users(scope) or code.co_qualname.startswith("__create_fn__"):
            # A library's wrapper, or a method that `dataclass` wrote.
            self.add(f"the function {label}", code.co_qualname.partition(".")[0])
            return
        self._file = scope.get("__file__") or ""
        self._add_code(label, code)
        arguments = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(arguments, reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        for name, value in defaults.items():
            self.add(f"the default argument {name}", value, f" of {label}", 0, Source(word=name))
        for name in vars(function):
            if not name.startswith("__"):
                self._add_member(f"the attribute {label}.{name}", vars(function), name)
        reads, names = _code.reads(code, scope), _code.names(code)
        for name, attributes in reads.items():
            if name not in scope:  # A built-in, until the user defines one of that name.
                self.add(f"the global {name}", "undefined", note, source=Source(scope, name, name))
            else:
                self._add_global(name, scope, attributes, names, note)
        for module in _code.imports(code, scope.get("__package__")):
            self._add_module(module.__name__, module, names, note)
        for name, value in _surroundings.variables(names).items():
            self.add(f"the environment variable {name}", value, note)
        self._reads_files |= _code.reads_files(names)
        values = [*sorted(names), *map(scope.get, reads), *enclosed.values(), *defaults.values()]
        values += _statements.formatted(code, collections.ChainMap(enclosed, defaults, scope))
        if _code.writes_files(code):
            inputs = _texts(_code.loaded(code, scope))
            self._outputs.update(set(_texts(values)).difference(inputs))
            self._texts[self._file] += inputs
        else:
            self._texts[self._file] += _texts(values)

    def _add_member(self, name: str, holder: Any, key: str, note: str = "") -> None:
        self.add(name, holder[key], note, source=Source(holder, key, key))

    def _add_code(self, label: str, code: CodeType) -> None:
        self.codes.append(code)
        self.digests[CODE + label] = _code.code_digest(code)

    def _add_files(self) -> None:
        """Digest the files that the code and data name, unless the code may write them."""
        for module, texts in self._texts.items() if self._reads_files else ():
            self._file = module
            inputs = [each for each in texts if each not in self._outputs or os.path.isdir(each)]
            for name, place in _surroundings.files(inputs, os.path.dirname(self._file)):
                if not name.endswith(".py"):  # Code counts without its comments.
                    with contextlib.suppress(OSError):
                        entry = FILE + self._portable(name).lstrip(os.sep)
                        self.digests[entry] = file_digest(place)

    def _add_global(
        self, name: str, scope: dict[str, Any], attributes: set[Any], names: set[str], note: str
    ) -> None:
        """Queue a global, or only its attributes or keys if the code reads nothing else of it."""
        value = scope[name]
        own = {} if isinstance(value, type) else getattr(value, "__dict__", {})
        if isinstance(value, ModuleType):
            if _code.is_users(own) and None not in attributes:
                self._add_module(name, value, names, note)
                return
        elif type(value) is dict and attributes <= {(key,) for key in itertools.islice(value, 999)}:
            for (key,) in sorted(attributes, key=str):
                self.add(
                    f"the global {name}[{key!r}]", value[key], note, 0, Source(value, key, name)
                )
            return
        elif attributes <= own.keys():
            for attribute in sorted(attributes - {"map"}):
                self._add_member(f"the global {name}.{attribute}", own, attribute, note)
            return
        self._add_member(f"the global {name}", scope, name, note)

    def _add_module(self, label: str, module: ModuleType, names: set[str], note: str) -> None:
        for name in sorted(names & vars(module).keys()):
            value = vars(module)[name]
            if isinstance(value, ModuleType) and _code.is_users(vars(value)):
                self._add_module(f"{label}.{name}", value, names - {name}, note)
            elif not name.startswith("__"):
                self._add_member(f"the global {label}.{name}", vars(module), name, note)

    def _add_class(self, label: str, kind: type) -> None:
        members = {name: each for name, each in vars(kind).items() if _is_written(name, each)}
        if hasattr(kind, "class_type"):  # Compiled by numba.
            members = dict(kind.class_type.jit_methods)
        elif issubclass(kind, enum.Enum):
            members = {name: each for name, each in members.items() if not _SUNDER.match(name)}
            members |= {name: each.value for name, each in kind.__members__.items()}
        self.add(f"the class {label}", [kind.__bases__, sorted(members)], depth=_DEEPEST)
        for name, value in members.items():
            self.add(f"the attribute {label}.{name}", value, source=Source(kind, name, name))


def _is_written(name: str, member: Any) -> bool:
    """Return whether the user may have written a class's member, as Python adds many itself."""
    if name.startswith("__"):
        added = ("__repr__", "__replace__", "__annotate_func__")
        return isinstance(member, FunctionType | staticmethod | classmethod) and name not in added
    is_field = type(member).__name__ == "_tuplegetter"
    return not (is_field or name.startswith(("_abc_", "_is_protocol")))


def _texts(values: list[Any]) -> list[str]:
    return [str(each) for each in values if issubclass(type(each), str | PurePath)]
