"""A DEAP toolbox as a species."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import IntArray
from .._support.seeding import seeded_globals
from ..model.species import Loan, Species, UnsupportedError
from ..storage import pickling
from .copying import cloner, clones, lend
from .individuals import Individuals, as_array, directions, forget_fitness, genotype, without_rows
from .optimizers import ToolboxOptimizer
from .swapping import swapping_safely

_SETTINGS = ("population", "mate", "mutate", "select", "solved", "score", "difficulty")
_PURPOSES = {
    "population": "population(n=...), to draw individuals",
    "mate": "mate(first, second), or set its crossover rate to 0",
    "mutate": "mutate(individual), or set its mutation rate to 0",
    "evaluate": "evaluate(host, parasite), or evaluateBatch(pairs)",
    "solved": "solved(value), which says whether a value of its own counts as a win",
    "score": "score(individual), an objective quality; fitness depends on whom one happens to meet",
    "difficulty": "difficulty(parasite), a label that equally hard parasites share",
}


class ToolboxSpecies(Species[Individuals]):
    """Individuals that are varied by a toolbox's operators.

    Sites share individuals, which are never changed: operators get clones. `name` and
    `members` are what errors call the toolbox and its individuals, and `first` is the first
    generation, if there is one.
    """

    def __init__(
        self,
        name: str,
        toolbox: Any,
        cxpb: float,
        mutpb: float,
        first: Sequence[Any] | None = None,
        members: str = "individuals",
    ) -> None:
        self.name, self.toolbox, self.clone = name, toolbox, cloner(toolbox)
        self.cxpb, self.mutpb = checks.probability("cxpb", cxpb), checks.probability("mutpb", mutpb)
        self._first, self._members = None if first is None else without_rows(first), members
        is_optimized = hasattr(toolbox, "generate") and hasattr(toolbox, "update")
        self._optimizer = ToolboxOptimizer(name, toolbox) if is_optimized else None

    def alias(self, alias: str) -> Callable[..., Any]:
        """Return a registered function, or say why it is needed."""
        if not hasattr(self.toolbox, alias):
            raise UnsupportedError(
                f"{self.name} has no '{alias}'; register {self.name}.{_PURPOSES[alias]}"
            )
        function: Callable[..., Any] = getattr(self.toolbox, alias)
        return function

    @cached_property
    def directions(self) -> tuple[float, ...]:
        """The sign of each fitness weight."""
        if self._first is None:
            rng = np.random.default_rng(0)
            sample = self._optimizer.sample() if self._optimizer else self.draw(1, rng)[0]
            return directions(self._members, sample)
        checks.size(f"the number of {self._members}", len(self._first))
        kinds = {type(each): each for each in self._first}.values()
        signs = {directions(self._members, each) for each in kinds}
        if len(signs) > 1:
            raise ValueError(f"some {self._members} are maximized and others minimized")
        return signs.pop()

    def describe_settings(self) -> dict[str, Any]:
        """Return what a checkpoint must agree on: rates, and aliases with their arguments."""
        signs = self.directions
        settings = {
            "cxpb": self.cxpb,
            "mutpb": self.mutpb,
            "direction": signs if signs[1:] else signs[0],
        }
        aliases = {alias: getattr(self.toolbox, alias, None) for alias in _SETTINGS}
        if aliases["population"] is None:
            # Without either alias, only the given individuals tell their classes.
            classes = list(dict.fromkeys(map(type, self._first or ())))
            aliases["population"] = getattr(self.toolbox, "individual", classes)
        return (
            settings
            | aliases
            | (
                {"generate": self.toolbox.generate, "update": self.toolbox.update}
                if self._optimizer
                else {}
            )
        )

    @property
    def optimizer(self) -> ToolboxOptimizer | None:
        return self._optimizer

    @property
    def selector(self) -> Callable[..., list[Any]] | None:
        return getattr(self.toolbox, "select", None)

    def check(self, ability: str) -> None:
        if ability == "draw" and not hasattr(self.toolbox, "individual"):
            self.alias("population")
        for alias, rate in ("mate", self.cxpb), ("mutate", self.mutpb):
            if ability == "vary" and rate:
                self.alias(alias)

    def draw(self, count: int, rng: Generator) -> Individuals:
        self.check("draw")
        individuals: list[Any] = []
        with seeded_globals(rng):
            while len(individuals) < count:
                if not (drawn := without_rows(self._population(count - len(individuals)))):
                    raise ValueError(f"{self.name}.population gave no individuals")
                individuals += drawn
        return as_array(forget_fitness(list(map(self._detached, individuals[:count]))))

    def _population(self, count: int) -> Any:
        """Ask for `count` individuals, or take as many as a `population` of fixed size gives."""
        if not hasattr(self.toolbox, "population"):
            return [self.toolbox.individual() for _ in range(count)]
        population = self.toolbox.population
        function = getattr(population, "func", population)
        given, keywords = getattr(population, "args", ()), getattr(population, "keywords", {})
        for arguments, options in ((), {"n": count}), ((count,), {}):
            try:
                inspect.signature(function).bind(*given, *arguments, **keywords | options)
            except TypeError:
                continue
            return population(*arguments, **options)
        return population()

    def _detached(self, individual: Any) -> Any:
        """Return a drawn individual, or a clone if it has a fitness and so is in use elsewhere."""
        if not hasattr(individual, "fitness"):
            directions(self._members, individual)
        return self.clone(individual) if individual.fitness.valid else individual

    def everything(self) -> Individuals:
        if self._first is None:
            raise UnsupportedError(f"{self.name} cannot list all cases; give a number of them")
        return as_array(forget_fitness(clones(self._first, self.clone)))

    def create(self, count: int, rng: Generator) -> Individuals:
        if self._first is None:
            return self.draw(count, rng)
        if len(self._first) != count:
            raise ValueError(
                f"the method needs {count} individuals for {self.name}, got {len(self._first)}"
            )
        return self.everything()

    def cross(self, genomes: Individuals, mates: Individuals, rng: Generator) -> Individuals:
        mate, clone = self.alias("mate"), self.clone
        if isinstance(genomes[0], np.ndarray):
            mate = partial(swapping_safely, mate)
        kept = rng.integers(2, size=len(genomes)).tolist()
        with seeded_globals(rng):
            litters = [
                mate(*pair)
                for pair in zip(clones(genomes, clone), clones(mates, clone), strict=True)
            ]
        return as_array([self._child("mate", *pair) for pair in zip(litters, kept, strict=True)])

    def mutate(self, genomes: Individuals, rng: Generator) -> Individuals:
        mutate, clone = self.alias("mutate"), self.clone
        if isinstance(genomes[0], np.ndarray) and genomes[0].ndim > 1:
            mutate = partial(swapping_safely, mutate)
        with seeded_globals(rng):
            return as_array(
                [self._child("mutate", mutate(each), 0) for each in clones(genomes, clone)]
            )

    def _child(self, alias: str, returned: Any, index: int) -> Any:
        if hasattr(returned, "fitness"):
            return returned
        if isinstance(returned, tuple | list) and returned:
            child = returned[index % len(returned)]
            if hasattr(child, "fitness"):
                return child
        raise TypeError(
            f"{self.name}.{alias} must return a tuple of individuals with a fitness, "
            f"got {returned!r:.80}"
        )

    def individual(self, genomes: Individuals, site: int) -> Any:
        return self.clone(genomes[site])

    def individuals(self, genomes: Individuals, sites: Sequence[int]) -> list[Any]:
        return clones(map(genomes.__getitem__, sites), self.clone)

    def lend(self, genomes: Individuals, sites: IntArray, shared: bool = False) -> Loan:
        return lend(genomes, sites, shared, self.clone)

    def contents(self, genomes: Individuals) -> list[bytes]:
        return [repr(genotype(each)).encode() for each in genomes]

    def labels(self, genomes: Individuals) -> IntArray:
        return checks.labels("individuals", map(genotype, genomes))

    def pack(self, genomes: Individuals) -> dict[str, NDArray[Any]]:
        try:
            return {"pickle": pickling.dumps(list(genomes))}
        except TypeError as error:
            raise TypeError(
                f"the {self._members} cannot be saved: {error}. Give their class a __getstate__ "
                "that leaves it out, and a __setstate__ that makes it again."
            ) from error

    def unpack(self, arrays: Mapping[str, NDArray[Any]]) -> Individuals:
        return as_array(pickling.loads(arrays["pickle"]))
