"""What the parts of a method see of the generation in progress."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .._support import checks
from .._support.arrays import BoolArray, Genomes, IntArray, Losses, has_nan
from ..model.contest import Contest, Matches, Referee
from ..model.outcomes import PADDING, Outcomes, is_padded, tabulate
from ..model.population import Cohort, Memory, Populations
from ..model.species import UnsupportedError


class Lineups(NamedTuple):
    """Finished games. In game i, the member `sites[i, s]` of `pools[s]` took seat s."""

    pools: Sequence[Genomes]
    sites: IntArray
    results: NDArray[Any]


@dataclass
class Arena:
    """The generation in progress, as one population sees it.

    A part never needs to know which population it serves. Its own genomes are `players`, the
    other side's are `rivals`, and every payoff that it is given is its own.

    Attributes:
        name: The population that the part serves.
        populations: The genomes of all populations, as they play in this generation.
        memory: State that outlives the generation.
        number: The generation, counted from 0.
        outcomes: The games of the populations that have already played in this generation.
        shared: Games that were played for several populations at once, under keys that
            the pairings choose.
    """

    contest: Contest
    referee: Referee
    name: str
    populations: Populations[Any]
    memory: Memory
    number: int = 0
    _last: Populations[Cohort] | None = field(default=None, repr=False)
    outcomes: dict[str, Outcomes] = field(default_factory=dict)
    shared: dict[object, Lineups] = field(default_factory=dict)

    def of(self, name: str) -> Arena:
        """Return the same generation as another population sees it."""
        if name == self.name:
            return self
        other = object.__new__(Arena)
        vars(other).update(vars(self), name=name)
        return other

    @cached_property
    def previous(self) -> Populations[Cohort] | None:
        """The last generation's populations with their fitness, or None in the first."""
        if self._last is None:
            return None
        return Populations({name: each.without_outcomes() for name, each in self._last.items()})

    @property
    def problem(self) -> Any:
        """The `Problem` or `Game` of the run."""
        return self.contest.problem

    @property
    def rng(self) -> Generator:
        """The generator for every draw that a part makes."""
        return self.referee.rng

    @property
    def seat(self) -> int:
        """The population's first seat in a game."""
        return self.contest.seats.index(self.name)

    @property
    def rival(self) -> str:
        """The name of the population in the next seat. In self-play it is `name`."""
        seats = self.contest.seats
        return seats[(self.seat + 1) % len(seats)]

    @property
    def players(self) -> Any:
        """The population's own genomes."""
        return self.populations[self.name]

    @property
    def rivals(self) -> Any:
        """The genomes of the population in the next seat."""
        return self.populations[self.rival]

    @property
    def hosts(self) -> Any:
        """The genomes of the first population."""
        return self.populations.hosts

    @property
    def parasites(self) -> Any:
        """The genomes of the second population."""
        return self.populations.parasites

    @property
    def played(self) -> Outcomes:
        """The games that the rivals have already played in this generation."""
        if self.rival not in self.outcomes:
            raise UnsupportedError(
                f"the pairing of {self.name!r} reuses the games of {self.rival!r}, which has not "
                "played yet; give the first population a pairing that plays games of its own"
            )
        return self.outcomes[self.rival]

    def play(self, players: Genomes, pool: Genomes, opponents: IntArray | None) -> Outcomes:
        """Play games of two seats, from this population's seat.

        Args:
            players: Any genomes of this population's species.
            pool: Any genomes of the rivals' species.
            opponents: A row of indices into `pool` for each player, or None for all against
                all. An index of -1 pads a short row.
        """
        if len(self.contest.seats) != 2:
            raise UnsupportedError(
                f"this method is for games of two seats, and this one has "
                f"{len(self.contest.seats)}; use multispecies, spatial_multispecies or cooperative"
            )
        if opponents is None:
            first, second = (pool, players) if self.seat else (players, pool)
            results = self._results(Matches(first, [second], [None]))
            return self.paid(players, pool, None, results.swapaxes(0, self.seat))
        opponents = np.asarray(opponents)
        if opponents.ndim != 2 or len(opponents) != len(players):
            raise ValueError(
                f"opponents must have a row of indices for each of the {len(players)} players, "
                f"got the shape {opponents.shape}"
            )
        if not self.seat and not is_padded(opponents):
            results = self._results(Matches(players, [pool], [opponents]))
            return self._paid(players, pool, opponents, results, None)
        self.check_room(*opponents.shape)  # Padding takes room too.
        real = opponents != PADDING
        own, theirs = np.nonzero(real)[0], opponents[real]
        pools, sites = [players, pool], [own, theirs]
        step = -1 if self.seat else 1
        games = self.play_lineups(pools[::step], np.column_stack(sites[::step]))
        return self.paid(players, pool, opponents, _spread(games.results, real))

    def play_lineups(self, pools: Sequence[Genomes], sites: IntArray) -> Lineups:
        """Play games of any number of seats, given a row of `sites` in the `pools` for each."""
        others = [sites[:, seat, None] for seat in range(1, len(pools))]
        return Lineups(
            pools, sites, self._results(Matches(pools[0], pools[1:], others, sites[:, 0]))
        )

    def paid(
        self, players: Genomes, pool: Genomes, opponents: IntArray | None, results: NDArray[Any]
    ) -> Outcomes:
        """Return this population's outcomes in games whose `results` are already known."""
        return self._paid(players, pool, opponents, results, _real(opponents))

    def paid_in(self, games: Lineups, seats: list[int] | None = None) -> Outcomes:
        """Return this population's outcomes in some of its seats, by default all that it holds."""
        held = seats or [seat for seat, name in enumerate(self.contest.seats) if name == self.name]
        after = [(seat + 1) % len(games.pools) for seat in held]
        players, pool = games.pools[held[0]], games.pools[after[0]]
        table = tabulate(games.sites.T[held].ravel(), len(players))
        self.check_room(*table.shape)
        opponents = games.sites.T[after].take(table)
        if is_padded(table):
            opponents[table == PADDING] = PADDING
        results = games.results[:, 0].take(table, axis=0, mode="wrap")
        if held == [self.seat]:
            return self.paid(players, pool, opponents, results)
        rewards = [
            self._rewards(
                seat,
                games.pools[seat][games.sites[:, seat]],
                games.pools[other],
                games.sites[:, other, None],
                games.results,
            )
            for seat, other in zip(held, after, strict=True)
        ]
        values = np.concatenate([values[:, 0] for values, _ in rewards])[table]
        paid = values, rewards[0][1]
        return self._outcomes(players, pool, opponents, results, _real(opponents), *paid)

    def wins(self, games: Outcomes) -> BoolArray:
        """Return which of its games this population has won, or solved."""
        wins = self.contest.wins(self.seat, games)
        return wins if games.valid is None else wins & games.valid

    def check_room(self, players: int, opponents: int) -> None:
        """Refuse more games at once than there is memory for."""
        checks.fits("games", players, opponents, bytes_each=self.contest.bytes_per_game)

    def _results(self, matches: Matches) -> NDArray[Any]:
        rows, columns = matches.shape
        self.check_room(rows, columns)
        self.referee.admit(rows * columns)
        return self.contest.results(self.seat, matches, self.referee)

    def _paid(
        self,
        players: Genomes,
        pool: Genomes,
        opponents: Any,
        results: NDArray[Any],
        real: BoolArray | None,
    ) -> Outcomes:
        if real is None:
            values, direction = self._rewards(self.seat, players, pool, opponents, results)
        else:
            own, met = players[np.nonzero(real)[0]], opponents[real][:, None]
            values, direction = self._rewards(self.seat, own, pool, met, results[real][:, None])
            values = _spread(values, real)
        return self._outcomes(players, pool, opponents, results, real, values, direction)

    def _outcomes(
        self,
        players: Genomes,
        pool: Genomes,
        opponents: IntArray | None,
        results: NDArray[Any],
        real: BoolArray | None,
        values: Losses,
        direction: float,
    ) -> Outcomes:
        """Mask the padding, and count a game without a valid result as lost."""
        valid = real
        if self.contest.may_give_nan and has_nan(values):
            numbers: Any = ~np.isnan(values).reshape(*values.shape[:2], -1).any(axis=2)
            valid = numbers if real is None else real & numbers
            values = direction * _as_lost(direction * values, valid)
        if real is not None:
            values = np.ma.array(values, mask=np.broadcast_to(~real.T, values.T.shape).T)
        return Outcomes(
            players, pool, opponents, values, direction=direction, results=results, valid=valid
        )

    def _rewards(
        self, seat: int, players: Genomes, pool: Genomes, met: IntArray | None, results: Losses
    ) -> tuple[Losses, float]:
        return self.contest.rewards(seat, Outcomes(players, pool, met, results), self.referee)


def _spread(column: NDArray[Any], real: BoolArray) -> NDArray[Any]:
    """Put one column of games into the places of a table that are not padding."""
    table = np.zeros(real.shape + column.shape[2:], column.dtype)
    table[real] = column[:, 0]
    return table


def _real(opponents: IntArray | None) -> BoolArray | None:
    """Mark the places of a table that are not padding, or return None if it has none."""
    return np.asarray(opponents != PADDING) if is_padded(opponents) else None


def _as_lost(payoffs: Losses, valid: BoolArray) -> Losses:
    """Pay an invalid game the worst valid payoff. A player without a valid game keeps its NaN.

    An infinite loss instead would let one faulty opponent make all players tie.
    """
    payoffs = payoffs.copy()
    payoffs[~valid] = np.nan
    if valid.any():
        worst, best = payoffs[valid].min(axis=0), payoffs[valid].max(axis=0)
        payoffs[~valid & valid.any(axis=1, keepdims=True)] = worst - (worst == best)
    return payoffs
