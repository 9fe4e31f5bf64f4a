"""Boosting-style reweighting of fixed cases. A case's weight is its fitness as a parasite.

Freund and Schapire (1997), with Drucker's (1997) scaling of real losses. No ensemble is built.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._support import checks
from .._support.arrays import FloatArray
from ..model.outcomes import Outcomes
from ..model.population import nan_last
from ..model.species import UnsupportedError
from .arena import Arena
from .behaviors import one_objective
from .fitness import mean_payoff, unit_scaled
from .objectives import ranked
from .pairing import no_games
from .selection import fittest


@dataclass(frozen=True)
class WeightedSample:
    """A pairing in which all players meet rivals that are drawn by their `boosted_weights`.

    Args:
        count: The number of draws, in which a heavy rival may come up more than once.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> method = methods.boosting(10, cases=3, training_set=50, round_length=2)
        >>> first, second = Run(problems.NumbersGame(), method, seed=1).generations(2)
        >>> method.hosts.pairing, len(first.hosts.outcomes.pool)
        (WeightedSample(count=3), 3)
    """

    count: int

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.size("the number of opponents", self.count))

    def __call__(self, arena: Arena) -> Outcomes:
        weights = _weights(arena.of(arena.rival))
        drawn = arena.rng.choice(len(weights), self.count, p=weights / weights.sum())
        return arena.play(arena.players, arena.rivals[drawn], None)


@dataclass(frozen=True)
class BestOfRound:
    """A pairing in which every player meets the best rival, once at the end of each round.

    The best rival is the one with the highest mean payoff in this generation.

    Args:
        generations: The length of a round.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> method = methods.boosting(10, cases=3, training_set=50, round_length=2)
        >>> first, second = Run(problems.NumbersGame(), method, seed=1).generations(2)
        >>> first.parasites.outcomes.payoffs.shape, second.parasites.outcomes.payoffs.shape
        ((50, 0), (50, 1))
    """

    generations: int

    def __post_init__(self) -> None:
        checks.set_fields(self, generations=checks.whole("a round's generations", self.generations))

    def __call__(self, arena: Arena) -> Outcomes:
        if (arena.number + 1) % self.generations:
            return no_games(arena)
        best = fittest(ranked(nan_last(mean_payoff(arena, arena.played))), arena.rng)
        return arena.play(arena.players, arena.rivals[best], None)


def boosted_weights(arena: Arena, games: Outcomes) -> FloatArray:
    """Return the players' weights, shifted to those that gained most from the rival they met.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> method = methods.boosting(10, cases=3, training_set=50, round_length=2)
        >>> first, second = Run(problems.NumbersGame(), method, seed=1).generations(2)
        >>> first.parasites.fitness[:2].tolist()  # Equal, until the first round ends.
        [0.02, 0.02]
    """
    weights = _weights(arena)
    for payoffs in nan_last(one_objective("boosted_weights", games).payoffs).T:
        weights = reweighted(weights, payoffs)
    return weights


def reweighted(weights: FloatArray, losses: FloatArray) -> FloatArray:
    """Return the weights after one round of AdaBoost, with losses scaled from 0 to 1.

    A weighted loss of 0, or of one half or more, starts again from equal weights.
    """
    scaled = unit_scaled(losses, losses)
    error = (weights * scaled).sum() / weights.sum()
    if not 0 < error < 0.5:
        return np.full(len(weights), 1 / len(weights))
    # Linear where Drucker has a power, whose last bit would depend on the CPU.
    beta = error / (1 - error)
    updated = weights * (beta + (1 - beta) * scaled)
    return np.asarray(updated / updated.sum())


def _weights(arena: Arena) -> FloatArray:
    """Return the weights that a population had in the last generation."""
    if arena.previous is None:
        return np.full(len(arena.players), 1 / len(arena.players))
    weights = arena.previous[arena.name].fitness
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise UnsupportedError("WeightedSample needs boosted_weights as the rivals' fitness")
    return weights
