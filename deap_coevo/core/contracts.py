"""What the generation loop asks of a problem. It never looks inside a genome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from deap import base
from numpy.random import Generator
from numpy.typing import NDArray

from . import checks
from .arrays import BoolArray, FloatArray, Genomes, IntArray, Losses

G = TypeVar("G", bound=Genomes)


class UnsupportedError(ValueError):
    """A method or a checkpoint needs something that its problem lacks."""


class Fitness(base.Fitness):
    """The fitness of a built-in problem's individuals. More is better."""

    weights = (1.0,)


class Individual(list[Any]):
    """A row of a built-in problem's population, as a DEAP individual."""

    def __init__(self, genes: Any = ()) -> None:
        super().__init__(genes)
        self.fitness = Fitness()


class Species(ABC, Generic[G]):
    """Creates and varies one kind of genome. The defaults suit rows of a numpy array.

    `cross` and `mutate` get copies, which they may change and return.
    """

    cxpb: float = 0.0
    mutpb: float = 0.0

    @abstractmethod
    def draw(self, count: int, rng: Generator) -> G:
        """Return random genomes."""

    def create(self, count: int, rng: Generator) -> G:
        """Return the first generation of an evolving population."""
        return self.draw(count, rng)

    def everything(self) -> G:
        """Return every possible genome."""
        raise UnsupportedError(
            f"{type(self).__name__} cannot list all cases; give a number of them"
        )

    def cross(self, genomes: G, mates: G, rng: Generator) -> G:
        """Return one child of each genome and its mate."""
        raise UnsupportedError(f"{type(self).__name__} has no crossover; set its cxpb to 0")

    def mutate(self, genomes: G, rng: Generator) -> G:
        """Return one mutant of each genome."""
        raise UnsupportedError(f"{type(self).__name__} has no mutation; set its mutpb to 0")

    def express(self, genomes: G, rng: Generator) -> Genomes:
        """Return what the genomes play as in one generation."""
        return genomes

    def individual(self, genomes: G, site: int) -> Any:
        """Return one genome as a new DEAP individual."""
        return Individual(np.ravel(genomes[np.array([site])]).tolist())

    def genomes(self, individuals: Sequence[Any]) -> G:
        """Undo `individual`, for several at once."""
        return np.array(individuals)  # type: ignore[return-value]

    def labels(self, genomes: G) -> IntArray:
        """Return a number for each genome, which is the same exactly for equal genomes."""
        return checks.labels("genomes", (row.tobytes() for row in np.asarray(genomes)))

    @property
    def selector(self) -> Callable[..., list[Any]] | None:
        """A DEAP selector to run in each neighborhood instead of rank selection."""
        return None

    def check(self, ability: str) -> None:
        """Refuse early if the species cannot "vary" or "draw"."""

    def pack(self, genomes: G) -> dict[str, NDArray[Any]]:
        """Return the genomes as arrays of numbers, for a checkpoint."""
        return {"rows": np.asarray(genomes)}

    def unpack(self, arrays: Mapping[str, NDArray[Any]]) -> G:
        """Undo `pack`."""
        return arrays["rows"]  # type: ignore[return-value]


@dataclass(frozen=True)
class Outcomes:
    """One side's games in one generation, a row for each player.

    `opponents` indexes `pool`, and is None where every player met the whole pool.
    `losses` are always the host's, whichever side the rows are.
    """

    players: Genomes
    pool: Genomes
    opponents: IntArray | None
    losses: Losses


class Problem(ABC):
    """A host species, a parasite species and the game between them.

    Methods other than `play` are optional. They get genomes as expressed.
    """

    pickles: ClassVar[bool] = False
    """Whether a checkpoint of this problem may hold pickled objects."""

    @property
    @abstractmethod
    def hosts(self) -> Species[Any]:
        """The species of the solutions."""

    @property
    @abstractmethod
    def parasites(self) -> Species[Any]:
        """The species of the test cases."""

    @abstractmethod
    def play(
        self, hosts: Any, parasites: Any, opponents: IntArray | None, rng: Generator
    ) -> Losses:
        """Return each host's losses against its row of `opponents`, or against all parasites."""

    def payoffs(self, parasites: Outcomes, rng: Generator) -> Losses:
        """Return what the parasites gain from their games."""
        return parasites.losses

    def solved(self, losses: Losses) -> BoolArray:
        """Return which losses count as solved."""
        raise self._lacks("solved")

    def score(self, hosts: Any, rng: Generator) -> FloatArray:
        """Return each host's objective quality, in the direction of its fitness weight."""
        raise self._lacks("score")

    def difficulty(self, parasites: Any, rng: Generator) -> NDArray[Any]:
        """Return a label for each parasite. Equal labels mean about equally hard."""
        raise self._lacks("difficulty")

    def as_parasites(self, hosts: Any) -> Genomes:
        """Return hosts as opponents for other hosts, in a game that allows self-play."""
        raise self._lacks("as_parasites")

    def check(self, ability: str) -> None:
        """Refuse early if the optional method of this name is missing."""
        if getattr(type(self), ability) is getattr(Problem, ability):
            raise self._lacks(ability)

    def _lacks(self, ability: str) -> UnsupportedError:
        return UnsupportedError(
            f"this needs {ability}(), which {type(self).__name__} does not define"
        )
