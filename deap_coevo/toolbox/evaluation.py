"""Calls users' evaluators through any map, in seeded blocks."""

import contextlib
import pickle
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.arrays import FloatArray
from ..core.seeding import seed_globals, seeded_globals
from ..core.workers import calm_scoop, under_scoop
from .individuals import Individuals

Map = Callable[..., Iterable[Any]]
Block = tuple[int, list[list[Any]]]


class WorkerTraceback(Exception):
    """The text of a traceback from another process, shown as the cause of its exception."""


@dataclass(frozen=True)
class _Failure:
    """An exception as plain data. SCOOP would drop its traceback, or hang on pickling it."""

    text: str
    pickled: bytes | None


@dataclass(frozen=True)
class Evaluator:
    """A user's function that gives one number for each call, or with `batched`, for each row."""

    name: str
    function: Callable[..., Any]
    batched: bool = False

    def values(
        self, columns: Sequence[Individuals], mapper: Map, blocks: int, rng: Generator
    ) -> FloatArray:
        """Evaluate each row of arguments.

        Each block has a seed of its own, and the blocks do not depend on the workers, so
        neither do the values.
        """
        rows = len(columns[0])
        length = max(1, -(-rows // blocks))
        tasks = [
            (int(rng.integers(2**63)), [column[at : at + length].tolist() for column in columns])
            for at in range(0, rows, length)
        ]
        with seeded_globals(0):
            if is_serial(mapper):
                return np.concatenate([np.empty(0), *[self._evaluate(task) for task in tasks]])
            # A new partial each time, since SCOOP remembers the objects that it has sent.
            work = partial(
                Evaluator._attempt, Evaluator(self.name, _bare(self.function), self.batched)
            )
            if under_scoop():
                pickle.dumps((work, tasks[:1]))  # SCOOP would hang instead of raising.
                calm_scoop()
            results = list(mapper(work, enumerate(tasks)))
        # An unordered map is fine, but one that drops a block is not.
        by_block = dict(results)
        if len(by_block) != len(tasks):
            raise RuntimeError(f"the toolbox's map returned {len(by_block)} of {len(tasks)} blocks")
        return np.concatenate(
            [np.empty(0), *(self._or_raise(by_block[at]) for at in range(len(tasks)))]
        )

    def _evaluate(self, block: Block) -> FloatArray:
        seed, columns = block
        seed_globals(seed)
        function, rows = self.function, zip(*columns, strict=True)
        values = list(function(list(rows))) if self.batched else [function(*row) for row in rows]
        if len(values) != len(columns[0]):
            raise ValueError(
                f"{self.name} returned {len(values)} values for {len(columns[0])} pairs"
            )
        with contextlib.suppress(ValueError):  # Values of mixed forms are taken one by one.
            array = np.array(values)
            if array.dtype.kind in "biuf" and array.size == len(values):
                return array.astype(np.float64).ravel()
        return np.array([self._number(value) for value in values])

    def _number(self, value: Any) -> float:
        items = np.ravel(np.array(value, object))
        if len(items) != 1 or not hasattr(items[0], "__float__"):
            raise TypeError(
                f"{self.name} must give one number, or a tuple of one, but gave {value!r:.80}"
            )
        return float(items[0])

    def _attempt(self, task: tuple[int, Block]) -> tuple[int, FloatArray | _Failure]:
        calm_scoop()
        try:
            return task[0], self._evaluate(task[1])
        except Exception as error:
            text = traceback.format_exc()
            try:
                pickle.loads(pickled := pickle.dumps(error))
            except Exception:
                return task[0], _Failure(text, None)
            return task[0], _Failure(text, pickled)

    def _or_raise(self, result: FloatArray | _Failure) -> FloatArray:
        if not isinstance(result, _Failure):
            return result
        summary = f"{self.name} failed: {result.text.splitlines()[-1]}"
        error = pickle.loads(result.pickled) if result.pickled else RuntimeError(summary)
        raise error from WorkerTraceback("\n" + result.text)


def is_serial(mapper: Map) -> bool:
    """Return whether a map is the built-in one, which every toolbox starts with."""
    return getattr(mapper, "func", mapper) is map


def _bare(function: Callable[..., Any]) -> Callable[..., Any]:
    """Drop the attributes that `register` copies onto its partial, which may not pickle."""
    if isinstance(function, partial):
        return partial(function.func, *function.args, **function.keywords)
    return function
