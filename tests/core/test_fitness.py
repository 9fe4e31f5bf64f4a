from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import rankdata

from deap_coevo import entropyFitness, sharedFitness
from deap_coevo._support.arrays import dense_ranks
from deap_coevo.core import fitness, pairing
from deap_coevo.model.outcomes import Outcomes
from tests.core.tables import OWN, UNEVEN, judged

tables = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12))


def test_sharing_by_hand():
    solved = [
        [1, 1, 0, 0],
        [1, 0, 1, 0],
        [1, 0, 1, 0],
        [0, 0, 0, 0],
    ]
    # The columns have 3, 1, 2 and no solvers.
    assert sharedFitness(solved) == pytest.approx(
        [1 / 3 + 1, 1 / 3 + 1 / 2, 1 / 3 + 1 / 2, 0], abs=1e-15
    )


def test_entropy_weighting_by_hand():
    labels = ["a", "a", "a", "b", "b", "c"]
    solved = [
        [0, 1, 1, 0, 0, 1],  # Fails a third of a, and all of b.
        [1, 1, 1, 0, 1, 1],  # Fails only half of b, which tells nothing: a zero denominator.
        [1, 1, 1, 1, 1, 1],  # Never fails: a zero denominator.
        [0, 0, 1, 1, 0, 0],  # Fails two thirds of a, half of b, and all of c.
    ]
    third, whole = log(2) + log(1 / 3) / 3 + 2 * log(2 / 3) / 3, log(2)
    first, last = 1 / (third + 2 * whole), 1 / (2 * third + whole)
    expected = [third * (first + last), third * last, 0, whole * first, whole * first, whole * last]
    assert entropyFitness(solved, labels) == pytest.approx(expected, rel=1e-9)


@given(tables)
def test_each_solved_parasite_gives_out_one_unit(solved):
    assert sharedFitness(solved).sum() == pytest.approx(solved.any(axis=0).sum())


@given(tables)
def test_sharing_is_exactly_the_same_in_any_order(solved):
    assert np.array_equal(sharedFitness(solved), sharedFitness(solved[:, ::-1]))


@given(tables)
def test_with_a_label_each_entropy_weighting_is_plain_sharing(solved):
    assert entropyFitness(solved, range(solved.shape[1])) == pytest.approx(sharedFitness(~solved.T))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sharedFitness([1, 0]), r"shape \(hosts, parasites\)"),
        (lambda: sharedFitness([[0.3]]), "must be 0 or 1"),
        (lambda: entropyFitness([[1, 0]], [1]), "2 parasites need as many labels, got 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


WINS = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 1, 0], [0, 0, 0, 0]])


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        (fitness.mean_payoff, [0.5, 0.5, 0.5, 0]),
        (fitness.indifferent, [0, 0, 0, 0]),
        (fitness.defeat_rate, [0.5, 0.5, 0.5, 0]),
        (fitness.shared_credit, [4 / 3, 5 / 6, 5 / 6, 0]),
        (fitness.graded_credit, [4 / 3, 5 / 6, 5 / 6, 0]),
        (fitness.mean_grade, [0.5, 0.5, 0.5, 0]),
        (fitness.informative_defeats, [4 / 3, 5 / 6, 5 / 6, 0]),
        (fitness.ReducedVirulence(0.75), [8 / 9, 8 / 9, 8 / 9, 0]),
    ],
)
def test_either_seat_is_judged_by_its_own_wins(judge, expected, seat):
    assert judged(judge, WINS, seat) == pytest.approx(expected)


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        (fitness.defeat_rate, [1 / 5, 1, 1 / 3, 1 / 3, 2 / 3, 1 / 2]),
        (fitness.shared_credit, [1 / 5, 6 / 5, 1 / 5, 1 / 5, 7 / 10, 1 / 2]),
        (fitness.mean_grade, [1 / 5, 1, 1 / 3, 1 / 3, 2 / 3, 1 / 2]),
        (fitness.graded_credit, [1 / 5, 6 / 5, 1 / 5, 1 / 5, 7 / 10, 1 / 2]),
    ],
)
def test_padding_is_neither_won_nor_lost(judge, expected, seat):
    wins = np.zeros_like(OWN)
    wins[:, [0, 5]] = wins[1, 1] = 1  # Five players meet rival 0, and two meet rival 5.
    assert judged(judge, wins, seat, pairing.Neighbors(UNEVEN)) == pytest.approx(expected)


@given(tables)
def test_graded_sharing_of_wins_and_losses_is_exactly_plain_sharing(solved):
    solved = np.pad(solved, (0, 1))  # So that some game is lost.
    games = Outcomes(None, None, None, ~solved)
    assert np.array_equal(fitness.graded_credit(None, games), sharedFitness(solved))


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("worst", [-9, -1e300, -np.inf])
def test_a_near_miss_earns_credit_whatever_the_scale(seat, worst):
    own = [[-1, worst], [-2, -2], [worst, worst]]
    assert judged(fitness.graded_credit, own, seat) == pytest.approx([2 / 3, 1 / 3 + 1, 0])


@pytest.mark.filterwarnings("ignore:.*gave NaN")
def test_an_invalid_game_earns_no_credit():
    own = [[np.nan, np.nan], [np.nan, 5], [3, 1]]
    assert judged(fitness.graded_credit, own).tolist() == [0, 1, 1]


def test_the_grades_of_several_objectives_are_added():
    games = Outcomes(None, None, None, np.array([[[1, 700]], [[2, 800]], [[3, 0]]]), direction=1)
    assert fitness.mean_grade(None, games).tolist() == [1, 3, 2]


@pytest.mark.parametrize("offset", [-100, 0, 100])
def test_virulence_does_not_depend_on_where_payoffs_start(offset):
    own = np.arange(5)[:, None] + offset
    assert judged(fitness.ReducedVirulence(0.75), own).argmax() == 3


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, np.float64])
@pytest.mark.parametrize("levels", [1, 3, 5000])
def test_dense_ranks_are_those_of_scipy(dtype, levels, rng):
    values = rng.choice(rng.random(levels) * 200, 20_000).astype(dtype)
    if values.dtype.kind == "f":
        values[:4] = -np.inf, -0.0, 0.0, np.inf
    count, ranks = dense_ranks(values)
    expected = rankdata(values, "dense")
    assert count == expected.max()
    assert np.array_equal(ranks, expected - 1)
