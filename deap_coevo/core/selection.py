"""Which member of a neighborhood wins its center."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from .._native import kernels
from .._support import checks
from .._support.arrays import FloatArray, IntArray
from .._support.seeding import seeded_globals
from .._support.workers.packing import unwrapped
from ..model.population import Cohort
from .arena import Arena

Selector = Callable[[Arena, Cohort, IntArray], IntArray]
_FEW = 32  # Up to here, comparing all members with each other is quicker than sorting them.
_PROPORTIONAL = {"selRoulette", "selStochasticUniversalSampling"}


@dataclass(frozen=True)
class ByRank:
    """Rank r wins with probability 0.5^r, and the last rank takes what is left.

    `pressure` is the best member's chance, so at 1 it always wins.
    """

    pressure: float = 0.5

    def __post_init__(self) -> None:
        checks.set_fields(self, pressure=checks.probability("pressure", self.pressure))
        if not self.pressure:
            raise ValueError("pressure must be above 0, or the worst would always win")

    def __call__(self, arena: Arena, cohort: Cohort, table: IntArray) -> IntArray:
        return self.winners(cohort.fitness, table, arena.rng)

    def ranks(self, count: int, members: int, rng: Generator) -> IntArray:
        """Draw winning ranks, with 0 for the best."""
        return _chances_up_to(self.pressure, members).searchsorted(rng.random(count))

    def winners(self, fitness: FloatArray, table: IntArray, rng: Generator) -> IntArray:
        """Return one site from each row of `table`. Ties are broken afresh in each row."""
        rows, members = table.shape
        if members <= _FEW and "numba" in sys.modules:  # Loading it would cost more than it saves.
            ranking, winners = kernels(f"{__package__}._ranking"), np.empty(rows, np.intp)
            arrays = np.ascontiguousarray(fitness, np.float64), np.ascontiguousarray(table, np.intp)
            chances = _chances_up_to(self.pressure, members)
            ranking.choose(*arrays, chances, ranking.source_of(rng), winners)
            return winners
        values = fitness.take(table)
        lasts = np.arange(members - 1, table.size, members)
        winning = np.sort(values, axis=1).take(lasts - self.ranks(rows, members, rng))
        (tied,) = (values == winning[:, None]).ravel().nonzero()
        counts = np.bincount(tied // members, minlength=rows)
        return table.take(tied.take(counts.cumsum() - 1 - rng.integers(counts)))

    def picks(self, fitness: FloatArray, count: int, rng: Generator) -> IntArray:
        """Return `count` winners of the whole population, without a table of that size."""
        order = np.argsort(fitness, kind="stable")
        ascending = fitness[order]
        winning = ascending[-1 - self.ranks(count, len(fitness), rng)]
        return order[
            rng.integers(ascending.searchsorted(winning), ascending.searchsorted(winning, "right"))
        ]


@functools.lru_cache(maxsize=256)
def _chances_up_to(pressure: float, members: int) -> FloatArray:
    """Return the chance that the winner has at most each rank but the last."""
    return np.cumsum(np.cumprod([pressure] + [1 - pressure] * (members - 1)))[:-1]


def stock_winners(
    select: Callable[..., list[Any]], individuals: Sequence[Any], table: IntArray, rng: Generator
) -> IntArray:
    """Run a DEAP selector on each row of `table`. The individuals must be distinct objects.

    With several objectives it picks half of each row, of which one wins at random. NSGA-II
    would otherwise always pick an end of the front.
    """
    site_of = {id(individual): site for site, individual in enumerate(individuals)}
    count = 1 if len(individuals[0].fitness.weights) == 1 else (table.shape[1] + 1) // 2
    select = _guarded(select)
    # Stock selectors give ties to the first of equals, which would make genomes drift.
    rows = rng.permuted(table, axis=1).tolist()
    with seeded_globals(rng):
        chosen = [select([individuals[site] for site in row], count) for row in rows]
    sites = [[site_of.get(id(pick), -1) for pick in picks] for picks in chosen]
    if any(len(picks) != count or -1 in picks for picks in sites):
        raise ValueError(f"select(individuals, {count}) must return {count} of those individuals")
    return np.array(sites)[np.arange(len(sites)), rng.integers(count, size=len(sites))]


def _guarded(select: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    """Keep a selector whose chances are proportional to the fitness from picking the worst."""
    function = inspect.unwrap(unwrapped(select))
    called = getattr(getattr(function, "__code__", None), "co_names", ())
    names = _PROPORTIONAL.intersection([getattr(function, "__name__", ""), *called])
    if not names:
        return select

    def guarded(members: list[Any], count: int) -> list[Any]:
        valid = [each for each in members if each.fitness.wvalues[0] > -np.inf]
        least = min((each.fitness.values[0] for each in valid), default=0)
        if members[0].fitness.weights[0] < 0 or least < 0:
            cause = f"is {least:g}" if members[0].fitness.weights[0] > 0 else "is minimized"
            raise ValueError(
                f"{min(names)} needs a maximized fitness of at least 0, and this one {cause}, so "
                "it would favor the worst; use selTournament or deap_coevo.selRank"
            )
        if 0 < sum(each.fitness.values[0] for each in valid) < np.inf:
            return select(valid, count)
        return [max(members, key=lambda each: each.fitness.wvalues)] * count

    return guarded


def best_first(fitness: FloatArray, rng: Generator) -> IntArray:
    """Return all sites in order of fitness, with ties in random order."""
    shuffled = rng.permutation(len(fitness))
    return np.asarray(shuffled[np.argsort(-fitness[shuffled], kind="stable")])


def fittest(fitness: FloatArray, rng: Generator) -> IntArray:
    """Return `best_first(fitness, rng)[:1]`, without sorting."""
    shuffled = rng.permutation(len(fitness))
    return np.asarray(shuffled[fitness[shuffled].argmax(0, keepdims=True)])
