"""Work of every kind that is stored, written so that every release since 0.2.0 can do it.

`python stored.py FILE.tar.xz` makes the fixtures of the installed release's format. For each case,
they hold its files after `STOP` generations, and its state then and after `END` generations.
"""

import contextlib
import functools
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from deap import base, creator, tools

import deap_coevo as coevo
from deap_coevo import analysis, cli, methods, problems

STOP, END, SHAPE = 4, 7, (3, 4)
NAMES = [
    *("spatial-coevolution", "nonspatial-coevolution", "spatial-evolution"),
    *("nonspatial-evolution", "spatial-sharing", "nonspatial-sharing", "ideal-trainer"),
    *("shared-sampling", "opponent-archive", "reduced-virulence", "spatial-reduced-virulence"),
    *("pareto", "lexicase", "epsilon-lexicase", "spatial-lexicase", "boosting", "recommended"),
]
SELF_PLAY = ["self-play", "spatial-self-play"]

creator.create("StoredMax", base.Fitness, weights=(1.0,))
creator.create("StoredMin", base.Fitness, weights=(-1.0,))
creator.create("StoredHost", list, fitness=creator.StoredMax)
creator.create("StoredParasite", list, fitness=creator.StoredMin)


def lead(first, second):
    return (sum(first) - sum(second),)


def revenge(host, parasite):
    return (host[0] * sum(parasite),)


def is_win(value):
    return value > 0


def toolbox_of(kind):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, kind, lambda: random.randint(0, 1), 8)
    toolbox.register("population", tools.initRepeat, list, toolbox.individual)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.2)
    toolbox.register("difficulty", sum)
    if kind is creator.StoredHost:
        toolbox.register("evaluate", lead)
        toolbox.register("solved", is_win)
        toolbox.register("score", sum)
    return toolbox


def toolbox_problem(own_payoff=False):
    parasites = toolbox_of(creator.StoredParasite)
    if own_payoff:
        parasites.register("evaluate", revenge)
    return coevo.ToolboxProblem(toolbox_of(creator.StoredHost), parasites, 0.5, 0.3)


def cooling_problem():
    def mutate(individual):
        nonlocal rate
        rate *= 0.9
        flipped[sum(individual) % 2] += 1
        return tools.mutFlipBit(individual, rate + flipped[0] % 3 / 10)

    rate, flipped, hosts = 0.5, [0, 0], toolbox_of(creator.StoredHost)
    hosts.register("mutate", mutate)
    return coevo.ToolboxProblem(hosts, toolbox_of(creator.StoredParasite), 0.5, 0.3)


def self_play_problem():
    return coevo.ToolboxProblem(*[toolbox_of(creator.StoredHost)] * 2, 0.5, 0.3)


def listed(individuals):
    return [[str(each), *map(float, each.fitness.values)] for each in individuals]


def state(generation, sides):
    return {"number": generation.number, "evaluations": generation.evaluations} | {
        side: listed(getattr(generation, side)) for side in sides
    }


def recorded_run(problem, method, folder, total, sides=("hosts", "parasites")):
    run = coevo.Run(problem(), method(), seed=1)
    recorder = analysis.Recorder(run, every=1, path=folder / "recording.npz")
    for generation in run.generations(total, folder / "checkpoint.npz"):
        recorder.observe(generation)
        run.log.setdefault("seen", []).append(generation.number)
    frames = analysis.load(folder / "recording.npz", problem())
    return {
        "latest": state(run.latest, sides),
        "log": run.log["seen"],
        "frames": [state(frame, sides) for frame in frames],
    }


def algorithm(method, folder, total):
    random.seed(1)
    kinds = [creator.StoredHost] + [creator.StoredParasite] * (method not in SELF_PLAY)
    toolboxes = [toolbox_of(kind) for kind in kinds]
    grids = [coevo.Grid(toolbox.population(n=12), SHAPE) for toolbox in toolboxes]
    stats, hall = tools.Statistics(sum), tools.HallOfFame(3)
    stats.register("max", max)
    options = {"method": method, "seed": 1, "checkpoint": folder / "checkpoint.npz"}
    loop = coevo.eaSelfPlay if method in SELF_PLAY else coevo.eaCoevolution
    *grids, logbook = loop(*grids, *toolboxes, 0.5, 0.3, total - 1, stats, hall, False, **options)
    chapters = {"": logbook, **logbook.chapters}
    return {
        "populations": [listed(grid) for grid in grids],
        "hall": listed(hall),
        "logbook": {name: each.select("gen", "nevals", "max") for name, each in chapters.items()},
    }


def trial(seed, size, shape, offset):
    return {"success": seed < size, "curve": [seed, offset], "noise": random.random()}


def sweep(folder, total):
    grid = {"size": [1, 2.5], "shape": [(2, 3)]}
    runs = coevo.sweep(functools.partial(trial, offset=3), grid, range(total), folder, workers=1)
    return [row | {"seconds": 0} for row in runs.rows]


def command(words, folder, total):
    """Make two runs of `END` generations. Until then, the second is interrupted at `total`."""
    uninterrupted = coevo.Run.generations

    def interrupted(run, *arguments):
        remaining = iter(uninterrupted(run, *arguments))
        return iter(lambda: following(run, remaining), None)

    def following(run, remaining):
        if run.seed == 2 and run.completed == total < END:
            raise KeyboardInterrupt
        return next(remaining, None)

    options = f"--runs 2 --workers 1 --generations {END} --out".split()
    with (
        mock.patch.object(coevo.Run, "generations", interrupted),
        contextlib.suppress(KeyboardInterrupt, SystemExit),
    ):
        cli.main([*words.split(), *options, str(folder)])
    results = [
        json.loads(path.read_text())["result"] for path in sorted(folder.glob("runs/*.json"))
    ]
    return [result | {"seconds": 0} for result in results]


def _cases():
    def add(name, problem, method, **options):
        if isinstance(method, str):
            method = functools.partial(methods.named, method, SHAPE)
        cases[name] = functools.partial(recorded_run, problem, method, **options)

    def archived(name, *counts):
        return lambda: methods.with_archive(methods.named(name, SHAPE), *counts)

    cases = {}
    for name in NAMES:
        add(f"numbers-{name}", problems.NumbersGame, name)
        add(f"toolbox-{name}", toolbox_problem, name)
    for name in SELF_PLAY:
        add(f"numbers-{name}", problems.NumbersGame, name, sides=["hosts"])
        add(f"toolbox-{name}", self_play_problem, name, sides=["hosts"])
        add(f"archived-{name}", problems.NumbersGame, archived(name, 2), sides=["hosts"])
    for name in NAMES + SELF_PLAY:
        cases[f"algorithm-{name}"] = functools.partial(algorithm, name)
    if hasattr(coevo, "Game"):  # Format 1 held no variables.
        add("variables", cooling_problem, "spatial-coevolution")
    add("archived-both", problems.NumbersGame, archived("spatial-coevolution", 2, 3))
    add("archived-parasites", toolbox_problem, archived("nonspatial-coevolution", 2))
    add("own-payoff", functools.partial(toolbox_problem, True), "spatial-coevolution")
    uneven = functools.partial(coevo.small_world, SHAPE, 0.5, 1)
    add("uneven", problems.NumbersGame, lambda: methods.spatial_reduced_virulence(uneven()))
    add("common-cases", problems.NumbersGame, lambda: methods.nonspatial_evolution(12, 5, True))
    add("all-cases", problems.FunctionInduction, lambda: methods.nonspatial_sharing(12, None))
    points = np.arange(20.0).reshape(10, 2)
    for name, problem in {
        "ones": problems.CountingOnes,
        "ca": functools.partial(problems.DensityClassification, cells=21),
        "symmetric-ca": functools.partial(problems.SymmetricDensityClassification, cells=21),
        "induction": problems.FunctionInduction,
        "sorting": problems.SortingNetworks,
        "regression": functools.partial(
            problems.SymbolicRegression, points, points.prod(axis=1), fit_constants=False
        ),
    }.items():
        add(name, problem, "spatial-coevolution")
    return cases | {
        "sweep": sweep,
        "table1": functools.partial(command, "table1 --task induction --methods spatial-evolution"),
        "trainer": functools.partial(command, "ideal-trainer --size 10"),
    }


CASES = _cases()


def outcome(name, folder, total):
    """Bring a case to `total` generations, and return its state as JSON holds it."""
    return json.loads(json.dumps(CASES[name](folder, total)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as kept, tempfile.TemporaryDirectory() as scratch:
        for name in CASES:
            stopped, whole = Path(kept, name), Path(scratch, name)
            states = {"stop": outcome(name, stopped, STOP), "end": outcome(name, whole, END)}
            (stopped / "states.json").write_text(json.dumps(states))
        shutil.make_archive(sys.argv[1].removesuffix(".tar.xz"), "xztar", kept)
