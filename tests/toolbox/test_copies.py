"""The quick copies of individuals, against `copy.deepcopy`."""

import array
import copy
import pickle

import numpy as np
import pytest
from deap import base, creator, gp

from deap_coevo.toolbox.copying import lend
from deap_coevo.toolbox.deep_copies import deep_copy
from deap_coevo.toolbox.individuals import as_array, genotype
from deap_coevo.trees import arithmetic_pset


class Robot:
    def __init__(self, genes):
        self.genes, self.name = genes, "robot"


class Guarded(list):
    def __deepcopy__(self, memo):
        twin = type(self)(self)
        twin.was_copied = True
        return twin


creator.create("CopiedMax", base.Fitness, weights=(1.0,))
for name, parent in {
    "List": list,
    "Numpy": np.ndarray,
    "Tree": gp.PrimitiveTree,
    "Robot": Robot,
    "Guarded": Guarded,
    "Dict": dict,
}.items():
    creator.create(f"Copied{name}", parent, fitness=creator.CopiedMax)
creator.create("CopiedArray", array.array, typecode="d", fitness=creator.CopiedMax)


def having(individual, **attributes):
    vars(individual).update(attributes)
    return individual


def tree():
    return creator.CopiedTree(gp.PrimitiveTree.from_string("add(x, x)", arithmetic_pset("x")))


# How each kind is made, and how a game might change it.
KINDS = {
    "flat": (lambda: creator.CopiedList([1, 2.5]), lambda each: each.reverse()),
    "nested": (lambda: creator.CopiedList([[1], ([2],)]), lambda each: each[1][0].append(3)),
    "with a strategy": (
        lambda: having(creator.CopiedList([1]), strategy=[0.5]),
        lambda each: each.strategy.clear(),
    ),
    "with an array": (
        lambda: having(creator.CopiedList([1]), speed=np.ones(2)),
        lambda each: each.speed.fill(0),
    ),
    "numpy": (lambda: creator.CopiedNumpy([[1.0, 2.0]]), lambda each: each.fill(0)),
    "array": (lambda: creator.CopiedArray([1.0, 2.0]), lambda each: each.reverse()),
    "tree": (tree, lambda each: each.pop()),
    "tree with notes": (lambda: having(tree(), notes={}), lambda each: each.notes.update(a=1)),
    "object": (lambda: creator.CopiedRobot([1, 2]), lambda each: each.genes.pop()),
    "dict": (lambda: creator.CopiedDict(a=[1]), lambda each: each["a"].pop()),
}
each_kind = pytest.mark.parametrize(("make", "change"), KINDS.values(), ids=KINDS)


@each_kind
def test_a_copy_is_a_deep_copy_and_shares_nothing(make, change):
    original = make()
    original.fitness.values = (3,)
    twin, expected = deep_copy(original), copy.deepcopy(original)
    assert (type(twin), genotype(twin)) == (type(expected), genotype(expected))
    assert twin.fitness.values == (3,)
    change(twin)
    del twin.fitness.values
    assert genotype(twin) != genotype(original) == genotype(expected)
    assert original.fitness.valid


@each_kind
@pytest.mark.parametrize("what", ["genes", "an attribute", "the fitness"])
def test_any_change_to_a_shared_player_is_noticed(make, change, what):
    population = as_array([make(), make()])
    loan = lend(population, np.array([0, 1, 0]), True, deep_copy)
    is_unchanged, player = loan.watch(), loan.players[1]
    assert is_unchanged()
    if what == "genes":
        change(player)
    elif what == "an attribute":
        player.memory = []
    else:
        player.fitness.values = (1,)
    assert not is_unchanged()
    assert genotype(population[1]) == genotype(make())


def test_what_an_individual_holds_twice_is_copied_once():
    row = [1]
    original = having(creator.CopiedList([row, row]), best=row)
    original.owner = original
    twin = deep_copy(original)
    assert twin[0] is twin[1] is twin.best is not row
    assert twin.owner is twin
    assert pickle.loads(pickle.dumps(twin)) == original


def test_a_class_that_says_how_it_is_copied_is_obeyed():
    assert deep_copy(creator.CopiedGuarded([1])).was_copied
    assert (
        lend(as_array([creator.CopiedGuarded([1])]), np.array([0]), True, None)
        .players[0]
        .was_copied
    )
