"""Running rules on lattices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._support import checks
from .._support.arrays import BoolArray, ByteArray, IntArray
from . import _repeats
from ._batches import reaches
from .ics import count_ones, odd_lattice_size, parse_ics
from .rules import RuleLike, parse_rule, parse_rules, widen


def classify(
    rules: Sequence[RuleLike] | RuleLike,
    ics: ArrayLike,
    opponents: ArrayLike | None = None,
    steps: int | None = None,
) -> BoolArray:
    """Return whether each rule classifies the density of each IC.

    A rule is right if, within `steps`, the lattice is all in the IC's majority state and the rule
    keeps it so.

    Args:
        rules: R tables of bits, or texts that `parse_rule` reads. Tables of 8, 32 and 128 bits
            have radius 1, 2 and 3.
        ics: P rows of zeros and ones, of an odd length.
        opponents: Indices of shape (R, k), which give each rule k of the ICs. By default, each
            rule plays them all.
        steps: The most steps that a rule may take. The default is twice the number of cells.

    Returns:
        Booleans of shape (R, P), or (R, k) with `opponents`. Without `opponents`, a single rule or
        a single IC drops its axis.

    Example:
        >>> classify(["gkl", "majority"], [[1] * 5 + [0] * 6, [1] * 10 + [0]]).tolist()
        [[True, True], [False, True]]
    """
    tables, lattices = parse_rules(rules), parse_ics(ics)
    rows, pool = np.atleast_2d(tables), np.atleast_2d(lattices)
    if opponents is None:
        return _right(rows, pool, None, steps).reshape(tables.shape[:-1] + lattices.shape[:-1])
    return _right(
        rows, pool, checks.index_table("opponents", opponents, len(rows), len(pool)), steps
    )


def classify_population(
    rules: ByteArray, ics: ByteArray, opponents: IntArray | None, steps: int | None
) -> BoolArray:
    """Return what `classify` does for rows of rules and ICs, faster where many are equal."""
    rows, pool = np.atleast_2d(parse_rules(rules)), np.atleast_2d(parse_ics(ics))
    if opponents is None:
        firsts, copies = _repeats.distinct_rows(rows)
        return _right(rows.take(firsts, axis=0), pool, None, steps).take(copies, axis=0)
    table = checks.index_table("opponents", opponents, len(rows), len(pool))
    fewer, copies = np.empty_like(table), np.empty_like(table)
    _repeats.drop_repeats(rows, pool, table, fewer, copies)
    return _right(rows, pool, fewer, steps).take(copies)


def _right(
    rules: ByteArray, ics: ByteArray, opponents: IntArray | None, steps: int | None
) -> BoolArray:
    cells = odd_lattice_size(ics.shape[1])
    if opponents is None:
        checks.fits("games", len(rules), len(ics), bytes_each=2)
    majorities = 2 * count_ones(ics) > cells
    return reaches(widen(rules), ics, majorities, opponents, step_limit(steps, cells))


def step_limit(steps: int | None, cells: int) -> int:
    """Check a step limit, which is 2N by default."""
    return 2 * cells if steps is None else checks.whole("steps", steps, 0, 10**12)


def spacetime(rule: RuleLike, ic: ArrayLike, steps: int | None = None) -> ByteArray:
    """Return the history of one IC under one rule, as drawn in a space-time diagram.

    Args:
        rule: A table of bits, or any text that `parse_rule` reads.
        ic: One row of zeros and ones.
        steps: The number of steps. The default is twice the number of cells.

    Returns:
        Zeros and ones of shape (steps + 1, cells). The first row is the IC.

    Example:
        >>> rule_30 = parse_rule("wolfram:30", radius=1)
        >>> spacetime(rule_30, [0, 0, 1, 0, 0], steps=2).tolist()
        [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0], [1, 1, 0, 0, 1]]
    """
    table, lattice = widen(parse_rule(rule)), parse_ics(ic)
    if lattice.ndim != 1:
        raise ValueError(f"ic must be one row of cells, got shape {lattice.shape}")
    cells = len(lattice)
    steps = step_limit(steps, cells)
    checks.whole("the diagram's cells times its steps", cells * steps, 0, 10**9)
    neighborhoods = (np.arange(cells)[:, None] + np.arange(-3, 4)) % cells
    history = np.empty((steps + 1, cells), np.uint8)
    history[0] = lattice
    for time in range(steps):
        history[time + 1] = table[np.packbits(history[time][neighborhoods], axis=1)[:, 0] >> 1]
    return history
