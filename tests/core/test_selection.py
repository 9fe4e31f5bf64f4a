from unittest import mock

import numba  # noqa: F401  Once it is loaded, selection uses its kernel.
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from deap_coevo.core import selection
from deap_coevo.core.selection import ByRank, best_first, fittest

DRAWS = 100_000
BY_RANK = np.array([0.5**rank for rank in range(1, 9)] + [0.5**8])


def by_table(fitness, rng):
    return ByRank().winners(fitness, np.tile(np.arange(9), (DRAWS, 1)), rng)


def by_picks(fitness, rng):
    return ByRank().picks(fitness, DRAWS, rng)


@pytest.mark.parametrize("select", [by_table, by_picks])
@pytest.mark.parametrize(
    "fitness",
    [[3, 9, 1, 7, 5, 2, 8, 4, 6], [0] * 9, [1, 2, 2, 0, 2, 1, 0, -np.inf, -np.inf]],
    ids=["distinct", "all tied", "some tied"],
)
def test_rank_r_wins_half_to_the_r_and_ties_share_equally(select, fitness, rng):
    fitness = np.array(fitness, float)
    descending = np.sort(fitness)[::-1]
    expected = [BY_RANK[descending == value].mean() for value in fitness]
    counts = np.bincount(select(fitness, rng), minlength=9)
    assert chisquare(counts, DRAWS * np.array(expected)).pvalue > 0.001


def test_full_pressure_always_takes_the_best(rng):
    fitness, table = rng.random(50), rng.integers(50, size=(50, 9))
    assert np.array_equal(
        fitness[ByRank(1).winners(fitness, table, rng)], fitness[table].max(axis=1)
    )


def test_truncation_ties_are_unbiased(rng):
    firsts = [best_first(np.array([1.0, 0, 1, 1]), rng)[0] for _ in range(3000)]
    counts = np.bincount(firsts)
    assert counts[1] == 0
    assert chisquare(counts[[0, 2, 3]]).pvalue > 0.001


@given(st.integers(0, 2**32), st.integers(1, 32), st.integers(1, 200), st.floats(0.05, 1))
def test_the_kernel_draws_the_same_winners_as_sorting(seed, members, rows, pressure):
    rng = np.random.default_rng(seed)
    fitness = rng.choice([-np.inf, -0.0, 0.0, np.inf, *rng.normal(size=rng.integers(30))], 50)
    table, results = rng.integers(50, size=(rows, members)), []
    for few in (0, 32):
        with mock.patch.object(selection, "_FEW", few):
            own = np.random.default_rng(seed)
            results.append([*ByRank(pressure).winners(fitness, table, own), own.integers(1000)])
    assert results[0] == results[1]


def test_a_site_that_does_not_exist_is_refused(rng):
    with pytest.raises(IndexError, match="lists a site that the population lacks"):
        ByRank().winners(np.zeros(3), np.array([[0, 3]]), rng)


def test_the_fittest_is_the_first_of_the_best():
    for seed in range(20):
        fitness, (one, other) = np.arange(9.0) % 3, map(np.random.default_rng, (seed, seed))
        assert fittest(fitness, one) == best_first(fitness, other)[:1]
