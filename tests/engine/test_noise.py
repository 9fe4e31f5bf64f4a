"""Every game has random numbers of its own, however the games are cut into tasks."""

import random

import numpy as np
import pytest
from scipy import stats

from deap_coevo import Run, methods
from deap_coevo.engine.playing import ledger
from tests.support import games
from tests.support.toys import state

MODERN, LEGACY, PYTHON = np.random.default_rng(), np.random.RandomState(), random.Random()
NORMAL = {
    "random": lambda: random.gauss(0, 1),
    "numpy": lambda: np.random.normal(),
    "a Generator": lambda: MODERN.normal(),
    "a RandomState": lambda: LEGACY.normal(),
    "a Random": lambda: PYTHON.gauss(0, 1),
}
each_source = pytest.mark.parametrize("draw", NORMAL.values(), ids=NORMAL)


def run_of(play, generations=3, **options):
    run = Run(games.duel(play), methods.multispecies(40), seed=1)
    return [state(each) for each in run.generations(generations, **options)]


@each_source
def test_the_noise_of_games_is_normal_and_independent(draw):
    def play(red, blue):
        return draw(), draw()

    run = Run(games.duel(play), methods.spatial_coevolution(), seed=1)
    noise = np.vstack([each.hosts.outcomes.results.reshape(-1, 2) for each in run.generations(2)])
    assert len(np.unique(noise)) == noise.size == 14_400
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.001
    neighbors = np.hstack([noise[1:], noise[:-1]])
    assert np.abs(np.corrcoef(neighbors.T) - np.eye(4)).max() < 0.05


def test_no_two_generators_or_games_share_a_number_even_in_long_games():
    drawn = []

    def play(red, blue):
        drawn.append((*np.random.random(700), *(random.random() for _ in range(700))))
        return 0, 0

    next(Run(games.duel(play), methods.multispecies(10), seed=1))
    numbers = np.array(list(set(drawn)))  # A game may be played twice.
    assert len(np.unique(numbers)) == numbers.size >= 90 * 1400


@each_source
def test_the_cut_into_tasks_changes_nothing(draw, monkeypatch):
    """One deviate a game leaves a second one stored, which the next game must not get."""

    def play(red, blue):
        return red[0] + draw(), blue[0]

    whole = run_of(play)
    assert whole == run_of(play, budget=10**6)
    monkeypatch.setattr(ledger, "_LARGEST_TASK", 7)
    assert whole == run_of(play)


@each_source
def test_a_generator_that_comes_into_use_late_is_seeded_too(draw):
    def play(red, blue):
        return random.random() + (draw() if red[0] > 0.97 else red[0]), np.float64(blue[0])

    assert run_of(play, 8) == run_of(play, 8, budget=10**6)  # A budget rules out all short cuts.


@pytest.mark.parametrize("draws", [17, 312, 320, 1000])
@pytest.mark.parametrize("module", [random, np.random])
def test_a_game_that_rarely_draws_much_gets_its_own_numbers_throughout(module, draws):
    """After 312 draws the generator is back at its first word."""

    def play(red, blue):
        count = draws if red[0] > 0.97 and blue[0] > 0.7 else 1
        return red[0] + [module.random() for _ in range(count)][-1], blue[0]

    assert run_of(play, 8) == run_of(play, 8, budget=10**6)


def peeking(red, blue):
    before = random.getstate()
    luck = sum(random.random() for _ in range(40))
    random.setstate(before)
    return red[0] + luck, blue[0]


def sharing_luck(red, blue):
    before = np.random.get_state()
    luck = np.random.random(40).sum()
    np.random.set_state(before)
    return red[0] + luck, blue[0] + np.random.random()


def peeking_at_its_own(red, blue):
    before = MODERN.bit_generator.state
    luck, MODERN.bit_generator.state = MODERN.random(), before
    return red[0] + luck, blue[0]


@pytest.mark.parametrize("play", [peeking, sharing_luck, peeking_at_its_own])
def test_draws_that_a_game_takes_back_are_its_own_all_the_same(play):
    assert run_of(play) == run_of(play, budget=10**6)


class Simulator:
    def __init__(self):
        self.rng = np.random.default_rng(0)


class Lazily:
    """A game that makes its simulator on first use."""

    simulator = None

    def __call__(self, red, blue):
        if self.simulator is None:
            self.simulator = Simulator()
        return red[0] + self.simulator.rng.normal(), blue[0]


def test_a_generator_that_the_first_game_sets_up_is_seeded_too(tmp_path):
    ready = Lazily()
    ready.simulator = Simulator()
    expected = run_of(ready, 4)
    assert run_of(Lazily(), 4) == expected
    run_of(Lazily(), 2, checkpoint=tmp_path / "run.npz")
    assert run_of(Lazily(), 4, checkpoint=tmp_path / "run.npz") == expected[2:]
    on_workers = Run(games.duel(Lazily(), workers=2), methods.multispecies(40), seed=1)
    assert [state(each) for each in on_workers.generations(4)] == expected


def test_a_game_that_seeds_numpy_gets_its_usual_numbers():
    def play(red, blue):
        np.random.seed(5)
        return np.random.random(), 0

    first = next(Run(games.duel(play), methods.multispecies(5), seed=1))
    assert np.all(first.hosts.outcomes.payoffs == np.random.RandomState(5).random())


def test_the_callers_bit_generator_and_stored_deviate_are_put_back():
    usual, own = np.random.get_bit_generator(), np.random.PCG64(3)
    np.random.set_bit_generator(own)
    try:
        expected = np.random.RandomState(np.random.PCG64(3)).normal(size=3)
        first = np.random.normal()
        run_of(lambda red, blue: (np.random.normal(), 0))
        assert np.random.get_bit_generator() is own
        assert [first, *np.random.normal(size=2)] == expected.tolist()
    finally:
        np.random.set_bit_generator(usual)
