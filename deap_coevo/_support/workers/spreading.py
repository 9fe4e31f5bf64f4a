"""Hands tasks to workers as they become free, and tries again when one dies."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import packing
from .backend import Backend, Order
from .failures import Failure, WorkerDied, attempt
from .jobs import Died, Done, Job, Missing, Reply, TimedOut, Unusable
from .shipping import Shipment

_LIGHT = 1 << 15  # A function of fewer bytes goes with every task.
_tickets = itertools.count()


@dataclass
class _Entry:
    index: int
    task: Any
    deaths: int = 0
    needs_function: bool = False


@dataclass
class Spreader:
    """One call of `Workers.run`. It packs the function anew, since its data may have changed."""

    _backend: Backend
    _function: Callable[[Any], Any]
    _name: str
    _timeout: float | None
    _attempts: int
    _is_seeded: Callable[[], bool]
    _shipment: Shipment | None = None

    def run(self, tasks: Iterator[Any], while_waiting: Callable[[], None]) -> Iterator[Any]:
        """Yield the index and the outcome of each numbered task, as they arrive."""
        backend = self._backend
        running: dict[int, _Entry] = {}
        again: deque[_Entry] = deque()
        while True:
            while len(running) < backend.room:
                if not again and (fresh := next(tasks, None)):
                    again.append(_Entry(*fresh))
                if not again:
                    break
                ticket, entry = next(_tickets), again.popleft()
                running[ticket] = entry
                backend.submit(ticket, self._order(backend, entry))
            if not running:
                return
            if not (replies := backend.wait(1)):
                while_waiting()
            for ticket, reply in replies:
                entry = running.pop(ticket)
                entry.deaths += isinstance(reply, Died)
                entry.needs_function |= isinstance(reply, Missing)
                if isinstance(reply, Missing | Died) and entry.deaths < self._attempts:
                    again.append(entry)
                else:
                    yield entry.index, self._outcome(reply)

    def _order(self, backend: Backend, entry: _Entry) -> Order:
        run = partial(attempt, self._function, entry.task)
        thread = threading.get_ident() if self._is_seeded() else None
        return Order(run, partial(self._job, backend, entry), self._timeout is not None, thread)

    def _job(self, backend: Backend, entry: _Entry, whole: bool) -> Job:
        if self._shipment is None:
            ship = partial(Shipment, initializer=backend.initializer, setup=backend.setup())
            self._shipment = self._packed(ship, self._function, self._name)
        token, payload = self._shipment.token, self._shipment.payload
        whole = whole or entry.needs_function or len(payload) < _LIGHT
        task = self._packed(packing.dumps, entry.task, f"an argument of {self._name}")
        return Job(token, payload if whole else None, task, self._timeout)

    @staticmethod
    def _packed(pack: Callable[[Any], Any], thing: object, name: str) -> Any:
        try:
            return pack(thing)
        except Exception as error:
            raise TypeError(
                f"{name} cannot be sent to other processes ({error}); create files, locks and "
                "connections inside the function, or use one worker and no timeout"
            ) from error

    def _outcome(self, reply: Reply) -> Any:
        match reply:
            case bytes():
                return attempt(packing.loads, reply)
            case Done(result):
                return result
            case TimedOut():
                limit = f"{self._timeout:g} seconds"
                return Failure.of(TimeoutError(f"{self._name} ran past the timeout of {limit}"))
            case Died(how):
                message = f"{self._name} lost its worker in every attempt: {how}"
                return Failure.of(WorkerDied(message))
            case Unusable(failure):
                raise RuntimeError(
                    f"a worker could not load {self._name} and all that it uses: {failure.summary}"
                ) from failure.exception().__cause__
        return reply
