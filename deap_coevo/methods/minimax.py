"""Evolution against the worst case."""

from __future__ import annotations

from ..core.fitness import mean_payoff
from ..core.method import Method, Side
from .sizes import Size, sized, two_sizes


@sized
def minimax(size: Size = 30, archive: int = 30) -> Method:
    """Return a method that seeks the host whose worst game is best.

    Hosts are designs, and parasites are scenarios. A host's fitness is its worst payoff, and each
    parasite is bred to make one host's worst game worse. A host breeds only once it has withstood
    such attacks, and has met an archive of scenarios that were worst for others. Ask for the
    answer with `run.solution("maximin")`, since the fittest host may be one that is still untried.

    Args:
        size: The size of both populations, or a pair of sizes, or a dict by name.
        archive: How many scenarios every promising host must meet. See `WorstCases`.

    Returns:
        A method for two populations, of which the first has one objective.

    Example:
        >>> minimax()
        Method(Side(WorstCases, worst_case, Probation), Side(own_attack, mean_payoff, Attackers))
    """
    from ..core.probation import Attackers, Probation
    from ..core.worst_case import WorstCases, own_attack, worst_case

    hosts, parasites = two_sizes(size)
    return Method(
        Side(WorstCases(archive), worst_case, Probation(hosts)),
        Side(own_attack, mean_payoff, Attackers(parasites)),
    )
