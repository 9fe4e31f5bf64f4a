"""The run that an estimator makes for one target, and the finalists that it leaves."""

import math
import time
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from deap import gp
from numpy.random import Generator
from tqdm import tqdm

from .._support.arrays import FloatArray, representatives
from ..core import pairing
from ..core.arena import Arena
from ..core.breeding import AllCases, Local, Truncation
from ..core.informative import disagreement
from ..core.method import Method, Side
from ..engine.run import Run
from ..model.outcomes import Outcomes
from ..model.topology import ring
from ..problems import SymbolicRegression
from ..trees import Forest
from ..trees.fitting.fitter import Effort
from ..trees.fitting.formulas import EXACT, Formulas
from ..trees.fitting.samples import MANY_PROBES

CASES = 2000
PRECISE = 1e-5  # The share of the variance that a precise formula may leave.
READABLE = 30  # So many nodes are taken in at a glance.
_SECOND_PRICE, _SECOND_ROOM = 10, 40  # A second search has dearer nodes, and fewer.
_PATIENCE = 20  # Generations without a gain, after which a run ends.
_FINALISTS = 3
_SEARCHING = 0.85  # The share of a time limit that the generations get.


def priced_error(arena: Arena, games: Outcomes) -> FloatArray:
    """A formula is the fitter the smaller its squared error is, and the fewer its nodes."""
    species: Any = arena.problem.hosts
    return np.asarray(-species.badness(games.players, games.losses))


def method(size: int, rows: int) -> Method:
    """Formulas breed on a ring, which keeps them diverse, and all meet the same cases."""
    cases = AllCases() if rows <= CASES else Truncation(CASES, gap=0.5)
    return Method(
        Side(pairing.all_parasites, priced_error, Local(ring(size))),
        Side(pairing.same_games, disagreement, cases),
    )


@dataclass(frozen=True)
class Search:
    """An estimator's settings, checked."""

    pset: gp.PrimitiveSet
    generations: int
    seconds: float
    size: int
    most_nodes: int
    parsimony: float
    threads: int
    verbose: bool
    rng: Generator

    def finalists(self, points: FloatArray, y: FloatArray, title: str) -> tuple[list[Forest], int]:
        """Return the best formula of many sizes, smallest first, and the generations run."""
        if y.min() == y.max():
            return [Forest([[gp.Terminal(float(y[0]), False, self.pset.ret)]], self.pset)], 0
        start = time.monotonic()
        found, generations, error = self._cut_down(points, y, title)
        # Without noise, a series of corrections can come ever closer and crowd out the law itself.
        seconds = self.seconds - (time.monotonic() - start)
        if error < PRECISE and found[-1].sizes[0] > READABLE and seconds > 0:
            price, room = _SECOND_PRICE * self.parsimony, min(self.most_nodes, _SECOND_ROOM)
            strict = replace(self, parsimony=price, most_nodes=room, seconds=seconds)
            others, more, _ = strict._cut_down(points, y, f"{title}, for a shorter formula")
            return sorted(found + others, key=lambda tree: tree.sizes[0]), generations + more
        return found, generations

    def _cut_down(
        self, points: FloatArray, y: FloatArray, title: str
    ) -> tuple[list[Forest], int, float]:
        """Return one run's finalists, its generations, and the share of the variance left."""
        species, hosts, generations = self._evolve(points, y, title)
        sample = species.table.sample(2 * CASES, self.rng, MANY_PROBES)
        distinct = np.sort(representatives(species.labels(hosts))[0])
        trees, fitter, found = hosts[distinct[:_FINALISTS]], species.fitter, list[Forest]()
        while fitter.most_nodes:  # The fittest are cut down, a fifth at a time.
            trees = fitter.improve(trees, None, sample, Effort(1, 60 if found else 0, 5), self.rng)
            best = int(species.badness(trees, trees.errors(sample.points, sample.targets)).argmin())
            found.insert(0, trees[best : best + 1])
            fitter = replace(fitter, most_nodes=int(0.8 * trees.sizes[best]))
        errors = found[-1].errors(sample.points, sample.targets)
        return found, generations, float(species.table.unexplained(errors)[0])

    def pilot(self, points: FloatArray, y: FloatArray) -> FloatArray:
        """Return a rough prediction of each row, from a short search for a small formula."""
        rows = self.rng.choice(len(y), min(len(y), CASES), replace=False)
        if np.ptp(y[rows]) == 0:
            return y
        short = replace(self, generations=3, size=8, most_nodes=41, verbose=False)
        return np.asarray(short._evolve(points[rows], y[rows], "")[1][:1].evaluate(points)[0])

    def _evolve(
        self, points: FloatArray, y: FloatArray, title: str
    ) -> tuple[Formulas, Forest, int]:
        """Return the species, the last formulas in order of fitness, and the generations run."""
        problem = SymbolicRegression(
            points,
            y,
            pset=self.pset,
            cxpb=0.4,
            mutpb=1.0,
            height=1,
            most_nodes=self.most_nodes,
            parsimony=self.parsimony,
            effort=4,
            threads=self.threads,
        )
        species: Any = problem.hosts
        run = Run(
            problem, method(self.size, len(species.table.rows)), int(self.rng.integers(2**63))
        )
        watched = species.table.sample(4 * CASES, self.rng)
        points, record, gained, deadline = (
            np.ascontiguousarray(watched.points),
            math.inf,
            0,
            math.inf,
        )
        bar = tqdm(desc=title, total=self.generations, disable=not self.verbose)
        with bar, warnings.catch_warnings():
            # Formulas that all agree at once have found an easy answer, or that there is none.
            warnings.filterwarnings("ignore", "all members of .* equal fitness")
            for generation in run.generations(self.generations):
                hosts = generation.hosts.genomes[
                    np.argsort(-generation.hosts.fitness, kind="stable")
                ]
                errors = hosts[:1].errors(points, watched.targets)
                if (badness := species.badness(hosts[:1], errors)[0]) < record - 0.002:
                    record, gained = badness, generation.number
                if not generation.number:  # Only now is everything compiled.
                    deadline = time.monotonic() + _SEARCHING * self.seconds
                error = species.table.unexplained(errors)[0]
                bar.set_postfix_str(f"R2 {1 - error:.4f}, {hosts.sizes[0]} nodes", refresh=False)
                bar.update()
                # An exact formula can only get shorter.
                patience = _PATIENCE // 4 if error < EXACT else _PATIENCE
                if generation.number - gained >= patience or time.monotonic() >= deadline:
                    break
            bar.total = bar.n
        return species, hosts, run.completed
