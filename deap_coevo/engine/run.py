"""A run: the generations of one method on one problem, from one seed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from .._support import checks
from .._support.seeding import Stream, adopted, resolve_seed, stream
from .._support.workers import plain_interrupts
from ..core.method import Method
from ..model.contest import Playable
from ..model.evaluator import parsed
from ..model.journal import Counts, Pending
from ..model.population import Populations
from ..model.problem import Problem
from ..model.species import UnsupportedError
from . import loop
from .generation import Generation
from .playing import Ledger, Limits, Match, OpenRound, OverBudget, Referee, Waiting
from .remaining import Remaining, watched
from .resuming import Path, Saver

if TYPE_CHECKING:
    from .solutions import Solution


class Run(Iterator[Generation]):
    """An endless iterator over the generations of one method on one problem.

    Each generation follows from the one before and the seed alone, so a run that is
    interrupted anywhere goes on unchanged.

    Args:
        problem: A `Game`, a `ToolboxProblem` or any `Problem`.
        method: One from `deap_coevo.methods`, or a `Method` of your own.
        seed: By default, one is drawn from `random`.

    Attributes:
        latest: The last generation evaluated, or None before the first.
        log: A dict for your own records, which checkpoints keep.
        before_saving: Functions to call before each checkpoint, to keep other files in step.
        after_loop: Functions to call when a loop over `generations` or `within` ends in any way.

    Example:
        >>> from deap_coevo import methods, problems
        >>> run = Run(problems.NumbersGame(), methods.spatial_coevolution((10, 10)), seed=1)
        >>> [generation.evaluations for generation in run.generations(3)]
        [900, 1800, 2700]
    """

    def __init__(self, problem: Playable, method: Method, seed: int | None = None) -> None:
        if isinstance(problem, type) or not isinstance(problem, Playable):
            raise TypeError(f"problem must be a Game or an instance of Problem, got {problem!r}")
        if not isinstance(method, Method):
            raise TypeError(f"method must be a Method, as methods.named() returns, got {method!r}")
        self.problem: Any = problem
        is_made_for_it = getattr(problem, "has_one_toolbox", False)
        self.self_play = method.self_play or (method.suits_self_play and is_made_for_it)
        self.method, self.contest = method, problem.contest(self.self_play)
        self.sides = method.sides(self.contest)
        self.seed = resolve_seed(seed)
        self.latest: Generation | None = None
        self.log: dict[str, Any] = {}
        self.before_saving: list[Callable[[], None]] = []
        self.after_loop: list[Callable[[], None]] = []
        self.ledger = Ledger()
        self.pending: Pending | None = None
        self.saver = Saver(self, seed_was_given=seed is not None)
        self._asked: OpenRound | None = None

    @property
    def completed(self) -> int:
        """The number of generations evaluated so far."""
        return self.latest.number + 1 if self.latest else 0

    @property
    def measurements(self) -> Counter[str]:
        """The work done to watch the run, counted apart from its evaluations."""
        return self.ledger.measurements

    def __next__(self) -> Generation:
        return self._attempt()

    def generations(
        self,
        total: int,
        checkpoint: Path | None = None,
        interval: float = 2.0,
        *,
        budget: int | None = None,
        allow_changes: bool = False,
    ) -> Remaining:
        """Iterate until `total` generations are complete, counting those already run.

        Args:
            total: The number of generations, of which the first is number 0.
            checkpoint: A file to go on from if it is further along, and to save to. It is saved
                as the games are played, and however your loop ends.
            interval: The least number of seconds between two saves while the run goes on.
            budget: The most real calls of your function in the whole run, resumes included.
                The run ends before a generation that would need more.
            allow_changes: Go on from the checkpoint even though your code or data have changed.

        Returns:
            An iterator whose length lets a progress bar show the time left.
        """
        total = checks.whole("the number of generations", total, 0)
        limits = Limits(calls=math.inf if budget is None else checks.whole("budget", budget))
        if not interval >= 0:
            raise ValueError(f"interval must be at least 0 seconds, got {interval}")
        if checkpoint is not None:
            self.saver.resume(checkpoint, total, allow_changes)
        return Remaining(self, lambda save: self._within(limits, save), total, checkpoint, interval)

    def within(self, evaluations: int) -> Iterator[Generation]:
        """Iterate for as long as the run stays within a budget. No game is played past it.

        Args:
            evaluations: The most games in the whole run, and the most calls of your functions.
        """
        budget = checks.whole("evaluations", evaluations)
        return watched(self, iter(lambda: self._within(Limits(budget, budget)), None))

    def ask(self) -> list[Match]:
        """Return the games that are still open, to be played anywhere and given to `tell`.

        Asking again gives the same games, less those that were told. The list is empty only
        if a generation needed no new games, and so was completed at once.

        Example:
            >>> import deap_coevo as coevo
            >>> game = coevo.Game(None, {"number": coevo.species.Reals(2, 0, 1)})
            >>> run = coevo.Run(game, coevo.methods.multispecies(20), seed=1)
            >>> while run.completed < 3:
            ...     for match in run.ask():
            ...         run.tell(match.id, sum(*match.players))
            >>> run.latest.calls
            60
        """
        if isinstance(self.problem, Problem):
            raise UnsupportedError("a Problem plays its own games; ask and tell need a Game")
        games = self._open_round()
        if games is None:
            return []
        missing = games.missing[~games.entries.done[games.missing]]
        lineups, seeds = games.players(missing), games.seeds(missing).tolist()
        prefix = f"{self.seed}-{self.completed}-{games.number}"
        return [
            Match(f"{prefix}-{game}", players, seed, games.evaluator.name)
            for game, players, seed in zip(missing, lineups, seeds, strict=True)
        ]

    def tell(self, id: str, result: Any) -> None:
        """Give the result of one game from `ask`. The last one completes the generation.

        Args:
            id: The `id` of the match, from this process or from before a restart.
            result: What the game's function would have returned. Numbers may be given as text,
                and NaN counts as lost.

        Raises:
            ValueError: If the game is unknown or was told already. Nothing is changed.
            TypeError: If the result has the wrong form. Nothing is changed.
        """
        parts = str(id).strip().split("-")
        if len(parts) != 4 or not all(part.isdecimal() for part in parts):
            raise ValueError(f"unknown game {id!r}; give the id of a match from ask()")
        seed, generation, number, game = map(int, parts)
        if seed != self.seed:
            raise ValueError(
                f"the game {id!r} belongs to a run with the seed {seed}, and this one has the seed "
                f"{self.seed}; load that run's checkpoint, or give its seed"
            )
        games = self._open_round() if generation == self.completed else None
        is_past = generation < self.completed or (games is not None and number < games.number)
        if not is_past and (games is None or number > games.number or game >= games.size):
            raise ValueError(f"unknown game {id!r}; this run has not asked for it")
        if is_past or games is None or games.entries.done[game]:
            raise ValueError(f"the game {id!r} was told already, and its first result stands")
        try:
            numbers = games.evaluator.numbers(parsed(result))
        except TypeError as error:
            raise TypeError(f"the result of the game {id!r} is malformed: {error}") from None
        games.enter(np.array([game]), np.array([numbers]))
        assert self.pending is not None
        self.pending.journal.calls += 1
        if games.entries.done.all():
            self._asked = None
            self._open_round()

    def solution(
        self, concept: str, games: int | None = None, play: Callable[..., Any] | None = None
    ) -> Populations[Solution]:
        """Return the answer so far, from a playoff among past and present champions.

        It needs no objective score. Its games count in `measurements`, and never change the run.

        Args:
            concept: "nash" for the best mixture in a zero-sum game of two seats, "maximin" for
                the best worst case, or "rating" for a ranking by mean payoff in any game.
            games: The most games to play. By default, a quarter as many as the run has played,
                but from 2,500 to 40,000.
            play: A function to play them in place of the game's own, which ask and tell need.

        Returns:
            For each population's name, its `individuals` and their `weights`, the heaviest first.

        Raises:
            UnsupportedError: If the concept does not fit the game.

        Example:
            >>> from deap_coevo import methods, problems
            >>> run = Run(problems.NumbersGame(), methods.spatial_coevolution((5, 5)), seed=1)
            >>> _ = list(run.generations(10))
            >>> best = run.solution("rating")["hosts"].individuals[0]
        """
        from .solutions import solve

        return solve(self.latest, concept, games, play)

    def save(self, path: Path) -> None:
        """Write a checkpoint, with the finished games of the generation in progress.

        An earlier file at `path` is replaced only by a complete one.
        """
        self.saver.save(path)

    def load(self, path: Path, *, allow_changes: bool = False) -> None:
        """Go on from a checkpoint of the same problem, method and seed.

        A new run that was given no seed takes the checkpoint's.

        Args:
            path: The checkpoint.
            allow_changes: Go on even though your code or data have changed since it was saved.
        """
        self.saver.load(path, allow_changes)

    def __repr__(self) -> str:
        state = f"{self.completed:,} generations, {self._total.evaluations:,} games"
        names = ", ".join(self.contest.species)
        return f"Run({type(self.problem).__name__} of {names}; seed {self.seed}; {state})"

    @property
    def _total(self) -> Counts:
        return self.latest.total if self.latest else Counts()

    def _attempt(self, **options: Any) -> Generation:
        """Complete the next generation, or leave what it has so far in `pending`."""
        rng = stream(self.seed, Stream.EVOLUTION, self.completed)
        self._asked, self.saver.before = None, (None, None)  # Its games may be large.
        try:
            with plain_interrupts(), adopted(self.saver.generators, self.seed, self.completed):
                if self.pending is None:
                    with self.contest.seeded(self.seed, Stream.USERS, self.completed, 0):
                        self.pending = loop.breed(self.contest, self.sides, self.latest, rng)
                else:
                    rng.bit_generator.state = self.pending.rng_state
                referee = Referee(rng, self.ledger, self.pending.journal, **options)
                with self.contest.seeded(self.seed, Stream.USERS, self.completed, 1):
                    generation = loop.evaluate(
                        self.contest, self.sides, self.latest, self.pending, referee, self.seed
                    )
        except StopIteration as error:  # From a user's function, it would end the run silently.
            raise RuntimeError("one of the run's functions raised StopIteration") from error
        self.saver.before = self.latest, self.pending
        self.latest, self.pending = generation, None
        return generation

    def _within(
        self, budget: Limits, on_progress: Callable[[], None] = lambda: None
    ) -> Generation | None:
        """Return the next generation, or None if the run's budget does not cover it."""
        spent = self._total
        limits = Limits(
            budget.evaluations - spent.evaluations, budget.calls - spent.calls - self.ledger.wasted
        )
        # A generation of several rounds is not begun if, like the last, it could not be finished.
        last = self.latest.spent if self.latest else Counts()
        if last.evaluations > limits.evaluations or (
            last.calls > limits.calls and not self.ledger.caches
        ):
            return None
        try:
            return self._attempt(limits=limits, on_progress=on_progress)
        except OverBudget as over:
            if self.latest is None:
                raise ValueError(
                    f"the first generation takes {over.needed:,} {over.unit} or more, "
                    f"more than the budget of {min(budget):,}"
                ) from None
            return None

    def _open_round(self) -> OpenRound | None:
        """Return the round that waits for results, or None if the generation was completed."""
        rounds = self.pending.journal.rounds if self.pending else ()
        if self._asked is None or not any(each is self._asked.entries for each in rounds):
            try:
                self._attempt(asking=True)
            except Waiting as waiting:
                self._asked = waiting.games
        return self._asked
