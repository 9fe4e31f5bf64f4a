"""Games whose dynamics are known, because both sides move on a script."""

from dataclasses import dataclass

import numpy as np

from deap_coevo import Problem, Run, Species, analysis, methods


@dataclass(frozen=True)
class Counters(Species):
    """Numbers that all grow by `pace` in each generation."""

    first: tuple = (0,)
    pace: int = 1
    mutpb = 1.0

    def draw(self, count, rng):
        return np.resize(self.first, count)

    def mutate(self, genomes, rng):
        return genomes + self.pace


@dataclass(frozen=True)
class Race(Problem):
    """A host loses by as much as it trails. With a `track`, numbers run in a circle."""

    runners: Counters = Counters()
    chasers: Counters = Counters()
    track: int | None = None

    hosts = property(lambda self: self.runners)
    parasites = property(lambda self: self.chasers)

    def play(self, hosts, parasites, opponents, rng):
        lag = (parasites if opponents is None else parasites[opponents]) - hosts[:, None]
        return lag % self.track if self.track else lag.clip(0)

    def solved(self, losses):
        return losses == 0

    def score(self, hosts, rng):
        return (hosts % self.track if self.track else hosts).astype(float)


def record(problem, generations, every=1, shape=(3, 4), **options):
    run = Run(problem, methods.spatial_coevolution(shape), seed=1)
    recorder = analysis.Recorder(run, every, **options)
    for generation in run.generations(generations):
        recorder.observe(generation)
    return recorder
