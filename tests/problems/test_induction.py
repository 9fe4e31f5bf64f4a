import numpy as np
import pytest
from deap import gp

from deap_coevo import problems, trees

PROBLEM = problems.FunctionInduction()


def test_the_chapters_worked_example():
    tree = gp.PrimitiveTree.from_string("add(div(y, x), mul(y, 0.1))", PROBLEM.pset)
    assert trees.Forest([tree], PROBLEM.pset).evaluate([[0.8, 0.4]]).item() == pytest.approx(0.54)


def test_the_cases_and_their_targets(rng):
    x, y = PROBLEM.points.T
    assert np.unique(x) == pytest.approx(np.linspace(-5, 5, 26))
    assert len(np.unique(PROBLEM.points, axis=0)) == 676
    assert PROBLEM.targets == pytest.approx(1 / (1 + x**-4) + 1 / (1 + y**-4))
    only_x = trees.Forest([gp.PrimitiveTree.from_string("x", PROBLEM.pset)], PROBLEM.pset)
    loss = PROBLEM.play(only_x, np.array([[25, 15]]), None, rng).item()
    assert loss == pytest.approx(5 - 1 / (1 + 5**-4) - 1 / 2)


def test_a_parasite_steps_once_and_stays_on_the_lattice(rng):
    steps, counts = np.unique(
        PROBLEM.parasites.mutate(np.tile([0, 7], (4000, 1)), rng), axis=0, return_counts=True
    )
    assert steps.tolist() == [[0, 6], [0, 7], [0, 8], [1, 7]]
    assert counts == pytest.approx(1000, rel=0.1)


@pytest.mark.parametrize("setting", [{"cxpb": 40}, {"tolerance": float("nan")}, {"height": 0}])
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        problems.FunctionInduction(**setting)
