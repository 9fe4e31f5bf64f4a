"""Methods for games in which no single strategy is safe."""

from __future__ import annotations

from ..core.method import Method, Side
from .sizes import Size, each_size, sized, two_sizes


@sized
def double_oracle(size: Size = 50, opponents: int = 32, memory: int = 600) -> Method:
    """Return a method that evolves best responses to the solution of the strategies found so far.

    The responses that beat that mixture join those strategies, and their game is solved again.
    It suits zero-sum games of two seats, self-play included. Its answer is not the population,
    but `run.solution("nash")`. McMahan, Gordon and Blum (2003).

    Args:
        size: The size of both populations, or a pair of sizes, or a dict by name.
        opponents: The most members of the mixture that an individual meets in a generation.
        memory: The most strategies that are remembered for each population.

    Example:
        >>> double_oracle()
        Method(Side(DoubleOracle, mixture_payoff, Responses))
    """
    from ..core.oracle import DoubleOracle
    from ..core.responses import Responses, mixture_payoff

    pairing = DoubleOracle(opponents, memory)
    sides = [Side(pairing, mixture_payoff, Responses(each)) for each in two_sizes(size)]
    return Method(sides[0], sides[1] if len(each_size(size)) > 1 else None)
