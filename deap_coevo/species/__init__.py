"""Species of arrays, with the usual operators, for a `Game` that needs no toolbox.

`play` gets each individual as a numpy array, and more of its payoff is better. With `play` under
`numba.njit`, all games run in one compiled loop.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._native import kernels
from .._support import checks
from .._support.arrays import BoolArray, FloatArray, IntArray
from ..model.species import Species

__all__ = ["Bits", "Integers", "Permutations", "Reals"]

_SCALES = 12  # A real gene's steps range from half of its span down to 2^-12 of it.


@dataclass(frozen=True)
class _Rows(Species[NDArray[Any]]):
    """Rows of `n` genes. Whole genes have 64 bits, so that no sum in a game overflows."""

    n: int
    _: KW_ONLY
    cxpb: float = 0.5
    mutpb: float = 0.5

    def __post_init__(self) -> None:
        checks.set_fields(self, n=checks.size("n", self.n))
        checks.set_probabilities(self, "cxpb", "mutpb")

    def cross(self, genomes: NDArray[Any], mates: NDArray[Any], rng: Generator) -> NDArray[Any]:
        """Take the genes between two random cuts from the mate."""
        return _with_stretches("take", genomes, rng, mates)

    def genomes(self, individuals: Sequence[Any]) -> NDArray[Any]:
        """Return some individuals as rows, and refuse any that this species could not draw."""
        rows = checks.numeric("the individuals", individuals)
        if rows.ndim != 2 or rows.shape[1] != self.n:
            raise ValueError(f"each individual needs {self.n} genes, got the shape {rows.shape}")
        if len(wrong := np.flatnonzero(~self._allowed(rows).all(axis=1))):
            raise ValueError(f"{rows[wrong[0]].tolist()!r:.80} is no individual of {self!r:.120}")
        return rows

    @abstractmethod
    def _allowed(self, rows: NDArray[Any]) -> BoolArray:
        """Return which genes are as they may be."""

    def _shape(self, count: int) -> tuple[int, int]:
        checks.fits("genes", count, self.n, bytes_each=32)
        return count, self.n


def _with_stretches(change: str, genomes: NDArray[Any], rng: Generator, *mates: Any) -> Any:
    """Return the genomes after one of the kernels in `_stretches`, which check no bounds."""
    kernel = getattr(kernels(f"{__name__}._stretches"), change)
    if mates and mates[0].shape != genomes.shape:
        raise ValueError(f"mates must have the shape {genomes.shape}, got {mates[0].shape}")
    kernel(genomes, rng.random((2, len(genomes))), *mates)
    return genomes


@dataclass(frozen=True)
class _Genewise(_Rows):
    """Rows in which each gene of a mutant changes with probability `indpb`."""

    _: KW_ONLY
    indpb: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        indpb = 1 / self.n if self.indpb is None else checks.probability("indpb", self.indpb)
        checks.set_fields(self, indpb=indpb)

    def _mutating(self, genomes: NDArray[Any], rng: Generator) -> BoolArray:
        return np.asarray(rng.random(genomes.shape) < (self.indpb or 0))


@dataclass(frozen=True)
class Bits(_Genewise):
    """Strings of zeros and ones, with two-point crossover and bit flips.

    Args:
        n: The number of bits.
        cxpb: The chance that an individual is crossed, unless the `Game` gives one.
        mutpb: The same for mutation.
        indpb: The chance that each bit of a mutant flips, by default 1 / n.

    Example:
        >>> Bits(5).draw(1, np.random.default_rng(1)).tolist()
        [[0, 1, 1, 1, 0]]
    """

    def draw(self, count: int, rng: Generator) -> IntArray:
        return rng.integers(2, size=self._shape(count))

    def mutate(self, genomes: IntArray, rng: Generator) -> IntArray:
        genomes ^= self._mutating(genomes, rng)
        return genomes

    def _allowed(self, rows: NDArray[Any]) -> BoolArray:
        return np.isin(rows, (0, 1))


@dataclass(frozen=True)
class _Bounded(_Genewise):
    """Rows whose genes lie from `low` to `up`."""

    low: float | Sequence[float]
    up: float | Sequence[float]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("low", "up"):
            bound = checks.numeric(name, getattr(self, name))
            if bound.shape not in ((), (self.n,)):
                raise ValueError(
                    f"{name} must be one number or {self.n}, got the shape {bound.shape}"
                )
            values = [self._gene(name, value) for value in np.ravel(bound).tolist()]
            checks.set_fields(self, **{name: tuple(values) if bound.ndim else values[0]})
        if np.any(np.greater(self.low, self.up)):
            raise ValueError(f"low must not exceed up, got {self.low} and {self.up}")

    def _gene(self, name: str, value: float) -> float:
        return checks.amount(name, value, -math.inf)

    def _allowed(self, rows: NDArray[Any]) -> BoolArray:
        return np.asarray(np.clip(rows, np.array(self.low), np.array(self.up)) == rows)


@dataclass(frozen=True)
class Integers(_Bounded):
    """Rows of whole numbers, with two-point crossover. A gene mutates to any value in its range.

    Args:
        n: The number of genes.
        low: The least value: one number, or one for each gene.
        up: The greatest value, which is included.
        cxpb: The chance that an individual is crossed, unless the `Game` gives one.
        mutpb: The same for mutation.
        indpb: The chance that each gene of a mutant changes, by default 1 / n.

    Example:
        >>> Integers(3, low=1, up=6).draw(1, np.random.default_rng(1)).tolist()
        [[3, 4, 5]]
    """

    def draw(self, count: int, rng: Generator) -> IntArray:
        low, up = np.array(self.low, np.intp), np.array(self.up, np.intp)
        return rng.integers(low, up, self._shape(count), endpoint=True)

    def mutate(self, genomes: IntArray, rng: Generator) -> IntArray:
        return np.where(self._mutating(genomes, rng), self.draw(len(genomes), rng), genomes)

    def _gene(self, name: str, value: float) -> int:
        return checks.whole(name, value, -(2**62), 2**62)

    def _allowed(self, rows: NDArray[Any]) -> BoolArray:
        return np.asarray(super()._allowed(rows) & (rows % 1 == 0))


@dataclass(frozen=True)
class Reals(_Bounded):
    """Rows of real numbers within bounds, with blend crossover and Gaussian mutation.

    Each step's scale is drawn too, from half of the gene's range down to a 4,096th of it, so
    that a search can both explore and refine.

    Args:
        n: The number of genes.
        low: The least value: one number, or one for each gene.
        up: The greatest value.
        cxpb: The chance that an individual is crossed, unless the `Game` gives one.
        mutpb: The same for mutation.
        indpb: The chance that each gene of a mutant changes, by default 1 / n.

    Example:
        >>> Reals(2, low=[0, 10], up=[1, 20]).draw(1, np.random.default_rng(1)).round(1).tolist()
        [[0.5, 19.5]]
    """

    def draw(self, count: int, rng: Generator) -> FloatArray:
        return np.asarray(self.low + self._span * rng.random(self._shape(count)))

    def cross(self, genomes: FloatArray, mates: FloatArray, rng: Generator) -> FloatArray:
        """Draw each gene from between the parents', widened by half on each side."""
        return self._within(genomes + (2 * rng.random(genomes.shape) - 0.5) * (mates - genomes))

    def mutate(self, genomes: FloatArray, rng: Generator) -> FloatArray:
        scales = -1 - rng.integers(_SCALES, size=(len(genomes), 1), dtype=np.int32)
        steps = np.ldexp(rng.standard_normal(genomes.shape) * self._span, scales)
        return self._within(genomes + steps * self._mutating(genomes, rng))

    @property
    def _span(self) -> FloatArray:
        return np.subtract(self.up, self.low)

    def _within(self, genomes: FloatArray) -> FloatArray:
        return np.minimum(np.maximum(genomes, self.low), self.up)


@dataclass(frozen=True)
class Permutations(_Rows):
    """Orders of the numbers from 0 to n - 1, with order crossover. A mutation reverses a stretch.

    Args:
        n: The number of items.
        cxpb: The chance that an individual is crossed, unless the `Game` gives one.
        mutpb: The same for mutation.

    Example:
        >>> sorted(Permutations(4).draw(1, np.random.default_rng(1))[0].tolist())
        [0, 1, 2, 3]
    """

    def draw(self, count: int, rng: Generator) -> IntArray:
        return rng.permuted(np.broadcast_to(np.arange(self.n), self._shape(count)), axis=1).copy()

    def cross(self, genomes: IntArray, mates: IntArray, rng: Generator) -> IntArray:
        """Keep a random stretch, and fill in the other items in the mate's order."""
        items = (checks.below("permutations", each, genomes.shape[1]) for each in (genomes, mates))
        return _with_stretches("reorder_the_rest", next(items), rng, *items)

    def mutate(self, genomes: IntArray, rng: Generator) -> IntArray:
        return _with_stretches("reverse", genomes, rng)

    def _allowed(self, rows: NDArray[Any]) -> BoolArray:
        return np.asarray(np.sort(rows) == np.arange(self.n))
