import numpy as np
import pytest
from scipy.stats import chisquare

from deap_coevo import ca, problems


def test_bits_flip_at_the_chapters_rates(rng):
    problem = problems.DensityClassification()
    for species, rate in ((problem.hosts, 0.0016), (problem.parasites, 0.0034)):
        flips = species.mutate(np.zeros((40_000, species.length), np.uint8), rng)
        assert flips.mean() == pytest.approx(rate, rel=0.05)
        assert chisquare(flips.sum(axis=0)).pvalue > 0.001


def test_crossover_cuts_once_and_keeps_either_child(rng):
    zeros = np.zeros((7000, 8), np.uint8)
    children = problems.DensityClassification(radius=1).hosts.cross(zeros, zeros + 1, rng)
    kinds, counts = np.unique(children, axis=0, return_counts=True)
    assert (np.count_nonzero(np.diff(kinds), axis=1) == 1).all()
    assert len(kinds) == 14
    assert chisquare(counts).pvalue > 0.001


def test_repeated_rules_are_played_right(rng):
    rules = np.array([ca.parse_rule(name) for name in ("wo1", "gkl", "wo1", "phi_exp", "gkl")])
    ics = ca.unbiased_ics(50, seed=rng)
    assert np.array_equal(
        problems.DensityClassification().play(rules, ics, None, rng), ~ca.classify(rules, ics)
    )


@pytest.mark.parametrize(("width", "bins"), [(2, [36, 37, 37, 38]), (1, [73, 74, 75, 76])])
def test_the_two_middle_densities_share_a_bin_of_two(width, bins, rng):
    ics = ca.exact_density_ics([73, 74, 75, 76], seed=rng)
    assert problems.DensityClassification(bin_width=width).difficulty(ics, rng).tolist() == bins


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"cells": 150}, "even lattice"),
        ({"radius": 4}, "radius"),
        ({"ic_start": "ones"}, "choose from"),
    ],
)
def test_bad_settings_are_named(setting, message):
    with pytest.raises(ValueError, match=message):
        problems.DensityClassification(**setting)


@pytest.mark.parametrize(("cells", "radius"), [(5, 1), (33, 2), (149, 3)])
def test_repeated_games_get_the_results_of_playing_each(cells, radius, rng):
    problem = problems.DensityClassification(cells=cells, radius=radius)
    majority = [index.bit_count() > radius for index in range(2 * 4**radius)]
    # Near copies, which differ in any one place.
    hosts = (majority ^ (rng.random((300, len(majority))) < 1 / len(majority))).view(np.uint8)
    ics = ca.uniform_density_ics(20, cells, rng)[rng.integers(20, size=300)]
    ics ^= rng.random(ics.shape) < 1 / cells
    met = rng.integers(300, size=(300, 40))
    assert np.array_equal(problem.play(hosts, ics, met, rng), ~ca.classify(hosts, ics, met))
