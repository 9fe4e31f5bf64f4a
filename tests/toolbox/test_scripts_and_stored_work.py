"""A script's seeds, generators and statistics are part of the work that it stores."""

import argparse
import copy
import importlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from deap import base, creator, tools

import deap_coevo as coevo
from deap_coevo._support.workers import shipping
from deap_coevo.storage.generators import own_generators
from deap_coevo.toolbox.deep_copies import deep_copy

creator.create("ScriptFitness", base.Fitness, weights=(1.0,))
creator.create("ScriptPlayer", list, fitness=creator.ScriptFitness)
GENERATORS = [np.random.default_rng, np.random.RandomState, random.Random]


def nudge(player):
    player[0] += random.random()
    return (player,)


def evolve(ngen, evaluate=lambda one, other: one[0] - other[0], mutate=nudge, **options):
    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("mutate", mutate)
    players = [creator.ScriptPlayer([index]) for index in range(10)]
    coevo.eaSelfPlay(players, toolbox, 0, 0.5, ngen, verbose=False, **options)
    return [(each[0], *each.fitness.values) for each in players]


def noisy(make, ngen, **options):
    rng, simulator = make(1), SimpleNamespace(rng=make(2))

    def mutate(player):
        player[0] += rng.random()
        return (player,)

    return evolve(ngen, lambda *_: simulator.rng.random(), mutate, seed=1, **options)


@pytest.mark.parametrize("make", GENERATORS)
def test_a_run_with_generators_of_its_own_resumes_to_the_same_end(make, tmp_path):
    noisy(make, 2, checkpoint=tmp_path / "run.npz")
    whole = noisy(make, 4)
    assert noisy(make, 4, checkpoint=tmp_path / "run.npz") == whole
    assert len({fitness for _, fitness in whole}) == len(whole)


def test_generators_of_its_own_give_the_same_run_on_workers():
    make = np.random.default_rng
    with ThreadPoolExecutor(2) as threads:
        assert noisy(make, 2) == noisy(make, 2, workers=2) == noisy(make, 2, workers=threads)


@pytest.mark.parametrize("make", GENERATORS)
def test_a_trial_with_a_generator_of_its_own_depends_on_its_seed_alone(make, tmp_path):
    first, second = make(1), make(1)

    def draws(seeds, folder):
        trial = lambda seed: {"draws": (first.random(), second.random())}  # noqa: E731
        return [row["draws"] for row in coevo.sweep(trial, {}, seeds, folder, workers=1).rows]

    both = draws([0, 1], tmp_path / "both")
    assert len({*both[0], *both[1]}) == 4
    assert draws([1], tmp_path / "one") == both[1:]
    assert first.random() == make(1).random()


@pytest.mark.parametrize("bits", ["PCG64", "MT19937", "Philox", "SFC64"])
def test_what_a_generator_of_its_own_spawns_depends_on_the_seed_alone(bits):
    rng, twin = (np.random.Generator(getattr(np.random, bits)(1)) for _ in range(2))

    def play(one, other):
        return rng.spawn(1)[0].random() - rng.spawn(1)[0].random()

    first = evolve(3, play, seed=1)
    with ThreadPoolExecutor(2) as threads:
        assert first == evolve(3, play, seed=1) == evolve(3, play, seed=1, workers=threads)
    assert len({fitness for _, fitness in first}) == len(first)
    assert (rng.random(), rng.spawn(1)[0].random()) == (twin.random(), twin.spawn(1)[0].random())


def test_a_simulator_that_is_copied_for_each_game_keeps_its_noise():
    simulator = SimpleNamespace(rng=np.random.default_rng(1))
    assert own_generators(lambda: simulator.rng.random()) == [simulator.rng]
    assert own_generators(lambda: copy.deepcopy(simulator).rng.random()) == []
    assert own_generators(random.random, random.randint, np.random.rand) == []


def seeded_by_argument(seed, **options):
    random.seed(seed)
    np.random.seed(0)
    return evolve(2, **options)


def seeded_by_option(seed, **options):
    arguments = argparse.Namespace(seed=seed)
    random.seed(arguments.seed)
    return evolve(2, **options)


def seeded_by_number(seed, **options):
    script = {"__name__": "__main__", "random": random, "evolve": evolve, "options": options}
    exec(f"random.seed({seed})\nresult = evolve(2, **options)", script)
    return script["result"]


@pytest.mark.parametrize("main", [seeded_by_argument, seeded_by_option, seeded_by_number])
def test_a_checkpoint_does_not_answer_for_another_seed_of_random(main, tmp_path):
    path = tmp_path / "run.npz"
    assert main(1, checkpoint=path) == main(1, checkpoint=path)
    with pytest.raises(ValueError, match=r"random\.seed"):
        main(2, checkpoint=path)


def test_a_script_without_a_seed_resumes(tmp_path):
    path = tmp_path / "run.npz"
    assert seeded_by_argument(None, checkpoint=path) == seeded_by_argument(None, checkpoint=path)


def test_one_column_of_the_logbook_never_holds_two_statistics(tmp_path):
    def with_best(function, ngen, **options):
        stats = tools.Statistics(lambda player: player.fitness.values)
        stats.register("best", function)
        evolve(ngen, stats=stats, checkpoint=tmp_path / "run.npz", **options)

    with_best(np.max, 1)
    with_best(np.max, 2)
    with pytest.raises(ValueError, match=r"stats\.functions\['best'\]"):
        with_best(np.min, 3)
    with_best(np.min, 3, allow_changes=True)


def test_a_file_that_a_setting_names_belongs_to_the_sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def trial(seed, data):
        return {"text": Path(data).read_text()}

    for name in "ab":
        Path(name).write_text("1")
    for names in "a", "ab", "b":
        coevo.sweep(trial, {"data": list(names)}, [0], "out", workers=1)
    Path("b").write_text("2")
    with pytest.raises(ValueError, match="the file b"):
        coevo.sweep(trial, {"data": ["a", "b"]}, [0], "out", workers=1)


SCHEDULE = """
config = dict(ngen={ngen}, step=1)
{start}
def mutate(player):
    global sigma
    sigma = sigma * 0.9
    player[0] += np.sum(sigma) * config["step"]
    return (player,)
{meanwhile}
evolve(config["ngen"], mutate=mutate, checkpoint=path)
"""


@pytest.mark.parametrize("start", ["sigma = {}", "sigma = np.array([{}, 5.0])"])
def test_the_start_of_a_global_that_the_run_changes_still_counts(start, tmp_path):
    def script(value, ngen, meanwhile=""):
        text = SCHEDULE.format(start=start.format(value), ngen=ngen, meanwhile=meanwhile)
        exec(text, {"__name__": "__main__", "np": np, "evolve": evolve, "path": tmp_path / "run"})

    script(1.0, 1)
    script(1.0, 2, meanwhile="mutate([0])")
    with pytest.raises(ValueError, match="the first value of the global sigma"):
        script(2.0, 3)


def evolve_holders(attribute, ngen, **options):
    """Evolve players that hold something, which the toolbox's clone passes on as it is."""

    def holder(genes):
        player = creator.ScriptPlayer(genes)
        player.held = attribute
        return player

    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda one, other: one[0] - other[0])
    toolbox.register("mutate", nudge)
    toolbox.register("clone", holder)
    players = [holder([index]) for index in range(10)]
    coevo.eaSelfPlay(players, toolbox, 0, 0.5, ngen, verbose=False, seed=1, **options)
    return players


def test_players_that_only_their_own_clone_can_copy_evolve(tmp_path):
    assert evolve_holders(threading.Lock(), 2) == evolve_holders(None, 2)
    with pytest.raises(TypeError, match=r"cannot be saved.*lock.*__getstate__"):
        evolve_holders(threading.Lock(), 2, checkpoint=tmp_path / "run.npz")


def test_players_that_hold_a_lambda_resume(tmp_path):
    evolve_holders(lambda: 7, 2, checkpoint=tmp_path / "run.npz")
    players = evolve_holders(lambda: 7, 2, checkpoint=tmp_path / "run.npz")
    assert players == evolve_holders(None, 2)
    assert players[0].held() == 7


@pytest.mark.parametrize("row", [[1.0], {"a": [1]}, np.ones(1), [creator.ScriptPlayer([1])]])
def test_a_copy_of_nested_genes_is_deep_and_keeps_their_classes(row):
    player = creator.ScriptPlayer([row, row, (1, "a")])
    player.fitness.values = (3.0,)
    twin = deep_copy(player)
    assert (repr(twin), type(twin), twin.fitness) == (repr(player), type(player), player.fitness)
    assert twin[0] is twin[1] is not row
    assert list(map(type, twin[0])) == list(map(type, row))


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    "methods",
    [
        {"__iadd__": lambda self, other: self},
        {"__getstate__": lambda self: {"fitness": self.fitness}},
        {"__setstate__": lambda self, state: vars(self).update(state, cache=None)},
        {"__deepcopy__": lambda self, memo: type(self)(self[::-1])},
    ],
    ids=min,
)
def test_a_copy_heeds_the_methods_of_every_base_class(methods, is_first):
    mixin = type("Mixin", (), methods)
    player = type("Player", (mixin, list) if is_first else (list, mixin), {})([1.0, 2.0])
    player.fitness, player.cache = creator.ScriptFitness(), [3]
    twin, expected = deep_copy(player), copy.deepcopy(player)
    assert (twin, vars(twin)) == (expected, vars(expected))


def run_of(play):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.ScriptPlayer, random.random, 1)
    toolbox.register("mutate", nudge)
    return coevo.Run(coevo.Game(play, {"player": toolbox}), coevo.methods.multispecies(5), seed=1)


def test_an_edit_between_making_a_run_and_starting_it_counts(tmp_path):
    def begin(level, later):
        run = run_of(lambda player: player[0] * level)
        level = later
        return list(run.generations(2, tmp_path / "run.npz"))

    assert begin(1, 2)
    assert not begin(3, 2)
    with pytest.raises(ValueError, match="level"):
        begin(2, 4)


def test_a_generator_that_is_replaced_during_a_run_is_seeded_too():
    def second_generation(seed):
        rng = np.random.default_rng(0)
        run = run_of(lambda player: rng.random())
        next(run)
        rng = np.random.default_rng(seed)
        return next(run).hosts.fitness.tolist()

    assert second_generation(1) == second_generation(2)


def test_an_edit_between_two_loops_over_one_run_counts(tmp_path):
    path, level = tmp_path / "run.npz", 1
    run = run_of(lambda player: player[0] * level)
    list(run.generations(2, path))
    level = 2
    with pytest.raises(ValueError, match="level"):
        run.generations(3, path)
    list(run.generations(3, path, allow_changes=True))
    list(run.generations(4, path))
    level = 3
    with pytest.raises(ValueError, match="level"):
        run.generations(5, path)


def test_a_worker_gives_each_function_the_globals_that_came_with_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "levels.py").write_text("LEVEL = 0\ndef level(task): return LEVEL")
    levels, functions = importlib.import_module("levels"), []
    for levels.LEVEL in 1, 2:
        functions.append(shipping.unpack(shipping.Shipment(levels.level).payload))
    assert [functions[index](None) for index in (0, 1, 0)] == [1, 2, 1]
