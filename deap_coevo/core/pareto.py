"""Pareto coevolution, in which each opponent is an objective of its own.

One player dominates another if it does better against some opponent and worse against none.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._support import checks
from .._support.arrays import BoolArray, FloatArray, IntArray
from ..model.outcomes import Outcomes, remembered
from ..model.population import Brood, Cohort
from ..model.species import UnsupportedError
from .arena import Arena
from .behaviors import Behaviors, behaviors, common_losses, comparable, one_objective
from .breeding import WholePopulation
from .credit import grades, shared_fitness
from .objectives import fronts
from .selection import best_first

_PAIRS_AT_ONCE = 128  # Their losses stay in the cache.
_ELDER = -1  # In place of a parent's site, for a player that is not new in this generation.


def dominance(arena: Arena, games: Outcomes) -> FloatArray:
    """Return a fitness that orders players by Pareto front, and within it by shared credit.

    The players that no other dominates get a fitness from 0 to 0.5, those that only they
    dominate from -1 to -0.5, and so on. With many opponents most players are in the first front,
    so the fraction, which grows with `graded_credit`, matters. Ficici and Pollack (2001).

    Example:
        >>> payoffs = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0]])
        >>> dominance(None, Outcomes(None, None, None, payoffs, direction=1)).tolist()
        [0.25, 0.5, -1.0]
    """
    groups = _behaviors(games)
    credit = shared_fitness(grades(games))
    return np.asarray(credit / (2 * credit.max() or 1) - fronts(groups.losses)[groups.row_of])


def distinctions(arena: Arena, games: Outcomes) -> FloatArray:
    """Return each player's credit for telling rivals apart, which is what makes a good test.

    Each rival is compared with the next in a random circle, and also with its parent if
    `ByDominance` has just bred it. A pair pays 1 in each direction, split among the players
    that gain more from the one than from the other. Ficici and Pollack (2001) compare all pairs.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> tests = next(Run(problems.NumbersGame(), methods.pareto((3, 50)), seed=1)).parasites
        >>> is_telling = np.ptp(tests.outcomes.payoffs, axis=1) > 0
        >>> np.array_equal(tests.fitness > 0, is_telling)
        True
    """
    by_rival = comparable(common_losses("distinctions", one_objective("distinctions", games)).T)
    circle = arena.rng.permutation(len(by_rival))
    children, parents = _families(arena.of(arena.rival), len(circle))
    pairs = np.array([np.append(circle, children), np.append(np.roll(circle, 1), parents)])
    claims = np.empty((by_rival.shape[1], 2, pairs.shape[1]), bool)
    for first in range(0, pairs.shape[1], _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        one, other = by_rival.take(pairs[:, some], axis=0)
        claims[:, 0, some], claims[:, 1, some] = (one < other).T, (one > other).T
    return shared_fitness(claims.reshape(len(claims), -1))


@dataclass(frozen=True)
class ByDominance(WholePopulation):
    """A breeding in which an established player gives way only to a child that dominates it.

    So no skill is traded for another, which is the rule for learners in DELPHI (de Jong and
    Pollack, 2004). Noise or many unrelated opponents make dominance too rare for that. When most
    changed children have both gained and lost against their parents, the fittest survive instead.

    Args:
        size: The number of players.
        gap: The share of them that are new children in each generation.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> method = methods.pareto(20, gap=0.25)
        >>> method.hosts.breeding
        ByDominance(size=20, gap=0.25)
        >>> int(next(Run(problems.NumbersGame(), method, seed=1)).broods.hosts.varies.sum())
        5
    """

    gap: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_probabilities(self, "gap")

    def plan(self, arena: Arena, cohort: Cohort) -> Brood:
        kept = self._survivors(arena, cohort)
        elders, parents = arena.rng.permutation(np.flatnonzero(kept)), np.arange(self.size)
        parents[~kept] = np.resize(elders, self.size - len(elders))
        arena.memory.arrays[f"parents of {arena.name}"] = np.where(kept, _ELDER, parents)
        return Brood(parents, arena.rng.choice(elders, self.size), ~kept, np.zeros_like(kept))

    def _survivors(self, arena: Arena, cohort: Cohort) -> BoolArray:
        from . import _comparisons  # Loads numba, so only on demand.

        if cohort.outcomes is None:
            raise UnsupportedError("ByDominance needs a pairing that plays games")
        losses, row_of, _ = _behaviors(cohort.outcomes)
        order, (children, parents) = (
            best_first(cohort.fitness, arena.rng),
            _families(arena, self.size),
        )
        new, old = losses.take(row_of[children], 0), losses.take(row_of[parents], 0)
        gained, lost = (new < old).any(axis=1), (new > old).any(axis=1)
        if len(children) and 2 * (gained & lost).sum() <= (gained | lost).sum():
            is_child = np.isin(order, children)
            survivors = _comparisons.successors(
                losses, row_of, order[~is_child][::-1].copy(), order[is_child]
            )
        else:
            newcomers = max(round(self.gap * self.size), int(self.gap > 0))
            survivors = order[: max(self.size - newcomers, 1)]
        return np.isin(np.arange(self.size), survivors)


@remembered
def _behaviors(games: Outcomes) -> Behaviors:
    return behaviors(common_losses("Pareto dominance", games))


def _families(arena: Arena, players: int) -> tuple[IntArray, IntArray]:
    """Return the sites of the children that `ByDominance` last planned, and of their parents."""
    parents = arena.memory.arrays.get(f"parents of {arena.name}", np.empty(0, np.intp))
    if len(parents) > players:  # Only a sample of the population has played.
        parents = parents[:0]
    children = np.flatnonzero(parents != _ELDER)
    return children, parents[children]
