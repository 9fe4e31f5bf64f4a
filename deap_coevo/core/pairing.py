"""Who meets whom in a game of two seats. A pairing plays games, or reuses the rivals' games."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .._support import checks
from .._support.arrays import IntArray
from ..model.outcomes import PADDING, Outcomes, tabulate
from ..model.species import UnsupportedError
from ..model.topology import Neighborhoods, Topology, WellMixed, as_neighborhoods, as_topology
from .arena import Arena
from .fitness import needs

Pairing = Callable[[Arena], Outcomes]


@dataclass(frozen=True)
class Neighbors:
    """Each player meets the rivals at the sites of its neighborhood, its own site included."""

    topology: Topology

    def __post_init__(self) -> None:
        checks.set_fields(self, topology=as_topology(self.topology))

    def __call__(self, arena: Arena) -> Outcomes:
        require_sites(arena, self.topology.size)
        return arena.play(arena.players, arena.rivals, self.topology.table)


@dataclass(frozen=True)
class Sampled:
    """Each player meets `count` different rivals, drawn uniformly, or all if there are no more.

    With `repeats`, each rival is drawn independently, so a player may meet one twice.
    """

    count: int
    repeats: bool = False

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.size("the number of opponents", self.count))
        checks.set_fields(self, repeats=checks.flag("repeats", self.repeats))

    def __call__(self, arena: Arena) -> Outcomes:
        players, rivals = len(arena.players), len(arena.rivals)
        arena.check_room(players, self.count if self.repeats else min(self.count, rivals))
        if self.repeats:
            opponents = arena.rng.integers(rivals, size=(players, self.count))
        else:
            opponents = _without_repeats(players, self.count, rivals, arena.rng)
        return arena.play(arena.players, arena.rivals, opponents)


@needs("as_parasites")
@dataclass(frozen=True)
class Peers:
    """Self-play: each player meets the others of its neighborhood, and never itself.

    Where one game pays both players, two neighbors meet once, in seats that are drawn at random.
    """

    neighborhoods: Neighborhoods

    def __post_init__(self) -> None:
        checks.set_fields(self, neighborhoods=as_neighborhoods(self.neighborhoods))

    def __call__(self, arena: Arena) -> Outcomes:
        players, others = arena.players, self._others(arena)
        if not arena.contest.pays_every_seat:
            return arena.play(players, players, others)
        sites, places = np.nonzero(others != PADDING)
        pairs = np.unique(np.sort([sites, others[sites, places]], axis=0).T @ [len(players), 1])
        lineups = arena.rng.permuted(np.column_stack(np.divmod(pairs, len(players))), axis=1)
        return arena.paid_in(arena.play_lineups([players, players], lineups))

    def _others(self, arena: Arena) -> IntArray:
        size, space, rng = len(arena.players), self.neighborhoods, arena.rng
        own = np.arange(size)[:, None]
        if isinstance(space, WellMixed):
            arena.check_room(size, min(space.others, size))
            others = (own + 1 + _without_repeats(size, space.others, size - 1, rng)) % size
        else:
            require_sites(arena, space.size)
            others = space.draw(rng)[:, 1:].copy()
        if size < 2 or not others.size:
            raise ValueError(f"self-play needs players with neighbors, got {size} without any")
        # On a narrow torus, a site is its own neighbor.
        sites, places = np.nonzero(others == own)
        others[sites, places] = (sites + rng.integers(1, size, len(sites))) % size
        return others


def all_parasites(arena: Arena) -> Outcomes:
    """Each player meets every rival: hosts meet all parasites, or parasites all hosts."""
    return arena.play(arena.players, arena.rivals, None)


def private_parasites(arena: Arena) -> Outcomes:
    """The rivals are dealt out among the players, so that each rival meets one player."""
    players, rivals = len(arena.players), len(arena.rivals)
    return arena.play(arena.players, arena.rivals, _dealt(players, rivals).copy())


@functools.lru_cache(maxsize=2)
def _dealt(players: int, rivals: int) -> IntArray:
    return tabulate(np.arange(rivals) * players // rivals, players)


def no_games(arena: Arena) -> Outcomes:
    """The population plays no games of its own, as suits cases that never evolve."""
    nobody = np.empty((len(arena.players), 0), np.intp)
    return Outcomes(arena.players, arena.rivals, nobody, np.empty(nobody.shape))


def home_host(arena: Arena) -> Outcomes:
    """Each player is judged by the one game that the rival at its own site played with it."""
    played, sites = arena.played, np.arange(len(arena.players))[:, None]
    first = None if played.opponents is None else played.opponents[:, :1]
    if first is None or first.tobytes() != sites.astype(first.dtype).tobytes():
        raise UnsupportedError("home_host needs each rival to meet its own site's player first")
    assert played.results is not None
    return arena.paid(arena.players, played.players, sites, played.results[:, :1])


def same_games(arena: Arena) -> Outcomes:
    """Each player is judged by all the games that the rivals have played with it."""
    played, size = arena.played, len(arena.players)
    if len(played.pool) < size or played.results is None:
        raise UnsupportedError("same_games needs the rivals to meet this whole population")
    if played.opponents is None:
        return arena.paid(arena.players, played.players, None, played.results.swapaxes(0, 1)[:size])
    met = played.opponents.ravel()
    games = np.flatnonzero((met != PADDING) & (met < size))  # Archived opponents come after.
    table = tabulate(met[games], size)
    rivals, places = np.divmod(games[table], played.opponents.shape[1])
    opponents = np.where(table == PADDING, PADDING, rivals)
    return arena.paid(arena.players, played.players, opponents, played.results[rivals, places])


def require_sites(arena: Arena, sites: int) -> None:
    """Refuse populations that do not have one member at each site."""
    for name, genomes in arena.populations.items():
        if len(genomes) != sites:
            optimized = arena.contest.species[name].optimizer is not None
            remedy = "let its optimizer generate that many" if optimized else "give it that size"
            raise ValueError(
                f"{sites} sites need {sites} members of {name!r}, got {len(genomes)}; "
                f"{remedy}, or use a method without a grid"
            )


def _without_repeats(rows: int, count: int, pool: int, rng: Generator) -> IntArray:
    """Draw rows of different numbers below `pool`: `count` in each, or all of them."""
    if count * count > 8 * pool or count >= pool:
        return np.array([rng.choice(pool, min(count, pool), replace=False) for _ in range(rows)])
    drawn = np.empty((count, rows), np.intp)
    for column, top in enumerate(range(pool - count, pool)):  # Floyd's algorithm.
        drawn[column] = numbers = rng.integers(top + 1, size=rows)
        drawn[column, (numbers == drawn[:column]).any(axis=0)] = top
    return drawn.T.copy()
