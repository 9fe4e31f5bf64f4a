"""Who is whose neighbor."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._support import checks
from .._support.arrays import IntArray
from .outcomes import PADDING, is_padded

Shape = int | Sequence[int]
MOST_LINKS = 200_000_000


class Neighborhoods(Protocol):
    """A source of neighbor tables: a row for each site, the site itself first."""

    @property
    def size(self) -> int:
        """The number of sites."""

    def draw(self, rng: Generator) -> IntArray:
        """Return this generation's table."""


class Graph(Protocol):
    """A networkx graph, or anything else whose `adj` maps each node to its neighbors."""

    @property
    def adj(self) -> Mapping[Any, Iterable[Any]]:
        """The neighbors of each node."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Topology:
    """Fixed neighborhoods, and the shape in which their sites are laid out.

    Every site belongs to its own neighborhood, whether or not you list it there.

    Args:
        table: Row i lists the neighbors of site i, and rows may differ in length. It may also
            be a networkx graph or a dict of neighbors, whose nodes become sites in their order,
            or an adjacency matrix of zeros and ones for three sites or more.
        shape: How the sites are drawn in maps and indexed in a `Grid`. By default, a line.

    Attributes:
        table: A row for each site, with the site itself first. Short rows are padded with -1.

    Example:
        >>> Topology([[1, 2], [0], [0]]).table.tolist()
        [[0, 1, 2], [1, 0, -1], [2, 0, -1]]
    """

    table: IntArray
    shape: tuple[int, ...]

    def __init__(
        self, table: ArrayLike | Mapping[Any, Any] | Graph, shape: Shape | None = None
    ) -> None:
        rows = _own_site_first(_padded(table))
        shape = as_shape(len(rows) if shape is None else shape)
        if math.prod(shape) != len(rows):
            raise ValueError(
                f"shape {shape} needs {math.prod(shape)} rows of neighbors, got {len(rows)}"
            )
        checks.set_fields(self, table=rows, shape=shape)

    @property
    def size(self) -> int:
        """The number of sites."""
        return len(self.table)

    def draw(self, rng: Generator) -> IntArray:
        """Return the table, which is the same in every generation."""
        return self.table

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Topology) or self.shape != other.shape:
            return False
        return self is other or np.array_equal(self.table, other.table)

    def __hash__(self) -> int:
        return hash(self.shape)

    def __repr__(self) -> str:
        counts = (self.table != PADDING).sum(axis=1) - 1
        span = " to ".join(map(str, sorted({counts.min(), counts.max()})))
        return f"Topology(shape={self.shape}, {span} neighbors)"


Space = Shape | Topology | Graph


@dataclass(frozen=True)
class WellMixed:
    """No space: each site's `others` are drawn uniformly, afresh each time."""

    size: int
    others: int = 8

    def __post_init__(self) -> None:
        size = checks.size("size", self.size)
        checks.set_fields(
            self, size=size, others=checks.whole("others", self.others, 1, MOST_LINKS // size)
        )

    def draw(self, rng: Generator) -> IntArray:
        """Return a new table of tournaments."""
        table = rng.integers(self.size, size=(self.size, 1 + self.others))
        table[:, 0] = np.arange(self.size)
        return table


def as_shape(shape: Shape) -> tuple[int, ...]:
    """Return a checked shape. One number is a ring."""
    if np.ndim(shape) > 1:
        raise ValueError(
            "shape must list the sides of a grid; for a neighbor table, use Topology(table)"
        )
    sides = tuple(checks.size("each side of shape", side) for side in np.ravel(shape).tolist())
    checks.size(f"the number of sites in shape {sides}", math.prod(sides) if sides else 0)
    return sides


def as_topology(space: Space) -> Topology:
    """Return a topology or a graph as it is, and a shape as a torus with Moore neighborhoods."""
    if isinstance(space, Topology):
        return space
    return Topology(space) if hasattr(space, "adj") else moore(space)  # type: ignore[arg-type]


def as_neighborhoods(space: Space | Neighborhoods) -> Neighborhoods:
    """Return a source of neighbor tables as it is, and a shape or a graph as a topology."""
    return space if hasattr(space, "draw") else as_topology(space)  # type: ignore[return-value]


def by_size(table: IntArray) -> list[IntArray]:
    """Split a table of neighborhoods into tables without padding. Each row starts with its site."""
    if not is_padded(table[:, -1]):
        return [table]
    counts = (table != PADDING).sum(axis=1)
    return [table[counts == count, :count] for count in np.unique(counts)]


def by_site(tables: list[IntArray], picks: list[IntArray]) -> IntArray:
    """Undo `by_size` for a pick from each row of its tables."""
    if len(tables) == 1:
        return np.asarray(picks[0], np.intp)
    sites = np.concatenate([table[:, 0] for table in tables])
    return np.concatenate(picks).astype(np.intp)[sites.argsort()]


def moore(shape: Shape, radius: int = 1) -> Topology:
    """Return a torus whose neighborhoods are squares. This is what a plain shape stands for.

    Args:
        shape: The number of sites along each axis.
        radius: How far a neighborhood reaches in each direction.

    Example:
        >>> moore((20, 20))
        Topology(shape=(20, 20), 8 neighbors)
    """
    return _torus(shape, radius, diagonals=True)


def von_neumann(shape: Shape, radius: int = 1) -> Topology:
    """Return a torus whose neighborhoods are diamonds.

    Args:
        shape: The number of sites along each axis.
        radius: The greatest number of steps along the axes to a neighbor.

    Example:
        >>> von_neumann((20, 20))
        Topology(shape=(20, 20), 4 neighbors)
    """
    return _torus(shape, radius, diagonals=False)


def ring(size: int, radius: int = 1) -> Topology:
    """Return a ring of sites.

    Args:
        size: The number of sites.
        radius: The number of neighbors on each side.

    Example:
        >>> ring(5).table[0].tolist()
        [0, 4, 1]
    """
    return moore(checks.size("size", size), radius)


def islands(count: int, size: int, bridges: int = 1) -> Topology:
    """Return a ring of islands. All sites of one island are neighbors of one another.

    Args:
        count: The number of islands.
        size: The number of sites on each.
        bridges: How many sites of each island are also linked to one of the next island.
            Genomes migrate only across these links.

    Example:
        >>> islands(4, 10)
        Topology(shape=(4, 10), 9 to 10 neighbors)
    """
    count, size = as_shape((count, size))
    checks.whole("the number of links", count * size * size, 1, MOST_LINKS)
    bridges = checks.whole("bridges", bridges, 0, size)
    sites = np.arange(count * size).reshape(count, size)
    rows = np.repeat(sites, size, axis=0).tolist()
    shores = sites[:, size - bridges :].flat, np.roll(sites, -1, axis=0)[:, :bridges].flat
    for near, far in zip(*shores, strict=True):
        if far not in rows[near]:
            rows[near].append(far)
            rows[far].append(near)
    return Topology(rows, (count, size))


def small_world(space: Space, rewiring: float, seed: int) -> Topology:
    """Return a topology in which some links lead to random sites instead.

    Links are rewired one way only, so that all neighborhoods keep their size.

    Args:
        space: The shape of a torus, or any topology.
        rewiring: The chance that each link is pointed at a uniformly drawn new site.
        seed: Fixes the draws.

    Example:
        >>> small_world((20, 20), rewiring=0.05, seed=1)
        Topology(shape=(20, 20), 8 neighbors)
    """
    regular = as_topology(space)
    rng = np.random.default_rng(checks.whole("seed", seed, 0))
    table = regular.table.copy()
    rewired = rng.random(table.shape) < checks.probability("rewiring", rewiring)
    links = table != PADDING
    # A site that is linked to all others has nowhere new to point.
    rewired &= links & (links.sum(axis=1, keepdims=True) < regular.size)
    for column in range(1, table.shape[1]):
        sites = np.flatnonzero(rewired[:, column])
        while len(sites):
            targets = rng.integers(regular.size, size=len(sites))
            new = (table[sites] != targets[:, None]).all(axis=1)
            table[sites[new], column] = targets[new]
            sites = sites[~new]
    rows: Any = table if links.all() else [row[row != PADDING] for row in table]
    return Topology(rows, regular.shape)


def _torus(shape: Shape, radius: int, diagonals: bool) -> Topology:
    shape = as_shape(shape)
    radius = checks.whole("radius", radius)
    links = math.prod(shape) * (2 * radius + 1) ** len(shape)
    checks.whole(f"the number of links at radius {radius}", links, 1, MOST_LINKS)
    square = itertools.product(range(-radius, radius + 1), repeat=len(shape))
    offsets = [step for step in square if diagonals or sum(map(abs, step)) <= radius]
    offsets.sort(key=any)
    sites = np.arange(math.prod(shape)).reshape(shape)
    columns = [np.roll(sites, np.negative(step), range(len(shape))).ravel() for step in offsets]
    return Topology(np.stack(columns, axis=1), shape)


def _padded(neighbors: Any) -> IntArray:
    """Return any listing of neighbors as a checked table."""
    name, neighbors = "the neighbor table", getattr(neighbors, "adj", neighbors)
    if isinstance(neighbors, Mapping):
        site_of = {node: site for site, node in enumerate(neighbors)}
        if strangers := [node for row in neighbors.values() for node in row if node not in site_of]:
            raise ValueError(f"the neighbor {strangers[0]!r} has no row of its own in {name}")
        neighbors = [[site_of[node] for node in row] for row in neighbors.values()]
    elif _is_adjacency_matrix(neighbors):
        neighbors = list(map(np.flatnonzero, np.asarray(neighbors)))
    if isinstance(neighbors, list | tuple) and all(isinstance(row, Sized) for row in neighbors):
        size = checks.size(f"{name}'s length", len(neighbors))
        counts = np.array([len(row) for row in neighbors])
        checks.whole("the sites times the most neighbors", size * counts.max(), 0, MOST_LINKS)
        links = np.arange(counts.max()) < counts[:, None]
        sites = checks.numeric(name, [site for row in neighbors for site in row])
        table = np.zeros(links.shape, sites.dtype)
        table[links] = sites
        return np.where(links, checks.index_table(name, table, size, size), PADDING)
    table = checks.numeric(name, neighbors)
    size = checks.size(f"{name}'s length", len(np.atleast_1d(table)))
    return checks.index_table(name, table, size, size)


def _is_adjacency_matrix(rows: Any) -> bool:
    """Return whether it is a square of zeros and ones, which makes no sense as lists of sites."""
    try:
        square = len(rows) > 2 and all(len(row) == len(rows) for row in rows)
    except TypeError:
        return False
    return square and bool(np.isin(rows, (0, 1)).all())


def _own_site_first(table: IntArray) -> IntArray:
    sites = np.arange(len(table))
    if table.size and np.array_equal(table[:, 0], sites):
        return table.copy()
    own = table == sites[:, None]
    others = np.where(own & (own.cumsum(axis=1) == 1), PADDING, table)
    others = np.take_along_axis(others, np.argsort(others == PADDING, axis=1, kind="stable"), 1)
    return np.column_stack([sites, others[:, (others != PADDING).any(axis=0)]])
