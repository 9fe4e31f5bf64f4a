"""Plays and counts the games of one attempt at a generation, or of one measurement."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..._native import kernels
from ..._support.arrays import BoolArray, FloatArray, IntArray, has_nan
from ...model.contest import Seat
from ...model.evaluator import Evaluator
from ...model.journal import Counts, Journal, Round
from ...model.species import UnsupportedError
from .cache import Cache
from .dispatch import Dispatch, OverBudget
from .ledger import Ledger
from .rounds import OpenRound

_REPLAYS_OF_A_DRAWING_GAME = 16


class Limits(NamedTuple):
    """The most evaluations and calls that may be spent."""

    evaluations: float = math.inf
    calls: float = math.inf


class Waiting(BaseException):
    """Stops an attempt at a round whose games are to be played elsewhere."""

    def __init__(self, games: OpenRound) -> None:
        self.games = games


class Referee:
    """Answers requests for games from a journal and a cache, and plays only the rest.

    Args:
        journal: The results of earlier attempts. A measurement has none, and a cache of its own.
        limits: What this generation may spend.
        asking: Whether to raise `Waiting` instead of playing.
        on_progress: Called whenever results have been entered.
    """

    def __init__(
        self,
        rng: Generator,
        ledger: Ledger,
        journal: Journal | None = None,
        limits: Limits | None = None,
        asking: bool = False,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self.rng, self.ledger, self._measuring = rng, ledger, journal is None
        self._journal, self._limits = journal or Journal(), limits or Limits()
        self._asking, self._on_progress = asking, on_progress
        self._evaluations = self._direct_calls = self._invalid = self._rounds = 0
        self._wasted_before = ledger.wasted
        self._ever_valid: dict[str, BoolArray | bool] = {}

    @property
    def counts(self) -> Counts:
        """The work so far."""
        calls = self._journal.calls + self._direct_calls
        return Counts(self._evaluations, calls, self._invalid, self._journal.failed)

    def admit(self, games: int, calls: int = 0) -> None:
        """Count games and calls that are about to be made, unless they would pass a limit."""
        if self._evaluations + games > self._limits.evaluations:
            raise OverBudget("evaluations", self._evaluations + games)
        self._require_room(calls)
        self._evaluations += games
        self._direct_calls += calls

    def call(self, evaluator: Evaluator, seats: Sequence[Seat]) -> FloatArray:
        """Return a row of numbers for each game, from a user's function."""
        seed, number = int(self.rng.integers(2**62)), self._rounds
        entries = self._journal.round(number, len(seats[0].sites), sum(evaluator.widths))
        self._rounds += 1
        if evaluator.is_compiled and self._played_at_once(evaluator, seats, entries, seed):
            return entries.results
        if not entries.done.all():
            name = f"measuring {evaluator.name}" if self._measuring else evaluator.name
            cache = (
                self.ledger.caches.setdefault(name, Cache()) if evaluator.deterministic else None
            )
            games = OpenRound(number, evaluator, seats, entries, seed, cache)
            if len(games.missing):
                self._complete(games, is_first=cache is not None and not cache)
        return entries.results

    def inspect(self, source: str, results: NDArray[Any]) -> None:
        """Count the games without a valid result. The last axis has the numbers of one game."""
        if has_nan(results):
            invalid = np.isnan(results).reshape(-1, results.shape[-1])
            self._invalid += int(invalid.any(axis=1).sum())
            self._ever_valid[source] = self._ever_valid.get(source, False) | ~invalid.all(axis=0)
        else:
            self._ever_valid[source] = True

    def review(self, when: str) -> None:
        """Warn of invalid games, and refuse a generation in which a function gave nothing else."""
        if not self._invalid:
            return
        for source, valid in self._ever_valid.items():
            if not np.all(valid):
                self.ledger.wasted += self._journal.calls
                self.ledger.caches.pop(source, None)
                vars(self._journal).update(vars(Journal()))
                raise ValueError(
                    f"{source} gave NaN or failed in every game of {when}, "
                    "so there is nothing to select by"
                )
        self.ledger.warn_once(
            "invalid",
            f"{' or '.join(self._ever_valid)} gave NaN in {self._invalid:,} games of "
            f"{when}. Such games count as lost, and `invalid` in the log counts them.",
        )

    def _played_at_once(
        self, evaluator: Evaluator, seats: Sequence[Seat], entries: Round, seed: int
    ) -> bool:
        """Play a whole round of quick compiled games in one call, if nothing needs finer steps."""
        size, caller = len(entries.done), self.ledger.caller(evaluator)
        if self._asking or evaluator.deterministic or not caller.is_brief(size):
            return False
        _, pools, sites = zip(*seats, strict=True)
        games = kernels(f"{__package__}.compiled").compiled_games(evaluator, pools)
        if games is None or np.count_nonzero(entries.done):
            return False
        self._require_room(size)
        start = time.perf_counter()
        finished, error = games.play(pools, sites, np.arange(size), seed, entries.results)
        caller.note_time(size, time.perf_counter() - start)
        entries.done[:finished] = True
        self._journal.calls += finished
        return error is None

    def _complete(self, games: OpenRound, is_first: bool) -> None:
        evaluator = games.evaluator
        if self._asking:
            raise Waiting(games)
        if evaluator.function is None:
            raise UnsupportedError("this game has no play function; use run.ask() and run.tell()")
        replays = games.missing[:0] if self._measuring else games.replays()
        self._play(games, np.concatenate([games.missing, replays]))
        if is_first and self.ledger.caller(evaluator).habits.draws:
            # A function that draws is most likely noisy, though it may also seed itself.
            self._play(games, games.missing[:_REPLAYS_OF_A_DRAWING_GAME] + games.size)
        games.refuse_noise()

    def _play(self, games: OpenRound, indices: IntArray) -> None:
        self._require_room(len(indices))
        room = self._require_room if self._limits.calls < math.inf else None
        # A failed measurement costs the run's budget nothing.
        wasted = self.ledger.wasted
        try:
            Dispatch(games, self._journal, self.ledger, room, self._on_progress).play(indices)
        finally:
            if self._measuring:
                self.ledger.wasted = wasted

    def _require_room(self, calls: int) -> None:
        wasted = self.ledger.wasted - self._wasted_before
        if calls and (needed := self.counts.calls + wasted + calls) > self._limits.calls:
            raise OverBudget("calls", needed)
