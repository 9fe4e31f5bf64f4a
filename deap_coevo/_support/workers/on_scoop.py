"""SCOOP's workers, driven through its broker rather than through its map.

That map computes on the origin, which meanwhile can save nothing, and it resends whatever takes
over two seconds. Here every worker, the origin too, computes in a helper process and stays free
to report. A task is sent again only when its worker has gone silent.
"""

import copy
import os
import pickle
import socket
import sys
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from . import hosting
from .backend import Backend, Order
from .jobs import Died, Job, Missing, Reply
from .launcher import stop_scoop_heartbeat
from .local import LocalPool

SILENCE = 30.0  # Seconds without a sign of life, after which a worker counts as lost.
_MARK = "deap_coevo"


@dataclass
class _Sent:
    ticket: int
    heard: float
    started: bool = False


class _Post:
    """The origin's connection. It takes our messages out, and leaves SCOOP the rest."""

    def __init__(self, queue: Any) -> None:
        import zmq

        self.queue, self.socket = queue, queue.socket
        self.readers: dict[Any, deque[Any]] = {}
        self.asked = False
        self._receive, self.socket._recv = self.socket._recv, self._sort
        self._bell, self._button = socket.socketpair()
        self._poller = zmq.Poller()
        for each, events in [*self.socket.poller.sockets, (self._bell.fileno(), zmq.POLLIN)]:
            self._poller.register(each, events)

    def ring(self) -> None:
        """End a `sleep`, from any thread."""
        self._button.send(b"!")

    def sleep(self, seconds: float) -> None:
        """Wait for a message or a `ring`."""
        if self._bell.fileno() in dict(self._poller.poll(round(1000 * seconds))):
            self._bell.recv(1)  # One for each wake of the helper's pool.

    def _sort(self) -> Any:
        future = self._receive()
        if future is not None and not future.isDone:
            self.asked = False
        if not hasattr(future, _MARK):
            return future
        if future.id in self.readers:
            self.readers[future.id].append(future)
        return None


class OnScoop(Backend):
    """All the workers of SCOOP's launcher."""

    def __init__(self) -> None:
        import scoop
        from scoop import _control

        stop_scoop_heartbeat()
        self.count = scoop.SIZE
        if not hasattr(_control.execQueue, _MARK):
            setattr(_control.execQueue, _MARK, _Post(_control.execQueue))
        self._post: _Post = getattr(_control.execQueue, _MARK)
        self._inbox: deque[Any] = deque()
        self._sent: dict[Any, _Sent] = {}
        self._helper = LocalPool(1)
        self._own: Any = None  # The id of the future that the helper is running.
        self._idle_since = time.monotonic()

    def submit(self, ticket: int, order: Order) -> None:
        from scoop import _control, _types

        job = order.pack(False)
        future = _types.Future(_control.current.id, partial(_work), job)
        del _control.futureDict[future.id]  # SCOOP resends only what it finds there.
        setattr(future, _MARK, True)
        self._sent[future.id] = _Sent(ticket, time.monotonic())
        self._post.readers[future.id] = self._inbox
        self._post.socket.sendFuture(future)

    def wait(self, seconds: float) -> list[tuple[int, Reply]]:
        post = self._post
        self._ask()
        if not self._inbox:
            post.sleep(seconds)
        replies = [(self._own, reply) for _, reply in self._helper.wait(0)]
        if replies:
            self._own, self._idle_since = None, time.monotonic()
        self._ask()  # Now, so that the next task travels while these replies are dealt with.
        post.queue.updateQueue()
        while self._inbox:
            replies += self._read(self._inbox.popleft())
        replies += [(key, Died("its SCOOP worker went silent")) for key in self._silent()]
        return [(self._forget(key), reply) for key, reply in replies if key in self._sent]

    def cancel(self) -> None:
        for key in list(self._sent):
            self._forget(key)
        self._inbox.clear()
        self._helper.cancel()
        self._own = None

    def setup(self) -> Callable[[], None] | None:
        shared = getattr(sys.modules.get("scoop.shared"), "elements", None) or {}
        constants = {name: value for each in shared.values() for name, value in each.items()}
        return partial(_share, constants) if constants else None

    def _ask(self) -> None:
        if self._own is None and not self._post.asked:
            self._post.socket.sendRequest()
            self._post.asked = True

    def _read(self, future: Any) -> list[tuple[Any, Reply]]:
        """Act on a reply, a sign of life, or a task that the broker gave to the origin."""
        sent = self._sent.get(future.id)
        if sent is None:
            return []
        sent.heard = time.monotonic()
        if future.isDone:
            sent.started = True
            if future.exceptionValue is not None:
                return [(future.id, Died(f"its SCOOP worker raised {future.exceptionValue!r}"))]
            return [] if future.resultValue is None else [(future.id, future.resultValue)]
        job = hosting.with_function(future.args[0])
        if self._own is not None:
            self._post.socket.sendFuture(future)
        elif job.payload is None:
            return [(future.id, Missing())]
        else:
            self._own = future.id
            self._helper.start(0, job, self._post.ring)
        return []

    def _silent(self) -> list[Any]:
        """Return the lost tasks. One that never began may be in the broker's queue, unless the
        origin has been asking for work in vain."""
        limit = time.monotonic() - SILENCE
        queue_is_empty = self._own is None and self._idle_since < limit
        return [
            key
            for key, sent in self._sent.items()
            if key != self._own and sent.heard < limit and (sent.started or queue_is_empty)
        ]

    def _forget(self, key: Any) -> int:
        del self._post.readers[key]
        return self._sent.pop(key).ticket


def _work(job: Job) -> Reply:
    """Run a job on a SCOOP worker, and tell the origin every second that it is still running."""
    from scoop import _control

    stop_scoop_heartbeat()
    _clean_up_quietly()
    sign = copy.copy(_control.current)
    sign.isDone, sign.callable, sign.args, sign.greenlet = True, None, None, None
    socket = _control.execQueue.socket
    report = partial(socket._sendReply, sign.id[0], pickle.dumps(sign.id), pickle.dumps(sign))
    report()
    return hosting.in_helper(job, report)


@cache
def _clean_up_quietly() -> None:
    """SCOOP may kill a worker as it exits. loky's tracker then frees its locks, and would warn."""
    filters = os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker:UserWarning"
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))


def _share(constants: dict[Any, Any]) -> None:
    """Let a helper read the constants of `scoop.shared`."""
    from scoop import shared

    shared.getConst = lambda name, timeout=0.1: constants.get(name)
