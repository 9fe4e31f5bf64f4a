"""The kernels that fit formulas, against numpy, scipy and sympy."""

import math
import operator

import numpy as np
import pytest
import sympy
from deap import gp
from scipy.optimize import curve_fit

from deap_coevo import trees
from deap_coevo.trees.fitting.fitter import Effort, Fitter, terms_of
from deap_coevo.trees.fitting.samples import Table
from deap_coevo.trees.species import Trees
from deap_coevo.trees.symbolic import text, weighted_sum
from deap_coevo.trees.vocabulary import Vocabulary


def lean(a, b, c):
    return a * b + math.sin(c)


PSET = trees.arithmetic_pset("x", "y")
for function, arity in ((math.exp, 1), (math.sin, 1), (lean, 3)):
    PSET.addPrimitive(function, arity)
KINDS = Vocabulary(PSET)
POINTS = np.random.default_rng(0).uniform(1, 3, (203, 2))
X, Y = POINTS.T
NOISE = np.random.default_rng(1).normal(0, 0.01, len(X))
WEIGHTS_ONLY = Effort(1, 0, 0)


def forest(*texts):
    return trees.Forest([gp.PrimitiveTree.from_string(each, PSET) for each in texts], KINDS)


def improved(parents, targets, effort, mates=None, points=POINTS, most_nodes=127, **settings):
    rng, rows = np.random.default_rng(0), np.arange(len(points))
    sample = Table(points, targets, rows, rows[:0]).sample(len(points), rng)
    fitter = Fitter(parents.vocabulary, most_nodes, **settings)
    return fitter.improve(parents, mates, sample, effort, rng)


def test_weights_are_those_of_least_squares():
    targets = 3 * X - 2 * X / Y + 0.5 * np.sin(Y) + 40 + NOISE
    child = improved(forest("sub(add(x, div(x, y)), mul(7, sin(y)))"), targets, WEIGHTS_ONLY)
    design = np.column_stack([X, X / Y, np.sin(Y), np.ones(len(X))])
    _, weights, intercept = terms_of(child)
    assert [*weights, intercept] == pytest.approx(np.linalg.lstsq(design, targets, None)[0])


@pytest.mark.parametrize(
    ("tree", "model"),
    [
        ("exp(mul(x, 0.5))", lambda a, b: np.exp(a * X)),
        ("div(y, sub(mul(x, x), -0.4))", lambda a, b: Y / (X * X + a)),
        ("sin(sub(div(1.2, x), mul(y, 0.9)))", lambda a, b: np.sin(2 * a / X - b * Y)),
        ("sin(div(add(x, 0.5), add(1.2, y)))", lambda a, b: np.sin((X + a) / (b + Y))),
        ("lean(x, 0.5, mul(y, 1.3))", lambda a, b: X * a + np.sin(b * Y)),
    ],
)
@pytest.mark.filterwarnings("ignore:Covariance")
def test_constants_reach_the_error_that_scipy_does(tree, model):
    targets = 5 * model(0.7, 1.1) - 2 + NOISE

    def scaled(_, a, b, weight, intercept):
        return weight * model(a, b) + intercept

    best = scaled(0, *curve_fit(scaled, X, targets, [0.7, 1.1, 5, -2])[0])
    errors = [
        improved(forest(tree), targets, Effort(1, 0, steps)).mean_errors(POINTS, targets)[0]
        for steps in (0, 30)
    ]
    assert errors[1] == pytest.approx(np.mean((best - targets) ** 2), rel=1e-3)
    assert errors[0] > 1.2 * errors[1]


def test_tidying_a_tree_keeps_its_values(rng):
    pset = trees.arithmetic_pset("x", "y")
    shorter = 0
    for tree in Trees(Vocabulary(pset), 0, 0, height=4).draw(150, rng):
        parent = trees.Forest([tree], pset)
        values = parent.evaluate(POINTS)[0]
        child = improved(parent, values, WEIGHTS_ONLY, parsimony=0)
        # A part that is constant, or a zero divisor, makes a term one to drop.
        parts = [tree[tree.searchSubtree(at)] for at, node in enumerate(tree) if node.arity]
        if (np.ptp(trees.Forest(parts, pset).evaluate(POINTS), axis=1) > 1e-6).all():
            assert child.evaluate(POINTS)[0] == pytest.approx(values, abs=1e-5 * values.std())
            shorter += terms_of(child)[0].sizes.sum() < len(tree) and tree[0].name in "mul div"
    assert shorter > 3


def test_constants_merge_and_columns_cancel():
    parent = forest("mul(div(mul(x, 3), x), sin(add(add(mul(mul(2, y), 0.25), 1), 2)))")
    (term,) = terms_of(improved(parent, np.sin(Y / 2 + 3), WEIGHTS_ONLY))[0]
    assert str(term) == "sin(add(mul(y, 0.5), 3.0))"


def test_crossover_keeps_the_useful_terms_of_both_parents():
    mother, father = forest("add(mul(x, y), exp(x))"), forest("add(sin(y), div(y, x))")
    child = improved(mother, X * Y + np.sin(Y) + NOISE, WEIGHTS_ONLY, father)
    assert sorted(map(str, terms_of(child)[0])) == ["mul(x, y)", "sin(y)"]


@pytest.mark.parametrize("most_nodes", [1, 5, 12, 40, 300])
def test_children_are_whole_trees_within_the_limit_on_any_number_of_threads(most_nodes, rng):
    parents = Trees(KINDS, 0, 0, height=4).draw(40, rng)
    targets, mates = np.abs(X - Y) ** 0.3 + X, parents[::-1]
    one, three = (
        improved(parents, targets, Effort(3, 60, 3), mates, most_nodes=most_nodes, threads=threads)
        for threads in (1, 3)
    )
    one.check()
    assert min(most_nodes / 3, 40) < one.sizes.max() <= most_nodes
    assert (one.mean_errors(POINTS, targets) <= targets.var() * (1 + 1e-9)).all()
    assert (one.codes.tolist(), one.values.tolist()) == (
        three.codes.tolist(),
        three.values.tolist(),
    )


def test_only_the_sets_own_primitives_are_used(rng):
    pset = gp.PrimitiveSet("ring", 2)
    pset.addPrimitive(operator.add, 2)
    pset.addPrimitive(operator.mul, 2)
    children = improved(Trees(Vocabulary(pset), 0, 0).draw(20, rng), X / Y, Effort(3, 60, 3))
    for tree, values in zip(children, children.evaluate(POINTS), strict=True):
        assert gp.compile(tree, pset)(X, Y) == pytest.approx(values)
    assert children.mean_errors(POINTS, X / Y).min() < 1e-3


def test_a_pole_among_the_data_is_kept_only_if_it_explains_much():
    pole, parent = 1 / (X - 2.0001), forest("add(y, div(1, sub(x, 2.0001)))")
    for share, terms in ((0.5, 1), (5, 2)):
        targets = Y + NOISE + share * NOISE.std() * pole / pole.std()
        assert len(terms_of(improved(parent, targets, WEIGHTS_ONLY))[0]) == terms


def test_an_error_in_a_python_primitive_is_raised(rng):
    pset = trees.arithmetic_pset("x", "y")
    pset.addPrimitive(lambda x: {}[str(x)], 1, name="lookup")
    with pytest.raises(Exception, match="lookup"):
        improved(Trees(Vocabulary(pset), 0, 0).draw(5, rng), X / Y, Effort(1, 60, 3))


def test_sympy_gives_the_values_of_random_trees(rng):
    terms = Trees(KINDS, 0, 0, height=2).draw(60, rng)
    for index, values in enumerate(terms.evaluate(POINTS)):
        if "div" in str(terms[index]) and "sub" in str(terms[index]):
            continue  # sympy leaves x / (y - y) undefined.
        function = sympy.lambdify(["x", "y"], weighted_sum(terms[index : index + 1], [-3], 2, {}))
        assert function(X, Y) == pytest.approx(2 - 3 * values)


def test_text_drops_only_factors_of_one():
    x1, y = sympy.symbols("x1 y")
    expression = 1.00001 * x1 * y - 0.99999 * sympy.sin(0.1 * y) + 21.0 * x1**2
    assert text(expression, 4) == "21*x1**2 + x1*y - sin(0.1*y)"


@pytest.mark.parametrize("weight", [2.5, -2.5, -1])
@pytest.mark.parametrize(
    "term",
    [
        "exp(sub(x, 2020))",
        "div(1, exp(sub(x, 2020)))",
        "mul(exp(sub(x, 2020)), exp(sub(x, 2020)))",
        "div(y, add(y, mul(-2, exp(sub(x, 2020)))))",
        "exp(mul(-2, exp(sub(x, 2020))))",
    ],
)
def test_no_sign_splits_an_exponent_when_it_is_printed(term, weight):
    terms = forest(term)
    expression = weighted_sum(terms, [weight], 1, {})
    expected = pytest.approx(1 + weight * terms.evaluate([[2021, 3]]).item())
    assert eval(text(expression, 4), {"exp": math.exp, "x": 2021, "y": 3}) == expected
    assert sympy.lambdify(["x", "y"], expression)(2021.0, 3.0) == expected


def test_sympy_does_not_split_an_exponent_into_factors_that_overflow():
    terms = forest("mul(y, exp(mul(2, sub(x, 2020))))")
    function = sympy.lambdify(["x", "y"], weighted_sum(terms, [1], 0, {}))
    assert function(2021.0, 3.0) == pytest.approx(3 * math.exp(2))
