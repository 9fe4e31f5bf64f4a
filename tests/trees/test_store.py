"""Forests share their nodes, and no forest can tell."""

import pickle

import numpy as np
import pytest

from deap_coevo import Run, methods, problems
from deap_coevo.trees import _evaluation

PROBLEM = problems.FunctionInduction()


def texts(forest):
    return [str(tree) for tree in forest]


def generations(count):
    return Run(PROBLEM, methods.spatial_coevolution((6, 6)), seed=1).generations(count)


def test_earlier_generations_stay_as_they_were():
    kept = [(each.hosts.genomes, texts(each.hosts.genomes)) for each in generations(40)]
    assert all(texts(forest) == before for forest, before in kept)


def test_two_lineages_of_one_forest_do_not_overwrite_each_other(rng):
    *_, last = generations(10)
    forests = [last.hosts.genomes[np.arange(36)] for _ in range(2)]
    expected = [np.array(texts(each), object) for each in forests]
    for turn in range(60):
        forest, sites = forests[turn % 2], rng.choice(36, 5, replace=False)
        source = forests[rng.integers(2)][sites] if turn % 3 else PROBLEM.hosts.draw(5, rng)
        forest[sites] = mutants = PROBLEM.hosts.mutate(source, rng)
        expected[turn % 2][sites] = texts(mutants)
        assert list(map(texts, forests)) == [each.tolist() for each in expected]


def test_dead_trees_take_bounded_room_and_are_not_pickled():
    for generation in generations(150):
        forest = generation.hosts.genomes
        assert len(forest.codes) <= 3 * 36 * PROBLEM.most_nodes
    copy = pickle.loads(pickle.dumps(forest[:1]))
    assert (texts(copy), len(copy.codes)) == (texts(forest[:1]), forest.sizes[0])


@pytest.mark.parametrize("points", [705, 1001, 1412])
def test_a_table_too_large_for_the_cache_has_the_same_numbers(points, rng):
    *_, last = generations(10)
    forest, inputs = last.hosts.genomes, rng.normal(size=(points, 2))
    sites = rng.integers(36, size=_evaluation._CACHED_RESULTS // points + 1)
    assert np.array_equal(forest[sites].evaluate(inputs), forest.evaluate(inputs)[sites], True)
