"""Gets the games of one round played, in this process or on workers."""

import contextlib
import gc
from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..._support.arrays import FloatArray, IntArray
from ..._support.bars import late_bar
from ..._support.seeding import seeded_globals
from ..._support.workers import ATTEMPTS, Failure
from ...model.journal import Journal
from .ledger import Ledger
from .rounds import OpenRound
from .tasks import Home, Report, Task, play


class OverBudget(BaseException):
    """Stops an attempt before games that would pass a limit. No part may catch it."""

    def __init__(self, unit: str, needed: int) -> None:
        self.unit, self.needed = unit, needed


@contextlib.contextmanager
def _without_collection(wanted: bool) -> Iterator[None]:
    """Keep Python's collector of cycles from running for a moment."""
    pause = wanted and gc.isenabled()
    try:
        if pause:
            gc.disable()
        yield
    finally:
        if pause:
            gc.enable()


class Dispatch(Iterator[Task]):
    """Cuts games into tasks, and enters each result in the journal as it arrives.

    Every game has a seed of its own, so no result depends on how the games were cut or where
    they were played. Under a budget, `require_room` raises unless it covers so many more calls.

    Seeding each game and copying its players would dominate a quick game. So once a quick
    function has been watched for a while, a task has one copy of each individual, and seeds only
    the generators in use. If that turns out to be too little, it is played again with care.
    """

    def __init__(
        self,
        games: OpenRound,
        journal: Journal,
        ledger: Ledger,
        require_room: Callable[[int], None] | None,
        on_progress: Callable[[], None],
    ) -> None:
        self._round, self._journal, self._ledger = games, journal, ledger
        self._require_room, self._on_progress = require_room, on_progress
        self._evaluator, self._caller = games.evaluator, ledger.caller(games.evaluator)
        self._queue: deque[IntArray] = deque()
        self._sent: dict[int, tuple[IntArray, Task]] = {}
        self._tasks = self._open = 0
        self._home: Home | None = None
        self._attempts: Counter[int] = Counter()
        self._errors: list[tuple[int, BaseException]] = []
        self._over_budget: BaseException | None = None
        self._unchanged: tuple[list[Callable[[], bool]], bool] = [], False

    def play(self, games: IntArray) -> None:
        """Play these games. After an error, keep those in flight, and then raise it."""
        self._queue.extend(self._batches(games) if self._evaluator.batches else [games])
        self._open = len(games)
        with seeded_globals(0), late_bar(self._evaluator.name, len(games), "game") as show:

            def progress() -> None:
                show(len(games) - self._open)
                self._on_progress()

            try:
                self._play_all(progress)
            finally:  # What Ctrl-C has cut short may have been called all the same.
                self._ledger.wasted += sum(len(each) for each, _ in self._sent.values())
        if self._errors:
            game, error = min(self._errors, key=lambda each: each[0])
            if isinstance(error, Exception):
                where = "the batch that starts with" if self._evaluator.batches else "the game of"
                error.add_note(
                    f"Raised by {self._evaluator.name} in {where} {self._round.describe(game)}."
                )
            raise error
        if self._over_budget:
            raise self._over_budget

    def __next__(self) -> Task:
        """Return the next task. There may be more after the last, if games must be repeated."""
        if not self._queue or self._errors or self._over_budget:
            raise StopIteration
        caller, habits, batched = self._caller, self._caller.habits, self._evaluator.batches
        games = self._queue.popleft()
        size = len(games) if batched else caller.task_size(len(games), not self._require_room)
        if size < len(games):
            self._queue.appendleft(games[size:])
            games = games[:size]
        may_hurry = caller.is_quick and not (batched or self._require_room)
        hurried = may_hurry and caller.is_proven
        streams = habits.draws if hurried and not habits.rewinds else None
        shared = hurried and not habits.changes_players
        watch = may_hurry or (self._evaluator.deterministic and not habits.draws)
        task = Task((), self._round.seeds(games), streams, watch, self._home)
        loans = self._round.loans(games, shared)
        if may_hurry and not habits.changes_players:
            self._unchanged = [loan.watch() for loan in loans], shared
        self._sent[self._tasks] = games, task
        self._tasks += 1
        return task._replace(players=[loan.players for loan in loans])

    def _batches(self, games: IntArray) -> list[IntArray]:
        """Cut at places that depend only on the round, since a batch has a single seed."""
        length = -(-self._round.size // self._evaluator.batches)
        return np.split(games, np.flatnonzero(np.diff(games // length)) + 1)

    def _play_all(self, progress: Callable[[], None]) -> None:
        caller, workers = self._caller, self._caller.workers
        if workers.in_process:
            while self._queue and not (self._errors or self._over_budget):
                # A quick task's copies are soon gone, and would only set off full collections.
                with _without_collection(caller.is_quick and caller.is_proven):
                    report = play(self._evaluator, next(self))
                    self._enter(*self._sent.popitem()[1], report)
                if not self._errors:  # A call that was cut short leaves nothing fit to save.
                    progress()
            return
        self._home = Home(self._evaluator)
        reports: Any = workers.run(self, while_waiting=progress)
        with contextlib.closing(reports):
            for index, report in reports:
                self._enter(*self._sent.pop(index), report)
                progress()

    def _enter(self, games: IntArray, task: Task, report: Report | Failure) -> None:
        if isinstance(report, Failure):
            self._lose(games, report)
            return
        done = len(report.results)
        self._caller.note(report)
        (checks, shared), self._unchanged = self._unchanged, ([], False)
        changed = not all(is_unchanged() for is_unchanged in checks)
        self._caller.habits.changes_players |= changed
        # Not forever, since a pool may start a new process for every task.
        is_unseeded = report.made_generator and self._may_try_again(games)
        if report.is_void or is_unseeded or (changed and shared):
            called = len(games) if self._evaluator.batches else done + (report.error is not None)
            self._repeat([games], called)
            if isinstance(report.error, KeyboardInterrupt):
                raise report.error
            return
        self._record(games[:done], report.results[:done])
        if report.error is not None:
            failed = len(games) if self._evaluator.batches else done + 1
            self._fail(games[done:failed], report.error, report.is_fault)
            if failed < len(games):
                self._queue.append(games[failed:])

    def _lose(self, games: IntArray, failure: Failure) -> None:
        """Deal with a task whose worker died or ran out of time."""
        if len(games) > 1 and not self._evaluator.batches:
            self._repeat(list(games[:, None]), len(games))  # One by one, to find the culprit.
            return
        if self._may_try_again(games) and failure.died:
            self._repeat([games], len(games))
        else:
            self._fail(games, failure, is_fault=False)

    def _may_try_again(self, games: IntArray) -> bool:
        self._attempts[int(games[0])] += 1
        return self._attempts[int(games[0])] < ATTEMPTS

    def _repeat(self, tasks: list[IntArray], wasted: int) -> None:
        self._ledger.wasted += wasted
        self._queue.extendleft(tasks)
        try:
            if self._require_room:
                self._require_room(self._open)
        except OverBudget as over:
            self._over_budget = over

    def _record(self, games: IntArray, results: FloatArray) -> None:
        self._round.enter(games, results)
        self._journal.calls += len(games)
        self._open -= len(games)

    def _fail(self, games: IntArray, cause: BaseException | Failure, is_fault: bool) -> None:
        error = cause.exception() if isinstance(cause, Failure) else cause
        if is_fault or self._evaluator.on_error == "raise":
            self._ledger.wasted += len(games)
            self._errors.append((int(games[0]), error))
            return
        self._record(games, np.full((len(games), sum(self._evaluator.widths)), np.nan))
        self._journal.failed += len(games)
        self._ledger.warn_once(
            "invalid",
            f"{self._evaluator.name} failed with {error!r:.200} in the game of "
            f"{self._round.describe(int(games[0]))}. Failed games count as lost.",
        )
