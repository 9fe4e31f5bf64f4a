"""Plays (rule, IC) pairs on any lattice layout, several at once to hide latency.

The state has a slot of columns for each pair in flight: two rows for its rule, then the
rows of its lattice. A slot is refilled as soon as its pair ends. Slots that are narrower
than a rule's table form a group, which plays one rule at a time. All layouts compute
cell c from cells c to c + 6, so the pattern slides, which a uniform lattice cannot tell.
"""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from .._native.jit import cpu_features, inlined, kernel
from .._native.rearranging import reverse
from .._native.simd import equal_lanes, load, lowest_bit, store
from .._support.arrays import BoolArray, ByteArray, IntArray
from . import _portable, _vbmi

_RING_MARGIN = 288  # How far past the end of a ring a layout may read.
_CHUNK = 32
_RINGS_AT_ONCE = 8


class Layout(NamedTuple):
    """The module that stores and steps lattices, and how it is to fill its rows."""

    stepper: ModuleType
    slots: int
    lanes: int
    rows: int = 0  # Where it is fixed, the lattices can stay in registers.


VBMI = Layout(_vbmi, slots=16, lanes=64, rows=1)
LONG_VBMI = Layout(_vbmi, slots=8, lanes=64)
WIDE = Layout(_portable, slots=8, lanes=16)
NARROW = Layout(_portable, slots=16, lanes=4)


def best_layout(cells: int, ics_a_rule: int) -> Layout:
    """Return the fastest layout for this CPU and job."""
    if {"avx512vbmi", "gfni"} <= cpu_features():
        return VBMI if cells <= _vbmi.CELLS_IN_ONE_ROW else LONG_VBMI
    # Longer segments waste less on their ends, but a group idles whenever the rule changes.
    return NARROW if ics_a_rule >= 80 and cells < 1200 else WIDE


def reaches(
    layout: Layout,
    rules: ByteArray,
    ics: ByteArray,
    targets: BoolArray,
    opponents: IntArray | None,
    steps: int,
) -> BoolArray:
    """Return whether each radius-3 rule takes each opponent to its target fixed point.

    An opponent of -1 ends its row.
    """
    reached = np.zeros((len(rules), len(ics)) if opponents is None else opponents.shape, np.bool_)
    table = np.empty((0, 0), np.intp) if opponents is None else opponents
    _compiled(layout)(rules, ics, targets, table, steps, *_geometry(layout, ics.shape[1]), reached)
    return reached


@functools.lru_cache(maxsize=64)
def _geometry(layout: Layout, cells: int) -> Any:
    return layout.stepper.geometry(cells, layout.lanes)


@inlined
def _aligned(size: int) -> ByteArray:
    buffer = np.empty(size + 64, np.uint8)
    return buffer[-np.intp(buffer.ctypes.data) % 64 :]


@inlined
def _unroll(ics: ByteArray, ic: int, ring: ByteArray) -> None:
    """Mirror and repeat a lattice. Mirrored, a window read upward is a rule's index."""
    cells = ics.shape[1]
    if cells < _CHUNK:
        for cell in range(cells):
            ring[cell : cells + _RING_MARGIN : cells] = ics[ic, cells - 1 - cell]
        return
    for cell in range(0, cells, _CHUNK):
        first = min(cell, cells - _CHUNK)
        chunk = reverse(load(ics, (ic + 1) * cells - first - _CHUNK, _CHUNK))
        while first < cells + _RING_MARGIN:
            store(ring, first, chunk)
            first += cells


@inlined
def _winning_states(target: int, rests: int) -> int:
    """Mark the uniform lattices that win: bits 0 and 1 before the deadline, and 2 and 3 at it.

    `rests` marks those that the rule keeps. One that it does not keep turns into the target.
    """
    return 4 << target | 1 << target | 3 - rests


@functools.cache
def _compiled(layout: Layout) -> Callable[..., None]:
    stepper, slots, lanes, fixed_rows = layout
    table_lanes = stepper.TABLE
    group_size = table_lanes // lanes
    # Sets of slots are bit masks.
    all_slots, first_group = (1 << slots) - 1, (1 << group_size) - 1

    def play(
        rules: ByteArray,
        ics: ByteArray,
        targets: BoolArray,
        opponents: IntArray,
        steps: int,
        rows: int,
        burst: int,
        starts: IntArray,
        control: ByteArray,
        reached: BoolArray,
    ) -> None:
        rows = fixed_rows or rows
        lattices = _aligned((len(ics) * rows + 2) * lanes)
        # Several at a time, since a CPU stalls on reading what it has only just written in parts.
        rings = np.empty(
            (min(_RINGS_AT_ONCE, len(ics)), ics.shape[1] + _RING_MARGIN + _CHUNK), np.uint8
        )
        for first in range(0, len(ics), _RINGS_AT_ONCE):
            some = range(first, min(first + _RINGS_AT_ONCE, len(ics)))
            for ic in some:
                _unroll(ics, ic, rings[ic - first])
            for ic in some:
                encoded = lattices[ic * rows * lanes :]
                stepper.encode_ring(rings[ic - first], starts, rows, lanes, encoded)

        tables, state = _aligned(2 * table_lanes), _aligned((2 + rows) * slots * lanes)
        state[:] = 0
        pair_in, deadlines = np.zeros(slots, np.intp), np.zeros(slots, np.intp)
        winning = np.zeros(slots, np.intp)
        results, width = reached.reshape(-1), reached.shape[1]
        idle, ended, settled, holds_rule, rests = all_slots, 0, 0, 0, 0
        pair, rule, column = 0, -1, width
        clock, lap_left = 0, steps
        while pair < len(results) or idle != all_slots or ended:
            # One loop ends pairs and starts others, since its exit cannot be predicted.
            waiting = idle if pair < len(results) else ended
            while waiting:
                slot, waiting = lowest_bit(waiting), waiting & (waiting - 1)
                at, cell = np.uintp(slot), state[np.uintp((2 * slots + slot) * lanes)] & 1
                wins = winning[at] >> cell + 2 * (clock == deadlines[at])
                results[np.uintp(pair_in[at])] |= settled >> slot & wins & 1
                while pair < len(results):
                    if column == width:
                        rule, column, holds_rule = rule + 1, 0, 0
                        table = rules[np.uintp(rule)]
                        stepper.encode_rule(table, tables)
                        rests = (table[0] == 0) + 2 * (table[127] == 1)
                    if group_size == 1 or not holds_rule >> slot & 1:
                        leader = slot & -group_size
                        if ~idle >> leader & first_group:
                            break
                        for row in range(2):
                            code = load(tables, row * table_lanes, table_lanes)
                            store(state, (row * slots + leader) * lanes, code)
                        holds_rule |= first_group << leader
                    ic = opponents[np.uintp(rule), np.uintp(column)] if len(opponents) else column
                    if ic < 0:
                        pair, column = pair + width - column, width
                        continue
                    target = int(targets[np.uintp(ic)])
                    pair, column = pair + 1, column + 1
                    if rests >> target & 1:
                        for row in range(rows):
                            lattice_row = load(lattices, (ic * rows + row) * lanes, lanes)
                            store(state, ((2 + row) * slots + slot) * lanes, lattice_row)
                        pair_in[at], deadlines[at] = pair - 1, clock + steps
                        winning[at] = _winning_states(target, rests)
                        idle &= ~(1 << slot)
                        break

            # The strides repeat every `steps`, so every deadline falls at the end of one.
            stride = min(burst, lap_left)
            settled = stepper.advance(state, slots, lanes, rows, control, stride) & ~idle
            clock, lap_left = clock + stride, lap_left - stride or steps
            ended = (settled | equal_lanes(load(deadlines, 0, slots), clock)) & ~idle
            idle |= ended

    play.__qualname__ = f"play_{lanes}_{slots}"
    return kernel(play)
