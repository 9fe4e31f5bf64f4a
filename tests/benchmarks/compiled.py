"""Users' own games on 20 x 20 sites: compiled on arrays, against the same game on toolboxes."""

import collections
import random

import numba
import numpy as np
from deap import base, creator, tools

import deap_coevo as coevo

from .measure import Row, in_turns

BITS = 20
creator.create("CompiledMax", base.Fitness, weights=(1.0,))
creator.create("CompiledBits", list, fitness=creator.CompiledMax)


def matching(guess, secret):
    hits = 0
    for place in range(len(guess)):
        hits += guess[place] == secret[place]
    return hits, -hits


def dilemma(first, second):
    """Twenty rounds of the prisoner's dilemma. The last two rounds index a player's move."""
    seen = mirrored = ours = theirs = 0
    for _ in range(20):
        move, reply = first[seen], second[mirrored]
        ours += 1 + 4 * reply - move - move * reply
        theirs += 1 + 4 * move - reply - move * reply
        seen, mirrored = (4 * seen + 2 * move + reply) % 16, (4 * mirrored + 2 * reply + move) % 16
    return ours, theirs


def noisy_matching(guess, secret):
    hits = np.random.random()
    for place in range(len(guess)):
        hits += guess[place] == secret[place]
    return hits, -hits


def toolbox():
    made = base.Toolbox()
    made.register("individual", lambda: creator.CompiledBits(random.choices((0, 1), k=BITS)))
    made.register("mate", tools.cxTwoPoint)
    made.register("mutate", tools.mutFlipBit, indpb=1 / BITS)
    return made


def generations(play, population, shape, count):
    """Return a function that takes a run `count` generations further."""
    game = coevo.Game(play, {"first": population, "second": population}, cxpb=0.4, mutpb=0.2)
    run = coevo.Run(game, coevo.methods.spatial_coevolution(shape), seed=1)
    return lambda: collections.deque(run.generations(run.completed + count), 0)


def rows():
    for name, play, shape in (
        ("Matching 20 bits", matching, (20, 20)),
        ("Matching 20 bits, on 60 x 60", matching, (60, 60)),
        ("20 rounds of the prisoner's dilemma", dilemma, (20, 20)),
        ("Matching with noise", noisy_matching, (20, 20)),
    ):
        both = [
            generations(numba.njit(play), coevo.species.Bits(BITS), shape, 150),
            generations(play, toolbox(), shape, 5),
        ]
        compiled, plain = in_turns(both, 9) / (150, 5)
        yield Row(f"{name}: compiled", 1 / compiled, "generations/s")
        yield Row(f"{name}: against toolboxes", plain / compiled, "x")
