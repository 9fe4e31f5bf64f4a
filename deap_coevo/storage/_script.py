"""What the user's script did before it started the work, read from the code that is running."""

import collections
import dis
import inspect
import itertools
import numbers
from collections.abc import Iterator
from types import FrameType, FunctionType
from typing import Any

from . import _code, _statements


def seeds() -> dict[str, int | str]:
    """Return the numbers or variables last given to `random.seed` and `numpy.random.seed`."""
    found: dict[str, Any] = {}
    for frame, steps in reversed(list(_running())):
        for index, (module, method) in enumerate(itertools.pairwise(steps[:-1])):
            if module.argval == "random" and method.argval == "seed":
                name = "numpy.random" if module.opname in _code.ATTRIBUTES else "random"
                found[f"{name}.seed"] = _value(frame, steps[index + 2 :])
    return {
        name: seed if isinstance(seed, str) else int(seed)
        for name, seed in found.items()
        if isinstance(seed, numbers.Integral | str)
    }


def assignments(wanted: set[str]) -> dict[str, str]:
    """Return a digest of the script's statement that first assigns each of these globals."""
    found: dict[str, str] = {}
    for frame, steps in _running() if wanted else ():
        start = 0
        for index, step in enumerate(steps if frame.f_code.co_name == "<module>" else ()):
            if step.opname in ("STORE_NAME", "STORE_GLOBAL") and step.argval in wanted:
                found.setdefault(step.argval, _code.steps_digest(steps[start:index]))
            if step.opname.startswith(("STORE_", "POP_")):
                start = index + 1
    return found


def assigned_in_loop() -> set[str]:
    """Return the names that the user's current `for` loop, and the functions in it, assign."""
    frame, steps = next(_running(), (None, []))
    if frame is None or steps[-1].opname != "FOR_ITER":
        return set()
    first, last = steps[-1].offset, steps[-1].argval
    body = [step for step in _code.own_steps(frame.f_code) if first < step.offset < last]
    known = collections.ChainMap(frame.f_locals, frame.f_globals)
    called = [
        known.get(step.argval)
        for step in body
        if step.opname.startswith("LOAD_")
        if step.opname != "LOAD_CONST"
    ]
    functions = [each for each in called if type(each) is FunctionType]
    bodies = [_code.own_steps(f.__code__) for f in functions if _code.is_users(f.__globals__)]
    return set().union(*map(_statements.assigned, [body, *bodies]))


def _running() -> Iterator[tuple[FrameType, list[dis.Instruction]]]:
    """Yield the user's frames, the innermost first, with the instructions up to where each is."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if _code.is_users(frame.f_globals):
            steps = _code.own_steps(frame.f_code)
            yield frame, [step for step in steps if step.offset <= frame.f_lasti]


def _value(frame: FrameType, steps: list[dis.Instruction]) -> Any:
    """Return the constant, the variable or the attribute with which the instructions start."""
    first, *rest = steps
    if first.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return first.argval
    value = collections.ChainMap(frame.f_locals, frame.f_globals).get(first.argval)
    for step in itertools.takewhile(lambda step: step.opname in _code.ATTRIBUTES, rest):
        value = getattr(value, step.argval, None)
    return value
