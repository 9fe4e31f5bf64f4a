"""Pairings with opponents from earlier generations. Rosin and Belew (1997)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from .._support import checks
from .._support.arrays import Genomes, IntArray, joined
from ..model.outcomes import Outcomes
from ..model.species import UnsupportedError
from .arena import Arena
from .credit import exact_unit, grades
from .pairing import Pairing
from .selection import fittest


@dataclass(frozen=True)
class Archived:
    """A pairing in which all players also meet the fittest rivals of past generations.

    This is Rosin and Belew's "hall of fame". It keeps a population from forgetting how to beat
    opponents that have died out. Each generation adds one rival to the archive.

    Args:
        pairing: Plays the games against the present rivals.
        count: How many archived rivals are drawn in each generation.
        capacity: The size of the archive, which then keeps a uniform sample of the past.

    Example:
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import breeding, fitness, pairing
        >>> side = Side(Archived(pairing.Sampled(2), 3), fitness.mean_payoff, breeding.Redraw(10))
        >>> *_, last = Run(problems.NumbersGame(), Method(side), seed=1).generations(5)
        >>> last.hosts.outcomes.payoffs.shape
        (10, 5)
    """

    pairing: Pairing
    count: int
    capacity: int = 1000

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.size("the number of archived opponents", self.count))
        checks.set_fields(self, capacity=checks.size("capacity", self.capacity))

    @property
    def needs(self) -> tuple[str, ...]:
        """What the inner pairing needs."""
        return getattr(self.pairing, "needs", ())

    def __call__(self, arena: Arena) -> Outcomes:
        games, past = self.pairing(arena), self._sample(arena)
        return games if past is None else _extended(games, arena.play(arena.players, past, None))

    @property
    def _key(self) -> str:
        """The place in memory, which differs from that of any archive within this one."""
        return f"outer {self.pairing._key}" if isinstance(self.pairing, Archived) else "archive"

    def _sample(self, arena: Arena) -> Genomes | None:
        """Archive the last generation's fittest rival, and draw from all so far."""
        if arena.previous is None:
            return None
        last, shelf, rng = arena.previous[arena.rival], arena.memory.genomes[arena.rival], arena.rng
        archive = last.genomes[fittest(last.fitness, rng)]
        if self._key in shelf:
            archive = joined(shelf[self._key], archive)
        if len(archive) > self.capacity:
            # Reservoir sampling: each generation so far is equally likely to stay.
            dropped = min(int(rng.integers(arena.number)), self.capacity)
            archive = archive[np.delete(np.arange(len(archive)), dropped)]
        shelf[self._key] = archive
        drawn = rng.choice(len(archive), min(self.count, len(archive)), replace=False)
        return last.species.express(archive[drawn], rng)


def _extended(games: Outcomes, more: Outcomes) -> Outcomes:
    """Return games together with more that the same players had against a whole pool."""
    opponents, both = games.opponents, (games, more)
    if not games.values.size:
        return more
    if opponents is not None:
        added = len(games.pool) + np.arange(len(more.pool))
        opponents = np.hstack([opponents, np.tile(added, (len(opponents), 1))])
    stack: Any = np.ma.concatenate if np.ma.isMaskedArray(games.values) else np.concatenate
    valid = [
        np.ones(each.values.shape[:2], bool) if each.valid is None else each.valid for each in both
    ]
    return Outcomes(
        games.players,
        joined(games.pool, more.pool),
        opponents,
        stack([games.payoffs if more.direction > 0 else games.losses, more.values], axis=1),
        direction=more.direction,
        results=np.concatenate([games.results, more.results], axis=1),
        valid=None if games.valid is more.valid is None else np.hstack(valid),
    )


@dataclass(frozen=True)
class SharedSample:
    """A pairing in which all players meet the same rivals, chosen to beat different opponents.

    The choice goes by the rivals' latest games: this generation's if they have played, and
    otherwise the last one's. Both populations must therefore use this pairing.

    Args:
        count: The number of rivals in the sample.

    Example:
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import breeding, fitness
        >>> side = Side(SharedSample(3), fitness.graded_credit, breeding.Redraw(10))
        >>> len(next(Run(problems.NumbersGame(), Method(side), seed=1)).hosts.outcomes.pool)
        3
    """

    count: int

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.size("the number of opponents", self.count))

    def __call__(self, arena: Arena) -> Outcomes:
        games = arena.play(arena.players, self._rivals(arena), None)
        arena.memory.arrays[f"wins of {arena.name}"] = grades(games)
        return games

    def _rivals(self, arena: Arena) -> Any:
        rng = arena.rng
        if arena.rival in arena.outcomes:
            if arena.played.opponents is not None:
                raise UnsupportedError("SharedSample needs all rivals to meet the same opponents")
            return arena.rivals[_shared_sample(grades(arena.played), self.count, rng)]
        if arena.previous is None:
            return arena.rivals[rng.permutation(len(arena.rivals))[: self.count]]
        if f"wins of {arena.rival}" not in arena.memory.arrays:
            raise UnsupportedError("SharedSample must be the pairing of the second population too")
        last, wins = arena.previous[arena.rival], arena.memory.arrays[f"wins of {arena.rival}"]
        return last.species.express(last.genomes[_shared_sample(wins, self.count, rng)], rng)


def _shared_sample(wins: IntArray, count: int, rng: Generator) -> IntArray:
    """Choose rows that beat different opponents, one at a time, with ties in random order.

    A win is worth 1 / (1 + n), where n of the rows already chosen beat that opponent too.
    A grade below the best counts as that fraction of a win.
    """
    order = rng.permutation(len(wins))
    rows, beaten = wins.take(order, 0), np.zeros(wins.shape[1], np.int64)
    unit, best = exact_unit(wins.shape[1]), max(rows.max(initial=0), 1)
    chosen: list[int] = []
    for _ in range(min(count, len(wins))):
        worth = rows @ (unit // (best + beaten))
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        beaten += rows[chosen[-1]]
    return order[chosen]
