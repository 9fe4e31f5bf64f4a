"""The one generation loop."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..core import checks
from ..core.arena import Arena, Cohort, Memory, nan_last
from ..core.breeding import breed
from ..core.contracts import Problem
from ..core.method import Method
from ..core.seeding import Stream, resolve_seed, stream
from . import checkpoints
from .generation import Generation


class Run(Iterator[Generation]):
    """An endless iterator over the generations of one method on one problem.

    Without a `seed`, one is drawn from `random`. Each generation follows from the one
    before and the seed alone, so a run that is interrupted anywhere goes on unchanged.

    Attributes:
        latest: The last generation evaluated, or None before the first.
        log: Your own records, saved in checkpoints.
        measurements: Work done to watch the run, counted apart from its evaluations.
    """

    def __init__(self, problem: Problem, method: Method, seed: int | None = None) -> None:
        if not isinstance(problem, Problem):
            raise TypeError(f"problem must be an instance of Problem, got {problem!r}")
        if not isinstance(method, Method):
            raise TypeError(f"method must be a Method, as methods.named() returns, got {method!r}")
        method.check(problem)
        self.problem, self.method = problem, method
        self.seed = resolve_seed(seed)
        self._seed_was_given = seed is not None
        self.latest: Generation | None = None
        self.log: dict[str, Any] = {}
        self.measurements: Counter[str] = Counter()

    def __next__(self) -> Generation:
        try:
            self.latest = self._after(self.latest)
        except StopIteration as error:  # From a user's operator, it would end the run silently.
            raise RuntimeError("an operator raised StopIteration") from error
        return self.latest

    def _after(self, last: Generation | None) -> Generation:
        problem, method = self.problem, self.method
        number = last.number + 1 if last else 0
        rng = stream(self.seed, Stream.EVOLUTION, number)
        if last:
            hosts = breed(problem.hosts, last.hosts.genomes, last.broods[0], rng)
            parasites = breed(problem.parasites, last.parasites.genomes, last.broods[1], rng)
        else:
            hosts = method.hosts.breeding.start(problem.hosts, rng)
            parasites = method.parasites.breeding.start(problem.parasites, rng)

        players = problem.hosts.express(hosts, rng), problem.parasites.express(parasites, rng)
        arena = Arena(problem, *players, rng, last.memory.copy() if last else Memory())
        host_games = method.hosts.pairing(arena)
        parasite_games = method.parasites.pairing(arena, host_games)
        host_fitness = nan_last(method.hosts.fitness(arena, host_games))
        parasite_fitness = nan_last(method.parasites.fitness(arena, parasite_games))
        host_cohort = Cohort(problem.hosts, hosts, host_fitness, host_games)
        parasite_cohort = Cohort(problem.parasites, parasites, parasite_fitness, parasite_games)
        broods = (
            method.hosts.breeding.plan(arena, host_cohort),
            method.parasites.breeding.plan(arena, parasite_cohort),
        )
        return Generation(
            number=number,
            evaluations=arena.evaluations + (last.evaluations if last else 0),
            hosts=host_cohort,
            parasites=parasite_cohort,
            broods=broods,
            memory=arena.memory,
            problem=problem,
            seed=self.seed,
            measurements=self.measurements,
        )

    @property
    def completed(self) -> int:
        """The number of generations evaluated so far."""
        return self.latest.number + 1 if self.latest else 0

    def generations(
        self, total: int, checkpoint: str | os.PathLike[str] | None = None, interval: float = 30.0
    ) -> "Remaining":
        """Iterate until `total` generations are complete, counting those already run.

        A `checkpoint` is loaded now if it exists. It is saved between the passes of your
        loop: after the first, then every `interval` seconds, and after the last.
        """
        total = checks.whole("the number of generations", total, 0)
        if not interval >= 0:
            raise ValueError(f"interval must be at least 0 seconds, got {interval}")
        if checkpoint is not None and os.path.exists(checkpoint):
            self.load(checkpoint)
        return Remaining(self, total, checkpoint, interval)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint. An earlier one at `path` is replaced only by a complete one."""
        if self.latest is None:
            raise ValueError("there is nothing to save before the first generation")
        checkpoints.save(path, self.latest, self.method, self.log)

    def load(self, path: str | os.PathLike[str]) -> None:
        """Continue from a checkpoint of the same problem, method and seed.

        A run that was given no seed takes the checkpoint's.
        """
        seed = self.seed if self._seed_was_given else None
        self.latest, self.log = checkpoints.load(path, self.problem, self.method, seed)
        self.seed, self.measurements = self.latest.seed, self.latest.measurements


class Remaining(Iterator[Generation]):
    """The generations up to a total. Its length lets a progress bar show the time left."""

    def __init__(
        self, run: Run, total: int, checkpoint: str | os.PathLike[str] | None, interval: float
    ) -> None:
        self._run, self._total, self._checkpoint, self._interval = run, total, checkpoint, interval
        self._unsaved, self._due = False, time.monotonic()

    def __len__(self) -> int:
        return max(self._total - self._run.completed, 0)

    def __next__(self) -> Generation:
        due = not len(self) or time.monotonic() >= self._due
        if self._checkpoint is not None and self._unsaved and due:
            self._run.save(self._checkpoint)
            self._unsaved, self._due = False, time.monotonic() + self._interval
        if not len(self):
            raise StopIteration
        self._unsaved = True
        return next(self._run)
