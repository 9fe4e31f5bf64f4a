"""Trees as a species, varied without being unpacked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..core import checks
from ..core.arrays import IntArray
from ..core.contracts import Fitness, Species
from . import _structure
from ._programs import CONSTANT
from .forest import Forest, join
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Trees(Species[Forest]):
    """Binary trees whose constants are uniform from -1 to 1.

    Crossover and mutation pick uniformly among all nodes, the root included.
    """

    vocabulary: Vocabulary
    cxpb: float
    mutpb: float
    height: int = 2
    most_nodes: int = 127

    def draw(self, count: int, rng: Generator) -> Forest:
        """Grow trees with a function at the root, and any kind of node equally likely below."""
        kinds = self.vocabulary
        codes, sizes = _structure.grow(count, self.height, kinds.functions, kinds.arities[:-1], rng)
        return Forest.packed(kinds, codes, rng.uniform(-1, 1, len(codes)), sizes)

    def cross(self, genomes: Forest, mates: Forest, rng: Generator) -> Forest:
        """Swap subtrees and keep either child. One that is too large gives way to the genome."""
        cut, mate_cut = rng.integers(genomes.sizes), rng.integers(mates.sizes)
        span, mate_span = genomes.subtree_sizes(cut), mates.subtree_sizes(mate_cut)
        own_trunk = rng.random(len(genomes)) < 0.5
        sizes = np.where(
            own_trunk, genomes.sizes - span + mate_span, mates.sizes - mate_span + span
        )
        fits = sizes <= self.most_nodes
        own, other = (own_trunk & fits).astype(np.intp), (~own_trunk & fits).astype(np.intp)
        end, mate_end = cut + span, mate_cut + mate_span
        return join(
            (genomes, genomes.starts, own * cut + ~fits * genomes.sizes),
            (mates, mates.starts + own * mate_cut, own * mate_span + other * mate_cut),
            (
                genomes,
                genomes.starts + np.where(own, end, cut),
                own * (genomes.sizes - end) + other * span,
            ),
            (mates, mates.starts + mate_end, other * (mates.sizes - mate_end)),
        )

    def mutate(self, genomes: Forest, rng: Generator) -> Forest:
        """Turn one function into another, or one terminal into any terminal."""
        mutants, count, functions = genomes.compact(), len(genomes), self.vocabulary.functions
        nodes = mutants.starts + rng.integers(mutants.sizes)
        old = mutants.codes[nodes]
        another_function = (old + rng.integers(1, functions, count)) % functions
        any_terminal = rng.integers(functions, self.vocabulary.literal, count)
        mutants.codes[nodes] = np.where(old < functions, another_function, any_terminal)
        mutants.values[nodes] = rng.uniform(-1, 1, count)
        return mutants

    def individual(self, genomes: Forest, site: int) -> Any:
        tree = genomes[site]
        tree.fitness = Fitness()
        return tree

    def genomes(self, individuals: Sequence[Any]) -> Forest:
        return Forest(individuals, self.vocabulary.pset)

    def labels(self, genomes: Forest) -> IntArray:
        codes = genomes.codes
        values = np.where(self.vocabulary.actions[codes] == CONSTANT, genomes.values, 0)
        spans = map(slice, genomes.starts.tolist(), (genomes.starts + genomes.sizes).tolist())
        return checks.labels(
            "trees", (codes[span].tobytes() + values[span].tobytes() for span in spans)
        )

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
