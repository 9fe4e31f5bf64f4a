"""Methods for any number of populations."""

from __future__ import annotations

from collections.abc import Callable

from ..core import fitness
from ..core.breeding import Elitist, Local
from ..core.method import Method, Side
from ..model.topology import Space, WellMixed, as_topology
from .sizes import Size, each_size, sized


@sized
def multispecies(size: Size = 400, games: int = 9) -> Method:
    """Return a method for any number of populations, which are all judged by the same games.

    The lineups are drawn at random, and each population breeds in random tournaments.

    Args:
        size: The size of every population, or a list of sizes, or a dict by name.
        games: The fewest games that any individual plays in a generation. No lineup is
            repeated, so it has fewer if the other populations are smaller than that.

    Example:
        >>> multispecies(50)
        Method(Side(SharedGames, mean_payoff, Local))
    """
    from ..core import groups

    pairing = groups.SharedGames(games)
    return _for_each(size, lambda n: Side(pairing, fitness.mean_payoff, Local(WellMixed(n))))


def spatial_multispecies(shape: Space = (20, 20)) -> Method:
    """Return a method for any number of populations, which play and breed within neighborhoods.

    Each site holds one member of every population, and all are judged by the same games. For a
    game of one seat, this is a cellular genetic algorithm.

    Args:
        shape: The shape of a torus, a `Topology` or a networkx graph.

    Example:
        >>> spatial_multispecies((10, 10))
        Method(Side(SharedLocalGames, mean_payoff, Local))
    """
    from ..core import groups

    space = as_topology(shape)
    return Method(Side(groups.SharedLocalGames(space), fitness.mean_payoff, Local(space)))


@sized
def cooperative(size: Size = 100) -> Method:
    """Return cooperative coevolution, in which each population evolves one part of a solution.

    Every individual is judged together with the best member of each other population, and
    the best always survives. Potter and De Jong (1994).

    Args:
        size: The size of every population, or a list of sizes, or a dict by name.

    Example:
        >>> cooperative(20)
        Method(Side(best_partners, mean_payoff, Elitist))
    """
    from ..core import groups

    return _for_each(
        size,
        lambda n: Side(groups.best_partners, fitness.mean_payoff, Elitist(Local(WellMixed(n)))),
    )


def _for_each(size: Size, side: Callable[[int], Side]) -> Method:
    first, *rest = map(side, each_size(size))
    return Method(first, rest[0], tuple(rest[1:])) if rest else Method(first)
