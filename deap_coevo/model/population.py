"""Populations, the plans for their offspring, and what methods remember about them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import BoolArray, FloatArray, Genomes, IntArray
from .outcomes import Outcomes
from .species import Species

Member = TypeVar("Member")
FINALISTS = "finalists"
"""The key in `Memory.genomes` of distinct genomes that a method enters first in a playoff."""
TRUSTED = "trusted"
"""The key of the only genomes whose worst cases a method has searched for, if it does so."""


class Populations(dict[str, Member]):
    """One thing for each population, by name. Hosts are the first, and parasites the second."""

    @property
    def hosts(self) -> Member:
        """That of the first population."""
        return next(iter(self.values()))

    @property
    def parasites(self) -> Member:
        """That of the second population."""
        if len(self) < 2:
            raise AttributeError(f"there are no parasites; the only population is {self.name()!r}")
        return list(self.values())[1]

    def name(self, population: str | None = None) -> str:
        """Return a population's name as it is spelled here, or by default the first one's."""
        if population is None:
            return next(iter(self))
        return population if population in self else checks.choice("population", population, self)


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Sequence[Any]):
    """One evaluated population. Reading it as a sequence gives new DEAP individuals.

    Attributes:
        species: How its genomes are drawn and varied.
        genomes: The run's own array, to read and not to change.
        fitness: One number for each site. More is better.
        outcomes: The games behind that fitness. Checkpoints do not keep them.
        objectives: With several objectives, a row for each site, in which more is better.
            `fitness` then ranks the rows, and individuals carry their row.
    """

    species: Species[Any]
    genomes: Any
    fitness: FloatArray
    outcomes: Outcomes | None = None
    objectives: FloatArray | None = None

    @property
    def direction(self) -> float:
        """1 if the individuals' first objective is maximized, and -1 if it is minimized."""
        return float(np.sign(self[0].fitness.weights[0]))

    def without_outcomes(self) -> Cohort:
        """Return the population as a checkpoint would give it back."""
        return Cohort(self.species, self.genomes, self.fitness, None, self.objectives)

    def __repr__(self) -> str:
        worst, best = self.fitness.min(), self.fitness.max()
        return f"Cohort({len(self):,} individuals, fitness from {worst:.4g} to {best:.4g})"

    def __len__(self) -> int:
        return len(self.fitness)

    @overload
    def __getitem__(self, site: int) -> Any: ...

    @overload
    def __getitem__(self, site: slice) -> list[Any]: ...

    def __getitem__(self, site: int | slice) -> Any:
        sites = range(len(self))[site]
        values = self.fitness[site, None] if self.objectives is None else self.objectives[site]
        if isinstance(sites, range):
            individuals = self.species.individuals(self.genomes, sites)
            return list(map(_with_fitness, individuals, values.tolist()))
        return _with_fitness(self.species.individual(self.genomes, sites), values.tolist())


def _with_fitness(individual: Any, values: list[float]) -> Any:
    """Give an individual these more-is-better values, in the directions of its weights."""
    individual.fitness.values = [
        value if weight > 0 else -value
        for value, weight in zip(values, individual.fitness.weights, strict=True)
    ]
    return individual


@dataclass(frozen=True)
class Brood:
    """The plan for a population's next generation, with an entry for each site.

    Attributes:
        parents: The site in the old population that the new individual comes from.
        mates: The site in the old population that it may be crossed with.
        varies: Whether it may be crossed and mutated.
        fresh: Whether it is drawn afresh instead.
    """

    parents: IntArray
    mates: IntArray
    varies: BoolArray
    fresh: BoolArray

    @classmethod
    def of(cls, parents: IntArray, mates: IntArray) -> Brood:
        """Return a plan in which every site is open to variation."""
        fresh = np.zeros(len(parents), bool)
        return cls(parents, mates, ~fresh, fresh)

    @classmethod
    def keeping(cls, kept: BoolArray) -> Brood:
        """Return a plan in which some sites stay as they are and the rest are drawn afresh."""
        sites = np.arange(len(kept))
        return cls(sites, sites, np.zeros(len(kept), bool), ~kept)

    def sparing(self, kept: BoolArray) -> Brood:
        """Return the same plan, except that some sites stay as they are."""
        parents = np.where(kept, np.arange(len(kept)), self.parents)
        return Brood(parents, self.mates, self.varies & ~kept, self.fresh & ~kept)


@dataclass(frozen=True)
class Memory:
    """What parts carry from one generation to the next. It is saved in checkpoints.

    Replace a value to change it. One changed in place would not survive an interruption.

    Attributes:
        arrays: Arrays of numbers, under keys that the parts choose.
        genomes: For each population, genomes of its species, under keys that the parts choose.
    """

    arrays: dict[str, NDArray[Any]]
    genomes: Populations[dict[str, Genomes]]

    @classmethod
    def empty(cls, populations: Sequence[str]) -> Memory:
        """Return the memory with which a run starts."""
        return cls({}, Populations({name: {} for name in populations}))

    @property
    def hosts(self) -> dict[str, Genomes]:
        """The remembered genomes of the first population."""
        return self.genomes.hosts

    @property
    def parasites(self) -> dict[str, Genomes]:
        """The remembered genomes of the second population."""
        return self.genomes.parasites

    def copy(self) -> Memory:
        """Return a memory whose entries can be replaced without touching this one."""
        shelves = Populations({name: dict(shelf) for name, shelf in self.genomes.items()})
        return Memory(dict(self.arrays), shelves)


def nan_last(fitness: NDArray[Any]) -> FloatArray:
    """Return a more-is-better fitness with NaN as the worst value there is."""
    return np.fmax(fitness, -np.inf, dtype=np.float64)
