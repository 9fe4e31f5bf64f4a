"""How one kind of genome is drawn and varied. The loop never looks inside a genome."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from deap import base
from numpy.random import Generator
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import ByteArray, Genomes, IntArray

G = TypeVar("G", bound=Genomes)


class UnsupportedError(ValueError):
    """A method or a checkpoint needs something that its problem lacks.

    Example:
        >>> from deap_coevo import Run, methods, problems
        >>> try:
        ...     Run(problems.SortingNetworks(), methods.self_play())
        ... except UnsupportedError as error:
        ...     print(error)
        this needs as_parasites(), which SortingNetworks does not define
    """


class Fitness(base.Fitness):
    """The fitness of a built-in problem's individuals. More is better."""

    weights = (1.0,)


class Individual(list[Any]):
    """A row of a built-in problem's population, as a DEAP individual."""

    def __init__(self, genes: Any = ()) -> None:
        super().__init__(genes)
        self.fitness = Fitness()


class Loan(NamedTuple):
    """Copies of individuals, and a way to find out later if sharing them would have been safe."""

    players: Sequence[Any]
    watch: Callable[[], Callable[[], bool]] = lambda: lambda: True
    """Call it before the games, and its result after them, which says if they are unchanged."""


class Optimizer(Protocol):
    """One step of a generate-and-update optimizer, from its stored state or from its start."""

    def __call__(
        self, state: ByteArray | None, evaluated: list[Any], rng: Generator
    ) -> tuple[Genomes, ByteArray]:
        """Learn from the `evaluated` individuals, and return new genomes and the new state."""


class Species(ABC, Generic[G]):
    """Creates and varies one kind of genome, a whole population at a time.

    Subclass it to evolve arrays without a toolbox. Only `draw` is required, and the other
    defaults suit a numpy array with a row for each individual. `cross` and `mutate` get
    copies, which they may change and return. In a `Game`, methods named `score`, `solved` and
    `difficulty` serve as a toolbox's aliases of those names do.

    Attributes:
        cxpb: The chance that an individual is crossed.
        mutpb: The chance that an individual mutates.

    Example:
        >>> class Numbers(Species):
        ...     mutpb = 0.5
        ...
        ...     def draw(self, count, rng):
        ...         return rng.random(count)
        ...
        ...     def mutate(self, genomes, rng):
        ...         return genomes + rng.normal(0, 0.1, len(genomes))
        >>> Numbers().draw(3, np.random.default_rng(1)).shape
        (3,)
    """

    cxpb: float = 0.0
    mutpb: float = 0.0

    @abstractmethod
    def draw(self, count: int, rng: Generator) -> G:
        """Return random genomes."""

    def create(self, count: int, rng: Generator) -> G:
        """Return the first generation of an evolving population."""
        genomes = self.draw(count, rng)
        if isinstance(genomes, list | tuple | None) or len(genomes) != count:
            raise TypeError(
                f"{type(self).__name__}.draw must return a numpy array with a row for each of "
                f"`count` individuals, here {count}, but gave {genomes!r:.80}"
            )
        return genomes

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

    def individuals(self, genomes: G, sites: Sequence[int]) -> list[Any]:
        """Return the `individual` of each of these sites."""
        return [self.individual(genomes, site) for site in sites]

    def genomes(self, individuals: Sequence[Any]) -> G:
        """Undo `individual`, for several at once."""
        return np.array(individuals)  # type: ignore[return-value]

    def labels(self, genomes: G) -> IntArray:
        """Return a number for each genome, which is the same exactly for equal genomes."""
        return checks.labels("genomes", (row.tobytes() for row in np.asarray(genomes)))

    def lend(self, genomes: G, sites: IntArray, shared: bool = False) -> Loan:
        """Return copies of these sites' genomes for a `Game`'s function to play with.

        With `shared`, equal entries of `sites` may get one and the same copy.
        """
        if isinstance(genomes, np.ndarray) and genomes.dtype != object:
            return Loan(genomes[sites])  # type: ignore[arg-type]
        return Loan(self.individuals(genomes, sites.tolist()))

    def contents(self, genomes: G) -> list[bytes]:
        """Return bytes for each genome, which are equal only for equal genomes, in any process."""
        if isinstance(genomes, np.ndarray) and genomes.dtype != object:
            return [row.tobytes() for row in genomes]
        packed = (self.pack(genomes[site]).values() for site in np.arange(len(genomes))[:, None])
        return [repr([array.tolist() for array in arrays]).encode() for arrays in packed]

    @property
    def optimizer(self) -> Optimizer | None:
        """What breeds the population in place of the method's breeding, if anything does."""
        return None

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
