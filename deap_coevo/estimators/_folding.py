"""Moves the constant factor in an exponential, such as `exp(x + 88)`, into its term's weight."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._support.arrays import FloatArray
from ..trees import Forest
from ..trees._programs import ADD, CONSTANT, DIV, MUL, SUB
from ..trees.vocabulary import Vocabulary

_PLAIN = math.log(1e4)  # A weight up to so many times from 1 is as easy to read as any.


class _Node(NamedTuple):
    code: int
    value: float = 0.0
    operands: tuple["_Node", ...] = ()

    def prefix(self) -> Iterator["_Node"]:
        yield self
        for operand in self.operands:
            yield from operand.prefix()


def folded(terms: Forest, weights: FloatArray) -> tuple[Forest, FloatArray]:
    """Return terms without shifts in their exponentials, and by what to multiply their weights.

    A shift stays where the weight would become extreme without it, as in `exp(year - 2000)`.
    """
    kinds, factors = terms.vocabulary, np.ones(len(terms))
    trees: list[list[_Node]] = []
    for index, (start, size) in enumerate(zip(terms.starts, terms.sizes, strict=True)):
        stack: list[_Node] = []
        for at in reversed(range(start, start + size)):
            operands = tuple(stack.pop() for _ in range(kinds.arities[terms.codes[at]]))
            stack.append(_Node(int(terms.codes[at]), float(terms.values[at]), operands))
        bare, shift = _without_factor(stack[0], kinds)
        before = math.log(np.abs(weights[index]).max() or 1.0)
        if abs(shift) < 700 and abs(before + shift) <= max(abs(before), _PLAIN):
            stack[0], factors[index] = bare, math.exp(shift)
        trees.append(list(stack[0].prefix()))
    codes = np.array([node.code for tree in trees for node in tree], np.uint16)
    values = np.array([node.value for tree in trees for node in tree], np.float64)
    return Forest.packed(kinds, codes, values, np.array([*map(len, trees)], np.intp)), factors


def _is_exponential(node: _Node, kinds: Vocabulary) -> bool:
    if not node.operands:
        return False
    return kinds.pset.context[kinds.kinds[node.code].name] in (math.exp, np.exp)


def _without_factor(node: _Node, kinds: Vocabulary) -> tuple[_Node, float]:
    """Split a product into one whose exponentials have no shift, and the logarithm of the rest."""
    if _is_exponential(node, kinds):
        exponent, shift = _without_shift(node.operands[0], kinds)
        return node._replace(operands=(exponent,)), shift
    if (action := kinds.actions[node.code]) not in (MUL, DIV):
        return node, 0.0
    (left, first), (right, second) = (_without_factor(each, kinds) for each in node.operands)
    if action == DIV and not _is_exponential(right, kinds):
        return node, 0.0  # A division by zero gives 1, whatever the factors.
    return node._replace(operands=(left, right)), first + (second if action == MUL else -second)


def _without_shift(node: _Node, kinds: Vocabulary) -> tuple[_Node, float]:
    """Split an expression into what varies and the constant that is added to it."""
    if (action := kinds.actions[node.code]) not in (ADD, SUB, MUL, DIV):
        return node, 0.0
    (left, first), (right, second) = (_without_shift(each, kinds) for each in node.operands)
    is_left_fixed, is_right_fixed = (kinds.actions[each.code] == CONSTANT for each in node.operands)
    bare, sign = node._replace(operands=(left, right)), -1 if action == SUB else 1
    if action in (ADD, SUB):
        if is_right_fixed:
            return left, first + sign * right.value
        if is_left_fixed and action == SUB:
            times = kinds.actions.tolist().index(MUL)
            bare = _Node(times, operands=(left._replace(value=-1.0), right))
        elif is_left_fixed:
            bare = right
        return bare, first + sign * second + (left.value if is_left_fixed else 0.0)
    if is_right_fixed and right.value:
        return bare, first * right.value if action == MUL else first / right.value
    return (bare, left.value * second) if is_left_fixed and action == MUL else (node, 0.0)
