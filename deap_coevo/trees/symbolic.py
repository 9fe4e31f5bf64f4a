"""Packed trees as sympy expressions. Import this on demand, since sympy is optional and slow."""

import functools
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.core.parameters import distribute
from sympy.utilities.lambdify import implemented_function

from ._programs import ADD, ARGUMENT, CONSTANT, DIV, MUL, SUB
from .forest import Forest

Function = Callable[..., Any]
_OPERATORS = {ADD: operator.add, SUB: operator.sub, MUL: operator.mul, DIV: operator.truediv}
_NAMES = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "sqrt")
_KNOWN: dict[Function, Function] = {
    **{getattr(home, name): getattr(sympy, name) for home in (math, np) for name in _NAMES},
    **dict.fromkeys((abs, np.abs, math.fabs), sympy.Abs),
    **dict.fromkeys((math.pow, np.power, operator.pow), sympy.Pow),
}


def weighted_sum(
    terms: Forest, weights: Sequence[float], intercept: float, meanings: dict[Function, Function]
) -> Any:
    """Return the sum as an expression. `meanings` gives the sympy form of further primitives.

    Any other primitive becomes a function of its name, which `sympy.lambdify` can call.
    """
    kinds, calls = terms.vocabulary, dict[Any, Any]()

    def restored(expression: Any) -> Any:
        with sympy.evaluate(False):
            expression = expression.replace(_is_negative_multiple, _with_sign_apart)
            return expression.xreplace({stand_in: call for call, stand_in in calls.items()})

    def apply(name: str, operands: list[Any]) -> Any:
        function = kinds.pset.context[name]
        meaning = meanings.get(function) or _KNOWN.get(function) or _implemented(name, function)
        operands = list(map(restored, operands))
        # Left to itself, sympy splits exp(x - 2000) into two factors that overflow.
        with sympy.evaluate(False):
            return calls.setdefault(meaning(*operands), sympy.Dummy())

    addends = [_number(intercept)]
    with distribute(False):
        for start, size, weight in zip(terms.starts, terms.sizes, weights, strict=True):
            stack: list[Any] = []
            for at in reversed(range(start, start + size)):
                code = terms.codes[at]
                action = kinds.actions[code]
                operands = [stack.pop() for _ in range(kinds.arities[code])]
                if action == CONSTANT:
                    stack.append(_number(terms.values[at]))
                elif action >= ARGUMENT:
                    stack.append(sympy.Symbol(kinds.pset.arguments[action - ARGUMENT]))
                elif action in _OPERATORS:
                    stack.append(_OPERATORS[action](*operands))
                else:
                    stack.append(apply(kinds.kinds[code].name, operands))
            addends.append(_number(weight) * stack[0])
        return restored(sympy.Add(*addends))


def text(expression: Any, digits: int) -> str:
    """Return an expression as text, with its numbers to `digits` significant digits."""

    class Printer(sympy.StrPrinter):  # type: ignore[misc]
        def _print_Float(self, number: Any) -> str:
            return f"{float(number):.{digits}g}"

    # Sorting the terms takes time that grows with the square of their number.
    printer = Printer({"order": "none" if len(expression.args) > 100 else None})
    return re.sub(r"(?<![^ (-])1\*(?!\*)", "", printer.doprint(expression))  # Factors of 1.


def _is_negative_multiple(expression: Any) -> bool:
    """Whether it is a negative number times one call, or times a power of one."""
    if not expression.is_Mul or len(expression.args) != 2:
        return False
    number, rest = expression.args
    return bool(number.is_Float and number.is_negative and rest.as_base_exp()[0].is_Dummy)


def _with_sign_apart(multiple: Any) -> Any:
    """To drop a number's sign, sympy's printers multiply anew, which would split an exponential."""
    number, rest = multiple.args
    return sympy.Mul(-1, sympy.Mul(-number, rest))


@functools.lru_cache(maxsize=256)  # lambdify wants one implementation of each name.
def _implemented(name: str, function: Function) -> Any:
    return implemented_function(name, np.vectorize(function, otypes=[float]))


def _number(value: float) -> Any:
    return sympy.Float(float(value), 17)  # lambdify goes through text, which must be exact.
