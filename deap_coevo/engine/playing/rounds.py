"""A round of games that still lacks results."""

import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._support.arrays import FloatArray, IntArray
from ...model.contest import Seat
from ...model.evaluator import Evaluator
from ...model.journal import Round
from ...model.species import Loan
from . import noise
from .cache import Cache, keys_of

_REPLAY_ONE_IN = 128


class Match(NamedTuple):
    """A game that `Run.ask` hands out.

    Attributes:
        id: Text that identifies the game to `Run.tell`, also after a restart.
        players: A copy of the individual in each seat.
        seed: A seed for the game's own randomness.
        function: The name of the function whose result is wanted, such as "play".
    """

    id: str
    players: tuple[Any, ...]
    seed: int
    function: str

    def reseed(self) -> None:
        """Seed `random` and `numpy.random` as the run would before it played this game."""
        noise.seed_all(noise.sources(), self.seed)


class OpenRound:
    """The games of a round, and the results that come in for them in any order.

    A game is known by its index. Indices from `size` up stand for a second play of a game,
    which checks that a deterministic function gives the same result again.

    Attributes:
        missing: The games to play. With a cache, only one of several equal games is among them.
    """

    def __init__(
        self,
        number: int,
        evaluator: Evaluator,
        seats: Sequence[Seat],
        entries: Round,
        seed: int,
        cache: Cache | None,
    ) -> None:
        self.number, self.evaluator, self.entries = number, evaluator, entries
        self.size, self.missing = len(entries.done), np.flatnonzero(~entries.done)
        self._seats, self._seed, self._cache = seats, seed, cache
        self._replayed: dict[int, FloatArray] = {}
        self._equals: dict[bytes, list[int]] = {}
        if cache is not None:
            self._keys = keys_of(seats)
            for game in self.missing.tolist():
                if (known := cache.get(self._keys[game])) is None:
                    self._equals.setdefault(self._keys[game], []).append(game)
                else:
                    entries.results[game], entries.done[game] = known, True
            self.missing = np.array([games[0] for games in self._equals.values()], np.intp)

    def replays(self) -> IntArray:
        """Return second plays for a few missing games, chosen by their players alone."""
        if self._cache is None:
            return self.missing[:0]
        chosen = np.array(
            [self._keys[game][0] % _REPLAY_ONE_IN == 0 for game in self.missing], bool
        )
        chosen[:1] |= not self._cache
        return self.missing[chosen] + self.size

    def loans(self, games: IntArray, shared: bool = False) -> list[Loan]:
        """Return for each seat a new copy of its player in each of these games."""
        return [
            each.species.lend(each.genomes, each.sites[games % self.size], shared)
            for each in self._seats
        ]

    def players(self, games: IntArray) -> list[tuple[Any, ...]]:
        """Return new copies of the players of each of these games."""
        return list(zip(*(loan.players for loan in self.loans(games)), strict=True))

    def seeds(self, games: IntArray) -> IntArray:
        """Return each game's own seed."""
        return self._seed + games

    def enter(self, games: IntArray, results: FloatArray) -> None:
        """Record results, for these games and for all that equal them."""
        if self._cache is None:
            self.entries.results[games], self.entries.done[games] = results, True
            return
        for game, numbers in zip(games.tolist(), results, strict=True):
            if game >= self.size:
                self._replayed[game - self.size] = numbers
            else:
                self._cache.put(self._keys[game], numbers)
                equals = self._equals[self._keys[game]]
                self.entries.results[equals], self.entries.done[equals] = numbers, True

    def refuse_noise(self) -> None:
        """Raise an error if a second play differed, and keep none of the false results."""
        for game, second in self._replayed.items():
            first = self.entries.results[game]
            failed = np.isnan(first) | np.isnan(second)
            if self._cache and not (np.isclose(second, first, 1e-9, 0) | failed).all():
                self._cache.clear()
                self.entries.done[:] = False
                raise ValueError(
                    f"{self.evaluator.name} is noisy, though deterministic=True says otherwise: it "
                    f"gave {first.tolist()} and then {second.tolist()} for {self.describe(game)}; "
                    "leave deterministic out"
                )

    def describe(self, game: int) -> str:
        """Name the players of a game."""
        return " against ".join(map(_shown, self.players(np.array([game]))[0]))


def _shown(player: Any) -> str:
    if type(player).__str__ is object.__str__ and type(player).__repr__ is object.__repr__:
        state = {
            name: each
            for name, each in getattr(player, "__dict__", {}).items()
            if name != "fitness"
        }
        return f"{type(player).__name__} {reprlib.repr(state)}"
    text = str(player)
    return text if len(text) <= 300 else text[:300] + "..."
