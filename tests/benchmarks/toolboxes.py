"""Users' own problems: a trivial fitness on 20 x 20, and a slow one on SCOOP."""

import random
from pathlib import Path

from deap import base, creator, tools
from pycellga import optimizer

import deap_coevo as coevo
from tests.support.processes import SCOOP, python

from .measure import Row, in_turns

BITS, GENERATIONS = 20, 30
creator.create("BenchmarkMax", base.Fitness, weights=(1.0,))
creator.create("BenchmarkMin", base.Fitness, weights=(-1.0,))
creator.create("BenchmarkHost", list, fitness=creator.BenchmarkMax)
creator.create("BenchmarkParasite", list, fitness=creator.BenchmarkMin)


def setting():
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / BITS)
    htoolbox = base.Toolbox()
    vars(htoolbox).update(vars(toolbox))
    htoolbox.register("evaluate", lambda host, parasite: (sum(host) - sum(parasite),))
    hosts, parasites = (
        coevo.Grid([kind(random.choices((0, 1), k=BITS)) for _ in range(400)], (20, 20))
        for kind in (creator.BenchmarkHost, creator.BenchmarkParasite)
    )
    return hosts, parasites, htoolbox, toolbox


def algorithm():
    coevo.eaCoevolution(*setting(), 0.4, 0.2, GENERATIONS, parasite_mutpb=0.1, verbose=False)


def own_loop():
    hosts, parasites, htoolbox, ptoolbox = setting()
    coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)
    for _ in range(GENERATIONS):
        hosts = coevo.varLocal(coevo.selLocalRank(hosts), htoolbox, 0.4, 0.2)
        parasites = coevo.varLocal(coevo.selLocalRank(parasites), ptoolbox, 0.0, 0.1)
        coevo.evalLocal(hosts, parasites, htoolbox, ptoolbox)


def with_pycellga():
    operators = (
        optimizer.TournamentSelection,
        optimizer.OnePointCrossover,
        optimizer.BitFlipMutation,
    )
    optimizer.cga(
        20, 20, GENERATIONS, BITS, 0.4, 0.2, optimizer.OneMax(BITS), *operators, seed_par=1
    )


def rows():
    theirs, *both = GENERATIONS / in_turns([with_pycellga, algorithm, own_loop], 5)
    yield Row("pycellga 0.4, one population", theirs, "generations/s")
    for name, ours in zip(("`eaCoevolution`", "A hand-written loop"), both, strict=True):
        yield Row(f"{name}, two populations", ours, "generations/s")
        yield Row(f"{name}, against pycellga", ours / theirs, "x")

    script = Path(__file__).with_name("slow_evaluation.py")
    serial, parallel = (float(python(*launcher, script).split()[-1]) for launcher in ((), SCOOP))
    yield Row("Two SCOOP workers against serial, at 1 ms a game", serial / parallel, "x")
