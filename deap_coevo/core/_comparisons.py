"""Kernels that compare hosts case by case. Each row of losses stands for `copies` equal hosts."""

import numpy as np
from numpy.random import Generator

from .._native.jit import borrowing, inlined, kernel
from .._support.arrays import FloatArray, IntArray


@inlined
def _survivors(losses: FloatArray, margin: float, pool: IntArray, count: int, out: IntArray) -> int:
    least, kept = np.inf, 0
    for member in range(count):
        least = min(least, losses[np.uintp(pool[member])])
    for member in range(count):
        host = out[np.uintp(kept)] = pool[member]
        kept += losses[np.uintp(host)] <= least + margin
    return kept


@inlined
def _draw(pool: IntArray, count: int, copies: IntArray, rng: Generator) -> int:
    total = member = 0
    for each in range(count):
        total += copies[pool[each]]
    ticket = int(rng.random() * total)
    while ticket >= copies[pool[member]]:
        ticket -= copies[pool[member]]
        member += 1
    return int(pool[member])


@kernel
def lexicase(
    by_case: FloatArray,
    margins: FloatArray,
    copies: IntArray,
    pools: IntArray,
    first_cases: IntArray,
    rng: Generator,
) -> IntArray:
    """Return a winner for each of `first_cases`, from its own row of `pools` or the only one."""
    winners, order = np.empty_like(first_cases), np.arange(len(by_case))
    after_first, alive = np.empty_like(pools[0]), np.empty_like(pools[0])
    passed = 0
    for event in range(len(first_cases)):
        first = first_cases[event]
        if len(pools) > 1 or event == 0 or first != first_cases[event - 1]:
            rivals = pools[event % len(pools)]
            passed = _survivors(by_case[first], margins[first], rivals, len(rivals), after_first)
        pool, count = after_first, passed
        for turn in range(len(order)):
            if count == 1:
                break
            # Shuffled only as far as needed.
            drawn = turn + int(rng.random() * (len(order) - turn))
            order[turn], order[drawn] = order[drawn], order[turn]
            case = order[turn]
            if case != first:
                pool, count = alive, _survivors(by_case[case], margins[case], pool, count, alive)
        winners[event] = _draw(pool, count, copies, rng)
    return winners


@borrowing
def _is_nowhere_worse(losses: FloatArray, player: int, other: int, telling: IntArray) -> bool:
    """`telling` has the case that last settled this for each row, which is likely to again."""
    for row in (player, other):
        if losses[player, telling[row]] > losses[other, telling[row]]:
            return False
    for case in range(losses.shape[1]):
        if losses[player, case] > losses[other, case]:
            telling[player] = telling[other] = case
            return False
    return True


@kernel
def fronts(losses: FloatArray) -> IntArray:
    """Return the Pareto front of each of some distinct rows, which are in lexicographic order.

    Only an earlier row can dominate. A row that one front dominates is dominated by all better
    fronts too, so its own is found by bisection.
    """
    front = np.zeros(len(losses), np.intp)
    latest, before = np.full(len(losses), -1), np.full(len(losses), -1)  # Each front is a chain.
    count, telling = 0, np.zeros(len(losses), np.intp)
    for row in range(len(losses)):
        low, high = 0, count
        while low < high:
            middle = (low + high) // 2
            member = latest[middle]
            while member >= 0 and not _is_nowhere_worse(losses, member, row, telling):
                member = before[member]
            low, high = (middle + 1, high) if member >= 0 else (low, middle)
        front[row], before[row], latest[low] = low, latest[low], row
        count = max(count, low + 1)
    return front


@kernel
def successors(
    losses: FloatArray, row_of: IntArray, elders: IntArray, children: IntArray
) -> IntArray:
    """Let each child in turn replace the first of the elders that it dominates, if there is one.

    The rows of `losses` are as for `fronts`, and `row_of` has each player's.
    """
    heirs, rows, telling = elders.copy(), row_of[elders], np.zeros(len(losses), np.intp)
    for child in children:
        own = row_of[child]
        for place in range(len(heirs)):
            if own < rows[place] and _is_nowhere_worse(losses, own, rows[place], telling):
                heirs[place], rows[place] = child, own
                break
    return heirs
