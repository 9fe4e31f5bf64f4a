"""Breeding within neighborhoods, on a grid or in random tournaments."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..._support import checks
from ..._support.arrays import IntArray
from ...model.population import Brood, Cohort
from ...model.species import G, Species
from ...model.topology import Neighborhoods, as_neighborhoods, by_site, by_size
from ..arena import Arena
from ..selection import ByRank, Selector, stock_winners
from .base import Breeding, refuse_selector

_BY_RANK = ByRank()


@dataclass(frozen=True)
class Local(Breeding):
    """A breeding in which each site goes to a winner from its neighborhood.

    That winner mates with the winner of a neighboring site.

    Args:
        neighborhoods: A `Topology`, a shape, a graph, or `WellMixed(size)` for random
            tournaments of nine.
        selector: Picks each winner. By default it is the toolbox's `select` if there is one, and
            otherwise rank r wins with probability 0.5^r.

    Example:
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import fitness, pairing
        >>> from deap_coevo import ring
        >>> breeding = Local(ring(10))
        >>> method = Method(Side(pairing.Sampled(3), fitness.mean_payoff, breeding))
        >>> plan = next(Run(problems.NumbersGame(), method, seed=1)).broods.hosts
        >>> int(plan.parents[5]) in (4, 5, 6)
        True
    """

    neighborhoods: Neighborhoods
    selector: Selector | None = None

    def __post_init__(self) -> None:
        checks.set_fields(self, neighborhoods=as_neighborhoods(self.neighborhoods))

    def start(self, species: Species[G], rng: Generator) -> G:
        if self.selector is not None:
            refuse_selector(species)
        species.check("vary")
        return species.create(self.neighborhoods.size, rng)

    def plan(self, arena: Arena, cohort: Cohort) -> Brood:
        tables, rng = by_size(self.neighborhoods.draw(arena.rng)), arena.rng
        select = cohort.species.selector
        if select is None:
            winners = [(self.selector or _BY_RANK)(arena, cohort, table) for table in tables]
        else:
            individuals = cohort[:]
            winners = [stock_winners(select, individuals, table, rng) for table in tables]
        parents = by_site(tables, winners)
        return Brood.of(parents, parents[mating_sites(tables, rng)])


@dataclass(frozen=True)
class LocalWithImmigrants(Local):
    """A breeding like `Local`, in which some sites are drawn afresh instead.

    Args:
        neighborhoods: As for `Local`.
        selector: As for `Local`.
        rate: The chance that a site is drawn afresh in a generation.

    Example:
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import fitness, pairing
        >>> from deap_coevo import ring
        >>> breeding = LocalWithImmigrants(ring(1000), rate=0.2)
        >>> method = Method(Side(pairing.Sampled(3), fitness.mean_payoff, breeding))
        >>> plan = next(Run(problems.NumbersGame(), method, seed=1)).broods.hosts
        >>> round(float(plan.fresh.mean()), 1)
        0.2
    """

    rate: float = 0.03

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.set_probabilities(self, "rate")

    def start(self, species: Species[G], rng: Generator) -> G:
        species.check("draw")
        return super().start(species, rng)

    def plan(self, arena: Arena, cohort: Cohort) -> Brood:
        brood = super().plan(arena, cohort)
        fresh = arena.rng.random(len(cohort)) < self.rate
        return replace(brood, varies=~fresh, fresh=fresh)


def other_members(table: IntArray, rng: Generator) -> IntArray:
    """Draw one site from each neighborhood, other than its center if there is another."""
    sites, members = table.shape
    columns = rng.integers(min(1, members - 1), members, sites)
    return table.take(np.arange(0, table.size, members) + columns)


def mating_sites(tables: list[IntArray], rng: Generator) -> IntArray:
    """Draw another member of every site's neighborhood, from the tables that `by_size` gives."""
    return by_site(tables, [other_members(table, rng) for table in tables])
