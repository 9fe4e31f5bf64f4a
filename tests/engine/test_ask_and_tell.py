import csv
import io
import math
import random

import numpy as np
import pytest
from deap import creator

from deap_coevo import Game, Run, methods
from tests.support import games
from tests.support.toys import state


def new(method, play=None, **options):
    return Run(games.duel(play, **options), methods.named(method, (3, 3), 4), seed=1)


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("method", methods.NAMES)
def test_any_order_and_any_restart_give_the_run_of_iteration(method, deterministic, tmp_path):
    run, order = new(method, deterministic=deterministic), random.Random(1)
    while run.completed < 3:
        matches = run.ask()
        for match in order.sample(matches, min(len(matches), 40)):
            if order.random() < 0.02:
                run.save(tmp_path / "run")
                run = new(method, deterministic=deterministic)
                run.load(tmp_path / "run")
            run.tell(match.id, games.own_targets(*match.players))
    *_, expected = new(method, games.own_targets).generations(3)
    assert state(run.latest) == state(expected)


def test_a_bad_result_is_refused_and_loses_nothing():
    run = new("multispecies")
    first, second, *rest = run.ask()
    run.tell(first.id, games.larger_wins(*first.players))
    for id, result, message in [
        (first.id, (0, 0), "told already"),
        ("1-0-0-81", (0, 0), "unknown game"),
        ("1-0-1-0", (0, 0), "unknown game"),
        ("1-1-0-0", (0, 0), "unknown game"),
        (Run(run.problem, run.method, seed=2).ask()[1].id, (0, 0), "a run with the seed 2"),
        (7, (0, 0), "unknown game 7"),
        (second.id, 1.0, "malformed"),
        (second.id, (1, None), "malformed"),
        (second.id, ("1", "two"), "malformed"),
        (second.id, (1, 2, 3), "malformed"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            run.tell(id, result)
    assert [match.id for match in run.ask()] == [match.id for match in (second, *rest)]
    for match in run.ask():
        run.tell(f" {match.id}\n", games.larger_wins(*match.players))
    assert state(run.latest) == state(next(new("multispecies", games.larger_wins)))
    with pytest.raises(ValueError, match="told already"):
        run.tell(second.id, (0, 0))


def test_no_operator_runs_twice_even_with_a_generator_of_its_own(tmp_path):
    own, toolbox = random.Random(), games.numbers()
    toolbox.register("mutate", lambda each: (type(each)([own.random()]),))

    def restarted():
        return Run(Game(None, {"p": toolbox}, 0, 1), methods.multispecies(5), seed=1)

    run = restarted()
    for _ in range(2):
        for match in (matches := run.ask()):
            run.save(tmp_path / "run")
            run = restarted()
            run.load(tmp_path / "run", allow_changes=True)
            run.tell(match.id, match.players[0][0])
    assert sorted(run.latest.hosts) == sorted(match.players[0] for match in matches)
    assert all(each.fitness.values == (each[0],) for each in run.latest.hosts)


def test_iteration_plays_only_what_was_not_told():
    play = games.Counted(games.larger_wins)
    run = new("multispecies", play)
    for match in run.ask()[:50]:
        run.tell(match.id, games.larger_wins(*match.players))
        match.players[0].clear()
    assert state(next(run)) == state(next(new("multispecies", games.larger_wins)))
    assert len(play.calls) == 81 - 50


def test_results_may_come_back_as_the_text_of_a_csv_file():
    run, file = new("multispecies"), io.StringIO()
    csv.writer(file).writerows(
        (match.id, *games.own_targets(*match.players)) for match in run.ask()
    )
    for id, *values in csv.reader(io.StringIO(file.getvalue())):
        run.tell(id, values)
    assert state(run.latest) == state(next(new("multispecies", games.own_targets)))


@pytest.mark.parametrize("lost", [math.nan, "nan", (math.nan, math.nan), [0, math.nan]])
def test_one_nan_stands_for_all_objectives_or_all_seats(lost):
    game = Game(None, {"a": games.numbers(), "b": games.numbers(creator.Balancer)})
    run = Run(game, methods.multispecies(3), seed=1)
    first, *rest = run.ask()
    for match in rest:
        run.tell(match.id, (1, (2, 3)))
    with pytest.warns(RuntimeWarning, match="NaN in 1 games"):
        run.tell(first.id, lost)
    assert run.latest.spent.invalid == 1


def test_a_noisy_game_seeded_as_the_manual_says_gives_the_run_of_iteration():
    def noisy(red, blue):
        return red[0] + random.random(), blue[0] + np.random.random()

    run = new("multispecies")
    for match in run.ask():
        match.reseed()
        run.tell(match.id, noisy(*match.players))
    assert state(run.latest) == state(next(new("multispecies", noisy)))
