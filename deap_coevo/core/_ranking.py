"""The kernel of rank selection in small neighborhoods. Each lane of a vector is a neighborhood."""

import numpy as np

from .._native.draws import below, source_of, uniform
from .._native.jit import borrowing, kernel
from .._native.simd import filled, load, store, where_equal, where_greater
from .._support.arrays import FloatArray, IntArray

__all__ = ["choose", "source_of"]
_BLOCK, _LANES = 64, 8


@borrowing
def _number_the_ties(
    values: FloatArray, tickets: FloatArray, chances: FloatArray, at: int, numbers: FloatArray
) -> None:
    """Count, up to each member, those whose fitness is that of the rank that a ticket wins."""
    members, ticket = len(values), load(tickets, at, _LANES)
    rank = level = ties = zero = filled(ticket, 0.0)
    for chance in chances:
        rank = where_greater(ticket, chance, rank + 1.0, rank)
    for member in range(members):
        own, betters = load(values, member * _BLOCK + at, _LANES), zero
        for other in range(members):
            betters += where_greater(load(values, other * _BLOCK + at, _LANES), own, 1.0, 0.0)
        store(numbers, member * _BLOCK + at, betters)
        # The winners have the most betters that the rank allows.
        level = where_greater(betters, rank, level, where_greater(betters, level, betters, level))
    for member in range(members):
        ties += where_equal(load(numbers, member * _BLOCK + at, _LANES), level, 1.0, 0.0)
        store(numbers, member * _BLOCK + at, ties)


@kernel
def choose(
    fitness: FloatArray, table: IntArray, chances: FloatArray, source: int, winners: IntArray
) -> None:
    """Fill in `winners` as `ByRank.winners` describes, with the same draws."""
    (rows, members), tickets = table.shape, np.zeros(len(table) + _BLOCK)
    for row in range(rows):
        tickets[row] = uniform(source)
    values, numbers = np.zeros((members, _BLOCK)), np.empty((members, _BLOCK))
    wanted, tied_rows = np.zeros(_BLOCK), np.empty(_BLOCK, np.uintp)
    for start in range(0, rows, _BLOCK):
        block, count = table[start : start + _BLOCK], np.uintp(0)
        for row in range(len(block)):
            for member in range(members):
                site = np.uintp(block[row, member])
                if site >= len(fitness):
                    raise IndexError("a neighborhood lists a site that the population lacks")
                values[member, row] = fitness[site]
        for at in range(0, len(block), _LANES):
            _number_the_ties(values, tickets[start:], chances, at, numbers)
        for row in range(len(block)):  # Without a branch, which would be a coin toss.
            wanted[row], tied_rows[count] = numbers[-1, row], row
            count += np.uintp(wanted[row] > 1)
        for row in tied_rows[:count]:
            wanted[row] -= below(source, int(wanted[row]))
        for at in range(0, len(block), _LANES):
            number = load(wanted, at, _LANES)
            column = filled(number, 0.0)
            for member in range(members):
                column += where_greater(
                    number, load(numbers, member * _BLOCK + at, _LANES), 1.0, 0.0
                )
            store(wanted, at, column)
        for row in range(len(block)):
            winners[start + row] = block[row, np.uintp(wanted[row])]
