"""Millions of node evaluations a second, on trees of about 75 nodes."""

import math
import operator
import random
from functools import partial

import numpy as np
import pyoperon
from deap import gp

from deap_coevo import problems, trees
from tests.support.reference import evaluate

from .measure import Row, seconds

PROBLEM = problems.FunctionInduction()


def own_pset():
    """The primitives of DEAP's symbolic regression example."""
    pset = trees.arithmetic_pset("x", "y")
    for function in (operator.neg, math.cos, math.sin):
        pset.addPrimitive(function, 1)
    return pset


def random_trees(count, pset=PROBLEM.pset):
    random.seed(1)
    made = (gp.PrimitiveTree(gp.genHalfAndHalf(pset, 3, 8)) for _ in range(20 * count))
    return [tree for tree in made if 40 < len(tree) < 128][:count]


def numpy_pset():
    def div(left, right):
        return np.where(right == 0, 1.0, np.divide(left, right))

    pset = trees.arithmetic_pset("x", "y")
    pset.context.update(add=np.add, sub=np.subtract, mul=np.multiply, div=div)
    return pset


def with_deap(individuals, pset, points):
    with np.errstate(all="ignore"):
        return [gp.compile(tree, pset)(*points.T) for tree in individuals]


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


def against_gp_compile():
    for name, pset in (("arithmetic", PROBLEM.pset), ("with neg, cos and sin", own_pset())):
        individuals = random_trees(300, pset)
        for count, required in ((676, 15), (9, 20)):
            points = PROBLEM.points[:count]
            theirs = seconds(partial(evaluate, individuals, pset, points), 2)
            ours = seconds(partial(pack_and_evaluate, individuals, pset, points), 9)
            yield Row(
                f"{count} points, {name}: packing each time against `gp.compile`",
                theirs / ours,
                "x",
                required,
            )


def pack_and_evaluate(individuals, pset, points):
    return trees.Forest(individuals, pset).evaluate(points)


def rows():
    individuals = random_trees(2000)
    forest = trees.Forest(individuals, PROBLEM.pset)
    columns = np.asfortranarray(PROBLEM.points, np.float32)  # The data set only views it.
    data = pyoperon.Dataset(columns)
    hashes = {"xy"[variable.Index]: variable.Hash for variable in data.Variables}
    theirs = [for_operon(tree, hashes) for tree in individuals]

    for count, targets in ((676, (4, 8)), (9, (8, 16))):
        points, out = PROBLEM.points[:count], np.empty(len(theirs) * count, np.float32)
        work = forest.sizes.sum() * count / 1e6
        calls = {
            "DEAP with numpy": partial(with_deap, individuals, numpy_pset(), points),
            "pyoperon 0.6.2, float32": partial(
                pyoperon.EvaluateTrees, theirs, data, pyoperon.Range(0, count), out, 1
            ),
            "`Forest`, packing each time": partial(
                pack_and_evaluate, individuals, PROBLEM.pset, points
            ),
            "`Forest`": partial(forest.evaluate, points),
        }
        rates = {
            name: work / seconds(call, 3 if "DEAP" in name else 9) for name, call in calls.items()
        }
        # pyoperon does not protect division, and rounds more.
        assert np.isclose(out, forest.evaluate(points).ravel(), rtol=1e-3).mean() > 0.75
        yield from (Row(f"{count} points: {name}", rate, "M/s") for name, rate in rates.items())
        ratio = rates["`Forest`"] / rates["pyoperon 0.6.2, float32"]
        yield Row(f"{count} points: `Forest` against pyoperon", ratio, "x", *targets)
    yield from against_gp_compile()
