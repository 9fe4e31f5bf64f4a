"""Function induction with DEAP's own trees, operators and compiler."""

import operator
import random

from deap import base, creator, gp, tools

import deap_coevo as coevo
from deap_coevo import trees

pset = trees.arithmetic_pset("x", "y")


def error(tree: gp.PrimitiveTree, *cases: list[int]) -> float:
    """Return the tree's mean error. A case is two indices into a 26 x 26 lattice."""
    function = gp.compile(tree, pset)
    points = [(-5 + 0.4 * i, -5 + 0.4 * j) for i, j in cases]
    errors = [abs(function(x, y) - 1 / (1 + x**-4) - 1 / (1 + y**-4)) for x, y in points]
    return sum(errors) / len(errors)


creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
creator.create("FitnessMax", base.Fitness, weights=(1.0,))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.FitnessMin)
creator.create("Case", list, fitness=creator.FitnessMax)

htoolbox, ptoolbox = base.Toolbox(), base.Toolbox()
htoolbox.register("evaluate", error)
htoolbox.register("mate", gp.cxOnePoint)
htoolbox.register("mutate", gp.mutNodeReplacement, pset=pset)
htoolbox.decorate("mate", gp.staticLimit(operator.attrgetter("height"), max_value=8))
ptoolbox.register("mutate", coevo.mutLatticeStep, low=0, up=25)

random.seed(1)
hosts = coevo.Grid([creator.Tree(gp.genGrow(pset, 1, 2)) for _ in range(100)], (10, 10))
parasites = coevo.Grid([creator.Case(random.choices(range(26), k=2)) for _ in range(100)], (10, 10))
size = tools.Statistics(len)
size.register("longest", max)
coevo.eaCoevolution(hosts, parasites, htoolbox, ptoolbox, 0.4, 0.2, 20, size, parasite_mutpb=0.1)

every_case = [[i, j] for i in range(26) for j in range(26)]
best = min(hosts, key=lambda tree: error(tree, *every_case))
print(f"Mean error {error(best, *every_case):.3f}: {best}")
