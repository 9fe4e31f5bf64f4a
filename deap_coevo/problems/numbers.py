"""Games between numbers, in which true progress is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import BoolArray, ByteArray, FloatArray, IntArray, Losses
from ..model.problem import Problem
from ..model.species import Species

GAMES = ("transitive", "intransitive", "compare-on-one", "compare-on-all")


@dataclass(frozen=True)
class Points(Species[FloatArray]):
    """Points that start near the origin, and mutate by two steps along random axes."""

    dimensions: int
    step: float
    bias: float
    mutpb: float = 1.0

    def draw(self, count: int, rng: Generator) -> FloatArray:
        checks.fits("numbers", count, self.dimensions, bytes_each=32)
        return rng.uniform(0, self.step / 2, (count, self.dimensions))

    def mutate(self, genomes: FloatArray, rng: Generator) -> FloatArray:
        count = len(genomes)
        for axes in rng.integers(self.dimensions, size=(2, count)):
            genomes[np.arange(count), axes] += rng.uniform(-self.step, self.step, count) - self.bias
        return genomes


@dataclass(frozen=True)
class BiasedBits(Species[ByteArray]):
    """Bits that start as zeros. A bit that mutates becomes a one with probability `bias`."""

    length: int
    rate: float
    bias: float
    mutpb: float = 1.0

    def draw(self, count: int, rng: Generator) -> ByteArray:
        checks.fits("bits", count, self.length, bytes_each=12)
        return np.zeros((count, self.length), np.uint8)

    def mutate(self, genomes: ByteArray, rng: Generator) -> ByteArray:
        (hit,) = (rng.random(genomes.size) < self.rate).nonzero()
        genomes.put(hit, rng.random(len(hit)) < self.bias)
        return genomes

    def genomes(self, individuals: Sequence[Any]) -> ByteArray:
        return checks.below("individuals", individuals, 2, np.uint8)


class _Contest(Problem):
    """Like against like. The smaller number loses 1, and a draw loses a half."""

    def solved(self, losses: Losses) -> BoolArray:
        return np.asarray(losses < 1)

    def as_parasites(self, hosts: Any) -> Any:
        return hosts


def _met(parasites: NDArray[Any], opponents: IntArray | None) -> NDArray[Any]:
    return parasites[None] if opponents is None else parasites[opponents]


def _loss(lead: NDArray[Any]) -> Losses:
    return np.asarray((1 - np.sign(lead)) / 2)


@dataclass(frozen=True)
class NumbersGame(_Contest):
    """A game in which two points are compared, and the higher one wins.

    Watson and Pollack (2001); de Jong and Pollack (2004).

    Args:
        game: What is compared. "transitive" takes the sums, "intransitive" the dimension in which
            the two are closest, and "compare-on-one" the parasite's highest dimension. In
            "compare-on-all", the host must be at least as high in every dimension.
        dimensions: The number of coordinates of a point.
        step: A mutation is uniform within this distance.
        bias: Is taken off each mutation, so that a dimension without selection declines.

    Example:
        >>> hosts, parasites = np.array([[3, 1], [2, 2]]), np.array([[1, 2]])
        >>> NumbersGame("compare-on-all").play(hosts, parasites, None, None).tolist()
        [[1.0], [0.0]]
    """

    game: str = "transitive"
    dimensions: int = 2
    step: float = 0.1
    bias: float = 0.05

    def __post_init__(self) -> None:
        checks.set_fields(self, game=checks.choice("game", self.game, GAMES))
        checks.set_fields(self, dimensions=checks.whole("dimensions", self.dimensions, 1, 10_000))
        checks.set_fields(self, step=checks.amount("step", self.step))
        checks.set_fields(self, bias=checks.amount("bias", self.bias, -math.inf))

    @cached_property
    def hosts(self) -> Points:
        return Points(self.dimensions, self.step, self.bias)

    @property
    def parasites(self) -> Points:
        return self.hosts

    def play(
        self, hosts: FloatArray, parasites: FloatArray, opponents: IntArray | None, rng: Generator
    ) -> Losses:
        if self.game == "transitive":
            return _loss(hosts.sum(axis=1)[:, None] - _met(parasites.sum(axis=1), opponents))
        if self.game == "compare-on-one":
            own = np.take_along_axis(hosts, _met(parasites.argmax(axis=1), opponents), axis=1)
            return _loss(own - _met(parasites.max(axis=1), opponents))
        lead, is_on_all = np.array(np.inf), self.game == "compare-on-all"
        for own, theirs in zip(hosts.T, parasites.T, strict=True):
            gap = own[:, None] - _met(theirs, opponents)
            decides = gap < lead if is_on_all else np.abs(gap) < np.abs(lead)
            lead = np.where(decides, gap, lead)
        return (lead < 0).astype(np.float64) if is_on_all else _loss(lead)

    def score(self, hosts: FloatArray, rng: Generator) -> FloatArray:
        """Return the lowest dimension in the two "compare" games, and otherwise the mean."""
        return np.asarray(hosts.min(1) if self.game.startswith("compare") else hosts.mean(1))

    def difficulty(self, parasites: FloatArray, rng: Generator) -> FloatArray:
        return np.asarray(np.floor(parasites.sum(axis=1) / (self.step or 1)))


@dataclass(frozen=True, kw_only=True)
class CountingOnes(_Contest):
    """The string with more ones wins, and parasites gain ones more easily than hosts.

    Parasites therefore tend to outrun the hosts, which then all lose alike. Cartlidge and Bullock
    (2004).

    Args:
        bits: The length of a string, which starts as zeros.
        rate: The chance that each bit is drawn anew.
        host_bias: The chance that a host's new bit is a one.
        parasite_bias: The same for a parasite.

    Example:
        >>> CountingOnes(bits=3).score(np.array([[1, 0, 1]]), None).tolist()
        [2.0]
    """

    bits: int = 100
    rate: float = 0.03
    host_bias: float = 0.5
    parasite_bias: float = 0.75

    def __post_init__(self) -> None:
        checks.set_fields(self, bits=checks.whole("bits", self.bits, 1, 1_000_000))
        checks.set_probabilities(self, "rate", "host_bias", "parasite_bias")

    @cached_property
    def hosts(self) -> BiasedBits:
        return BiasedBits(self.bits, self.rate, self.host_bias)

    @cached_property
    def parasites(self) -> BiasedBits:
        return BiasedBits(self.bits, self.rate, self.parasite_bias)

    def play(
        self, hosts: ByteArray, parasites: ByteArray, opponents: IntArray | None, rng: Generator
    ) -> Losses:
        return _loss(self.score(hosts, rng)[:, None] - _met(self.score(parasites, rng), opponents))

    def score(self, hosts: ByteArray, rng: Generator) -> FloatArray:
        """Return the number of ones."""
        return np.asarray(hosts.sum(axis=1, dtype=np.float64))

    def difficulty(self, parasites: ByteArray, rng: Generator) -> FloatArray:
        return self.score(parasites, rng)
