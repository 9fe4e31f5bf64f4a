import tracemalloc

import numpy as np
import pytest

from deap_coevo import ca

WITH_FIGURES = [name for name, rule in ca.PUBLISHED.items() if rule.accuracy]


@pytest.mark.parametrize("name", WITH_FIGURES)
def test_published_rules_reach_their_published_accuracy(name):
    for cells, published in ca.PUBLISHED[name].accuracy.items():
        ics = 6_000_000 // cells
        rate = ca.accuracy(name, ics, cells=cells, seed=1).rate
        assert rate == pytest.approx(published, abs=4 * 0.5 / ics**0.5), cells


def test_workers_do_not_change_the_count():
    counts = {ca.accuracy("gkl", 150_001, seed=3, workers=workers) for workers in (1, 2, 3, None)}
    assert [estimate.trials for estimate in counts] == [150_001]


def test_memory_does_not_grow_with_the_sample():
    ca.accuracy("gkl", 100, seed=1)
    tracemalloc.start()
    ca.accuracy("gkl", 500_000, seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500_000 * 149 / 20


def test_gkl_is_hardest_pressed_near_one_half():
    curve = ca.accuracy_by_density("gkl", 2000, ones=[0, 40, 70, 74, 75, 149], seed=1)
    assert curve[0].rate == curve[40].rate == curve[149].rate == 1
    assert 0.5 < curve[74].rate < 0.6 < curve[70].rate < 0.95
    assert list(ca.accuracy_by_density("gkl", 1, cells=9, seed=1)) == list(range(10))


def test_the_race_finds_the_best_published_rule():
    field = ["gkl", "coevolution1", "coevolution2", "das", "phi_exp", "gkl"]
    assert np.array_equal(ca.best_rule(field, seed=1), ca.parse_rule("coevolution2"))
