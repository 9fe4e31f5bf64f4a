"""Our own pool: loky processes, which need no main guard and open no port.

Each has an executor to itself, so that a death or a time limit touches one task alone.
"""

import contextlib
import ctypes
import math
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import replace
from functools import partial
from multiprocessing.util import Finalize
from typing import Any

from . import jobs
from .backend import Backend, Order
from .jobs import Died, Job, Missing, Reply, TimedOut

_FILES_PER_PROCESS = 16
_PR_SET_PDEATHSIG = 1


class _Process:
    """One worker, which starts with its first job and again after it was stopped."""

    def __init__(self, prepare: Callable[[], object] | None) -> None:
        self._prepare = prepare
        self._executor: Any = None
        self._end: Callable[[], object] = lambda: None
        self._token: str | None = None
        self.deadline = math.inf

    def start(self, job: Job, wake: Callable[[Any], None]) -> None:
        """Begin a job. Loading its function comes first, and does not count as its time."""
        self._job, self._wake, self._loading = job, wake, job.token != self._token
        try:
            self._submit()
        except futures.BrokenExecutor:  # It died while it was idle.
            self.stop()
            self.start(job, wake)

    def poll(self) -> Reply | None:
        """Return the job's reply, if it has one by now."""
        if not self.future.done():
            if time.monotonic() < self.deadline:
                return None
            self.stop()
            return TimedOut()
        try:
            reply = self.future.result()
        except futures.BrokenExecutor as error:
            self.stop()
            codes = str(error).partition("exit codes of the workers are {")[2].partition("}")[0]
            return Died(f"its process ended with {codes}" if codes else "its process ended")
        if reply is None or isinstance(reply, Missing):
            self._token = self._job.token if reply is None else None
            self.start(self._job, self._wake)
            return None
        return reply

    def stop(self) -> None:
        """End the process, and any that it started."""
        self._executor = self._token = None
        self._end()

    def _submit(self) -> None:
        import loky

        job = self._job
        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                1,
                context=loky.backend.get_context("loky"),
                initializer=_begin,
                initargs=(os.getpid(), self._prepare),
            )
            # Unlike atexit, this also runs when a pool's worker exits, which waits for children.
            end = partial(self._executor.shutdown, kill_workers=True)
            self._end = Finalize(self, end, exitpriority=100)
        if self._loading:
            self.future = self._executor.submit(jobs.load, job.token, job.payload)
        else:
            self.future = self._executor.submit(jobs.perform, replace(job, payload=None))
        self.future.add_done_callback(self._wake)
        limit = math.inf if self._loading or job.timeout is None else job.timeout
        self.deadline = time.monotonic() + limit


class LocalPool(Backend):
    """Up to `count` processes on this machine, each of which first calls `prepare`."""

    def __init__(self, count: int, prepare: Callable[[], object] | None = None) -> None:
        self.count = count
        self._processes = [_Process(prepare) for _ in range(count)]
        self._idle = self._processes[:]
        self._busy: dict[int, _Process] = {}
        self._timed: dict[int, _Process] = {}
        self._woken: queue.SimpleQueue[int] = queue.SimpleQueue()
        _allow_open_files(count * _FILES_PER_PROCESS + 256)

    @property
    def room(self) -> float:
        return self.count

    def submit(self, ticket: int, order: Order) -> None:
        self.start(ticket, order.pack(True))

    def start(self, ticket: int, job: Job, ring: Callable[[], object] = lambda: None) -> None:
        """Give a job that holds its function to an idle process. `ring` says when to `wait`."""

        def wake(_: object) -> None:
            woken.put(ticket)
            ring()

        woken = self._woken  # The callback must not keep the pool alive.
        self._busy[ticket] = self._idle.pop()
        if job.timeout is not None:
            self._timed[ticket] = self._busy[ticket]
        self._busy[ticket].start(job, wake)

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        timed = [(each.deadline, ticket) for ticket, each in self._timed.items()]
        deadline, ticket = min(timed, default=(math.inf, None))
        if (left := deadline - time.monotonic()) > 0:
            try:
                ticket = self._woken.get(timeout=min(seconds, left))
            except queue.Empty:
                return []
        if ticket not in self._busy or (reply := self._busy[ticket].poll()) is None:
            return []
        self._idle.append(self._busy.pop(ticket))
        self._timed.pop(ticket, None)
        return [(ticket, reply)]

    def cancel(self) -> None:
        for process in self._processes:
            process.stop()
        self._idle, self._busy, self._timed = self._processes[:], {}, {}


def _allow_open_files(count: int) -> None:
    """Raise the usual limit of 1,024 open files, which a large machine's pool would pass."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with contextlib.suppress(ValueError):
                limits = (count if hard < 0 else min(count, hard), hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def _begin(parent: int, prepare: Callable[[], object] | None) -> None:
    """Leave Ctrl-C to the parent, and arrange to die with it."""
    from loky import process_executor

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # A simulation may need its memory.
    if sys.platform == "linux":  # Unlike a thread, this also ends code that holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    if prepare is not None:
        prepare()


def _exit_after(parent: int) -> None:
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
