import ast
from dataclasses import dataclass

import numpy as np
import pytest
from deap import gp

from deap_coevo import Run, ca, methods, problems, sorting, trees
from deap_coevo.experiments import verdicts
from deap_coevo.problems.bits import BitStrings
from deap_coevo.trees.species import Trees

TERM = "div(1.0, add(1.0, div(1.0, mul(mul({0}, {0}), mul({0}, {0})))))"
PERFECT = f"add({TERM.format('x')}, {TERM.format('y')})"
GRID = methods.spatial_coevolution((5, 5))


def induction_from(texts):
    class Planted(Trees):
        def create(self, count, rng):
            pset = self.vocabulary.pset
            return trees.Forest([gp.PrimitiveTree.from_string(text, pset) for text in texts], pset)

    problem = problems.FunctionInduction()
    vars(problem)["hosts"] = Planted(problem.hosts.vocabulary, cxpb=0, mutpb=0)
    return Run(problem, GRID, seed=1)


@pytest.mark.parametrize(
    ("limit", "success", "generations"), [(500, True, 50), (50, True, 50), (49, False, 49)]
)
def test_success_takes_fifty_perfect_generations_within_the_limit(limit, success, generations):
    verdict = verdicts.verdict(induction_from([PERFECT] * 25), limit)
    assert (verdict["success"], verdict["generations"]) == (success, generations)
    assert (verdict["score"], verdict["champion"]) == (1, PERFECT)


def test_a_broken_streak_starts_again(monkeypatch):
    monkeypatch.setattr(verdicts, "has_perfect_host", lambda generation: generation.number != 30)
    assert verdicts.verdict(induction_from(["x"] * 25), 500)["generations"] == 81


def test_solving_the_cases_that_it_met_is_not_enough():
    # Off by 0.0102 at two corners only.
    nearly = f"add({PERFECT}, mul(0.000102, mul(add(x, y), add(x, y))))"
    generation = next(induction_from([nearly] * 25))
    assert (generation.hosts.outcomes.losses.max(axis=1) <= 0.01).sum() > 16
    assert not verdicts.has_perfect_host(generation)
    assert verdicts.has_perfect_host(next(induction_from([nearly] * 24 + [PERFECT])))


@pytest.mark.parametrize(
    ("last", "success", "accuracy"), [("gkl", True, 0.816), ("phi_exp", False, 0.652)]
)
def test_one_particle_rule_makes_a_ca_run_a_success(last, success, accuracy):
    @dataclass(frozen=True)
    class Planted(BitStrings):
        def create(self, count, rng):
            return np.array([ca.parse_rule(name) for name in ["phi_exp"] * 24 + [last]])

    problem = problems.DensityClassification()
    vars(problem)["hosts"] = Planted(128, flip=0)
    verdict = verdicts.verdict(Run(problem, GRID, seed=1), 1)
    assert (verdict["success"], verdict["strict"], verdict["champion"]) == (
        success,
        success,
        ca.to_hex(last),
    )
    assert verdict["score"] == pytest.approx(accuracy, abs=0.005)


def test_a_sorting_run_ends_with_its_first_correct_network():
    problem = problems.SortingNetworks(wires=6, comparators=13)
    verdict = verdicts.verdict(Run(problem, GRID, seed=1), evaluations=10**6)
    assert (verdict["success"], verdict["score"]) == (True, 1)
    assert sorting.sorts(ast.literal_eval(verdict["champion"]), 6)
    short = verdicts.verdict(Run(problem, GRID, seed=1), evaluations=verdict["evaluations"] - 1)
    assert (short["success"], short["generations"]) == (False, verdict["generations"] - 1)
