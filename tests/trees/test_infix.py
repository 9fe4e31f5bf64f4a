import numpy as np
import pytest
from deap import gp

from deap_coevo import trees

PSET = trees.arithmetic_pset("x", "y")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("add(mul(x, x), sub(y, 1.0))", "x * x + y - 1"),
        ("sub(x, add(y, x))", "x - (y + x)"),
        ("div(add(x, y), mul(y, -0.123456))", "(x + y) / (y * (-0.123))"),
        ("mul(x, div(sub(1.0, 3.0), sub(1.0, 1.0)))", "x * 1"),
    ],
)
def test_formulas_have_only_the_brackets_that_they_need(text, expected):
    assert trees.formula(gp.PrimitiveTree.from_string(text, PSET), PSET) == expected


def test_a_formula_computes_what_its_tree_does():
    checked = 0
    for tree in (gp.PrimitiveTree(gp.genHalfAndHalf(PSET, 1, 4)) for _ in range(200)):
        with np.errstate(all="raise"):
            try:
                value = eval(
                    trees.formula(tree, PSET, digits=17),
                    {"x": np.float64(0.7), "y": np.float64(-1.3)},
                )
            except FloatingPointError:  # Here the tree's division is protected.
                continue
        assert value == pytest.approx(gp.compile(tree, PSET)(0.7, -1.3), rel=1e-6, abs=1e-9)
        checked += 1
    assert checked > 150
