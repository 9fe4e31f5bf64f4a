"""Forest against pyoperon and gp.compile, on random trees of 40 to 127 nodes."""

import math
import random
from functools import partial

import numpy as np
import pyoperon
import scipy.special
from deap import gp

from deap_coevo import problems, trees
from tests.support.reference import evaluate

from .measure import Row, in_turns

PROBLEM = problems.FunctionInduction()
FUNCTIONS = {
    "arithmetic": (),
    "with sin and cos": (math.sin, math.cos),
    "with sin, cos, exp and tanh": (math.sin, math.cos, math.exp, math.tanh),
}


def protectedDiv(left, right):
    try:
        return left / right
    except ZeroDivisionError:
        return 1


def protected_log(value):
    return math.log(abs(value)) if abs(value) > 1e-3 else 0.0


def pset_with(*functions):
    pset = trees.arithmetic_pset("x", "y")
    for function in functions:
        pset.addPrimitive(function, 2 if function is protectedDiv else 1)
    return pset


def numpy_pset():
    """Arithmetic on whole columns, which is the fastest way to use gp.compile."""

    def div(left, right):
        return np.where(right == 0, 1.0, np.divide(left, right))

    pset = pset_with()
    pset.context.update(add=np.add, sub=np.subtract, mul=np.multiply, div=div)
    return pset


def random_trees(count, pset=PROBLEM.pset):
    random.seed(1)
    made = []
    while len(made) < count:
        if 40 <= len(tree := gp.genHalfAndHalf(pset, 3, 8)) < 128:
            made.append(gp.PrimitiveTree(tree))
    return made


def random_points(count):
    return np.random.default_rng(1).uniform(-5, 5, (count, 2))


def for_operon(tree, hashes):
    nodes = []
    for node in reversed(tree):
        if node.arity:
            nodes.append(getattr(pyoperon.Node, node.name.capitalize())())
        elif node.value in hashes:
            nodes.append(pyoperon.Node.Variable(1.0))
            nodes[-1].HashValue = nodes[-1].CalculatedHashValue = hashes[node.value]
        else:
            nodes.append(pyoperon.Node.Constant(node.value))
    return pyoperon.Tree(nodes).UpdateNodes()


def against_operon(name, pset):
    individuals = random_trees(300, pset)
    forest = trees.Forest(individuals, pset)
    for count in (9, 1000, 20_000):
        points, out = random_points(count), np.empty(len(forest) * count, np.float32)
        columns = np.asfortranarray(points, np.float32)  # The data set only views it.
        data = pyoperon.Dataset(columns)
        hashes = {"xy"[variable.Index]: variable.Hash for variable in data.Variables}
        translated, span = (
            [for_operon(tree, hashes) for tree in individuals],
            pyoperon.Range(0, count),
        )
        operon = partial(pyoperon.EvaluateTrees, translated, data, span, out, 1)
        ours, theirs = in_turns([partial(forest.evaluate, points), operon], 5)
        # pyoperon does not protect division, and rounds to float32.
        assert np.isclose(out, forest.evaluate(points).ravel(), rtol=1e-3).mean() > 0.7
        job = f"{count:,} rows, {name}: `Forest`"
        yield Row(job, forest.sizes.sum() * count / ours / 1e6, "M nodes/s")
        yield Row(f"{job} against pyoperon 0.6.2", theirs / ours, "x")


def pack_and_evaluate(individuals, pset, points):
    return trees.Forest(individuals, pset).evaluate(points)


def against_gp_compile(name, pset):
    individuals = random_trees(100, pset)
    for count in (9, 1000):
        arguments = individuals, pset, random_points(count)
        with np.errstate(all="ignore"):
            calls = [partial(each, *arguments) for each in (pack_and_evaluate, evaluate)]
            ours, theirs = in_turns(calls, 2)
        yield Row(
            f"{count:,} rows, {name}: packing each time against `gp.compile`", theirs / ours, "x"
        )


def rows():
    for name, functions in FUNCTIONS.items():
        yield from against_operon(name, pset_with(*functions))
    yield from against_gp_compile("arithmetic", pset_with())
    yield from against_gp_compile(
        "with protected primitives", pset_with(protectedDiv, protected_log)
    )
    yield from against_gp_compile("with one that Python runs", pset_with(scipy.special.expit))
