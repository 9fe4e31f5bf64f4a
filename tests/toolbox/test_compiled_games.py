"""Array species, and games under numba.njit."""

import collections
import itertools
import random

import numba
import numpy as np
import pytest

from deap_coevo import Game, Method, Run, Side, methods
from deap_coevo.core.breeding import Redraw
from deap_coevo.core.fitness import mean_payoff
from deap_coevo.species import Bits, Integers, Permutations, Reals
from tests.support import games, toys
from tests.support.games import last
from tests.support.toys import state


def matching(guess, secret):
    hits = (guess == secret).sum()
    return hits + guess.sum(), -hits


def rude(guess, secret):
    guess.sort()
    secret[0] += 1
    return guess[5] + secret[0], secret[0] > 1


def noisy(guess, secret):
    luck = np.random.normal() + random.random() + np.random.randint(0, 9)
    return np.array([guess.sum() + luck, -luck])


def rarely_noisy(guess, secret):
    return (np.random.random() if guess.sum() > 8 else guess.sum() / 9), 0.0


COMPILED = {play: numba.njit(play) for play in (matching, rude, noisy, rarely_noisy)}


def bits(play, **options):
    return Game(play, {"guess": Bits(10), "secret": Bits(10)}, **options)


@pytest.mark.parametrize(
    ("play", "method"),
    [
        *((matching, method) for method in methods.NAMES),
        *itertools.product([rude, noisy, rarely_noisy], ["spatial-coevolution", "multispecies"]),
    ],
)
def test_the_same_function_without_njit_gives_the_same_run(play, method):
    chosen = methods.named(method, (4, 5), 7)
    compiled, plain = (last(bits(each), chosen, 6) for each in (COMPILED[play], play))
    assert (state(compiled), compiled.calls) == (state(plain), plain.calls)


@pytest.mark.parametrize("options", [{"workers": 2}, {"timeout": 100}])
def test_a_noisy_compiled_game_gives_one_run_on_workers_and_after_a_resume(options, tmp_path):
    method = methods.spatial_coevolution((3, 3))
    expected = state(last(bits(COMPILED[noisy]), method, 4))
    list(Run(bits(COMPILED[noisy], **options), method, 1).generations(2, tmp_path / "run"))
    *_, resumed = Run(bits(COMPILED[noisy]), method, 1).generations(4, tmp_path / "run")
    assert state(resumed) == expected


def test_compiled_noise_within_a_plain_function_is_seeded_too():
    luck = numba.njit(lambda: np.random.random())
    game = games.duel(lambda red, blue: (luck() - np.random.random(), luck()))
    first, second = (last(game, methods.multispecies(20), 3) for _ in range(2))
    assert state(first) == state(second)
    assert len(np.unique(first.hosts.outcomes.payoffs)) == 180


def test_compiled_noise_within_an_operator_is_seeded_and_put_back():
    luck = numba.njit(lambda: np.random.normal() + random.gauss(0, 1))
    reseed = numba.njit(lambda seed: (np.random.seed(seed), random.seed(seed)))
    toolbox = games.numbers()
    toolbox.register("mutate", lambda player: (type(player)([luck()]),))
    game, runs = Game(games.larger_wins, {"red": toolbox, "blue": toolbox}, 0, 1), []
    for seed in 1, 2:
        reseed(seed)
        expected = [luck(), luck()]
        reseed(seed)
        first = luck()  # It stores a deviate.
        runs.append(last(game, methods.multispecies(20), 3))
        assert [first, luck()] == expected
    assert state(runs[0]) == state(runs[1])
    assert len(np.unique([*runs[0].hosts, *runs[0].parasites])) > 30


def test_three_kinds_of_species_share_one_game():
    @numba.njit
    def play(order, counts, point):
        return -np.abs(order - np.arange(6)).sum(), counts.sum(), -((point - 0.3) ** 2).sum()

    species = {
        "order": Permutations(6),
        "counts": Integers(3, 0, [2, 5, 9]),
        "point": Reals(2, -1, 1),
    }
    generation = last(Game(play, species), methods.spatial_multispecies((6, 6)), 60)
    order, counts, point = (
        each[int(each.fitness.argmax())] for each in generation.populations.values()
    )
    assert (order, counts) == ([0, 1, 2, 3, 4, 5], [2, 5, 9])
    assert point == pytest.approx([0.3, 0.3], abs=1e-3)


@pytest.mark.parametrize(
    ("play", "message"),
    [
        (lambda a, b: (toys.bit(), 0), "play does not compile for 2 players"),
        (lambda a: (0, 0), "play does not compile for 2 players"),
        (lambda a, b: 1.0, r"a value for each of its 2 seats, as in \(guess, secret\)"),
        (lambda a, b: (1, 2, 3), "a value for each of its 2 seats"),
        (lambda a, b: (a, b), "a value for each of its 2 seats"),
        (lambda a, b: np.zeros(3), "each of its 2 seats, but gave 3 values"),
    ],
)
def test_a_function_that_does_not_fit_is_explained(play, message):
    with pytest.raises(TypeError, match=message):
        last(bits(numba.njit(play), on_error="lose"), methods.multispecies(3))


@pytest.mark.filterwarnings("ignore:.*count as lost")
def test_a_compiled_game_that_fails_names_its_players_or_counts_as_lost():
    def fragile(guess, secret):
        return guess.sum() + 1 / (10 - guess.sum()), 0

    method, compiled = methods.spatial_coevolution((5, 5)), numba.njit(fragile)
    with pytest.raises(ZeroDivisionError, match=r"in the game of \[1( 1){9}\] against"):
        last(bits(compiled), method, 50)
    generation = last(bits(compiled, on_error="lose"), method, 50)
    assert generation.total.failed == generation.total.invalid > 0
    assert generation.calls == generation.evaluations


@pytest.mark.parametrize("n", [1, 3, 7])
def test_operators_keep_genomes_valid_and_change_them(n, rng):
    for species, low, up in (
        (Bits(n), 0, 1),
        (Integers(n, -2, 3), -2, 3),
        (Reals(n, 1, 2), 1, 2),
        (Permutations(n), 0, n - 1),
    ):
        genomes, mates = species.draw(300, rng), species.draw(300, rng)
        crossed = species.cross(genomes.copy(), mates.copy(), rng)
        for varied in crossed, species.mutate(genomes.copy(), rng):
            assert varied.shape == (300, n)
            assert (varied.min(), varied.max()) == pytest.approx((low, up), abs=0.02)
            assert low == up or (varied != genomes).any(axis=1).mean() > 0.05
            if isinstance(species, Permutations):
                assert (np.sort(varied) == np.arange(n)).all()
        if isinstance(species, Bits | Integers):
            assert ((crossed == genomes) | (crossed == mates)).all()


def test_crossover_takes_every_stretch_equally_often(rng):
    children = Bits(3).cross(np.zeros((6000, 3), int), np.ones((6000, 3), int), rng)
    stretches, counts = np.unique(children, axis=0, return_counts=True)
    assert stretches.tolist() == [[0, 0, 1], [0, 1, 0], [0, 1, 1], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    assert counts == pytest.approx([1000] * 6, rel=0.1)


@pytest.mark.parametrize(("species", "rate"), [(Bits(20), 0.05), (Reals(20, 0, 1, indpb=0.3), 0.3)])
def test_each_gene_mutates_at_its_rate(species, rate, rng):
    genomes = species.draw(1000, rng)
    assert (species.mutate(genomes.copy(), rng) != genomes).mean() == pytest.approx(rate, rel=0.1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Bits(0), "n must be at least 1"),
        (lambda: Reals(2, 1, 0), "low must not exceed up"),
        (lambda: Reals(2, [0, 0, 0], 1), "low must be one number or 2"),
        (lambda: Reals(2, 0, np.inf), "up must be finite"),
        (lambda: Integers(2, 0.5, 3), "low must be a whole number"),
    ],
)
def test_bad_bounds_are_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


@pytest.mark.parametrize("kind", toys.KINDS)
def test_a_quick_game_that_starts_to_change_its_players_late_gets_fresh_copies(kind):
    def clipping(host, parasite):
        value = sum(host)
        if value > 10:
            host[parasite[0]] = 0
        return value

    def result(evaluate):
        random.seed(1)
        toolboxes = toys.toolboxes(kind)
        toolboxes[0].register("evaluate", evaluate)
        return toys.digest(*toys.evolve(*toolboxes, 15)[:2])

    assert result(clipping) == result(lambda host, parasite: sum(host))


def test_a_named_tuple_is_read_by_name():
    Paid = collections.namedtuple("Paid", "secret guess")
    generation = last(bits(numba.njit(lambda a, b: Paid(1.0, 2.0))), methods.multispecies(3))
    assert generation.populations["guess"].fitness.tolist() == [2, 2, 2]


def test_a_pairing_that_names_no_member_is_refused_and_reads_no_stray_memory():
    def beyond(arena):
        sites = np.arange(50)[:, None] + (arena.number == 3)
        return arena.play(arena.players, arena.rivals, sites)

    method = Method(Side(beyond, mean_payoff, Redraw(50)))
    run = Run(Game(COMPILED[matching], {"a": Bits(8), "b": Bits(8)}), method, seed=1)
    with pytest.raises(IndexError):
        list(run.generations(4))
    assert run.completed == 3
