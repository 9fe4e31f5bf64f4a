"""How exploitable the answers are: python -m tests.benchmarks.games GAME [--seeds 101 102 ...]

All runs use `methods.double_oracle()` with its defaults, and the matrix game a smaller size too.
Leduc poker needs `open_spiel`.
"""

import argparse
import functools
import random
import time

import numpy as np
from deap import base, creator, tools

import deap_coevo as coevo

from . import games_rules as rules

creator.create("GamesGain", base.Fitness, weights=(1.0,))
creator.create("GamesPlayer", list, fitness=creator.GamesGain)
TROOPS, FIELDS = 15, 5


def kuhn_game():
    def play(first, second):
        return (gain := rules.kuhn(first, second)), -gain

    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.GamesPlayer, random.random, 6)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutPolynomialBounded, eta=5, low=0, up=1, indpb=0.3)
    return coevo.Game(play, {"first": toolbox, "second": toolbox})


def kuhn_measure(answer):
    first, second = answer.values()
    return rules.kuhn_nash_conv(
        first.individuals, first.weights, second.individuals, second.weights
    )


class Armies(coevo.Species):
    """Allocations of the troops. A mutation moves one of them."""

    mutpb = 0.5

    def draw(self, count, rng):
        return rng.multinomial(TROOPS, np.full(FIELDS, 1 / FIELDS), count)

    def mutate(self, genomes, rng):
        rows = np.arange(len(genomes))
        genomes[rows, ((genomes > 0) * rng.random(genomes.shape)).argmax(axis=1)] -= 1
        genomes[rows, rng.integers(FIELDS, size=len(rows))] += 1
        return genomes


class Blotto(coevo.Problem):
    hosts = parasites = Armies()

    def play(self, hosts, parasites, opponents, rng):
        return -rules.blotto(
            hosts[:, None], parasites if opponents is None else parasites[opponents]
        )


def blotto_measure(answer):
    return max(rules.blotto_exploitability(each.genomes, each.weights) for each in answer.values())


class Amounts(coevo.Species):
    """Numbers from 0 to 1, with uniform crossover and clipped Gaussian mutation."""

    cxpb, mutpb = 0.5, 0.2

    def __init__(self, genes):
        self.genes = genes

    def draw(self, count, rng):
        return rng.random((count, self.genes), np.float32)

    def cross(self, genomes, mates, rng):
        return np.where(rng.integers(2, size=genomes.shape, dtype=bool), genomes, mates)

    def mutate(self, genomes, rng):
        sites = rng.integers(genomes.size, size=genomes.size // 50)
        genomes.flat[sites] = np.clip(genomes.flat[sites] + rng.normal(size=len(sites)), 0, 1)
        return genomes


def within(problem, games, seed):
    """Return the answer of a run, which takes at most so many games together with it."""
    run = coevo.Run(problem, coevo.methods.double_oracle(), seed=seed)
    for _ in run.within(games):
        pass
    answer = run.solution("nash")
    assert run.latest.evaluations + run.measurements["games"] <= games
    return answer


def matrix(seed, size):
    """Print how far a random game of 64 x 64 is solved after 60,000 games, and when it is."""
    payoffs, places = np.random.default_rng(seed).uniform(-1, 1, (64, 64)), 2 ** np.arange(6)

    def play(row, column):
        return (gain := payoffs[row @ places, column @ places]), -gain

    def nash_conv():
        rows, columns = (
            np.bincount(each.genomes @ places, each.weights, 64)
            for each in run.solution("nash").values()
        )
        return (payoffs @ columns).max() - (rows @ payoffs).min()

    species = dict.fromkeys(("rows", "columns"), coevo.species.Bits(6))
    game = coevo.Game(play, species, deterministic=True)
    run = coevo.Run(game, coevo.methods.double_oracle(size), seed=seed)
    for _ in run.within(60_000):
        pass
    early = nash_conv()
    while nash_conv() > 1e-9 and run.latest.evaluations < 1_000_000:
        next(run)
    effort = f"{run.latest.evaluations:,} games in {run.latest.calls:,} calls"
    print(f"seed {seed}, size {size}: NashConv {early:.3f}, and {nash_conv():.0e} after {effort}")


def leduc(seed, minutes):
    """Print OpenSpiel's NashConv after each minute of this process's time, which is not counted."""
    poker, spent = rules.Leduc(), 0.0
    species = dict(zip(("first", "second"), map(Amounts, poker.sizes), strict=True))
    run = coevo.Run(coevo.Game(poker.player(), species), coevo.methods.double_oracle(), seed=seed)
    for minute in range(1, minutes + 1):
        start = time.process_time()
        while spent + time.process_time() - start < 60 * minute:
            next(run)
        spent += time.process_time() - start
        mixtures = [(each.genomes, each.weights) for each in run.solution("nash").values()]
        games = f"{run.latest.evaluations:,} games"
        print(f"seed {seed}, minute {minute}, {games}: NashConv {poker.nash_conv(mixtures):.3f}")


if __name__ == "__main__":
    print = functools.partial(print, flush=True)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["kuhn", "blotto", "matrix", "leduc"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101])
    parser.add_argument("--minutes", type=int, default=10, help="for each run of leduc")
    options = parser.parse_args()
    for seed in options.seeds:
        if options.game == "kuhn":
            print(f"seed {seed}: NashConv {kuhn_measure(within(kuhn_game(), 150_000, seed)):.2g}")
        elif options.game == "blotto":
            gain = blotto_measure(within(Blotto(), 2_000_000, seed))
            print(f"seed {seed}: exploitability {gain:.3f}")
        elif options.game == "matrix":
            for size in 50, 20:
                matrix(seed, size)
        else:
            leduc(seed, options.minutes)
