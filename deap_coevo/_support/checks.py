"""Checks of users' arguments. Each returns the value in its canonical type."""

import math
import numbers
import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import IntArray

MOST_SITES = 10_000_000
_SURELY_FITS = 10**9


def whole(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """Accept a whole number in a range."""
    if type(value) is not int and (
        isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0
    ):
        raise TypeError(f"{name} must be a whole number, got {value!r}")
    number = int(value)  # type: ignore[arg-type]
    if number < least:
        raise ValueError(f"{name} must be at least {least}, got {number}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be at most {most:,}, got {number:,}")
    return int(number)


def size(name: str, value: object) -> int:
    """Accept the size of a population."""
    return whole(name, value, 1, MOST_SITES)


def fits(what: str, *counts: int, bytes_each: int) -> None:
    """Refuse a table that would outgrow the memory. The system would grant it, then kill us."""
    needed = math.prod(counts) * bytes_each
    if needed > _SURELY_FITS:
        import psutil  # Only on demand, to keep the import of this package quick.

        if needed > (total := psutil.virtual_memory().total):
            raise MemoryError(
                f"{' x '.join(f'{count:,}' for count in counts)} {what} need about "
                f"{needed // 10**9:,} GB, and this computer has {total // 10**9} GB; ask for fewer"
            )


def probability(name: str, value: object) -> float:
    """Accept a number from 0 to 1."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number from 0 to 1, got {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a probability from 0 to 1, got {value}")
    return float(value)


def amount(name: str, value: object, least: float = 0.0) -> float:
    """Accept a finite number."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not (math.isfinite(value) and float(value) >= least):
        bound = f" and at least {least:g}" if math.isfinite(least) else ""
        raise ValueError(f"{name} must be finite{bound}, got {value}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """Accept True or False. The text "False" would otherwise count as true."""
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def choice(name: str, value: object, valid: Iterable[str]) -> str:
    """Accept one of some names, in any letter case and with spaces or underscores for hyphens."""
    by_spelling = {_spelling(option): option for option in valid}
    if _spelling(value) not in by_spelling:
        raise ValueError(f"unknown {name} {value!r}; choose from {', '.join(by_spelling.values())}")
    return by_spelling[_spelling(value)]


def _spelling(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()


def numeric(name: str, values: ArrayLike) -> NDArray[Any]:
    """Accept a rectangular array of real numbers or booleans."""
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = np.array(array.tolist())
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got dtype {array.dtype}")
    return array


def below(name: str, values: ArrayLike, limit: int, dtype: type = np.intp) -> NDArray[Any]:
    """Accept whole numbers from 0 up to `limit`, as a contiguous and writable array."""
    array = numeric(name, values)
    if array.dtype.kind == "f" or (array.size and not _all_below(array.ravel("K"), limit)):
        wrong = np.argwhere(~((array >= 0) & (array < limit) & (array == np.floor(array))))
        if len(wrong):
            allowed = "0 or 1" if limit == 2 else f"a whole number from 0 to {limit - 1}"
            where = wrong[0].tolist()
            raise ValueError(f"{name}{where} is {array[tuple(where)]}, but must be {allowed}")
    return for_kernels(array, dtype)


def for_kernels(values: ArrayLike, dtype: type) -> NDArray[Any]:
    """Return a contiguous and writable array, so that a kernel is compiled for one type only."""
    array: NDArray[Any] = np.asarray(values, dtype, order="C")
    return array if array.flags.writeable else array.copy()


def _all_below(integers: NDArray[Any], limit: int) -> bool:
    # Of small arrays, `argmax` finds the extreme sooner than `max` does.
    is_negative = integers.dtype.kind == "i" and integers.item(integers.argmin()) < 0
    return not is_negative and bool(integers.item(integers.argmax()) < limit)


def index_table(name: str, table: ArrayLike, rows: int, pool: int) -> IntArray:
    """Accept a (rows, k) table of indices into a pool."""
    array = numeric(name, table)
    if array.dtype == np.bool_:
        raise TypeError(f"{name} must hold indices, not booleans")
    if array.ndim != 2 or len(array) != rows:
        raise ValueError(f"{name} must have shape ({rows}, k), got {array.shape}")
    return below(name, array, pool)


def labels(name: str, values: Iterable[Hashable]) -> IntArray:
    """Accept any hashable labels, and number them in order of appearance."""
    codes: dict[Hashable, int] = {}
    try:
        return np.array([codes.setdefault(value, len(codes)) for value in values], np.intp)
    except TypeError as error:
        raise TypeError(f"{name} must give labels such as numbers or strings ({error})") from None


def set_probabilities(instance: object, *names: str) -> None:
    """Check and store these fields of a frozen dataclass as probabilities."""
    set_fields(instance, **{name: probability(name, getattr(instance, name)) for name in names})


def set_fields(instance: object, **fields: object) -> None:
    """Store checked values in a frozen dataclass."""
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
