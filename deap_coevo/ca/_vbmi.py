"""The lattice layout for AVX-512 VBMI and GFNI, where one instruction looks up a whole rule.

A lattice fills rows of 64 bytes, three cells a byte, and repeats from its start. A byte holds
its cells as the bits 1 2 0 1 2 0 1 2, so that it merges with the next two without shifts. Those
nine cells decide three new ones. One lookup by the middle seven gives the three as they are if
the outer two cells are 0, and whether each outer cell, if it is 1, flips its neighbor's answer.

Each step spoils the last two bytes, and the repeated cells are refilled before the damage reaches
the ring itself.
"""

import numpy as np

from .._native.bytewise import lookup64, lookup128
from .._native.jit import inlined
from .._native.rearranging import mix_bits
from .._native.simd import equal_lanes, filled, load, reload, store, where_equal
from .._support.arrays import ByteArray, IntArray

TABLE = LANES = 64
CELLS_IN_ONE_ROW = 174  # Leaves three steps between refills.
_SHORTEST_RING = 48  # Enough cells to refill what the longest burst of one row spoils.
_LONGEST_BURST = 15
_CELL_BITS = (0b00100100, 0b01001001, 0b10010010)
_SOURCES = np.arange(3 * LANES, dtype=np.uint8).reshape(LANES, 3).T.copy()

# An entry of the table has the three new cells in bits 0, 1 and 3, and the flips in bits 2 and 7.
_ENTRY_BITS = (0b00000101, 0b00000010, 0b10001000)
_FLIP_BITS = 0b10000100
_SEVEN = np.arange(2 * LANES, dtype=np.uint8)
_NEIGHBORHOODS = np.array([2 * _SEVEN % 128, _SEVEN, _SEVEN // 2])
_SHARED_CONTROLS = 7


def geometry(cells: int, lanes: int) -> tuple[int, int, IntArray, ByteArray]:
    """Return the rows, the steps between checks, each lane's first cell, and control vectors."""
    length = cells * -(-_SHORTEST_RING // cells)  # A repeated ring evolves like the ring.
    kept = -(-length // 3)
    rows = 1 if cells <= CELLS_IN_ONE_ROW else -(-(kept + 2 * _LONGEST_BURST) // LANES)
    burst = min(7, (LANES - kept) // 2) if rows == 1 else _LONGEST_BURST

    # A repeated byte starts at cell `turn` of an early byte, and ends in the next one.
    turn, lane = 3 * kept - length, np.arange(LANES)
    turned = [bits & -bits for bits in _CELL_BITS[turn:] + _CELL_BITS[:turn]]
    control = [lane + 1, lane + 2, _mixing(_ENTRY_BITS)]
    # As data, each mask makes a merge one instruction. LLVM turns a constant one into two.
    control += [np.full(LANES, bits) for bits in (7, 28, 255 - _FLIP_BITS, sum(_CELL_BITS[turn:]))]
    for byte in np.arange(rows * LANES).reshape(rows, LANES):
        source = np.clip(byte - kept, 0, min(kept, LANES) - 2)
        # Within the ring, the same steps spread its first cell, which shows if it is uniform.
        turning = np.where(byte | 7 < kept, _mixing((1, 1, 1)), _mixing(tuple(turned)))
        control += [source, source + 1, turning, 255 * (byte < kept)]
    return rows, burst, 3 * lane, np.array(control, np.uint8)


def _mixing(sources: tuple[int, ...]) -> IntArray:
    """Return the masks that make each of a byte's three cells the parity of its source bits."""
    return np.tile([sources[(bit + 1) % 3] for bit in reversed(range(8))], LANES // 8)


@inlined
def encode_rule(rule: ByteArray, code: ByteArray) -> None:
    """Write an entry for each seven cells."""
    low, high = load(rule, 0, LANES), load(rule, LANES, LANES)
    for half in range(2):
        first, last = _row(_NEIGHBORHOODS, half), _row(_NEIGHBORHOODS, 4 + half)
        left, right = lookup128(low, high, first), lookup64(low, last)
        entries = left | where_equal(_row(rule, half), 0, 0, 2) | where_equal(right, 0, 0, 8)
        entries = entries | where_equal(left, lookup128(low, high, first | 1), 0, 4)
        store(code, half * LANES, entries | where_equal(right, lookup64(high, last), 0, 128))


@inlined
def encode_ring(ring: ByteArray, starts: IntArray, rows: int, lanes: int, code: ByteArray) -> None:
    """Write the rows of one lattice."""
    for row in range(rows):
        low, middle, high = _row(ring, 3 * row), _row(ring, 3 * row + 1), _row(ring, 3 * row + 2)
        packed = filled(low, 0)
        for cell in range(3):
            source = _row(_SOURCES, cell)
            early, late = lookup128(low, middle, source), lookup64(high, source)
            value = where_equal(source & 128, 0, early, late)
            packed = packed | where_equal(value, 0, 0, _CELL_BITS[cell])
        store(code, row * LANES, packed)


@inlined
def _row(table: ByteArray, row: int) -> ByteArray:
    return load(table, row * LANES, LANES)


@inlined
def _merge(bits: ByteArray, chosen: ByteArray, rest: ByteArray) -> ByteArray:
    return rest ^ ((rest ^ chosen) & bits)


@inlined
def advance(
    state: ByteArray, slots: int, lanes: int, rows: int, control: ByteArray, steps: int
) -> int:
    """Step every slot, and return a bit mask of those whose cells are all the same."""
    next_byte, byte_after, to_cells = _row(control, 0), _row(control, 1), _row(control, 2)
    own_bits, near_bits, sure_bits = _row(control, 3), _row(control, 4), _row(control, 5)
    first_row = _refill_controls(control, 0)  # Read before any store, it stays in registers.
    for _ in range(steps):
        for slot in range(slots):
            low = reload(state, slot * LANES, LANES)
            high = reload(state, (slots + slot) * LANES, LANES)
            for row in range(rows):
                own = _row(state, (2 + row) * slots + slot)
                if rows == 1:
                    near, far = lookup64(own, next_byte), lookup64(own, byte_after)
                else:
                    following = _row(state, (2 + min(row + 1, rows - 1)) * slots + slot)
                    near = lookup128(own, following, next_byte)
                    far = lookup128(own, following, byte_after)
                ends = _merge(own_bits, own, far)
                entries = lookup128(low, high, _merge(near_bits, near, ends))
                cells = mix_bits(entries & (ends | sure_bits), to_cells)
                store(state, ((2 + row) * slots + slot) * LANES, cells)
    uniform = -1
    for row in range(rows):
        controls = _refill_controls(control, row) if row else first_row
        # In two halves, since LLVM would not unroll a longer loop.
        first_half = _refill(state, 0, slots // 2, slots, row, controls)
        uniform &= first_half | _refill(state, slots // 2, slots, slots, row, controls)
    return uniform


@inlined
def _refill_controls(control: ByteArray, row: int) -> tuple[ByteArray, ...]:
    at = _SHARED_CONTROLS + 4 * row
    sources = _row(control, at), _row(control, at + 1), _row(control, 6)
    return (*sources, _row(control, at + 2), _row(control, at + 3))


@inlined
def _refill(
    state: ByteArray, first: int, end: int, slots: int, row: int, controls: tuple[ByteArray, ...]
) -> int:
    """Repeat the rings of some slots after their ends, in one row. Mark those that are uniform."""
    sources, following, early_bits, turning, kept = controls
    uniform = 0
    for slot in range(first, end):
        start, place = _row(state, 2 * slots + slot), (2 + row) * slots + slot
        early, late = lookup64(start, sources), lookup64(start, following)
        repeated = mix_bits(_merge(early_bits, early, late), turning)
        differences = (_row(state, place) ^ repeated) & kept
        store(state, place * LANES, differences ^ repeated)
        uniform |= (equal_lanes(differences, 0) == -1) << slot
    return uniform
