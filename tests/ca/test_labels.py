import numpy as np

from deap_coevo import ca


def test_published_rules_get_their_labels():
    labels = dict(zip(ca.PUBLISHED, ca.strategies(list(ca.PUBLISHED)), strict=True))
    assert labels.pop("phi_exp") == "block-expanding"
    assert labels.pop("majority") == "random"
    assert set(labels.values()) == {"particle"}
    assert ca.in_particle_band(["phi_par", "phi_exp"]).tolist() == [True, False]


def test_default_and_chaotic_rules():
    any_one_spreads = ca.from_wolfram(254, radius=1)
    assert ca.strategy(np.zeros(128)) is ca.strategy(any_one_spreads) is ca.Strategy.DEFAULT
    assert ca.strategy(ca.from_wolfram(30, radius=1)) is ca.Strategy.RANDOM


def test_a_label_does_not_depend_on_the_other_rules(rng):
    rules = ca.parse_rule("phi_par") ^ (rng.random((12, 128)) < 0.06)
    labels = ca.strategies(rules)
    assert len(set(labels)) > 1
    assert labels == [ca.strategy(rule) for rule in rules]
