"""A resumed run equals an unbroken one, also where the work changes the user's own variables."""

import dataclasses
import random
import sys
import textwrap
import types

import pytest

from deap_coevo import Game, Method, Run, methods, problems
from deap_coevo.core import groups
from deap_coevo.engine import resuming
from deap_coevo.storage import checkpoints
from tests.support import games
from tests.support.toys import state

SCRIPT = """
import collections, dataclasses, functools, itertools, random, sqlite3
import numpy as np
import deap_coevo as coevo
from tests.support import games
{setup}
def mutate(player, scale=1.0, rng=random):
    {mutate}
    player[0] += scale * rng.random() * ({step})
    tick("mutate")
    return player,
def play(player):
    {play}
    value = -abs(player[0] - ({target}))
    tick("play")
    return value
def select(players, count):
    {select}
    tick("select")
    return coevo.selRank(players, count)
toolbox = games.numbers()
toolbox.register("mutate", {register})
toolbox.register("select", select)
run = coevo.Run(coevo.Game(play, {{"p": toolbox}}, 0, 1), coevo.methods.multispecies(5), seed=1)
for generation in run.generations(7, path, interval, **options):
    tick("early")
    {loop}
    tick("late")
"""
DEFAULTS = {"step": "1", "target": "9", "register": "mutate"} | dict.fromkeys(
    ["setup", "mutate", "play", "select", "loop"], "pass"
)
SIGMA = {"setup": "sigma = 1.0", "step": "sigma"}
CLOSURE = """
def make(sigma):
    def get(): return sigma
    def cool():
        nonlocal sigma
        sigma *= 0.9
    return get, cool
get, cool = make(1.0)
"""
OBJECT = "class S:\n rate = 1.0\n def get(self): return self.rate\ns = S()"
CASES = {
    "loop": SIGMA | {"loop": "sigma *= 0.9"},
    "late in the loop": SIGMA | {"loop": "if generation.number == 3: sigma = 0.1"},
    "mutation": SIGMA | {"mutate": "global sigma; sigma *= 0.99"},
    "selection": SIGMA | {"select": "global sigma; sigma *= 0.9"},
    "moving target": {"setup": "t = 0", "play": "global t; t += 1", "target": "t / 9"},
    "closure": {"setup": CLOSURE, "step": "get()", "loop": "cool()"},
    "key": {"setup": "c = {'s': 1.0}", "step": "c['s']", "loop": "c['s'] *= 0.9"},
    "new attribute": {"setup": OBJECT, "step": "s.get()", "loop": "s.rate *= 0.9"},
    "class attribute": {"setup": OBJECT, "step": "s.get()", "loop": "S.rate *= 0.9"},
    "shared array": {"setup": "a = b = np.ones(2)", "step": "a[0] + b[1]", "loop": "a *= 0.9"},
    "new array": {"setup": "a = b = np.ones(2)", "step": "a[0] + b[1]", "loop": "a = a * 0.9"},
    "large array": {"setup": "a = np.ones(9999)", "step": "a[0]", "mutate": "a[0] *= 0.99"},
    "archive": {"setup": "a = b = []", "mutate": "a.append(player[:])", "target": "len(b)"},
    "deque": {
        "setup": "d = collections.deque([1], 3)",
        "step": "sum(d)",
        "loop": "d.append(generation.number)",
    },
    "noisy memo": {
        "setup": "memo = {}",
        "target": "memo.setdefault(round(player[0]), random.random())",
    },
    "visits": {
        "setup": "seen = collections.defaultdict(lambda: 0)",
        "play": "seen[round(player[0])] += 1",
        "target": "seen[round(player[0])] % 3",
    },
    "frozen": {
        "setup": "@dataclasses.dataclass(frozen=True)\nclass C: s: float\nc = first = C(1.0)",
        "step": "dataclasses.astuple(c)[0] + first.s",
        "loop": "c = C(c.s * 0.9)",
    },
    "iterator": {"setup": "n = itertools.count(1)", "step": "1 / next(n)"},
    "registered method": {
        "setup": "class M:\n s = 1.0\n def go(m, p):\n  m.s *= 0.9\n  return mutate(p, m.s)",
        "register": "M().go",
    },
    "generator of a registered method": {
        "setup": "class M:\n def go(m, p): return mutate(p, rng=m.r)\n"
        "m = M(); m.r = random.Random(1)",
        "register": "m.go",
    },
    "alias": {"loop": "toolbox.register('mutate', mutate, scale=0.9**generation.number)"},
    "alias with a generator": {
        "setup": "own = np.random.default_rng(1)",
        "step": "own.random()",
        "loop": "toolbox.register('mutate', mutate, generation.number, rng=own)".replace(
            "generation", "scale=generation"
        ),
    },
    "function": {
        "setup": "def wide(): return 1\ndef narrow(): return 0.1\nstep = wide",
        "step": "step()",
        "loop": "if generation.number == 1: step = narrow",
    },
}
STOPS = [("mutate", 13), ("play", 18), ("select", 18), ("early", 4), ("late", 4), ("early", 1)]


class Stop(KeyboardInterrupt):
    pass


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Runs a script as a new process would, and presses Ctrl-C at one of its ticks."""

    def execute(parts, stop=None, name="run", interval=2, **options):
        ticks = []
        # Locks are not looked into, and so is nothing that they hold.
        tick = type("Tick", (), {"__module__": "threading", "__call__": lambda _, at: ticked(at)})()

        def ticked(at):
            ticks.append(at)
            if (at, ticks.count(at)) == stop:
                raise Stop

        module = types.ModuleType("script")
        module.__file__ = str(tmp_path / "script.py")
        monkeypatch.setitem(sys.modules, "script", module)
        monkeypatch.setattr(resuming, "_written", set())
        vars(module).update(tick=tick, path=tmp_path / name, interval=interval, options=options)
        try:
            exec(textwrap.dedent(SCRIPT).format(**DEFAULTS | parts), vars(module))
        except Stop:
            pass
        else:
            assert stop is None
        module.ticks = ticks
        return module

    return execute


@pytest.mark.parametrize("case", CASES)
def test_a_resumed_run_equals_an_unbroken_one(case, script):
    whole = state(script(CASES[case], name="whole").run.latest)
    assert whole != state(script({}, name="plain").run.latest)
    for index, stop in enumerate(STOPS):
        script(CASES[case], stop, name=f"run{index}")
        assert state(script(CASES[case], name=f"run{index}").run.latest) == whole, stop


@pytest.mark.parametrize("case", ["loop", "mutation", "selection", "moving target"])
def test_saves_between_games_and_a_second_stop_change_nothing(case, script):
    for stop in ("play", 13), ("play", 1), ("late", 1), ("play", 8):
        script(CASES[case], stop, interval=0)
    assert state(script(CASES[case]).run.latest) == state(script(CASES[case], name="a").run.latest)


@pytest.mark.parametrize("case", ["loop", "mutation", "closure", "noisy memo"])
@pytest.mark.parametrize("stop", STOPS[:5])
def test_at_most_the_generation_in_progress_is_lost(case, stop, script, tmp_path):
    calls = script(CASES[case], stop).ticks.count("play")
    assert checkpoints.completed(tmp_path / "run") >= 3
    second = script(CASES[case])
    total = calls + second.ticks.count("play")
    assert second.run.latest.calls + second.run.ledger.wasted == total  # As a budget counts.


def test_the_same_run_goes_on_from_its_checkpoint_after_a_call_was_cut_short(script):
    stopped = script(CASES["mutation"], ("mutate", 13))
    *_, last = stopped.run.generations(7, stopped.path)
    assert state(last) == state(script(CASES["mutation"], name="whole").run.latest)


@pytest.mark.parametrize(
    ("setup", "play", "count"),
    [
        ("calls = 0", "global calls; calls += 1", "calls"),
        ("calls = 0", "global calls; calls += 1\n    if calls > 30: raise SystemExit", "calls"),
        ("calls = []", "calls.append(player)", "len(calls)"),
        ("calls = collections.Counter()", "calls['play'] += 1", "calls['play']"),
        (OBJECT + "; s.calls = 0", "s.calls += 1; s.get()", "s.calls"),
    ],
)
def test_a_counter_is_left_alone_and_costs_no_game(setup, play, count, script):
    script({"setup": setup, "play": play}, ("play", 18))
    assert eval(count, vars(script({"setup": setup, "play": play}))) == 35 - 17


@pytest.mark.parametrize(
    ("case", "named"), [("loop", "the global sigma"), ("closure", "the variable sigma")]
)
def test_an_edited_start_is_refused_and_holds_if_it_is_allowed(case, named, script):
    script(CASES[case], ("play", 18))
    edited = CASES[case] | {"setup": CASES[case]["setup"].replace("1.0", "2.0")}
    with pytest.raises(ValueError, match=f"What changed: .*{named}"):
        script(edited)
    after = script(edited, allow_changes=True)
    assert eval(edited["step"], vars(after)) == pytest.approx(2 * 0.9**4)


def test_changed_code_keeps_the_step_size_and_drops_the_memo(script, capsys):
    parts = CASES["loop"] | {"setup": "sigma, memo = 1.0, {}"}
    script(parts | {"target": "memo.setdefault(0, 5)"}, ("play", 18))
    after = script(parts | {"target": "memo.setdefault(0, 6)"}, allow_changes=True)
    assert (after.sigma, after.memo) == (pytest.approx(0.9**7), {0: 6})
    assert "with changed code or data. Put back: sigma." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ({"setup": "n = (1 / k for k in range(1, 99))", "step": "next(n)"}, "the global n"),
        ({"setup": "f = abs", "step": "f(1)", "loop": "f = lambda x: x / 2"}, "the global f"),
    ],
)
def test_what_cannot_be_put_back_is_refused_by_name(parts, named, script):
    script(parts, ("play", 18), interval=0)
    with pytest.raises(ValueError, match=f"cannot put back {named}.*allow_changes=True"):
        script(parts)
    assert script(parts, allow_changes=True).run.completed == 7


OPEN = "sqlite3.connect(':memory:')"


@pytest.mark.parametrize(
    ("setup", "play"),
    [
        ("", f"if db is None: db = {OPEN}"),
        ("", f"if not ready: ready, db = True, {OPEN}"),
        (f"def start():\n global db\n db = {OPEN}", "if not ready: start(); ready = True"),
        (f"def start():\n global db, ready\n if ready: return\n db = {OPEN}; ready = 1", "start()"),
        (
            f"class S:\n def __init__(s): s.up = s.link = None\n def get(s):\n"
            f"  if not s.up: s.link = {OPEN}; s.up = True\n  return s.link\ns = S()",
            "db = s.get()",
        ),
    ],
)
def test_each_process_opens_its_own_connection_and_gets_all_else_back(setup, play, script):
    parts = {
        "setup": f"ready, db, archive, best, late = False, None, [], None, False\n{setup}",
        "play": f"global ready, db, best\n    {play}\n    if best is None: best = player[0]",
        "mutate": "archive.append(player[0])",
        "loop": "if generation.number == 1: late = True",
        "target": "db.execute('select 3').fetchone()[0] + len(archive) + best + late",
    }
    script(parts, ("play", 18))
    assert state(script(parts).run.latest) == state(script(parts, name="whole").run.latest)


@pytest.mark.parametrize(
    ("make", "path"),
    [
        ("tempfile.mkdtemp(prefix='games')", "work"),
        ("pathlib.Path(tempfile.mkdtemp())", "work"),
        ("tempfile.TemporaryDirectory()", "work.name"),
        ("Simulator()", "work.folder"),
    ],
)
def test_each_process_makes_its_own_temporary_folder(make, path, script, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    parts = {
        "setup": "import os, pathlib, tempfile\nwork = None\n"
        "class Simulator:\n def __init__(s): s.folder = tempfile.mkdtemp()",
        "play": f"global work\n    if work is None: work = {make}\n    os.stat({path})",
    }
    for stop in ("play", 18), None:
        ended = script(parts, stop)
        getattr(ended.work, "cleanup", lambda: eval(f"os.rmdir({path})", vars(ended)))()  # noqa: B023
    assert ended.run.completed == 7


def test_a_problem_without_pickles_keeps_plain_values(tmp_path):
    class Drifting(problems.NumbersGame):
        def play(self, hosts, parasites, opponents, rng):
            drift[b"games"] = drift.get(b"games", 0) + 1
            return super().play(hosts + drift[b"games"] % 3, parasites, opponents, rng)

    def last(total, name):
        drift.clear()
        run = Run(Drifting(), methods.spatial_coevolution((3, 3)), seed=1)
        return state(list(run.generations(total, tmp_path / name))[-1])

    drift = {}
    last(4, "run")
    assert last(7, "run") == last(7, "whole")


def test_a_part_that_changes_itself_before_its_games_is_not_applied_twice(tmp_path):
    class Widening:
        turns = 0

        def __call__(self, arena):
            self.turns += 1
            return groups.SharedGames(1 + self.turns % 3)(arena)

    def play(player):
        calls.append(1)
        if len(calls) == 30:
            raise Stop
        return random.random()

    def last(name):
        side = dataclasses.replace(methods.multispecies(40).hosts, pairing=Widening())
        run = Run(Game(play, {"p": games.numbers()}), Method(side), seed=1)
        list(run.generations(6, tmp_path / name, 0))
        return run.method.hosts.pairing.turns, state(run.latest)

    calls = []
    with pytest.raises(Stop):
        last("run")
    assert last("run") == last("whole")
