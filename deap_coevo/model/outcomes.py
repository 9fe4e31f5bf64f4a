"""The games that one population played in one generation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import BoolArray, Genomes, IntArray, Losses

Result = TypeVar("Result")
PADDING = -1
"""Fills the shorter rows of a table of sites. It is never played, counted or selected."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One population's games, with a row for each player and a column for each of its games.

    Read `payoffs` or `losses`, which are each other's negative and always the player's own.
    A population with several objectives has them along a third axis. Where players have
    different numbers of games, both are masked arrays, so a mean skips the padding.

    Attributes:
        players: The genomes of the rows.
        pool: The genomes that they met.
        opponents: For each game, an index into `pool`. It is None if all met the whole pool.
        values: The losses or the payoffs, whichever the game gave.
        direction: -1 if `values` are losses, and 1 if they are payoffs.
        results: What the games returned, from which the other seats are paid.
        valid: Which games were played and gave a number, or None if all did.
    """

    players: Genomes = field(repr=False)
    pool: Genomes = field(repr=False)
    opponents: IntArray | None
    values: Losses
    _: KW_ONLY
    direction: float = -1.0
    results: NDArray[Any] | None = field(default=None, repr=False)
    valid: BoolArray | None = field(default=None, repr=False)

    @cached_property
    def losses(self) -> Losses:
        """What each game cost the player. Less is better."""
        return self.values if self.direction < 0 else 0.0 - self.values

    @cached_property
    def payoffs(self) -> Losses:
        """What each game paid the player. More is better."""
        return self.values if self.direction > 0 else 0.0 - self.values


def remembered(function: Callable[[Outcomes], Result]) -> Callable[[Outcomes], Result]:
    """Keep a function's result for as long as the games live, since several parts may ask."""
    results: WeakKeyDictionary[Outcomes, Result] = WeakKeyDictionary()

    @wraps(function)
    def recall(games: Outcomes) -> Result:
        if games not in results:
            results[games] = function(games)
        return results[games]

    return recall


def is_padded(table: IntArray | None) -> bool:
    """Return whether a table of sites has rows of different lengths."""
    return table is not None and table.size > 0 and bool(table.item(table.argmin()) < 0)


def tabulate(owners: IntArray, rows: int) -> IntArray:
    """Return a padded table whose row i lists, in order, the places where `owners` is i."""
    # numpy sorts short integers in linear time.
    order = np.argsort(owners.astype(np.min_scalar_type(rows)), kind="stable")
    counts = np.bincount(owners, minlength=rows)
    if counts.min() == counts.max():
        return order.reshape(rows, counts[0])
    table = np.full((rows, counts.max()), PADDING)
    table[np.arange(counts.max()) < counts[:, None]] = order
    return table
