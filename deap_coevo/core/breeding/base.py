"""What every breeding part does: it writes a plan by site, and `breed` carries it out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from ..._support import checks
from ..._support.arrays import IntArray, picked
from ...model.population import Brood, Cohort, Memory
from ...model.species import G, Species, UnsupportedError
from ..arena import Arena


def breed(species: Species[G], genomes: G, brood: Brood, rng: Generator) -> G:
    """Return the next population. The old one is left as it was."""
    (varying,), (fresh,) = brood.varies.nonzero(), brood.fresh.nonzero()
    if len(fresh) == len(brood.fresh) and not len(varying):  # Nothing is inherited.
        return species.draw(len(fresh), rng)
    offspring: G = picked(genomes, brood.parents)
    if len(sites := _some(varying, species.cxpb, rng)):
        children = species.cross(picked(offspring, sites), picked(genomes, brood.mates[sites]), rng)
        offspring[sites] = _storable("cross", children, genomes)
    if len(sites := _some(varying, species.mutpb, rng)):
        everyone = len(sites) == len(brood.varies)
        mutants = species.mutate(offspring if everyone else picked(offspring, sites), rng)
        if mutants is not offspring:
            offspring[sites] = _storable("mutate", mutants, genomes)
    if len(fresh):
        offspring[fresh] = species.draw(len(fresh), rng)
    return offspring


def _storable(operator: str, children: Any, genomes: Any) -> Any:
    """Refuse children that numpy would quietly turn into NaN or cut to whole numbers."""
    if children is None:
        raise TypeError(f"a species' {operator} must return the new genomes, but gave None")
    whole = isinstance(genomes, np.ndarray) and genomes.dtype.kind in "biu"
    if whole and np.asarray(children).dtype.kind == "f" and np.mod(children, 1).any():
        raise TypeError(
            f"a species' {operator} gave fractions, but its genomes are {genomes.dtype}; "
            "round them, or let draw return floats"
        )
    return children


def _some(sites: IntArray, probability: float, rng: Generator) -> IntArray:
    """Draw some of these sites, each with the same probability."""
    return sites.compress(rng.random(len(sites)) < probability)


class Nursery(NamedTuple):
    """What a population's next genomes are made from. The first generation has no parents."""

    name: str
    species: Species[Any]
    parents: Cohort | None
    brood: Brood | None
    memory: Memory
    rng: Generator


class Breeding(ABC):
    """The base of the parts that start a population and plan each next generation of it.

    Example:
        >>> class CloneTheBest(Breeding):
        ...     def start(self, species, rng):
        ...         return species.create(10, rng)
        ...
        ...     def plan(self, arena, cohort):
        ...         best = np.full(len(cohort), cohort.fitness.argmax())
        ...         return Brood.of(parents=best, mates=best)
        >>> from deap_coevo import Method, Run, Side, problems
        >>> from deap_coevo.core import fitness, pairing
        >>> breeding = CloneTheBest()
        >>> method = Method(Side(pairing.Sampled(3), fitness.mean_payoff, breeding))
        >>> plan = next(Run(problems.NumbersGame(), method, seed=1)).broods.hosts
        >>> int(plan.varies.sum())
        10
    """

    selects: ClassVar[bool] = True
    """Whether the fitness decides who breeds."""

    @abstractmethod
    def start(self, species: Species[G], rng: Generator) -> G:
        """Return the first generation, or refuse a species that this part cannot breed."""

    @abstractmethod
    def plan(self, arena: Arena, cohort: Cohort) -> Brood:
        """Return the plan for the next generation."""

    def offspring(self, nursery: Nursery) -> Any:
        """Return a generation's genomes: by default from `start`, or else as `plan` said."""
        if nursery.parents is None or nursery.brood is None:
            return self.start(nursery.species, nursery.rng)
        return breed(nursery.species, nursery.parents.genomes, nursery.brood, nursery.rng)


@dataclass(frozen=True)
class WholePopulation(Breeding):
    """A base for parts that choose parents among all `size` individuals by a rule of their own.

    Such a part cannot use a toolbox's `select`, and so refuses it.
    """

    size: int

    def __post_init__(self) -> None:
        checks.set_fields(self, size=checks.size("size", self.size))

    def start(self, species: Species[G], rng: Generator) -> G:
        refuse_selector(species)
        species.check("vary")
        return species.create(self.size, rng)


def refuse_selector(species: Species[Any]) -> None:
    """Refuse a toolbox's `select` where a part would ignore it."""
    if species.selector is not None:
        raise UnsupportedError(
            "this method selects in its own way and would ignore the toolbox's 'select'; "
            "remove it with toolbox.unregister('select')"
        )
