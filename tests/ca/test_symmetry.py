import numpy as np
import pytest

from deap_coevo import Run, ca, methods, problems


def is_symmetric(rule):
    bits = len(rule).bit_length() - 1
    mirror = [int(f"{index:0{bits}b}"[::-1], 2) for index in range(len(rule))]
    return all(rule[index] == 1 - rule[len(rule) - 1 - mirror[index]] for index in range(len(rule)))


@pytest.mark.parametrize("bits", [4, 16, 64])
def test_free_bits_give_symmetric_rules_and_come_back(bits, rng):
    free = rng.integers(2, size=(20, bits))
    rules = ca.symmetric_rules(free)
    assert all(map(is_symmetric, rules))
    assert np.array_equal(ca.free_bits(rules), free)


def test_gkl_is_symmetric_and_coevolution_2_is_not():
    assert ca.to_hex(ca.symmetric_rules(ca.free_bits("gkl"))) == ca.to_hex("gkl")
    with pytest.raises(ValueError, match="not symmetric: entries"):
        ca.free_bits("coevolution2")


def test_evolving_rules_stay_symmetric():
    problem = problems.SymmetricDensityClassification(cells=29, cxpb=0.5, rule_flip=0.1)
    *_, last = Run(problem, methods.spatial_coevolution((4, 4)), seed=1).generations(10)
    assert all(map(is_symmetric, last.hosts.genomes))
