"""Calls a user's function on some games, here or on a worker."""

import operator
import pickle
import random
import threading
import time
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._support.arrays import FloatArray, IntArray
from ..._support.seeding import OwnGenerator, state_of
from ..._support.workers import Failure, plain_interrupts
from ...model.evaluator import Evaluator
from ...storage.generators import own_generators
from . import noise

_OWN: dict[int, list[OwnGenerator]] = {}  # By the id of each living evaluator.
_UNPLAYED: set[int] = set()  # Those among them that have yet to finish a task in this process.


class Home:
    """The thread that sent a task, and its generators then. It arrives elsewhere as None."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.thread, self.generators = threading.get_ident(), _generators(evaluator)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class Task(NamedTuple):
    """Games to play in order.

    Attributes:
        players: For each seat, its player in every game. All are copies that a game may change.
        seeds: For each game, the seed of its generators.
        streams: If given, only these of `noise.sources` are seeded for each game, which is faster.
        watch: Whether to find out which generators the games draw from.
        home: Lets a task tell that it shares those generators with other threads.
    """

    players: Sequence[Sequence[Any]]
    seeds: IntArray
    streams: frozenset[int] | None = None
    watch: bool = False
    home: Home | None = None


class Report(NamedTuple):
    """The `results` of a task's games, up to the first `error` if there was one.

    Attributes:
        is_fault: Whether the error must stop the run, even where failed games count as lost.
        drew: The streams from which watched games drew.
        is_void: Whether games drew without seeds of their own, and so must be played again.
        made_generator: Whether the function set up a generator, which can be seeded from now on.
    """

    results: FloatArray
    error: BaseException | Failure | None = None
    is_fault: bool = False
    drew: frozenset[int] = frozenset()
    seconds: float = 0.0
    is_void: bool = False
    made_generator: bool = False


def play(evaluator: Evaluator, task: Task) -> Report:
    """Play a task up to its first error. Even Ctrl-C is reported, so that no game is lost."""
    if evaluator.is_compiled and (report := _play_compiled(evaluator, task)):
        return report
    if _OWN.get(id(evaluator)):  # Their variables may have been assigned since.
        _OWN[id(evaluator)] = own_generators(evaluator.function)
    returned: list[Any] = []
    start, error, drew = time.perf_counter(), None, set[int]()
    shared = task.home if task.home and task.home.thread != threading.get_ident() else None
    try:
        with plain_interrupts():
            _call(evaluator, task, {} if shared else noise.sources(_own(evaluator)), returned, drew)
    except BaseException as raised:
        error = raised
    seconds, made_generator = time.perf_counter() - start, _made_generator(evaluator)
    if shared and _generators(evaluator) != shared.generators:
        drew.add(0)
    is_fault = error is not None and not isinstance(error, Exception)
    if evaluator.batches and error is None and len(returned) != len(task.seeds):
        message = f"{evaluator.name} returned {len(returned)} values for {len(task.seeds)} pairs"
        return Report(evaluator.table([]), ValueError(message), is_fault=True)
    results = evaluator.table([] if evaluator.batches and error else returned)
    if len(results) < len(returned) and not (evaluator.batches and error):
        try:
            evaluator.numbers(returned[len(results)])
        except TypeError as malformed:
            error, is_fault = malformed, True
    is_void = bool(drew if shared else task.streams is not None and drew - task.streams)
    return Report(results, error, is_fault, frozenset(drew), seconds, is_void, made_generator)


def play_on_worker(evaluator: Evaluator, task: Task) -> Report:
    """Play a task, and give any error as plain data that can travel back."""
    report = play(evaluator, task)
    if isinstance(report.error, KeyboardInterrupt):
        raise report.error
    if not isinstance(report.error, BaseException):
        return report
    is_fault = report.is_fault and not isinstance(report.error, SystemExit)
    return report._replace(error=Failure.of(report.error), is_fault=is_fault)


def _play_compiled(evaluator: Evaluator, task: Task) -> Report | None:
    from .compiled import WrongShape, compiled_games  # Loads numba, so only on demand.

    results, seats = np.empty((len(task.seeds), len(task.players))), len(task.players)
    try:
        games = compiled_games(evaluator, task.players)
    except TypeError as error:
        return Report(results[:0], error, is_fault=True)
    if games is None:
        return None
    pools, sites = list(map(np.asarray, task.players)), [np.arange(len(results))] * seats
    games.play(pools, sites, task.seeds, 0, results[:0])  # Compiles, which is not to be timed.
    start = time.perf_counter()
    finished, raised = games.play(pools, sites, task.seeds, 0, results)
    is_fault = isinstance(raised, WrongShape)
    return Report(results[:finished], raised, is_fault, games.draws, time.perf_counter() - start)


def _call(
    evaluator: Evaluator,
    task: Task,
    sources: noise.Sources,
    returned: list[Any],
    drew: set[int],
) -> None:
    """Append each game's result to `returned`, and add the streams that were used to `drew`."""
    function = evaluator.function
    assert function is not None
    each = {} if evaluator.batches else sources
    if task.streams is not None:
        each = {stream: source for stream, source in each.items() if stream in task.streams}
    once = {stream: source for stream, source in sources.items() if stream not in each}
    if evaluator.batches:
        noise.seed_all(once, task.seeds[0])
    with noise.watching(once if task.watch else {}, drew):
        if evaluator.batches:
            returned.extend(function(list(zip(*task.players, strict=True))))
            return
        if task.watch and task.streams is None:
            function = noise.watching(each, drew)(function)
        results: Any = map(function, *task.players)
        if each:
            seedings = [source.seeding(task.seeds) for source in each.values()]
            results = map(operator.itemgetter(-1), zip(*seedings, results, strict=False))
        returned.extend(results)
    if len(returned) < len(task.seeds):  # `map` takes it for the end.
        raise StopIteration


def _own(evaluator: Evaluator) -> list[OwnGenerator]:
    """Return the generators of the user's own that the function holds in this process."""
    if id(evaluator) not in _OWN:
        _OWN[id(evaluator)] = own_generators(evaluator.function)
        _UNPLAYED.add(id(evaluator))
        weakref.finalize(evaluator, _UNPLAYED.discard, id(evaluator))
        weakref.finalize(evaluator, _OWN.pop, id(evaluator), None)
    return _OWN[id(evaluator)]


def _made_generator(evaluator: Evaluator) -> bool:
    """Return whether a function's first task has left it with more generators than it had."""
    known = len(_own(evaluator))
    if id(evaluator) in _UNPLAYED:
        _UNPLAYED.discard(id(evaluator))
        _OWN[id(evaluator)] = own_generators(evaluator.function)
    return len(_own(evaluator)) > known


def _generators(evaluator: Evaluator) -> bytes:
    own = list(map(state_of, _own(evaluator)))
    return pickle.dumps((random.getstate(), np.random.get_state(legacy=False), own))
