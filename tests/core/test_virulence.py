import numpy as np
import pytest

from deap_coevo import Run, methods, problems
from deap_coevo.core.fitness import ReducedVirulence


@pytest.mark.parametrize(
    ("virulence", "expected"),
    [(1, [0, 0.75, 15 / 16, 1]), (0.75, [0, 8 / 9, 1, 8 / 9]), (0.5, [0, 1, 0.75, 0])],
)
def test_the_curves_of_cartlidge_and_bullock(virulence, expected):
    curve = ReducedVirulence(virulence, lambda arena, games: np.array([0, 0.4, 0.6, 0.8]))
    assert curve(None, None) == pytest.approx(expected)


def test_it_ends_disengagement_in_the_biased_counting_ones_game():
    def play(virulence, seed):
        method = methods.reduced_virulence(25, cases=5, virulence=virulence)
        late = list(Run(problems.CountingOnes(parasite_bias=0.9), method, seed).generations(400))[
            200:
        ]
        disengaged = [(each.hosts.outcomes.losses == 1).all() for each in late]
        return np.mean(disengaged), np.mean([each.scores() for each in late])

    for seed in range(3):
        (lost, drifting), (rarely_lost, driven) = play(1, seed), play(0.5, seed)
        assert lost > 0.9
        assert rarely_lost < 0.05
        assert drifting < 55 < 60 < driven
