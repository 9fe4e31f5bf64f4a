from collections import Counter

import numpy as np
import pytest
from deap import gp
from scipy.stats import chisquare

from deap_coevo import cxSubtree, mutNode, problems, trees

PROBLEM = problems.FunctionInduction()
FIRST, SECOND = "add(x, mul(y, y))", "sub(0.5, 0.25)"
DRAWS = 6000


def parse(text):
    return gp.PrimitiveTree.from_string(text, PROBLEM.pset)


def copies(text):
    return trees.Forest([parse(text)], PROBLEM.pset)[np.zeros(DRAWS, int)]


def grafts(trunk, donor):
    for cut in range(len(trunk)):
        for graft in range(len(donor)):
            child = gp.PrimitiveTree(trunk)
            child[trunk.searchSubtree(cut)] = donor[donor.searchSubtree(graft)]
            yield str(child)


def assert_drawn_from(children, possibilities):
    seen, expected = Counter(map(str, children)), Counter(possibilities)
    assert seen.keys() == expected.keys()
    shares = np.array(list(expected.values())) / expected.total()
    assert chisquare([seen[child] for child in expected], seen.total() * shares).pvalue > 0.001


def test_crossover_draws_any_two_nodes_and_keeps_either_child(rng):
    both = [*grafts(parse(FIRST), parse(SECOND)), *grafts(parse(SECOND), parse(FIRST))]
    assert_drawn_from(PROBLEM.hosts.cross(copies(FIRST), copies(SECOND), rng), both)
    assert_drawn_from(
        (cxSubtree(parse(FIRST), parse(SECOND))[draw % 2] for draw in range(DRAWS)), both
    )


def test_a_child_over_the_limit_leaves_the_host_in_place(rng):
    both = [*grafts(parse(FIRST), parse(SECOND)), *grafts(parse(SECOND), parse(FIRST))]
    children = problems.FunctionInduction(most_nodes=5, height=1).hosts.cross(
        copies(FIRST), copies(SECOND), rng
    )
    assert_drawn_from(children, [child if len(parse(child)) <= 5 else FIRST for child in both])


@pytest.mark.parametrize("packed", [True, False])
def test_mutation_changes_any_one_node(packed, rng):
    if packed:
        mutants = PROBLEM.hosts.mutate(copies("add(x, y)"), rng)
    else:
        mutants = [mutNode(parse("add(x, y)"), PROBLEM.pset)[0] for _ in range(DRAWS)]
    kinds = {"ARG0": "x", "ARG1": "y", "constant": "c"}
    assert_drawn_from(
        (" ".join(kinds.get(node.name, node.name) for node in tree) for tree in mutants),
        [
            "sub x y",
            "mul x y",
            "div x y",
            "add x y",
            "add y y",
            "add c y",
            "add x x",
            "add x y",
            "add x c",
        ],
    )


def test_first_trees_are_grown_to_three_levels(rng):
    grown = list(PROBLEM.hosts.draw(DRAWS, rng))
    assert {tree.height for tree in grown} == {1, 2}
    assert np.mean([tree[1].arity == 0 for tree in grown]) == pytest.approx(3 / 7, abs=0.025)
    constants = [node.value for tree in grown for node in tree if node.name == "constant"]
    assert chisquare(np.histogram(constants, 10, (-1, 1))[0]).pvalue > 0.001
    assert max(map(abs, constants)) <= 1
