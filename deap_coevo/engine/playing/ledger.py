"""What a run keeps about its calls from one generation to the next."""

import collections
import warnings
from dataclasses import dataclass, field, replace
from functools import partial

from ..._support.workers import Workers
from ...model.evaluator import Evaluator
from ...storage.generators import rewinds_generators
from .cache import Cache
from .tasks import Report, play_on_worker

_TASK_SECONDS = 0.02  # Long enough to hide a task's overhead, and short enough to lose.
_SENT_TASK_SECONDS = 0.1  # The same for one that travels to a worker.
_SECONDS_PER_WORKER = 0.004  # One process feeds all workers, so many need longer tasks.
_LARGEST_TASK = 4096
_MOST_COPIES = 256
_QUICK_SECONDS = 2e-4  # Copying and seeding take about a twentieth of this.
_FIRST_GAMES = 32


@dataclass
class Habits:
    """What a function's games have been like so far. This guides the tasks, and no result."""

    function: object
    rewinds: bool
    draws: frozenset[int] = frozenset()
    changes_players: bool = False
    games: int = 0
    seconds_a_game: float = 0.0


class Caller:
    """The workers that call one function, and the tasks that suit its habits."""

    def __init__(self, evaluator: Evaluator, habits: Habits) -> None:
        work = partial(play_on_worker, replace(evaluator, workers=1))
        self.workers = Workers(
            work, evaluator.workers, timeout=evaluator.timeout, name=evaluator.name, attempts=1
        )
        self.habits, self._one_by_one = habits, evaluator.timeout is not None

    def note(self, report: Report) -> None:
        """Learn from a finished task."""
        self.habits.draws |= report.drew
        self.workers.seeded |= report.is_void
        if games := len(report.results):
            self.note_time(games, report.seconds)

    def task_size(self, remaining: int, shareable: bool = False) -> int:
        """Return how many games the next task gets, so that all workers finish together."""
        if self._one_by_one:
            return 1
        sent = max(_SENT_TASK_SECONDS, _SECONDS_PER_WORKER * self.workers.count)
        seconds = _TASK_SECONDS if self.workers.in_process else sent
        timely = seconds / max(self.habits.seconds_a_game, 1e-9)
        share = remaining if self.workers.in_process else remaining / (3 * self.workers.count)
        games = self.habits.games
        unproven = _FIRST_GAMES * bool(games) if self.is_quick else min(4 * games, 16)
        proven = 128 * games if self.is_proven else unproven
        # Many copies at once keep the garbage collector busy.
        is_shared = self.is_quick and not self.habits.changes_players and shareable
        return max(1, int(min(timely, share, proven, _LARGEST_TASK if is_shared else _MOST_COPIES)))

    @property
    def is_quick(self) -> bool:
        """Whether games are played here, and so quickly that seeding each would dominate."""
        return self.habits.seconds_a_game < _QUICK_SECONDS and self.workers.in_process

    @property
    def is_proven(self) -> bool:
        """Whether enough games have been played to know what the function usually does."""
        return self.habits.games >= _FIRST_GAMES

    def is_brief(self, games: int) -> bool:
        """Return whether so many games would take less time than handing them out."""
        seconds = _TASK_SECONDS if self.workers.in_process else _SECONDS_PER_WORKER
        is_short = games * self.habits.seconds_a_game < seconds
        return self.is_proven and is_short and not self._one_by_one

    def note_time(self, games: int, seconds: float) -> None:
        """Learn the pace. A slow task shrinks the next ones at once, and they regrow slowly."""
        self.habits.games += games
        self.habits.seconds_a_game = max(seconds / games, 0.7 * self.habits.seconds_a_game)


@dataclass
class Ledger:
    """A run's workers and caches, and its work outside the generations.

    Attributes:
        measurements: Work done to watch the run.
        wasted: Calls whose result was lost to an error or an interruption. Budgets count them.
        caches: Those of the deterministic functions, by name.
        habits: Those of all functions, by name.
        last_selection: The last generation in which some evolving population's fitness varied.
    """

    measurements: collections.Counter[str] = field(default_factory=collections.Counter)
    wasted: int = 0
    caches: dict[str, Cache] = field(default_factory=dict)
    habits: dict[str, Habits] = field(default_factory=dict)
    last_selection: int | None = None
    _callers: dict[str, Caller] = field(default_factory=dict)
    _warned: set[str] = field(default_factory=set)

    def caller(self, evaluator: Evaluator) -> Caller:
        """Return the caller of a function, whose workers live until `close`."""
        if evaluator.name not in self._callers:
            known = self.habits.get(evaluator.name)
            if known is None or known.function is not evaluator.function:
                known = Habits(evaluator.function, rewinds_generators(evaluator.function))
                self.habits[evaluator.name] = known
            self._callers[evaluator.name] = Caller(evaluator, known)
        return self._callers[evaluator.name]

    def warn_once(self, topic: str, message: str) -> None:
        """Warn the first time that a run meets some trouble."""
        if topic not in self._warned:
            self._warned.add(topic)
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def close(self) -> None:
        """Stop the workers. They start again if they are needed."""
        while self._callers:
            self._callers.popitem()[1].workers.close()
