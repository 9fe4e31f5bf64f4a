"""Pairings for games of any number of seats."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._support import checks
from .._support.arrays import Genomes, IntArray
from ..model.outcomes import Outcomes
from ..model.population import nan_last
from ..model.topology import Topology, as_topology, by_size
from .arena import Arena
from .fitness import mean_payoff
from .objectives import ranked
from .pairing import require_sites
from .selection import fittest


@dataclass(frozen=True)
class SharedGames:
    """All populations are judged by one set of games, in which each player has `count` or more.

    The members of the largest population have exactly that many for each seat that it holds.
    No player takes two seats of one game, and no lineup is repeated, so players have fewer games
    where the other seats have fewer than `count` members to choose from.
    """

    count: int

    def __post_init__(self) -> None:
        checks.set_fields(self, count=checks.size("the number of games", self.count))

    def __call__(self, arena: Arena) -> Outcomes:
        return _played_once(arena, self, self._lineups)

    def _lineups(self, arena: Arena) -> IntArray:
        sizes = {name: len(genomes) for name, genomes in sorted(arena.populations.items())}
        leader = max(sizes, key=sizes.__getitem__)
        shifts = _shifts(arena, sizes, leader, self.count)
        arena.check_room(sizes[leader], shifts.size)
        orders = {name: arena.rng.permutation(size) for name, size in sizes.items()}
        places = np.arange(sizes[leader])[:, None]
        seats = [
            orders[name][(places + shift) % sizes[name]].ravel()
            for name, shift in zip(arena.contest.seats, shifts.T, strict=True)
        ]
        return np.column_stack(seats)


@dataclass(frozen=True)
class SharedLocalGames:
    """All populations are judged by one set of games, among the members of each neighborhood.

    Each site hosts a game for each of its neighbors, in which its own member takes one seat.
    """

    topology: Topology

    def __post_init__(self) -> None:
        checks.set_fields(self, topology=as_topology(self.topology))

    def __call__(self, arena: Arena) -> Outcomes:
        return _played_once(arena, self, self._lineups)

    def _lineups(self, arena: Arena) -> IntArray:
        require_sites(arena, self.topology.size)
        seats = arena.contest.seats
        blocks = [np.empty((0, len(seats)), np.intp)]
        for table in by_size(self.topology.table):
            members = int(table.shape[1])
            if members >= max(map(seats.count, seats)):
                choices = dict.fromkeys(sorted(arena.populations), members)
                columns = _shifts(arena, choices, arena.name, members)
                blocks.append(table[:, columns].reshape(-1, len(seats)))
        lineups = np.concatenate(blocks)
        for one, other in itertools.combinations(range(len(seats)), 2):
            if seats[one] == seats[other]:  # On a narrow torus, a neighborhood lists a site twice.
                lineups = lineups[lineups[:, one] != lineups[:, other]]
        if not len(lineups):
            raise ValueError(f"no neighborhood is large enough to fill the seats {seats}")
        return lineups


def best_partners(arena: Arena) -> Outcomes:
    """Each player has one game, with the best member of every other population.

    The populations take turns, so a partner is from this generation if its population has
    played already, and otherwise from the last one. At the start it is drawn at random.
    Potter and De Jong (1994).
    """
    seats, players = arena.contest.seats, arena.players
    best = {name: _best(arena.of(name)) for name in sorted(arena.populations)}
    pools = [players if seat == arena.seat else best[name] for seat, name in enumerate(seats)]
    sites = np.zeros((len(players), len(seats)), np.intp)
    sites[:, arena.seat] = np.arange(len(players))
    return arena.paid_in(arena.play_lineups(pools, sites), [arena.seat])


def _best(arena: Arena) -> Genomes:
    """Return the population's best member so far, as a pool of one."""
    players: Genomes = arena.players
    if arena.name in arena.outcomes:
        fitness = ranked(nan_last(mean_payoff(arena, arena.outcomes[arena.name])))
        return players[fittest(fitness, arena.rng)]
    if arena.previous is None:
        return players[arena.rng.integers(len(players), size=1)]
    last = arena.previous[arena.name]
    return last.species.express(last.genomes[fittest(last.fitness, arena.rng)], arena.rng)


def _shifts(arena: Arena, choices: dict[str, int], leader: str, count: int) -> IntArray:
    """Return up to `count` rows of one choice for each seat, with 0 in the leader's first seat.

    Within a row, the seats of one population get different choices.
    """
    seats = arena.contest.seats
    options: dict[int, IntArray] = {}
    for name, available in choices.items():
        held = [seat for seat, each in enumerate(seats) if each == name]
        if available < len(held):
            raise ValueError(f"{name!r} holds {len(held)} seats, but has {available} members")
        order = arena.rng.permutation(np.arange(name == leader, available))
        options |= {seat: np.roll(order, turn) for turn, seat in enumerate(held)}
    options[seats.index(leader)] = np.zeros(1, np.intp)
    rows = min(count, max(map(len, options.values())))
    return np.column_stack([np.resize(options[seat], rows) for seat in range(len(seats))])


def _played_once(arena: Arena, pairing: object, lineups: Callable[[Arena], IntArray]) -> Outcomes:
    """Return a population's outcomes in the games that serve all who have an equal pairing."""
    if pairing not in arena.shared:
        pools = [arena.populations[name] for name in arena.contest.seats]
        arena.shared[pairing] = arena.play_lineups(pools, lineups(arena))
    return arena.paid_in(arena.shared[pairing])
