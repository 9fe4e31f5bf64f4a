"""Runs a function on tasks, in this process or on whichever workers were asked for."""

import math
import os
import weakref
from collections.abc import Callable, Generator, Iterable
from numbers import Real
from typing import TYPE_CHECKING, Generic, TypeVar

from .choice import Where, choose
from .failures import Failure, attempt

if TYPE_CHECKING:
    from .backend import Backend

Task = TypeVar("Task")
Result = TypeVar("Result")

ATTEMPTS = 3  # A worker may be killed from outside, through no fault of its task.


class Workers(Generic[Task, Result]):
    """Runs one function on tasks, on workers that live from one call of `run` to the next.

    Args:
        function: Takes a task. It reaches each worker once, with the globals that it uses.
        workers: A number of local processes; -1, "all" or None for every core, or for SCOOP's
            workers under its launcher; an executor, a pool or a Dask client; or any map.
        timeout: The seconds after which a task is stopped, and fails with a TimeoutError.
        name: What messages call the function.
        seeded: Whether it seeds `random`. Threads share that, so each then gets a process.
        attempts: How often to try a task whose worker dies.

    Attributes:
        in_process: Whether tasks run in this process, one by one.

    Example:
        >>> sorted(Workers(abs).run([-3, 4]))
        [(0, 3), (1, 4)]
    """

    def __init__(
        self,
        function: Callable[[Task], Result],
        workers: Where = 1,
        *,
        timeout: float | None = None,
        name: str = "the function",
        seeded: bool = False,
        attempts: int = ATTEMPTS,
    ) -> None:
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise ValueError(f"timeout must be a positive number of seconds, got {timeout!r}")
        self._function, self._name, self.seeded = function, name, seeded
        self._timeout = None if timeout in (None, math.inf) else float(timeout)  # type: ignore[arg-type]
        self._backend = choose(workers, self._timeout is not None)
        self.in_process = self._backend is None
        self._attempts = attempts
        if self._backend:
            weakref.finalize(self, _close, self._backend, os.getpid())

    @property
    def count(self) -> int:
        """How many tasks can run at once, as far as is known."""
        return self._backend.count if self._backend else 1

    def run(
        self, tasks: Iterable[Task], while_waiting: Callable[[], None] = lambda: None
    ) -> Generator[tuple[int, Result | Failure], None, None]:
        """Yield each task's index with its result or its Failure, once, as they arrive.

        Tasks are pulled as workers become free, and an iterator that has run out is asked again
        after each result. Closing this iterator cancels what is left. `while_waiting` is called
        at least once a second while nothing arrives.
        """
        if self._backend is None:
            for index, task in enumerate(tasks):
                yield index, attempt(self._function, task)
            return
        from .spreading import Spreader  # A serial run need not load it.

        options = self._name, self._timeout, self._attempts, lambda: self.seeded
        spreader = Spreader(self._backend, self._function, *options)
        try:
            yield from spreader.run(enumerate(tasks), while_waiting)
        except BaseException:
            self._backend.cancel()
            raise

    def close(self) -> None:
        """End our own processes. A later `run` starts new ones."""
        if self._backend:
            self._backend.close()


def _close(backend: "Backend", process: int) -> None:
    if os.getpid() == process:  # A forked child must leave its parent's workers alone.
        backend.close()
