"""Initial configurations (ICs), a row of cells each."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._native.draws import source_of
from .._support import checks
from .._support.arrays import ByteArray, FloatArray, IntArray
from .._support.seeding import generator
from . import _lattices

_MOST_CELLS = 1_000_000


def unbiased_ics(count: int, cells: int = 149, seed: int | Generator | None = None) -> ByteArray:
    """Return random ICs in which each cell is a fair coin.

    Their densities crowd around one half, so they are the hardest ICs to classify, and published
    accuracies are measured on them.

    Args:
        count: The number of ICs.
        cells: The length of each IC.
        seed: A whole number or a numpy Generator. Without one, `random` supplies it.

    Returns:
        Zeros and ones of shape (count, cells).

    Example:
        >>> unbiased_ics(100, seed=1).shape
        (100, 149)
    """
    count, cells = checks.whole("count", count, 0), lattice_size(cells)
    checks.fits("cells", count, cells, bytes_each=2)
    noise = np.frombuffer(generator(seed).bytes(-(-count * cells // 8)), np.uint8)
    return np.unpackbits(noise, count=count * cells).reshape(count, cells)


def uniform_density_ics(
    count: int, cells: int = 149, seed: int | Generator | None = None
) -> ByteArray:
    """Return random ICs in which every number of ones is equally likely.

    Most of them are far from density one half, and so are easy enough for poor rules to learn from.

    Args:
        count: The number of ICs.
        cells: The length of each IC.
        seed: A whole number or a numpy Generator. Without one, `random` supplies it.

    Returns:
        Zeros and ones of shape (count, cells).

    Example:
        >>> ics = uniform_density_ics(100, cells=3, seed=1)
        >>> sorted(set(ics.sum(axis=1).tolist()))
        [0, 1, 2, 3]
    """
    rng, count, cells = generator(seed), checks.whole("count", count, 0), lattice_size(cells)
    checks.fits("cells", count, cells, bytes_each=8)
    return exact_density_ics(rng.integers(cells + 1, size=count), cells, rng)


def exact_density_ics(
    ones: ArrayLike, cells: int = 149, seed: int | Generator | None = None
) -> ByteArray:
    """Return random ICs with given numbers of ones.

    Args:
        ones: The number of ones in each IC, from 0 to `cells`.
        cells: The length of each IC.
        seed: A whole number or a numpy Generator. Without one, `random` supplies it.

    Returns:
        Zeros and ones of shape (len(ones), cells).

    Example:
        >>> exact_density_ics([74, 75], seed=1).sum(axis=1).tolist()
        [74, 75]
    """
    cells = lattice_size(cells)
    counts = checks.below("ones", ones, cells + 1).ravel()
    checks.fits("cells", len(counts), cells, bytes_each=2)
    rng, ics = generator(seed), np.empty((len(counts), cells), np.uint8)
    with rng.bit_generator.lock:
        _lattices.scatter_ones(counts, source_of(rng), ics)
    return ics


def count_ones(ics: ByteArray) -> IntArray:
    """Return the number of ones in each of some checked ICs."""
    return _lattices.count_ones(checks.for_kernels(ics, np.uint8))


def parse_ics(ics: ArrayLike) -> ByteArray:
    """Return one checked IC, or rows of them."""
    cells = checks.below("ics", ics, 2, np.uint8)
    if cells.ndim not in (1, 2):
        raise ValueError(f"ics must have shape (P, N), got {cells.shape}")
    lattice_size(cells.shape[-1])
    return cells


def lattice_size(cells: int) -> int:
    """Check a number of cells."""
    return checks.whole("the number of cells", cells, 1, _MOST_CELLS)


def odd_lattice_size(cells: int) -> int:
    """Check a number of cells for the density task."""
    if lattice_size(cells) % 2 == 0:
        raise ValueError(
            f"an even lattice of {cells} cells can tie, and a tie has no majority; use an odd size"
        )
    return int(cells)


def virulence(ics: ArrayLike) -> FloatArray:
    """Return what each IC earns when it defeats a rule, as in Mitchell (2006).

    The reward is the distance of its density from one half. ICs near one half defeat almost any
    rule, and paying them least keeps a population of ICs from becoming too hard to learn from.

    Args:
        ics: Rows of zeros and ones, or a single row.

    Returns:
        A number from 0 to 0.5 for each IC.

    Example:
        >>> virulence([[0, 0, 0, 0, 0], [0, 1, 0, 1, 1]]).tolist()
        [0.5, 0.1]
    """
    lattices = parse_ics(ics)
    cells = lattices.shape[-1]
    # Whole numbers until the end, so that densities d and 1 - d earn exactly the same.
    excess = np.abs(2 * count_ones(np.atleast_2d(lattices)) - cells)
    return np.asarray(excess / (2 * cells)).reshape(lattices.shape[:-1])
