"""What a function's code does and which names it reads, whatever its layout and comments.

Bytecode is read, because it is what runs: the file may have been edited since, or not exist.
"""

import bisect
import contextlib
import dis
import functools
import hashlib
import importlib
import importlib.util
import itertools
import os
import re
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

PACKAGE = __name__.partition(".")[0]
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(bisect.__file__)) + os.sep
_LAYOUT = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}
_READING = re.compile("open$|load|read|genfromtxt|fromfile")
_WRITING = re.compile("write|save|dump|touch|unlink|remove|to_(csv|json|pickle)|checkpoint$")
_WRITING_MODES = ("a", "ab", "a+", "w", "wb", "w+")
_CLOCK = re.compile("(time|perf_counter|monotonic|process_time)(_ns)?|now|default_timer")
ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_BY_VALUE = {*dis.hasconst, *dis.hasname}
_once = functools.lru_cache(maxsize=4096)  # Code never changes, and is read at every save.


def is_users(namespace: Mapping[str, Any]) -> bool:
    """Return whether these are the globals of the user's own code, and not of a library."""
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if name in ("__main__", "__mp_main__", "deap.creator"):
        return True
    package = name.partition(".")[0]
    if package in (PACKAGE, "deap"):
        return False
    return not (_is_installed(file) if file else package in sys.stdlib_module_names)


@functools.cache
def _is_installed(file: str) -> bool:
    path = os.path.realpath(file)
    if {"site-packages", "dist-packages"} & {*path.split(os.sep), *file.split(os.sep)}:
        return True
    return path.startswith(_STANDARD_LIBRARY)


@_once
def code_digest(code: CodeType) -> str:
    """Return the Python version, an exact digest, and a rougher one that other versions share."""
    version = "{}.{}".format(*sys.version_info)
    return f"{version} {_digest(_meaning(code))} {_digest(sorted(_words(code)))}"


def _words(code: CodeType) -> set[str]:
    """Return the names, numbers and operators in the code, which every Python compiles alike."""
    words = set()
    for step in _all_steps(code):
        if step.opname == "BINARY_OP" and step.argrepr != "[]":
            words.add(step.argrepr)
        elif step.opname in (
            "COMPARE_OP",
            "LOAD_GLOBAL",
            "LOAD_ATTR",
            "LOAD_METHOD",
            "LOAD_SUPER_ATTR",
        ):
            words.add(step.argval)
        elif step.opcode in dis.hasconst or step.opname == "LOAD_SMALL_INT":
            words.update(_numbers(step.argval))
    return words


def steps_digest(steps: list[dis.Instruction]) -> str:
    """Return a digest of the names and constants in some instructions, whatever their place."""
    used = (step.argval for step in steps if step.opcode in _BY_VALUE or "SMALL_INT" in step.opname)
    return _digest([_meaning(each) for each in used if each is not getattr(dis, "UNKNOWN", None)])


def same_code(first: str, second: str) -> bool:
    """Compare two results of `code_digest`."""
    one, other = first.split(), second.split()
    return one == other or (one[0] != other[0] and one[-1] == other[-1])


def reads(code: CodeType, scope: Mapping[str, Any]) -> dict[str, set[Any]]:
    """Return what is read from each global: attributes, keys as 1-tuples, and None for all else.

    A time that is only measured against the clock, as in `time.time() - START`, is left out.
    """
    found = dict(_named_reads(code))
    if found.keys() & {"globals", "eval"}:  # It may look up any function, or what its text names.
        words = re.findall(r"\w+", " ".join(names(code)))
        for name in sorted(scope):
            is_function = isinstance(scope[name], FunctionType) and name != "main"
            if (is_function or name in words) and not name.startswith("__"):
                found[name] = {None}
    return found


@_once
def _named_reads(code: CodeType) -> dict[str, set[Any]]:
    found: dict[str, set[Any]] = {}
    steps = [step for step in _all_steps(code) if step.opname != "PRECALL"]
    for index, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and not step.argval.startswith("__"):
            before, after = steps[max(index - 2, 0) : index], steps[index + 1 : index + 3]
            if not _meets_the_clock(before, after[0]):
                found.setdefault(step.argval, set()).add(_use(after[0], after[-1]))
    return found


@_once
def names(code: CodeType) -> set[str]:
    """Return the code's text and its names, apart from those of local variables."""
    used = (step.argval for step in _all_steps(code) if step.opcode in _BY_VALUE)
    each = itertools.chain.from_iterable(one if type(one) is tuple else [one] for one in used)
    return {name for name in each if isinstance(name, str)}


def _use(following: dis.Instruction, then: dis.Instruction) -> Any:
    if following.opname in ATTRIBUTES:
        return following.argval
    is_lookup = then.opname == "BINARY_SUBSCR" or then.argrepr == "[]"
    return (following.argval,) if is_lookup and following.opname == "LOAD_CONST" else None


def _meets_the_clock(before: list[dis.Instruction], following: dis.Instruction) -> bool:
    if len(before) < 2 or before[1].opname != "CALL" or before[0].opcode not in dis.hasname:
        return False
    is_measure = following.opname == "COMPARE_OP" or following.argrepr == "-"
    return is_measure and bool(_CLOCK.fullmatch(before[0].argval))


def reads_files(names: set[str]) -> bool:
    """Return whether code with these `names` may read a file."""
    return any(map(_READING.match, names))


@_once
def writes_files(code: CodeType) -> bool:
    """Return whether the code may write a file, such as a log."""
    texts = (step.argval for step in _all_steps(code) if step.opname == "LOAD_CONST")
    opens = "open" in names(code) and any(text in _WRITING_MODES for text in texts)
    return opens or any(map(_WRITING.match, names(code)))


def loaded(code: CodeType, scope: Mapping[str, Any]) -> list[Any]:
    """Return the constants and globals whose only use is in a call such as `np.loadtxt(DATA)`."""
    steps = [step for step in _all_steps(code) if step.opcode in _BY_VALUE]
    return [
        scope.get(path.argval) if path.opname == "LOAD_GLOBAL" else path.argval
        for call, path in itertools.pairwise(steps)
        if call.opcode in dis.hasname and _READING.match(call.argval) and call.argval != "open"
        if path.opname in ("LOAD_CONST", "LOAD_GLOBAL")
        if sum(step.argval == path.argval for step in steps) == 1
    ]


def imports(code: CodeType, package: str | None) -> Iterator[ModuleType]:
    """Import the user's own modules that the code imports as it runs."""
    steps = list(_all_steps(code))
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname != "IMPORT_NAME":
            continue
        for member in ("", *(f".{each}" for each in members.argval or ())):
            # A member need not be a module, and a broken import is for the run to report.
            with contextlib.suppress(Exception):
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                if _is_users_package(name.partition(".")[0]):
                    yield importlib.import_module(name + member)


def _is_users_package(name: str) -> bool:
    if name in sys.modules:
        return is_users(vars(sys.modules[name]))
    spec = importlib.util.find_spec(name)
    if spec is None:
        return False
    file = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or [""]))
    return is_users({"__name__": name, "__file__": file})


@_once
def own_steps(code: CodeType) -> list[dis.Instruction]:
    """Return the instructions of the code itself, without layout and docstrings."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _LAYOUT]
    notes = {  # The body of a class stores its docstring and its line.
        index - back
        for index, step in enumerate(steps)
        if step.opname == "STORE_NAME" and step.argval in ("__doc__", "__firstlineno__")
        for back in (0, 1)
    }
    return [step for index, step in enumerate(steps) if index not in notes]


def _all_steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from own_steps(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _all_steps(constant)


def _meaning(thing: Any) -> Any:
    """Return code or one of its constants without positions, and with sets in order."""
    if isinstance(thing, frozenset):
        return sorted(map(repr, thing))
    if not isinstance(thing, CodeType):
        return thing
    steps = own_steps(thing)
    place = functools.partial(bisect.bisect_left, [step.offset for step in steps])

    def operand(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel:
            return place(step.argval)
        if step.opname == "KW_NAMES":  # Python 3.11 does not look this constant up.
            return thing.co_consts[step.arg or 0]
        return _meaning(step.argval) if step.opcode in _BY_VALUE else step.arg

    handlers = dis.Bytecode(thing).exception_entries  # type: ignore[attr-defined]
    return (
        thing.co_varnames[: thing.co_argcount + thing.co_kwonlyargcount],
        [(step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), operand(step)) for step in steps],
        [(place(each.start), place(each.end), place(each.target)) for each in handlers],
    )


def _numbers(constant: Any) -> list[str]:
    if isinstance(constant, tuple | frozenset):
        return [number for each in constant for number in _numbers(each)]
    return [repr(constant)] if type(constant) in (int, float) else []


def _digest(thing: object) -> str:
    return hashlib.sha256(repr(thing).encode()).hexdigest()[:16]
