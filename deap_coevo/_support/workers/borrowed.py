"""The workers that a user brings: an executor, a Dask client, a `Pool`, or any map."""

import contextlib
import math
import multiprocessing.pool
import os
import queue
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from functools import partial
from pathlib import Path
from typing import Any

from .backend import Backend, Order, report
from .hosting import host, in_helper
from .jobs import Died, Done, Job, Reply
from .local import LocalPool
from .packing import is_pool


def borrow(pool: Any, cores: int) -> Backend:
    """Return the backend for a pool, an executor or a Dask client."""
    if isinstance(pool, multiprocessing.pool.Pool):
        return OnPool(pool, isinstance(pool, multiprocessing.pool.ThreadPool))
    if not isinstance(pool, futures.Executor):
        return OnDask(pool)
    client = getattr(pool, "_client", None)  # Dask's own executor does not tell its size.
    return OnDask(client) if is_pool(client) else OnExecutor(pool, cores)


class _Queued(Backend):
    """Workers that report each finished ticket through a callback."""

    def __init__(self, pool: Any, count: int) -> None:
        self.count = count
        self.initializer = getattr(pool, "_initializer", None)
        self._pool = pool
        self._open: dict[int, Any] = {}
        self._finished: queue.SimpleQueue[int] = queue.SimpleQueue()

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        try:
            ticket = self._finished.get(timeout=seconds)
        except queue.Empty:
            return []
        return [(ticket, self._reply(self._open.pop(ticket)))] if ticket in self._open else []

    def cancel(self) -> None:
        while self._open:
            self._open.popitem()[1].cancel()

    def _watch(self, ticket: int, future: Any) -> None:
        self._open[ticket] = future
        future.add_done_callback(partial(report, self._finished, ticket))

    def _reply(self, future: Any) -> Reply:
        return future.result()


class OnExecutor(_Queued):
    """Any `concurrent.futures.Executor`."""

    def __init__(self, executor: Any, cores: int) -> None:
        size = getattr(executor, "_max_workers", None) or getattr(executor, "num_workers", None)
        super().__init__(executor, size or cores)
        self._size_known = bool(size)
        self._spare: LocalPool | None = None

    @property
    def room(self) -> float:
        if self._spare:
            return self.count
        return 2 * self.count if self._size_known else 4096

    def submit(self, ticket: int, order: Order) -> None:
        if self._spare:
            self._spare.submit(ticket, order)
        elif isinstance(self._pool, futures.ThreadPoolExecutor):
            self._watch(ticket, self._pool.submit(_here, order))
        else:
            try:
                self._watch(ticket, self._pool.submit(host, order.pack(False)))
            except futures.BrokenExecutor:
                self._replace()
                self.submit(ticket, order)

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        return (
            self._spare.wait(seconds) if self._spare and not self._open else super().wait(seconds)
        )

    def cancel(self) -> None:
        super().cancel()
        if self._spare:
            self._spare.cancel()

    def _reply(self, future: Any) -> Reply:
        try:
            return future.result()
        except futures.BrokenExecutor:
            return Died("a process of the executor ended")

    def _replace(self) -> None:
        """Go on with a pool of our own, since one death breaks a process executor for good."""
        if not hasattr(self._pool, "_initializer"):
            raise RuntimeError(f"the executor {self._pool!r} is broken; start a new one")
        initializer = self._pool._initializer
        self._spare = LocalPool(
            self.count, initializer and partial(initializer, *self._pool._initargs)
        )


class OnDask(_Queued):
    """A `dask.distributed.Client`, whose cluster may grow and shrink."""

    def __init__(self, client: Any) -> None:
        super().__init__(client, 1)
        self._recount()

    def submit(self, ticket: int, order: Order) -> None:
        self._watch(ticket, self._pool.submit(partial(host, order.pack(False)), pure=False))

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        if time.monotonic() > self._counted + 2:
            self._recount()
        return super().wait(seconds)

    def _recount(self) -> None:
        self.count, self._counted = max(1, sum(self._pool.nthreads().values())), time.monotonic()

    def _reply(self, future: Any) -> Reply:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return Died("Dask lost each worker that it gave the task to")


class OnPool(_Queued):
    """A `multiprocessing.Pool`, or its `ThreadPool`.

    A Pool never answers for a worker that died, so each worker leaves a note of its ticket.
    """

    def __init__(self, pool: Any, threads: bool) -> None:
        super().__init__(pool, pool._processes)
        self._threads = threads
        self._notes: Path | None = None

    def submit(self, ticket: int, order: Order) -> None:
        if self._threads:
            work: Callable[[], Reply] = partial(_here, order)
        else:
            self._notes = self._notes or Path(tempfile.mkdtemp(prefix="deap-coevo-"))
            work = partial(_with_note, self._notes, ticket, order.pack(False))
        wake = partial(report, self._finished, ticket)
        self._open[ticket] = self._pool.apply_async(work, callback=wake, error_callback=wake)

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        return super().wait(min(seconds, 0.2)) or list(self._lost())

    def cancel(self) -> None:
        self._open.clear()
        if self._notes:  # Without the folder, workers skip what is still in the pool's queue.
            shutil.rmtree(self._notes, ignore_errors=True)
            self._notes = None

    def _reply(self, future: Any) -> Reply:
        return future.get()

    def _lost(self) -> Iterator[tuple[int, Reply]]:
        import psutil

        for note in list(self._notes.iterdir()) if self._notes else []:
            ticket, process = map(int, note.name.split("-"))
            if ticket in self._open and not psutil.pid_exists(process) and note.exists():
                note.unlink()
                self._pool._cache.pop(self._open.pop(ticket)._job, None)  # Or `join` would hang.
                yield ticket, Died("its process ended")


class OnMap(Backend):
    """A map that we know nothing about, which gets all tasks at once."""

    def __init__(self, mapper: Callable[..., Iterable[Any]], cores: int) -> None:
        self.count = cores
        self._mapper = mapper
        self._waiting: list[_Item] = []
        self._due: set[int] = set()
        self._replies: Iterator[Any] = iter(())

    @property
    def room(self) -> float:
        return math.inf

    def submit(self, ticket: int, order: Order) -> None:
        self._waiting.append(_Item(ticket, order))

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        if not self._due:
            items, self._waiting = self._waiting, []
            self._due, self._size = {item.ticket for item in items}, len(items)
            # A new partial each time, since SCOOP remembers the functions that it has sent.
            self._replies = iter(self._mapper(partial(_open_item), items))
        for ticket, reply in self._replies:
            if ticket in self._due:
                self._due.remove(ticket)
                return [(ticket, reply)]
        raise RuntimeError(
            f"the map returned {self._size - len(self._due)} of {self._size} results; "
            "use a map that returns a result for every item"
        )

    def cancel(self) -> None:
        self._waiting, self._due, self._replies = [], set(), iter(())


class _Item:
    """An order for an unknown map. It turns into a job if the map pickles it."""

    def __init__(self, ticket: int, content: Order | Job) -> None:
        self.ticket, self.content = ticket, content

    def __reduce__(self) -> tuple[Any, ...]:
        job = self.content.pack(True) if isinstance(self.content, Order) else self.content
        return _Item, (self.ticket, job)


def _open_item(item: _Item) -> tuple[int, Reply]:
    return item.ticket, _here(item.content) if isinstance(item.content, Order) else host(
        item.content
    )


def _here(order: Order) -> Reply:
    if order.timed or order.thread not in (None, threading.get_ident()):
        return in_helper(order.pack(True))
    return Done(order.run())


def _with_note(folder: Path, ticket: int, job: Job) -> Reply:
    note = folder / f"{ticket}-{os.getpid()}"
    note.touch()
    reply = host(job)
    with contextlib.suppress(FileNotFoundError):
        note.unlink()
    return reply
