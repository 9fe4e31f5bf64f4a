import math

import numpy as np
import pytest
from deap import gp

from deap_coevo.estimators import SymbolicRegressor
from deap_coevo.estimators._choice import choose
from deap_coevo.estimators._primitives import primitive_set
from deap_coevo.estimators.formula import Formula, tidied
from deap_coevo.estimators.regressor import _Regression
from deap_coevo.trees import Forest
from deap_coevo.trees.fitting.samples import Table
from deap_coevo.trees.species import Trees
from deap_coevo.trees.vocabulary import Vocabulary

PSET = primitive_set("sub div cos exp", "xy")
POINTS = np.random.default_rng(0).uniform(0, 6, (300, 2))


def forest(*texts):
    return Forest([gp.PrimitiveTree.from_string(text, PSET) for text in texts], PSET)


def formula(terms, weight):
    return Formula(terms, np.full((len(terms), 1), weight), np.zeros(1), np.ones(len(terms)))


def waves(weight, column):
    """Return x, and x plus eight small waves, as the search would write them."""
    long = "0.0"
    for pace in range(1, 9):
        long = f"add(mul({weight}, cos(mul({pace}.0, {column}))), {long})"
    return forest("add(mul(1.0, x), 0.0)"), forest(f"add(mul(1.0, x), {long})")


@pytest.mark.parametrize(
    ("weight", "column", "parsimony", "size"),
    [(1e-4, "x", 1, 5), (1e-4, "x", 0, 61), (1e-2, "x", 1, 61), (1e-4, "y", 1, 61)],
    ids=["late digits", "no parsimony", "early digits", "another column"],
)
def test_a_long_formula_must_do_more_than_correct_late_digits(weight, column, parsimony, size, rng):
    short, long = waves(weight, column)
    task = _Regression(Table.split(POINTS, long.evaluate(POINTS)[0]), rng)
    champion, front = choose(task, [[short], [long]], forest("x", "y"), 8, parsimony)
    assert (champion.size, front[-1].size) == (size, 61)


def test_a_series_of_corrections_does_not_crowd_out_the_law():
    time, load = POINTS.T
    targets = 3 * np.exp(-0.4 * time) * np.cos(2 * time) + load
    models = [SymbolicRegressor(primitives="cos exp", random_state=seed) for seed in range(3)]
    sizes = [model.fit(POINTS, targets).formula_.size for model in models]
    assert np.median(sizes) < 30
    assert min(model.score(POINTS, targets) for model in models) > 0.9999


@pytest.mark.parametrize(
    ("term", "weight", "text"),
    [
        ("mul(y, exp(mul(-1.5, add(x, 88.0))))", 2 * math.exp(132), "2*y*exp(-1.5*x)"),
        ("exp(sub(3.0, x))", 2 * math.exp(-3), "2*exp(-x)"),
        ("div(y, exp(div(sub(x, 6.0), 2.0)))", 2 * math.exp(-3), "2*y/exp(0.5*x)"),
        ("exp(sub(x, 2000.0))", 2, "2*exp(x - 2000)"),
        ("exp(sub(x, 50.0))", 2, "2*exp(x - 50)"),
    ],
)
def test_a_shift_in_an_exponential_joins_the_weight_unless_that_gets_extreme(term, weight, text):
    assert tidied(formula(forest(term), weight)).text(4) == text


def test_a_fit_shows_no_needless_shift(rng):
    tree = forest(f"add(mul({2 * math.exp(44)}, exp(mul(-0.5, add(x, 88.0)))), 0.0)")
    task = _Regression(Table.split(POINTS, 2 * np.exp(-0.5 * POINTS[:, 0])), rng)
    champion, front = choose(task, [[tree]], forest("x", "y"), 8, 1)
    assert str(champion) == str(front[0]) == "2*exp(-0.5*x)"


def test_folding_keeps_the_values_of_random_terms(rng):
    pset = primitive_set("sub div exp", "xy")
    for number in (0.0, 0.7, -2.0):
        pset.addTerminal(number)
    terms, shorter = Trees(Vocabulary(pset), 0, 0, height=3).draw(1500, rng), 0
    for index in range(len(terms)):
        before = formula(terms[index : index + 1], 3.0)
        after = tidied(before)
        shorter += after.size < before.size
        assert after(POINTS[:5] / 6) == pytest.approx(before(POINTS[:5] / 6), rel=1e-9, abs=1e-9)
    assert shorter > 10
