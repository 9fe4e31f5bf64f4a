"""What the statements of users' code do with a variable: assign, add to, format or consult it."""

import collections
import dis
import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePath
from types import CodeType
from typing import Any

from ._code import ATTRIBUTES, own_steps

Statement = list[dis.Instruction]
_ENDS = ("STORE_", "POP_", "JUMP_", "RETURN_", "RAISE_", "RESUME", "FOR_ITER")
_ADDING = ("append", "add", "extend", "update")
_REMOVING = ("pop", "popleft", "remove", "clear")
_REGISTERING = {"register", "decorate", "setattr"}
_STOPPING = {"exit", "_exit", "kill", "abort", "raise_signal"}


def tallies(codes: Iterable[CodeType]) -> set[str]:
    """Return the names that code adds to and never consults, so that no result depends on them.

    Neither `if calls is None` nor stopping, as in `if calls > 1000: raise ...`, consults a count.
    """
    uses = list(map(_uses, codes))
    return set().union(*(added for added, _ in uses)).difference(*(read for _, read in uses))


def assigned(steps: list[dis.Instruction]) -> set[str]:
    """Return the names of the globals, closure variables, attributes and containers assigned."""
    names = set()
    for statement in _statements(steps):
        last = statement[-1]
        loads = _loads(statement)
        if last.opname in ("STORE_SUBSCR", "STORE_SLICE") or _REGISTERING.intersection(loads):
            names.update(loads)
        elif len(path := _path(statement)) > 1 and path[-1] in (*_ADDING, *_REMOVING):
            names.add(path[-2])
        elif last.opname.startswith("STORE_") and "FAST" not in last.opname:
            names.add(last.argval)
    return names


def setups(codes: Collection[CodeType]) -> Iterator[set[str]]:
    """Yield the names assigned by each block that runs once, as that of `if not ready:` does."""
    called: dict[str, set[str]] = collections.defaultdict(set)
    for code in codes:
        called[code.co_name] |= assigned(own_steps(code))
    for steps in map(own_steps, codes):
        for test in _statements(steps):
            jump, path = test[-1], _path(test)
            if jump.opname.startswith("POP_JUMP") and path and path == _loads(test):
                block = [step for step in steps if jump.offset < step.offset < jump.argval]
                if [each[-1].opname[:7] for each in _statements(block)] == ["RETURN_"]:
                    block = [step for step in steps if step.offset >= jump.argval]
                names = assigned(block).union(*(called[name] for name in _loads(block)))
                if path[-1] in names:
                    yield names


def formatted(code: CodeType, known: Mapping[str, Any]) -> list[str]:
    """Return the code's f-strings that hold only known variables, as `f"set_{CASE:02}.csv"` may."""
    texts: list[str] = []
    stack: list[Any] = []  # It is emptied by any step that makes an unknown value.
    for step in own_steps(code):
        name, count = step.opname, step.arg or 0
        try:
            if name == "LOAD_CONST":
                stack.append(step.argval)
            elif name in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST"):
                stack.append(known[step.argval])
            elif name == "LOAD_ATTR":
                stack.append(vars(stack.pop())[step.argval])
            elif name.startswith("FORMAT_"):
                spec = stack.pop() if name == "FORMAT_WITH_SPEC" or count & 4 else ""
                if not isinstance(value := stack.pop(), str | int | float | PurePath):
                    raise TypeError
                stack.append(format(value, spec))
            elif name == "BUILD_STRING":
                texts.append("".join([stack.pop() for _ in range(count)][::-1]))
                stack.append(texts[-1])
            else:
                stack.clear()
        except (LookupError, TypeError, ValueError):
            stack.clear()
    return texts


@functools.lru_cache(maxsize=4096)
def _uses(code: CodeType) -> tuple[set[str], set[str]]:
    """Return the names that the code adds to, and those that it consults."""
    inner = [_uses(each) for each in code.co_consts if isinstance(each, CodeType)]
    added = set().union(*(each for each, _ in inner))
    read = set().union(*(each for _, each in inner))
    stops = False
    for statement in reversed(list(_statements(own_steps(code)))):
        loads, end = _loads(statement), statement[-1].opname
        is_guard = stops and end.startswith("POP_JUMP")
        stops = is_guard or end == "RAISE_VARARGS" or bool(_STOPPING.intersection(loads[:2]))
        if (name := _added_to(statement)) in loads:
            added.add(name)
            loads.remove(name)
        if not (stops or (end.endswith("_NONE") and len(loads) == 1)):
            read.update(loads)
    return added, read


def _added_to(statement: Statement) -> str:
    """Return the `x` of `x += 1`, `self.x += 1`, `x[key] += 1` or `x.append(1)`."""
    path = _path(statement)
    if len(path) > 1 and path[-1] in _ADDING:
        return path[-2]
    if not any(step.argrepr == "+=" for step in statement):
        return ""
    return path[-1] if path and statement[-1].opname == "STORE_SUBSCR" else statement[-1].argval


def _path(statement: Statement) -> list[str]:
    """Return the dotted name with which a statement starts."""
    first, *rest = statement
    return _loads([first, *itertools.takewhile(lambda step: step.opname in ATTRIBUTES, rest)])


def _loads(statement: Statement) -> list[str]:
    """Return the names and texts that a statement loads. A text may be given to `getattr`."""
    loaded = (step.argval for step in statement if "LOAD_" in step.opname)
    each = itertools.chain.from_iterable(one if type(one) is tuple else [one] for one in loaded)
    return [name for name in each if isinstance(name, str) and name]


def _statements(steps: list[dis.Instruction]) -> Iterator[Statement]:
    start = 0
    for end, step in enumerate(steps, 1):
        if step.opname.startswith(_ENDS):
            yield steps[start:end]
            start = end
