"""Points of a bounded integer lattice, as parasites."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..core.arrays import IntArray
from ..core.contracts import Species


@dataclass(frozen=True)
class LatticePoints(Species[IntArray]):
    """Rows of indices from 0 up to `side`. Float coordinates would drift out of bounds."""

    side: int
    dimensions: int
    mutpb: float

    def draw(self, count: int, rng: Generator) -> IntArray:
        return rng.integers(self.side, size=(count, self.dimensions))

    def everything(self) -> IntArray:
        return np.indices((self.side,) * self.dimensions).reshape(self.dimensions, -1).T.copy()

    def mutate(self, genomes: IntArray, rng: Generator) -> IntArray:
        """Step one index up or down. A step off the lattice is not taken."""
        rows, axes = np.arange(len(genomes)), rng.integers(self.dimensions, size=len(genomes))
        stepped = genomes[rows, axes] + 2 * rng.integers(2, size=len(genomes)) - 1
        genomes[rows, axes] = stepped.clip(0, self.side - 1)
        return genomes
