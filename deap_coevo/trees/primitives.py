"""The arithmetic of Pagie and Hogeweg's trees, as DEAP primitives."""

import operator
import random

from deap import gp


def protected_div(left: float, right: float) -> float:
    """Return the quotient, or 1 where the divisor is zero."""
    return 1.0 if right == 0 else left / right


def random_constant() -> float:
    """Return a constant from -1 to 1. Unlike a partial or a lambda, it pickles and obeys seeds."""
    return random.uniform(-1, 1)


def arithmetic_pset(*arguments: str) -> gp.PrimitiveSet:
    """Return a new set of add, sub, mul, div and random constants over the named arguments."""
    pset = gp.PrimitiveSet("arithmetic", len(arguments))
    pset.renameArguments(**dict(zip(pset.arguments, arguments, strict=True)))
    for function in (operator.add, operator.sub, operator.mul):
        pset.addPrimitive(function, 2)
    pset.addPrimitive(protected_div, 2, name="div")
    pset.addEphemeralConstant("constant", random_constant)
    return pset
