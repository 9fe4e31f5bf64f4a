"""Compiles a user's primitive into a loop over rows of scratch space, for the kernel to call."""

import dis
import functools
import inspect
import math
import numbers
from collections.abc import Callable, Hashable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import overload
from numba.np.unsafe.ndarray import to_fixed_tuple

from .._native.jit import inlined

_SIGNATURE = types.void(
    types.CPointer(types.float64), types.CPointer(types.intp), types.intp, types.intp
)
_DIVISION = (
    'For a protected division, use pset.addPrimitive(deap_coevo.trees.protected_div, 2, name="{}")'
)
Function = Callable[..., Any]
_HANDLER = dis.opmap["PUSH_EXC_INFO"]
# Compiled, these would go through 64-bit integers.
_WITHOUT_OVERFLOW: dict[Function, Function] = {
    math.floor: np.floor,
    math.ceil: np.ceil,
    math.trunc: np.trunc,
    int: np.trunc,
    round: np.rint,
}


def compiled(name: str, function: Function, arity: int) -> Any:
    """Return a C callback that applies `function`, or say why there can be none."""
    if not arity:
        raise _refusal(name, "it takes no arguments; add its value as a terminal")
    if inspect.isfunction(function) and _HANDLER in function.__code__.co_code[::2]:
        # Compiled arithmetic raises nothing, so the handler would silently never run.
        remedy = _DIVISION.format(name) if arity == 2 else "Test the arguments with `if` instead"
        raise _refusal(name, f"it has a `try` or `with` block. {remedy}")
    try:
        loop, is_random = _loop(function, arity, _frozen_values(function))
    except (NumbaError, UnsupportedBytecodeError, TypeError) as error:
        raise _refusal(
            name,
            f"numba cannot compile it as a function from {arity} number(s) to one. Write it with "
            "`math`, `operator` and numpy's ufuncs, and put `@numba.njit` on any helper",
        ) from error
    if is_random:
        raise _refusal(name, "it draws random numbers, which no seed would reach once compiled")
    return loop


def _refusal(name: str, reason: str) -> ValueError:
    return ValueError(f"Forest cannot run the primitive {name!r}: {reason}")


def _frozen_values(function: Function) -> Hashable:
    """Return the outside values that numba builds in, so that a change compiles anew."""
    if not inspect.isfunction(function):
        return ()
    outside = inspect.getclosurevars(function)
    values = [*outside.nonlocals.values(), *outside.globals.values()]
    modules = [each for each in values if inspect.ismodule(each)]
    values += [vars(each).get(name) for each in modules for name in function.__code__.co_names]
    return function.__code__, repr(function.__defaults__), *map(_fingerprint, values)


def _fingerprint(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, tuple):
        return tuple(map(_fingerprint, value))
    return repr(value) if isinstance(value, numbers.Number | str) else id(value)


@functools.lru_cache(maxsize=1024)
def _loop(function: Function, arity: int, frozen_values: Hashable) -> tuple[Any, bool]:
    callee = _WITHOUT_OVERFLOW.get(function, function)
    if inspect.isfunction(callee):
        callee = inlined(callee, boundscheck=True)
    try:
        loop = _loop_over(callee, arity, _real)
    except NumbaError:  # Such as operator.and_, which takes no floats.
        loop = _loop_over(callee, arity, _whole)
    return loop, "_random_state" in loop.inspect_llvm()


def _loop_over(function: Function, arity: int, convert: Function) -> Any:
    read = _reader(arity, convert)

    @inlined
    def apply(scratch: Any, offsets: Any, column: int) -> float:
        try:
            return float(function(*read(scratch, offsets, column)))
        except Exception:
            return np.nan

    def loop(scratch: Any, places: Any, out: int, count: int) -> None:
        offsets = to_fixed_tuple(numba.carray(places, arity), arity)
        for column in range(count):
            scratch[out + column] = apply(scratch, offsets, column)

    return numba.cfunc(_SIGNATURE, error_model="numpy")(loop)


@functools.cache
def _reader(count: int, convert: Function) -> Function:
    """Return a function that gives one column of the first `count` operands, as a tuple."""
    if count == 1:
        return inlined(lambda scratch, offsets, column: (convert(scratch[offsets[0] + column]),))
    earlier, last = _reader(count - 1, convert), count - 1

    def read(scratch: Any, offsets: Any, column: int) -> Any:
        return earlier(scratch, offsets, column) + (convert(scratch[offsets[last] + column]),)  # noqa: RUF005

    return inlined(read)


@overload(float)
def _float_of_bool(value: Any) -> Function | None:
    """numba lacks this one, and comparisons are common primitives."""
    return _as_float if isinstance(value, types.Boolean) else None


def _as_float(value: Any) -> float:
    return 1.0 if value else 0.0


@inlined
def _real(value: float) -> float:
    return value


@inlined
def _whole(value: float) -> int:
    if not (abs(value) < 2.0**63 and value == int(value)):
        raise ValueError("not a whole number")
    return int(value)
