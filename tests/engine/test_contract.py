"""Every method on every problem."""

import random

import numpy as np
import pytest

from deap_coevo import Run, ToolboxProblem, UnsupportedError, methods, problems, small_world
from tests.support import toys
from tests.support.toys import state

POINTS = np.random.default_rng(0).normal(size=(50, 3))
SMALL_CA = {"cells": 29, "score_ics": 50}


def one_toolbox():
    toolbox = toys.game_toolbox()
    return ToolboxProblem(toolbox, toolbox, 0.4, 0.3)


PROBLEMS = {
    "induction": problems.FunctionInduction,
    "regression": lambda: problems.SymbolicRegression(POINTS, POINTS.prod(axis=1), tolerance=0.5),
    "ca": lambda: problems.DensityClassification(ic_start="unbiased", **SMALL_CA),
    "densities": lambda: problems.DensityClassification(ic_genome="density", **SMALL_CA),
    "symmetric": lambda: problems.SymmetricDensityClassification(cxpb=0.5, **SMALL_CA),
    "sorting": lambda: problems.SortingNetworks(wires=6, comparators=12, cases=2),
    "mirrored": lambda: problems.SortingNetworks(wires=6, comparators=13, mirrored=True),
    "toolbox": lambda: ToolboxProblem(*toys.toolboxes(), 0.4, 0.3),
}
GAMES = {
    "transitive": problems.NumbersGame,
    "intransitive": lambda: problems.NumbersGame("intransitive"),
    "compare-on-one": lambda: problems.NumbersGame("compare-on-one"),
    "counting-ones": lambda: problems.CountingOnes(bits=20, rate=0.3),
    "one-toolbox": one_toolbox,
}


def test_no_built_in_problem_is_left_out():
    assert {type(make()).__name__ for make in (PROBLEMS | GAMES).values()} > set(problems.__all__)


@pytest.mark.parametrize("method", methods.NAMES + methods.SELF_PLAY_NAMES)
@pytest.mark.parametrize("problem", PROBLEMS | GAMES)
def test_a_run_repeats_resumes_and_ignores_watchers_or_is_refused(problem, method, tmp_path):
    def new(seed):
        return Run((PROBLEMS | GAMES)[problem](), methods.named(method, (4, 5), 7), seed)

    if method in methods.SELF_PLAY_NAMES and problem not in GAMES:
        with pytest.raises(UnsupportedError, match=r"as_parasites\(\)|one toolbox for both sides"):
            new(1)
        return

    # Past the end of boosting's first round.
    expected = [state(generation) for generation in new(1).generations(12)]
    assert [state(generation) for generation in new(2).generations(3)] != expected[:3]

    watched, states = new(1), []
    for generation in watched.generations(3):
        states.append(state(generation))
        generation.champion().clear()
        generation.hosts[0].clear()
        random.random()
    watched.save(tmp_path / "run")
    assert watched.measurements == {"scores": 63}

    resumed = new(1)
    resumed.load(tmp_path / "run")
    assert state(resumed.latest) == expected[2]
    assert states + [state(generation) for generation in resumed.generations(12)] == expected


@pytest.mark.parametrize(
    "method", [*filter(methods.is_spatial, methods.NAMES + methods.SELF_PLAY_NAMES)]
)
def test_a_spatial_method_takes_any_topology(method):
    world = small_world((5, 5), 0.5, seed=1)
    *_, last = Run(problems.NumbersGame(), methods.named(method, world), seed=1).generations(3)
    assert all(
        parent in near for parent, near in zip(last.broods[0].parents, world.table, strict=True)
    )
