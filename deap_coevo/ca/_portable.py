"""The lattice layout for any CPU and any size, built on 16-entry table lookups.

A ring is cut into segments, one for each lane of its slot. Row j holds the window of
four cells that starts at cell 2j of the segment, first cell in the lowest bit. Rows j
and j + 2 thus cover the neighborhoods of two cells. For each of those, four bits choose
a byte of the rule and the other three choose a bit in that byte.
"""

import numpy as np

from .._native.bytewise import average, lookup16, shift_down, shift_up
from .._native.jit import inlined
from .._native.simd import equal_lanes, filled, load, store, where_equal
from .._support.arrays import ByteArray, IntArray

TABLE = 16
_WIDTH = 2 * TABLE
_SHORTEST_RING = 18  # From here on, every length is a sum of segments of 6 to 8 cells.
# The bit that a window's low or high three cells choose.
_LOW_BIT = np.tile(1 << np.arange(TABLE) % 8, 2).astype(np.uint8)
_HIGH_BIT = np.tile(1 << np.arange(TABLE) // 2, 2).astype(np.uint8)


def geometry(cells: int, lanes: int) -> tuple[int, int, IntArray, ByteArray]:
    """Return the rows, the steps between checks, each lane's first cell, and control vectors."""
    length = cells * -(-_SHORTEST_RING // cells)  # A repeated ring evolves like the ring.
    pairs = max(4, -(-length // (2 * lanes)))
    segments = -(-length // (2 * pairs))
    bounds = np.arange(segments + 1) * length // segments
    lane = np.arange(_WIDTH) % TABLE
    segment = lane % lanes % segments
    overlap = 2 * pairs - np.diff(bounds)[segment]
    next_lane = lane - lane % lanes + (segment + 1) % segments
    return pairs + 2, 4, bounds[segment], np.array([next_lane, overlap > 0, overlap > 1], np.uint8)


@inlined
def encode_rule(rule: ByteArray, code: ByteArray) -> None:
    """Write two tables of the rule's zeros: by a neighborhood's low and high four bits."""
    by_low = filled(load(rule, 0, TABLE), 0)
    for high in range(8):
        by_low = by_low | where_equal(load(rule, 16 * high, TABLE), 0, 1 << high, 0)
    store(code, 0, by_low)
    for high in range(16):
        code[TABLE + high] = equal_lanes(load(rule, 8 * high, 8), 0)


@inlined
def encode_ring(ring: ByteArray, starts: IntArray, rows: int, lanes: int, code: ByteArray) -> None:
    """Write the rows of one lattice, three at a time. `code` has two rows to spare."""
    for row in range(0, rows, 3):
        for lane in range(lanes):
            eight = equal_lanes(load(ring, starts[lane] + 2 * row, 8), 1)
            for part in range(3):
                code[np.uintp((row + part) * lanes + lane)] = eight >> 2 * part & 15


@inlined
def _update(state: ByteArray, column: int, pitch: int, rows: int) -> None:
    """Compute the next cells of the slots at `column`, in all rows but the last three."""
    by_low, by_high = load(state, column, _WIDTH), load(state, pitch + column, _WIDTH)
    low_bit, high_bit = load(_LOW_BIT, 0, _WIDTH), load(_HIGH_BIT, 0, _WIDTH)
    newest = filled(by_low, 0)
    for row in range(rows - 2):
        at = (2 + row) * pitch + column
        near, far = load(state, at, _WIDTH), load(state, at + 2 * pitch, _WIDTH)
        even = where_equal(lookup16(by_low, near) & lookup16(low_bit, far), 0, 255, 0)
        odd = where_equal(lookup16(by_high, far) & lookup16(high_bit, near), 0, 255, 0)
        # Averaging an even byte with 0 or 255 shifts a cell in at the top.
        newest = average(average(newest, even), odd) & 0xF0
        if row:
            store(state, at - pitch, shift_down(newest, 4))


@inlined
def _wrap(state: ByteArray, column: int, pitch: int, rows: int, control: ByteArray) -> None:
    """Fill the last three rows, which reach into the next segment."""
    first = 2 * pitch + column
    last = first + (rows - 3) * pitch
    head = load(state, first, _WIDTH) | shift_up(load(state, first + 2 * pitch, _WIDTH), 4)
    beyond = lookup16(head, load(control, 0, _WIDTH))
    beyond = where_equal(load(control, _WIDTH, _WIDTH), 0, beyond, shift_down(beyond, 1))
    beyond = where_equal(load(control, 2 * _WIDTH, _WIDTH), 0, beyond, shift_down(beyond, 1))
    straddling = load(state, last - pitch, _WIDTH) | shift_up(beyond & 15, 4)
    store(state, last, shift_down(straddling, 2) & 15)
    store(state, last + pitch, beyond & 15)
    store(state, last + 2 * pitch, shift_down(beyond, 2) & 15)


@inlined
def advance(
    state: ByteArray, slots: int, lanes: int, rows: int, control: ByteArray, steps: int
) -> int:
    """Step every slot, and return a bit mask of those whose cells are all the same."""
    pitch = slots * lanes
    for _ in range(steps):
        for column in range(0, pitch, _WIDTH):
            _update(state, column, pitch, rows)
        for column in range(0, pitch, _WIDTH):
            _wrap(state, column, pitch, rows, control)
    uniform = 0
    for column in range(0, pitch, _WIDTH):
        some = every = load(state, 2 * pitch + column, _WIDTH)
        for row in range(2, rows - 2, 2):
            window = load(state, (2 + row) * pitch + column, _WIDTH)
            some, every = some | window, every & window
        zeros, ones = equal_lanes(some, 0), equal_lanes(every, 15)
        uniform |= (_whole_slots(zeros, lanes) | _whole_slots(ones, lanes)) << column // lanes
    return uniform


@inlined
def _whole_slots(by_lane: int, lanes: int) -> int:
    whole, by_slot = (1 << lanes) - 1, 0
    for slot in range(_WIDTH // lanes):
        by_slot |= (by_lane >> slot * lanes & whole == whole) << slot
    return by_slot
