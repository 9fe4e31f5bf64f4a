import random

import numpy as np
import pytest
from scipy.stats import binom, chisquare

from deap_coevo import ca


def test_every_placement_of_the_ones_is_equally_likely():
    ics = ca.exact_density_ics(np.full(35_000, 3), cells=7, seed=1)
    placements, counts = np.unique(ics, axis=0, return_counts=True)
    assert set(placements.sum(axis=1)) == {3}
    assert len(placements) == 35
    assert chisquare(counts).pvalue > 0.001


def test_every_count_is_exact():
    assert ca.exact_density_ics(range(150), seed=1).sum(axis=1).tolist() == list(range(150))
    with pytest.raises(ValueError, match=r"ones\[0\] is 150"):
        ca.exact_density_ics([150])


@pytest.mark.parametrize(
    ("sampler", "shares"),
    [(ca.uniform_density_ics, np.full(10, 0.1)), (ca.unbiased_ics, binom.pmf(range(10), 9, 0.5))],
)
def test_densities_follow_their_distribution(sampler, shares):
    counts = np.bincount(sampler(20_000, 9, seed=1).sum(axis=1, dtype=int))
    assert chisquare(counts, 20_000 * shares).pvalue > 0.001


def test_without_a_seed_they_follow_random():
    def draw(seed):
        random.seed(seed)
        return ca.unbiased_ics(2).tolist()

    assert draw(1) == draw(1) != draw(2)
