"""The arithmetic of shared credit, on plain arrays.

No sum here goes through BLAS, whose rounding depends on the CPU and would reorder ties.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import BoolArray, FloatArray, IntArray, dense_ranks
from ..model.outcomes import Outcomes, remembered


@remembered
def grades(games: Outcomes) -> IntArray:
    """Return, for each game, how many of the population's distinct payoffs are worse.

    So a loss and a win are 0 and 1, and no grade depends on the payoffs' units or outliers.
    Padding and invalid games get 0, and the grades of several objectives are added.
    """
    objectives = np.atleast_3d(np.asarray(games.values)).transpose(2, 0, 1)
    return functools.reduce(np.add, (_grades(each, games) for each in objectives))


def _grades(values: NDArray[Any], games: Outcomes) -> IntArray:
    counted = values.ravel() if games.valid is None else values[games.valid]
    levels, below = dense_ranks(counted)
    own = below if games.direction > 0 else levels - 1 - below
    if games.valid is None:
        return own.reshape(values.shape)
    table = np.zeros(values.shape, np.intp)
    table[games.valid] = own
    return table


def shared_fitness(claims: NDArray[Any], opponents: IntArray | None = None) -> FloatArray:
    """Split each rival's unit of credit among the players, in proportion to their claims.

    `claims` are wins or grades, with a row for each player. `opponents` names the rival in each
    of those games, unless all have met the same ones. Rosin and Belew (1997).
    """
    if opponents is not None:
        rivals = np.maximum(opponents, 0)  # Padding claims nothing.
        totals = np.bincount(rivals.ravel(), claims.ravel())
        return np.asarray((claims / np.maximum(totals, 1)[rivals]).sum(axis=1))
    unit = exact_unit(claims.shape[1])
    if claims.dtype == bool:  # Several times as fast.
        from . import _sharing  # Loads numba, so only on demand.

        return _sharing.shares_won(np.ascontiguousarray(claims).view(np.uint8), unit) / unit
    shares = unit // np.maximum(claims.sum(axis=0), 1).astype(np.int64)
    return np.asarray(np.einsum("hp,p->h", claims, shares) / unit)


def exact_unit(*counts: int) -> int:
    """Return an integer to stand for 1, of which the product of `counts` still fits in 64 bits.

    Whole shares of it add up exactly in any order, so equal individuals tie.
    """
    return 1 << (62 - sum(count.bit_length() for count in counts))


def entropy_fitness(solved: BoolArray, labels: NDArray[Any]) -> FloatArray:
    """Split each host's unit of credit among the parasites that defeat it.

    `solved` is (hosts, parasites). A defeat weighs log 2 less the entropy of the host's
    results on parasites with the same label, so it counts for nothing where the host
    does as well as a coin. Juillé and Pollack (1998).
    """
    _, bins, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    defeated = ~solved.T[np.argsort(bins, kind="stable")]
    defeats = np.add.reduceat(defeated, np.cumsum(sizes) - sizes, axis=0, dtype=np.intp)
    tables = np.concatenate(list(map(_information, sizes.tolist())))
    weights = tables.take((np.cumsum(sizes + 1) - sizes - 1)[:, None] + defeats)
    totals = (weights * defeats).sum(axis=0)
    shares = weights / np.where(totals > 0, totals, 1)
    return np.asarray((shares[bins] * ~solved.T).sum(axis=1))


@functools.lru_cache(maxsize=1024)
def _information(games: int) -> FloatArray:
    """Return log 2 + p log p + q log q for each possible number of defeats in `games`."""
    # numpy's logarithm differs in the last bit between CPUs.
    p_log_p = np.array([0.0, *(n / games * math.log(n / games) for n in range(1, games + 1))])
    return np.round(math.log(2) + (p_log_p + p_log_p[::-1]), 12)
