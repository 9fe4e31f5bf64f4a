"""Points of a bounded integer lattice, as parasites."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._support.arrays import IntArray
from ..model.species import Species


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
        return step(genomes, 0, self.side - 1, rng)


def step(points: IntArray, low: ArrayLike, up: ArrayLike, rng: Generator) -> IntArray:
    """Move one index of each point up or down. A step past `low` or `up` is not taken."""
    count, dimensions = points.shape
    points[np.arange(count), rng.integers(dimensions, size=count)] += (
        2 * rng.integers(2, size=count) - 1
    )
    return np.asarray(np.minimum(np.maximum(points, low), up))
