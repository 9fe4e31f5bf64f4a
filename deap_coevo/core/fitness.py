"""How outcomes become fitness. More is always better.

Every function here takes the `Arena` and one population's `Outcomes`, and returns a fitness for
each of its players. The examples give their outcomes as a table of payoffs, with a row for each
player and a column for each rival.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import FloatArray
from ..model.outcomes import Outcomes, is_padded
from ..model.species import UnsupportedError
from .arena import Arena
from .credit import entropy_fitness, grades, shared_fitness
from .objectives import ranked

FitnessFunction = Callable[[Arena, Outcomes], FloatArray]
Part = TypeVar("Part")


def needs(*abilities: str) -> Callable[[Part], Part]:
    """Return a decorator that declares what a part needs, so that a run can refuse it early.

    Args:
        abilities: Any of "solved", "difficulty" and "score".

    Example:
        >>> @needs("solved")
        ... def wins(arena, games):
        ...     return arena.wins(games).sum(axis=1)
        >>> wins.needs
        ('solved',)
    """

    def declare(part: Part) -> Part:
        setattr(part, "needs", abilities)  # noqa: B010
        return part

    return declare


def mean_payoff(arena: Arena, games: Outcomes) -> FloatArray:
    """Return each player's mean payoff, or a row of means if it has several objectives.

    Example:
        >>> games = Outcomes(None, None, None, np.array([[1, 3], [0, 9]]), direction=1)
        >>> mean_payoff(None, games).tolist()
        [2.0, 4.5]
    """
    return games.direction * _row_means(games.values)


def mean_grade(arena: Arena, games: Outcomes) -> FloatArray:
    """Return each player's mean grade, which no single extreme payoff can dominate.

    The grade of a game is the place of its payoff among all the distinct payoffs that the
    population has had in this generation, from 0 for the worst.

    Example:
        >>> games = Outcomes(None, None, None, np.array([[1, 3], [0, 900]]), direction=1)
        >>> mean_grade(None, games).tolist()
        [1.5, 1.5]
    """
    return _mean_of_played(grades(games), games)


def indifferent(arena: Arena, games: Outcomes) -> FloatArray:
    """Return a fitness of 0 for every player, so that selection is left to chance.

    Example:
        >>> indifferent(None, Outcomes(None, None, None, np.eye(2))).tolist()
        [0.0, 0.0]
    """
    return np.zeros(len(games.values))


@needs("solved")
def shared_credit(arena: Arena, games: Outcomes) -> FloatArray:
    """Return each player's credit under resource sharing, as Mitchell (2006) uses it.

    Each rival is worth 1, split equally among the players that beat it, so a player gains most
    by solving what few others can. If hardly any game counts as solved, use `graded_credit`.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> method = methods.nonspatial_sharing(50, cases=3)
        >>> method.hosts.fitness is shared_credit
        True
        >>> first = next(Run(problems.CountingOnes(), method, seed=1))
        >>> round(float(first.hosts.fitness.sum()), 6)
        3.0
    """
    return shared_fitness(arena.wins(games), games.opponents)


def graded_credit(arena: Arena, games: Outcomes) -> FloatArray:
    """Return each player's credit under competitive fitness sharing, for any payoffs.

    Each rival is worth 1, split in proportion to the players' grades against it, which
    `mean_grade` defines. Where games are only won or lost, this is `shared_credit`. Otherwise a
    near miss earns something too. Rosin and Belew (1997).

    Example:
        >>> games = Outcomes(None, None, None, np.array([[-1, -9], [-1, -5]]), direction=1)
        >>> graded_credit(None, games).tolist()
        [0.5, 1.5]
    """
    return shared_fitness(grades(games), games.opponents)


@needs("solved")
def defeat_rate(arena: Arena, games: Outcomes) -> FloatArray:
    """Return the share of its games that each player has won, by the problem's `solved`.

    Example:
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import breeding, pairing
        >>> method = Method(Side(pairing.all_parasites, defeat_rate, breeding.Fixed(2)))
        >>> next(Run(problems.CountingOnes(), method)).hosts.fitness.tolist()  # A draw solves.
        [1.0, 1.0]
    """
    return _mean_of_played(arena.wins(games), games)


@dataclass(frozen=True)
class ReducedVirulence:
    """A fitness that is highest for players who do somewhat less well than the best.

    It keeps a population from outrunning its rivals, who would then all lose alike. With x as a
    player's share of the best score, the fitness is 2x / virulence - (x / virulence)^2. Scores
    count from 0, or from the worst if that is negative. Cartlidge and Bullock (2004).

    Args:
        virulence: The share of the best score at which a player is fittest.
        score: The fitness function that gives the scores.

    Example:
        >>> games = Outcomes(None, None, None, np.array([[0, 0], [1, 0], [1, 1]]), direction=1)
        >>> ReducedVirulence(0.5)(None, games).tolist()
        [0.0, 1.0, 0.0]
    """

    virulence: float = 0.75
    score: FitnessFunction = mean_grade

    def __post_init__(self) -> None:
        checks.set_fields(self, virulence=checks.probability("virulence", self.virulence))
        if not self.virulence:
            raise ValueError("virulence must be above 0; from 0.5 to 1 is usual")

    @property
    def needs(self) -> tuple[str, ...]:
        """What the score needs."""
        return getattr(self.score, "needs", ())

    def __call__(self, arena: Arena, games: Outcomes) -> FloatArray:
        scores = ranked(self.score(arena, games))
        ratios = unit_scaled(scores, np.append(scores, 0)) / self.virulence
        return np.asarray(ratios * (2 - ratios))


def unit_scaled(values: FloatArray, extent: FloatArray) -> FloatArray:
    """Map the finite range of `extent` to the range from 0 to 1, and infinities to its ends."""
    halves = extent[np.isfinite(extent)] / 2  # So that no difference overflows.
    low, high = (halves.min(), halves.max()) if len(halves) else (0.0, 0.0)
    return np.asarray(np.clip((values / 2 - low) / (high - low or 1.0), 0, 1))


@needs("solved", "difficulty")
def informative_defeats(arena: Arena, games: Outcomes) -> FloatArray:
    """Return the ideal trainer's credit for test cases. Juillé and Pollack (1998).

    Each rival is worth 1, split among the players that defeat it. A defeat counts for nothing
    where the rival does as well as a coin on cases of that difficulty.

    Example:
        >>> from deap_coevo import Run, presets
        >>> first = next(Run(*presets.juille_pollack(20), seed=1))
        >>> round(float(first.parasites.fitness.sum()), 6)  # Each of the 20 rules fails somewhere.
        20.0
    """
    if games.opponents is not None:
        raise UnsupportedError("informative_defeats needs all players to meet all rivals")
    labels = arena.contest.difficulty(arena.name, games.players, arena.rng)
    return entropy_fitness(~arena.wins(games).T, labels)


def _mean_of_played(values: NDArray[Any], games: Outcomes) -> FloatArray:
    """Average a number for each game over the games that are not padding."""
    table: Any = games.opponents
    return _row_means(np.ma.array(values, mask=table < 0) if is_padded(table) else values)


def _row_means(values: NDArray[Any]) -> FloatArray:
    """Return each row's mean. If only some players have no games, they get NaN and rank last."""
    if not values.shape[1]:
        return np.zeros(len(values))
    if values.shape[1] == 1 and type(values) is np.ndarray:
        return np.add(values[:, 0], 0.0, dtype=np.float64)  # type: ignore[no-any-return]
    with np.errstate(over="ignore", invalid="ignore"):  # Infinite losses are in order.
        if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
            # A masked mean would hide a result that is infinite or NaN.
            return np.asarray(values.filled(0).sum(axis=1, dtype=np.float64) / values.count(axis=1))
        return np.add.reduce(values, axis=1, dtype=np.float64) / values.shape[1]  # type: ignore[no-any-return]
