"""Operators for a hand-written loop, as thin faces over the engine's own parts.

Like DEAP's, they take their randomness from `random`, so `random.seed(n)` fixes them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._support import checks
from .._support.arrays import BoolArray, FloatArray, IntArray
from .._support.seeding import generator
from ..core import credit, fitness, pairing
from ..core.arena import Arena
from ..core.breeding import breed, mating_sites
from ..core.selection import ByRank, stock_winners
from ..engine.playing import Habits, Ledger, Referee
from ..model.journal import Journal
from ..model.population import Brood, Memory, Populations, nan_last
from ..model.topology import by_site, by_size
from .copying import unshared
from .deep_copies import deep_copy
from .grid import Grid, require_grid
from .individuals import as_array, forget_fitness, read_fitness, require_evaluated
from .problem import ToolboxProblem
from .species import ToolboxSpecies

_HABITS: dict[str, Habits] = {}  # A loop calls `evalLocal` with one function again and again.


def evalLocal(hosts: Grid, parasites: Grid, htoolbox: Any, ptoolbox: Any) -> int:
    """Play each host against the parasites of its neighborhood, and give all a new fitness.

    A host gets its mean value against those parasites, and a parasite its value against the
    host at its own site. An individual that stands at several sites is replaced by clones, so
    that each site has a fitness of its own.

    Args:
        hosts: A grid of hosts.
        parasites: A grid of the same shape.
        htoolbox: The hosts' toolbox, whose `evaluate(host, parasite)` plays one game.
        ptoolbox: The parasites' toolbox. Without an `evaluate`, they get the hosts' values.

    Returns:
        The number of games.

    Example:
        >>> import deap_coevo as coevo
        >>> htoolbox, ptoolbox = coevo.toolboxes(coevo.problems.CountingOnes())
        >>> hosts, parasites = (coevo.Grid(t.population(n=9), (3, 3)) for t in (htoolbox, ptoolbox))
        >>> evalLocal(hosts, parasites, htoolbox, ptoolbox), hosts[0].fitness.valid
        (81, True)
    """
    shapes = require_grid("hosts", hosts).shape, require_grid("parasites", parasites).shape
    if shapes[0] != shapes[1]:
        raise ValueError(
            f"hosts and parasites must have one shape, got {shapes[0]} and {shapes[1]}"
        )
    problem = ToolboxProblem(htoolbox, ptoolbox, 0, 0, hosts=hosts, parasites=parasites)
    grids = {"hosts": hosts, "parasites": parasites}
    referee = Referee(generator(), Ledger(habits=_HABITS), Journal())
    species: dict[str, Any] = problem.populations
    players = Populations({name: as_array(grid) for name, grid in grids.items()})
    arena = Arena(problem.contest(), referee, "hosts", players, Memory.empty(list(grids)))
    arena.outcomes["hosts"] = pairing.Neighbors(hosts.topology)(arena)
    arena.outcomes["parasites"] = pairing.home_host(arena.of("parasites"))
    referee.review("this round")
    hosts[:] = unshared(hosts, species["hosts"].clone)
    parasites[:] = unshared(parasites, species["parasites"].clone, taken=hosts)
    for name, grid in grids.items():
        payoffs = nan_last(fitness.mean_payoff(arena.of(name), arena.outcomes[name]))
        values = payoffs.reshape(len(grid), -1) * species[name].directions
        for individual, row in zip(grid, values.tolist(), strict=True):
            individual.fitness.values = row
    return referee.counts.evaluations


def selLocalRank(individuals: Grid, pressure: float = 0.5) -> Grid:
    """Give each site to the r-th best of its neighborhood with probability 0.5^r.

    Args:
        individuals: A grid of evaluated individuals.
        pressure: The chance of taking the best, and then of taking each next one if that was passed
            over.

    Returns:
        A new grid of the winners. An individual that wins more than once is copied.

    Example:
        >>> import deap_coevo as coevo
        >>> htoolbox, ptoolbox = coevo.toolboxes(coevo.problems.CountingOnes())
        >>> hosts, parasites = (coevo.Grid(t.population(n=9), (3, 3)) for t in (htoolbox, ptoolbox))
        >>> games = coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        >>> winners = selLocalRank(hosts, pressure=1.0)  # On 3 x 3 sites, all are neighbors.
        >>> {each.fitness for each in winners} == {max(each.fitness for each in hosts)}
        True
    """
    if isinstance(pressure, int) and not isinstance(individuals, Grid):
        raise TypeError("selLocalRank takes a whole Grid; as a toolbox's select, register selRank")
    grid = require_grid("individuals", individuals)
    return _winners(grid, partial(ByRank(pressure).winners, read_fitness(grid)))


def selLocal(individuals: Grid, select: Callable[..., list[Any]], **arguments: Any) -> Grid:
    """Run any DEAP selector in each neighborhood, and give the site to its winner.

    Args:
        individuals: A grid of evaluated individuals.
        select: It is called as `select(neighborhood, 1, **arguments)`.
        **arguments: The selector's own, such as `tournsize`.

    Returns:
        A new grid of the winners. An individual that wins more than once is copied.

    Example:
        >>> from deap import tools
        >>> import deap_coevo as coevo
        >>> htoolbox, ptoolbox = coevo.toolboxes(coevo.problems.CountingOnes())
        >>> hosts, parasites = (coevo.Grid(t.population(n=9), (3, 3)) for t in (htoolbox, ptoolbox))
        >>> games = coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        >>> selLocal(hosts, tools.selTournament, tournsize=3).shape
        (3, 3)
    """
    grid = require_grid("individuals", individuals)
    require_evaluated(grid)
    candidates = unshared(grid, deep_copy)
    for site, candidate in enumerate(candidates):
        # NaN would win some comparisons.
        if any(value != value for value in candidate.fitness.wvalues):
            candidates[site] = deep_copy(candidate)
            candidates[site].fitness.wvalues = tuple(nan_last(np.array(candidate.fitness.wvalues)))

    return _winners(grid, partial(stock_winners, partial(select, **arguments), candidates))


def _winners(grid: Grid, select: Callable[[IntArray, Generator], IntArray]) -> Grid:
    tables, rng = by_size(grid.topology.table), generator()
    sites = by_site(tables, [select(table, rng) for table in tables])
    return Grid(unshared(as_array(grid)[sites], deep_copy), grid.topology)


def selRank(individuals: Sequence[Any], k: int, pressure: float = 0.5) -> list[Any]:
    """Select `k` times, each time the r-th best with probability 0.5^r.

    Args:
        individuals: Evaluated individuals.
        k: How many to select.
        pressure: The chance of taking the best, and then of taking each next one if that was passed
            over.

    Returns:
        References, as from DEAP's selectors, so clone them before any change.

    Example:
        >>> import deap_coevo as coevo
        >>> htoolbox, ptoolbox = coevo.toolboxes(coevo.problems.CountingOnes())
        >>> hosts, parasites = (coevo.Grid(t.population(n=9), (3, 3)) for t in (htoolbox, ptoolbox))
        >>> games = coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        >>> selRank(hosts, 1, pressure=1.0)[0].fitness == max(each.fitness for each in hosts)
        True
    """
    checks.size("the number of individuals", len(individuals))
    picks = ByRank(pressure).picks(
        read_fitness(individuals), checks.whole("k", k, 0, checks.MOST_SITES), generator()
    )
    return [individuals[pick] for pick in picks.tolist()]


def varLocal(population: Grid, toolbox: Any, cxpb: float, mutpb: float) -> Grid:
    """Cross each individual with a neighbor, and then mutate it, as `varAnd` does for a list.

    Args:
        population: A grid, which is left as it is.
        toolbox: It has `mate` and `mutate`, unless their rate is 0.
        cxpb: The chance that a site is crossed with one of its neighbors.
        mutpb: The chance that a site mutates.

    Returns:
        A grid of new objects. None has a fitness, since even an unchanged individual will meet
        other opponents.

    Example:
        >>> import deap_coevo as coevo
        >>> htoolbox, ptoolbox = coevo.toolboxes(coevo.problems.CountingOnes())
        >>> hosts, parasites = (coevo.Grid(t.population(n=9), (3, 3)) for t in (htoolbox, ptoolbox))
        >>> games = coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
        >>> offspring = varLocal(hosts, htoolbox, cxpb=0.0, mutpb=0.5)
        >>> offspring.shape, offspring[0].fitness.valid
        ((3, 3), False)
    """
    grid, rng = require_grid("population", population), generator()
    species = ToolboxSpecies("toolbox", toolbox, cxpb, mutpb)
    species.check("vary")
    brood = Brood.of(np.arange(len(grid)), mating_sites(by_size(grid.topology.table), rng))
    offspring = unshared(breed(species, as_array(grid), brood, rng), species.clone, taken=grid)
    return Grid(forget_fitness(offspring), grid.topology)


def sharedFitness(solved: ArrayLike) -> FloatArray:
    """Return each host's fitness under competitive fitness sharing (Rosin and Belew, 1997).

    Each parasite is worth 1, split equally among the hosts that solve it, so a host gains
    most by solving what few others can.

    Args:
        solved: Booleans of shape (hosts, parasites).

    Returns:
        The credit of each host. More is better.

    Example:
        >>> sharedFitness([[True, True], [True, False]]).tolist()
        [1.5, 0.5]
    """
    return credit.shared_fitness(_solved(solved))


def entropyFitness(solved: ArrayLike, difficulty: Sequence[Hashable]) -> FloatArray:
    """Return each parasite's fitness under the ideal trainer (Juillé and Pollack, 1998).

    Each host's unit of credit is split among the parasites that defeat it, by how far the
    host is from guessing on parasites of the same difficulty. So a parasite gains nothing by
    being so hard that hosts can only guess.

    Args:
        solved: Booleans of shape (hosts, parasites).
        difficulty: Any hashable label for each parasite. Equally hard ones share a label.

    Returns:
        The credit of each parasite. More is better.

    Example:
        >>> solved = [[True, True, False, True, False]]
        >>> entropyFitness(solved, ["easy", "easy", "easy", "hard", "hard"]).tolist()
        [0.0, 0.0, 1.0, 0.0, 0.0]
    """
    table, labels = _solved(solved), checks.labels("difficulty", difficulty)
    if len(labels) != table.shape[1]:
        raise ValueError(f"{table.shape[1]} parasites need as many labels, got {len(labels)}")
    return credit.entropy_fitness(table, labels) if table.size else np.zeros(len(labels))


def _solved(solved: ArrayLike) -> BoolArray:
    table = checks.below("solved", solved, 2, np.bool_)
    if table.ndim != 2:
        raise ValueError(f"solved must have shape (hosts, parasites), got {table.shape}")
    return table
