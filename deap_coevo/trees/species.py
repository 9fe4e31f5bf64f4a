"""Trees as a species, varied without being unpacked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._native.draws import source_of
from .._support import checks
from .._support.arrays import FloatArray, IntArray
from .._support.seeding import seeded_globals
from ..model.species import Fitness, Species
from . import _structure, _variation
from ._programs import CONSTANT
from ._structure import Codes
from .forest import Forest, copied, join
from .primitives import random_constant
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Trees(Species[Forest]):
    """Trees over an untyped set. Crossover and mutation pick uniformly among all their nodes."""

    vocabulary: Vocabulary
    cxpb: float
    mutpb: float
    height: int = 2
    most_nodes: int = 127

    def __post_init__(self) -> None:
        kinds = self.vocabulary
        functions = kinds.kinds[: kinds.functions]
        if not 0 < kinds.functions < kinds.literal:
            raise ValueError("pset needs at least one primitive and one terminal")
        if len({kinds.pset.ret, *(kind for each in functions for kind in each.args)}) > 1:
            raise ValueError("pset has several types; evolve such trees through toolboxes")
        checks.whole(f"most_nodes at height {self.height}", self.most_nodes, self._largest_first)

    @property
    def _largest_first(self) -> int:
        return sum(int(self.vocabulary.arities.max()) ** depth for depth in range(self.height + 1))

    def draw(self, count: int, rng: Generator) -> Forest:
        """Grow trees with a function at the root, and any kind of node equally likely below."""
        kinds = self.vocabulary
        kinds.check_current()
        checks.fits("nodes", count, self._largest_first, bytes_each=8)
        shape = self.height, self._largest_first, kinds.functions, kinds.arities[:-1]
        codes, sizes = _variation.grow(count, *shape, source_of(rng))
        return Forest.packed(kinds, codes, self._values(codes, rng), sizes)

    def _values(self, codes: Codes, rng: Generator) -> FloatArray:
        """Return a value for each new node. Ephemeral constants are drawn."""
        values, uniform = self.vocabulary.values[codes], rng.uniform(-1, 1, len(codes))
        for code, kind in enumerate(self.vocabulary.kinds):
            if isinstance(kind, type) and len(nodes := np.flatnonzero(codes == code)):
                ephemeral: Any = kind
                if ephemeral.func is random_constant:
                    values[nodes] = uniform[nodes]
                else:
                    with seeded_globals(rng):
                        values[nodes] = [ephemeral.func() for _ in nodes]
        return values

    def cross(self, genomes: Forest, mates: Forest, rng: Generator) -> Forest:
        """Swap subtrees and keep either child. One that is too large gives way to the genome."""
        if len(mates) != len(genomes):
            raise ValueError(f"{len(genomes)} trees need as many mates, got {len(mates)}")
        parents, spans = (_packed(genomes), _packed(mates)), np.empty((2, 4, len(genomes)), np.intp)
        arities = self.vocabulary.arities
        _variation.swap_subtrees(*parents, arities, self.most_nodes, source_of(rng), spans)
        return join(genomes, mates, spans, genomes._store)

    def mutate(self, genomes: Forest, rng: Generator) -> Forest:
        """Turn one function into another of its arity, or one terminal into any terminal."""
        mutants, kinds = copied(genomes, genomes._store), self.vocabulary
        choices = kinds.functions, kinds.arities[:-1]
        nodes = _variation.change_nodes(_packed(mutants), *choices, source_of(rng))
        mutants.values[nodes] = self._values(mutants.codes[nodes], rng)
        return mutants

    def individual(self, genomes: Forest, site: int) -> Any:
        tree = genomes[site]
        tree.fitness = Fitness()
        return tree

    def genomes(self, individuals: Sequence[Any]) -> Forest:
        return Forest(individuals, self.vocabulary)

    def labels(self, genomes: Forest) -> IntArray:
        return labels(genomes)

    def pack(self, genomes: Forest) -> dict[str, NDArray[Any]]:
        trees = genomes.compact()
        return {"codes": trees.codes, "values": trees.values, "sizes": trees.sizes}

    def unpack(self, arrays: Mapping[str, NDArray[Any]]) -> Forest:
        codes, values, sizes = arrays["codes"], arrays["values"], arrays["sizes"]
        # The kernels check no bounds, and a file can hold anything.
        if not (len(codes) == len(values) == sizes.sum() and sizes.min(initial=1) > 0):
            raise ValueError("the stored trees are damaged: their sizes do not add up")
        codes = checks.below(
            "the stored trees' codes", codes, len(self.vocabulary.actions), np.uint16
        )
        forest = Forest.packed(
            self.vocabulary, codes, values.astype(np.float64), sizes.astype(np.intp)
        )
        forest.check()
        return forest


def _packed(trees: Forest) -> _variation.Packed:
    return trees.codes, trees.starts, trees.sizes


def labels(trees: Forest) -> IntArray:
    """Return a number for each tree, which is the same exactly for equal trees."""
    trees = trees.compact()
    values = np.where(trees.vocabulary.actions[trees.codes] == CONSTANT, trees.values, 0)
    return _structure.equal_trees(trees.codes, values, trees.starts, trees.sizes)[0]
