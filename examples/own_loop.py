"""Write the loop yourself: find a line that stays close to a curve at its worst point."""

import math
import random

from deap import base, creator, tools

import deap_coevo as coevo


def error(line: list[float], point: list[int]) -> float:
    x = point[0] / 20
    return abs(line[0] * x + line[1] - math.exp(x))


def worst_error(line: list[float]) -> float:
    return max(error(line, [index]) for index in range(21))


creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
creator.create("FitnessMax", base.Fitness, weights=(1.0,))
creator.create("Line", list, fitness=creator.FitnessMin)
creator.create("Point", list, fitness=creator.FitnessMax)

htoolbox, ptoolbox = base.Toolbox(), base.Toolbox()
htoolbox.register("evaluate", error)
htoolbox.register("mate", tools.cxBlend, alpha=0.5)
htoolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.1, indpb=0.5)
ptoolbox.register("mutate", coevo.mutLatticeStep, low=0, up=20)

random.seed(1)
hosts = coevo.Grid([creator.Line([random.random(), random.random()]) for _ in range(400)], (20, 20))
parasites = coevo.Grid([creator.Point([random.randrange(21)]) for _ in range(400)], (20, 20))

coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
for _ in range(40):
    hosts = coevo.varLocal(coevo.selLocalRank(hosts), htoolbox, cxpb=0.4, mutpb=0.2)
    parasites = coevo.varLocal(coevo.selLocalRank(parasites), ptoolbox, cxpb=0.0, mutpb=0.1)
    coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)

# Fitness only says who a host happened to meet, so judge the winner on every point.
best = min(hosts, key=worst_error)
print(f"exp(x) is within {worst_error(best):.3f} of {best[0]:.2f} x + {best[1]:.2f} from 0 to 1.")
