"""Stored work never stands in for other work, and none is lost."""

import textwrap

import numpy as np
import pytest
from tqdm import tqdm

from deap_coevo import Problem, Run, Species, methods
from deap_coevo.storage import checkpoints
from tests.support import games, toys
from tests.support.processes import python, started, wait_until
from tests.support.toys import state

METHOD = methods.multispecies(6, games=2)

SCRIPT = """
import sys
import numpy as np
import deap_coevo as coevo
from tests.support import games
TARGET, calls, memo = np.array([0.5]), [], {}
def distance(x):
    if x not in memo:
        memo[x] = abs(x - TARGET[0])  # A comment.
    return memo[x]
def play(player, scale=1):
    calls.append(1)
    return -scale * distance(player[0])
run = coevo.Run(coevo.Game(play, {"p": games.numbers()}), coevo.methods.multispecies(5), seed=1)
try:
    list(run.generations(int(sys.argv[1]), "run.npz", allow_changes=len(sys.argv) > 2))
except ValueError as error:
    print(error)
print(len(calls), "calls")
"""


def test_a_script_resumes_only_as_the_same_work(tmp_path):
    def run(text, *arguments, name="script.py"):
        (tmp_path / name).write_text(text)
        return python(name, *arguments, cwd=tmp_path)

    assert run(SCRIPT, 2) == "10 calls\n"
    moved = run("\n\n" + SCRIPT.replace("A comment", "Another"), 3, name="moved.py")
    assert moved == "Resuming run.npz at generation 2. Put back: memo.\n5 calls\n"
    edited = SCRIPT.replace("[0.5]", "[0.7]")
    refusal = run(edited, 4)
    assert all(part in refusal for part in ("TARGET", "allow_changes=True", "0 calls"))
    assert run(edited, 4, "allow").endswith("generation 3, with changed code or data.\n5 calls\n")
    assert run(edited, 5).endswith("generation 4. Put back: memo.\n5 calls\n")


def closure(target):
    return lambda red, blue: (-abs(red[0] - target), 0)


class Bound:
    def __init__(self, target):
        self.target = target

    def play(self, red, blue):
        return -abs(red[0] - self.target), 0


@pytest.mark.parametrize(
    "play",
    [
        closure,
        lambda target: Bound(target).play,
        lambda target: lambda red, blue, target=target: (red[0] * target, 0),
        lambda target: eval(f"lambda red, blue: (red[0] + {target}, 0)"),
    ],
)
def test_a_changed_game_is_refused_and_an_equal_one_is_not(play, tmp_path):
    for total in (2, 3):
        list(Run(games.duel(play(1)), METHOD, 1).generations(total, tmp_path / "run"))
    with pytest.raises(ValueError, match="allow_changes=True"):
        Run(games.duel(play(2)), METHOD, 1).generations(4, tmp_path / "run")


def test_a_problems_data_and_rates_count(tmp_path):
    class Numbers(Species):
        def __init__(self, mutpb):
            self.mutpb = mutpb

        def draw(self, count, rng):
            return rng.random(count)

        def mutate(self, genomes, rng):
            return genomes + 1

    class Fit(Problem):
        hosts = parasites = None

        def __init__(self, data, mutpb):
            self._data, self.hosts, self.parasites = data, Numbers(mutpb), Numbers(0)

        def play(self, hosts, parasites, opponents, rng):
            return hosts[:, None] * self._data.sum() + parasites[opponents]

    def resume(data, mutpb):
        return list(Run(Fit(np.array(data), mutpb), METHOD, 1).generations(2, tmp_path / "run"))

    assert len(resume([1, 2], 0.5)) == 2
    assert resume([1, 2], 0.5) == []
    for changed, name in (([1, 3], 0.5), "_data"), (([1, 2], 0.6), "mutpb"):
        with pytest.raises(ValueError, match=name):
            resume(*changed)


def test_allowing_changes_does_not_allow_another_method_or_seed(tmp_path):
    list(Run(games.duel(), METHOD, 1).generations(2, tmp_path / "run"))
    for run in Run(games.duel(), METHOD, 2), Run(games.duel(), methods.multispecies(7), 1):
        with pytest.raises(ValueError, match="other settings"):
            run.load(tmp_path / "run", allow_changes=True)


@pytest.mark.parametrize("wrap", [iter, lambda generations: tqdm(generations, disable=False)])
def test_a_break_loses_nothing(wrap, tmp_path):
    for generation in wrap(Run(games.duel(), METHOD, 1).generations(9, tmp_path / "run")):
        if generation.number == 5:
            break
    assert checkpoints.completed(tmp_path / "run") == 6


@pytest.mark.parametrize("stop", [0, 5])
@pytest.mark.parametrize("written", [0, 1, 2])
def test_ctrl_c_in_the_loop_leaves_a_whole_log_and_repeats_no_game(stop, written, tmp_path):
    play = games.Counted(games.larger_wins)

    def go(stop=None):
        run = Run(games.duel(play), METHOD, 1)
        run.log["note"] = "kept"
        for generation in run.generations(9, tmp_path / "run"):
            for index, name in enumerate(["first", "second", None]):
                if (generation.number, index) == (stop, written):
                    raise KeyboardInterrupt
                if name:
                    run.log.setdefault(name, []).append(generation.number)
        return run

    with pytest.raises(KeyboardInterrupt):
        go(stop)
    run = go()
    assert run.log == {"note": "kept", "first": [*range(9)], "second": [*range(9)]}
    assert len(play.calls) == run.latest.calls == 9 * 12
    assert state(run.latest) == state(games.last(games.duel(), METHOD, 9))


def test_a_second_process_cannot_take_a_checkpoint_that_is_in_use(tmp_path):
    script = """
        import time
        from deap_coevo import Run, methods
        from tests.support import games
        for _ in Run(games.duel(), methods.multispecies(6, games=2), 1).generations(9, "run"):
            open("started", "w").close()
            time.sleep(100)
    """
    with started("-c", textwrap.dedent(script), cwd=tmp_path) as other:
        wait_until((tmp_path / "started").exists, other)
        with pytest.raises(ValueError, match="another process is using"):
            Run(games.duel(), METHOD, 1).generations(9, tmp_path / "run")


def test_two_runs_that_save_in_turn_do_not_overwrite_each_other(tmp_path):
    first, second = (Run(games.duel(), METHOD, 1) for _ in range(2))
    list(first.generations(2, tmp_path / "run"))
    list(second.generations(5, tmp_path / "run"))
    with pytest.raises(ValueError, match="another run has written"):
        first.save(tmp_path / "run")
    assert checkpoints.completed(tmp_path / "run") == 5


@pytest.mark.parametrize("method", ["spatial-coevolution", "nonspatial-coevolution", "boosting"])
@pytest.mark.parametrize("own_payoff", [False, True])
def test_no_call_is_made_past_a_budget(method, own_payoff):
    (htoolbox, ptoolbox), evaluate = toys.toolboxes(), games.Counted(toys.tested_bit)
    for toolbox in (htoolbox, ptoolbox)[: 1 + own_payoff]:
        toolbox.register("evaluate", evaluate)
    problem = toys.coevo.ToolboxProblem(htoolbox, ptoolbox, 0.4, 0.3)
    run = Run(problem, methods.named(method, (5, 5)), seed=1)
    for budget in (730, 730, 990):
        list(run.within(budget))
        assert budget - 275 < len(evaluate.calls) == run.latest.calls <= budget
