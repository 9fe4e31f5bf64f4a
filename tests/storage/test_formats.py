"""What any release has stored opens whole, and goes on."""

import json
import shutil
import tarfile

import pytest

from deap_coevo import Run, ToolboxProblem, methods, problems, sweep
from deap_coevo.storage import checkpoints, results
from tests.support import stored
from tests.support.processes import ROOT

# Since format 1, users' functions get other random numbers, and these methods other opponents.
DRAW_DIFFERENTLY = (
    *("toolbox-", "algorithm-", "archived-parasites", "own-payoff"),
    *("numbers-reduced-virulence", "numbers-self-play", "archived-self-play", "uneven"),
    # These now grade their games, or rank within fronts.
    *("numbers-shared-sampling", "numbers-opponent-archive", "numbers-pareto"),
)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for version in range(1, results.FORMAT + 1):
        with tarfile.open(ROOT / f"tests/fixtures/format{version}/every-kind.tar.xz") as archive:
            archive.extractall(folder / str(version), filter="data")
    return folder


@pytest.fixture
def copy_of(unpacked, tmp_path):
    return lambda name, version=1: shutil.copytree(unpacked / str(version) / name, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "version"),
    [
        (name, version)
        for name in stored.CASES
        for version in range(2 if name == "variables" else 1, checkpoints.FORMAT + 1)
    ],
)
def test_stored_work_opens_whole_and_goes_on(name, version, copy_of):
    folder = copy_of(name, version)
    states = json.loads((folder / "states.json").read_text())
    start = states["stop"]
    assert stored.outcome(name, folder, stored.STOP) == start
    end = stored.outcome(name, folder, stored.END)
    if not name.startswith(DRAW_DIFFERENTLY):
        assert end == states["end"]
    elif "frames" in end:
        assert end["frames"][: stored.STOP] == start["frames"]
        assert end["log"] == [frame["number"] for frame in end["frames"]] == [*range(stored.END)]
    else:
        for chapter, columns in end["logbook"].items():
            assert [each[: stored.STOP] for each in columns] == start["logbook"][chapter]
            assert columns[0] == [*range(stored.END)]


@pytest.mark.parametrize(
    ("problem", "method", "named"),
    [
        (problems.NumbersGame(step=0.2), "spatial-coevolution", "step was 0.1 and is now 0.2"),
        (problems.CountingOnes(), "spatial-coevolution", "was numbers-game and is now counting"),
        (problems.NumbersGame(), "spatial-evolution", "breeding was local and is now redraw"),
    ],
)
def test_a_checkpoint_of_format_1_still_refuses_other_settings(problem, method, named, copy_of):
    folder = copy_of("numbers-spatial-coevolution")
    with pytest.raises(ValueError, match=named):
        Run(problem, methods.named(method, stored.SHAPE)).load(folder / "checkpoint.npz")


def test_a_checkpoint_of_format_1_has_an_answer_without_champions(copy_of):
    run = Run(problems.NumbersGame(), methods.named("spatial-coevolution", stored.SHAPE))
    run.load(copy_of("numbers-spatial-coevolution") / "checkpoint.npz")
    for concept in "nash", "maximin", "rating":
        assert run.solution(concept).hosts.individuals[0] in run.latest.hosts


def test_a_sweep_of_format_1_still_refuses_another_trial(copy_of):
    folder, grid = copy_of("sweep"), {"size": [1], "shape": [(2, 3)]}
    with pytest.raises(ValueError, match=r"trial\.offset was 3.*allow_changes=True"):
        sweep(lambda **_: {}, grid, [0], folder, workers=1)
    (row,) = sweep(lambda **_: {}, grid, [0], folder, workers=1, allow_changes=True).rows
    assert row["curve"] == [0, 3]


def test_a_counter_in_an_argument_does_not_keep_a_run_from_resuming(tmp_path):
    def evaluate(calls, bonus, host, parasite):
        calls.append(1)
        return (sum(host) - sum(parasite) + bonus,)

    def finish(total, bonus):
        hosts = stored.toolbox_of(stored.creator.StoredHost)
        hosts.register("evaluate", evaluate, calls, bonus)
        problem = ToolboxProblem(hosts, stored.toolbox_of(stored.creator.StoredParasite), 0.5, 0.3)
        run = Run(problem, methods.spatial_coevolution(stored.SHAPE), seed=1)
        return [generation.number for generation in run.generations(total, tmp_path / "run")]

    calls = []
    assert finish(2, bonus=0) == [0, 1]
    assert finish(3, bonus=0) == [2]
    with pytest.raises(ValueError, match=r"evaluate\.args"):
        finish(4, bonus=1)
