"""What a run achieved, judged on cases that played no part in it."""

from typing import Any

import numpy as np

from .. import ca
from ..core.arrays import ByteArray
from ..core.seeding import Stream, stream
from ..engine.generation import Generation
from ..engine.run import Run
from ..problems import DensityClassification, FunctionInduction
from ..trees import Forest

STREAK = 50
SCORING_ICS = 200_000
_SCREENING_CASES = slice(None, None, 59)  # Twelve points, spread over both axes.


def induction_verdict(run: Run, generations: int) -> dict[str, Any]:
    """Run until some host has solved all cases in each of 50 successive generations."""
    streak = 0
    for generation in run.generations(generations):
        streak = streak + 1 if has_perfect_host(generation) else 0
        if streak == STREAK:
            break
    champion = generation.champion()
    return {
        "success": streak == STREAK,
        "score": champion.fitness.values[0],
        "champion": str(champion),
    }


def has_perfect_host(generation: Generation) -> bool:
    """Return whether any tree solves all 676 cases."""
    problem, games = generation.problem, generation.hosts.outcomes
    assert isinstance(problem, FunctionInduction) and games is not None

    def solvers(trees: Forest, cases: slice) -> Forest:
        errors = trees.errors(problem.points[cases], problem.targets[cases])
        return trees[np.flatnonzero(problem.solved(errors).all(axis=1))]

    hopefuls = generation.hosts.genomes[np.flatnonzero(problem.solved(games.losses.max(axis=1)))]
    # Where one host is perfect, most hopefuls are, so a few usually settle it.
    return any(
        len(solvers(solvers(hopefuls[some], _SCREENING_CASES), slice(None)))
        for some in (slice(16), slice(16, None))
    )


def density_verdict(run: Run, generations: int) -> dict[str, Any]:
    """Run to the end, and look for a particle rule in the last generation."""
    for generation in run.generations(generations):  # noqa: B007
        pass
    rules = generation.hosts.genomes
    strict = bool(ca.in_particle_band(rules).any())
    success = strict or ca.Strategy.PARTICLE in ca.strategies(rules)
    return {"success": success, "strict": strict, **champion_rule(run)}


def champion_rule(run: Run) -> dict[str, Any]:
    """Race the last generation's rules, and score the winner on other ICs."""
    problem = run.problem
    assert isinstance(problem, DensityClassification) and run.latest is not None
    rng = stream(run.seed, Stream.VERDICT)
    rules: ByteArray = run.latest.hosts.genomes
    rule = ca.best_rule(rules, cells=problem.cells, steps=problem.steps, seed=rng)
    score = ca.accuracy(rule, SCORING_ICS, cells=problem.cells, steps=problem.steps, seed=rng)
    return {"score": score.rate, "champion": ca.to_hex(rule), "strategy": ca.strategy(rule)}
