"""Coevolve sorting networks against the lists that they fail to sort."""

import itertools
import random

from deap import base, creator, tools

import deap_coevo as coevo

WIRES, COMPARATORS = 6, 14


def misplaced(network: list[int], bits: list[int]) -> int:
    """Count the bits that end up in the wrong place. Genes pair up into comparators."""
    wires = list(bits)
    for a, b in zip(network[::2], network[1::2], strict=True):
        if (wires[a] - wires[b]) * (a - b) < 0:
            wires[a], wires[b] = wires[b], wires[a]
    return sum(got != wanted for got, wanted in zip(wires, sorted(bits), strict=True))


def failures(network: list[int]) -> int:
    return sum(
        misplaced(network, list(bits)) > 0 for bits in itertools.product((0, 1), repeat=WIRES)
    )


creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
creator.create("FitnessMax", base.Fitness, weights=(1.0,))
creator.create("Network", list, fitness=creator.FitnessMin)
creator.create("Bits", list, fitness=creator.FitnessMax)

htoolbox, ptoolbox = base.Toolbox(), base.Toolbox()
htoolbox.register("evaluate", misplaced)
htoolbox.register("score", failures)
htoolbox.register("mate", tools.cxTwoPoint)
htoolbox.register("mutate", tools.mutUniformInt, low=0, up=WIRES - 1, indpb=0.05)
ptoolbox.register("mutate", tools.mutFlipBit, indpb=0.3)


def networks(count: int) -> list[list[int]]:
    return [creator.Network(random.choices(range(WIRES), k=2 * COMPARATORS)) for _ in range(count)]


def lists(count: int) -> list[list[int]]:
    return [creator.Bits(random.choices((0, 1), k=WIRES)) for _ in range(count)]


if __name__ == "__main__":
    random.seed(1)
    hosts, parasites = coevo.Grid(networks(100), (10, 10)), coevo.Grid(lists(100), (10, 10))
    best = tools.HallOfFame(1)
    coevo.eaCoevolution(
        hosts, parasites, htoolbox, ptoolbox, cxpb=0.4, mutpb=0.5, ngen=60, halloffame=best
    )
    print(f"The best network fails on {failures(best[0])} of {2**WIRES} lists.")
