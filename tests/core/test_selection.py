import numpy as np
import pytest
from scipy.stats import chisquare

from deap_coevo.core.selection import ByRank, best_first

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
