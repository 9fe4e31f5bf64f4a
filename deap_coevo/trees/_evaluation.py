"""The kernel that evaluates packed trees.

A tree is first turned, without branches, into one instruction for each of its functions.
Each instruction then runs over a block of points. All operands live in one scratch
array: a row for each argument, a row for each depth of the stack, then the constants.
"""

import numpy as np
from numpy.typing import NDArray

from .._native.jit import inlined, kernel
from .._native.simd import filled, load, store, where_equal
from ..core.arrays import FloatArray, IntArray

# What a node does. Argument i has the action ARGUMENT + i.
ADD, SUB, MUL, DIV, CONSTANT, ARGUMENT = range(6)
_LANES = 4
_UNIT = 3 * _LANES  # Nine points, the usual few, take one pass.
_LONGEST_BLOCK = 29 * _UNIT  # Keeps a typical tree's rows in the first-level cache.
_SCRATCH_ROWS_BUDGET = 2**21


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


@inlined
def _sweep(
    operation, scratch: FloatArray, left: int, right: int, out: int, width: int, constants: int
) -> None:
    """Apply one operation along a block. A constant is one vector, read again and again."""
    left_step, right_step = _LANES * (left < constants), _LANES * (right < constants)
    end = out + width
    while True:
        for _ in range(_UNIT // _LANES):
            store(
                scratch, out, operation(load(scratch, left, _LANES), load(scratch, right, _LANES))
            )
            left, right, out = left + left_step, right + right_step, out + _LANES
        if out >= end:
            return


@inlined
def _run(program: IntArray, length: int, scratch: FloatArray, width: int, constants: int) -> None:
    for line in range(np.uintp(length)):
        action, left, right, out = (
            program[line, 0],
            program[line, 1],
            program[line, 2],
            program[line, 3],
        )
        if action == ADD:
            _sweep(_add, scratch, left, right, out, width, constants)
        elif action == SUB:
            _sweep(_sub, scratch, left, right, out, width, constants)
        elif action == MUL:
            _sweep(_mul, scratch, left, right, out, width, constants)
        else:
            _sweep(_div, scratch, left, right, out, width, constants)


@kernel
def evaluate(
    codes: NDArray[np.uint16],
    values: FloatArray,
    starts: IntArray,
    sizes: IntArray,
    actions: IntArray,
    points: FloatArray,
    cases: IntArray,
    targets: FloatArray,
    results: FloatArray,
) -> None:
    """Fill `results` with each tree's outputs, or its absolute errors if there are `targets`.

    An empty `cases` means all points.
    """
    arguments, columns, longest = points.shape[1], results.shape[1], sizes.max()
    rows = arguments + longest // 2 + 1
    blocks = -(-columns // min(_LONGEST_BLOCK, max(_UNIT, _SCRATCH_ROWS_BUDGET // rows)))
    width = -(-columns // (blocks * _UNIT)) * _UNIT
    temporaries, constants = arguments * width, rows * width
    buffer = np.zeros(constants + (longest + 2) * _LANES, np.float64)
    scratch = buffer[-np.intp(buffer.ctypes.data) % 64 // 8 :]
    program = np.empty((longest, 4), np.intp)
    stack = np.zeros(longest + 3, np.intp)
    vector = load(scratch, 0, _LANES)

    for first in range(0, columns, width):
        count = np.uintp(min(width, columns - first))
        for tree in range(len(starts)):
            if len(cases) or tree == 0:
                for column in range(count):
                    point = (
                        cases[tree, first + np.intp(column)]
                        if len(cases)
                        else first + np.intp(column)
                    )
                    for argument in range(arguments):
                        scratch[np.uintp(argument * width) + column] = points[
                            np.uintp(point), argument
                        ]

            length, top = 0, 1
            for offset in range(sizes[tree] - 1, -1, -1):
                node = np.uintp(starts[tree] + offset)
                action = actions[codes[node]]
                is_function = np.intp(action < CONSTANT)
                line = np.uintp(length)
                program[line, 0] = action
                program[line, 1] = stack[np.uintp(top)]
                program[line, 2] = stack[np.uintp(top - 1)]
                top += 1 - 2 * is_function
                own = constants + offset * _LANES
                store(scratch, own, filled(vector, values[node]))
                address = (
                    -is_function & (temporaries + (top - 2) * width)
                    | -np.intp(action == CONSTANT) & own
                    | -np.intp(action > CONSTANT) & (action - ARGUMENT) * width
                )
                program[line, 3] = stack[np.uintp(top)] = address
                length += is_function
            if width == _UNIT:
                _run(program, length, scratch, _UNIT, constants)
            else:
                _run(program, length, scratch, width, constants)

            root = np.uintp(stack[2])
            if root >= constants:
                scratch[temporaries : temporaries + width] = scratch[root]
                root = np.uintp(temporaries)
            begin = np.uintp(first)
            if len(targets) == 0:
                for column in range(count):
                    results[tree, begin + column] = scratch[root + column]
            elif len(cases):
                for column in range(count):
                    target = targets[np.uintp(cases[tree, begin + column])]
                    results[tree, begin + column] = _error(scratch[root + column], target)
            else:
                for column in range(count):
                    results[tree, begin + column] = _error(
                        scratch[root + column], targets[begin + column]
                    )


@inlined
def _error(output: float, target: float) -> float:
    error = abs(output - target)
    return error if error < np.inf else np.inf
