"""What a run achieved, judged on cases that played no part in it."""

from typing import Any

import numpy as np

from .. import ca
from ..core import checks
from ..core.seeding import Stream, stream
from ..engine.generation import Generation
from ..engine.run import Run
from ..problems import DensityClassification, FunctionInduction
from ..trees import Forest
from .presets import GENERATIONS

STREAK = 50
SCORING_ICS = 200_000
_SCREENING_CASES = slice(None, None, 59)  # Twelve points, spread over both axes.


def verdict(run: Run, generations: int | None = None) -> dict[str, Any]:
    """Finish a run of a built-in problem, and judge it by Mitchell's rule of success.

    `generations` defaults to the paper's. The result has the columns of Table 1's `runs.csv`.
    """
    for task, kind, judge in (
        ("induction", FunctionInduction, _induction),
        ("ca", DensityClassification, _density),
    ):
        if isinstance(run.problem, kind):
            return judge(
                run,
                GENERATIONS[task]
                if generations is None
                else checks.whole("generations", generations),
            )
    raise TypeError(
        f"only built-in problems have a rule of success, got {type(run.problem).__name__}"
    )


def _induction(run: Run, generations: int) -> dict[str, Any]:
    """Run until some host has solved all cases in each of 50 successive generations."""
    streak = 0
    for generation in run.generations(generations):
        streak = streak + 1 if has_perfect_host(generation) else 0
        if streak == STREAK:
            break
    return {"success": streak == STREAK, **champion(run)}


def has_perfect_host(generation: Generation) -> bool:
    """Return whether any tree solves all 676 cases."""
    problem, games = generation.problem, generation.hosts.outcomes
    assert isinstance(problem, FunctionInduction)
    assert games is not None

    def solvers(trees: Forest, cases: slice) -> Forest:
        errors = trees.errors(problem.points[cases], problem.targets[cases])
        return trees[np.flatnonzero(problem.solved(errors).all(axis=1))]

    hopefuls = generation.hosts.genomes[np.flatnonzero(problem.solved(games.losses.max(axis=1)))]
    # Where one host is perfect, most hopefuls are, so a few usually settle it.
    return any(
        len(solvers(solvers(hopefuls[some], _SCREENING_CASES), slice(None)))
        for some in (slice(16), slice(16, None))
    )


def _density(run: Run, generations: int) -> dict[str, Any]:
    """Run to the end, and look for a particle rule in the last generation."""
    for _ in run.generations(generations):
        pass
    assert run.latest is not None
    rules = run.latest.hosts.genomes
    strict = bool(ca.in_particle_band(rules).any())
    success = strict or ca.Strategy.PARTICLE in ca.strategies(rules)
    return {"success": success, "strict": strict, **champion(run)}


def champion(run: Run) -> dict[str, Any]:
    """Describe the last generation's best host, and the work that it took.

    CA rules are raced, and the winner is scored on other ICs.
    """
    problem, last = run.problem, run.latest
    assert last is not None
    spent = {"generations": run.completed, "evaluations": last.evaluations}
    if not isinstance(problem, DensityClassification):
        best = last.champion()
        return {**spent, "score": best.fitness.values[0], "champion": str(best)}
    rng = stream(run.seed, Stream.VERDICT)
    rule = ca.best_rule(last.hosts.genomes, cells=problem.cells, steps=problem.steps, seed=rng)
    score = ca.accuracy(rule, SCORING_ICS, cells=problem.cells, steps=problem.steps, seed=rng)
    return {
        **spent,
        "score": score.rate,
        "champion": ca.to_hex(rule),
        "strategy": ca.strategy(rule),
    }
