"""A user's function that plays games, and the numbers that it must return."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import FloatArray


@dataclass(frozen=True)
class Evaluator:
    """A function of one player for each seat, and how it is to be called.

    Attributes:
        name: What messages call the function.
        function: None if the games are played elsewhere.
        widths: How many numbers it returns for each of the seats that it pays.
        payees: The names of those seats. A dict, a named tuple or a pandas row that has just
            these labels is read by label.
        batches: If above 0, the function takes a list of games, and each round is cut into
            this many lists.

    The other attributes are those of `Game`.
    """

    name: str
    function: Callable[..., Any] | None
    widths: tuple[int, ...]
    payees: tuple[str, ...] = ()
    batches: int = 0
    deterministic: bool = False
    workers: Any = 1
    timeout: float | None = None
    on_error: str = "raise"

    @cached_property
    def is_compiled(self) -> bool:
        """Whether the function is under `numba.njit`, and pays each seat one number."""
        options = getattr(self.function, "targetoptions", {})
        return bool(options.get("nopython") and self.payees) and set(self.widths) == {1}

    def table(self, returned: Sequence[Any]) -> FloatArray:
        """Return the numbers of several games, up to the first whose form is wrong."""
        width, seats, kinds = sum(self.widths), len(self.widths), set(map(type, returned))
        if width == 1 and kinds == {tuple}:  # DEAP's usual form.
            with contextlib.suppress(ValueError):
                returned = [number for (number,) in returned]
        if len(set(self.widths)) == 1 and not any(map(_has_labels, kinds)):
            with contextlib.suppress(ValueError, TypeError):  # Mixed forms go one by one.
                numbers = np.array(returned)
                fits = numbers.size == len(returned) * width
                if numbers.dtype.kind in "biuf" and fits and seats in (1, *numbers.shape[1:2]):
                    return numbers.astype(np.float64).reshape(-1, width)
        rows = []
        with contextlib.suppress(TypeError):
            for each in returned:
                rows.append(self.numbers(each))
        return np.array(rows, np.float64).reshape(-1, width)

    def numbers(self, returned: Any) -> list[float]:
        """Return the numbers of one game, or say what is wrong with their form.

        One NaN may stand for all the objectives of a seat, or for the whole result.
        """
        with contextlib.suppress(TypeError, ValueError):
            seats = [
                [math.nan] * width if _is_nan(value) else _flat(value)
                for value, width in zip(self._by_seat(returned), self.widths, strict=True)
            ]
            if tuple(map(len, seats)) == self.widths:
                return [number for seat in seats for number in seat]
        raise TypeError(f"{self.name} must give {self._form()}, but gave {returned!r:.80}")

    def _by_seat(self, returned: Any) -> Sequence[Any]:
        if _has_labels(type(returned)):
            labeled = returned._asdict() if hasattr(returned, "_asdict") else dict(returned)
            if len(labeled) == len(self.payees) and set(labeled) == set(self.payees):
                return [labeled[name] for name in self.payees]
        if len(self.widths) == 1 or _is_nan(returned):
            return [returned] * len(self.widths)
        return returned if _is_sequence(returned) else ()

    def _form(self) -> str:
        if self.widths == (1,):
            return "one number, or a tuple of one"
        if len(self.widths) == 1:
            return f"a tuple of {self.widths[0]} numbers, one for each fitness weight"
        forms = [
            name if width == 1 else f"({', '.join([name] * width)})"
            for name, width in zip(self.payees, self.widths, strict=True)
        ]
        return f"a value for each of its {len(forms)} seats, as in ({', '.join(forms):.200})"


def parsed(result: Any) -> Any:
    """Return a result with numbers in place of text that spells them, as a CSV file gives it."""
    if isinstance(result, str):
        with contextlib.suppress(ValueError):
            return float(result)
    if isinstance(result, dict):
        return {name: parsed(value) for name, value in result.items()}
    return list(map(parsed, result)) if type(result) in (list, tuple) else result


def _has_labels(kind: type) -> bool:
    return hasattr(kind, "keys") or hasattr(kind, "_asdict")


def _is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list) or np.ndim(value) > 0


def _flat(value: Any) -> list[float]:
    if _is_sequence(value):
        return [number for item in value for number in _flat(item)]
    if not hasattr(value, "__float__") or isinstance(value, str) or np.iscomplexobj(value):
        raise TypeError(value)
    return [float(value)]
