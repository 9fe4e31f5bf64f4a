"""Strings of bits as a species."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .. import ca
from .._support import checks
from .._support.arrays import ByteArray
from ..model.species import Species

STARTS = ("unbiased", "uniform-density", "zeros")


@dataclass(frozen=True)
class BitStrings(Species[ByteArray]):
    """Rows of bits, with one-point crossover and a chance for each bit to flip.

    `start` and `fresh` name the distributions of the first generation and of later draws.
    """

    length: int
    flip: float
    cxpb: float = 0.0
    start: str = "unbiased"
    fresh: str = "unbiased"
    mutpb: float = 1.0

    def draw(self, count: int, rng: Generator) -> ByteArray:
        return self._sample(self.fresh, count, rng)

    def create(self, count: int, rng: Generator) -> ByteArray:
        return self._sample(self.start, count, rng)

    def cross(self, genomes: ByteArray, mates: ByteArray, rng: Generator) -> ByteArray:
        return one_point(genomes, mates, rng)

    def mutate(self, genomes: ByteArray, rng: Generator) -> ByteArray:
        flips = rng.choice(genomes.size, rng.binomial(genomes.size, self.flip), replace=False)
        genomes.put(flips, genomes.take(flips) ^ 1)
        return genomes

    def genomes(self, individuals: Sequence[Any]) -> ByteArray:
        return checks.below("individuals", individuals, 2, np.uint8)

    def _sample(self, distribution: str, count: int, rng: Generator) -> ByteArray:
        checks.fits("bits", count, self.length, bytes_each=8)
        if distribution == "zeros":
            return np.zeros((count, self.length), np.uint8)
        sampler = ca.unbiased_ics if distribution == "unbiased" else ca.uniform_density_ics
        return sampler(count, self.length, rng)


def one_point(genomes: NDArray[Any], mates: NDArray[Any], rng: Generator) -> NDArray[Any]:
    """Cut each row of integers and its mate at one place, and keep either child."""
    count, length = genomes.shape
    cuts = rng.integers(1, max(length, 2), (count, 1))
    keeps_head = rng.random((count, 1)) < 0.5
    return np.asarray(genomes ^ (genomes ^ mates) * ((np.arange(length) < cuts) != keeps_head))
