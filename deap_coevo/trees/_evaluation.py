"""The kernels that run a program of trees over blocks of points."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._native.jit import borrowing, call, inlined, kernel
from .._native.memory import copy, copy_uncached
from .._native.simd import filled, load, store, where_equal
from .._support.arrays import FloatArray, IntArray
from ._loops import LANES
from ._programs import ADD, DIV, MUL, PASS, SUB, Lines, Program

_UNIT = 16 if LANES == 8 else 12  # Nine points, the usual few, take one pass.
_LONGEST_BLOCK = 352 // _UNIT * _UNIT  # Keeps a typical tree's rows in the first-level cache.
_CACHED_ROWS = 128  # More would miss that cache anyway, and then longer blocks do better.
_CACHED_RESULTS = 2**20
_SCRATCH_BUDGET = 2**20


class _Calls(NamedTuple):
    """What compiled primitives need: their `loops`, and `spare` rows for constants."""

    loops: IntArray
    places: IntArray
    spare: int
    columns: int


@inlined
def _add(left: FloatArray, right: FloatArray) -> FloatArray:
    return left + right


@inlined
def _sub(left: FloatArray, right: FloatArray) -> FloatArray:
    return left - right


@inlined
def _mul(left: FloatArray, right: FloatArray) -> FloatArray:
    return left * right


@inlined
def _div(left: FloatArray, right: FloatArray) -> FloatArray:
    return where_equal(right, 0.0, 1.0, left / right)


@borrowing
def _locate(
    operand: int, spot: int, scratch: FloatArray, values: FloatArray, start: int, width: int
) -> tuple[int, int]:
    """Return an operand's place and stride. A constant is one vector, read again and again."""
    is_constant = operand >> 63
    value = values[np.uintp(start + (~operand & is_constant))]
    store(scratch, spot, filled(load(scratch, spot, LANES), value))
    return spot & is_constant | (2 * LANES + operand * width) & ~is_constant, LANES & ~is_constant


@borrowing
def _sweep(
    operation: Callable[[FloatArray, FloatArray], FloatArray],
    scratch: FloatArray,
    left: tuple[int, int],
    right: tuple[int, int],
    out: int,
    width: int,
) -> None:
    (left_at, left_step), (right_at, right_step), end = left, right, out + width
    while True:
        for _ in range(_UNIT // LANES):
            result = operation(load(scratch, left_at, LANES), load(scratch, right_at, LANES))
            store(scratch, out, result)
            left_at, right_at, out = left_at + left_step, right_at + right_step, out + LANES
        if out >= end:
            return


@borrowing
def _pass(
    position: int, operand: tuple[int, int], scratch: FloatArray, calls: _Calls, width: int
) -> None:
    """Note where an operand is. A constant is spread over a row of its own."""
    place, step = operand
    if not step:
        place = calls.spare + position * width
        for at in range(0, width, LANES):
            store(scratch, place + at, load(scratch, operand[0], LANES))
    calls.places[position] = place


@borrowing
def _call(primitive: int, scratch: FloatArray, calls: _Calls, out: int) -> None:
    addresses = np.intp(scratch.ctypes.data), np.intp(calls.places.ctypes.data)
    call(calls.loops[primitive], (*addresses, out, calls.columns))


@borrowing
def _run(
    lines: Lines,
    first: int,
    end: int,
    scratch: FloatArray,
    values: FloatArray,
    start: int,
    calls: _Calls,
    width: int,
    only_arithmetic: bool,
) -> None:
    for line in range(np.uintp(first), np.uintp(end)):
        action, out = lines[line, 0], 2 * LANES + lines[line, 3] * width
        left = _locate(lines[line, 1], 0, scratch, values, start, width)
        right = _locate(lines[line, 2], LANES, scratch, values, start, width)
        if action == ADD:
            _sweep(_add, scratch, left, right, out, width)
        elif action == SUB:
            _sweep(_sub, scratch, left, right, out, width)
        elif action == MUL:
            _sweep(_mul, scratch, left, right, out, width)
        elif only_arithmetic or action == DIV:
            _sweep(_div, scratch, left, right, out, width)
        elif action == PASS:
            _pass(lines[line, 3], left, scratch, calls, width)
        else:
            _pass(0, left, scratch, calls, width)
            _pass(1, right, scratch, calls, width)
            _call(~action, scratch, calls, out)


@inlined
def _result(output: float, target: float, is_error: bool) -> float:
    error = abs(output - target)
    return (error if error < np.inf else np.inf) if is_error else output


@inlined
def _widest(rows: int) -> int:
    """Return the most points that a block may have."""
    longest = _LONGEST_BLOCK if rows <= _CACHED_ROWS else 2 * _LONGEST_BLOCK
    return min(longest, max(1, _SCRATCH_BUDGET // (rows * _UNIT)) * _UNIT)


@inlined
def _scratch(rows: int, width: int, cleared: int) -> FloatArray:
    """Return aligned space for two constants and some rows, of which the first are cleared."""
    buffer = np.empty(8 + 2 * LANES + rows * width)
    scratch = buffer[-np.intp(buffer.ctypes.data) % 64 // 8 :]
    scratch[: 2 * LANES + cleared * width] = 0
    return scratch


@borrowing
def _run_tree(
    program: Program,
    tree: int,
    scratch: FloatArray,
    values: FloatArray,
    start: int,
    calls: _Calls,
    width: int,
) -> np.uintp:
    """Run one tree on a block, and return where its outputs are."""
    lines, ends, roots, _ = program
    first = ends[tree - 1] if tree else 0
    if width == _UNIT and not len(calls.loops):  # Compiled apart, without loops or calls.
        _run(lines, first, ends[tree], scratch, values, start, calls, _UNIT, True)
    else:
        _run(lines, first, ends[tree], scratch, values, start, calls, width, False)
    if roots[tree] >= 0:
        return np.uintp(2 * LANES + roots[tree] * width)
    for column in range(width):  # A lone constant.
        scratch[calls.spare + column] = values[start]
    return np.uintp(calls.spare)


@borrowing
def _enter(
    point: int,
    column: int,
    points: FloatArray,
    targets: FloatArray,
    scratch: FloatArray,
    wanted: FloatArray,
    width: int,
) -> None:
    """Put a point and its target into one column of a block."""
    for argument in range(points.shape[1]):
        scratch[np.uintp(2 * LANES + argument * width + column)] = points[np.uintp(point), argument]
    if len(targets):
        wanted[np.uintp(column)] = targets[np.uintp(point)]


@kernel
def on_all_points(
    program: Program,
    loops: IntArray,
    most_operands: int,
    values: FloatArray,
    starts: IntArray,
    equals: tuple[IntArray, IntArray],
    points: FloatArray,
    targets: FloatArray,
    results: FloatArray,
) -> None:
    """Fill `results` with each tree's outputs, or its absolute errors if there are `targets`.

    `equals` are the firsts and others of `equal_trees`. The program and `starts` are the firsts'.
    """
    (_, _, _, rows), (firsts, others) = program, equals
    blocks = -(-len(points) // _widest(rows))
    width = -(-len(points) // (blocks * _UNIT)) * _UNIT
    places, wanted = np.zeros(max(2, most_operands), np.intp), np.zeros(width)
    scratch, errors = _scratch(rows + len(places), width, points.shape[1] + 1), np.empty(width)
    for begin in range(0, len(points), width):
        count = min(width, len(points) - begin)
        calls = _Calls(loops, places, 2 * LANES + rows * width, count)
        for column in range(count):
            _enter(begin + column, column, points, targets, scratch, wanted, width)
        for tree, row in enumerate(firsts):
            outputs = _run_tree(program, tree, scratch, values, starts[tree], calls, width)
            for column in range(np.uintp(count)):
                errors[column] = _result(
                    scratch[outputs + column], wanted[column], len(targets) > 0
                )
            while row >= 0:
                if results.size > _CACHED_RESULTS:
                    copy_uncached(errors, 0, results, row * len(points) + begin, count)
                else:
                    copy(errors, 0, results, row * len(points) + begin, count)
                row = others[row]


@kernel
def on_own_cases(
    program: Program,
    loops: IntArray,
    most_operands: int,
    values: FloatArray,
    starts: IntArray,
    equals: tuple[IntArray, IntArray],
    points: FloatArray,
    targets: FloatArray,
    results: FloatArray,
    cases: IntArray,
) -> None:
    """As `on_all_points`, for a row of `cases` each. Equal trees fill their blocks together."""
    (_, _, _, rows), (firsts, others) = program, equals
    widest, columns = _widest(rows), cases.shape[1]
    places, wanted = np.zeros(max(2, most_operands), np.intp), np.zeros(widest)
    scratch, games = _scratch(rows + len(places), widest, rows), np.empty(widest, np.uintp)
    all_cases, all_results = cases.reshape(-1), results.reshape(-1)
    for tree, row in enumerate(firsts):
        done = 0  # How many of this row's cases are in a block already.
        while row >= 0:
            count = 0
            while row >= 0 and count < widest:
                more = min(columns - done, widest - count)
                for column in range(more):
                    games[np.uintp(count + column)] = row * columns + done + column
                count, done = count + more, done + more
                if done == columns:
                    row, done = others[row], 0
            width = -(-count // _UNIT) * _UNIT
            calls = _Calls(loops, places, 2 * LANES + rows * width, count)
            for column in range(count):
                _enter(all_cases[games[column]], column, points, targets, scratch, wanted, width)
            outputs = _run_tree(program, tree, scratch, values, starts[tree], calls, width)
            for column in range(np.uintp(count)):
                all_results[games[column]] = _result(
                    scratch[outputs + column], wanted[column], len(targets) > 0
                )
