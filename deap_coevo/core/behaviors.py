"""Players grouped by their losses on common cases, so that equal ones are compared once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .._support.arrays import FloatArray, IntArray, Losses, representatives
from ..model.outcomes import Outcomes
from ..model.species import UnsupportedError


class Behaviors(NamedTuple):
    """The distinct rows of `losses`, the row that each player has, and how many share each."""

    losses: FloatArray
    row_of: IntArray
    copies: IntArray


def behaviors(losses: Losses) -> Behaviors:
    """Group the rows of (players, cases) losses, in lexicographic order. NaN is the worst loss."""
    rows = comparable(losses)
    # In this form, the order of the bytes is the order of the numbers.
    bits = rows.view(np.int64)
    keys = bits >> 63
    keys |= np.iinfo(np.int64).min
    keys ^= bits
    first, row_of = representatives(keys.byteswap(inplace=True) if np.little_endian else keys)
    return Behaviors(rows.take(first, 0), row_of, np.bincount(row_of))


def comparable(losses: Losses) -> FloatArray:
    """Return losses as floats without NaN or -0.0."""
    rows: FloatArray = np.fmin(losses, np.inf, dtype=np.float64, order="C")
    rows += 0.0
    return rows


def common_losses(part: str, games: Outcomes) -> Losses:
    """Return a column of losses for each common opponent and objective."""
    if games.opponents is not None:
        raise UnsupportedError(f"{part} needs all players to meet the same opponents")
    return games.losses.reshape(len(games.values), -1)


def one_objective(part: str, games: Outcomes) -> Outcomes:
    """Refuse the games of a population that has several objectives."""
    if games.values.ndim > 2:
        raise UnsupportedError(
            f"{part} needs one objective, got {games.values.shape[2]}; give this population one "
            "fitness weight, or use another method"
        )
    return games
